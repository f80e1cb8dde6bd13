//! A cache from `kubectl apply` to its deletion.

use serde_json::{Value, json};
use testbed::{condition, eventually};

use crate::stage::{
    CLUSTER, OPTIONAL_KINDS, Stage, certificate, each, every_child, login, memcached, sasl, tls,
};

#[test]
fn a_cache_becomes_ready_scales_and_is_collected() {
    let stage = Stage::new("lifecycle");
    let cache = stage.run(json!({"replicas": 2}));
    assert_eq!(
        cache["status"]["serverList"],
        json!([format!("cache.{}:11211", stage.name())])
    );
    assert_eq!(
        each(&cache["status"]["conditions"], "reason"),
        [
            "Available",
            "ProgressingComplete",
            "NotDegraded",
            "MemcachedReady"
        ]
    );
    assert_eq!(cache["status"].get("problems"), None);
    assert_eq!(stage.child("Service")["spec"]["clusterIP"], "None");
    eventually("the events", || {
        stage.notes("Created") == ["Created Service cache", "Created Deployment cache"]
    });
    assert!(stage.operator.logs().contains(r#""name":"cache""#));

    let first_pods = stage.pods();
    stage.change(json!({"replicas": 3}));
    assert_eq!(stage.ready()["status"]["readyReplicas"], 3);
    assert!(
        stage.pods().is_superset(&first_pods),
        "scaling restarted a pod"
    );
    eventually("the event", || {
        stage.notes("Updated") == ["Updated Deployment cache"]
    });
    eventually("the metrics", || {
        stage.metric("instance_replicas_ready", "") == Some(3)
    });
    for (name, labels, expected) in [
        ("instance_replicas_desired", r#"name="cache""#, 3),
        ("instance_info", r#"image="memcached:1.6""#, 1),
        (
            "reconcile_resource_total",
            r#"resource_kind="Service",result="created""#,
            1,
        ),
        (
            "reconcile_resource_total",
            r#"resource_kind="Deployment",result="updated""#,
            1,
        ),
    ] {
        assert_eq!(
            stage.metric(name, labels),
            Some(expected),
            "{name} {labels}"
        );
    }

    stage.change(json!({"replicas": 0}));
    let idle = stage.wait_for("Memcached", "cache", |it| {
        it["status"]["readyReplicas"] == 0
    });
    assert_eq!(condition(&idle, "Ready")["reason"], "MemcachedNotReady");
    assert_eq!(idle["status"].get("serverList"), None);

    // An autoscaler would never leave zero by itself.
    stage.run(every_child());
    stage.delete("Memcached", "cache");
    for kind in OPTIONAL_KINDS.into_iter().chain(["Deployment", "Service"]) {
        stage.wait_gone(kind, "cache");
    }
    eventually("the pods to go", || stage.pods().is_empty());
    eventually("the metrics to go", || {
        !stage.metrics().contains(r#"name="cache""#)
    });
}

#[test]
fn a_foreground_deletion_finishes() {
    let stage = Stage::new("foreground");
    stage.run(json!({}));
    stage
        .kubectl(&[
            "delete",
            "memcached/cache",
            "--cascade=foreground",
            "--wait=false",
        ])
        .assert_success();
    for kind in ["Memcached", "Deployment", "Service"] {
        stage.wait_gone(kind, "cache");
    }
}

/// Each feature: a spec, and the kind, JSON pointer and value by which it shows.
fn features() -> Vec<(Value, &'static str, &'static str, Value)> {
    let availability = |section: Value| json!({"highAvailability": section});
    let security = |section: Value| json!({"security": section});
    vec![
        (
            availability(json!({"podDisruptionBudget": {"enabled": true, "maxUnavailable": 1}})),
            "PodDisruptionBudget",
            "/spec/unhealthyPodEvictionPolicy",
            json!("AlwaysAllow"),
        ),
        (
            availability(json!({"antiAffinityPreset": "hard"})),
            "Deployment",
            "/spec/strategy/rollingUpdate/maxUnavailable",
            json!(1),
        ),
        (
            availability(json!({"gracefulShutdown": {"enabled": true}})),
            "Deployment",
            "/spec/template/spec/containers/0/lifecycle/preStop/exec/command",
            json!(["sleep", "10"]),
        ),
        (
            json!({
                "monitoring": {"enabled": true, "serviceMonitor": {"additionalLabels": {"release": "main"}}},
            }),
            "ServiceMonitor",
            "/metadata/labels/release",
            json!("main"),
        ),
        (
            json!({
                "autoscaling": {"enabled": true, "maxReplicas": 4},
                "resources": {"requests": {"cpu": "100m"}},
            }),
            "HorizontalPodAutoscaler",
            "/spec/maxReplicas",
            json!(4),
        ),
        (
            security(json!({"networkPolicy": {"enabled": true}})),
            "NetworkPolicy",
            "/spec/ingress/0/ports/0/port",
            json!(11211),
        ),
        (
            security(json!({"sasl": sasl()})),
            "Deployment",
            "/spec/template/spec/volumes/0/name",
            json!("sasl-credentials"),
        ),
        (
            security(json!({"tls": tls()})),
            "Service",
            "/spec/ports/1/port",
            json!(11212),
        ),
        (
            json!({"service": {"annotations": {"team": "shop"}}}),
            "Service",
            "/metadata/annotations/team",
            json!("shop"),
        ),
        (
            json!({"podLabels": {"tier": "cache"}, "podAnnotations": {"note": "x"}}),
            "Deployment",
            "/spec/template/metadata/labels/tier",
            json!("cache"),
        ),
    ]
}

#[test]
fn each_feature_comes_and_goes_without_a_trace() {
    let stage = Stage::new("features");
    stage.create(&login("one"));
    stage.create(&certificate());
    stage.run(json!({}));
    let children = || {
        ["Deployment", "Service"].map(|kind| {
            let mut child = stage.child(kind);
            let annotations = (kind == "Service").then(|| child["metadata"]["annotations"].take());
            (
                child["spec"].take(),
                child["metadata"]["labels"].take(),
                annotations,
            )
        })
    };
    let plain = children();
    for (spec, kind, pointer, expected) in features() {
        stage.change(spec.clone());
        assert_eq!(
            stage.child(kind).pointer(pointer),
            Some(&expected),
            "{spec}"
        );

        stage.change(
            spec.as_object()
                .unwrap()
                .keys()
                .map(|section| (section.clone(), Value::Null))
                .collect(),
        );
        // Leaving `hard` anti-affinity takes a rollout with a strategy of its own.
        stage.wait_for("Deployment", "cache", |it| {
            it["spec"]["strategy"] == plain[0].0["strategy"]
        });
        assert_eq!(children(), plain, "{spec}");
        for kind in OPTIONAL_KINDS {
            assert_eq!(stage.try_get(kind, "cache"), None, "{spec}");
        }
    }
    stage.ready();
}

#[test]
fn the_corrections_to_tls_and_the_version_label_reach_the_pods() {
    let stage = Stage::new("corrections");
    stage.create(&certificate());
    let mut mutual = tls();
    mutual["enableClientCert"] = json!(true);
    stage.run(json!({
        "image": "registry.test:5000/memcached",
        "monitoring": {"enabled": true},
        "security": {"tls": mutual},
    }));

    let pod = stage.list("Pod", "").remove(0);
    assert_eq!(
        pod["metadata"]["labels"].get("app.kubernetes.io/version"),
        None
    );
    let [memcached, exporter] =
        [0, 1].map(|index| pod["spec"]["containers"][index]["args"].to_string());
    assert!(
        memcached.contains(r#""-o","ssl_verify_mode=2""#),
        "{memcached}"
    );
    assert!(
        memcached.contains("*:11211,*:11212,notls:127.0.0.1:11213"),
        "{memcached}"
    );
    assert!(exporter.contains("127.0.0.1:11213"), "{exporter}");
}

#[test]
fn hard_anti_affinity_rolls_out_with_a_pod_on_every_node() {
    let stage = Stage::new("hard");
    stage.run(json!({"replicas": 3, "highAvailability": {"antiAffinityPreset": "hard"}}));
    let before = stage.pods();
    stage.change(json!({"memcached": {"threads": 2}}));
    stage.ready();
    assert!(stage.pods().is_disjoint(&before));
}

#[test]
fn the_autoscaler_owns_the_count_from_the_moment_it_is_enabled() {
    let stage = Stage::new("autoscaling");
    let replicas = || stage.child("Deployment")["spec"]["replicas"].take();
    stage.run(json!({"replicas": 3, "resources": {"requests": {"cpu": "100m"}}}));
    stage.change(json!({"replicas": null, "autoscaling": {"enabled": true, "maxReplicas": 6}}));
    assert_eq!(replicas(), 3);

    stage
        .kubectl(&["scale", "deployment/cache", "--replicas=4"])
        .assert_success();
    stage.change(json!({"memcached": {"threads": 2}}));
    assert_eq!(stage.ready()["status"]["readyReplicas"], 4);

    stage.change(json!({"replicas": 2, "autoscaling": null}));
    assert_eq!(replicas(), 2);
    stage.patch("Deployment", "cache", &json!({"spec": {"replicas": 5}}));
    eventually("the count to be repaired", || replicas() == 2);
}

#[test]
fn nothing_is_written_while_nothing_changes() {
    let mut stage = Stage::new("quiet");
    stage.create(&certificate());
    let mut spec = every_child();
    spec["image"] = json!("memcached");
    spec["tolerations"] = json!([{"key": "", "operator": "Exists", "value": ""}]);
    spec["security"]["tls"] = tls();
    spec["security"]["containerSecurityContext"] = json!({"capabilities": {"add": []}});
    spec["security"]["networkPolicy"]["allowedSources"] =
        json!([{"namespaceSelector": {"matchLabels": {}}}]);
    stage.run(spec);
    stage.reconcile_again();
    let creates = stage
        .writes()
        .into_iter()
        .filter(|write| write != "patch memcacheds");
    assert_eq!(
        creates
            .map(|write| write.starts_with("create "))
            .collect::<Vec<_>>(),
        [true; 6]
    );

    let before = stage.writes();
    stage.operator.restart();
    stage.reconcile_again();
    let requests = || {
        let entries = CLUSTER.audit(stage.account.user());
        entries
            .iter()
            .filter(|entry| entry.name == "cache" || entry.resource == "events")
            .count()
    };
    let settled = requests();
    stage.reconcile_again();
    assert_eq!(stage.writes(), before);
    assert_eq!(
        requests(),
        settled,
        "a reconcile with nothing to do made a request"
    );
}

#[test]
fn what_the_api_server_drops_is_not_sent_over_and_over() {
    let stage = Stage::new("dropped");
    let mut spec = every_child();
    spec["autoscaling"]["behavior"] = json!({"scaleUp": {"tolerance": "50m"}});
    stage.run(spec);
    let behavior = stage.child("HorizontalPodAutoscaler")["spec"]["behavior"].take();
    assert_eq!(
        behavior["scaleUp"].get("tolerance"),
        None,
        "this test needs a field behind a feature gate"
    );
    stage.reconcile_again();
    assert!(
        !stage
            .writes()
            .iter()
            .any(|write| write.starts_with("update ")),
        "{:?}",
        stage.writes()
    );
}

#[test]
fn other_namespaces_are_left_alone() {
    let stage = Stage::new("watched");
    let other = CLUSTER.namespace("unwatched");
    other.create(&memcached("cache", json!({})));
    stage.run(json!({}));
    assert_eq!(other.get("Memcached", "cache").get("status"), None);
    assert_eq!(other.try_get("Deployment", "cache"), None);
    let refused: Vec<_> = CLUSTER
        .audit(stage.account.user())
        .into_iter()
        .filter(|entry| entry.code == 403)
        .collect();
    assert_eq!(refused, []);
}
