//! Why nothing is reconciled.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use testbed::{Chart, Container};

use crate::{BED, Case, OPERATOR, OPERATOR_NAMESPACE, alone, assert_has, beside_others, follow};

fn lease(renewed: &str) -> Value {
    json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": "d4f3c8a2.c5c3.io"},
        "spec": {"holderIdentity": "pod-1", "leaseDurationSeconds": 600, "renewTime": renewed},
    })
}

const LONG_AGO: &str = "2020-01-01T00:00:00.000000Z";

/// A Lease that stays held however long the tests take.
pub(crate) fn held_lease() -> Value {
    lease("2999-01-01T00:00:00.000000Z")
}

fn just_now() -> String {
    format!("{:.6}", Timestamp::now())
}

#[test]
fn crd_missing() {
    let _turn = alone();
    let case = Case::new("crd");
    BED.cluster.remove_crds();
    assert_has(
        &case.sees("CRDMissing", "memcacheds.memcached.c5c3.io"),
        "memwarden crds",
    );
    BED.cluster.install_crds();
    case.is_well();
}

#[test]
fn operator_not_running() {
    let _turn = alone();
    let (case, home) = (Case::new("stopped"), BED.cluster.within(OPERATOR_NAMESPACE));
    // A Lease that lapsed because the operator stopped is only a symptom.
    home.upsert(&lease(LONG_AGO));
    home.patch("Deployment", OPERATOR, &json!({"spec": {"replicas": 0}}));
    let fix = case.sees("OperatorNotRunning", "scaled to 0");
    BED.cluster
        .kubelet()
        .script(OPERATOR_NAMESPACE, |_, _| Container::crashing("Error", 1));
    follow(&fix);
    case.sees("OperatorNotRunning", "CrashLoopBackOff");
    home.upsert(&held_lease());
    BED.cluster
        .kubelet()
        .script(OPERATOR_NAMESPACE, |_, _| Container::Ready);
    case.is_well();
}

#[test]
fn an_operator_without_a_deployment_is_known_by_its_work() {
    let _turn = beside_others();
    let mut case = Case::new("outside");
    case.args = vec![format!("--operator-namespace={}", case.api.name())];
    case.deploy("{}");
    case.observe(&Value::Null);
    case.sees("OperatorNotRunning", "No Deployment");
    case.observe(&json!(1));
    assert_eq!(case.is_well()["unchecked"][0]["what"], "the operator");
    case.api.upsert(&lease(LONG_AGO));
    case.sees("OperatorNotRunning", "nobody holds the Lease");
    case.api.upsert(&lease(&just_now()));
    assert_eq!(case.is_well()["unchecked"], json!([]));
}

#[test]
fn an_operator_that_watches_other_namespaces() {
    let _turn = alone();
    let (mut case, home) = (Case::new("unwatched"), BED.cluster.namespace("operator"));
    case.args = vec![format!("--operator-namespace={}", home.name())];
    case.deploy("{}");
    let install = |watched: &[&str]| {
        let values = json!({"fullnameOverride": "narrow", "watchNamespaces": watched});
        let chart = Chart::new().namespace(home.name()).values(values);
        BED.cluster.install_rbac(&chart);
        for object in chart.template() {
            if object["kind"] == "Deployment" || object["kind"] == "Secret" {
                home.upsert(&object);
            }
        }
    };
    home.upsert(&held_lease());
    install(&[home.name()]);
    case.sees(
        "OperatorNotRunning",
        &format!("watches namespace {}", case.api.name()),
    );
    install(&[case.api.name(), "doomed"]);
    case.is_well();

    BED.cluster.delete("Namespace", "doomed");
    home.upsert(&lease(LONG_AGO));
    let fix = case.sees("OperatorForbidden", "namespace doomed, which is gone");
    assert_has(&fix, "Remove doomed from the chart's watchNamespaces");
    home.upsert(&held_lease());
    install(&[case.api.name()]);
    case.is_well();
    home.delete("Deployment", "narrow-controller-manager");
}

#[test]
fn operator_forbidden() {
    let _turn = alone();
    let case = Case::new("forbidden");
    let mut role = BED.cluster.get("ClusterRole", "memcached-operator-manager");
    for rule in role["rules"].as_array_mut().unwrap() {
        if rule["resources"] == json!(["deployments"]) {
            rule["verbs"]
                .as_array_mut()
                .unwrap()
                .retain(|verb| verb != "update");
        }
    }
    BED.cluster.replace(&role);
    case.sees("OperatorForbidden", "may not update deployments (apps).");
    BED.cluster.install_rbac(&Chart::new());
    case.is_well();
}

#[test]
fn a_change_that_no_operator_carries_out() {
    let _turn = beside_others();
    let case = Case::new("ignored");
    case.deploy("replicas: 1");
    let mut cache = case
        .api
        .patch("Memcached", "cache", &json!({"spec": {"replicas": 2}}));
    assert!(!case.run(&[]).stdout.contains("No problems"));
    for writer in cache["metadata"]["managedFields"].as_array_mut().unwrap() {
        writer["time"] = "2020-01-01T00:00:00Z".into();
    }
    case.api.replace(&cache);
    let fix = case.sees("OperatorNotRunning", "still that of generation 1");
    assert_has(&fix, "/operator");
    case.observe(&json!(2));
    assert_eq!(case.is_well()["unchecked"], json!([]));
}

#[test]
fn stale_lease() {
    let _turn = alone();
    let (case, home) = (Case::new("lease"), BED.cluster.within(OPERATOR_NAMESPACE));
    home.upsert(&lease(&just_now()));
    case.is_well();
    home.upsert(&lease(LONG_AGO));
    follow(&case.sees(
        "StaleLease",
        "held by pod-1 and was last renewed at 2020-01-01T00:00:00Z",
    ));
    let fix = case.sees("OperatorNotRunning", "there is no Lease");
    assert_has(&fix, "/operator");
    home.upsert(&held_lease());
    case.is_well();
}
