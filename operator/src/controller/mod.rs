//! The controller for caches. It fetches, asks the core, writes and reports.
//!
//! It reads from local stores, so a reconcile that finds nothing to do makes no request. The stores
//! hold only the resources themselves and objects with our labels.

pub(crate) mod api;
mod children;
pub(crate) mod events;
pub(crate) mod json;
mod nodes;
pub(crate) mod queue;
mod reconcile;
mod secrets;
pub(crate) mod store;
pub(crate) mod watch;

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;

use futures::future::{join_all, select_all};
use memwarden_core::diagnose::Pod;
use memwarden_core::reconcile::trim_child;
use memwarden_core::resource::{MANAGED_BY_LABEL, NAME_LABEL};
use memwarden_core::{ChildKind, GROUP, Kind, VERSION};
use serde_json::Value;

use self::api::{Key, Resource};
use self::events::Events;
use self::json::Json;
use self::nodes::NodeReader;
use self::queue::Queue;
use self::reconcile::Memory;
use self::secrets::SecretReader;
use self::store::Store;
use self::watch::Watch;
use crate::context::Context;
use crate::failure::Failure;

/// Caches that are reconciled at once. Each may hold a connection to the API server.
const WORKERS: usize = 16;

/// Reconciles until a watch keeps failing. Dropping it stops all of its work at once.
pub(crate) async fn run(context: Context) -> Failure {
    let controller = Controller::new(context);
    tokio::select! {
        failure = controller.follow() => failure,
        never = controller.work() => match never {},
        never = controller.events.run() => match never {},
    }
}

struct Controller {
    context: Context,
    caches: Store<Json>,
    /// In the order in which they are written.
    children: Vec<(ChildKind, Store<Json>)>,
    pods: Store<Pod>,
    secrets: SecretReader,
    nodes: NodeReader,
    events: Events,
    queue: Queue,
    memories: RefCell<HashMap<Key, Memory>>,
}

impl Controller {
    fn new(context: Context) -> Self {
        let scopes = context.scopes();
        let watch = |api_version: &str, plural| {
            Watch::new(Resource::new(&context.client, api_version, plural))
        };
        let children = ChildKind::ALL.iter().map(|&kind| {
            let watch =
                watch(kind.api_version(), kind.plural()).labelled(&[NAME_LABEL, MANAGED_BY_LABEL]);
            let watch = if kind == ChildKind::ServiceMonitor {
                watch.optional()
            } else {
                watch
            };
            (kind, Store::new(watch, &scopes, keep_child))
        });
        Self {
            caches: Store::new(
                watch(&format!("{GROUP}/{VERSION}"), Kind::Memcached.plural()),
                &scopes,
                keep_resource,
            ),
            children: children.collect(),
            pods: Store::new(
                watch("v1", "pods").labelled(&[NAME_LABEL, MANAGED_BY_LABEL]),
                &scopes,
                |pod| Pod::new(&pod),
            ),
            secrets: SecretReader::new(&context),
            nodes: NodeReader::new(&context),
            events: Events::new(&context),
            queue: Queue::default(),
            memories: RefCell::default(),
            context,
        }
    }

    /// Runs the watches, each of which queues the cache that a change concerns.
    async fn follow(&self) -> Failure {
        let wake = |key: &Key| self.queue.add(key.clone());
        let wake_namesake = |key: &Key, _: &Json| wake(key);
        let wake_owner = |key: &Key, pod: &Pod| {
            if let Some(cache) = pod.cache() {
                self.queue.add(Key::new(&key.namespace, cache));
            }
        };
        let scopes = self.context.scopes();
        let children = self
            .children
            .iter()
            .map(|(_, store)| Box::pin(store.follow(wake_namesake)));
        tokio::select! {
            failure = self.caches.follow(wake_namesake) => failure,
            (failure, ..) = select_all(children) => failure,
            failure = self.pods.follow(wake_owner) => failure,
            failure = self.secrets.follow(&scopes, wake) => failure,
        }
    }

    async fn work(&self) -> Infallible {
        self.caches.synced().await;
        self.pods.synced().await;
        join_all(self.children.iter().map(|(_, store)| store.synced())).await;
        tracing::info!(caches = self.caches.keys().len(), "reconciling");
        tokio::select! {
            never = self.queue.work(WORKERS, async |key| self.reconcile(key).await) => never,
            never = self.follow_service_monitor_crd() => never,
        }
    }

    async fn follow_service_monitor_crd(&self) -> Infallible {
        let monitors = self.store(ChildKind::ServiceMonitor);
        loop {
            let served = monitors.is_served();
            tracing::info!(
                "the ServiceMonitor CRD is {}",
                if served { "installed" } else { "not installed" }
            );
            monitors.until(|| monitors.is_served() != served).await;
            self.caches
                .keys()
                .into_iter()
                .for_each(|key| self.queue.add(key));
        }
    }

    fn store(&self, kind: ChildKind) -> &Store<Json> {
        let store = self
            .children
            .iter()
            .find(|(other, _)| *other == kind)
            .map(|(_, store)| store);
        store.expect("every kind has a store")
    }
}

/// Drops the two bulky fields that only repeat the rest.
pub(crate) fn keep_resource(mut resource: Value) -> Json {
    if let Some(Value::Object(metadata)) = resource.get_mut("metadata") {
        metadata.remove("managedFields");
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
    }
    Json::new(&resource)
}

fn keep_child(mut child: Value) -> Json {
    trim_child(&mut child);
    Json::new(&child)
}
