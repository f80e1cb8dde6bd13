//! What only doctor judges: network policies, logs, published refusals and the Lease.

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::{NOW, at, resource};
use crate::diagnose::survey::{Answer, Query, Report, Step, Survey};

/// Answers each query whose path ends in one of these, less its parameters. Null is a refusal.
fn whole_survey(spec: Value, answers: &[(&str, Value)]) -> Report {
    let client = json!({
        "metadata": {"name": "api", "namespace": "web", "labels": {"tier": "front", "pod-template-hash": "5d"}},
        "status": {"podIP": "10.1.2.3"},
    });
    let fixed = [
        (
            "c5c3.io/v1beta1",
            json!({"resources": [{"name": "memcacheds"}]}),
        ),
        ("memcacheds", json!([resource(spec)])),
        ("pods/api", client),
        (
            "namespaces/web",
            json!({"metadata": {"labels": {"team": "web"}}}),
        ),
    ];
    let mut survey = Survey::default();
    survey.client = Some(("web".to_owned(), "api".to_owned()));
    loop {
        let queries = match survey.step(NOW).unwrap() {
            Step::Ask(queries) => queries,
            Step::Done(report) => return report,
        };
        for query in queries {
            let (Query::Get(path) | Query::List(path) | Query::Log(path) | Query::Review(path)) =
                &query;
            let path = path.split('?').next().unwrap();
            let answer = match answers
                .iter()
                .chain(&fixed)
                .find(|(end, _)| path.ends_with(end))
            {
                Some((_, Value::Null)) => Answer::Refused("forbidden".to_owned()),
                Some((_, value)) => Answer::Found(value.clone()),
                None => Answer::NotFound,
            };
            survey.answer(query, answer);
        }
    }
}

/// What a survey finds about the cache itself.
fn survey(spec: Value, answers: &[(&str, Value)]) -> Report {
    let mut report = whole_survey(spec, answers);
    report.problems.retain(|entry| entry.subject.is_some());
    report.unchecked.retain(|entry| entry.subject.is_some());
    report
}

fn policy(namespace: &str, spec: Value) -> Value {
    json!({"metadata": {"name": "fence", "namespace": namespace}, "spec": spec})
}

fn ingress(rules: Value) -> (&'static str, Value) {
    let spec = json!({"podSelector": {}, "policyTypes": ["Ingress"], "ingress": rules});
    ("shop/networkpolicies", json!([policy("shop", spec)]))
}

#[test]
fn an_ingress_rule_means_what_it_means_to_kubernetes() {
    let front = json!({"matchLabels": {"tier": "front"}});
    let expression = |operator| json!({"matchExpressions": [{"key": "team", "operator": operator, "values": ["web"]}]});
    for (rules, allowed) in [
        (json!([]), false),
        (json!([{}]), true),
        (json!([{"from": [{"podSelector": front}]}]), false),
        (
            json!([{"from": [{"podSelector": front, "namespaceSelector": {}}]}]),
            true,
        ),
        (
            json!([{"from": [{"podSelector": expression("Exists"), "namespaceSelector": {}}]}]),
            false,
        ),
        (
            json!([{"from": [{"namespaceSelector": expression("In")}]}]),
            true,
        ),
        (
            json!([{"from": [{"namespaceSelector": expression("NotIn")}]}]),
            false,
        ),
        (
            json!([{"from": [{"namespaceSelector": expression("DoesNotExist")}]}]),
            false,
        ),
        (
            json!([{"from": [{"ipBlock": {"cidr": "0.0.0.0/0"}}]}]),
            true,
        ),
        (json!([{"from": [{"ipBlock": {"cidr": "::/0"}}]}]), false),
        (
            json!([{"from": [{"ipBlock": {"cidr": "10.1.2.3/32"}}]}]),
            true,
        ),
        (
            json!([{"from": [{"ipBlock": {"cidr": "10.0.0.0/8", "except": ["10.1.2.0/30"]}}]}]),
            false,
        ),
        (json!([{"ports": [{"port": 9150}]}]), false),
        (
            json!([{"ports": [{"port": 9150}]}, {"ports": [{"port": "memcached"}]}]),
            true,
        ),
        (
            json!([{"ports": [{"port": 11000, "endPort": 12000}]}]),
            true,
        ),
        (
            json!([{"ports": [{"port": 11211, "protocol": "UDP"}]}]),
            false,
        ),
        (json!([{"ports": [{"protocol": "TCP"}]}]), true),
    ] {
        let report = survey(json!({}), &[ingress(rules.clone())]);
        assert_eq!(report.caches[0].client_allowed, Some(allowed), "{rules}");
        assert_eq!(report.problems.len(), usize::from(!allowed), "{rules}");
    }
}

