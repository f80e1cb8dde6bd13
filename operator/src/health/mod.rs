//! The controller for health checks. It fetches, asks the core, evicts and reports.
//!
//! Without a check it watches nothing but the checks themselves.

mod checker;
mod nodes;

use std::cell::RefCell;
use std::collections::BTreeSet;

use memwarden_core::Kind;
use serde_json::Value;
use tokio::sync::Notify;

use self::checker::Checker;
use crate::context::Context;
use crate::controller::api::{Key, Resource};
use crate::controller::events::Events;
use crate::controller::json::Json;
use crate::controller::keep_resource;
use crate::controller::store::Store;
use crate::controller::watch::Watch;
use crate::failure::Failure;

/// Runs the checks until a watch keeps failing. Dropping it stops all of its work at once.
pub(crate) async fn run(context: Context) -> Failure {
    let store = Store::new(
        watch_kind(&context, Kind::MemcachedHealthCheck),
        &context.scopes(),
        Check::new,
    );
    let checks = Checks {
        store,
        changed: RefCell::default(),
        news: Notify::new(),
    };
    let events = Events::new(&context);
    let work = async {
        loop {
            while checks.store.keys().is_empty() {
                checks.next_changes().await;
            }
            if let Err(failure) = Checker::new(&context, &checks, &events).run().await {
                return failure;
            }
        }
    };
    tokio::select! {
        failure = checks.follow() => failure,
        failure = work => failure,
        never = events.run() => match never {},
    }
}

#[derive(Clone, PartialEq)]
struct Check {
    key: Key,
    cache: String,
    object: Json,
}

impl Check {
    fn new(object: Value) -> Self {
        let cache = object["spec"]["memcachedName"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        Self {
            key: Key::of(&object),
            cache,
            object: keep_resource(object),
        }
    }
}

struct Checks {
    store: Store<Check>,
    changed: RefCell<BTreeSet<Key>>,
    news: Notify,
}

impl Checks {
    async fn follow(&self) -> Failure {
        let note = |key: &Key, _: &Check| {
            self.changed.borrow_mut().insert(key.clone());
            self.news.notify_one();
        };
        self.store.follow(note).await
    }

    /// Waits for checks to come, change or go.
    async fn next_changes(&self) -> BTreeSet<Key> {
        self.news.notified().await;
        self.changed.take()
    }
}

fn watch_kind(context: &Context, kind: Kind) -> Watch {
    Watch::new(Resource::new(
        &context.client,
        &kind.api_version(),
        kind.plural(),
    ))
}
