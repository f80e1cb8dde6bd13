//! From no exporter to a scrape that gets through.

use serde_json::json;

use crate::{BED, Case, alone, assert_has, follow, object, snippet};

#[test]
fn each_step_to_metrics_names_the_next() {
    let _turn = alone();
    let (case, home) = (Case::new("metrics"), BED.cluster.namespace("monitoring"));
    let note = |spec| {
        case.deploy(spec);
        let notes = case.is_well()["notes"].take();
        notes
            .as_array()
            .unwrap()
            .iter()
            .map(|note| note["reason"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(note("{}"), ["MonitoringDisabled"]);
    assert_eq!(
        note("monitoring: {enabled: true}"),
        ["ServiceMonitorNotRequested"]
    );
    assert!(note("monitoring: {enabled: true, serviceMonitor: {}}").is_empty());
    assert_has(
        &case.run(&[]).stdout,
        "unchecked: whether Prometheus scrapes",
    );

    home.create(&object(
        "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: main},
          spec: {serviceMonitorSelector: {matchLabels: {release: stack}}}}",
    ));
    case.sees("ServiceMonitorNotSelected", "only its own namespace");
    let namespaces = json!({"matchLabels": {"scraped": "yes"}});
    home.patch(
        "Prometheus",
        "main",
        &json!({"spec": {"serviceMonitorNamespaceSelector": namespaces}}),
    );
    let fix = case.sees(
        "ServiceMonitorNotSelected",
        "release=stack, and at namespaces with scraped=yes",
    );
    let monitoring = format!(
        "monitoring: {{enabled: true, serviceMonitor: {{additionalLabels: {}}}}}",
        snippet(&fix)
    );
    case.deploy(&monitoring);
    follow(&case.sees("ServiceMonitorNotSelected", "looks at namespaces"));
    assert_eq!(case.is_well()["unchecked"], json!([]));

    let admit = |peer: &str| {
        case.deploy(&format!(
            "{monitoring}\nsecurity: {{networkPolicy: {{enabled: true, allowedSources: [{peer}]}}}}"
        ));
    };
    admit("{podSelector: {}}");
    admit(snippet(&case.sees("ScrapeBlocked", "port 9150")));
    case.is_well();
    home.create(&object(
        "{apiVersion: v1, kind: Pod, metadata: {name: unusual, labels: {app.kubernetes.io/name: prometheus}},
          spec: {containers: [{name: prometheus, image: prometheus}]}}",
    ));
    admit(snippet(&case.sees("ScrapeBlocked", "port 9150")));
    case.is_well();
    home.delete("Prometheus", "main");
}

#[test]
fn service_monitor_crd_missing() {
    let _turn = alone();
    let case = Case::new("no-kind");
    case.deploy("monitoring: {enabled: true, serviceMonitor: {}}");
    BED.cluster.remove_service_monitor_crd();
    case.sees(
        "ServiceMonitorCRDMissing",
        "servicemonitors.monitoring.coreos.com",
    );
    BED.cluster.install_service_monitor_crd();
    case.is_well();
}