#[test]
fn the_peer_to_add_outlasts_the_pod() {
    let fix = &survey(json!({}), &[ingress(json!([]))]).problems[0]
        .problem
        .fix;
    assert!(
        fix.contains(r#""podSelector":{"matchLabels":{"tier":"front"}}"#),
        "{fix}"
    );
}

#[test]
fn a_policy_that_cannot_be_decided_is_unchecked() {
    let by_team =
        ingress(json!([{"from": [{"namespaceSelector": {"matchLabels": {"team": "web"}}}]}]));
    for refused in ["namespaces/web", "web/networkpolicies"] {
        let report = survey(json!({}), &[by_team.clone(), (refused, Value::Null)]);
        assert_eq!(report.caches[0].client_allowed, None);
        assert_eq!(
            (
                report.problems.len(),
                report.unchecked.len(),
                report.complete
            ),
            (0, 1, false)
        );
    }
}

#[test]
fn a_log_is_quoted_only_without_the_secrets() {
    let file = json!(ByteString(b"al:pa55:word\r\nbob:word-of-bob\n".to_vec()));
    let pod = json!({
        "metadata": {"name": "p", "ownerReferences": [{"kind": "ReplicaSet", "name": "cache-1", "controller": true}]},
        "status": {"containerStatuses": [{"name": "memcached", "state": {"terminated": {"exitCode": 64}}}]},
    });
    let log = format!("Illegal \u{7}option\nset al xpa55:word-of-bobx\n{file}\n");
    let quote = |secret| {
        let sasl = json!({"enabled": true, "credentialsSecretRef": {"name": "users"}});
        let answers = [
            ("shop/pods", json!([pod])),
            ("log", json!(log)),
            ("secrets/users", secret),
        ];
        survey(json!({"security": {"sasl": sasl}}), &answers)
    };
    assert_eq!(
        quote(json!({"data": {"password-file": file}})).problems[0].log,
        [
            r"Illegal \u{7}option",
            "set [redacted] x[redacted]x",
            "\"[redacted]\""
        ]
    );
    let blind = quote(Value::Null);
    assert!(blind.problems[0].log.is_empty());
    assert!(blind.unchecked.iter().any(|gap| gap.what.contains("log")));
}

#[test]
fn a_refusal_counts_while_the_status_names_it_and_it_can_still_hold() {
    let degraded = |message| json!({"conditions": [{"type": "Degraded", "message": message}]});
    let listed = |message, generation| json!({"observedGeneration": generation, "problems": [{"reason": "ChildRefused", "message": message}]});
    let create = "The operator cannot create Service: exceeded quota";
    let update = "The operator cannot update Service: denied; ask us";
    let both = "cannot create Service: exceeded quota; cannot create Deployment: no";
    for (status, exists, expected) in [
        (Value::Null, false, vec![]),
        (degraded("There is no Deployment yet"), false, vec![]),
        (listed(create, 2), false, vec![create]),
        (listed(create, 2), true, vec![]),
        (listed(update, 2), true, vec![update]),
        (listed(update, 1), true, vec![]),
        (
            degraded(both),
            false,
            vec!["The operator cannot create Deployment: no", create],
        ),
    ] {
        let mut cache = resource(json!({}));
        cache["metadata"]["generation"] = 2.into();
        cache["status"] = status.clone();
        let service = json!({"metadata": {"ownerReferences": [{"uid": "1", "controller": true}]}});
        let mut answers = vec![("memcacheds", json!([cache]))];
        answers.extend(exists.then_some(("services/cache", service)));
        let problems = survey(json!({}), &answers).problems;
        let messages: Vec<_> = problems.iter().map(|it| &it.problem.message).collect();
        assert_eq!(messages, expected, "{status}");
    }
}

#[test]
fn an_operator_that_has_had_time_to_lead_must_have_a_lease() {
    let held = json!({"spec": {"holderIdentity": "pod", "renewTime": at(0)}});
    for (flag, available, lease, is_reported) in [
        ("--leader-elect", -16, None, true),
        ("--leader-elect", -15, None, false),
        ("--leader-elect=false", -900, None, false),
        ("--leader-elect=0", -900, None, false),
        ("--leader-elect", -900, Some(held), false),
        ("--leader-elect", -900, Some(Value::Null), false),
    ] {
        let operator = json!({
            "metadata": {"name": "operator", "namespace": "system"},
            "spec": {"template": {"spec": {"containers": [{"args": [flag]}]}}},
            "status": {"readyReplicas": 1, "conditions": [
                {"type": "Available", "status": "True", "lastTransitionTime": at(available)},
            ]},
        });
        let mut answers = vec![("deployments", json!([operator]))];
        answers.extend(lease.map(|lease| ("leases/d4f3c8a2.c5c3.io", lease)));
        let problems = whole_survey(json!({}), &answers).problems;
        let found: Vec<_> = (problems.iter())
            .map(|it| {
                (
                    it.problem.reason.as_str(),
                    it.problem.fix.contains("/operator"),
                )
            })
            .collect();
        let expected = is_reported.then_some(("OperatorNotRunning", true));
        assert_eq!(found, expected.as_slice(), "{flag} {available}");
    }
}
