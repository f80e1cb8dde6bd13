//! One cache and its surroundings at one moment, and the diagnosis of them.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::problem::Collector;
use super::text::shell_word;
use super::{Diagnosis, Node, Pod, Reason, Refusal, Secret, containers, drain, scheduling, secret};
use crate::json::{condition, controller_of, string};
use crate::{Cache, ChildKind};

/// What is known about one cache. Whatever is left unset is not judged.
#[derive(Clone)]
#[non_exhaustive]
pub struct Snapshot<'a> {
    /// The resource.
    pub cache: &'a Cache,
    /// Its current `status.problems`, whose wording is kept while the causes stay the same.
    pub published: &'a Value,
    /// Its own Deployment: its revision, `spec` and `status.conditions`.
    pub deployment: Option<&'a Value>,
    /// Its own PodDisruptionBudget: `spec.unhealthyPodEvictionPolicy` and `status`.
    pub budget: Option<&'a Value>,
    /// The pods that carry its labels.
    pub pods: Vec<&'a Pod>,
    /// The Secrets that it names: `None` if one doesn't exist, no entry if it couldn't be read.
    pub secrets: BTreeMap<&'a str, Option<&'a Secret>>,
    /// The [nodes to read](Self::nodes_to_read), in the same way.
    pub nodes: BTreeMap<String, Option<Node>>,
    /// The objects of others that stand where a child should be.
    pub conflicts: Vec<Conflict>,
    /// The requests for children that the API server turned down.
    pub refusals: Vec<Refusal<'a>>,
    /// Whether the cluster has the ServiceMonitor kind.
    pub service_monitor_served: Option<bool>,
}

/// Someone else's object that has a child's kind and name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    kind: ChildKind,
    owner: Option<String>,
}

impl Conflict {
    /// Describes the object, of which only the metadata is read.
    pub fn new(kind: ChildKind, object: &Value) -> Self {
        let owner = controller_of(object)
            .map(|owner| format!("{} {}", string(&owner["kind"]), string(&owner["name"])));
        Self { kind, owner }
    }
}

impl<'a> Snapshot<'a> {
    /// A snapshot that knows nothing but the resource.
    pub fn new(cache: &'a Cache) -> Self {
        Self {
            cache,
            published: &Value::Null,
            deployment: None,
            budget: None,
            pods: Vec::new(),
            secrets: BTreeMap::new(),
            nodes: BTreeMap::new(),
            conflicts: Vec::new(),
            refusals: Vec::new(),
            service_monitor_served: None,
        }
    }

    /// The cache's pods by name, so that the order of arrival changes no message.
    pub(super) fn own_pods(&self) -> impl Iterator<Item = &'a Pod> + use<'a> {
        let mut pods = self.pods.clone();
        let is_foreign = self
            .conflicts
            .iter()
            .any(|c| c.kind == ChildKind::Deployment);
        pods.retain(|pod| !is_foreign && pod.cache() == Some(self.cache.name()));
        pods.sort_by_key(|pod| pod.name());
        pods.into_iter()
    }

    /// The live pods of the latest template, or of any while it has none. What ails a pod that is
    /// about to be replaced may be just what the rollout fixes.
    pub(super) fn current_pods(&self) -> impl Iterator<Item = &'a Pod> + use<'a> {
        // Only this message says which ReplicaSet is the latest, and it always quotes the name.
        let progress = condition(self.deployment.unwrap_or(&Value::Null), "Progressing");
        let latest = string(&progress["message"]).split('"').nth(1);
        let (new, old): (Vec<_>, Vec<_>) = self
            .own_pods()
            .filter(|pod| pod.is_live())
            .partition(|pod| Some(&*pod.replica_set) == latest);
        if new.is_empty() { old } else { new }.into_iter()
    }
}

/// Finds the root causes of what is wrong with a cache.
///
/// The problems stay word for word the same while their causes do, so a caller can write them to
/// status whenever they differ.
pub fn diagnose(snapshot: &Snapshot, now: Timestamp) -> Diagnosis {
    let mut out = Collector::new(snapshot.published, now);
    invalid_spec(snapshot.cache, &mut out);
    for conflict in &snapshot.conflicts {
        name_conflict(snapshot.cache, conflict, &mut out);
    }
    for refusal in &snapshot.refusals {
        refusal.report(snapshot.cache, &mut out);
    }
    let secrets_are_fatal = secret::examine(snapshot, &mut out);
    containers::examine(snapshot, &mut out, secrets_are_fatal);
    scheduling::examine(snapshot, &mut out);
    drain::examine(snapshot, &mut out);
    if snapshot.service_monitor_served == Some(false) && wants_service_monitor(snapshot.cache) {
        out.report(
            Reason::ServiceMonitorCRDMissing,
            "spec.monitoring.serviceMonitor is set, but the cluster doesn't have the CRD \
             servicemonitors.monitoring.coreos.com.",
            "Install the Prometheus Operator's CRDs, or remove spec.monitoring.serviceMonitor.",
        );
    }
    out.finish()
}

pub(super) fn wants_service_monitor(cache: &Cache) -> bool {
    let monitoring = &cache.spec().monitoring;
    monitoring.enabled && monitoring.service_monitor.is_some()
}

fn invalid_spec(cache: &Cache, out: &mut Collector) {
    let (messages, mut remedies): (Vec<_>, Vec<_>) = cache
        .errors()
        .map(|error| (error.message.as_str(), error.help.as_str()))
        .unzip();
    remedies.dedup();
    if !messages.is_empty() {
        out.report(Reason::InvalidSpec, messages.join("; "), remedies.join(" "));
    }
}

fn name_conflict(cache: &Cache, conflict: &Conflict, out: &mut Collector) {
    let (kind, name) = (conflict.kind.name(), cache.name());
    let owner = match &conflict.owner {
        Some(owner) => format!("belongs to {owner}"),
        None => "has no owner".to_owned(),
    };
    out.report(
        Reason::NameConflict,
        format!("A {kind} named {name} exists already and {owner}, so it is left alone."),
        format!(
            "Give the cache another name, or if nothing needs that object, delete it: \
             kubectl delete {} {} -n {}",
            kind.to_lowercase(),
            shell_word(name),
            shell_word(cache.namespace()),
        ),
    );
}
