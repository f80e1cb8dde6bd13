//! Pods that the API server won't create, or that the scheduler can't place.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use quantity_parser::Quantity;
use serde_json::Value;

use super::pod::resource;
use super::problem::Collector;
use super::text::{and_list, one_line, shell_word};
use super::{Pod, Reason, Snapshot, repelled};
use crate::json::{condition, items, string, time};

/// The pod's own anti-affinity rules a node out.
const ANTI_AFFINITY: &str = "match pod anti-affinity rules";
/// That of a pod on the node does. The scheduler only says so if the pod's own has no objection.
pub(super) const REPELLED: &str = "satisfy existing pods anti-affinity rules";
const STRANGERS: &str = "the anti-affinity of other workloads' pods";
/// How long a rollout that has placed a pod may wait for room for the next.
pub(super) const ROLLOUT_PATIENCE: Duration = Duration::from_secs(60);
/// How long a new namespace may take to get its ServiceAccount, and a new quota its status.
const SETTLING_TIME: Duration = Duration::from_secs(30);

/// The scheduler's verdict on a pod that it can't place, and what that pod asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Unschedulable {
    /// Such as `0/3 nodes are available: 1 node(s) were unschedulable, 2 Insufficient cpu.`
    verdict: String,
    pub(super) since: Option<Timestamp>,
    requests: String,
    node_selector: String,
}

impl Unschedulable {
    pub(super) fn of(pod: &Value) -> Option<Self> {
        let scheduled = condition(pod, "PodScheduled");
        if scheduled["status"] != "False" || scheduled["reason"] != "Unschedulable" {
            return None;
        }
        // What follows is about preemption, and repeats the phrases with another meaning.
        let message = string(&scheduled["message"]);
        let verdict = message.split_inclusive(". ").next().unwrap_or_default();
        let requests = ["cpu", "memory"].into_iter().filter_map(|name| {
            let amounts: Vec<_> = items(&pod["spec"]["containers"])
                .iter()
                .filter_map(|container| Some(resource(container, "requests", name)?.to_string()))
                .collect();
            (!amounts.is_empty()).then(|| format!("{name} {}", amounts.join(" + ")))
        });
        let labels = pod["spec"]["nodeSelector"]
            .as_object()
            .into_iter()
            .flatten();
        Some(Self {
            verdict: one_line(verdict, 1200),
            since: time(&scheduled["lastTransitionTime"]),
            requests: and_list(requests),
            node_selector: and_list(labels.map(|(key, value)| format!("{key}={}", string(value)))),
        })
    }

    /// Each node is counted under the first filter that it fails, and taints and selectors come
    /// first. So a node that lacks room, or already has a pod, is one that was meant to be used.
    pub(super) fn reason(&self) -> Reason {
        if self.shortages().next().is_some() {
            Reason::InsufficientResources
        } else if self.verdict.contains(ANTI_AFFINITY) {
            Reason::AntiAffinityUnsatisfiable
        } else {
            Reason::NoMatchingNode
        }
    }

    /// Each objection, and the number of nodes that it applies to.
    fn objections(&self) -> impl Iterator<Item = (usize, &str)> {
        let (_, list) = self.verdict.split_once(": ").unwrap_or_default();
        list.trim_end_matches('.').split(", ").filter_map(|part| {
            let (count, objection) = part.split_once(' ')?;
            Some((count.parse().ok()?, objection))
        })
    }

    fn shortages(&self) -> impl Iterator<Item = &str> {
        self.objections().filter_map(|(_, text)| match text {
            "Too many pods" => Some("pod slots"),
            text => text.strip_prefix("Insufficient "),
        })
    }

    /// How many nodes have this objection.
    pub(super) fn nodes_that(&self, objection: &str) -> usize {
        let mut objections = self.objections();
        let found = objections.find(|(_, text)| text.contains(objection));
        found.map_or(0, |(count, _)| count)
    }

