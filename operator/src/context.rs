//! What the supervisor hands to a controller.

use std::sync::{Arc, atomic::AtomicBool};

use memwarden_core::Settings;

use crate::{metrics::Metrics, status::Warnings};

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) client: kube::Client,
    pub(crate) settings: Arc<Settings>,
    /// The namespaces to reconcile. Empty means all.
    pub(crate) namespaces: Arc<[String]>,
    /// This process, as its lease and its events name it.
    pub(crate) identity: Arc<str>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) warnings: Arc<Warnings>,
    /// Set once a refusal shows that owner references take a right, so that the heartbeat checks it.
    pub(crate) owners_are_guarded: Arc<AtomicBool>,
}

impl Context {
    pub(crate) fn scopes(&self) -> Vec<Option<&str>> {
        scopes(&self.namespaces)
    }

    /// Reports a gap that the controller works around, or with `None` that it has closed. It is
    /// also withdrawn when the controller stops.
    pub(crate) fn warn(&self, topic: &'static str, warning: Option<String>) {
        self.warnings.set(topic, warning);
    }
}

/// Where to list and watch: each namespace, or `None` alone for the whole cluster.
pub(crate) fn scopes(namespaces: &[String]) -> Vec<Option<&str>> {
    if namespaces.is_empty() {
        return vec![None];
    }
    namespaces.iter().map(|name| Some(name.as_str())).collect()
}
