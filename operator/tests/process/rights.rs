//! Each missing right shows at `/operator`, and stops no more work than it must.

use serde_json::json;
use testbed::{Chart, Cluster, eventually};

use crate::support::*;

#[test]
fn rights_that_are_missing_or_revoked() {
    let tenant = Tenant::new("rights");
    let place = format!("forbidden in namespace {}", tenant.api.name());
    tenant.revoke("manager", "list", "memcacheds");
    let operator = tenant.operator().args(["--leader-elect"]).start();
    operator.await_outage(&[&place, "cannot list memcacheds.memcached.c5c3.io"]);
    tenant.restore_rights();
    operator.await_ok();

    // The open watch would go on working.
    tenant.revoke("manager", "watch", "deployments");
    operator.await_outage(&[&place, "cannot watch deployments.apps"]);
    tenant.restore_rights();
    operator.await_ok();

    // What does not need the missing right is still done.
    tenant.revoke("manager", "create", "networkpolicies");
    operator.await_outage(&[&place, "cannot create networkpolicies.networking.k8s.io"]);
    assert_reconciles(&tenant.api, "meanwhile");
    tenant.restore_rights();
    operator.await_ok();

    tenant.revoke("leader-election", "update", "leases");
    operator.await_outage(&["forbidden", "cannot update leases"]);
    tenant.restore_rights();
    assert_reconciles(&tenant.api, "after");
}

#[test]
fn namespaced_rights_do_not_pass_for_cluster_wide_ones() {
    let tenant = Tenant::new("scope");
    let operator = operator(&tenant.kubeconfig).start();
    operator.await_outage(&["forbidden at the cluster scope", "memcacheds", "secrets"]);
}

#[test]
fn health_checks_can_fail_while_caches_are_reconciled() {
    let tenant = Tenant::new("checks");
    let operator = tenant.operator().start();
    for (verb, resource) in [
        ("list", "memcachedhealthchecks"),
        ("patch", "memcachedhealthchecks/status"),
        ("create", "pods/eviction"),
    ] {
        operator.await_ok();
        tenant.revoke("manager", verb, resource);
        let warning = operator.await_warning("health-checks");
        assert!(
            warning.contains(&format!("cannot {verb} {resource}")),
            "{warning}"
        );
        assert_eq!(operator.probe("/operator").status, 200);
        assert_reconciles(&tenant.api, verb);
        tenant.restore_rights();
    }
    operator.await_ok();
}

#[test]
fn the_right_to_finalizers_is_missed_once_the_api_server_asks_for_it() {
    let tenant = Tenant::new("owners");
    tenant.revoke("manager", "update", "memcacheds/finalizers");
    let operator = tenant.operator().start();
    operator.await_ok();
    tenant.api.create(&cache("cache", json!({})));
    operator.await_outage(&["cannot update memcacheds/finalizers"]);
    tenant.api.wait_for("Memcached", "cache", |cache| {
        let fix = cache["status"]["problems"][0]["fix"].as_str();
        fix.is_some_and(|fix| fix.contains("update memcacheds/finalizers"))
    });
    tenant.restore_rights();
    operator.await_ok();
    tenant.api.wait_for("Deployment", "cache", |_| true);
}

#[test]
fn rights_to_service_monitors_are_needed_only_with_their_crd() {
    let cluster = Cluster::builder().audit().start();
    let api = cluster.namespace("monitors");
    let account = cluster.install_rbac(&Chart::new());
    let revoke = || {
        let role = cluster.get("ClusterRole", "memcached-operator-manager");
        cluster.replace(&without(role, "*", "servicemonitors"));
    };
    revoke();
    let operator = operator(&account).start();
    operator.await_ok();
    assert_reconciles(&api, "without");

    // What stays denied is not asked about at every beat.
    let count = |resource: &str| {
        let requests = cluster.audit(account.user());
        requests.iter().filter(|it| it.resource == resource).count()
    };
    let await_two_beats = || {
        let beats = count("selfsubjectrulesreviews");
        eventually("two beats", || count("selfsubjectrulesreviews") > beats + 1);
    };
    await_two_beats();
    let questions = count("selfsubjectaccessreviews");
    await_two_beats();
    assert_eq!(count("selfsubjectaccessreviews"), questions);

    let words = ["forbidden", "servicemonitors"];
    cluster.install_service_monitor_crd();
    operator.await_outage(&words);
    cluster.install_rbac(&Chart::new());
    operator.await_ok();
    assert_reconciles(&api, "with");

    // The open watch would go on working.
    revoke();
    operator.await_outage(&words);
    cluster.remove_service_monitor_crd();
    operator.await_ok();
    assert_reconciles(&api, "after");
}

#[test]
fn a_namespace_without_rights_does_not_stop_the_others() {
    let [kept, lost] = ["kept", "lost"].map(|prefix| CLUSTER.namespace(prefix));
    let watched = [kept.name(), lost.name()];
    let values = json!({"fullnameOverride": "two", "watchNamespaces": watched});
    let chart = Chart::new().namespace(kept.name()).values(values);
    let mut operator = operator(&CLUSTER.install_rbac(&chart))
        .args(["--leader-elect", "--watch-namespaces", &watched.join(",")])
        .start();
    operator.await_ok();

    // This is what the deletion of a namespace does to the operator.
    lost.delete("RoleBinding", "two-manager");
    let words = [
        lost.name(),
        "cannot list memcacheds",
        "remove it from watchNamespaces",
    ];
    operator.await_outage(&words);
    assert_reconciles(&kept, "meanwhile");
    assert!(operator.terminate().success());
    operator.restart();
    operator.await_outage(&words);
    assert_reconciles(&kept, "restarted");

    CLUSTER.install_rbac(&chart);
    operator.await_ok();
    assert_reconciles(&lost, "after");
}
