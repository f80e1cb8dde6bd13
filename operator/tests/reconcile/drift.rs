//! Changes that others make to the children: which are undone, and which are kept.

use serde_json::{Value, json};
use testbed::eventually;

use crate::stage::{OPTIONAL_KINDS, Stage, every_child};

#[test]
fn changed_added_and_removed_fields_are_repaired() {
    let stage = Stage::new("drift");
    stage.run(every_child());
    let add = |path: &str, value: Value| json!([{"op": "add", "path": path, "value": value}]);
    let remove = |path: &str| json!([{"op": "remove", "path": path}]);
    for (kind, patch) in [
        (
            "Deployment",
            add("/spec/template/spec/containers/0/command", json!(["sh"])),
        ),
        (
            "Deployment",
            add(
                "/spec/template/spec/containers/0/imagePullPolicy",
                json!("Never"),
            ),
        ),
        ("Deployment", remove("/spec/template/spec/containers/1")),
        (
            "Deployment",
            add("/spec/strategy", json!({"type": "Recreate"})),
        ),
        // Without this label it drops out of the operator's watch.
        (
            "Deployment",
            remove("/metadata/labels/app.kubernetes.io~1managed-by"),
        ),
        (
            "Service",
            add("/spec/ports/-", json!({"name": "extra", "port": 80})),
        ),
        ("Service", add("/spec/sessionAffinity", json!("ClientIP"))),
        (
            "PodDisruptionBudget",
            json!([{"op": "move", "from": "/spec/maxUnavailable", "path": "/spec/minAvailable"}]),
        ),
        (
            "HorizontalPodAutoscaler",
            add("/spec/maxReplicas", json!(50)),
        ),
        ("NetworkPolicy", add("/spec/ingress/-", json!({}))),
        (
            "NetworkPolicy",
            add("/spec/ingress/0/from", json!([{"podSelector": {}}])),
        ),
        ("ServiceMonitor", add("/spec/jobLabel", json!("job"))),
    ] {
        let shape = |child: &Value| (child["spec"].clone(), child["metadata"]["labels"].clone());
        let before = shape(&stage.child(kind));
        let drifted = stage.kubectl(&[
            "patch",
            kind,
            "cache",
            "--type=json",
            "-ojson",
            "-p",
            &patch.to_string(),
        ]);
        assert_ne!(
            shape(&drifted.assert_success().json()),
            before,
            "{patch} changed nothing"
        );
        stage.wait_for(kind, "cache", |child| shape(child) == before);
    }
}

#[test]
fn deleted_children_come_back() {
    let stage = Stage::new("deleted");
    stage.run(every_child());
    for kind in OPTIONAL_KINDS.into_iter().chain(["Service", "Deployment"]) {
        let before = stage.child(kind);
        stage.delete(kind, "cache");
        stage.wait_for(kind, "cache", |child| {
            child["metadata"]["uid"] != before["metadata"]["uid"]
        });
    }
}

#[test]
fn a_child_that_lost_its_labels_is_still_deleted() {
    let mut stage = Stage::new("unlabelled");
    stage.run(json!({"security": {"networkPolicy": {"enabled": true}}}));
    stage.operator.kill();
    stage.patch(
        "NetworkPolicy",
        "cache",
        &json!({"metadata": {"labels": null}}),
    );
    stage.patch("Memcached", "cache", &json!({"spec": {"security": null}}));
    stage.operator.restart();
    stage.wait_gone("NetworkPolicy", "cache");
}

#[test]
fn foreign_labels_annotations_and_a_rollout_restart_are_kept() {
    let stage = Stage::new("foreign");
    stage.run(json!({"service": {"annotations": {"ours": "1"}}, "podLabels": {"ours": "1"}}));
    let theirs = json!({"metadata": {"labels": {"theirs": "1"}, "annotations": {"theirs": "2"}}});
    stage.patch("Service", "cache", &theirs);
    stage.patch(
        "Deployment",
        "cache",
        &json!({"metadata": theirs["metadata"], "spec": {"template": theirs}}),
    );
    stage
        .kubectl(&["rollout", "restart", "deployment/cache"])
        .assert_success();
    stage.ready();
    let restarted = stage.pods();
    stage.change(json!({"replicas": 2}));
    stage.ready();
    assert!(
        stage.pods().is_superset(&restarted),
        "the restart was undone"
    );

    stage.change(json!({"service": null, "podLabels": null}));
    for object in [
        stage.child("Service"),
        stage.child("Deployment"),
        stage.template(),
    ] {
        let (labels, annotations) = (
            &object["metadata"]["labels"],
            &object["metadata"]["annotations"],
        );
        assert_eq!(
            [&labels["theirs"], &annotations["theirs"]],
            ["1", "2"],
            "{object}"
        );
        assert_eq!(
            [labels.get("ours"), annotations.get("ours")],
            [None, None],
            "{object}"
        );
    }
    assert!(
        stage.template()["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"]
            .is_string()
    );
}

#[test]
fn the_restart_trigger_rolls_the_pods() {
    let stage = Stage::new("trigger");
    stage.run(json!({}));
    let before = stage.pods();
    stage
        .kubectl(&[
            "annotate",
            "memcached/cache",
            "memcached.c5c3.io/restart-trigger=now",
        ])
        .assert_success();
    eventually("new pods", || stage.pods().is_disjoint(&before));
    assert_eq!(
        stage.template()["metadata"]["annotations"],
        json!({"memcached.c5c3.io/restart-trigger": "now"})
    );
}
