//! What keeps a node from being drained.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::Value;

use super::problem::Collector;
use super::text::{and_list, shell_word};
use super::{Pod, Reason, Snapshot};
use crate::json::{condition, string};

/// Nodes are read rather than watched, so a cordon or a death goes unnoticed for this long.
const NODE_POLL: Duration = Duration::from_secs(15);
/// How long past its grace period a pod on a node that still reports may take to go.
const OVERDUE: Duration = Duration::from_secs(5);

/// A node, reduced to what can explain a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    cordoned: bool,
    /// `None` if its kubelet has stopped reporting.
    ready: Option<bool>,
}

impl Node {
    /// Reduces a node.
    pub fn new(node: &Value) -> Self {
        Self {
            cordoned: node["spec"]["unschedulable"] == true,
            ready: match string(&condition(node, "Ready")["status"]) {
                "Unknown" => None,
                status => Some(status != "False"),
            },
        }
    }
}

impl Snapshot<'_> {
    /// The nodes to put into [`nodes`](Self::nodes), once the pods and the budget are set. There
    /// are none unless a pod is terminating or the budget allows no disruption.
    pub fn nodes_to_read(&self) -> BTreeSet<String> {
        let pods = self.own_pods();
        let pods = pods.filter(|pod| pod.deadline.is_some() || self.budget_holds(pod));
        pods.filter_map(|pod| pod.node.as_deref().map(str::to_owned))
            .collect()
    }

    /// Whether the budget would refuse this pod's eviction.
    fn budget_holds(&self, pod: &Pod) -> bool {
        self.budget.is_some_and(|budget| {
            let frees_unready = budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow";
            // A new budget allows nothing until its controller has counted the pods.
            budget["status"]["expectedPods"].as_i64() > Some(0)
                && budget["status"]["disruptionsAllowed"] == 0
                && pod.is_live()
                && (pod.ready || !frees_unready)
        })
    }
}

pub(super) fn examine(snapshot: &Snapshot, out: &mut Collector) {
    let mut cordoned = BTreeSet::new();
    let mut has_unread = false;
    let mut stuck = BTreeMap::<_, Vec<_>>::new();
    for pod in snapshot.own_pods() {
        let is_held = snapshot.budget_holds(pod);
        let Some(name) = pod
            .node
            .as_deref()
            .filter(|_| is_held || pod.deadline.is_some())
        else {
            continue;
        };
        out.recheck_after(NODE_POLL);
        let Some(node) = snapshot.nodes.get(name) else {
            has_unread |= is_held;
            if !is_held {
                out.keep_published(Reason::PodStuckTerminating, &format!("Node {name} "));
            }
            continue;
        };
        if let Some(deadline) = pod.deadline {
            let state = match node.map(|node| node.ready) {
                Some(None) => "has stopped reporting",
                Some(Some(false)) if out.has_passed(deadline, OVERDUE) => "is not ready",
                None if out.has_passed(deadline, OVERDUE) => "no longer exists",
                _ => continue,
            };
            stuck.entry((name, state)).or_default().push(pod.name());
        } else if node.is_some_and(|node| node.cordoned) {
            cordoned.insert(name);
        }
    }
    if !cordoned.is_empty() {
        drain_blocked(snapshot, &cordoned, out);
    } else if has_unread {
        out.keep_published(Reason::DrainBlocked, "");
    }
    for ((node, state), pods) in stuck {
        let word = shell_word(node);
        out.report(
            Reason::PodStuckTerminating,
            format!(
                "Node {node} {state}, so {} can't finish terminating.",
                and_list(pods)
            ),
            format!(
                "Drain without waiting for it: kubectl drain {word} --ignore-daemonsets \
                 --skip-wait-for-delete-timeout=60. If the node won't come back, remove it and \
                 its pods: kubectl delete node {word}"
            ),
        );
    }
}

fn drain_blocked(snapshot: &Snapshot, nodes: &BTreeSet<&str>, out: &mut Collector) {
    let status = &snapshot.budget.unwrap_or(&Value::Null)["status"];
    let (needed, expected) = (&status["desiredHealthy"], &status["expectedPods"]);
    let looser = "set maxUnavailable: 1 in place of the current limit in \
                  spec.highAvailability.podDisruptionBudget";
    out.report_with_evidence(
        Reason::DrainBlocked,
        &format!(
            "The PodDisruptionBudget allows no disruption, so no pod can be evicted from \
             cordoned {} {}.",
            if nodes.len() == 1 { "node" } else { "nodes" },
            and_list(nodes),
        ),
        &format!("It keeps {needed} of {expected} pods ready."),
        if needed.as_i64() < expected.as_i64() {
            "The drain goes on once the other pods are ready. If they can't be, fix their \
             problem, or loosen spec.highAvailability.podDisruptionBudget."
                .to_owned()
        } else {
            format!("No pod may ever go under this budget: {looser}.")
        },
    );
}
