//! The chart on a real API server.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};
use testbed::{
    Api, Authority, Chart, Cluster, Process, free_port, http, scratch_dir, stand_in_crd,
};

use crate::{chart, items, only, text};

const NAMESPACE: &str = "memcached-operator-system";
const CRD: &str = "CustomResourceDefinition";

/// For tests that install no webhook and no CRD of ours.
static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster::builder().without_crds().start());

#[test]
fn the_api_server_accepts_each_mode_and_finds_the_pod_restricted() {
    let namespace = CLUSTER.within(NAMESPACE);
    let restricted =
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    CLUSTER.patch("Namespace", NAMESPACE, &restricted);
    CLUSTER.service_account(NAMESPACE, "memcached-operator-controller-manager");
    let everything = json!({
        "replicaCount": 2,
        "serviceMonitor": {"enabled": true, "additionalLabels": {"release": "prometheus"}},
        "alerts": {"enabled": true},
        "networkPolicy": {"enabled": true, "apiServer": {"ipBlocks": ["192.0.2.1/32", "2001:db8::/64"]}},
        "image": {"digest": format!("sha256:{}", "0".repeat(64))},
        "imagePullSecrets": [{"name": "registry"}],
        "podLabels": {"team": "1", "app.kubernetes.io/name": "not the selector's"},
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"operator": "Exists"}],
        "extraEnv": [{"name": "NAME", "value": "value"}],
    });
    let own_secret =
        json!({"source": "secret", "secretName": "own", "caBundle": Authority::shared().pem()});
    let kubewarden = json!({"mode": "kubewarden", "kubewarden": {"module": "registry://registry.example/policy:1"}});
    let cases: [(Value, &[&str]); 7] = [
        (json!({"crds": {"install": true}}), &[]),
        (
            json!({"certificates": {"source": "cert-manager"}}),
            &["Certificate", "Certificate", "Issuer", "Issuer"],
        ),
        (json!({"certificates": own_secret}), &[]),
        (
            json!({"admission": kubewarden}),
            &["ClusterAdmissionPolicy", "ClusterAdmissionPolicy"],
        ),
        (
            json!({"admission": {"mode": "gatekeeper"}}),
            &["ConstraintTemplate", "Provider"],
        ),
        (
            json!({"admission": {"mode": "none"}, "watchNamespaces": ["default"]}),
            &[],
        ),
        (everything, &["PrometheusRule", "ServiceMonitor"]),
    ];
    for (values, expected_foreign) in cases {
        let objects = chart(values.clone()).template();
        let is_built_in = |object: &&Value| {
            let group = text(&object["apiVersion"]).split('/').next().unwrap();
            !group.contains('.') || group.ends_with(".k8s.io")
        };
        let (built_in, foreign): (Vec<_>, Vec<_>) = objects.iter().partition(is_built_in);
        let mut foreign: Vec<_> = foreign.iter().map(|object| text(&object["kind"])).collect();
        foreign.sort_unstable();
        assert_eq!(foreign, expected_foreign, "{values}");

        let mut pod = only(&objects, "Deployment")["spec"]["template"].clone();
        (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
        pod["metadata"]["name"] = "operator".into();
        pod["metadata"]["namespace"] = namespace.name().into();
        let list =
            json!({"apiVersion": "v1", "kind": "List", "items": ([built_in, vec![&pod]].concat())});
        let args = [
            "apply",
            "--server-side",
            "--dry-run=server",
            "--warnings-as-errors",
            "--filename=-",
        ];
        let output = CLUSTER.kubectl_stdin(&args, &list.to_string());
        assert!(output.success(), "{values}: {output}");
    }
}

#[test]
fn the_operator_has_no_right_to_spare() {
    let account =
        CLUSTER.install_rbac(&chart(json!({"fullnameOverride": "rights"})).namespace("rights"));
    for (verb, group, resource, subresource, allowed) in [
        ("update", "apps", "deployments", "", true),
        ("create", "", "pods", "eviction", true),
        ("update", "", "secrets", "", false),
        ("get", "", "configmaps", "", false),
        ("create", "", "pods", "", false),
        ("delete", "", "pods", "", false),
        ("create", "", "pods", "exec", false),
        ("patch", "", "nodes", "", false),
        ("delete", "apps", "deployments", "", false),
        ("update", "memcached.c5c3.io", "memcacheds", "", false),
        ("delete", "memcached.c5c3.io", "memcacheds", "", false),
        ("update", "coordination.k8s.io", "leases", "", false),
        ("create", "authentication.k8s.io", "tokenreviews", "", false),
    ] {
        let attributes = json!({"namespace": "rights", "verb": verb, "group": group, "resource": resource, "subresource": subresource});
        let review = CLUSTER.create(&json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {"user": account.user(), "resourceAttributes": attributes},
        }));
        assert_eq!(review["status"]["allowed"], allowed, "{attributes}");
    }
}

