use serde_json::{Value, json};
use testbed::{Operator, eventually, http};

use crate::support::*;

fn replica(tenant: &Tenant) -> Operator {
    let flags = [
        "--leader-elect",
        "--metrics-bind-address=127.0.0.1:0",
        "--metrics-secure=false",
    ];
    let operator = tenant.operator().args(flags).start();
    operator.await_ok();
    operator
}

fn has_reconciled(operator: &Operator, name: &str) -> bool {
    let page = http::get(format!("http://{}/metrics", operator.metrics_address())).unwrap();
    page.body
        .contains(&format!("reconcile_total{{name=\"{name}\""))
}

fn lease(tenant: &Tenant) -> Value {
    tenant.api.get("Lease", LEASE)["spec"].take()
}

#[test]
fn one_of_two_replicas_reconciles_and_the_other_succeeds_it() {
    let tenant = Tenant::new("replicas");
    let (mut first, mut second) = (replica(&tenant), replica(&tenant));
    assert_reconciles(&tenant.api, "before");
    eventually("the leader's metrics", || has_reconciled(&first, "before"));
    assert!(!has_reconciled(&second, "before"));
    assert_eq!((first.metric("leader"), second.metric("leader")), (1, 0));
    assert_eq!(second.metric("available"), 1);

    first.kill();
    let last = lease(&tenant);
    assert_reconciles(&tenant.api, "after");
    let taken = lease(&tenant);
    assert_ne!(taken["holderIdentity"], last["holderIdentity"]);
    assert_eq!(taken["leaseTransitions"], 1);
    // However slow the machine, the successor cannot have come early.
    let time = |time: &Value| {
        time.as_str()
            .unwrap()
            .parse::<k8s_openapi::jiff::Timestamp>()
            .unwrap()
    };
    assert!(
        time(&taken["acquireTime"])
            .duration_since(time(&last["renewTime"]))
            .as_secs()
            >= 15
    );

    // A leader that wakes from a long pause does not act on what happened meanwhile.
    first.restart();
    second.signal("STOP");
    assert_reconciles(&tenant.api, "during");
    second.signal("CONT");
    second.await_outage(&["leader election lost"]);
    assert!(!second.logs().contains(r#""name":"during""#));
    assert_eq!((first.metric("leader"), second.metric("leader")), (1, 0));
}

#[test]
fn sigterm_releases_the_lease_but_only_ones_own() {
    let tenant = Tenant::new("release");
    let (mut leader, mut standby) = (replica(&tenant), replica(&tenant));
    let holder = lease(&tenant)["holderIdentity"].take();
    assert!(standby.terminate().success());
    assert_eq!(lease(&tenant)["holderIdentity"], holder);
    assert!(leader.terminate().success());
    assert_eq!(lease(&tenant)["holderIdentity"], "");

    // The first claim comes before the first 200, so this one did not wait for an expiry.
    let successor = replica(&tenant);
    assert_ne!(lease(&tenant)["holderIdentity"], "");
    assert_eq!(
        successor.logged("another process holds the lease"),
        [Value::Null; 0]
    );
}

#[test]
fn a_lost_lease_stops_the_work_until_it_is_won_again() {
    let tenant = Tenant::new("lost");
    let operator = replica(&tenant);
    let usurped = json!({"spec": {"holderIdentity": "go-operator", "leaseDurationSeconds": 3600}});
    tenant.api.patch("Lease", LEASE, &usurped);
    assert_eq!(
        operator.await_outage(&["lost"])["reason"],
        "leader election lost"
    );

    tenant.api.create(&cache("waiting", json!({})));
    operator.await_ok();
    assert_eq!(operator.metric("leader"), 0);
    assert_eq!(tenant.api.try_get("Deployment", "waiting"), None);
    assert_eq!(lease(&tenant)["holderIdentity"], "go-operator");

    // This is how client-go releases a lease.
    tenant.api.patch(
        "Lease",
        LEASE,
        &json!({"spec": {"holderIdentity": "", "leaseDurationSeconds": 1}}),
    );
    tenant.api.wait_for("Deployment", "waiting", |_| true);
}

#[test]
fn a_leader_that_cannot_renew_stands_down() {
    let tenant = Tenant::new("renewal");
    let operator = replica(&tenant);
    // This fails the renewals alone, while the heartbeat and the watches go on.
    let name = tenant.api.name();
    let object = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let updates = json!({"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"], "resources": ["leases"], "operations": ["UPDATE"]});
    CLUSTER.create(&object(
        "ValidatingAdmissionPolicy",
        json!({
            "matchConstraints": {"resourceRules": [updates]},
            "validations": [{"expression": format!("request.namespace != '{name}'")}],
        }),
    ));
    CLUSTER.create(&object(
        "ValidatingAdmissionPolicyBinding",
        json!({"policyName": name, "validationActions": ["Deny"]}),
    ));

    operator.await_outage(&["cannot update leases", "ValidatingAdmissionPolicy"]);
    assert_eq!(
        operator.logged("operator unavailable")[0]["reason"],
        "leader election lost"
    );
    assert_eq!(operator.metric("leader"), 0);

    CLUSTER.delete("ValidatingAdmissionPolicyBinding", name);
    assert_reconciles(&tenant.api, "after");
}