    pub(super) fn evidence(&self) -> String {
        format!("The scheduler reported: {}", self.verdict)
    }

    fn lacks_room(&self) -> (String, String) {
        let mut shortages: Vec<_> = self.shortages().collect();
        shortages.sort_unstable();
        let wanted = match self.requests.as_str() {
            "" => String::new(),
            requests => format!(" that requests {requests}"),
        };
        (
            format!(
                "No node has enough free {} for a pod{wanted}.",
                and_list(shortages)
            ),
            "Lower spec.resources.requests (a limit without a request counts as one), free some \
             capacity, or add a node."
                .to_owned(),
        )
    }

    fn matches_nothing(&self) -> (String, String) {
        let selector = match self.node_selector.as_str() {
            "" => "the node affinity".to_owned(),
            labels => format!("the node selector {labels}"),
        };
        let known = [
            (
                "node affinity",
                selector.as_str(),
                "correct spec.nodeSelector and spec.nodeAffinity, or label a node to match",
            ),
            (
                "taint",
                "taints",
                "add the taint to spec.tolerations, or remove it from a node",
            ),
            ("were unschedulable", "cordons", "uncordon a node"),
            (
                REPELLED,
                STRANGERS,
                "move those pods, or narrow their podAntiAffinity so that it doesn't select this \
                 cache's",
            ),
            (
                "topology spread",
                "the spread constraints",
                "loosen spec.highAvailability.topologySpreadConstraints",
            ),
        ];
        let (causes, mut remedies): (Vec<_>, Vec<_>) = known
            .into_iter()
            .filter(|(phrase, ..)| self.verdict.contains(phrase))
            .map(|(_, cause, remedy)| (cause, remedy))
            .unzip();
        remedies.push("add a suitable node");
        (
            if causes.is_empty() {
                "No node can take a pod.".to_owned()
            } else {
                format!("Every node is ruled out by {}.", and_list(causes))
            },
            format!("Make a node eligible: {}.", remedies.join("; or ")),
        )
    }
}

pub(super) fn examine(snapshot: &Snapshot, out: &mut Collector) {
    let deployment = snapshot.deployment.unwrap_or(&Value::Null);
    refused(snapshot, deployment, out);
    for pod in snapshot.current_pods() {
        let Some(pending) = pod.unschedulable.as_deref() else {
            continue;
        };
        if repelled::examine(snapshot, pod, pending, out) {
            continue;
        }
        let reason = pending.reason();
        let (claim, fix) = match reason {
            Reason::AntiAffinityUnsatisfiable => match crowded(deployment, pending) {
                Some(problem) => problem,
                None => continue,
            },
            _ if !out.was_published(reason) && awaits_its_turn(snapshot, pending, out) => continue,
            Reason::InsufficientResources => pending.lacks_room(),
            _ => pending.matches_nothing(),
        };
        out.report_with_evidence(reason, &claim, &pending.evidence(), fix);
    }
}

/// Whether the pod only waits for a sibling to make way, as in any rollout on a tight cluster.
fn awaits_its_turn(snapshot: &Snapshot, pending: &Unschedulable, out: &mut Collector) -> bool {
    let mut deadlines = snapshot
        .own_pods()
        .filter_map(|pod| pod.node.as_ref().and(pod.deadline));
    if pending.reason() == Reason::InsufficientResources
        && deadlines.any(|deadline| !out.has_passed(deadline, Duration::ZERO))
    {
        return true;
    }
    let is_placed = |pod: &&Pod| pod.is_live() && pod.node.is_some();
    let new = snapshot.current_pods().filter(is_placed).count();
    let is_midway = 0 < new && new < snapshot.own_pods().filter(is_placed).count();
    is_midway
        && pending
            .since
            .is_some_and(|since| !out.has_passed(since, ROLLOUT_PATIENCE))
}

