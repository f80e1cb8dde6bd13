//! Pod annotations, to some of which Kubernetes gives a meaning.

use serde_json::Value;

use super::security_context::{effective, is_relative_path};
use super::{Report, metadata, rules, scheduling, shape_findings};
use crate::Finding;
use crate::resource::{
    EXPORTER_CONTAINER, MEMCACHED_CONTAINER, RESTART_TRIGGER_ANNOTATION, SECRET_HASH_ANNOTATION,
};
use crate::schema::{Node, kubernetes};
use crate::view::View;

rules! {
    /// Kubernetes reads some annotations of a pod itself, and refuses the pod if one of them has a
    /// value that it can't use.
    POD_ANNOTATION = Fatal "pod-annotation" {
        summary: "Kubernetes refuses the value of one of its own annotations",
        remedy: "Correct the value, or remove the annotation.",
        examples: Spec(
            "{podAnnotations: {controller.kubernetes.io/pod-deletion-cost: high}}",
            "{podAnnotations: {controller.kubernetes.io/pod-deletion-cost: '100'}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    const HASH_LENGTH: usize = 64;
    let annotations = cache.spec.get("podAnnotations");
    if !annotations.is_set() {
        return;
    }
    let trigger = cache
        .restart_trigger()
        .map_or(0, |value| RESTART_TRIGGER_ANNOTATION.len() + value.len());
    metadata::check_annotations(
        &annotations,
        trigger + SECRET_HASH_ANNOTATION.len() + HASH_LENGTH,
        report,
    );

    for (key, annotation) in annotations.entries() {
        let Some(value) = annotation.text() else {
            continue;
        };
        if matches!(key, RESTART_TRIGGER_ANNOTATION | SECRET_HASH_ANNOTATION) {
            metadata::overridden(&annotation, report);
        } else if let Some(complaint) = complaint(cache, key, value) {
            report
                .invalid(&POD_ANNOTATION, &annotation, complaint)
                .offer_to_remove();
        }
    }
}

fn complaint(cache: &View, key: &str, value: &str) -> Option<&'static str> {
    let is_container = |name| {
        name == MEMCACHED_CONTAINER
            || (name == EXPORTER_CONTAINER && cache.server.features.exporter)
    };
    let security = cache.spec.get("security");
    match key.split_once('/')? {
        ("kubernetes.io", "config.mirror") => Some("only a kubelet's own pods may have this"),
        ("controller.kubernetes.io", "pod-deletion-cost") => {
            let is_plain = value == "0" || !value.starts_with(['+', '0']);
            (!is_plain || value.parse::<i32>().is_err()).then_some("must be a 32-bit integer")
        }
        ("scheduler.alpha.kubernetes.io", "tolerations") if !value.is_empty() => {
            (!are_tolerations(value))
                .then_some("must be a JSON list of valid tolerations; spec.tolerations replaces it")
        }
        ("seccomp.security.alpha.kubernetes.io", "pod") => {
            seccomp(value, &security.at("podSecurityContext.seccompProfile"))
        }
        ("container.seccomp.security.alpha.kubernetes.io", name) => {
            let field = security.at("containerSecurityContext.seccompProfile");
            seccomp(value, &field).filter(|&complaint| is_container(name) || complaint != MISMATCH)
        }
        ("container.apparmor.security.beta.kubernetes.io", name) if !is_container(name) => {
            Some("the pod has no container of this name")
        }
        ("container.apparmor.security.beta.kubernetes.io", _) => {
            profile(value, &effective(&security, "appArmorProfile"))
        }
        _ => None,
    }
}

fn are_tolerations(json: &str) -> bool {
    let is_valid = |toleration: &Value| {
        let toleration = Node::root(toleration, &kubernetes::TOLERATION);
        let mut report = Report::default();
        scheduling::check_toleration(&toleration, &mut report);
        report.findings().is_empty()
            && !shape_findings(&toleration)
                .iter()
                .any(Finding::is_wrong_type)
    };
    serde_json::from_str(json).is_ok_and(|list: Value| {
        list.as_array()
            .is_some_and(|list| list.iter().all(is_valid))
    })
}

const MISMATCH: &str = "must name the same profile as the security context";

fn seccomp(value: &str, field: &Node) -> Option<&'static str> {
    match value.strip_prefix("localhost/") {
        Some(path) if !is_relative_path(path) => Some("must name a relative path without '..'"),
        _ if value.is_empty() => Some("must name a profile"),
        _ => profile(
            if value == "docker/default" {
                "runtime/default"
            } else {
                value
            },
            field,
        ),
    }
}

/// The annotation is the older spelling of the profile in `field`, and may not contradict it.
fn profile(value: &str, field: &Node) -> Option<&'static str> {
    let named = match (value, value.strip_prefix("localhost/")) {
        ("", _) => ("", None),
        ("runtime/default", _) => ("RuntimeDefault", None),
        ("unconfined", _) => ("Unconfined", None),
        (_, Some(name)) => ("Localhost", Some(name)),
        _ => return Some("must be runtime/default, unconfined or localhost/PROFILE"),
    };
    let given = (
        field.get("type").text()?,
        field.get("localhostProfile").text(),
    );
    (given != named).then_some(MISMATCH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn kubernetes_own_annotations_are_read() {
        let annotations = trial(
            "{podAnnotations: $, security: {podSecurityContext: {seccompProfile: {type: RuntimeDefault}}}}",
            "spec.podAnnotations",
        );
        for (key, good, bad) in [
            ("controller.kubernetes.io/pod-deletion-cost", "'-5'", "'05'"),
            (
                "scheduler.alpha.kubernetes.io/tolerations",
                r#"'[{"key": "a", "operator": "Exists", "note": 1}]'"#,
                r#"'[{"key": "a", "operator": "Exists", "value": "b"}]'"#,
            ),
            ("scheduler.alpha.kubernetes.io/tolerations", "'[]'", "'[1]'"),
            (
                "seccomp.security.alpha.kubernetes.io/pod",
                "docker/default",
                "unconfined",
            ),
            (
                "container.seccomp.security.alpha.kubernetes.io/memcached",
                "localhost/a.json",
                "localhost/../a",
            ),
            (
                "container.apparmor.security.beta.kubernetes.io/memcached",
                "runtime/default",
                "default",
            ),
        ] {
            annotations.accepts(&format!("{{{key}: {good}}}"));
            annotations.finds(
                &format!("{{{key}: {bad}}}"),
                &POD_ANNOTATION,
                &format!("[{key}]"),
            );
        }
        annotations.finds(
            "{memcached.c5c3.io/secret-hash: a}",
            &metadata::OVERRIDDEN,
            "[memcached.c5c3.io/secret-hash]",
        );
    }
}
