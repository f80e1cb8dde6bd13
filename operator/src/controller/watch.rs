//! Lists a kind and then watches it, for as long as that works.
//!
//! kube's `watcher` always lists everything, which we can't afford for Secrets. It also doesn't say
//! when a watch is up again, so a blip looks the same as a watch that keeps failing.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ListParams, WatchParams};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::api::{Resource, status_code};
use crate::failure::{Failure, describe};

/// A page is held as parsed JSON, at some twenty times its size on the wire.
const PAGE_SIZE: u32 = 20;
const RETRY_AFTER: Duration = Duration::from_millis(500);
const GIVE_UP_AFTER: Duration = Duration::from_secs(4);
const LOOK_FOR_KIND_EVERY: Duration = Duration::from_secs(3);
/// A watch that ends sooner counts as a failure.
const SHORTEST_WATCH: Duration = Duration::from_secs(2);
/// The server ends a watch after 290 s. One that lasts longer has lost its connection.
const LONGEST_WATCH: Duration = Duration::from_secs(300);

/// What a [`Watch`] reports.
pub(crate) enum Change {
    /// A list begins. It replaces all that is known, once it ends.
    Listing,
    Listed(Value),
    /// The list is complete as of this resourceVersion.
    ListedAll(String),
    Applied(Value),
    Deleted(Value),
    /// The API server doesn't have this optional kind.
    NotServed,
}

/// What to watch.
#[derive(Clone)]
pub(crate) struct Watch {
    pub(super) resource: Resource,
    selector: Option<String>,
    optional: bool,
    changes_only: bool,
}

impl Watch {
    pub(crate) fn new(resource: Resource) -> Self {
        Self {
            resource,
            selector: None,
            optional: false,
            changes_only: false,
        }
    }

    pub(crate) fn labelled(self, labels: &[(&str, &str)]) -> Self {
        let terms: Vec<String> = labels
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        Self {
            selector: Some(terms.join(",")),
            ..self
        }
    }

    /// Waits for the kind's CRD, rather than failing without it.
    pub(crate) fn optional(self) -> Self {
        Self {
            optional: true,
            ..self
        }
    }

    /// Starts from now: a list reports no objects, only that anything may have changed.
    pub(crate) fn changes_only(self) -> Self {
        Self {
            changes_only: true,
            ..self
        }
    }

    /// Reports the changes in one namespace, or in all if it is empty. Returns once it keeps failing.
    pub(crate) async fn run(&self, namespace: &str, mut report: impl FnMut(Change)) -> Failure {
        let mut version = None;
        let mut failing_since = None;
        loop {
            let mut started = Instant::now();
            let (verb, error) = match &mut version {
                // A list proves nothing about the watch after it, so it ends no run of failures.
                None => match self.list(namespace, &mut report).await {
                    Ok(listed) => {
                        version = Some(listed);
                        continue;
                    }
                    Err(error) => ("list", error),
                },
                Some(version) => {
                    let (lasted, error) = self.watch(namespace, version, &mut report).await;
                    if lasted >= SHORTEST_WATCH {
                        (failing_since, started) = (None, Instant::now());
                        if status_code(&error).is_none() {
                            continue;
                        }
                    }
                    ("watch", error)
                }
            };
            if self.optional && self.shows_absence(&error).await {
                (version, failing_since) = (None, None);
                report(Change::NotServed);
                sleep(LOOK_FOR_KIND_EVERY).await;
                while self.is_absent().await {
                    sleep(LOOK_FOR_KIND_EVERY).await;
                }
                continue;
            }
            // Our version is too old for the server (410), or after a restore too new (504).
            if matches!(status_code(&error), Some(410 | 504)) {
                version = None;
            }
            if failing_since.get_or_insert(started).elapsed() > GIVE_UP_AFTER {
                return Failure::api(verb, &self.resource.to_string(), &error);
            }
            tracing::debug!(resource = %self.resource, error = describe(&error), "cannot {verb}");
            sleep(RETRY_AFTER).await;
        }
    }

    async fn shows_absence(&self, error: &kube::Error) -> bool {
        match status_code(error) {
            Some(404) => true,
            // Authorization answers first, even for a kind that doesn't exist.
            Some(403) => self.is_absent().await,
            _ => false,
        }
    }

    async fn is_absent(&self) -> bool {
        matches!(self.resource.is_served().await, Ok(false))
    }

    async fn list(&self, namespace: &str, report: &mut impl FnMut(Change)) -> kube::Result<String> {
        let limit = if self.changes_only { 1 } else { PAGE_SIZE };
        let mut params = ListParams {
            label_selector: self.selector.clone(),
            ..ListParams::default()
        }
        .limit(limit);
        report(Change::Listing);
        loop {
            let mut page = self.resource.list(namespace, &params).await?;
            let field = |name| {
                page["metadata"][name]
                    .as_str()
                    .filter(|text| !text.is_empty())
                    .map(str::to_owned)
            };
            let version = field("resourceVersion").unwrap_or_default();
            if !self.changes_only {
                params.continue_token = field("continue");
                if let Some(Value::Array(items)) = page.get_mut("items") {
                    items.drain(..).map(Change::Listed).for_each(&mut *report);
                }
            }
            if params.continue_token.is_none() {
                report(Change::ListedAll(version.clone()));
                return Ok(version);
            }
        }
    }

    /// Returns how long the watch was open, and why it ended.
    async fn watch(
        &self,
        namespace: &str,
        version: &mut String,
        report: &mut impl FnMut(Change),
    ) -> (Duration, kube::Error) {
        let params = WatchParams {
            label_selector: self.selector.clone(),
            ..WatchParams::default()
        };
        let mut events = pin!(
            match self.resource.watch(namespace, &params, version).await {
                Ok(events) => events,
                Err(error) => return (Duration::ZERO, error),
            }
        );
        let opened = Instant::now();
        let error = loop {
            let mut event = match timeout_at(opened + LONGEST_WATCH, events.next()).await {
                Ok(Some(Ok(event))) => event,
                Ok(Some(Err(error))) => break error,
                Ok(None) | Err(_) => {
                    break kube::Error::ReadEvents(io::Error::other("the watch was closed"));
                }
            };
            let object = event.get_mut("object").map(Value::take).unwrap_or_default();
            if let Some(latest) = object["metadata"]["resourceVersion"].as_str() {
                latest.clone_into(version);
            }
            match event["type"].as_str() {
                Some("ADDED" | "MODIFIED") => report(Change::Applied(object)),
                Some("DELETED") => report(Change::Deleted(object)),
                Some("ERROR") => {
                    break serde_json::from_value(object)
                        .map_or_else(kube::Error::SerdeError, kube::Error::Api);
                }
                // A bookmark brings only its version.
                _ => {}
            }
        };
        (opened.elapsed(), error)
    }
}
