//! The little that a health check keeps of each object. Whatever is malformed reads as absent.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnose::{self, Obstacle, Reason};
use crate::json::{controller_of, items, string, time};
use crate::resource::INSTANCE_LABEL;
use crate::selector::requirements;

/// On a pod: leave it out of every check.
const SKIP_ANNOTATION: &str = "memcached.c5c3.io/skip-remediation";

/// A kubelet reports a new pod as unready in the same breath as it starts it. A pod that turned
/// unready later than this had been ready in between.
const FIRST_REPORT: Duration = Duration::from_secs(5);

/// A condition without its heartbeat and prose, so that only a transition changes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Condition {
    pub(super) type_: Box<str>,
    pub(super) status: Box<str>,
    pub(super) since: Option<Timestamp>,
}

/// A node's conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub(super) conditions: Box<[Condition]>,
}

impl Node {
    /// Reduces a node.
    pub fn new(node: &Value) -> Self {
        Self {
            conditions: conditions(node),
        }
    }
}

/// A link in the chain from a cache to its pods: the Memcached, its Deployment or a ReplicaSet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    uid: Box<str>,
    /// The uid of its own controller.
    pub(super) owner: Option<Box<str>>,
    cache: Box<str>,
    pub(super) replicas: usize,
    /// The problems of the Memcached that a new pod couldn't get past.
    pub(super) obstacles: Box<[Obstacle]>,
}

impl Owner {
    /// Reduces a Memcached, a Deployment, or the metadata of a ReplicaSet.
    pub fn new(object: &Value) -> Self {
        let problems = items(&object["status"]["problems"]);
        Self {
            uid: text(&object["metadata"]["uid"]),
            owner: controller(object),
            cache: text(&object["metadata"]["labels"][INSTANCE_LABEL]),
            replicas: usize::deserialize(&object["spec"]["replicas"]).unwrap_or(0),
            obstacles: problems.iter().filter_map(Obstacle::of).collect(),
        }
    }

    /// The cache that a Deployment's or a ReplicaSet's labels name.
    pub fn cache(&self) -> &str {
        &self.cache
    }

    pub(super) fn controls(&self, owner: &Option<Box<str>>) -> bool {
        owner.as_ref() == Some(&self.uid)
    }
}

/// A pod, as far as its health goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pod {
    name: Box<str>,
    uid: Box<str>,
    version: Box<str>,
    labels: BTreeMap<String, String>,
    /// The uid of its controller.
    pub(super) owner: Option<Box<str>>,
    node: Option<Box<str>>,
    pub(super) created: Option<Timestamp>,
    started: Option<Timestamp>,
    /// When its grace period ends, if it has been deleted.
    pub(super) deadline: Option<Timestamp>,
    /// Its containers have stopped for good, and its ReplicaSet no longer counts it.
    pub(super) is_finished: bool,
    pub(super) is_skipped: bool,
    /// The Secrets that it mounts.
    secrets: Box<[Box<str>]>,
    pub(super) conditions: Box<[Condition]>,
    /// What keeps it from running, if that is not its own doing, and until when each counts.
    pub(super) obstacles: Box<[(Reason, Option<Timestamp>)]>,
}

impl Pod {
    /// Reduces a pod.
    pub fn new(pod: &Value) -> Self {
        let metadata = &pod["metadata"];
        Self {
            name: text(&metadata["name"]),
            uid: text(&metadata["uid"]),
            version: text(&metadata["resourceVersion"]),
            labels: BTreeMap::deserialize(&metadata["labels"]).unwrap_or_default(),
            owner: controller(pod),
            node: pod["spec"]["nodeName"].as_str().map(Into::into),
            created: time(&metadata["creationTimestamp"]),
            started: time(&pod["status"]["startTime"]),
            deadline: time(&metadata["deletionTimestamp"]),
            is_finished: matches!(
                pod["status"]["phase"].as_str(),
                Some("Failed" | "Succeeded")
            ),
            is_skipped: is_set(pod, SKIP_ANNOTATION),
            secrets: (items(&pod["spec"]["volumes"]).iter())
                .filter_map(|volume| volume["secret"]["secretName"].as_str().map(Into::into))
                .collect(),
            conditions: conditions(pod),
            obstacles: diagnose::Pod::new(pod).obstacles().collect(),
        }
    }

    /// The pod's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The cache that its labels name.
    pub fn cache(&self) -> &str {
        self.labels.get(INSTANCE_LABEL).map_or("", String::as_str)
    }

    /// Its node, once it is scheduled.
    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    /// The Eviction to post. It fails with a conflict if the pod is no longer as it was judged.
    pub fn eviction(&self) -> Value {
        json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": self.name},
            "deleteOptions": {"preconditions": {"uid": self.uid, "resourceVersion": self.version}},
        })
    }

    /// Whether a pod of the same template would meet this obstacle.
    pub(super) fn is_subject_to(&self, obstacle: &Obstacle) -> bool {
        (obstacle.secret.as_ref()).is_none_or(|secret| self.secrets.contains(secret))
    }

    pub(super) fn is_ready(&self) -> bool {
        self.readiness()
            .is_some_and(|ready| &*ready.status == "True")
    }

    /// Whether it has never been ready, which no field says outright.
    pub(super) fn is_starting(&self) -> bool {
        let changed = self.readiness().and_then(|ready| ready.since);
        let times = changed.zip(self.started.or(self.created));
        !self.is_ready()
            && times.is_none_or(|(changed, started)| changed <= later(started, FIRST_REPORT))
    }

    /// When it could begin to start. The wait for a node is not the pod's fault.
    pub(super) fn starting_since(&self) -> Option<Timestamp> {
        let scheduled = (self.conditions.iter())
            .find(|condition| &*condition.type_ == "PodScheduled" && &*condition.status == "True");
        self.created.max(scheduled.and_then(|it| it.since))
    }

    pub(super) fn matches(&self, selector: &LabelSelector) -> bool {
        requirements(&json!(selector))
            .all(|wanted| wanted.is_met_by(self.labels.get(wanted.key).map(String::as_str)))
    }

    fn readiness(&self) -> Option<&Condition> {
        self.conditions
            .iter()
            .find(|condition| &*condition.type_ == "Ready")
    }
}

/// Whether an object has a switch annotation. As in Cluster API, it needs no value.
pub(super) fn is_set(object: &Value, annotation: &str) -> bool {
    object["metadata"]["annotations"][annotation]
        .as_str()
        .is_some_and(|value| value != "false")
}

pub(super) fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}

fn conditions(object: &Value) -> Box<[Condition]> {
    let conditions = items(&object["status"]["conditions"])
        .iter()
        .map(|condition| Condition {
            type_: text(&condition["type"]),
            status: text(&condition["status"]),
            since: time(&condition["lastTransitionTime"]),
        });
    conditions.collect()
}

fn controller(object: &Value) -> Option<Box<str>> {
    controller_of(object)?["uid"].as_str().map(Into::into)
}

fn text(value: &Value) -> Box<str> {
    string(value).into()
}
