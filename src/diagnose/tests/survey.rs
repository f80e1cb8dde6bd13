//! What only doctor judges: network policies, logs, published refusals and the Lease.

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::{NOW, at, resource};
use crate::diagnose::survey::{Answer, Query, Report, Step, Survey};

/// Answers each query whose path, less its parameters, or whose right ends in one of these. Null is
/// a refusal.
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
            let (Query::Get(path)
            | Query::GetLater(path)
            | Query::List(path)
            | Query::Log(path)
            | Query::Review(path)) = &query;
            let path = path.split('?').next().unwrap();
            let path = match query {
                Query::Review(_) => &asked_right(path),
                _ => path,
            };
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

/// Such as `may list pods/ in shop?`.
fn asked_right(review: &str) -> String {
    let review: Value = serde_json::from_str(review).unwrap();
    let [verb, resource, subresource, namespace] = ["verb", "resource", "subresource", "namespace"]
        .map(|key| review["spec"]["resourceAttributes"][key].as_str().unwrap());
    format!("may {verb} {resource}/{subresource} in {namespace}?")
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

/// A ready operator that watches `shop` and `old`.
fn operator(image: &str) -> (&'static str, Value) {
    let container =
        json!({"image": image, "args": ["--leader-elect", "--watch-namespaces=shop,old"]});
    let deployment = json!({
        "metadata": {"name": "operator", "namespace": "system"},
        "spec": {"template": {"spec": {"containers": [container]}}},
        "status": {"readyReplicas": 1},
    });
    ("deployments", json!([deployment]))
}

fn lease(renewed: i64) -> (&'static str, Value) {
    let spec = json!({"holderIdentity": "pod", "renewTime": at(renewed)});
    ("leases/d4f3c8a2.c5c3.io", json!({"spec": spec}))
}

fn denied(right: &str) -> (&str, Value) {
    (right, json!({"status": {"allowed": false}}))
}

fn reasons(report: &Report) -> Vec<&'static str> {
    let problems = report.problems.iter();
    problems.map(|it| it.problem.reason.as_str()).collect()
}

#[test]
fn a_right_is_missed_only_by_an_operator_that_needs_it() {
    let kinds = json!({"resources": [{"name": "memcacheds"}, {"name": "memcachedhealthchecks"}]});
    for (right, [by_ours, by_go]) in [
        ("update services/ in shop?", [true, true]),
        ("create events/ in shop?", [true, false]),
        ("list pods/ in shop?", [true, false]),
        ("create pods/eviction in shop?", [true, false]),
        ("patch memcachedhealthchecks/status in shop?", [true, false]),
        ("list servicemonitors/ in shop?", [false, false]),
        ("update memcacheds/finalizers in shop?", [false, false]),
    ] {
        for (image, is_missed) in [("memwarden", by_ours), ("go", by_go)] {
            let answers = [
                operator(image),
                denied(right),
                ("c5c3.io/v1beta1", kinds.clone()),
            ];
            let expected = is_missed.then_some("OperatorForbidden");
            let report = whole_survey(json!({}), &answers);
            assert_eq!(reasons(&report), expected.as_slice(), "{image} {right}");
        }
    }
}

#[test]
fn a_refused_owner_reference_is_a_missing_right() {
    let message = "The operator cannot create Service: services \"cache\" is forbidden: cannot set \
        blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>";
    let mut cache = resource(json!({}));
    cache["status"]["problems"] = json!([{"reason": "ChildRefused", "message": message}]);
    let answers = [
        operator("memwarden"),
        ("memcacheds", json!([cache])),
        denied("update memcacheds/finalizers in shop?"),
    ];
    assert_eq!(
        reasons(&whole_survey(json!({}), &answers)),
        ["OperatorForbidden"]
    );
    let fix = &whole_survey(json!({}), &answers[..2]).problems[0]
        .problem
        .fix;
    assert!(fix.contains("update memcacheds/finalizers"), "{fix}");
}

#[test]
fn a_lease_that_lapsed_for_want_of_rights_is_a_symptom() {
    for (right, expected) in [
        ("watch secrets/ in shop?", &["OperatorForbidden"][..]),
        ("update leases/ in system?", &["OperatorForbidden"]),
        (" in old?", &["OperatorForbidden"]),
        (
            "create events/ in shop?",
            &["OperatorForbidden", "StaleLease"],
        ),
    ] {
        let answers = [operator("memwarden"), lease(-900), denied(right)];
        assert_eq!(
            reasons(&whole_survey(json!({}), &answers)),
            expected,
            "{right}"
        );
    }
}

#[test]
fn a_watched_namespace_that_is_gone_is_to_be_removed() {
    for (namespace, is_gone) in [
        (None, true),
        (
            Some(json!({"metadata": {"deletionTimestamp": at(-5)}})),
            true,
        ),
        (Some(json!({"metadata": {}})), false),
    ] {
        let mut answers = vec![operator("memwarden"), denied(" in old?")];
        answers.extend(namespace.map(|it| ("namespaces/old", it)));
        let fix = &whole_survey(json!({}), &answers).problems[0].problem.fix;
        assert_eq!(fix.contains("Remove old from"), is_gone, "{fix}");
    }
}

#[test]
fn a_change_that_waits_is_never_called_well() {
    let cache = |changed, observed: Option<u8>| {
        let mut cache = resource(json!({}));
        cache["metadata"]["generation"] = 2.into();
        cache["metadata"]["creationTimestamp"] = at(-900).into();
        cache["metadata"]["managedFields"] = json!([
            {"time": at(changed), "fieldsV1": {"f:spec": {}}},
            {"time": at(0), "fieldsV1": {"f:metadata": {}}},
        ]);
        cache["status"]["observedGeneration"] = observed.into();
        cache
    };
    // When it was changed, what was observed at the first and at the second look, and the Lease.
    for (changed, observed, renewed, expected, is_unchecked) in [
        (-31, [Some(1); 2], 0, &["OperatorNotRunning"][..], false),
        (-31, [None; 2], 0, &["OperatorNotRunning"], false),
        (-30, [Some(1); 2], 0, &[], true),
        (-31, [Some(1), Some(2)], 0, &[], false),
        (-31, [Some(2); 2], 0, &[], false),
        (-31, [Some(1); 2], -900, &["StaleLease"], false),
    ] {
        let [first, later] = observed.map(|observed| cache(changed, observed));
        let answers = [
            operator("memwarden"),
            lease(renewed),
            ("memcacheds", json!([first])),
            ("memcacheds/cache", later),
        ];
        let report = whole_survey(json!({}), &answers);
        assert_eq!(reasons(&report), expected, "{changed} {observed:?}");
        assert_eq!(report.unchecked.len(), usize::from(is_unchecked));
    }
}
