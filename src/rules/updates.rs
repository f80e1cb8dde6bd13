//! Rules about a change to a stored resource.

use serde_json::Value;

use super::{Report, rules};
use crate::schema::Node;
use crate::view::View;
use crate::{ChildKind, Kind, render, resource};

rules! {
    /// memcached keeps its items in memory, so a new pod starts empty, and whatever is behind the
    /// cache takes the load until it has filled again.
    RESTARTS_PODS = Warning "restarts-pods" {
        summary: "An update restarts the pods and empties the cache",
        remedy: "Make the change at a quiet time.",
        examples: Update(Kind::Memcached, "{memcached: {maxMemoryMB: 128}}", "{memcached: {maxMemoryMB: 64}}"),
    }

    /// The API server refuses to change it.
    IMMUTABLE_FIELD = Fatal "immutable-field" {
        summary: "An update changes a field that is fixed at creation",
        remedy: "Create another resource, and delete this one.",
        examples: Update(Kind::MemcachedHealthCheck, "{memcachedName: sessions}", "{memcachedName: cache}"),
    }
}

pub(super) fn check_restart(cache: &View, old: &Value, report: &mut Report) {
    let old = View::new(old);
    let is_same =
        old.spec.raw() == cache.spec.raw() && old.restart_trigger() == cache.restart_trigger();
    let has_no_pods = [&old, cache]
        .iter()
        .any(|cache| cache.most_pods().int() == Some(0));
    if is_same || has_no_pods || render::is_blocked(ChildKind::Deployment, report.findings()) {
        return;
    }
    if render::pod_template(&old, None) != render::pod_template(cache, None) {
        report.warn(
            &RESTARTS_PODS,
            &cache.spec,
            "this change restarts every pod and empties the cache; make it at a quiet time",
        );
    }
}

pub(super) fn check_immutable(kind: Kind, root: &Node, old: &Value, report: &mut Report) {
    for &name in resource::definition(kind).immutable {
        let (field, before) = (root.get("spec").get(name), &old["spec"][name]);
        if !before.is_null() && field.raw().is_some_and(|value| value != before) {
            report.invalid(&IMMUTABLE_FIELD, &field, "field is immutable");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::cache;
    use crate::{Settings, admit};

    #[test]
    fn only_a_change_to_the_pods_is_a_restart() {
        for (old, new, restarts) in [
            ("{}", "{image: 'memcached:1.6.45'}", true),
            ("{}", "{monitoring: {enabled: true}}", true),
            ("{}", "{highAvailability: {}}", true),
            (
                "{}",
                "{replicas: 3, memcached: {threads: 4}, service: {annotations: {a: b}}}",
                false,
            ),
            (
                "{}",
                "{monitoring: {exporterImage: a}, security: {podSecurityContext: {}}}",
                false,
            ),
            (
                "{resources: {limits: {cpu: 1}}}",
                "{resources: {limits: {cpu: 1000m}}}",
                false,
            ),
            ("{replicas: 0}", "{image: a}", false),
        ] {
            let verdict = admit(&mut cache(new), Some(&cache(old)), &Settings::default());
            let rules: Vec<_> = verdict
                .findings
                .iter()
                .map(|finding| finding.rule)
                .collect();
            assert_eq!(
                rules,
                &["restarts-pods"][..usize::from(restarts)],
                "{old} -> {new}"
            );
        }
    }
}
