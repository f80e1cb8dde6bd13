use k8s_openapi::ByteString;
use serde_json::{Value, json};
use testbed::{Chart, Cluster, eventually, yaml};

use crate::support::*;

fn health_check(spec: Value) -> Value {
    let mut check = cache("check", spec);
    check["kind"] = "MemcachedHealthCheck".into();
    check
}

fn patched(object: &Value, response: &Value) -> Value {
    assert_eq!(response["patchType"], "JSONPatch", "{response}");
    let ByteString(patch) = serde_json::from_value(response["patch"].clone()).unwrap();
    let mut object = object.clone();
    json_patch::patch(
        &mut object,
        &serde_json::from_slice::<json_patch::Patch>(&patch).unwrap(),
    )
    .unwrap();
    object
}

#[test]
fn kubectl_shows_errors_warnings_and_defaults() {
    let cluster = Cluster::builder().start();
    let operator = operator(&cluster.install_rbac(&Chart::new())).start();
    operator.register_webhooks(&cluster);
    let api = cluster.namespace("kubectl");

    let cases = yaml(include_str!("../../../tests/cases/verdicts.yaml")).remove(0);
    let known: Vec<_> = cases
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| case["text"].is_string())
        .collect();
    assert!(known.len() >= 5);
    for case in known {
        let name = case["name"].as_str().unwrap_or("cache");
        let manifest = cache(name, case["spec"].clone()).to_string();
        let output = api.kubectl_stdin(&["apply", "--dry-run=server", "--filename=-"], &manifest);
        assert_eq!(
            output.success(),
            case["verdict"] != "reject",
            "{}",
            case["case"]
        );
        assert!(
            output.stderr.contains(case["text"].as_str().unwrap()),
            "{}",
            output.stderr
        );
    }

    let budget = json!({"podDisruptionBudget": {"enabled": true, "minAvailable": "70%"}});
    let risky = api.apply(cache(
        "risky",
        json!({"replicas": 3, "highAvailability": budget}),
    ));
    let warning = "Warning: spec.highAvailability.podDisruptionBudget.minAvailable";
    assert!(risky.stderr.contains(warning), "{}", risky.stderr);

    // The older version reaches the same webhooks.
    let mut plain = cache("plain", json!({}));
    plain["apiVersion"] = "memcached.c5c3.io/v1alpha1".into();
    assert_eq!(api.apply(&plain).stderr, "");
    assert_eq!(api.get("Memcached", "plain")["spec"]["replicas"], 1);

    // The stored default does not stand in the way of autoscaling.
    let autoscaled = json!({"spec": {
        "resources": {"requests": {"cpu": "100m"}},
        "autoscaling": {"enabled": true, "maxReplicas": 3},
    }});
    assert_eq!(
        api.patch("Memcached", "plain", &autoscaled)["spec"]["replicas"],
        Value::Null
    );
    api.delete("Memcached", "plain");

    let hasty = health_check(json!({"memcachedName": "risky", "podStartupTimeout": "5s"}));
    let refused = api.try_apply(hasty);
    assert!(
        !refused.success() && refused.stderr.contains("spec.podStartupTimeout"),
        "{}",
        refused.stderr
    );
    api.apply(health_check(json!({"memcachedName": "risky"})));
    eventually("the check's defaults", || {
        api.get("MemcachedHealthCheck", "check")["spec"]["unhealthyConditions"][1].is_object()
    });
}

