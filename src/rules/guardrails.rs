//! Limits that an administrator opts into. They apply at admission, and never in reconciliation.

use quantity_parser::Quantity;

use super::arguments::source;
use super::{Report, rules};
use crate::MemoryBudget;
use crate::finding::Subject;
use crate::memcached::Transport;
use crate::settings::Guardrails;
use crate::syntax::image::Image;
use crate::view::View;

rules! {
    /// `guardrails.allowedRegistries` lists registries, or paths in them. An image without a
    /// registry comes from `docker.io`, and the official ones from `docker.io/library`.
    ALLOWED_REGISTRIES = Guardrail("{allowedRegistries: [registry.example]}") "allowed-registries" {
        summary: "An image comes from a registry that isn't allowed",
        remedy: "Use a copy of the image in an allowed registry.",
        examples: Spec("{image: 'memcached:1.6'}", "{image: 'registry.example/memcached:1.6'}"),
    }

    /// `guardrails.requirePinnedImages` demands a digest, since any tag can be moved. Keep the tag
    /// beside it, so that arguments are judged for the right version.
    PINNED_IMAGES = Guardrail("{requirePinnedImages: true}") "pinned-images" {
        summary: "An image has no digest",
        remedy: "Append @sha256: and the image's digest.",
        examples: Spec(
            "{image: 'memcached:1.6.45'}",
            "{image: 'memcached:1.6.45@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'}",
        ),
    }

    /// `guardrails.maxReplicas` caps `replicas`, and an autoscaler's `maxReplicas`.
    MAX_REPLICAS = Guardrail("{maxReplicas: 8}") "max-replicas" {
        summary: "A cache has more pods than allowed",
        remedy: "Ask for fewer pods.",
        examples: Spec("{replicas: 9}", "{replicas: 8}"),
    }

    /// `guardrails.maxTotalMemory` caps the most pods that a cache can have, times the memory limit
    /// of each, or without a limit its cache size.
    MAX_TOTAL_MEMORY = Guardrail("{maxTotalMemory: 2Gi}") "max-total-memory" {
        summary: "A cache can take more memory than allowed",
        remedy: "Ask for fewer pods, or for smaller ones.",
        examples: Spec("{replicas: 3, memcached: {maxMemoryMB: 1024}}", "{replicas: 2, memcached: {maxMemoryMB: 1024}}"),
    }

    /// `guardrails.requireTls` demands TLS, and that no port serves other pods in plaintext.
    REQUIRE_TLS = Guardrail("{requireTls: true}") "require-tls" {
        summary: "A cache can be reached without TLS",
        remedy: "Enable security.tls, without allowPlaintext.",
        examples: Spec("{replicas: 1}", "{security: {tls: {enabled: true, certificateSecretRef: {name: cache-tls}}}}"),
    }

    /// `guardrails.requireNetworkPolicy` demands that `security.networkPolicy` is enabled.
    REQUIRE_NETWORK_POLICY = Guardrail("{requireNetworkPolicy: true}") "require-network-policy" {
        summary: "A cache has no network policy",
        remedy: "Enable security.networkPolicy, and list the clients in allowedSources.",
        examples: Spec("{replicas: 1}", "{security: {networkPolicy: {enabled: true, allowedSources: [{podSelector: {}}]}}}"),
    }

    /// `guardrails.requireMemoryLimit` demands a memory limit on the memcached container.
    REQUIRE_MEMORY_LIMIT = Guardrail("{requireMemoryLimit: true}") "require-memory-limit" {
        summary: "A cache has no memory limit",
        remedy: "Set resources.limits.memory.",
        examples: Spec("{replicas: 1}", "{resources: {limits: {memory: 128Mi}}}"),
    }
}

pub(super) fn check(cache: &View, guardrails: &Guardrails, report: &mut Report) {
    if *guardrails == Guardrails::default() {
        return;
    }
    check_images(cache, guardrails, report);
    check_size(cache, guardrails, report);
    if guardrails.require_tls {
        check_tls(cache, report);
    }
    let policy = cache.spec.at("security.networkPolicy.enabled");
    if guardrails.require_network_policy && !policy.is_true() {
        report
            .required(
                &REQUIRE_NETWORK_POLICY,
                &policy,
                "this cluster requires a network policy",
            )
            .offer(true.into());
    }
}

fn check_images(cache: &View, guardrails: &Guardrails, report: &mut Report) {
    let allowed = &guardrails.allowed_registries;
    let exporter = cache
        .server
        .features
        .exporter
        .then_some("monitoring.exporterImage");
    for field in ["image"]
        .into_iter()
        .chain(exporter)
        .map(|path| cache.spec.at(path))
    {
        let Some(image) = field.text().and_then(|text| Image::parse(text).ok()) else {
            continue;
        };
        if !allowed.is_empty() && !allowed.iter().any(|prefix| image.is_under(prefix)) {
            report.invalid(
                &ALLOWED_REGISTRIES,
                &field,
                &format!("this cluster takes images only from {}", allowed.join(", ")),
            );
        }
        if guardrails.require_pinned_images && image.digest.is_none() {
            report.invalid(&PINNED_IMAGES, &field, "this cluster requires a digest");
        }
    }
}

