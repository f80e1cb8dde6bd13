//! Health checks against the real control plane. Each test has its own namespace, nodes and
//! operator.

mod scene;

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use testbed::{Container, condition, consistently, eventually};

use self::scene::{CLUSTER, Scene, text};

fn when(type_: &str, status: &str, timeout: &str) -> Value {
    json!([{"type": type_, "status": status, "timeout": timeout}])
}

fn on_deadlock() -> Value {
    json!({"unhealthyConditions": when("KernelDeadlock", "True", "1s")})
}

fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}

#[test]
fn a_pod_on_a_silent_node_is_replaced_after_the_timeout_and_only_once() {
    let mut scene = Scene::new("silent", 3, json!({}));
    scene.check(
        json!({"maxUnhealthy": "40%", "unhealthyConditions": when("Ready", "Unknown", "5s")}),
    );
    let check = scene.wait_for_counts([3, 3, 1]);
    assert_eq!(check["status"]["targets"], json!(scene.pods()));
    assert_eq!(check["status"]["observedGeneration"], 1);
    let table = scene
        .api
        .kubectl(&["get", "memcachedhealthchecks", "--no-headers"])
        .assert_success();
    assert!(
        table
            .stdout
            .split_whitespace()
            .take(6)
            .eq(["check", "cache", "40%", "3", "3", "1"]),
        "{table}"
    );

    let (pod, node) = scene.place(0);
    CLUSTER.kubelet().stop(&node);
    let evicted = scene.api.wait_for("Pod", &pod, |pod| {
        pod["metadata"]["deletionTimestamp"].is_string()
    });
    let grace = SignedDuration::from_secs(
        evicted["metadata"]["deletionGracePeriodSeconds"]
            .as_i64()
            .unwrap(),
    );
    let evicted_at = time(&evicted["metadata"]["deletionTimestamp"]) - grace;
    let silent_since = time(&condition(&CLUSTER.get("Node", &node), "Ready")["lastTransitionTime"]);
    assert!(evicted_at.duration_since(silent_since) > SignedDuration::from_secs(5));

    // The old pod can't finish terminating, and must stop counting all the same.
    scene.wait_for_counts([3, 3, 1]);
    scene.wait_until_ready();
    assert!((0..3).all(|index| scene.place(index).1 != node));
    let expected = [
        "DetectedUnhealthy",
        "PodMarkedUnhealthy",
        "SuccessfulEviction",
    ];
    scene.wait_for_event("SuccessfulEviction");
    assert_eq!(scene.event_reasons(), expected);

    scene.operator.restart();
    scene.settle();
    assert!(scene.api.try_get("Pod", &pod).is_some());
    assert_eq!(scene.evictions(), [pod]);
    assert_eq!(scene.event_reasons(), expected);
}

#[test]
fn nothing_is_evicted_above_max_unhealthy() {
    let scene = Scene::new("many", 3, json!({}));
    let [(pod, first), (_, second)] = [0, 1].map(|index| scene.place(index));
    for node in [&first, &second] {
        CLUSTER
            .kubelet()
            .set_condition(node, "KernelDeadlock", "True");
    }
    scene.check(
        json!({"maxUnhealthy": "40%", "unhealthyConditions": when("KernelDeadlock", "True", "1s")}),
    );
    scene.wait_for_restriction("TooManyUnhealthy");
    scene.wait_for_counts([3, 1, 0]);
    scene.wait_for_event("RemediationRestricted");
    scene.assert_no_eviction();

    CLUSTER
        .kubelet()
        .set_condition(&second, "KernelDeadlock", "False");
    scene.api.wait_gone("Pod", &pod);
}

