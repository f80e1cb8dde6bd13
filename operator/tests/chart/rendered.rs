//! What needs no cluster.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use memwarden_core::Settings;
use memwarden_core::rights::{Purpose, Right};
use serde_json::{Value, json};
use testbed::{Output, scratch_dir, tool, workspace, yaml};

use crate::{chart, items, of_kind, only, text};

#[test]
fn helm_finds_no_fault() {
    let mut lint = Command::new(tool("helm"));
    lint.env_clear()
        .env("HOME", scratch_dir())
        .args(["lint", "--strict"])
        .arg(workspace().join("chart"));
    Output::of(&mut lint).assert_success();
}

#[test]
fn values_that_cannot_work_are_refused_by_name() {
    for (values, named) in [
        (
            json!({"networkPolicy": {"enabled": true}}),
            "networkPolicy.apiServer.ipBlocks",
        ),
        (
            json!({"networkPolicy": {"apiServer": {"ipBlocks": ["10.0.0.1"]}}}),
            "ipBlocks",
        ),
        (json!({"networkPolicy": {"engine": "weave"}}), "engine"),
        (json!({"admission": {"mode": "webhooks"}}), "mode"),
        (
            json!({"admission": {"mode": "kubewarden"}}),
            "admission.kubewarden.module",
        ),
        (
            json!({"admission": {"mode": "gatekeeper"}, "certificates": {"source": "cert-manager"}}),
            "certificates.caBundle",
        ),
        (
            json!({"certificates": {"source": "secret", "secretName": "own"}}),
            "certificates.caBundle",
        ),
        (
            json!({"alerts": {"enabled": true}}),
            "serviceMonitor.enabled",
        ),
        (json!({"watchNamespaces": ["a,b"]}), "watchNamespaces"),
        (json!({"replicas": 2}), "replicas"),
        (
            json!({"settings": {"guardrails": {"maxReplica": 3}}}),
            "maxReplica",
        ),
        (
            json!({"settings": {"rules": {"no-such-rule": "off"}}}),
            "no-such-rule",
        ),
    ] {
        let output = chart(values.clone()).try_template();
        assert!(
            !output.success() && output.stderr.contains(named),
            "{values}: {}",
            output.stderr
        );
    }
}

/// Each key at any depth, with its default.
fn keys<'a>(values: &'a Value, parent: &[&'a str]) -> Vec<(Vec<&'a str>, &'a Value)> {
    let mut found = Vec::new();
    for (key, value) in values.as_object().into_iter().flatten() {
        let path = [parent, &[key]].concat();
        found.extend(keys(value, &path));
        found.push((path, value));
    }
    found
}

/// Helm takes `podLabels:` for an order to remove the default, so the templates get nothing at all.
#[test]
fn a_key_without_a_value_is_empty_or_refused_by_name() {
    const REMOVABLE: [&str; 4] = [
        "resources",
        "podSecurityContext",
        "securityContext",
        "dnsNamespace",
    ];
    let defaults = yaml(&fs::read_to_string(workspace().join("chart/values.yaml")).unwrap());
    let (mut empty, mut removed) = (json!({}), json!({}));
    let clear = |values: &mut Value, path: &[&str]| {
        *path.iter().fold(values, |value, key| &mut value[key]) = Value::Null;
    };
    for (path, default) in keys(&defaults[0], &[]) {
        if path.iter().any(|key| REMOVABLE.contains(key)) {
            clear(&mut removed, &path);
        } else if [json!({}), json!([]), json!(""), json!(false)].contains(default) {
            clear(&mut empty, &path);
        } else {
            let mut values = json!({});
            clear(&mut values, &path);
            let stderr = chart(values).try_template().stderr;
            assert!(
                stderr.contains("schema") && stderr.contains(path[path.len() - 1]),
                "{path:?}: {stderr}"
            );
        }
    }
    for admission in [
        json!({"mode": "webhook"}),
        json!({"mode": "kubewarden", "kubewarden": {"module": "registry://registry.example/policy:1"}}),
    ] {
        let features = json!({
            "admission": admission,
            "certificates": {"source": "cert-manager"},
            "serviceMonitor": {"enabled": true},
            "alerts": {"enabled": true},
            "networkPolicy": {"enabled": true, "engine": "clusterNetworkPolicy"},
        });
        let render = |values: &Value| chart(values.clone()).values(features.clone()).template();
        assert!(render(&empty) == render(&json!({})), "{admission}");
        render(&removed);
    }
}

#[test]
fn watching_namespaces_takes_no_cluster_role() {
    let objects = chart(json!({"watchNamespaces": ["a", "b"]})).template();
    assert!(
        objects
            .iter()
            .all(|object| !text(&object["kind"]).starts_with("ClusterRole"))
    );
    let roles = of_kind(&objects, "Role");
    let mut namespaces: Vec<_> = roles
        .iter()
        .map(|role| text(&role["metadata"]["namespace"]))
        .collect();
    namespaces.sort_unstable();
    assert_eq!(namespaces, ["a", "b", "memcached-operator-system"]);
    for webhook in items(&only(&objects, "ValidatingWebhookConfiguration")["webhooks"]) {
        assert_eq!(
            webhook["namespaceSelector"]["matchExpressions"][0]["values"],
            json!(["a", "b"])
        );
    }
}

