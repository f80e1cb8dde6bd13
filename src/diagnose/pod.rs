//! The little that a diagnosis needs of a pod.

use k8s_openapi::jiff::Timestamp;
use quantity_parser::Quantity;
use serde_json::Value;

use super::Reason;
use super::containers::Trouble;
use super::scheduling::Unschedulable;
use crate::json::{condition, controller_of, find, items, name_of, string, time};
use crate::render::is_hard;

/// A pod, reduced to what can explain a problem. A healthy one takes a few hundred bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pod {
    pub(super) name: Box<str>,
    /// The name of the ReplicaSet that controls it, or nothing.
    pub(super) replica_set: Box<str>,
    pub(super) node: Option<Box<str>>,
    pub(super) ready: bool,
    /// Whether it has `hard` anti-affinity.
    pub(super) is_hard: bool,
    /// When its grace period ends, if it has been deleted.
    pub(super) deadline: Option<Timestamp>,
    /// Whether its containers have stopped for good.
    finished: bool,
    pub(super) unschedulable: Option<Box<Unschedulable>>,
    pub(super) troubles: Box<[Trouble]>,
}

impl Pod {
    /// Reduces a pod. Whatever is absent or malformed reads as untroubled.
    pub fn new(pod: &Value) -> Self {
        let owner = controller_of(pod).filter(|owner| owner["kind"] == "ReplicaSet");
        let troubles = items(&pod["status"]["containerStatuses"])
            .iter()
            .filter_map(|status| {
                let container = find(&pod["spec"]["containers"], "name", string(&status["name"]));
                Trouble::of(container, status)
            });
        Self {
            name: name_of(pod).into(),
            replica_set: owner.map_or("", |owner| string(&owner["name"])).into(),
            node: pod["spec"]["nodeName"].as_str().map(Into::into),
            ready: condition(pod, "Ready")["status"] == "True",
            is_hard: is_hard(&pod["spec"]),
            deadline: time(&pod["metadata"]["deletionTimestamp"]),
            finished: matches!(string(&pod["status"]["phase"]), "Failed" | "Succeeded"),
            unschedulable: Unschedulable::of(pod).map(Box::new),
            troubles: troubles.collect(),
        }
    }

    /// The pod's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the Deployment that made this pod, which is also its cache's. Labels can't
    /// tell, since anyone may copy them.
    pub fn cache(&self) -> Option<&str> {
        let (deployment, _template_hash) = self.replica_set.rsplit_once('-')?;
        Some(deployment)
    }

    /// What keeps this pod from running, if a replacement would meet it too, each with the time
    /// at which it lapses.
    pub(crate) fn obstacles(&self) -> impl Iterator<Item = (Reason, Option<Timestamp>)> {
        let unplaced = self.unschedulable.iter().map(|it| (it.reason(), None));
        let troubles = (self.troubles.iter())
            .filter(|trouble| !trouble.recovered && trouble.reason().stops_new_pods());
        unplaced.chain(troubles.map(|trouble| (trouble.reason(), trouble.until)))
    }

    /// Whether it is meant to be running.
    pub(super) fn is_live(&self) -> bool {
        self.deadline.is_none() && !self.finished
    }
}

/// One of a container's requests or limits.
pub(super) fn resource(container: &Value, section: &str, name: &str) -> Option<Quantity> {
    container["resources"][section][name].as_str()?.parse().ok()
}