#[test]
fn gatekeepers_constraints_follow_once_their_kind_exists() {
    let namespace = CLUSTER.within("gate");
    let chart = chart(json!({"fullnameOverride": "gate", "admission": {"mode": "gatekeeper"}}))
        .namespace(namespace.name());
    let install = |api_version, kind, plural| {
        CLUSTER.install_crd(&stand_in_crd(api_version, kind, plural, "Cluster"))
    };
    install(
        "externaldata.gatekeeper.sh/v1beta1",
        "Provider",
        "providers",
    );
    install(
        "templates.gatekeeper.sh/v1",
        "ConstraintTemplate",
        "constrainttemplates",
    );
    let first = chart.helm(&CLUSTER.admin(), &["install"]).assert_success();
    assert!(first.stdout.contains("NOTHING IS ENFORCED YET"), "{first}");

    assert_eq!(
        CLUSTER.get("ConstraintTemplate", "gatecheck")["spec"]["crd"]["spec"]["names"]["kind"],
        "GateCheck"
    );
    install(
        "constraints.gatekeeper.sh/v1beta1",
        "GateCheck",
        "gatecheck",
    );
    let second = chart.helm(&CLUSTER.admin(), &["upgrade"]).assert_success();
    assert!(
        !second.stdout.contains("NOTHING IS ENFORCED YET"),
        "{second}"
    );
    for (name, action) in [("gate-errors", "deny"), ("gate-warnings", "warn")] {
        let constraint = &CLUSTER.get("GateCheck", name)["spec"];
        assert_eq!(constraint["enforcementAction"], action);
        let provider = CLUSTER.get("Provider", text(&constraint["parameters"]["provider"]));
        assert_eq!(
            provider["spec"]["url"],
            "https://gate-webhook-service.gate.svc:443/gatekeeper"
        );
        assert_eq!(
            provider["spec"]["caBundle"],
            namespace.get("Secret", "gate-tls-helm")["data"]["ca.crt"]
        );
    }
}

#[test]
fn a_release_admits_upgrades_and_leaves_the_caches_behind() {
    let cluster = Cluster::builder().without_crds().start();
    let chart = Chart::new().values(json!({
        "metrics": {"enabled": true},
        "settings": {"guardrails": {"maxReplicas": 3}},
    }));
    chart
        .helm(&cluster.admin(), &["install", "--create-namespace"])
        .assert_success();
    cluster.wait_for(CRD, "memcacheds.memcached.c5c3.io", |crd| {
        testbed::condition(crd, "Established")["status"] == "True"
    });
    let _operator = run_deployment(&cluster);
    cluster.wait_for_admission();

    let caches = cluster.namespace("caches");
    let manifest = |version: &str, kind: &str, spec: Value| json!({"apiVersion": format!("memcached.c5c3.io/{version}"), "kind": kind, "metadata": {"name": "cache"}, "spec": spec});
    let assert_refusals = || {
        for (refused, cause) in [
            (
                manifest("v1beta1", "Memcached", json!({"replicas": 4})),
                "spec.replicas",
            ),
            (
                manifest(
                    "v1alpha1",
                    "Memcached",
                    json!({"resources": {"limits": {"memory": "64Mi"}}}),
                ),
                "memory limit must be",
            ),
            (
                manifest(
                    "v1beta1",
                    "MemcachedHealthCheck",
                    json!({"memcachedName": "cache", "podStartupTimeout": "5s"}),
                ),
                "spec.podStartupTimeout",
            ),
        ] {
            let output = caches.try_apply(&refused);
            assert!(
                !output.success() && output.stderr.contains(cause),
                "{refused}: {output}"
            );
        }
    };
    assert_refusals();
    caches.apply(manifest("v1beta1", "Memcached", json!({})));
    caches.wait_for("Deployment", "cache", |_| true);

    // An upgrade brings the CRD up to date, and keeps the certificate that the operator serves.
    let name = "memcacheds.memcached.c5c3.io";
    let current = cluster.get(CRD, name);
    let mut older = current.clone();
    older["spec"]["versions"][0]["additionalPrinterColumns"] = json!([]);
    let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
    assert!(cluster.request("PUT", &path, Some(&older)).success());
    chart
        .helm(&cluster.admin(), &["upgrade", "--force-conflicts"])
        .assert_success();
    assert_eq!(cluster.get(CRD, name)["spec"], current["spec"]);
    assert_refusals();

    chart
        .helm(&cluster.admin(), &["uninstall"])
        .assert_success();
    assert_eq!(
        cluster.list("ValidatingWebhookConfiguration", ""),
        [Value::Null; 0]
    );
    assert_eq!(cluster.list(CRD, "").len(), memwarden_core::crds().len());
    assert_eq!(
        caches.get("Memcached", "cache")["metadata"]["deletionTimestamp"],
        Value::Null
    );
}

