//! What runs while at least one check exists.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use memwarden_core::Kind;
use memwarden_core::health::{Event, History, Owner, Pod, Snapshot, decide};
use memwarden_core::resource::{MANAGED_BY_LABEL, NAME_LABEL};
use serde_json::Value;

use super::nodes::Nodes;
use super::{Checks, watch_kind};
use crate::context::Context;
use crate::controller::api::{Key, Resource, status_code};
use crate::controller::events::Events;
use crate::controller::queue::{Next, Queue};
use crate::controller::store::Store;
use crate::controller::watch::Watch;
use crate::failure::{Failure, describe};

const WORKERS: usize = 4;

pub(super) struct Checker<'a> {
    context: &'a Context,
    checks: &'a Checks,
    events: &'a Events,
    caches: Store<Owner>,
    deployments: Store<Owner>,
    replica_sets: Store<Owner>,
    pods: Store<Rc<Pod>>,
    nodes: Nodes<'a>,
    queue: Queue,
    /// With the uid of the check that each belongs to.
    histories: RefCell<HashMap<Key, (Value, History)>>,
}

enum Outcome {
    Evicted,
    Refused(String),
    /// The pod or its node has changed since the decision.
    Outdated,
}

impl<'a> Checker<'a> {
    pub(super) fn new(context: &'a Context, checks: &'a Checks, events: &'a Events) -> Self {
        let scopes = context.scopes();
        let api = |api_version, plural| Resource::new(&context.client, api_version, plural);
        let labelled = |api| Watch::new(api).labelled(&[NAME_LABEL, MANAGED_BY_LABEL]);
        let owners = |watch| Store::new(watch, &scopes, |object| Owner::new(&object));
        Self {
            context,
            checks,
            events,
            caches: owners(watch_kind(context, Kind::Memcached)),
            deployments: owners(labelled(api("apps/v1", "deployments"))),
            replica_sets: owners(labelled(api("apps/v1", "replicasets").metadata_only())),
            pods: Store::new(labelled(api("v1", "pods")), &scopes, |pod| {
                Rc::new(Pod::new(&pod))
            }),
            nodes: Nodes::new(context),
            queue: Queue::default(),
            histories: RefCell::default(),
        }
    }

    /// Returns when the last check is gone, or a watch keeps failing.
    pub(super) async fn run(&self) -> Result<(), Failure> {
        let wake = |namespace: &str, cache: &str| {
            let checks = self
                .checks
                .store
                .filter(namespace, |check| check.cache == cache);
            checks
                .into_iter()
                .for_each(|check| self.queue.add(check.key));
        };
        let wake_by_name = |key: &Key, _: &Owner| wake(&key.namespace, &key.name);
        let wake_all = || {
            self.checks
                .store
                .keys()
                .into_iter()
                .for_each(|key| self.queue.add(key))
        };
        tokio::select! {
            failure = self.caches.follow(wake_by_name) => Err(failure),
            failure = self.deployments.follow(wake_by_name) => Err(failure),
            failure = self.replica_sets.follow(|key, set| wake(&key.namespace, set.cache())) => Err(failure),
            failure = self.pods.follow(|key, pod| wake(&key.namespace, pod.cache())) => Err(failure),
            // This also gives every check its first turn.
            never = self.nodes.follow(wake_all) => match never {},
            never = self.work() => match never {},
            () = self.follow_checks() => Ok(()),
        }
    }

    async fn follow_checks(&self) {
        while !self.checks.store.keys().is_empty() {
            self.checks
                .next_changes()
                .await
                .into_iter()
                .for_each(|key| self.queue.add(key));
        }
    }

    async fn work(&self) -> Infallible {
        for store in [&self.caches, &self.deployments, &self.replica_sets] {
            store.synced().await;
        }
        self.pods.synced().await;
        self.queue
            .work(WORKERS, async |key| self.reconcile(key).await)
            .await
    }

