//! Which children an error blocks: those that it would break, and no others.

use super::ChildKind::{
    self, Deployment, HorizontalPodAutoscaler, NetworkPolicy, PodDisruptionBudget, Service,
    ServiceMonitor,
};
use crate::finding::Breaks;
use crate::{Finding, Path};

/// The children that are built from each part of a resource. The longest match decides.
const READERS: &[(&str, &[ChildKind])] = &[
    ("metadata.name", ChildKind::ALL),
    ("metadata.generateName", ChildKind::ALL),
    ("metadata.namespace", ChildKind::ALL),
    ("spec", &[Deployment]),
    ("spec.autoscaling", &[HorizontalPodAutoscaler]),
    (
        "spec.autoscaling.enabled",
        &[HorizontalPodAutoscaler, Deployment],
    ),
    (
        "spec.highAvailability.podDisruptionBudget",
        &[PodDisruptionBudget],
    ),
    (
        "spec.monitoring.enabled",
        &[Deployment, Service, NetworkPolicy, ServiceMonitor],
    ),
    ("spec.monitoring.serviceMonitor", &[ServiceMonitor]),
    ("spec.security.networkPolicy", &[NetworkPolicy]),
    (
        "spec.security.tls.enabled",
        &[Deployment, Service, NetworkPolicy],
    ),
    ("spec.service", &[Service]),
];

pub(crate) fn is_blocked(kind: ChildKind, findings: &[Finding]) -> bool {
    findings
        .iter()
        .filter(|finding| finding.is_error())
        .any(|error| match error.breaks {
            Breaks::Only(children) => children.contains(&kind),
            Breaks::ReadersOfPath => reads(kind, &error.path),
        })
}

fn reads(kind: ChildKind, path: &Path) -> bool {
    let depth = path.keys().count();
    let related = READERS.iter().filter(|(part, _)| {
        part.split('.')
            .zip(path.keys())
            .all(|(ours, theirs)| ours == theirs)
    });
    let (around, within): (Vec<_>, Vec<_>) =
        related.partition(|(part, _)| part.split('.').count() <= depth);
    // A malformed section also hides every part within it.
    around
        .last()
        .into_iter()
        .chain(&within)
        .any(|&&(_, children)| children.contains(&kind))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cache, settings};
    use crate::{Cache, Child};

    fn blocked(cache: &Cache) -> Vec<ChildKind> {
        ChildKind::ALL
            .iter()
            .copied()
            .filter(|&kind| cache.child(kind, None) == Child::Blocked)
            .collect()
    }

    #[test]
    fn an_error_blocks_the_children_that_it_would_break() {
        let table: [(&str, &[ChildKind]); 11] = [
            ("{}", &[]),
            ("7", ChildKind::ALL),
            ("{memcached: {maxItemSize: 256k}}", &[Deployment]),
            (
                "{monitoring: {enabled: true, serviceMonitor: {interval: soon}}}",
                &[ServiceMonitor],
            ),
            (
                "{security: {networkPolicy: {enabled: true, allowedSources: [{}]}}}",
                &[NetworkPolicy],
            ),
            ("{security: 7}", &[NetworkPolicy, Service, Deployment]),
            ("{service: {annotations: {'a b': c}}}", &[Service]),
            (
                "{highAvailability: {podDisruptionBudget: {enabled: true}}}",
                &[PodDisruptionBudget],
            ),
            (
                "{autoscaling: {enabled: true, maxReplicas: 2}}",
                &[HorizontalPodAutoscaler],
            ),
            ("{resources: {limits: {memory: 96Mi}}}", &[]),
            ("{replicas: 9}", &[]),
        ];
        let strict = settings("{rules: {memory-headroom: error}, guardrails: {maxReplicas: 1}}");
        for (spec, expected) in table {
            assert_eq!(
                blocked(&Cache::new(&cache(spec), &strict)),
                expected,
                "{spec}"
            );
        }
    }

    #[test]
    fn a_name_that_only_the_service_refuses_blocks_only_that() {
        for (name, expected) in [
            ("cache.prod", &[Service][..]),
            (&"a".repeat(64), ChildKind::ALL),
        ] {
            let mut object = cache("{}");
            object["metadata"]["name"] = name.into();
            assert_eq!(
                blocked(&Cache::new(&object, &settings("{}"))),
                expected,
                "{name}"
            );
        }
    }
}
