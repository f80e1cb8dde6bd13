//! The real scheduler's and controller manager's refusals.

use serde_json::json;
use testbed::{eventually, yaml};

use crate::{BED, Case, assert_has};

const HARD: &str = "highAvailability: {antiAffinityPreset: hard}";

#[test]
fn insufficient_resources() {
    let case = Case::new("room");
    case.create("{replicas: 2, resources: {requests: {cpu: 500}}}");
    assert_has(
        &case
            .sees("InsufficientResources", "2 Insufficient cpu")
            .message,
        "requests cpu 500",
    );
    case.change("resources: {requests: {cpu: 100m}}");
    case.recovers_from(&["InsufficientResources"]);
}

#[test]
fn no_matching_node() {
    let case = Case::new("match");
    let (_, placement) = case.own_nodes::<1>();
    case.create("nodeSelector: {disk: tape}");
    assert_has(
        &case.sees("NoMatchingNode", "disk=tape").message,
        "didn't match Pod's node affinity",
    );
    case.change(&format!(
        "nodeSelector: {{disk: null, pool: {}}}",
        case.api.name()
    ));
    let problem = case.sees("NoMatchingNode", "pool=");
    assert_has(&problem.message, "untolerated taint");
    assert_has(&problem.fix, "spec.tolerations");
    case.change(&placement);
    case.recovers_from(&["NoMatchingNode"]);
}

#[test]
fn anti_affinity_unsatisfiable() {
    let case = Case::new("apart");
    case.create(&format!("replicas: 3\n{HARD}"));
    let problem = case.sees(
        "AntiAffinityUnsatisfiable",
        "2 node(s) didn't match pod anti-affinity",
    );
    assert_has(&problem.fix, "soft");
    case.change("replicas: 2");
    case.recovers_from(&["AntiAffinityUnsatisfiable"]);
}

#[test]
fn another_workloads_anti_affinity_leaves_no_matching_node() {
    let case = Case::new("repelled");
    let ([node], placement) = case.own_nodes::<1>();
    let term = "{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app.kubernetes.io/name: memcached}}}";
    let loner = format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: loner}}, spec: {{nodeName: {node}, \
         containers: [{{name: db, image: db}}], \
         affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}}}}}"
    );
    eventually("the namespace to take pods", || {
        case.api.try_create(&yaml(&loner)[0]).success()
    });
    case.create(&placement);
    let problem = case.sees("NoMatchingNode", "other workloads' pods");
    assert_has(&problem.fix, "move those pods");
    case.api.delete("Pod", "loner");
    case.api.wait_gone("Pod", "loner");
    // Some schedulers take five minutes to try the pending pod again.
    let pending = ["delete", "pods", "--field-selector=spec.nodeName="];
    case.api.kubectl(&pending).assert_success();
    case.recovers_from(&["NoMatchingNode"]);
}

#[test]
fn a_rollout_with_a_pod_on_every_node_is_no_problem() {
    let case = Case::new("rollout");
    case.create(&format!("replicas: 2\n{HARD}"));
    case.is_well();
    case.change("memcached: {threads: 2}");
    eventually("the pods to be replaced", || {
        let pods = case.pods();
        pods.len() == 2
            && pods
                .iter()
                .all(|pod| pod["spec"]["containers"][0]["args"][5] == "2")
    });
    case.recovers_from(&[]);
}

#[test]
fn pods_forbidden_by_a_quota() {
    let case = Case::new("quota");
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: '1'}}}";
    case.api.create(&yaml(quota)[0]);
    case.api.wait_for("ResourceQuota", "small", |quota| {
        quota["status"]["used"]["pods"] == "0"
    });
    case.create("replicas: 2");
    let problem = case.sees("PodsForbidden", "exceeded quota: small");
    assert_has(&problem.message, "limited: pods=1");
    case.api.patch(
        "ResourceQuota",
        "small",
        &json!({"spec": {"hard": {"pods": "3"}}}),
    );
    case.recovers_from(&["PodsForbidden"]);
}

#[test]
fn pods_forbidden_by_pod_security() {
    let case = Case::new("restricted");
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    BED.cluster.patch(
        "Namespace",
        case.api.name(),
        &json!({"metadata": {"labels": labels}}),
    );
    case.create("{}");
    let fix = case
        .sees("PodsForbidden", "violates PodSecurity \"restricted")
        .fix;
    // The fix's own words, as YAML.
    let (_, fields) = fix.trim_end_matches('.').split_once("set ").unwrap();
    case.change(&format!("security: {{{}}}", fields.replace(" and ", ", ")));
    case.recovers_from(&["PodsForbidden"]);
}