    async fn reconcile(&self, key: &Key) -> Next {
        let Some(check) = self.checks.store.get(key) else {
            self.histories.borrow_mut().remove(key);
            return Next::Idle;
        };
        let Some(snapshot) = self.snapshot(&Key::new(&key.namespace, &check.cache)).await else {
            return Next::Retry;
        };
        let check = check.object.parse();
        let uid = &check["metadata"]["uid"];
        let remembered = self
            .histories
            .borrow_mut()
            .remove(key)
            .filter(|(owner, _)| owner == uid);
        let mut history = remembered.map_or_else(|| History::new(&check), |(_, history)| history);
        let next = self.act(&check, &snapshot, &mut history).await;
        self.histories
            .borrow_mut()
            .insert(key.clone(), (uid.clone(), history));
        next
    }

    async fn snapshot(&self, cache: &Key) -> Option<Snapshot> {
        let Key { namespace, name } = cache;
        let pods = self.pods.filter(namespace, |pod| pod.cache() == name);
        let mut snapshot = Snapshot::default();
        snapshot.cache = self.caches.get(cache);
        snapshot.deployment = self.deployments.get(cache);
        snapshot.replica_sets = self
            .replica_sets
            .filter(namespace, |set| set.cache() == name);
        snapshot.pods = pods.into_iter().map(Rc::unwrap_or_clone).collect();
        self.nodes.add_to(&mut snapshot).await.then_some(snapshot)
    }

    async fn act(&self, check: &Value, snapshot: &Snapshot, history: &mut History) -> Next {
        let Key { namespace, name } = &Key::of(check);
        let decision = decide(
            check,
            &self.context.settings,
            snapshot,
            history,
            Timestamp::now(),
        );
        decision
            .events
            .iter()
            .for_each(|event| self.record(check, event));

        if let Some(status) = &decision.status {
            match self.checks.store.api().patch_status(check, status).await {
                Ok(written) => drop(self.checks.store.record(written)),
                // The check may have been paused or deleted meanwhile, so nothing is evicted.
                Err(error) => {
                    if !matches!(status_code(&error), Some(404 | 409)) {
                        tracing::warn!(
                            name,
                            namespace,
                            error = describe(&error),
                            "cannot write a health check's status"
                        );
                    }
                    return Next::Retry;
                }
            }
        }

        // One at a time, since each eviction may change what the next decision is.
        let Some(pod) = decision.evictions.first() else {
            return decision.recheck_after.map_or(Next::Idle, Next::After);
        };
        let event = match self.evict(namespace, pod, snapshot).await {
            Outcome::Evicted => history.evicted(pod, Timestamp::now()),
            Outcome::Refused(why) => history.refused(pod, &why, Timestamp::now()),
            Outcome::Outdated => return Next::Retry,
        };
        self.record(check, &event);
        Next::After(Duration::ZERO)
    }

    async fn evict(&self, namespace: &str, pod: &Pod, snapshot: &Snapshot) -> Outcome {
        // A watch can lag or be cut off unnoticed, and an eviction can't be taken back.
        if let Some((name, judged)) = pod
            .node()
            .and_then(|name| snapshot.nodes.get_key_value(name))
        {
            match self.nodes.read(name).await {
                Ok(node) if node == *judged => {}
                Ok(_) => return Outcome::Outdated,
                Err(failure) => return Outcome::Refused(failure.to_string()),
            }
        }
        let key = Key::new(namespace, pod.name());
        match self
            .pods
            .api()
            .create_subresource(&key, "eviction", &pod.eviction())
            .await
        {
            Ok(_) => Outcome::Evicted,
            Err(error) if matches!(status_code(&error), Some(404 | 409)) => Outcome::Outdated,
            Err(error) => Outcome::Refused(describe(&error)),
        }
    }

    fn record(&self, check: &Value, event: &Event) {
        let Key { namespace, name } = Key::of(check);
        tracing::info!(
            name,
            namespace,
            reason = event.reason,
            note = event.note,
            "health check"
        );
        if event.is_warning {
            self.events.warning(check, event.reason, &event.note);
        } else {
            self.events.normal(check, event.reason, &event.note);
        }
    }
}
