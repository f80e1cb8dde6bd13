//! Drains that hang.

use serde_json::json;

use crate::{BED, Case, assert_has};

#[test]
fn drain_blocked() {
    let case = Case::new("drain");
    let ([node], placement) = case.own_nodes();
    let budget = "highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 100%}}";
    case.create(&format!("{placement}replicas: 2\n{budget}"));
    case.is_well();
    BED.cluster
        .patch("Node", &node, &json!({"spec": {"unschedulable": true}}));
    assert_has(&case.sees("DrainBlocked", &node).fix, "maxUnavailable: 1");
    case.change("highAvailability: {podDisruptionBudget: {minAvailable: null, maxUnavailable: 1}}");
    case.recovers_from(&["DrainBlocked"]);
}

#[test]
fn pod_stuck_terminating() {
    let case = Case::new("stuck");
    let (_, placement) = case.own_nodes::<2>();
    case.create(&placement);
    case.is_well();
    let pod = &case.pods()[0];
    let [name, node] =
        [&pod["metadata"]["name"], &pod["spec"]["nodeName"]].map(|v| v.as_str().unwrap());
    BED.cluster.kubelet().stop(node);
    BED.cluster
        .patch("Node", node, &json!({"spec": {"unschedulable": true}}));
    case.api.delete("Pod", name);
    let problem = case.sees("PodStuckTerminating", name);
    assert_has(&problem.message, node);
    assert_has(&problem.fix, "--skip-wait-for-delete-timeout");
    BED.cluster.kubelet().resume(node);
    case.recovers_from(&["PodStuckTerminating"]);
}