/// With a node for each replica, a pending pod is a rollout's extra one. It gets the node of the
/// pod that it replaces, unless the strategy forbids stopping that pod first.
fn crowded(deployment: &Value, pending: &Unschedulable) -> Option<(String, String)> {
    let replicas = deployment["spec"]["replicas"].as_u64()?;
    let must_surge = deployment["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0;
    let has_stalled = condition(deployment, "Progressing")["reason"] == "ProgressDeadlineExceeded";
    let fix =
        "Set spec.highAvailability.antiAffinityPreset to soft, run fewer replicas, or add nodes.";
    let mut claim = if replicas > pending.nodes_that(ANTI_AFFINITY) as u64 {
        format!(
            "Hard anti-affinity needs a node for each of the {replicas} replicas, and fewer are \
             eligible."
        )
    } else if must_surge || has_stalled {
        "Hard anti-affinity leaves no node for the rollout's next pod.".to_owned()
    } else {
        return None;
    };
    if pending.verdict.contains(REPELLED) {
        claim += &format!(" Some nodes are ruled out by {STRANGERS}.");
    }
    Some((claim, fix.to_owned()))
}

fn refused(snapshot: &Snapshot, deployment: &Value, out: &mut Collector) {
    let failure = condition(deployment, "ReplicaFailure");
    if failure["status"] != "True" || failure["reason"] != "FailedCreate" {
        return;
    }
    // The message begins with a pod's random name.
    let message = string(&failure["message"]);
    let (_, refusal) = message
        .split_once("is forbidden: ")
        .unwrap_or(("", message));
    let says = |phrase| refusal.contains(phrase);
    let is_settling = (says("status unknown for quota") || says("looking up service account"))
        && time(&failure["lastTransitionTime"]).is_some_and(|t| !out.has_passed(t, SETTLING_TIME));
    if is_settling || says("because it is being terminated") {
        return;
    }
    let namespace = shell_word(snapshot.cache.namespace());
    let (by, fix) = if says("exceeded quota") {
        (
            "A ResourceQuota",
            format!(
                "Raise the quota (kubectl describe quota -n {namespace}), or lower the replicas \
                 or spec.resources. A rollout needs room for one more pod."
            ),
        )
    } else if says("failed quota") {
        (
            "A ResourceQuota",
            "Set the requests and limits that the quota asks for in spec.resources, and with \
             monitoring in spec.monitoring.exporterResources."
                .to_owned(),
        )
    } else if says("violates PodSecurity") {
        (
            "Pod Security",
            "Under spec.security, set podSecurityContext: {runAsNonRoot: true, runAsUser: 11211, \
             seccompProfile: {type: RuntimeDefault}} and containerSecurityContext: \
             {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}."
                .to_owned(),
        )
    } else {
        (
            "The API server",
            "Change the spec so that its pods pass this check, or have the check changed."
                .to_owned(),
        )
    };
    // A quota's usage may differ at each attempt.
    let (check, details) = refusal.split_at(refusal.find(", requested: ").unwrap_or(refusal.len()));
    let claim = format!("{by} refuses the pods: {check}");
    let evidence = match details.strip_prefix(", ") {
        Some(details) => format!("({details})"),
        None => String::new(),
    };
    out.report_with_evidence(Reason::PodsForbidden, &claim, &evidence, fix);
}

/// Whether a published refusal is that of a quota that is full but not overdrawn, so that a pod
/// that goes leaves room for its replacement. The message ends `used: pods=3, limited: pods=3)`.
pub(super) fn refuses_only_more_pods(message: &str) -> bool {
    let amounts = |list: &str| -> Option<Vec<Quantity>> {
        let entries = list.trim_end_matches(')').split(',');
        entries
            .map(|entry| entry.split_once('=')?.1.parse().ok())
            .collect()
    };
    let figures = message.split_once(", used: ").and_then(|(_, figures)| {
        let (used, limits) = figures.split_once(", limited: ")?;
        amounts(used).zip(amounts(limits))
    });
    figures
        .is_some_and(|(used, limits)| used.iter().zip(&limits).all(|(used, limit)| used <= limit))
}
