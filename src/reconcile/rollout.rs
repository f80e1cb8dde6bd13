//! The rollout that takes a cache from `hard` anti-affinity to a template without it.
//!
//! The old pods keep the new ones off their nodes, so one running pod has to stop first, as in any
//! rollout of `hard`. The new template's own strategy never allows that.

use serde_json::Value;

use crate::render::is_hard;

/// On the Deployment, for as long as that rollout lasts: the pods that must stay available.
/// Counting them anew in each pass would stop one more each time.
pub(super) const KEEP_AVAILABLE_ANNOTATION: &str = "memcached.c5c3.io/keep-available";

/// Whether rolling out `wanted` may stop an old pod before a new one is ready.
pub(super) fn stops_a_pod_first(wanted: &Value, live: &Value) -> bool {
    is_hard(pod_spec(wanted)) || keep_available(live).is_some()
}

/// Loosens the strategy of `wanted` while `live` has pods that would keep its own away.
pub(super) fn make_way(wanted: &mut Value, live: &Value) {
    let Some(keep) = keep_available(live).filter(|_| !is_hard(pod_spec(wanted))) else {
        return;
    };
    let replicas = (wanted["spec"]["replicas"].as_u64()).or(live["spec"]["replicas"].as_u64());
    // Replicas that never found a node are unavailable already, and use up the allowance.
    wanted["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] =
        replicas.unwrap_or(1).saturating_sub(keep).into();
    wanted["metadata"]["annotations"][KEEP_AVAILABLE_ANNOTATION] = keep.to_string().into();
}

/// `None` unless the Deployment has pods with `hard` anti-affinity.
fn keep_available(live: &Value) -> Option<u64> {
    let status = &live["status"];
    let count = |field: &str| status[field].as_u64().unwrap_or(0);
    if is_hard(pod_spec(live)) {
        return (count("replicas") > 0).then(|| count("availableReplicas").saturating_sub(1));
    }
    // No pods at all may only mean that they have not been counted yet.
    let is_over = status["observedGeneration"] == live["metadata"]["generation"]
        && count("updatedReplicas") == count("replicas")
        && (count("replicas") > 0 || live["spec"]["replicas"] == 0);
    let noted = live["metadata"]["annotations"][KEEP_AVAILABLE_ANNOTATION].as_str()?;
    noted.parse().ok().filter(|_| !is_over)
}

fn pod_spec(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]
}
