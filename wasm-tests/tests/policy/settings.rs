//! An administrator's settings.

use serde_json::{Value, json};
use wasm_tests::request;

use crate::{POLICY, cases, memcached, review, yaml};

const GUARDRAILS: [&str; 7] = [
    "allowedRegistries: [registry.example.com]",
    "requirePinnedImages: true",
    "maxReplicas: 2",
    "maxTotalMemory: 128Mi",
    "requireTls: true",
    "requireNetworkPolicy: true",
    "requireMemoryLimit: true",
];

/// Why the module refuses the settings, if it does.
pub(crate) fn problem(settings: &str) -> Option<String> {
    let answer = POLICY.call("validate_settings", settings.as_bytes());
    let answer: Value = serde_json::from_slice(&answer.unwrap()).unwrap();
    let message = answer["message"].as_str().map(str::to_owned);
    assert_eq!(answer["valid"], message.is_none());
    message
}

#[test]
fn no_settings_are_valid_settings() {
    assert_eq!(problem("{}"), None);
    assert_eq!(problem("null"), None);
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (settings, named) in [
        (r#"{"validateOnyl": true}"#, "validateOnyl"),
        (r#"{"guardrails": {"maxReplica": 3}}"#, "maxReplica"),
        (
            r#"{"guardrails": {"maxTotalMemory": "lots"}}"#,
            "maxTotalMemory",
        ),
        (r#"{"rules": {"memory-limt": "error"}}"#, "memory-limt"),
        (r#"{"rules": {"item-size": "off"}}"#, "item-size"),
        ("validateOnly: true", "not JSON"),
    ] {
        let problem = problem(settings).expect(settings);
        assert!(problem.contains(named), "{settings}: {problem}");
    }
}

#[test]
fn invalid_settings_admit_nothing() {
    let request = request(&memcached("{}"), None);
    let error = POLICY.validate(&request, &json!({"guardrail": {}}));
    let error = error.unwrap_err().to_string();
    assert!(
        error.contains("settings are invalid") && error.contains("guardrail"),
        "{error}"
    );
}

#[test]
fn validate_only_gives_the_same_verdict_and_never_mutates() {
    for case in cases::all() {
        let mut mutating = review(&case.name, &case.object, None, &json!({}));
        let validating = review(
            &case.name,
            &case.object,
            None,
            &json!({"validateOnly": true}),
        );
        mutating.mutated_object = None;
        assert_eq!(validating, mutating, "{}", case.name);
    }
}

#[test]
fn each_guardrail_refuses_what_is_otherwise_admitted() {
    let object = memcached("{replicas: 3}");
    assert!(review("", &object, None, &json!({})).accepted);
    for guardrail in GUARDRAILS {
        let settings = yaml(&format!("guardrails: {{{guardrail}}}"));
        assert_eq!(problem(&settings.to_string()), None);
        assert!(
            !review(guardrail, &object, None, &settings).accepted,
            "{guardrail}"
        );
    }
}

#[test]
fn every_case_gets_the_native_answer_under_all_guardrails() {
    let settings = yaml(&format!("guardrails: {{{}}}", GUARDRAILS.join(", ")));
    for case in cases::all() {
        review(&case.name, &case.object, None, &settings);
    }
}

#[test]
fn a_warning_can_be_raised_or_silenced() {
    let object = memcached("{resources: {limits: {memory: 96Mi}}}");
    let verdict = memwarden_core::admit(&mut object.clone(), None, &Default::default());
    let rule = verdict.findings[0].rule;
    for (severity, accepted, warned) in [
        ("warning", true, true),
        ("error", false, false),
        ("off", true, false),
    ] {
        let response = review(severity, &object, None, &json!({"rules": {rule: severity}}));
        assert_eq!(
            (response.accepted, response.warnings.is_some()),
            (accepted, warned)
        );
    }
}
