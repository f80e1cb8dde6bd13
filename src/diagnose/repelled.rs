//! New pods that the cache's own old pods keep off their nodes, in a rollout that leaves `hard`
//! anti-affinity. The scheduler's words are the same as for the pods of another workload.

use std::time::Duration;

use serde_json::Value;

use super::problem::Collector;
use super::scheduling::{REPELLED, ROLLOUT_PATIENCE, Unschedulable};
use super::text::shell_word;
use super::{Pod, Reason, Snapshot};
use crate::json::condition;

/// Some schedulers miss that a repelling pod has gone. Their verdict then stands until their next
/// sweep of the pods that have waited for five minutes.
const SWEEP: Duration = Duration::from_mins(6);

/// Returns whether old pods account for the verdict on `pod`, and reports them if it lasts.
pub(super) fn examine(
    snapshot: &Snapshot,
    pod: &Pod,
    pending: &Unschedulable,
    out: &mut Collector,
) -> bool {
    let repelling_nodes = pending.nodes_that(REPELLED);
    if pod.is_hard || repelling_nodes == 0 {
        return false;
    }
    let old: Vec<_> = (snapshot.own_pods())
        .filter(|other| other.replica_set != pod.replica_set && other.node.is_some())
        .collect();
    let hard = || old.iter().filter(|other| other.is_hard);
    let mut deadlines = hard().filter_map(|other| other.deadline);
    if deadlines.any(|deadline| !out.has_passed(deadline, Duration::ZERO)) {
        return true;
    }

    let deployment = snapshot.deployment.unwrap_or(&Value::Null);
    let grace = deployment["spec"]["template"]["spec"]["terminationGracePeriodSeconds"].as_u64();
    let has_outlasted = |delay: Duration, out: &mut Collector| {
        let delay = delay.saturating_add(Duration::from_secs(grace.unwrap_or(0)));
        (pending.since).is_none_or(|since| out.has_passed(since, delay))
    };
    let staying: Vec<_> = hard().filter(|other| other.is_live()).collect();
    // Nothing tells what the old pods were like once the last has gone.
    if staying.is_empty()
        && (old.iter().any(|other| !other.is_hard)
            || !is_replacing_a_template(deployment)
            || out.was_published(pending.reason())
            || has_outlasted(SWEEP, out))
    {
        return false;
    }
    if !has_outlasted(ROLLOUT_PATIENCE, out) {
        return true;
    }

    let namespace = shell_word(snapshot.cache.namespace());
    let is_outdated = repelling_nodes > staying.len() && !has_outlasted(SWEEP, out);
    let (claim, fix) = match staying.first().filter(|_| !is_outdated) {
        None => (
            "An old pod has made way, but the scheduler hasn't tried the new ones again.",
            format!(
                "It does so within six minutes. To skip the wait: kubectl delete pod {} -n \
                 {namespace}",
                shell_word(pod.name()),
            ),
        ),
        Some(first) => {
            let siblings = (staying.iter()).filter(|other| other.replica_set == first.replica_set);
            (
                "The cache's old pods have hard anti-affinity, which keeps its new ones off their nodes.",
                format!(
                    "Add a node, or stop one of them: kubectl scale replicaset {} -n {namespace} \
                     --replicas={}",
                    shell_word(&first.replica_set),
                    siblings.count() - 1,
                ),
            )
        }
    };
    out.report_with_evidence(
        Reason::AntiAffinityUnsatisfiable,
        claim,
        &pending.evidence(),
        fix,
    );
    true
}

fn is_replacing_a_template(deployment: &Value) -> bool {
    deployment["metadata"]["annotations"]["deployment.kubernetes.io/revision"] != "1"
        && condition(deployment, "Progressing")["reason"] != "NewReplicaSetAvailable"
}
