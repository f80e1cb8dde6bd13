//! Problems of the resource and its children, and how any problem is published.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use testbed::{Container, condition, consistently, eventually, yaml};

use crate::{A_WHILE, BED, Case, assert_has};

#[test]
fn invalid_spec() {
    let case = Case::new("invalid");
    case.create("resources: {limits: {memory: 64Mi}}");
    case.sees(
        "InvalidSpec",
        "spec.resources.limits.memory: Invalid value: \"64Mi\"",
    );
    assert_has(
        &case.api.kubectl(&["get", "memcached"]).stdout,
        "InvalidSpec",
    );
    case.change("resources: {limits: {memory: 128Mi}}");
    case.recovers_from(&["InvalidSpec"]);
}

#[test]
fn name_conflict() {
    let case = Case::new("conflict");
    let service =
        "{apiVersion: v1, kind: Service, metadata: {name: cache}, spec: {ports: [{port: 80}]}}";
    case.api.create(&yaml(service)[0]);
    case.create("{}");
    let fix = case.sees("NameConflict", "A Service named cache").fix;
    let (_, command) = fix.split_once("kubectl ").unwrap();
    case.api
        .kubectl(&command.split(' ').collect::<Vec<_>>())
        .assert_success();
    case.recovers_from(&["NameConflict"]);
}

#[test]
fn child_refused() {
    let case = Case::new("refused");
    let quota = ["create", "quota", "none", "--hard=services=0"];
    case.api.kubectl(&quota).assert_success();
    case.api.wait_for("ResourceQuota", "none", |quota| {
        quota["status"]["used"]["services"] == "0"
    });
    case.create("{}");
    let problem = case.sees("ChildRefused", "exceeded quota: none");
    assert_has(&problem.message, "cannot create Service");
    assert_has(&problem.fix, "kubectl describe quota");
    case.api.delete("ResourceQuota", "none");
    case.is_well();
}

#[test]
fn service_monitor_crd_missing() {
    let case = Case::new("monitor");
    case.create("monitoring: {enabled: true, serviceMonitor: {}}");
    case.sees(
        "ServiceMonitorCRDMissing",
        "servicemonitors.monitoring.coreos.com",
    );
    BED.cluster.install_service_monitor_crd();
    case.recovers_from(&["ServiceMonitorCRDMissing"]);
}

#[test]
fn a_lasting_problem_is_written_and_announced_once() {
    let case = Case::new("steady");
    let attempts = Arc::new(AtomicU32::new(0));
    BED.cluster.kubelet().script(case.api.name(), {
        let attempts = attempts.clone();
        move |_, _| match attempts.load(Ordering::Relaxed) {
            n if n % 2 == 0 => {
                Container::waiting("ErrImagePull", &format!("timeout on attempt {n}"))
            }
            _ => Container::waiting("ImagePullBackOff", "Back-off pulling image"),
        }
    });
    case.create("replicas: 2");
    case.sees("ImagePullFailed", "attempt 0");
    case.api.wait_for("Memcached", "cache", |cache| {
        condition(cache, "Progressing")["status"] == "False"
    });
    let status_writes = || {
        let mut requests = BED.cluster.audit(BED.account.user());
        requests.retain(|r| {
            r.is_write() && r.namespace == case.api.name() && r.subresource == "status"
        });
        requests.len()
    };
    let attempt = |number, reason: &str| {
        attempts.store(number, Ordering::Relaxed);
        eventually("the kubelet to report", || {
            case.pods()
                .iter()
                .all(|pod| pod["status"].to_string().contains(reason))
        });
    };
    attempt(1, "ImagePullBackOff");
    let before = status_writes();
    attempt(2, "attempt 2");
    attempt(3, "ImagePullBackOff");
    consistently("status is left alone", A_WHILE, || {
        status_writes() == before
    });
    assert_eq!(case.warnings(), ["ImagePullFailed"]);
}