fn check_size(cache: &View, guardrails: &Guardrails, report: &mut Report) {
    let (field, limit) = (cache.most_pods(), cache.spec.at("resources.limits.memory"));
    if let (Some(pods), Some(cap)) = (field.int(), guardrails.max_replicas)
        && pods > cap.into()
    {
        let finding = report.invalid(
            &MAX_REPLICAS,
            &field,
            &format!("this cluster allows {cap} pods at most"),
        );
        finding.offer(cap.into()).subject = Subject::Amount(pods);
    }

    let Some(budget) = MemoryBudget::of(cache) else {
        return;
    };
    if guardrails.require_memory_limit && (!limit.is_set() || budget.limit == Some(0)) {
        let recommended = Quantity::binary(budget.cache + budget.recommended_overhead);
        report
            .required(
                &REQUIRE_MEMORY_LIMIT,
                &limit,
                "this cluster requires a memory limit",
            )
            .offer(recommended.to_string().into());
    }
    let cap = guardrails
        .max_total_memory
        .as_ref()
        .and_then(|cap| cap.parse::<Quantity>().ok());
    if let (Some(pods), Some(cap)) = (field.int(), cap) {
        let each = budget.cache.max(budget.limit.unwrap_or(0));
        let total = each.saturating_mul(pods);
        if Quantity::binary(total) > cap {
            let (each, sum) = (Quantity::binary(each), Quantity::binary(total));
            let detail =
                format!("{pods} pods of {each} take {sum}, and this cluster allows {cap} at most");
            report.invalid(&MAX_TOTAL_MEMORY, &field, &detail).subject = Subject::Amount(total);
        }
    }
}

fn check_tls(cache: &View, report: &mut Report) {
    let (server, tls) = (&cache.server, cache.spec.at("security.tls"));
    let plaintext = server
        .sound_listeners()
        .find(|listener| listener.is_public() && listener.transport == Transport::Plaintext);
    let opening = plaintext
        .and_then(|listener| listener.source)
        .or(server.udp());
    if !server.features.tls {
        report.required(
            &REQUIRE_TLS,
            &tls.get("enabled"),
            "this cluster requires TLS",
        );
    } else if server.features.plaintext {
        report
            .forbidden(
                &REQUIRE_TLS,
                &tls.get("allowPlaintext"),
                "this cluster requires TLS on every port",
            )
            .offer_to_remove();
    } else if opening.is_some() {
        report.invalid(
            &REQUIRE_TLS,
            &source(cache, &[opening]),
            "this cluster requires TLS on every port",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Trial, trial};

    const fn under(settings: &'static str) -> Trial {
        Trial {
            settings,
            ..trial("$", "spec")
        }
    }

    #[test]
    fn a_registry_matches_whole_parts_of_the_name() {
        let spec =
            under("{guardrails: {allowedRegistries: [docker.io/library, registry.example/team/]}}");
        spec.accepts("{}");
        spec.accepts("{image: registry.example/team/cache}");
        for image in [
            "registry.example/teammate/cache",
            "registry.example.org/team/cache",
            "bitnami/memcached",
        ] {
            spec.finds(
                &format!("{{image: {image}}}"),
                &ALLOWED_REGISTRIES,
                ".image",
            );
        }
        spec.finds(
            "{monitoring: {enabled: true}}",
            &ALLOWED_REGISTRIES,
            ".monitoring.exporterImage",
        );
    }

    #[test]
    fn docker_hub_may_be_spelled_as_in_an_image() {
        for spec in [
            under("{guardrails: {allowedRegistries: [index.docker.io/library]}}"),
            under("{guardrails: {allowedRegistries: [docker.io/memcached]}}"),
        ] {
            spec.accepts("{}");
            spec.finds("{image: bitnami/memcached}", &ALLOWED_REGISTRIES, ".image");
        }
    }

    #[test]
    fn caps_see_through_autoscaling_and_extra_arguments() {
        let autoscaled =
            "{resources: {requests: {cpu: 1}}, autoscaling: {enabled: true, maxReplicas: 17}}";
        under("{guardrails: {maxReplicas: 16}}").finds(
            autoscaled,
            &MAX_REPLICAS,
            ".autoscaling.maxReplicas",
        );
        let memory = under("{guardrails: {maxTotalMemory: 1Gi}}");
        memory.finds(autoscaled, &MAX_TOTAL_MEMORY, ".autoscaling.maxReplicas");
        memory.finds(
            "{memcached: {extraArgs: [-m1025]}}",
            &MAX_TOTAL_MEMORY,
            ".replicas",
        );
        memory.finds(
            "{resources: {limits: {memory: 2Gi}}}",
            &MAX_TOTAL_MEMORY,
            ".replicas",
        );
    }

    #[test]
    fn required_tls_leaves_no_plaintext_port() {
        let spec = under("{guardrails: {requireTls: true}}");
        let tls = "enabled: true, certificateSecretRef: {name: a}";
        spec.accepts(&format!(
            "{{monitoring: {{enabled: true}}, security: {{tls: {{{tls}}}}}}}"
        ));
        spec.finds(
            &format!("{{security: {{tls: {{{tls}, allowPlaintext: true}}}}}}"),
            &REQUIRE_TLS,
            ".security.tls.allowPlaintext",
        );
        let own = format!(
            "{{memcached: {{extraArgs: ['-lnotls:*,*:11212']}}, security: {{tls: {{{tls}}}}}}}"
        );
        assert_eq!(spec.findings(&own).last().unwrap().rule, REQUIRE_TLS.id);
    }
}