#[test]
fn a_refusal_has_a_cause_for_each_error() {
    let operator = detached().start();
    let mut object = starved_cache();
    object["spec"]["security"] = json!({"sasl": {"enabled": true}});
    let response = operator.review(VALIDATE, &object, &Value::Null);
    let status = &response["status"];
    assert_eq!(response["allowed"], false);
    assert_eq!(
        (&status["code"], &status["reason"]),
        (&json!(422), &json!("Invalid"))
    );
    let message = status["message"].as_str().unwrap();
    assert!(
        message.starts_with(r#"Memcached.memcached.c5c3.io "starved" is invalid: ["#),
        "{message}"
    );
    assert!(message.contains(TOO_LITTLE_MEMORY), "{message}");

    let causes = status["details"]["causes"].as_array().unwrap();
    assert_eq!(causes.len(), 2, "{status}");
    assert!(causes.contains(&json!({
        "reason": "FieldValueRequired",
        "field": "spec.security.sasl.credentialsSecretRef.name",
        "message": "Required value: credentialsSecretRef.name is required when SASL is enabled",
    })));

    // What the stored object already had comes back as a warning, and a deletion passes.
    let update = operator.review(VALIDATE, &object, &object);
    assert_eq!(update["allowed"], true);
    assert!(
        update["warnings"]
            .to_string()
            .contains("memory limit must be at least 96Mi")
    );
    for path in [MUTATE, VALIDATE] {
        assert_eq!(
            operator.review(path, &Value::Null, &object),
            json!({"uid": "the-uid", "allowed": true})
        );
    }
}

#[test]
fn the_mutating_webhook_adds_defaults_once_and_never_refuses() {
    let operator = detached().start();
    let check_path = format!("{MUTATE}healthcheck");
    for (path, object) in [
        (MUTATE, starved_cache()),
        (MUTATE, cache("bare", Value::Null)),
        (
            MUTATE,
            cache(
                "mistyped",
                json!({"replicas": "three", "unknown": {"a/b~": 1.5}}),
            ),
        ),
        (&check_path, health_check(json!({"memcachedName": "cache"}))),
    ] {
        let response = operator.review(path, &object, &Value::Null);
        assert_eq!(response["allowed"], true);
        let mut expected = object.clone();
        memwarden_core::apply_defaults(&mut expected, None);
        assert_eq!(patched(&object, &response), expected);
        assert_eq!(
            operator.review(path, &expected, &Value::Null)["patch"],
            Value::Null
        );
    }
}

#[test]
fn managed_fields_of_any_depth_do_not_block_an_update() {
    let operator = detached().start();
    let mut object = cache("deep", json!({}));
    let fields = (0..200).fold(json!({}), |inner, _| json!({"f:a": inner}));
    object["metadata"]["managedFields"] = json!([{"fieldsV1": fields}]);
    assert_eq!(operator.review(VALIDATE, &object, &object)["allowed"], true);

    let defaulted = patched(&object, &operator.review(MUTATE, &object, &object));
    assert_eq!(defaulted["spec"]["replicas"], 1);
    assert_eq!(defaulted["metadata"], object["metadata"]);
}

#[test]
fn settings_apply_to_the_webhooks_and_the_provider() {
    let settings = file(
        "settings.yaml",
        "validateOnly: true\nguardrails:\n  maxReplicas: 2\n",
    );
    let operator = detached()
        .args(["--settings".as_ref(), settings.as_os_str()])
        .start();
    let object = cache("large", json!({"replicas": 3}));
    assert_eq!(
        operator.review(MUTATE, &object, &Value::Null)["patch"],
        Value::Null
    );
    let status = &operator.review(VALIDATE, &object, &Value::Null)["status"];
    assert_eq!(status["details"]["causes"][0]["field"], "spec.replicas");
    let request = json!({"request": {"keys": [json!({"object": object}).to_string()]}});
    let answer = operator.post("/gatekeeper", request.to_string()).json();
    assert_eq!(answer["response"]["items"][0]["value"]["allowed"], false);
}

#[test]
fn a_bad_body_gets_a_clear_error() {
    let operator = detached().start();
    let wrapped = |object: String| format!(r#"{{"request": {{"uid": "u", "object": {object}}}}}"#);
    for (body, code, words) in [
        (String::new(), 400, "not an AdmissionReview"),
        ("{}".into(), 400, "missing field `request`"),
        (wrapped("[".repeat(1000)), 400, "recursion limit"),
        (
            wrapped(format!("[{}0]", r#"{"a":0},"#.repeat(100_000))),
            400,
            "too many fields",
        ),
        (
            wrapped(format!("{:?}", "x".repeat(5 << 20))),
            413,
            "larger than 4 MiB",
        ),
    ] {
        for path in [MUTATE, VALIDATE] {
            let answer = operator.post(path, body.clone());
            assert!(
                answer.status == code && answer.body.contains(words),
                "{answer:?}"
            );
        }
    }

    // An update of the largest object that etcd stores is no bad body, whatever its strings hold.
    let mut large = cache("large", json!({}));
    large["status"] = json!({"note": r#"{"[,"#.repeat(300_000)});
    assert_eq!(operator.review(VALIDATE, &large, &large)["allowed"], true);
}
