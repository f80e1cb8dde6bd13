//! Records events in the background and in order, so that no child waits for one.
//!
//! kube's `Recorder` folds events of one reason into a series whatever their notes say, which would
//! hide all children but the first.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::api::Resource;
use super::json::Json;
use crate::context::Context;
use crate::failure::describe;

/// Room for every child of a thousand caches that arrive at once.
const BACKLOG: usize = 8192;
/// The API server's limits, in bytes.
const LONGEST_NOTE: usize = 1024;
const LONGEST_INSTANCE: usize = 128;
/// Leaves room for the suffix within the 253 bytes of a name.
const LONGEST_NAME: usize = 230;

pub(crate) struct Events {
    api: Resource,
    instance: Arc<str>,
    backlog: RefCell<VecDeque<Event>>,
    added: Notify,
}

struct Event {
    regarding: Json,
    kind: &'static str,
    reason: String,
    note: String,
    at: Timestamp,
}

impl Events {
    pub(crate) fn new(context: &Context) -> Self {
        let api = Resource::new(&context.client, "events.k8s.io/v1", "events");
        Self {
            api,
            instance: context.identity.clone(),
            backlog: RefCell::default(),
            added: Notify::new(),
        }
    }

    pub(crate) fn normal(&self, object: &Value, reason: &str, note: &str) {
        self.add(object, "Normal", reason, note);
    }

    pub(crate) fn warning(&self, object: &Value, reason: &str, note: &str) {
        self.add(object, "Warning", reason, note);
    }

    /// Sends the events. One that the API server refuses is logged and dropped.
    pub(crate) async fn run(&self) -> Infallible {
        loop {
            let next = self.backlog.borrow_mut().pop_front();
            let Some(event) = next else {
                self.added.notified().await;
                continue;
            };
            let object = event.to_object(&self.instance);
            if let Err(error) = self.api.create(&object).await {
                let [name, namespace] =
                    ["name", "namespace"].map(|field| object["regarding"][field].as_str());
                tracing::warn!(
                    name,
                    namespace,
                    reason = event.reason,
                    error = describe(&error),
                    "cannot record event"
                );
            }
        }
    }

    fn add(&self, object: &Value, kind: &'static str, reason: &str, note: &str) {
        let metadata = &object["metadata"];
        let regarding = json!({
            "apiVersion": object["apiVersion"],
            "kind": object["kind"],
            "namespace": metadata["namespace"],
            "name": metadata["name"],
            "uid": metadata["uid"],
        });
        let mut backlog = self.backlog.borrow_mut();
        if backlog.len() == BACKLOG {
            backlog.pop_front();
        }
        backlog.push_back(Event {
            regarding: Json::new(&regarding),
            kind,
            reason: reason.to_owned(),
            note: cut(note, LONGEST_NOTE).to_owned(),
            at: Timestamp::now(),
        });
        self.added.notify_one();
    }
}

impl Event {
    fn to_object(&self, instance: &str) -> Value {
        let regarding = self.regarding.parse();
        let name = cut(regarding["name"].as_str().unwrap_or_default(), LONGEST_NAME)
            .trim_end_matches(['.', '-']);
        let name = format!("{name}.{:x}", self.at.as_nanosecond());
        json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {"namespace": regarding["namespace"], "name": name},
            "regarding": regarding,
            "type": self.kind,
            "reason": self.reason,
            "action": "Reconcile",
            "note": self.note,
            "eventTime": MicroTime(self.at),
            "reportingController": "memcached-controller",
            "reportingInstance": cut(instance, LONGEST_INSTANCE),
        })
    }
}

fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
