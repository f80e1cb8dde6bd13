//! What the API server fills in, so that its additions aren't mistaken for drift.
//!
//! A default that is missing here costs one write that changes nothing. It never restarts a pod.

use serde_json::{Value, json};

use crate::ChildKind;
use crate::syntax::image::Image;

/// An empty selector selects everything, while an absent one selects nothing.
const SELECTORS: [&str; 4] = [
    "selector",
    "labelSelector",
    "namespaceSelector",
    "podSelector",
];

/// The spec as the API server would store it.
pub(super) fn as_stored(kind: ChildKind, spec: &Value) -> Value {
    let mut spec = spec.clone();
    match kind {
        ChildKind::Deployment => deployment(&mut spec),
        ChildKind::Service => fill(
            &mut spec,
            json!({"type": "ClusterIP", "sessionAffinity": "None", "internalTrafficPolicy": "Cluster"}),
        ),
        ChildKind::HorizontalPodAutoscaler => autoscaler(&mut spec),
        _ => {}
    }
    spec
}

/// Whether two values mean the same, given that the API server drops or adds empty ones.
pub(super) fn equivalent(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Object(left), Value::Object(right)) => {
            let shared = left.iter().all(|(key, value)| match right.get(key) {
                Some(other) => equivalent(value, other),
                None => says_nothing(key, value),
            });
            shared
                && right
                    .iter()
                    .all(|(key, value)| left.contains_key(key) || says_nothing(key, value))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| equivalent(left, right))
        }
        _ => left == right,
    }
}

fn says_nothing(key: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            !SELECTORS.contains(&key) && fields.iter().all(|(key, value)| says_nothing(key, value))
        }
        _ => false,
    }
}

fn deployment(spec: &mut Value) {
    fill(
        spec,
        json!({"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600}),
    );
    let Some(pod) = spec.pointer_mut("/template/spec") else {
        return;
    };
    fill(
        pod,
        json!({
            "dnsPolicy": "ClusterFirst",
            "restartPolicy": "Always",
            "schedulerName": "default-scheduler",
            "terminationGracePeriodSeconds": 30,
        }),
    );
    items(pod, "containers").for_each(container);
    for secret in items(pod, "volumes").filter_map(|volume| volume.get_mut("secret")) {
        fill(secret, json!({"defaultMode": 0o644}));
    }
    for toleration in items(pod, "tolerations").filter_map(Value::as_object_mut) {
        toleration.retain(|_, value| value != "");
    }
}

fn container(container: &mut Value) {
    let pull_policy = pull_policy(container["image"].as_str().unwrap_or_default());
    fill(
        container,
        json!({
            "imagePullPolicy": pull_policy,
            "terminationMessagePath": "/dev/termination-log",
            "terminationMessagePolicy": "File",
        }),
    );
    for name in ["livenessProbe", "readinessProbe"] {
        if let Some(probe) = container.get_mut(name) {
            fill(
                probe,
                json!({"timeoutSeconds": 1, "successThreshold": 1, "failureThreshold": 3}),
            );
        }
    }
}

fn pull_policy(image: &str) -> &'static str {
    let floats = Image::parse(image).is_ok_and(|image| {
        image
            .tag
            .map_or(image.digest.is_none(), |tag| tag == "latest")
    });
    if floats { "Always" } else { "IfNotPresent" }
}

fn autoscaler(spec: &mut Value) {
    fill(spec, json!({"minReplicas": 1}));
    let Some(behavior) = spec
        .get_mut("behavior")
        .filter(|behavior| behavior.is_object())
    else {
        return;
    };
    let doubling = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let four_pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    fill(behavior, json!({"scaleUp": {}, "scaleDown": {}}));
    fill(
        &mut behavior["scaleUp"],
        json!({
            "stabilizationWindowSeconds": 0,
            "selectPolicy": "Max",
            "policies": [four_pods, doubling],
        }),
    );
    fill(
        &mut behavior["scaleDown"],
        json!({"selectPolicy": "Max", "policies": [doubling]}),
    );
}

fn fill(object: &mut Value, defaults: Value) {
    if let (Value::Object(object), Value::Object(defaults)) = (object, defaults) {
        for (key, default) in defaults {
            object.entry(key).or_insert(default);
        }
    }
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_floating_image_is_always_pulled() {
        let digest = format!("sha256:{}", "0".repeat(64));
        for (image, expected) in [
            ("memcached", "Always"),
            ("memcached:latest", "Always"),
            (&format!("memcached:latest@{digest}"), "Always"),
            ("registry.test:5000/memcached", "Always"),
            ("registry.test:5000/memcached:1.6", "IfNotPresent"),
            (&format!("memcached@{digest}"), "IfNotPresent"),
        ] {
            assert_eq!(pull_policy(image), expected, "{image}");
        }
    }

    #[test]
    fn empty_values_are_ignored_unless_they_select() {
        for (left, right, expected) in [
            (
                json!({}),
                json!({"resources": {"limits": {}}, "args": [], "creationTimestamp": null}),
                true,
            ),
            (json!({}), json!({"namespaceSelector": {}}), false),
            (
                json!({"podSelector": {"matchLabels": {}}}),
                json!({"podSelector": {}}),
                true,
            ),
            (
                json!({"nodeSelector": {}}),
                json!({"nodeSelector": {"role": ""}}),
                false,
            ),
            (json!({}), json!({"privileged": false}), false),
            (json!({"from": [{}]}), json!({"from": []}), false),
            (json!(["a", "b"]), json!(["b", "a"]), false),
        ] {
            assert_eq!(equivalent(&left, &right), expected, "{left} and {right}");
            assert_eq!(equivalent(&right, &left), expected, "{right} and {left}");
        }
    }
}
