//! `dist/policy.wasm` in a waPC host. This is one test program so that the module is compiled once.

#[path = "../cases/mod.rs"]
mod cases;
mod packaging;
mod requests;
mod settings;

use std::sync::LazyLock;

use memwarden_core::document::read;
use memwarden_core::{Settings, admit};
use serde_json::{Value, json};
use wasm_tests::{Policy, Response, request};

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::built().unwrap());

fn yaml(text: &str) -> Value {
    read(text).unwrap().remove(0)
}

fn memcached(spec: &str) -> Value {
    json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": "cache"},
        "spec": yaml(spec),
    })
}

/// The module's answer, which must be the native core's.
#[track_caller]
fn review(what: &str, object: &Value, old: Option<&Value>, settings: &Value) -> Response {
    let response = POLICY.validate(&request(object, old), settings).unwrap();

    let settings = Settings::from_value(settings).unwrap();
    let mut defaulted = object.clone();
    let verdict = admit(&mut defaulted, old, &settings);
    let mutates = verdict.allowed() && defaulted != *object && !settings.validate_only();
    let native = Response {
        accepted: verdict.allowed(),
        message: verdict.refusal(),
        code: (!verdict.allowed()).then_some(422),
        mutated_object: mutates.then_some(defaulted),
        warnings: Some(verdict.warnings()).filter(|warnings| !warnings.is_empty()),
    };
    assert_eq!(response, native, "{what}");
    response
}

#[test]
fn every_case_gets_the_native_answer() {
    let (mut refused, mut warned) = (0, 0);
    for case in cases::all() {
        let response = review(&case.name, &case.object, None, &json!({}));
        refused += usize::from(!response.accepted);
        warned += usize::from(response.accepted && response.warnings.is_some());
    }
    assert!(
        refused > 0 && warned > 0,
        "{refused} refused, {warned} warned"
    );
}

/// What the mutating policy admits reaches the validating one, and comes back in later updates.
#[test]
fn a_defaulted_case_is_admitted_again_unchanged() {
    for case in cases::all() {
        let first = review(&case.name, &case.object, None, &json!({}));
        let Some(stored) = first.mutated_object else {
            continue;
        };
        for old in [None, Some(&stored)] {
            let again = review(&case.name, &stored, old, &json!({}));
            assert!(again.accepted, "{}", case.name);
            assert_eq!(again.mutated_object, None, "{}", case.name);
        }
    }
}

#[test]
fn every_case_gets_the_native_answer_as_an_update() {
    let plain = memcached("{}");
    for case in cases::all() {
        if case.object["kind"] == plain["kind"] {
            review(&case.name, &case.object, Some(&plain), &json!({}));
        }
        let unchanged = review(&case.name, &case.object, Some(&case.object), &json!({}));
        assert!(unchanged.accepted, "{}", case.name);
    }
}

#[test]
fn every_rule_speaks_as_it_does_natively() {
    for rule in memwarden_core::rules() {
        let settings = rule
            .example_settings()
            .map_or(json!({}), |text| yaml(&text));
        // The rules about YAML text have examples that never become an object.
        for text in [rule.failing(), rule.passing()] {
            for object in read(&text).unwrap_or_default() {
                review(rule.id, &object, None, &settings);
            }
        }
    }
}

#[test]
fn the_examples_are_admitted_without_a_warning() {
    let examples = cases::documents("examples");
    assert!(!examples.is_empty());
    for object in examples {
        let name = object["metadata"]["name"].to_string();
        let response = review(&name, &object, None, &json!({}));
        assert!(response.accepted && response.warnings.is_none(), "{name}");
    }
}
