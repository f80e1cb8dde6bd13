//! The rollout that takes a cache from `hard` anti-affinity to a template without it.
//!
//! The old pods keep the new ones off their nodes, so one of them has to stop first, as in any
//! rollout of `hard`. The new template's own strategy never allows that.

use serde_json::Value;

use crate::diagnose::Reason;
use crate::json::{is_observed, items, string};
use crate::render::is_hard;

/// On the Deployment, for as long as that rollout lasts: the pods that must stay available.
/// Counting them anew in each pass would stop one more each time.
pub(super) const KEEP_AVAILABLE_ANNOTATION: &str = "memcached.c5c3.io/keep-available";

/// Whether rolling out `wanted` may stop an old pod before a new one is ready.
pub(super) fn stops_a_pod_first(wanted: &Value, live: &Value) -> bool {
    is_hard(pod_spec(wanted)) || has_hard_pods(live) || noted(live).is_some()
}

/// Loosens the strategy of `wanted` while `live` has pods that would keep its own away.
/// `problems` are those in the cache's status.
pub(super) fn make_way(wanted: &mut Value, live: &Value, problems: &Value) {
    let keep = has_hard_pods(live).then(|| to_keep(live, items(problems)));
    let Some(keep) = keep.or(noted(live)).filter(|_| !is_hard(pod_spec(wanted))) else {
        return;
    };
    let replicas = (wanted["spec"]["replicas"].as_u64()).or(live["spec"]["replicas"].as_u64());
    // Replicas that never found a node are unavailable already, and use up the allowance.
    if let allowance @ 1.. = replicas.unwrap_or(1).saturating_sub(keep) {
        wanted["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] = allowance.into();
        wanted["metadata"]["annotations"][KEEP_AVAILABLE_ANNOTATION] = keep.to_string().into();
    }
}

/// A broken pod frees its node at no cost, so a serving one stops only if there is no such pod.
fn to_keep(live: &Value, problems: &[Value]) -> u64 {
    let available = count(live, "availableReplicas");
    let lacks_a_node = |problem: &Value| {
        Reason::named(string(&problem["reason"])) == Some(Reason::AntiAffinityUnsatisfiable)
    };
    let others_have_no_node = !problems.is_empty() && problems.iter().all(lacks_a_node);
    let none_is_broken = available == count(live, "replicas") || others_have_no_node;
    available.saturating_sub(none_is_broken.into())
}

/// What an earlier pass decided to keep, if that rollout still lasts.
fn noted(live: &Value) -> Option<u64> {
    // `kubectl rollout undo` brings back old annotations, but not the strategy that went with them.
    let is_loosened = live["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] != 0;
    // No pods at all may only mean that they have not been counted yet.
    let is_over = is_observed(live)
        && count(live, "updatedReplicas") == count(live, "replicas")
        && (count(live, "replicas") > 0 || live["spec"]["replicas"] == 0);
    let noted = live["metadata"]["annotations"][KEEP_AVAILABLE_ANNOTATION].as_str()?;
    noted.parse().ok().filter(|_| is_loosened && !is_over)
}

fn has_hard_pods(live: &Value) -> bool {
    is_hard(pod_spec(live)) && count(live, "replicas") > 0
}

fn count(deployment: &Value, field: &str) -> u64 {
    deployment["status"][field].as_u64().unwrap_or(0)
}

fn pod_spec(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]
}