#[test]
fn a_node_that_recovers_in_time_keeps_its_pod() {
    let scene = Scene::new("recovers", 2, json!({}));
    scene.check(json!({"unhealthyConditions": when("Ready", "Unknown", "1h")}));
    let (_, node) = scene.place(0);
    CLUSTER.kubelet().stop(&node);
    CLUSTER.kubelet().set_condition(&node, "Ready", "Unknown");
    scene.wait_for_counts([2, 1, 1]);
    scene.wait_for_event("DetectedUnhealthy");
    CLUSTER.kubelet().resume(&node);
    scene.wait_for_counts([2, 2, 2]);

    // Shortening the timeout brings the deadline about, however slow this machine is.
    scene.check(json!({"unhealthyConditions": when("Ready", "Unknown", "1s")}));
    scene.assert_no_eviction();
    assert_eq!(scene.event_reasons(), ["DetectedUnhealthy"]);
}

#[test]
fn a_look_alike_of_another_owner_is_never_touched() {
    let scene = Scene::new("lookalike", 1, json!({}));
    let (own, node) = scene.place(0);
    // Its labels are the cache's, and it is named as the cache's own ReplicaSets are.
    let mut labels = scene.api.get("Pod", &own)["metadata"]["labels"].take();
    labels["pod-template-hash"] = "5d9c7b8f64".into();
    let owner = scene
        .api
        .create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cache"}}));
    scene.api.create(&json!({
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {
            "name": "cache-5d9c7b8f64",
            "labels": labels,
            "ownerReferences": [
                {"apiVersion": "v1", "kind": "ConfigMap", "name": "cache", "uid": owner["metadata"]["uid"], "controller": true},
            ],
        },
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {"nodeName": node, "containers": [{"name": "memcached", "image": "memcached"}]},
            },
        },
    }));
    eventually("the look-alike", || scene.pods().len() == 2);

    scene.check(on_deadlock());
    assert_eq!(
        scene.wait_for_counts([1, 1, 1])["status"]["targets"],
        json!([own])
    );
    CLUSTER.kubectl(&["cordon", &node]).assert_success();
    CLUSTER
        .kubelet()
        .set_condition(&node, "KernelDeadlock", "True");
    scene.api.wait_gone("Pod", &own);
    scene.wait_for_counts([1, 1, 1]);
    scene.settle();
    assert_eq!(scene.evictions(), [own]);
}

#[test]
fn a_replacement_on_the_same_sick_node_backs_off_across_a_restart() {
    let mut scene = Scene::new("backoff", 1, json!({}));
    let (pod, node) = scene.place(0);
    for other in scene.nodes.iter().filter(|other| **other != node) {
        CLUSTER.delete("Node", other);
    }
    CLUSTER
        .kubelet()
        .set_condition(&node, "KernelDeadlock", "True");
    scene.check(on_deadlock());
    let check = scene.wait_for_restriction("BackingOff");
    assert!(text(&condition(&check, "RemediationAllowed")["message"]).contains(&node));
    assert_eq!(
        check["status"]["evictions"][0]["replacement"],
        scene.place(0).0
    );

    scene.operator.restart();
    scene.settle();
    // On a very slow machine the backoff itself may have run out by now.
    let replacement_due =
        time(&check["status"]["evictions"][0]["time"]) + SignedDuration::from_mins(1);
    assert!(scene.evictions() == [pod] || Timestamp::now() > replacement_due);
}

#[test]
fn the_budget_refuses_an_eviction_which_is_tried_again() {
    let budget = json!({"enabled": true, "maxUnavailable": 0});
    let scene = Scene::new(
        "budget",
        2,
        json!({"highAvailability": {"podDisruptionBudget": budget}}),
    );
    scene
        .api
        .wait_for("PodDisruptionBudget", "cache", |budget| {
            budget["status"]["currentHealthy"] == 2
        });
    let (pod, node) = scene.place(0);
    CLUSTER
        .kubelet()
        .set_condition(&node, "KernelDeadlock", "True");
    scene.check(on_deadlock());
    let refusal = scene.wait_for_event("FailedEviction");
    assert!(
        text(&refusal["message"]).contains("disruption budget"),
        "{refusal}"
    );

    let looser =
        json!({"spec": {"highAvailability": {"podDisruptionBudget": {"maxUnavailable": 1}}}});
    scene.api.patch("Memcached", "cache", &looser);
    let success = scene.wait_for_event("SuccessfulEviction");
    scene.api.wait_gone("Pod", &pod);
    let pause = time(&success["eventTime"]).duration_since(time(&refusal["eventTime"]));
    assert!(pause > SignedDuration::from_secs(19), "{pause:#}");
}

