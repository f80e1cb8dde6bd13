//! The kinds of request that Kubewarden sends.

use json_patch::PatchOperation;
use serde_json::{Value, json};
use wasm_tests::{Response, request};

use crate::{POLICY, memcached, review};

const TOO_SMALL: &str = "{resources: {limits: {memory: 64Mi}}}";

#[test]
fn only_what_is_missing_is_patched() {
    let mut object = memcached(
        "{replicas: 0, memcached: {threads: 2}, resources: {limits: {memory: 0.5Gi, cpu: 1}}}",
    );
    object["metadata"]["annotations"] = json!({"note": "größe \u{1f600}\n\"<b>\""});
    object["metadata"]["generation"] = json!(i64::MAX);
    object["status"] = json!({"fromALaterRelease": [null, 1.5]});

    let mutated = review("", &object, None, &json!({}))
        .mutated_object
        .unwrap();
    let patch = json_patch::diff(&object, &mutated);
    assert!(patch.iter().all(|op| matches!(op, PatchOperation::Add(_))));
    assert_eq!(mutated["spec"]["image"], "memcached:1.6");
    assert_eq!(mutated["spec"]["memcached"]["maxMemoryMB"], 64);
}

#[test]
fn both_versions_are_defaulted_even_without_a_spec() {
    for version in ["v1alpha1", "v1beta1"] {
        let object = json!({
            "apiVersion": format!("memcached.c5c3.io/{version}"),
            "kind": "Memcached",
            "metadata": {"name": "cache"},
        });
        let mutated = review(version, &object, None, &json!({})).mutated_object;
        assert_eq!(mutated.unwrap()["spec"]["replicas"], 1);
    }
}

/// The API server fills in the name only after the mutating policies have run.
#[test]
fn a_generated_name_is_admitted() {
    let mut object = memcached("{}");
    object["metadata"] = json!({"generateName": "cache-"});
    assert!(review("", &object, None, &json!({})).accepted);
}

#[test]
fn a_refusal_has_every_error() {
    let object =
        memcached("{resources: {limits: {memory: 64Mi}}, security: {tls: {enabled: true}}}");
    let response = review("", &object, None, &json!({}));
    assert_eq!((response.accepted, response.code), (false, Some(422)));
    let message = response.message.unwrap();
    for error in [
        "spec.resources.limits.memory: Invalid value: \"64Mi\"",
        "spec.security.tls.certificateSecretRef.name: Required value",
    ] {
        assert!(message.contains(error), "{message}");
    }
}

#[test]
fn an_update_is_refused_only_for_new_errors() {
    let (good, bad) = (memcached("{}"), memcached(TOO_SMALL));
    assert!(!review("new error", &bad, Some(&good), &json!({})).accepted);

    let mut scaled = bad.clone();
    scaled["spec"]["replicas"] = json!(5);
    let response = review("old error", &scaled, Some(&bad), &json!({}));
    assert!(response.accepted);
    assert!(response.warnings.unwrap()[0].contains("spec.resources.limits.memory"));
}

#[test]
fn enabling_autoscaling_drops_the_defaulted_replica_count() {
    let created = memcached("{resources: {requests: {cpu: 100m}}}");
    let stored = review("", &created, None, &json!({}))
        .mutated_object
        .unwrap();
    let mut updated = stored.clone();
    updated["spec"]["autoscaling"] = json!({"enabled": true, "maxReplicas": 5});

    let response = review("", &updated, Some(&stored), &json!({}));
    assert_eq!(
        response.mutated_object.unwrap()["spec"].get("replicas"),
        None
    );
}

#[test]
fn what_is_not_ours_to_judge_passes_untouched() {
    let bad = memcached(TOO_SMALL);
    let with = |changes: Value| {
        let mut request = request(&bad, Some(&memcached("{}")));
        json_patch::merge(&mut request, &changes);
        request
    };
    // The API server sends a null object, which Kubewarden leaves out.
    let delete = with(json!({"operation": "DELETE", "object": null, "oldObject": bad}));
    let mut delete_with_null = delete.clone();
    delete_with_null["object"] = Value::Null;

    for (what, request) in [
        ("delete", delete),
        ("delete with a null object", delete_with_null),
        ("status", with(json!({"subResource": "status"}))),
        (
            "another kind",
            with(json!({"object": {"apiVersion": "v1", "kind": "Pod"}})),
        ),
        (
            "another group",
            with(json!({"object": {"apiVersion": "cache.example.com/v1beta1"}})),
        ),
    ] {
        let untouched = Response {
            accepted: true,
            ..Response::default()
        };
        let response = POLICY.validate(&request, &json!({})).unwrap();
        assert_eq!(response, untouched, "{what}");
    }

    let main_resource = with(json!({"subResource": ""}));
    assert!(
        !POLICY
            .validate(&main_resource, &json!({}))
            .unwrap()
            .accepted
    );
}

#[test]
fn a_spec_of_the_wrong_shape_is_refused_without_a_trap() {
    for spec in [
        "[]",
        "text",
        "{replicas: three}",
        "{replicas: 18446744073709551615}",
        "{memcached: {maxMemoryMB: 4294967360}}",
        "{memcached: {maxItemSize: 4194305k}}",
        "{memcached: {extraArgs: [[]]}}",
        "{resources: {limits: {memory: 1e-2147483648}}}",
    ] {
        assert!(
            !review(spec, &memcached(spec), None, &json!({})).accepted,
            "{spec}"
        );
    }
}

#[test]
fn a_resource_as_large_as_etcd_stores_is_judged() {
    let mut object = memcached("{}");
    object["spec"]["tolerations"] = (0..20_000)
        .map(|n| json!({"key": format!("example.com/taint-{n}"), "operator": "Exists"}))
        .collect();
    assert!(review("", &object, None, &json!({})).accepted);
}

#[test]
fn a_malformed_call_fails_with_its_cause() {
    let deep = format!(r#"{{"request":{{"object":{}"#, "[".repeat(100_000));
    for (payload, cause) in [
        ("", "EOF"),
        ("{}", "missing field `request`"),
        (&deep, "recursion limit"),
    ] {
        let error = POLICY.call("validate", payload.as_bytes()).unwrap_err();
        let error = error.to_string();
        assert!(
            error.contains("can't read the admission request"),
            "{error}"
        );
        assert!(error.contains(cause), "{error}");
    }
}
