//! Each test breaks the cluster, reads the reason, repairs it, and sees the same process recover.

use std::fs;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use testbed::{Chart, Cluster, Proxy, eventually, free_port};

use crate::support::*;

const CRD: &str = "CustomResourceDefinition";

#[test]
fn an_api_server_that_is_down() {
    let cluster = Cluster::builder().start();
    let (api, address) = (cluster.namespace("down"), cluster.address().to_string());
    let kubeconfig = cluster.install_rbac(&Chart::new());
    let operator = operator(&kubeconfig).args(["--leader-elect"]).start();
    operator.await_ok();
    assert_eq!(operator.metric("available"), 1);

    cluster.stop_api_server();
    let first = operator.await_outage(&[&address, "connection refused"]);
    first["since"]
        .as_str()
        .unwrap()
        .parse::<Timestamp>()
        .unwrap();
    let later = eventually("two more attempts", || {
        let report = operator.await_outage(&[&address, "connection refused"]);
        (report["attempts"].as_u64() > first["attempts"].as_u64().map(|count| count + 1))
            .then_some(report)
    });
    assert_eq!(later["since"], first["since"]);
    assert_eq!(
        (operator.metric("available"), operator.metric("leader")),
        (0, 0)
    );

    cluster.start_api_server();
    operator.await_ok();
    assert_reconciles(&api, "after");

    let recoveries = operator.logged("operator recovered");
    let attempts: u64 = recoveries
        .iter()
        .map(|entry| entry["attempts"].as_u64().unwrap())
        .sum();
    assert!(attempts >= 3);
    assert_eq!(operator.metric("start_failures_total"), attempts);
    assert_eq!(
        operator.logged("operator unavailable").len(),
        recoveries.len()
    );
    assert_eq!(
        (operator.logged("still unavailable").len() + recoveries.len()) as u64,
        attempts
    );
}

#[test]
fn an_api_server_that_never_answers() {
    let tenant = Tenant::new("hang");
    let proxy = Proxy::to(CLUSTER.address());
    let address = proxy.address().to_string();
    proxy.hang();
    let mut operator = operator(&tenant.kubeconfig.via(&proxy))
        .args(["--leader-elect", "--watch-namespaces", tenant.api.name()])
        .start();
    for name in ["from-the-start", "while-running"] {
        operator.await_outage(&[&address, "timeout"]);
        proxy.pass();
        operator.await_ok();
        assert_reconciles(&tenant.api, name);
        proxy.hang();
    }
    assert!(operator.terminate().success());
}

#[test]
fn a_kubeconfig_that_leads_nowhere() {
    let tenant = Tenant::new("kubeconfig");
    let path = file("kubeconfig", "");
    fs::remove_file(&path).unwrap();
    let operator = tenant
        .operator()
        .args(["--kubeconfig".as_ref(), path.as_os_str()])
        .start();
    operator.await_outage(&["cannot load the kubeconfig", path.to_str().unwrap()]);

    // A label this long cannot be put in a query, so the lookup fails without leaving the machine.
    // With HTTPS, the name would be refused before any lookup.
    let server = format!("http://{}.invalid", "a".repeat(70));
    fs::copy(tenant.kubeconfig.with_server(&server).path(), &path).unwrap();
    operator.await_outage(&[&server, "DNS failure"]);

    let working = fs::read_to_string(tenant.kubeconfig.path()).unwrap();
    fs::write(&path, working.replace(tenant.kubeconfig.token(), "expired")).unwrap();
    operator.await_outage(&["unauthorized"]);

    fs::write(&path, working).unwrap();
    operator.await_ok();
}

#[test]
fn crds_that_are_missing_or_cannot_be_listed() {
    let cluster = Cluster::builder().without_crds().start();
    let api = cluster.namespace("crds");
    let operator = operator(&cluster.install_rbac(&Chart::new())).start();
    operator.await_outage(&["missing kind Memcached:", "memcacheds.memcached.c5c3.io"]);

    let crds = memwarden_core::crds();
    let caches = crds
        .iter()
        .find(|crd| crd["spec"]["names"]["kind"] == "Memcached")
        .unwrap();
    let name = caches["metadata"]["name"].as_str().unwrap();
    let mut older = caches.clone();
    for version in older["spec"]["versions"].as_array_mut().unwrap() {
        version["storage"] = (version["name"] == "v1alpha1").into();
    }
    cluster.create(&older);
    assert!(
        operator
            .await_warning("health-check-crd")
            .contains("missing kind MemcachedHealthCheck")
    );
    assert_eq!(operator.metric(r#"warning{topic="health-check-crd"}"#), 1);
    assert_reconciles(&api, "stored-as-v1alpha1");

    // A conversion webhook that has gone away fails each watch, though the heartbeat passes.
    let url = format!("https://127.0.0.1:{}", free_port());
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"url": url}});
    let convert = |strategy, webhook| json!({"spec": {"conversion": {"strategy": strategy, "webhook": webhook}}});
    cluster.patch(CRD, name, &convert("Webhook", webhook));
    let first = operator.await_outage(&["memcacheds"]);
    let second = eventually("another attempt", || {
        Some(operator.await_outage(&["memcacheds"])).filter(|report| report["attempts"] != 1)
    });
    assert_eq!(second["since"], first["since"]);
    cluster.patch(CRD, name, &convert("None", Value::Null));
    eventually("the recovery", || operator.probe("/operator").success());

    cluster.delete(CRD, name);
    cluster.wait_gone(CRD, name);
    operator.await_outage(&["missing kind Memcached:"]);
    cluster.install_crds();
    operator.await_ok();
    assert_reconciles(&api, "after");
}