#[test]
fn an_unready_pod_goes_once_nothing_forbids_it() {
    let scene = Scene::new("unready", 2, json!({}));
    let annotate = |kind, name: &str, key: &str, value: Value| {
        let annotations = json!({format!("memcached.c5c3.io/{key}"): value});
        scene.api.patch(
            kind,
            name,
            &json!({"metadata": {"annotations": annotations}}),
        );
    };
    let (pod, _) = scene.place(0);
    let fare = |fate: Container| {
        let sick = pod.clone();
        CLUSTER.kubelet().script(scene.api.name(), move |pod, _| {
            if pod["metadata"]["name"] == sick {
                fate.clone()
            } else {
                Container::Ready
            }
        });
    };
    fare(Container::waiting("ImagePullBackOff", "not found"));
    scene.check(json!({"unhealthyPodConditions": when("Ready", "False", "1s")}));
    scene.wait_for_restriction("ReplacementWouldFail");

    annotate("MemcachedHealthCheck", "check", "paused", "".into());
    scene.wait_for_restriction("Paused");
    fare(Container::Unready);
    scene.assert_no_eviction();

    annotate("Pod", &pod, "skip-remediation", "".into());
    scene.wait_for_counts([1, 1, 0]);
    annotate("MemcachedHealthCheck", "check", "paused", Value::Null);
    scene.assert_no_eviction();

    annotate("Pod", &pod, "skip-remediation", Value::Null);
    scene.api.wait_gone("Pod", &pod);
    scene.wait_for_counts([2, 2, 2]);
}

#[test]
fn a_pod_whose_node_is_gone_waits_for_a_missing_secret() {
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "users"},
        "stringData": {"password-file": "app:secret\n"},
    });
    let scene = Scene::new("secret", 1, json!({}));
    scene.api.create(&secret);
    let sasl = json!({"enabled": true, "credentialsSecretRef": {"name": "users"}});
    let (before, _) = scene.place(0);
    scene.api.patch(
        "Memcached",
        "cache",
        &json!({"spec": {"security": {"sasl": sasl}}}),
    );
    scene.api.wait_gone("Pod", &before);
    scene.api.delete("Secret", "users");
    scene.api.wait_for("Memcached", "cache", |cache| {
        cache["status"]["problems"][0]["reason"] == "SecretNotFound"
    });

    let (pod, node) = scene.place(0);
    scene.check(json!({}));
    scene.wait_for_counts([1, 1, 1]);
    CLUSTER.delete("Node", &node);
    scene.wait_for_restriction("ReplacementWouldFail");
    assert!(text(&scene.wait_for_event("DetectedUnhealthy")["message"]).ends_with("is gone"));
    assert_eq!(scene.evictions(), [""; 0]);

    scene.api.create(&secret);
    eventually("the eviction", || scene.evictions().contains(&pod));
    scene.wait_for_counts([1, 1, 1]);
}

