use serde_json::json;
use testbed::{Authority, eventually, http, scratch_dir};

use crate::support::*;

#[test]
fn secure_metrics_are_for_those_whom_kubernetes_allows() {
    let tenant = Tenant::with_values("metrics", json!({"metrics": {"enabled": true}}));
    let namespace = tenant.api.name();
    let operator = tenant
        .operator()
        .args(["--metrics-bind-address=127.0.0.1:0"])
        .start();
    assert_reconciles(&tenant.api, "cache");

    let url = format!("https://{}/metrics", operator.metrics_address());
    let scrape = |token: &str| {
        http::Request::new("GET", &url)
            .bearer(token)
            .send()
            .unwrap()
    };
    let scraper = CLUSTER.service_account(namespace, "scraper");
    assert_eq!(http::get(&url).unwrap().status, 401);
    assert_eq!(scrape("forged").status, 401);
    assert_eq!(scrape(scraper.token()).status, 403);
    assert!(http::get(url.replace("https", "http")).is_err());

    let (role, binding) = (
        format!("--clusterrole={namespace}"),
        format!("--user={}", scraper.user()),
    );
    CLUSTER
        .kubectl(&[
            "create",
            "clusterrole",
            namespace,
            "--verb=get",
            "--non-resource-url=/metrics",
        ])
        .assert_success();
    CLUSTER
        .kubectl(&["create", "clusterrolebinding", namespace, &role, &binding])
        .assert_success();
    let instance = format!(r#"name="cache",namespace="{namespace}""#);
    for sample in [
        "available 1".into(),
        format!(r#"reconcile_total{{{instance},result="success"}} "#),
        format!("reconcile_duration_seconds_count{{{instance}}} "),
        r#"reconcile_resource_total{resource_kind="Deployment",result="created"} 1"#.into(),
        format!(r#"instance_info{{image="memcached:1.6",{instance}}} 1"#),
        format!("instance_replicas_desired{{{instance}}} 1"),
        format!("instance_replicas_ready{{{instance}}} 0"),
    ] {
        eventually(&sample, || {
            let page = scrape(scraper.token());
            if page
                .body
                .contains(&format!("\nmemcached_operator_{sample}"))
            {
                Ok(())
            } else {
                Err(page)
            }
        });
    }
    // The probe port is open to anyone.
    assert!(!operator.metrics().contains(namespace));

    tenant.api.delete("Memcached", "cache");
    eventually("the instance's series to go", || {
        let page = scrape(scraper.token());
        page.success() && !page.body.contains(&instance)
    });
}

#[test]
fn without_the_api_server_only_the_probe_port_has_metrics() {
    let (authority, folder) = (Authority::new(), scratch_dir());
    authority.issue(&["127.0.0.1"]).write_to(&folder);
    let operator = detached()
        .args([
            "--metrics-bind-address=127.0.0.1:0",
            "--metrics-cert-path",
            folder.to_str().unwrap(),
        ])
        .start();
    operator.await_outage(&["refused"]);
    let url = format!("https://{}/metrics", operator.metrics_address());
    let answer = http::Request::new("GET", url)
        .bearer("any")
        .trust(authority.pem())
        .send()
        .unwrap();
    assert_eq!(answer.status, 503);
    assert_eq!(operator.metric("available"), 0);
    assert!(operator.metric("start_failures_total") > 0);
}
