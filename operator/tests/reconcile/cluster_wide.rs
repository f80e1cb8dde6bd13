//! An operator for all namespaces, on a control plane whose CRDs come and go.

use serde_json::{Value, json};
use testbed::{Chart, Cluster, Operator, condition, eventually, stand_in_crd};

use crate::stage::{OPERATOR, each, is_observed, login, memcached, sasl, secret};

#[test]
fn it_reads_only_what_it_manages_and_follows_the_service_monitor_crd() {
    let cluster = Cluster::builder().audit().start();
    let (shop, crowd) = (cluster.namespace("shop"), cluster.namespace("crowd"));
    for index in 0..5 {
        crowd.create(&secret(
            &format!("unrelated-{index}"),
            json!({"key": "value"}),
        ));
    }
    // More than a page of them.
    let names: Vec<String> = (0..25).map(|index| format!("cache-{index}")).collect();
    for name in &names {
        crowd.create(&memcached(name, json!({})));
    }
    shop.create(&login("one"));
    shop.create(&memcached("secured", json!({"security": {"sasl": sasl()}})));
    shop.create(&memcached(
        "cache",
        json!({"monitoring": {"enabled": true, "serviceMonitor": {}}}),
    ));
    let account = cluster.install_rbac(&Chart::new());
    let operator = Operator::builder(OPERATOR, &account).start();

    let problems = |reasons: &[&str]| {
        shop.wait_for("Memcached", "cache", |it| {
            is_observed(it) && each(&it["status"]["problems"], "reason") == reasons
        })
    };
    problems(&["ServiceMonitorCRDMissing"]);
    shop.get("Deployment", "cache");
    shop.wait_for("Memcached", "secured", is_observed);
    for name in &names {
        crowd.wait_for("Memcached", name, is_observed);
    }
    for _ in 0..2 {
        cluster.install_service_monitor_crd();
        problems(&[]);
        shop.get("ServiceMonitor", "cache");
        cluster.remove_service_monitor_crd();
        problems(&["ServiceMonitorCRDMissing"]);
    }
    assert_eq!(operator.probe("/operator").status, 200);

    let audit = cluster.audit(account.user());
    for entry in &audit {
        let is_bounded = match (&*entry.verb, &*entry.resource) {
            ("get", "secrets") => entry.name == "login",
            ("list", "secrets") => entry.uri.ends_with("limit=1"),
            ("watch", "secrets") => entry.uri.contains("resourceVersion="),
            ("list" | "watch", resource) => {
                resource.starts_with("memcached") || entry.uri.contains("labelSelector=")
            }
            _ => true,
        };
        assert!(is_bounded, "{entry:?}");
    }
    let mut for_one_cache: Vec<_> = audit
        .iter()
        .filter(|entry| entry.name == "cache-0")
        .map(|entry| &entry.verb)
        .collect();
    for_one_cache.sort();
    assert_eq!(for_one_cache, ["create", "create", "patch"]);
}

#[test]
fn objects_stored_under_another_crd_stall_nothing() {
    let cluster = Cluster::builder().without_crds().audit().start();
    // It takes any spec. Like the Go operator's, it has no place for `status.problems`.
    let anything = json!({"x-kubernetes-preserve-unknown-fields": true});
    let status = json!({
        "conditions": anything,
        "observedGeneration": anything,
        "readyReplicas": anything,
        "serverList": anything,
    });
    let mut crd = stand_in_crd(
        "memcached.c5c3.io/v1beta1",
        "Memcached",
        "memcacheds",
        "Namespaced",
    );
    let version = &mut crd["spec"]["versions"][0];
    version["subresources"] = json!({"status": {}});
    version["schema"]["openAPIV3Schema"] = json!({
        "type": "object",
        "properties": {"spec": anything, "status": {"type": "object", "properties": status}},
    });
    cluster.install_crd(&crd);

    let shop = cluster.namespace("shop");
    let nested = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let malformed: [(&str, Value); 5] = [
        ("text", json!("three")),
        (
            "wrong-types",
            json!({"replicas": "three", "memcached": [], "security": {"tls": 7}}),
        ),
        ("huge", json!({"replicas": 1e30})),
        (
            "bad-secret",
            json!({"security": {"sasl": {"enabled": true, "credentialsSecretRef": {"name": "a/b"}}}}),
        ),
        ("not.a.service.name", json!({})),
    ];
    for (name, spec) in &malformed {
        shop.create(&memcached(name, spec.clone()));
    }
    // Too deep for a JSON parser with a recursion limit, the testbed's included.
    assert_eq!(
        shop.try_create(&memcached("deep", json!({"image": nested})))
            .status,
        201
    );
    shop.create(&memcached("cache", json!({})));
    let account = cluster.install_rbac(&Chart::new());
    let _operator = Operator::builder(OPERATOR, &account).start();

    shop.wait_for("Deployment", "cache", |_| true);
    for (name, _) in &malformed {
        shop.wait_for("Memcached", name, |it| {
            condition(it, "Degraded")["reason"] == "InvalidSpec"
        });
    }
    for name in ["deep", "text"] {
        eventually("the warning", || {
            shop.events(name)
                .iter()
                .any(|event| event["reason"] == "InvalidSpec")
        });
    }

    // Once a later cache has a status, the nudged one has had its turn too.
    shop.patch(
        "Memcached",
        "text",
        &json!({"metadata": {"labels": {"nudge": "1"}}}),
    );
    shop.create(&memcached("later", json!({})));
    shop.wait_for("Memcached", "later", is_observed);
    let audit = cluster.audit(account.user());
    assert_eq!(
        audit
            .iter()
            .filter(|entry| entry.name == "text" && entry.subresource == "status")
            .count(),
        1
    );
}
