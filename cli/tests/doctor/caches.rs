//! One cache: its pods, its children and its clients.

use serde_json::json;
use testbed::{Chart, Container, eventually};

use crate::{
    BED, Case, OPERATOR_NAMESPACE, alone, assert_has, beside_others, doctor, follow, object,
    snippet, text,
};

#[test]
fn a_healthy_cache_has_only_a_note() {
    let _turn = beside_others();
    let case = Case::new("healthy");
    case.deploy("replicas: 2");
    case.api.wait_for("Deployment", "cache", |deployment| {
        deployment["status"]["readyReplicas"] == 2
    });
    let namespace = case.api.name();
    assert_eq!(
        case.run(&[]).assert_success().stdout,
        format!(
            "Memcached {namespace}/cache: 2 of 2 ready\n  \
               note[MonitoringDisabled]: Monitoring is off, so the cache has no metrics.\n    \
                 fix: For metrics, set spec.monitoring.enabled to true.\n\n\
             No problems found.\n"
        )
    );
    let summary =
        json!([{"namespace": namespace, "name": "cache", "replicas": 2, "readyReplicas": 2}]);
    let by_context = doctor(
        &BED.cluster.admin().with_namespace(namespace),
        &["-o", "json"],
    );
    assert_eq!(by_context.json()["caches"], summary);
    let everywhere = doctor(&BED.cluster.admin(), &["-A", "cache", "-o", "json"]).json();
    assert!(
        everywhere["caches"]
            .as_array()
            .unwrap()
            .contains(&summary[0])
    );
}

#[test]
fn invalid_arguments_come_with_the_log_and_without_the_password() {
    let _turn = beside_others();
    let case = Case::new("arguments");
    let kubelet = BED.cluster.kubelet();
    kubelet.set_log(
        case.api.name(),
        "memcached",
        "read hunter2\nCannot enable large pages\n",
    );
    kubelet.script(case.api.name(), |_, container| {
        if container["args"].as_array().unwrap().contains(&"-L".into()) {
            Container::crashing("Error", 1)
        } else {
            Container::Ready
        }
    });
    let sasl = "security: {sasl: {enabled: true, credentialsSecretRef: {name: users}}}";
    case.deploy(&format!("{sasl}\nmemcached: {{extraArgs: [-L]}}"));
    case.sees("SecretNotFound", "Secret users");
    case.api.create(&object(
        r#"{apiVersion: v1, kind: Secret, metadata: {name: users}, stringData: {password-file: "app:hunter2\n"}}"#,
    ));
    case.sees("InvalidArguments", "exit code was 1");
    for format in ["text", "json"] {
        let printed = case.run(&["-o", format]).stdout;
        assert_has(&printed, "Cannot enable large pages");
        assert!(!printed.contains("hunter2"), "{printed}");
    }
    case.deploy(sasl);
    case.is_well();
}

#[test]
fn name_conflict() {
    let _turn = beside_others();
    let case = Case::new("conflict");
    case.deploy("{}");
    case.api.patch(
        "Service",
        "cache",
        &json!({"metadata": {"ownerReferences": null}}),
    );
    follow(&case.sees("NameConflict", "A Service named cache"));
    case.is_well();
}

#[test]
fn drain_blocked() {
    let _turn = alone();
    let case = Case::new("drain");
    case.deploy("highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 100%}}");
    case.api.wait_for("PodDisruptionBudget", "cache", |budget| {
        budget["status"]["currentHealthy"] == 1
    });
    let cordon = |on: bool| {
        BED.cluster
            .patch("Node", "node-1", &json!({"spec": {"unschedulable": on}}))
    };
    cordon(true);
    case.sees("DrainBlocked", "node-1");
    cordon(false);
    case.is_well();
    BED.cluster
        .wait_for("Node", "node-1", |node| node["spec"]["taints"].is_null());
}

#[test]
fn client_blocked_at_either_end() {
    let _turn = beside_others();
    let (mut case, web) = (Case::new("fenced"), BED.cluster.namespace("web"));
    web.create(&object(
        "{apiVersion: v1, kind: Pod, metadata: {name: api, labels: {app: api}},
          spec: {containers: [{name: api, image: api}]}}",
    ));
    let admitting = |peer: &str| {
        format!("security: {{networkPolicy: {{enabled: true, allowedSources: [{peer}]}}}}")
    };
    case.deploy(&admitting("{podSelector: {matchLabels: {app: api}}}"));
    case.is_well();

    case.args = vec!["cache".to_owned(), format!("--client={}/api", web.name())];
    let fix = case.sees("ClientBlocked", "No ingress rule");
    assert_has(&fix, "spec.security.networkPolicy.allowedSources");
    case.deploy(&admitting(snippet(&fix)));
    assert_eq!(case.is_well()["caches"][0]["clientAllowed"], true);

    let leaving = |rule: &str| {
        web.upsert(&object(&format!(
            "{{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: stay-in}},
              spec: {{podSelector: {{}}, policyTypes: [Egress], egress: [{rule}]}}}}"
        )))
    };
    leaving("");
    leaving(snippet(&case.sees("ClientBlocked", "stay-in")));
    eventually("the client to be let through", || {
        case.run(&[]).stdout.contains("let the client connect")
    });
}

#[test]
fn invalid_spec_is_judged_by_the_operator_s_settings() {
    let _turn = alone();
    let (case, home) = (Case::new("invalid"), BED.cluster.within(OPERATOR_NAMESPACE));
    case.deploy("resources: {limits: {memory: 64Mi}}");
    case.sees("InvalidSpec", "spec.resources.limits.memory");
    case.deploy("resources: {limits: {memory: 96Mi}}");
    case.is_well();

    let strict = Chart::new().values(json!({"settings": {"rules": {"memory-headroom": "error"}}}));
    let settings = strict
        .template()
        .into_iter()
        .find(|object| object["kind"] == "ConfigMap");
    let settings = home.create(&settings.unwrap());
    case.sees("InvalidSpec", "96Mi");
    home.delete("ConfigMap", text(&settings["metadata"]["name"]));
}

#[test]
fn a_cache_that_is_not_ready_is_never_called_well() {
    let _turn = beside_others();
    let case = Case::new("unready");
    BED.cluster
        .kubelet()
        .script(case.api.name(), |_, _| Container::Unready);
    case.deploy("{}");
    assert_has(&case.run(&[]).stdout, "not every cache is ready");
}
