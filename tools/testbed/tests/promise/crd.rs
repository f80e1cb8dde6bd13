//! The generated CRDs on a real API server.

use std::sync::LazyLock;

use memwarden_core::{Kind, apply_defaults};
use serde_json::{Value, json};
use testbed::{Cluster, yaml};

use crate::generate::Generator;

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster::builder().start());

fn cache(version: &str, spec: &Value) -> Value {
    let api_version = format!("memcached.c5c3.io/{version}");
    json!({"apiVersion": api_version, "kind": "Memcached", "metadata": {"generateName": "cache-"}, "spec": spec})
}

/// Creates a cache with strict validation, and returns what is stored.
fn store(version: &str, spec: &Value) -> Value {
    let path = format!(
        "/apis/memcached.c5c3.io/{version}/namespaces/default/memcacheds?fieldValidation=Strict"
    );
    let response = CLUSTER.request("POST", &path, Some(&cache(version, spec)));
    assert!(response.success(), "{spec}: {}", response.body);
    response.json()
}

#[test]
fn every_field_is_stored_and_the_servers_defaults_are_the_cores() {
    for (index, spec) in Generator::new(0, String::new()).parts().enumerate() {
        let version = Kind::Memcached.versions()[index % 2];
        let (mut stored, mut direct) = (store(version, &spec), cache(version, &spec));
        assert_eq!(
            stored["spec"].get("replicas"),
            spec.get("replicas"),
            "replicas is never a default of the schema"
        );
        apply_defaults(&mut stored, None);
        apply_defaults(&mut direct, None);
        assert_eq!(stored["spec"], direct["spec"]);
    }
}

/// The Go operator's schema takes all of these, so users may have them stored, and must be able to
/// update them. Refusing them is left to admission, which knows an old error from a new one.
#[test]
fn the_schema_is_no_stricter_than_the_go_operators() {
    let specs = "[
        {image: '', memcached: {maxItemSize: 0k, extraArgs: ['']}},
        {resources: {limits: {'not a name': -1}, requests: {cpu: 1e3, memory: '+.5e1.5'}, claims: [{name: ''}]}},
        {highAvailability: {podDisruptionBudget: {minAvailable: some, maxUnavailable: -1}}},
        {highAvailability: {topologySpreadConstraints: [{maxSkew: 0, topologyKey: '', whenUnsatisfiable: Never, minDomains: -1}]}},
        {monitoring: {exporterImage: '', serviceMonitor: {interval: '', scrapeTimeout: soon, additionalLabels: {'a b': 'c d'}}}},
        {security: {sasl: {enabled: true, credentialsSecretRef: {name: ''}}, tls: {enabled: true, certificateSecretRef: {}}}},
        {security: {networkPolicy: {allowedSources: [{}, {ipBlock: {cidr: x}}, {podSelector: {matchExpressions: [{key: '', operator: Is}]}}]}}},
        {security: {podSecurityContext: {runAsUser: -1, seccompProfile: {type: Any}}, containerSecurityContext: {procMount: x}}},
        {autoscaling: {enabled: true, metrics: [{type: ''}], behavior: {scaleUp: {stabilizationWindowSeconds: -1, policies: []}}}},
    ]";
    for spec in yaml(specs)[0].as_array().unwrap() {
        store("v1beta1", spec);
    }
}

/// A field that our copies of Kubernetes' types lacked would be dropped from stored objects.
#[test]
fn passed_through_types_have_the_api_servers_fields() {
    let ours = Kind::Memcached.schema();
    for (api, name, path) in [
        ("api/v1", "core.v1.ResourceRequirements", "resources"),
        (
            "api/v1",
            "core.v1.PodSecurityContext",
            "security.podSecurityContext",
        ),
        (
            "api/v1",
            "core.v1.SecurityContext",
            "security.containerSecurityContext",
        ),
        (
            "api/v1",
            "core.v1.TopologySpreadConstraint",
            "highAvailability.topologySpreadConstraints",
        ),
        ("api/v1", "core.v1.Toleration", "tolerations"),
        ("api/v1", "core.v1.NodeAffinity", "nodeAffinity"),
        (
            "apis/networking.k8s.io/v1",
            "networking.v1.NetworkPolicyPeer",
            "security.networkPolicy.allowedSources",
        ),
        (
            "apis/autoscaling/v2",
            "autoscaling.v2.MetricSpec",
            "autoscaling.metrics",
        ),
        (
            "apis/autoscaling/v2",
            "autoscaling.v2.HorizontalPodAutoscalerBehavior",
            "autoscaling.behavior",
        ),
    ] {
        let document = CLUSTER
            .request("GET", &format!("/openapi/v3/{api}"), None)
            .json();
        let theirs = &document["components"]["schemas"][format!("io.k8s.api.{name}")];
        let field = path
            .split('.')
            .fold(&ours["properties"]["spec"], |schema, key| {
                &schema["properties"][key]
            });
        assert_same_fields(field.get("items").unwrap_or(field), theirs, &document, path);
    }
}

fn assert_same_fields(ours: &Value, theirs: &Value, document: &Value, path: &str) {
    let reference = theirs["allOf"][0]["$ref"]
        .as_str()
        .or(theirs["$ref"].as_str());
    let theirs = reference.map_or(theirs, |reference| {
        document.pointer(&reference[1..]).unwrap()
    });
    let names = |schema: &Value| {
        schema["properties"]
            .as_object()
            .map(|fields| fields.keys().cloned().collect::<Vec<_>>())
    };
    let required = |schema: &Value| {
        let mut names: Vec<String> =
            serde_json::from_value(schema["required"].clone()).unwrap_or_default();
        names.sort();
        names
    };
    assert_eq!(
        (&ours["type"], &ours["format"]),
        (&theirs["type"], &theirs["format"]),
        "{path}"
    );
    assert_eq!(
        (names(ours), required(ours)),
        (names(theirs), required(theirs)),
        "{path}"
    );
    for name in names(ours).unwrap_or_default() {
        assert_same_fields(
            &ours["properties"][&name],
            &theirs["properties"][&name],
            document,
            &format!("{path}.{name}"),
        );
    }
    if ours["items"].is_object() {
        assert_same_fields(&ours["items"], &theirs["items"], document, path);
    }
}
