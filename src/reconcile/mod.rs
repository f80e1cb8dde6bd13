//! What an operator should write, given a resource and what it found in the cluster.
//!
//! A [`Plan`] is told each live child in the order of [`ChildKind::ALL`], answers with a [`Step`],
//! and is told the outcome. It then yields the snapshot to diagnose, and the status to publish.

mod defaults;
mod merge;
mod ownership;
mod rollout;
mod secrets;
mod status;
#[cfg(test)]
mod tests;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

pub use self::ownership::{FIELD_MANAGER, owns, trim_child};
pub use self::secrets::{SecretData, Secrets};
use crate::diagnose::{Conflict, Snapshot};
use crate::{Cache, Child, ChildKind};

/// What to do about one child.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// Create this object.
    Create(Value),
    /// Replace the live object with this one, which has its resourceVersion.
    Update(Value),
    /// Delete the live object, which the resource owns and no longer wants.
    Delete,
    /// It is as wanted.
    Keep,
    /// It is wanted, but an object that the resource doesn't own has its name.
    Clash,
    /// It is absent and unwanted, or must stay as it is for now.
    Skip,
}

/// One pass over one cache.
pub struct Plan<'a> {
    resource: &'a Value,
    cache: &'a Cache,
    secrets: &'a Secrets,
    now: Timestamp,
    /// The objects that have the cache's name, whoever owns them.
    live: Vec<(ChildKind, Value)>,
}

impl<'a> Plan<'a> {
    /// `resource` is the stored object that `cache` was made from.
    pub fn new(
        resource: &'a Value,
        cache: &'a Cache,
        secrets: &'a Secrets,
        now: Timestamp,
    ) -> Self {
        Self {
            resource,
            cache,
            secrets,
            now,
            live: Vec::new(),
        }
    }

    /// Notes what now has the cache's name in this kind.
    pub fn observe(&mut self, kind: ChildKind, live: Option<Value>) {
        self.live.retain(|(other, _)| *other != kind);
        self.live.extend(live.map(|object| (kind, object)));
    }

    /// What was last observed in this kind.
    pub fn live(&self, kind: ChildKind) -> Option<&Value> {
        self.live
            .iter()
            .find(|(other, _)| *other == kind)
            .map(|(_, object)| object)
    }

    /// Whether to ask for a child by name if no object with our labels is it. One that someone stripped
    /// of them shows when it is created again, but one that a new spec switches off would be left behind.
    pub fn could_miss_children(&self) -> bool {
        let observed = &self.resource["status"]["observedGeneration"];
        !observed.is_null() && *observed != self.resource["metadata"]["generation"]
    }

    /// What to do about the child of this kind, given all that has been observed.
    pub fn step(&self, kind: ChildKind) -> Step {
        match (self.wanted(kind), self.live(kind)) {
            (Child::Wanted(_), None) if kind == ChildKind::Deployment && !self.may_start() => {
                Step::Skip
            }
            (Child::Wanted(wanted), None) => Step::Create(wanted),
            (Child::Wanted(_), Some(live)) if !owns(self.resource, live) => Step::Clash,
            (_, Some(live)) if !owns(self.resource, live) || is_terminating(live) => Step::Skip,
            (Child::Wanted(wanted), Some(live)) => {
                merge::merge(kind, wanted, live).map_or(Step::Keep, Step::Update)
            }
            (Child::Unwanted, Some(_)) => Step::Delete,
            _ => Step::Skip,
        }
    }

    /// The resource's child, as far as the state of the cluster allows it.
    fn wanted(&self, kind: ChildKind) -> Child {
        let deployment = self.owned(ChildKind::Deployment);
        let hash = self.secrets.hash_for(self.cache, deployment, self.now);
        match (kind, self.cache.child(kind, hash), deployment) {
            // It finds its target by name, and would scale a Deployment of somebody else's.
            (ChildKind::HorizontalPodAutoscaler, Child::Wanted(_), None) => {
                match self.live(ChildKind::Deployment) {
                    Some(_) => Child::Unwanted,
                    None => Child::Blocked,
                }
            }
            (ChildKind::Deployment, Child::Wanted(mut wanted), Some(live)) => {
                // An old pod would stop for a new one that couldn't start.
                if rollout::stops_a_pod_first(&wanted, live)
                    && !self.secrets.are_usable(self.cache, self.now)
                {
                    wanted["spec"]["template"] = live["spec"]["template"].clone();
                }
                rollout::make_way(&mut wanted, live, &self.resource["status"]["problems"]);
                Child::Wanted(wanted)
            }
            (_, child, _) => child,
        }
    }

    /// Whether the Deployment lacks a change that has to wait for a Secret.
    fn withholds_a_change(&self) -> bool {
        if self.secrets.are_usable(self.cache, self.now) {
            return false;
        }
        let kind = ChildKind::Deployment;
        let live = self.owned(kind);
        let hash = self.secrets.hash_for(self.cache, live, self.now);
        let (Child::Wanted(wanted), Some(live)) = (self.cache.child(kind, hash), live) else {
            return false;
        };
        rollout::stops_a_pod_first(&wanted, live)
            && merge::merge(kind, wanted, live)
                .is_some_and(|update| update["spec"]["template"] != live["spec"]["template"])
    }

    /// What the plan knows of the cluster. The caller adds pods and nodes.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let mut snapshot = Snapshot::new(self.cache);
        snapshot.published = &self.resource["status"]["problems"];
        snapshot.deployment = self.owned(ChildKind::Deployment);
        snapshot.budget = self.owned(ChildKind::PodDisruptionBudget);
        snapshot.secrets = self.secrets.verdicts().collect();
        snapshot.conflicts = self
            .clashes()
            .map(|(kind, object)| Conflict::new(kind, object))
            .collect();
        snapshot
    }

    fn owned(&self, kind: ChildKind) -> Option<&Value> {
        self.live(kind).filter(|object| owns(self.resource, object))
    }

    fn clashes(&self) -> impl Iterator<Item = (ChildKind, &Value)> {
        let foreign = self
            .live
            .iter()
            .filter(|(_, object)| !owns(self.resource, object));
        foreign
            .filter(|(kind, _)| self.step(*kind) == Step::Clash)
            .map(|(kind, object)| (*kind, object))
    }

    /// Without its policy a cache would be open to all. Without its hash it would restart on getting one.
    fn may_start(&self) -> bool {
        let policy = ChildKind::NetworkPolicy;
        let is_fenced = self.owned(policy).is_some()
            || matches!(self.cache.child(policy, None), Child::Unwanted);
        is_fenced && self.secrets.were_read(self.cache)
    }
}

/// Whether the object is being deleted. Children made for such a resource would only delay that.
pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}