#[test]
fn a_quota_that_only_refuses_a_rollouts_extra_pod_holds_nothing_back() {
    let scene = Scene::new("quota", 1, json!({}));
    let (pod, _) = scene.place(0);
    // Without `hard`, a rollout needs room for an extra pod.
    let soft = json!({"spec": {"highAvailability": {"antiAffinityPreset": "soft"}}});
    scene.api.patch("Memcached", "cache", &soft);
    scene.api.wait_gone("Pod", &pod);
    scene.api.wait_for("Deployment", "cache", |it| {
        it["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    });
    scene.api.create(&json!({
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "small"},
        "spec": {"hard": {"pods": "1"}},
    }));
    scene.api.wait_for("ResourceQuota", "small", |quota| {
        quota["status"]["used"]["pods"] == "1"
    });
    let trigger = json!({"memcached.c5c3.io/restart-trigger": "now"});
    scene.api.patch(
        "Memcached",
        "cache",
        &json!({"metadata": {"annotations": trigger}}),
    );
    scene.api.wait_for("Memcached", "cache", |cache| {
        cache["status"]["problems"][0]["reason"] == "PodsForbidden"
    });

    let (pod, node) = scene.place(0);
    CLUSTER.kubectl(&["cordon", &node]).assert_success();
    CLUSTER
        .kubelet()
        .set_condition(&node, "KernelDeadlock", "True");
    scene.check(on_deadlock());
    scene.api.wait_gone("Pod", &pod);
    scene.wait_for_counts([1, 1, 1]);
}

#[test]
fn draining_a_dead_node_finishes_despite_the_budget() {
    // Were the dead pod protected, this budget would never let it go.
    let budget = json!({"enabled": true, "maxUnavailable": 0});
    let scene = Scene::new(
        "drain",
        2,
        json!({"highAvailability": {"podDisruptionBudget": budget}}),
    );
    let (pod, node) = scene.place(0);
    CLUSTER.kubelet().stop(&node);
    scene.api.wait_for("Pod", &pod, |pod| {
        condition(pod, "Ready")["status"] == "False"
    });
    // kubectl counts from the end of the grace period.
    let flags = [
        "--skip-wait-for-delete-timeout=1",
        "--grace-period=1",
        "--timeout=120s",
    ];
    CLUSTER
        .kubectl(&[&["drain", &node], &flags[..]].concat())
        .assert_success();
    assert!(scene.api.get("Pod", &pod)["metadata"]["deletionTimestamp"].is_string());
    eventually("a replacement", || scene.pods().len() == 2);
    scene.wait_until_ready();
}

#[test]
fn nodes_are_watched_only_while_a_check_exists_and_a_missing_right_is_reported() {
    let scene = Scene::new("rights", 1, json!({}));
    let node_requests = || {
        scene
            .requests()
            .iter()
            .filter(|entry| entry.resource == "nodes")
            .count()
    };
    let gap = || {
        scene
            .operator
            .probe("/operator")
            .body
            .contains("can't see nodes")
    };
    assert_eq!(node_requests(), 0);

    CLUSTER.delete("ClusterRoleBinding", &format!("{}-nodes", scene.api.name()));
    let may_list = || {
        testbed::Api::new(&scene.account)
            .request("GET", "/api/v1/nodes", None)
            .success()
    };
    eventually("the right to go", || !may_list());
    scene.check(json!({}));
    let message =
        |check: &Value| text(&condition(check, "RemediationAllowed")["message"]).to_owned();
    scene
        .api
        .wait_for("MemcachedHealthCheck", "check", |check| {
            message(check).contains("nodes is forbidden")
        });
    eventually("the gap at /operator", gap);
    assert_eq!(scene.operator.probe("/operator").status, 200);
    scene
        .api
        .patch("Memcached", "cache", &json!({"spec": {"replicas": 2}}));
    scene.wait_for_counts([2, 2, 2]);

    CLUSTER.install_rbac(&scene.chart);
    scene
        .api
        .wait_for("MemcachedHealthCheck", "check", |check| {
            !message(check).contains("forbidden")
        });
    assert!(!gap());

    // A healthy cache costs no request, and without a check the watches are closed.
    scene.settle();
    let writes = || {
        scene
            .requests()
            .iter()
            .filter(|entry| entry.is_write() && entry.resource != "leases")
            .count()
    };
    let before = (node_requests(), writes());
    consistently("no polling", Duration::from_secs(3), || {
        (node_requests(), writes()) == before
    });
    scene.api.delete("MemcachedHealthCheck", "check");
    let open = || {
        scene
            .requests()
            .iter()
            .any(|entry| entry.resource == "nodes" && entry.is_open)
    };
    eventually("the watch of nodes to close", || !open());
}