/// Does the kubelet's and the Service's work for the installed Deployment: its arguments, volumes
/// and ServiceAccount, with each folder and port moved to a local one.
fn run_deployment(cluster: &Cluster) -> Process {
    let namespace = cluster.scoped(NAMESPACE);
    let deployment = namespace.get("Deployment", "memcached-operator-controller-manager");
    let pod = &deployment["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(container["name"], "manager");

    let mut moves = Vec::new();
    for mount in items(&container["volumeMounts"]) {
        let volume = items(&pod["volumes"])
            .iter()
            .find(|volume| volume["name"] == mount["name"])
            .unwrap();
        moves.push((
            text(&mount["mountPath"]).to_owned(),
            mount_locally(&namespace, volume),
        ));
    }
    let mut addresses = json!({});
    for port in items(&container["ports"]) {
        let address = format!("127.0.0.1:{}", free_port());
        addresses[text(&port["name"])] = address.as_str().into();
        moves.push((
            format!("=:{}", port["containerPort"]),
            format!("={address}"),
        ));
    }
    let args: Vec<_> = (items(&container["args"]).iter())
        .map(|arg| {
            moves.iter().fold(text(arg).to_owned(), |arg, (from, to)| {
                arg.replace(from, to)
            })
        })
        .collect();
    assert!(
        args.iter().all(|arg| !arg.contains("=:")),
        "a port is not declared: {args:?}"
    );

    for service in namespace.list("Service", "") {
        let selector = service["spec"]["selector"].as_object().unwrap();
        assert!(selector.iter().all(
            |(key, value)| deployment["spec"]["template"]["metadata"]["labels"][key] == *value
        ));
        let target = text(&addresses[text(&service["spec"]["ports"][0]["targetPort"])]);
        cluster.route_service(
            NAMESPACE,
            text(&service["metadata"]["name"]),
            target.parse().unwrap(),
        );
    }

    let account = cluster.service_account(NAMESPACE, text(&pod["serviceAccountName"]));
    let mut command = Command::new(env!("CARGO_BIN_EXE_memwarden-operator"));
    let mut operator = Process::spawn(
        "the operator",
        command
            .env_clear()
            .env("KUBECONFIG", account.path())
            .args(args),
    );
    for probe in ["livenessProbe", "readinessProbe"].map(|probe| &container[probe]["httpGet"]) {
        let url = format!(
            "http://{}{}",
            text(&addresses[text(&probe["port"])]),
            text(&probe["path"])
        );
        operator.wait_until(|| http::get(&url).is_ok_and(|answer| answer.success()));
    }
    // The operator checks its own rights, so this shows that the chart grants all that it needs.
    let url = format!("http://{}/operator", text(&addresses["probes"]));
    operator.wait_until(|| http::get(&url).is_ok_and(|answer| answer.success()));
    operator
}

fn mount_locally(namespace: &Api, volume: &Value) -> String {
    let folder = scratch_dir();
    if let Some(name) = volume["secret"]["secretName"].as_str() {
        let secret: Secret = serde_json::from_value(namespace.get("Secret", name)).unwrap();
        for (file, content) in secret.data.unwrap() {
            fs::write(folder.join(file), content.0).unwrap();
        }
    } else {
        let map = namespace.get("ConfigMap", text(&volume["configMap"]["name"]));
        for (file, content) in map["data"].as_object().unwrap() {
            fs::write(folder.join(file), text(content)).unwrap();
        }
    }
    folder.display().to_string()
}
