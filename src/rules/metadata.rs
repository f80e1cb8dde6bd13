//! Names, labels and annotations.

use super::shape::check_limits;
use super::{Report, rules};
use crate::resource::{IGNORE_WARNINGS_ANNOTATION, selector_labels};
use crate::schema::Node;
use crate::syntax::names;
use crate::view::{self, View};
use crate::{ChildKind, text};

rules! {
    /// A cache's name is also its Service's name and the value of a label, which allow less than the
    /// name of a custom resource does: 63 characters, no dot, and a letter first.
    NAME = Fatal "name" {
        summary: "The name or the namespace can't be used",
        remedy: "Use up to 63 lower case letters, digits and '-', and begin a cache's name with a letter.",
        examples: Metadata("{name: cache.prod}", "{name: cache-prod}"),
    }

    /// The API server refuses the object that would carry it.
    LABELS = Fatal "labels-and-annotations" {
        summary: "A label, an annotation or a finalizer is invalid",
        remedy: "Write keys as NAME or PREFIX/NAME. Names and the values of labels have up to 63 letters, digits, '-', '_' and '.'.",
        examples: Spec("{podLabels: {team: platform ops}}", "{podLabels: {team: platform-ops}}"),
    }

    /// The Deployment, the Service and the other children find the pods by three labels. With
    /// another value they would select nothing.
    SELECTOR_LABEL = Fatal "selector-label" {
        summary: "A pod label would break the selector",
        remedy: "Remove the label, or give it another key.",
        examples: Spec("{podLabels: {app.kubernetes.io/name: shop}}", "{podLabels: {app.kubernetes.io/part-of: shop}}"),
    }

    /// The operator or Kubernetes sets this key, and its value wins.
    OVERRIDDEN = Warning "overridden-metadata" {
        summary: "A label or an annotation will be overwritten",
        remedy: "Remove it, or give it another key.",
        examples: Spec("{podLabels: {app.kubernetes.io/version: v2}}", "{podLabels: {example.com/version: v2}}"),
    }

    /// The annotation `memcached.c5c3.io/ignore-warnings` lists the rules whose warnings a resource
    /// doesn't want. An id that no rule has silences nothing.
    UNKNOWN_RULE = Warning "unknown-rule" {
        summary: "An annotation silences a rule that doesn't exist",
        remedy: "Correct the rule's id. `memwarden explain` lists them.",
        examples: Metadata(
            "{name: cache, annotations: {memcached.c5c3.io/ignore-warnings: memory-headrom}}",
            "{name: cache, annotations: {memcached.c5c3.io/ignore-warnings: memory-headroom}}",
        ),
    }
}

/// The label by which a Deployment tells its revisions apart.
pub(super) const TEMPLATE_HASH_LABEL: &str = "pod-template-hash";

pub(super) fn ignored_rules<'a>(metadata: &Node<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = metadata
        .get("annotations")
        .get(IGNORE_WARNINGS_ANNOTATION)
        .text()
        .unwrap_or_default();
    list.split(',').map(str::trim).filter(|id| !id.is_empty())
}

/// What holds for a resource of any kind.
pub(super) fn check(metadata: &Node, report: &mut Report) {
    let name = view::name(metadata);
    if name.is_empty() {
        report.required(
            &NAME,
            &metadata.get("name"),
            "name or generateName is required",
        );
    } else if let Err(complaint) = (names::SUBDOMAIN.check)(&name) {
        report.invalid(&NAME, &name_field(metadata), complaint);
    }
    let namespace = metadata.get("namespace");
    if let Some(Err(complaint)) = namespace
        .text()
        .filter(|text| !text.is_empty())
        .map(names::LABEL.check)
    {
        report.invalid(&NAME, &namespace, complaint);
    }

    let annotations = metadata.get("annotations");
    check_limits(&LABELS, &metadata.get("labels"), report);
    check_limits(&LABELS, &metadata.get("finalizers"), report);
    check_annotations(&annotations, 0, report);
    if let Some(unknown) = ignored_rules(metadata).find_map(|id| super::rule(id).err()) {
        report.warn(
            &UNKNOWN_RULE,
            &annotations.get(IGNORE_WARNINGS_ANNOTATION),
            &unknown.to_string(),
        );
    }
}

fn name_field<'a>(metadata: &Node<'a>) -> Node<'a> {
    metadata.get(if metadata.get("name").is_blank() {
        "generateName"
    } else {
        "name"
    })
}

/// `added` is the size of the annotations that the operator puts beside these.
pub(super) fn check_annotations(annotations: &Node, added: usize, report: &mut Report) {
    const MOST_BYTES: usize = 256 * 1024;
    check_limits(&LABELS, annotations, report);
    let sizes = annotations
        .entries()
        .map(|(key, value)| key.len() + value.raw_text().map_or(0, str::len));
    if sizes.sum::<usize>() + added > MOST_BYTES {
        report.invalid(
            &LABELS,
            annotations,
            &format!("annotations may have {MOST_BYTES} bytes in all"),
        );
    }
}

