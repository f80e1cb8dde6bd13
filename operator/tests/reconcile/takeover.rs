//! Taking over the children that the Go operator left.

use serde_json::{Value, json};
use testbed::{Api, yaml};

use crate::stage::{CLUSTER, OPTIONAL_KINDS, Stage, login, memcached, sasl};

/// Creates the resource and its children as they are after the Go operator's run, and waits for the pods.
fn left_by_the_go_operator(api: &Api, spec: Value) {
    let mut resource = memcached("cache", spec);
    resource["metadata"]["annotations"] = json!({"memcached.c5c3.io/restart-trigger": "monday"});
    let uid = api.create(&resource)["metadata"]["uid"].take();
    for mut child in yaml(&include_str!("left_behind.yaml").replace("NAMESPACE", api.name())) {
        child["metadata"]["ownerReferences"] = json!([{
            "apiVersion": "memcached.c5c3.io/v1beta1", "kind": "Memcached", "name": "cache", "uid": uid,
            "controller": true, "blockOwnerDeletion": true,
        }]);
        api.kubectl_stdin(
            &["create", "--field-manager=manager", "--filename=-"],
            &child.to_string(),
        )
        .assert_success();
    }
    api.wait_for("Deployment", "cache", |it| {
        it["status"]["availableReplicas"] == 2
    });
}

fn spec() -> Value {
    json!({
        "replicas": 2,
        "resources": {"requests": {"cpu": "0.1"}, "limits": {"memory": "0.25Gi"}},
        "memcached": {"verbosity": 1, "extraArgs": ["-o", "modern"]},
        "highAvailability": {
            "podDisruptionBudget": {"enabled": true, "minAvailable": 1},
            "gracefulShutdown": {"enabled": true},
        },
        "monitoring": {"enabled": true, "serviceMonitor": {"additionalLabels": {"release": "main"}}},
        "security": {
            "podSecurityContext": {"runAsUser": 11211},
            "sasl": sasl(),
            "networkPolicy": {"enabled": true},
        },
        "service": {"annotations": {"team": "shop"}},
    })
}

#[test]
fn no_pod_restarts_and_features_can_be_switched_off_afterwards() {
    let api = CLUSTER.namespace("takeover");
    api.create(&login("one"));
    left_by_the_go_operator(&api, spec());
    let before = api.get("Deployment", "cache");

    let stage = Stage::within(api);
    stage.ready();
    let after = stage.child("Deployment");
    assert_eq!(after["spec"], before["spec"]);
    assert_eq!(
        after["metadata"]["generation"],
        before["metadata"]["generation"]
    );
    let mut writes = stage.writes();
    writes.retain(|write| write != "patch memcacheds");
    assert_eq!(
        writes,
        ["update poddisruptionbudgets"],
        "only the budget gains a field"
    );

    stage.change(json!({"monitoring": {"serviceMonitor": {"additionalLabels": null}}}));
    assert_eq!(
        stage.child("ServiceMonitor")["metadata"]["labels"].get("release"),
        None
    );

    stage.patch(
        "Memcached",
        "cache",
        &json!({"metadata": {"annotations": null}}),
    );
    stage.change(json!({
        "resources": null,
        "memcached": null,
        "highAvailability": null,
        "monitoring": null,
        "security": null,
        "service": null,
    }));
    for kind in OPTIONAL_KINDS {
        assert_eq!(stage.try_get(kind, "cache"), None);
    }
    assert_eq!(stage.child("Service")["metadata"].get("annotations"), None);
    stage.create(&memcached("fresh", json!({"replicas": 2})));
    for kind in ["Service", "Deployment"] {
        let fresh = stage.wait_for(kind, "fresh", |_| true)["spec"].to_string();
        assert_eq!(
            stage.child(kind)["spec"].to_string(),
            fresh.replace("fresh", "cache")
        );
    }
}
