//! A stand-in for every node's kubelet. It reports what a kubelet would, and runs nothing.

mod logs;
mod nodes;
mod pods;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::{Value, json};

use crate::{Api, Kubeconfig};

pub use pods::Container;

type Script = dyn Fn(&Value, &Value) -> Container + Send + Sync;

/// Keeps nodes alive, takes their pods to Ready, and finishes deletions.
pub struct Kubelet {
    shared: Arc<Shared>,
    /// Where logs are served. Nothing runs before the first node is added.
    port: OnceLock<u16>,
}

/// The background threads hold this weakly, and end with the kubelet.
struct Shared {
    api: Api,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Whether each node's kubelet is running.
    nodes: BTreeMap<String, bool>,
    /// By namespace.
    scripts: HashMap<String, Arc<Script>>,
    /// By namespace and container.
    logs: HashMap<(String, String), String>,
}

impl Kubelet {
    pub(crate) fn new(user: &Kubeconfig) -> Self {
        let shared = Shared {
            api: Api::new(user),
            state: Mutex::default(),
        };
        Self {
            shared: Arc::new(shared),
            port: OnceLock::new(),
        }
    }

    /// Registers a ready node with 64 CPUs and 256Gi.
    pub fn add_node(&self, name: &str) {
        self.add_node_with(name, &json!({}));
    }

    /// Registers a node with labels, taints or `status.allocatable` merged in from `overrides`.
    pub fn add_node_with(&self, name: &str, overrides: &Value) {
        let port = *self.port.get_or_init(|| {
            nodes::keep_alive(Arc::downgrade(&self.shared));
            pods::keep_in_sync(&self.shared);
            logs::serve(Arc::downgrade(&self.shared))
        });
        let mut node = nodes::new(name, port);
        merge(&mut node, overrides);
        self.shared.api.create(&node);
        self.resume(name);
    }

    /// Silences a node: its lease lapses, and its pods neither start nor finish terminating.
    pub fn stop(&self, node: &str) {
        self.shared.state().nodes.insert(node.to_owned(), false);
    }

    pub fn resume(&self, node: &str) {
        self.shared.state().nodes.insert(node.to_owned(), true);
    }

    /// Sets a node's condition, as a node problem detector would. A running kubelet overwrites
    /// only its own conditions, and only while they are `Unknown`.
    pub fn set_condition(&self, node: &str, type_: &str, status: &str) {
        let conditions = [nodes::condition(type_, status)];
        nodes::report(&self.shared.api, node, &conditions).expect("set a node's condition");
    }

    /// Decides from now on how each container in a namespace fares, given its pod and its entry in
    /// `spec.containers`. It is asked again after each change of the pod, and once a second.
    pub fn script(
        &self,
        namespace: &str,
        script: impl Fn(&Value, &Value) -> Container + Send + Sync + 'static,
    ) {
        self.shared
            .state()
            .scripts
            .insert(namespace.to_owned(), Arc::new(script));
    }

    /// Sets the log, current and previous, of every container of this name in a namespace.
    pub fn set_log(&self, namespace: &str, container: &str, log: &str) {
        let key = (namespace.to_owned(), container.to_owned());
        self.shared.state().logs.insert(key, log.to_owned());
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn runs_on(&self, node: &str) -> bool {
        self.state().nodes.get(node) == Some(&true)
    }
}

fn merge(target: &mut Value, overrides: &Value) {
    match overrides {
        Value::Object(fields) if target.is_object() => {
            fields
                .iter()
                .for_each(|(key, value)| merge(&mut target[key], value));
        }
        value => *target = value.clone(),
    }
}

fn now() -> String {
    format!("{:.0}", k8s_openapi::jiff::Timestamp::now())
}