pub(super) fn check_cache(cache: &View, report: &mut Report) {
    if names::SUBDOMAIN.accepts(&cache.name)
        && let Err(complaint) = (names::SERVICE_NAME.check)(&cache.name)
    {
        let finding = report.invalid(
            &NAME,
            &name_field(&cache.metadata),
            &format!("as a Service's name, it {complaint}"),
        );
        if names::LABEL_VALUE.accepts(&cache.name) {
            finding.breaks(&[ChildKind::Service]);
        }
    }
    check_pod_labels(cache, report);
    check_service_annotations(&cache.spec.at("service.annotations"), report);
}

fn check_pod_labels(cache: &View, report: &mut Report) {
    let labels = cache.spec.get("podLabels");
    check_limits(&LABELS, &labels, report);
    for (key, label) in labels.entries().filter(|(_, label)| label.text().is_some()) {
        let own = cache
            .own_labels()
            .get(key)
            .copied()
            .filter(|&own| label.text() != Some(own));
        if let Some(own) = own.filter(|_| {
            selector_labels("")
                .iter()
                .any(|&(selected, _)| selected == key)
        }) {
            let detail = format!("the selector needs this label to be {}", text::quoted(own));
            report
                .invalid(&SELECTOR_LABEL, &label, &detail)
                .offer_to_remove();
        } else if own.is_some() || key == TEMPLATE_HASH_LABEL {
            overridden(&label, report);
        }
    }
}

pub(super) fn overridden(entry: &Node, report: &mut Report) {
    report
        .warn(
            &OVERRIDDEN,
            entry,
            "this key is reserved, and its value will be overwritten; remove it",
        )
        .offer_to_remove();
}

fn check_service_annotations(annotations: &Node, report: &mut Report) {
    if !annotations.is_set() {
        return;
    }
    check_annotations(annotations, 0, report);
    let ranges = annotations.get("service.beta.kubernetes.io/load-balancer-source-ranges");
    if ranges.is_set() {
        let finding = report.forbidden(
            &LABELS,
            &ranges,
            "this is for load balancers, and a cache's Service is headless",
        );
        finding
            .help("Remove it. security.networkPolicy limits who may connect.".to_owned())
            .offer_to_remove();
    }
    let hints = annotations.get("service.kubernetes.io/topology-aware-hints");
    if let (Some(old), Some(new)) = (
        hints.text(),
        annotations
            .get("service.kubernetes.io/topology-mode")
            .text(),
    ) && old != new
    {
        let finding = report.invalid(
            &LABELS,
            &hints,
            "must match service.kubernetes.io/topology-mode",
        );
        finding
            .help("Remove this older annotation.".to_owned())
            .offer_to_remove();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cache, trial, yaml};
    use crate::{Settings, admit};

    #[test]
    fn names_must_suit_every_child() {
        let long = format!("{{name: {}}}", "a".repeat(64));
        let long_prefix = format!("{{generateName: {}}}", "a".repeat(70));
        for (metadata, paths) in [
            ("{name: a-1, namespace: 1a}", &[][..]),
            ("{generateName: cache-}", &[]),
            (&long_prefix, &[]),
            ("{}", &["metadata.name"]),
            ("{name: a, finalizers: [a b]}", &["metadata.finalizers[0]"]),
            ("{name: 1cache}", &["metadata.name"]),
            ("{name: Cache}", &["metadata.name"]),
            (&long, &["metadata.name"]),
            ("{generateName: a.b-}", &["metadata.generateName"]),
            ("{name: a, namespace: a.b}", &["metadata.namespace"]),
            (
                "{name: a, labels: {a: -b}, lables: {}}",
                &["metadata.lables", "metadata.labels.a"],
            ),
        ] {
            let mut object = cache("{}");
            object["metadata"] = yaml(metadata);
            let findings = admit(&mut object, None, &Settings::default()).findings;
            assert_eq!(
                findings
                    .iter()
                    .map(|finding| finding.path.to_string())
                    .collect::<Vec<_>>(),
                paths,
                "{metadata}"
            );
        }
    }

    #[test]
    fn pod_labels_keep_the_selector_whole() {
        let labels = trial("{podLabels: $}", "spec.podLabels");
        labels.accepts("{app.kubernetes.io/instance: cache, team: ''}");
        labels.finds(
            "{app.kubernetes.io/managed-by: Helm}",
            &SELECTOR_LABEL,
            "[app.kubernetes.io/managed-by]",
        );
        labels.finds("{pod-template-hash: a}", &OVERRIDDEN, ".pod-template-hash");
        assert!(labels.finds("{a b: c}", &LABELS, "[a b]").marks_key());
    }

    #[test]
    fn service_annotations_suit_a_headless_service() {
        let annotations = trial("{service: {annotations: $}}", "spec.service.annotations");
        annotations.accepts("{Example.com/Note: any text at all}");
        annotations.finds(&format!("{{a: {}}}", "b".repeat(256 * 1024)), &LABELS, "");
        let key = "service.beta.kubernetes.io/load-balancer-source-ranges";
        annotations.finds(
            &format!("{{{key}: 10.0.0.0/8}}"),
            &LABELS,
            &format!("[{key}]"),
        );
    }
}