#[test]
fn the_roles_grant_the_cores_rights_and_no_others() {
    let objects = chart(json!({})).template();
    for (name, is_for_election) in [
        ("memcached-operator-manager", false),
        ("memcached-operator-leader-election", true),
    ] {
        let roles = objects.iter().filter(|it| it["metadata"]["name"] == name);
        let mut granted = BTreeSet::new();
        for rule in roles.flat_map(|role| items(&role["rules"])) {
            let each = |key| items(&rule[key]).iter().map(text);
            for group in each("apiGroups") {
                for resource in each("resources") {
                    granted.extend(each("verbs").map(|verb| (group, resource, verb)));
                }
            }
        }
        let needed = Right::all()
            .filter(|right| (right.purpose == Purpose::Election) == is_for_election)
            .map(|right| (right.group, right.resource, right.verb));
        assert_eq!(granted, needed.collect(), "{name}");
    }
}

#[test]
fn a_change_of_settings_restarts_the_operator() {
    let template = |settings| {
        let objects =
            chart(json!({"admission": {"mode": "none"}, "settings": settings})).template();
        only(&objects, "Deployment")["spec"]["template"].clone()
    };
    assert_eq!(template(json!({})), template(json!({})));
    assert_ne!(
        template(json!({})),
        template(json!({"guardrails": {"requireTls": true}}))
    );
}

#[test]
fn kubewarden_defaults_first_and_applies_the_guardrails_last() {
    let (rules, guardrails) = (json!({}), json!({"maxReplicas": 3}));
    let objects = chart(json!({
        "admission": {"mode": "kubewarden", "kubewarden": {"module": "registry://registry.example/policy:1"}},
        "settings": {"rules": rules, "guardrails": guardrails},
    }))
    .template();
    let policies = of_kind(&objects, "ClusterAdmissionPolicy");
    let seen: Vec<_> = policies
        .iter()
        .map(|policy| (&policy["spec"]["mutating"], &policy["spec"]["settings"]))
        .collect();
    let last = json!({"rules": rules, "guardrails": guardrails, "validateOnly": true});
    assert_eq!(
        seen,
        [
            (&json!(true), &json!({"rules": rules})),
            (&json!(false), &last)
        ]
    );
    Settings::from_value(&last).unwrap();
    let args = &only(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["args"];
    assert!(items(args).contains(&json!("--enable-webhooks=false")));
}

#[test]
fn every_engine_lets_the_operator_reach_the_api_server() {
    let address = json!({"ipBlocks": ["192.0.2.1/32"], "port": 8443});
    let cases = [
        (
            "kubernetes",
            &address,
            json!({"to": [{"ipBlock": {"cidr": "192.0.2.1/32"}}], "ports": [{"protocol": "TCP", "port": 8443}]}),
        ),
        (
            "calico",
            &json!({}),
            json!({"action": "Allow", "destination": {"services": {"name": "kubernetes", "namespace": "default"}}}),
        ),
        (
            "cilium",
            &json!({}),
            json!({"toEntities": ["kube-apiserver"]}),
        ),
        (
            "clusterNetworkPolicy",
            &address,
            json!({
                "name": "api-server",
                "action": "Accept",
                "to": [{"networks": ["192.0.2.1/32"]}],
                "protocols": [{"tcp": {"destinationPort": {"number": 8443}}}],
            }),
        ),
    ];
    for (engine, api_server, egress) in cases {
        let values =
            json!({"networkPolicy": {"enabled": true, "engine": engine, "apiServer": api_server}});
        let objects = chart(values).template();
        let policy = objects
            .iter()
            .find(|object| text(&object["kind"]).ends_with("NetworkPolicy"))
            .unwrap();
        assert_eq!(policy["spec"]["egress"][0], egress, "{engine}");
        for port in items(
            &only(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["ports"],
        ) {
            assert!(
                policy["spec"]["ingress"][0]
                    .to_string()
                    .contains(&port["containerPort"].to_string()),
                "{engine}"
            );
        }
    }
}

#[test]
fn every_alert_links_to_its_heading_in_the_runbook() {
    let runbook = fs::read_to_string(workspace().join("docs/runbook.md")).unwrap();
    let headings: Vec<_> = runbook
        .lines()
        .filter_map(|line| line.strip_prefix("## "))
        .map(str::to_lowercase)
        .collect();
    let objects =
        chart(json!({"serviceMonitor": {"enabled": true}, "alerts": {"enabled": true}})).template();
    let alerts = items(&only(&objects, "PrometheusRule")["spec"]["groups"][0]["rules"]);
    assert!(!alerts.is_empty());
    for alert in alerts {
        let anchor = text(&alert["annotations"]["runbook_url"])
            .strip_prefix("docs/runbook.md#")
            .unwrap();
        assert!(
            headings.iter().any(|heading| heading == anchor),
            "{anchor} is not among {headings:?}"
        );
    }
}
