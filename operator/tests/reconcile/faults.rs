//! Invalid specs, names that are taken, refused writes, failing watches and crashes.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use testbed::{condition, eventually};

use crate::stage::{
    OPTIONAL_KINDS, Stage, certificate, every_child, is_observed, login, memcached, sasl, tls,
};

fn degraded_message(cache: &Value) -> &str {
    condition(cache, "Degraded")["message"].as_str().unwrap()
}

#[test]
fn an_error_blocks_only_the_children_that_it_would_break() {
    let stage = Stage::new("invalid");
    stage.create(&certificate());
    stage.run(
        json!({"monitoring": {"enabled": true, "serviceMonitor": {}}, "security": {"tls": tls()}}),
    );
    let (monitor, hash) = (stage.child("ServiceMonitor"), stage.secret_hash());

    stage.change(json!({"monitoring": {"serviceMonitor": {"interval": "soon"}}}));
    assert!(
        degraded_message(&stage.degraded("InvalidSpec"))
            .contains("spec.monitoring.serviceMonitor.interval")
    );
    stage.problems(&["InvalidSpec"]);
    stage.replace(&certificate());
    eventually("the rotation", || stage.secret_hash() != hash);
    assert_eq!(stage.child("ServiceMonitor"), monitor);

    let template = stage.template();
    let cache = stage.change(json!({
        "resources": {"limits": {"memory": "64Mi"}},
        "service": {"annotations": {"a": "b"}},
    }));
    assert!(
        degraded_message(&cache).contains("spec.resources.limits.memory"),
        "{cache}"
    );
    assert_eq!(stage.template(), template);
    assert_eq!(stage.child("Service")["metadata"]["annotations"]["a"], "b");

    stage.change(json!({"resources": null, "monitoring": {"serviceMonitor": {"interval": "1m"}}}));
    stage.degraded("NotDegraded");
    assert_eq!(
        stage.child("ServiceMonitor")["spec"]["endpoints"][0]["interval"],
        "1m"
    );
}

#[test]
fn no_cache_starts_while_its_network_policy_is_blocked() {
    let stage = Stage::new("unfenced");
    let sources = |cidr| {
        json!({
            "security": {"networkPolicy": {"enabled": true, "allowedSources": [{"ipBlock": {"cidr": cidr}}]}},
        })
    };
    stage.create(&memcached("cache", sources("10.0.0.0/33")));
    stage.degraded("InvalidSpec");
    assert_eq!(stage.try_get("Deployment", "cache"), None);
    stage.change(sources("10.0.0.0/8"));
    stage.ready();
    let writes = stage.writes();
    let position = |write| writes.iter().position(|other| other == write).unwrap();
    assert!(position("create networkpolicies") < position("create deployments"));
}

#[test]
fn objects_of_others_are_neither_taken_over_nor_deleted() {
    let stage = Stage::new("clash");
    let service = stage.create(&json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "cache"},
        "spec": {"ports": [{"port": 80}]},
    }));
    let labels = memwarden_core::resource::selector("cache");
    let look_alike = stage.create(&json!({
        "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy",
        "metadata": {"name": "cache", "labels": labels}, "spec": {"podSelector": {}},
    }));

    let cache = stage.run(json!({}));
    assert_eq!(
        degraded_message(&cache),
        "Service cache exists and isn't owned by this resource"
    );
    stage.problems(&["NameConflict"]);
    eventually("the warning", || stage.notes("NameConflict").len() == 1);
    stage.change(json!({"security": {"networkPolicy": {"enabled": true}}}));
    stage.change(json!({"security": null}));
    assert_eq!(
        (stage.child("Service"), stage.child("NetworkPolicy")),
        (service, look_alike)
    );

    stage.delete("Service", "cache");
    stage.problems(&[]);
    assert_eq!(stage.child("Service")["spec"]["clusterIP"], "None");
}

#[test]
fn a_refused_child_is_reported_and_tried_again() {
    let stage = Stage::new("refused");
    stage.create(&json!({
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "none"},
        "spec": {"hard": {"services": "0"}},
    }));
    stage.wait_for("ResourceQuota", "none", |quota| {
        quota["status"]["used"]["services"] == "0"
    });
    let cache = stage.run(json!({}));
    assert!(
        degraded_message(&cache).contains("exceeded quota"),
        "{cache}"
    );
    eventually("one warning", || stage.notes("ReconcileFailed").len() == 1);

    stage.delete("ResourceQuota", "none");
    stage.degraded("NotDegraded");
    stage.child("Service");
}

#[test]
fn after_sigkill_at_random_moments_a_restart_converges() {
    let mut stage = Stage::new("sigkill");
    let mut random = fastrand::Rng::with_seed(6);
    stage.create(&login("one"));
    let names = ["cache", "second", "third"];
    // All that changes between rounds lies outside the pod template.
    let spec = |random: &mut fastrand::Rng| {
        let mut spec = every_child();
        spec["security"]["tls"] = tls();
        for switch in [
            "/autoscaling",
            "/highAvailability/podDisruptionBudget",
            "/security/networkPolicy",
        ] {
            spec.pointer_mut(switch).unwrap()["enabled"] = json!(random.bool());
        }
        if random.bool() {
            spec["monitoring"] = json!({"enabled": true});
        }
        spec
    };
    stage.create(&certificate());
    for round in 0..8 {
        for name in names {
            stage.upsert(&memcached(name, spec(&mut random)));
        }
        if round % 2 == 0 {
            stage.create(&memcached(
                &format!("brief-{round}"),
                json!({"replicas": 0, "security": {"sasl": sasl()}}),
            ));
        } else {
            stage.delete("Memcached", &format!("brief-{}", round - 1));
        }
        sleep(Duration::from_millis(random.u64(..300)));
        stage.operator.restart();
    }

    for name in names {
        let cache = stage.wait_for("Memcached", name, |it| {
            is_observed(it) && condition(it, "Ready")["status"] == "True"
        });
        let switches = [
            "/spec/highAvailability/podDisruptionBudget/enabled",
            "/spec/autoscaling/enabled",
            "/spec/security/networkPolicy/enabled",
            "/spec/monitoring/serviceMonitor",
        ];
        for (kind, switch) in OPTIONAL_KINDS.into_iter().zip(switches) {
            let is_on = cache.pointer(switch).is_some_and(|value| *value != false);
            assert_eq!(stage.try_get(kind, name).is_some(), is_on, "{kind} {name}");
        }
        let rollouts = stage.list("ReplicaSet", &format!("app.kubernetes.io/instance={name}"));
        assert_eq!(rollouts.len(), 1, "{name} was rolled out again");
    }
    for kind in ["Deployment", "Service"] {
        eventually("the orphans to go", || {
            stage.list(kind, "").len() == names.len()
        });
    }
}
