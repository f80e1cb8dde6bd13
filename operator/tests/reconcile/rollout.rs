//! Leaving `hard` anti-affinity when each of the three nodes has a pod.

use serde_json::{Value, json};
use testbed::{Container, eventually};

use crate::stage::{CLUSTER, Stage, memcached};

fn is_hard(pod: &Value) -> bool {
    pod["spec"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        .is_array()
}

fn old_pods(stage: &Stage) -> usize {
    stage.list("Pod", "").into_iter().filter(is_hard).count()
}

fn leave_hard(name: &str, replicas: usize) {
    let mut stage = Stage::new(name);
    let preset =
        |name| json!({"replicas": replicas, "highAvailability": {"antiAffinityPreset": name}});
    // The rollout can't get past its first step until the test lets it.
    CLUSTER.kubelet().script(stage.name(), |pod, _| {
        if is_hard(pod) {
            Container::Ready
        } else {
            Container::Unready
        }
    });
    stage.apply(memcached("cache", preset("hard")));
    stage.wait_for("Deployment", "cache", |it| {
        it["status"]["availableReplicas"] == 3
    });
    stage.problems(&["AntiAffinityUnsatisfiable"][..replicas - 3]);

    stage.change(preset("soft"));
    eventually("one old pod to go", || old_pods(&stage) == 2);
    stage.wait_for("Memcached", "cache", |it| {
        it["status"]["readyReplicas"] == 2
    });
    let midway = stage.child("Deployment")["spec"]["strategy"].take();
    assert_eq!(midway["rollingUpdate"]["maxUnavailable"], replicas - 2);
    stage.operator.restart();
    stage.reconcile_again();
    assert_eq!(stage.child("Deployment")["spec"]["strategy"], midway);
    assert_eq!(old_pods(&stage), 2);

    CLUSTER
        .kubelet()
        .script(stage.name(), |_, _| Container::Ready);
    // Some schedulers take five minutes to try the pending pods again.
    let pending = ["delete", "pods", "--field-selector=spec.nodeName="];
    stage.kubectl(&pending).assert_success();
    stage.ready();
    stage.problems(&[]);
    let deployment = stage.child("Deployment");
    assert_eq!(
        deployment["spec"]["strategy"]["rollingUpdate"],
        json!({"maxSurge": 1, "maxUnavailable": 0})
    );
    assert!(
        !deployment["metadata"]["annotations"]
            .to_string()
            .contains("keep-available")
    );
    assert_eq!(stage.notes("NoMatchingNode"), [""; 0]);
}

#[test]
fn a_pod_on_every_node_makes_way() {
    leave_hard("full", 3);
}

#[test]
fn a_replica_without_a_node_does_not_use_up_the_allowance() {
    leave_hard("overfull", 4);
}
