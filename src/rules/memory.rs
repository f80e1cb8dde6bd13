//! The container's memory limit against what memcached will use.

use quantity_parser::Quantity;

use super::{Report, rules};
use crate::memcached::MIB;
use crate::schema::Node;
use crate::view::View;
use crate::{Edit, Fix, MemoryBudget};

rules! {
    /// `maxMemoryMB` limits only the items. Below that plus 32Mi, the kernel kills the container as
    /// soon as the cache fills. A `-m` in `extraArgs` counts in place of the field.
    MEMORY_LIMIT = Error "memory-limit" {
        summary: "The memory limit is too small for the cache",
        remedy: "Raise the limit, or lower maxMemoryMB.",
        examples: Spec("{resources: {limits: {memory: 64Mi}}}", "{resources: {limits: {memory: 128Mi}}}"),
    }

    /// Under load memcached was measured at up to 100Mi above its cache. Leave 32Mi, plus an eighth
    /// of the cache, plus 5Ki for each connection (18Ki with TLS), and never less than 64Mi.
    MEMORY_HEADROOM = Warning "memory-headroom" {
        summary: "The memory limit leaves little room above the cache",
        remedy: "Raise the limit, or lower maxMemoryMB.",
        examples: Spec("{resources: {limits: {memory: 96Mi}}}", "{resources: {limits: {memory: 128Mi}}}"),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    check_server(cache, report);
    if cache.server.features.exporter {
        // A limit of zero is no limit.
        let field = cache.spec.at("monitoring.exporterResources.limits.memory");
        if field
            .quantity()
            .is_some_and(|limit| (1..MIB).contains(&limit.value()))
        {
            let finding =
                report.invalid(&MEMORY_LIMIT, &field, "no process starts in less than 1Mi");
            finding.help("Raise the limit. Mebibytes are written Mi.".to_owned());
        }
    }
}

fn check_server(cache: &View, report: &mut Report) {
    let field = cache.spec.at("resources.limits.memory");
    let Some((limit, budget)) = field
        .quantity()
        .and_then(|limit| Some((limit, MemoryBudget::of(cache)?)))
    else {
        return;
    };
    let minimum = Quantity::binary(budget.cache + budget.minimum_overhead);
    let recommended = Quantity::binary(budget.cache + budget.recommended_overhead);
    if limit >= recommended {
        return;
    }

    let is_overridden = cache
        .server
        .last("memory-limit")
        .is_some_and(|setting| setting.item.is_some());
    let source = if is_overridden {
        "extraArgs -m"
    } else {
        "maxMemoryMB"
    };
    let (size, overhead) = (budget.cache / MIB, budget.minimum_overhead / MIB);
    let finding = if limit < minimum {
        let detail = format!(
            "memory limit must be at least {minimum} ({source}={size}Mi + {overhead}Mi overhead)"
        );
        report.invalid_as(&MEMORY_LIMIT, &field, &limit.to_string().into(), &detail)
    } else {
        let room = (limit.value() - budget.cache) / MIB;
        // The canonical form of 1.1Gi is in thousandths of a byte.
        let limit = field
            .text()
            .map_or_else(|| limit.to_string(), str::to_owned);
        let detail = format!(
            "{limit} leaves {room}Mi above the cache, which a busy server outgrows; raise it to {recommended}"
        );
        report.warn(&MEMORY_HEADROOM, &field, &detail)
    };
    finding.help(format!(
        "Raise the limit to {recommended}, or lower {source}."
    ));
    let request = cache.spec.at("resources.requests.memory");
    if request.quantity() == Some(limit) {
        // The author reserves all of the container's memory on its node.
        let raise = |field: &Node| Edit::Set {
            path: field.path(),
            value: recommended.to_string().into(),
        };
        finding.fixes.push(Fix {
            title: format!("Set the memory limit and request to \"{recommended}\""),
            safe: false,
            edits: vec![raise(&field), raise(&request)],
        });
    } else {
        finding.offer(recommended.to_string().into());
    }
    if let Some(number) = field.raw_text().and_then(|text| text.strip_suffix('m')) {
        finding
            .help(format!(
                "In Kubernetes, m means a thousandth of a byte. Write {number}Mi."
            ))
            .offer(format!("{number}Mi").into());
    }

    let size_field = cache.spec.at("memcached.maxMemoryMB");
    let fitting = budget.largest_size(cache, limit.value()).into();
    if !is_overridden && size_field.shape().admits(&fitting) {
        finding.offer_at(size_field.path(), fitting);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cache, trial, yaml};

    #[test]
    fn the_limit_is_judged_at_its_boundaries() {
        let limit = trial(
            "{memcached: {maxMemoryMB: 992}, resources: {limits: {memory: $}}}",
            "spec.resources.limits.memory",
        );
        let message = limit.finds("1073741823", &MEMORY_LIMIT, "").message;
        assert!(
            message.ends_with("must be at least 1Gi (maxMemoryMB=992Mi + 32Mi overhead)"),
            "{message}"
        );
        limit.finds("1Gi", &MEMORY_HEADROOM, "");
        let warning = limit.finds("1.1Gi", &MEMORY_HEADROOM, "");
        assert!(
            warning.detail().starts_with("1.1Gi leaves 134Mi"),
            "{warning:?}"
        );
        assert_eq!(
            limit.finds("1152Mi", &MEMORY_HEADROOM, "").help,
            "Raise the limit to 1153Mi, or lower maxMemoryMB."
        );
        limit.accepts("1153Mi");
    }

    #[test]
    fn the_offered_cache_size_is_the_largest_that_fits() {
        let size = trial(
            "{memcached: {maxMemoryMB: $}, resources: {limits: {memory: 640Mi}}}",
            "spec.resources.limits.memory",
        );
        size.accepts("536");
        size.finds("537", &MEMORY_HEADROOM, "");
        for given in ["1024", "4096", "65536"] {
            let fixes = size.finds(given, &MEMORY_LIMIT, "").fixes;
            assert_eq!(fixes[1].title, "Set maxMemoryMB to 536", "{given}");
        }
    }

    #[test]
    fn only_a_request_that_equals_the_limit_is_raised_with_it() {
        let spec = "{resources: {limits: {memory: 64Mi}, requests: {memory: $}}}";
        let request = trial(spec, "spec.resources.limits.memory");
        for (given, expected) in [("32Mi", "32Mi"), ("65536Ki", "128Mi")] {
            let mut object = cache(&spec.replace('$', given));
            for edit in &request.finds(given, &MEMORY_LIMIT, "").fixes[0].edits {
                edit.apply(&mut object);
            }
            let expected = spec.replace("64Mi", "128Mi").replace('$', expected);
            assert_eq!(object["spec"], yaml(&expected));
        }
    }

    #[test]
    fn the_exporter_needs_memory_too() {
        let limit = trial(
            "{monitoring: {enabled: true, exporterResources: {limits: {memory: $}}}}",
            "spec.monitoring.exporterResources.limits.memory",
        );
        limit.accepts("64Mi");
        limit.finds("64m", &MEMORY_LIMIT, "");
    }

    #[test]
    fn extra_arguments_override_the_fields() {
        let memcached = trial(
            "{memcached: $, resources: {limits: {memory: 128Mi}}}",
            "spec.resources.limits.memory",
        );
        memcached.accepts("{maxMemoryMB: 4096, extraArgs: [-m64]}");
        memcached.finds("{extraArgs: [--memory-limit=128]}", &MEMORY_LIMIT, "");
        memcached.finds("{extraArgs: [-c, '20000']}", &MEMORY_HEADROOM, "");
    }
}
