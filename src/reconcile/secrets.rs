//! The hash that restarts a cache's pods when its Secrets change.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Cache;
use crate::diagnose::Secret;
use crate::resource::SECRET_HASH_ANNOTATION;

/// A Secret's `data`.
pub type SecretData = BTreeMap<String, ByteString>;

/// All that reconciliation needs of one cache's Secrets, and none of their data.
#[derive(Clone, Default)]
pub struct Secrets {
    hash: Option<String>,
    verdicts: BTreeMap<String, Option<Secret>>,
}

impl Secrets {
    /// Takes the Secrets by name: `None` for one that doesn't exist, no entry for one that
    /// couldn't be read.
    pub fn new(read: &BTreeMap<String, Option<SecretData>>) -> Self {
        let verdicts = read
            .iter()
            .map(|(name, data)| (name.clone(), data.as_ref().map(Secret::new)))
            .collect();
        Self {
            hash: hash(read),
            verdicts,
        }
    }

    /// The hash for the pod template. Running pods keep theirs while new ones couldn't start.
    pub(super) fn hash_for<'a>(
        &'a self,
        cache: &Cache,
        deployment: Option<&'a Value>,
        now: Timestamp,
    ) -> Option<&'a str> {
        match deployment {
            Some(live) if !self.are_usable(cache, now) => {
                live["spec"]["template"]["metadata"]["annotations"][SECRET_HASH_ANNOTATION].as_str()
            }
            _ => self.hash.as_deref(),
        }
    }

    /// Whether a new pod could start with them.
    pub(super) fn are_usable(&self, cache: &Cache, now: Timestamp) -> bool {
        cache.secrets().iter().all(|wanted| {
            let found = self.verdicts.get(&wanted.name).and_then(Option::as_ref);
            found.is_some_and(|secret| secret.is_usable(cache, wanted, now))
        })
    }

    pub(super) fn were_read(&self, cache: &Cache) -> bool {
        cache
            .secrets()
            .iter()
            .all(|wanted| self.verdicts.contains_key(&wanted.name))
    }

    pub(super) fn verdicts(&self) -> impl Iterator<Item = (&str, Option<&Secret>)> {
        self.verdicts
            .iter()
            .map(|(name, verdict)| (name.as_str(), verdict.as_ref()))
    }
}

/// Must stay as the Go operator computes it, or taking over would restart every cache with a Secret.
fn hash(secrets: &BTreeMap<String, Option<SecretData>>) -> Option<String> {
    let mut digest: Option<Sha256> = None;
    for (name, data) in secrets {
        for (key, value) in data.iter().flatten() {
            let digest = digest.get_or_insert_default();
            for part in [name.as_bytes(), b"\0", key.as_bytes(), b"\0", &value.0] {
                digest.update(part);
            }
        }
    }
    digest.map(|digest| format!("{:x}", digest.finalize()))
}
