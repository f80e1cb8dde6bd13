//! Reads the Secrets that caches refer to, and notices when they change.
//!
//! One watch on metadata serves all of them, and starts without a list. Of a Secret that no cache
//! refers to, nothing is kept; of the others, only the core's hash and verdict.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use futures::future::select_all;
use memwarden_core::Cache;
use memwarden_core::reconcile::{SecretData, Secrets};

use super::api::{Key, Resource};
use super::watch::{Change, Watch};
use crate::context::Context;
use crate::failure::Failure;

pub(super) struct SecretReader {
    api: Resource,
    /// By cache.
    readings: RefCell<BTreeMap<Key, Reading>>,
}

struct Reading {
    names: BTreeSet<String>,
    /// Whether one of them has changed since the reading began.
    is_stale: bool,
    secrets: Option<Secrets>,
}

impl SecretReader {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            api: Resource::new(&context.client, "v1", "secrets"),
            readings: RefCell::default(),
        }
    }

    /// Calls `wake` with each cache whose Secrets may have changed.
    pub(super) async fn follow(&self, scopes: &[Option<&str>], wake: impl Fn(&Key)) -> Failure {
        let watch = Watch::new(self.api.clone().metadata_only()).changes_only();
        let report = |change| match change {
            Change::Applied(secret) | Change::Deleted(secret) => {
                let Key { namespace, name } = Key::of(&secret);
                self.expire(
                    |cache, reading| cache.namespace == namespace && reading.names.contains(&name),
                    &wake,
                );
            }
            Change::ListedAll(_) => self.expire(|_, _| true, &wake),
            _ => {}
        };
        select_all(
            scopes
                .iter()
                .map(|scope| Box::pin(watch.run(scope.unwrap_or_default(), report))),
        )
        .await
        .0
    }

    /// What is known of the cache's Secrets, and why any of them couldn't be read.
    pub(super) async fn read(&self, key: &Key, cache: &Cache) -> (Secrets, Vec<Failure>) {
        let names: BTreeSet<String> = cache
            .secrets()
            .iter()
            .map(|secret| secret.name.to_string())
            .collect();
        if names.is_empty() {
            self.forget(key);
            return (Secrets::default(), Vec::new());
        }
        let is_current = |reading: &&Reading| reading.names == names && !reading.is_stale;
        if let Some(secrets) = self
            .readings
            .borrow()
            .get(key)
            .filter(is_current)
            .and_then(|it| it.secrets.clone())
        {
            return (secrets, Vec::new());
        }

        // Entered first, so that a change during the requests isn't missed.
        let reading = Reading {
            names: names.clone(),
            is_stale: false,
            secrets: None,
        };
        self.readings.borrow_mut().insert(key.clone(), reading);
        let (mut read, mut failures) = (BTreeMap::new(), Vec::new());
        for name in names {
            match self.data(&Key::new(&key.namespace, &name)).await {
                Ok(data) => drop(read.insert(name, data)),
                Err(error) => failures.push(Failure::api("get", "secrets", &error)),
            }
        }
        let secrets = Secrets::new(&read);
        if let Some(reading) = self.readings.borrow_mut().get_mut(key) {
            reading.secrets = failures.is_empty().then(|| secrets.clone());
        }
        (secrets, failures)
    }

    pub(super) fn forget(&self, cache: &Key) {
        self.readings.borrow_mut().remove(cache);
    }

    async fn data(&self, secret: &Key) -> kube::Result<Option<SecretData>> {
        let Some(mut secret) = self.api.get(secret).await? else {
            return Ok(None);
        };
        let data: Option<SecretData> =
            serde_json::from_value(secret["data"].take()).map_err(kube::Error::SerdeError)?;
        Ok(Some(data.unwrap_or_default()))
    }

    fn expire(&self, is_affected: impl Fn(&Key, &Reading) -> bool, wake: impl Fn(&Key)) {
        for (cache, reading) in self.readings.borrow_mut().iter_mut() {
            if is_affected(cache, reading) {
                reading.is_stale = true;
                wake(cache);
            }
        }
    }
}
