//! The rules of a `MemcachedHealthCheck`.

use std::time::Duration;

use super::disruption::{Share, share};
use super::shape::check_limits;
use super::{Report, rules, selectors};
use crate::resource::memcached::MAX_REPLICAS;
use crate::schema::Node;
use crate::syntax::{duration, is_digits};

rules! {
    /// The check could never find a pod, or the condition that it is to watch.
    HEALTH_CHECK_TARGET = Fatal "health-check-target" {
        summary: "A health check's cache name, selector or condition type is invalid",
        remedy: "Change the value as the message says.",
        examples: Check("{memcachedName: shop/cache}", "{memcachedName: cache}"),
    }

    /// A timeout is a number with a unit: h, m, s or ms. `podStartupTimeout` is 0 for no limit, or
    /// else at least 30s, since a shorter one would evict pods that are only pulling their image.
    HEALTH_CHECK_TIMEOUT = Fatal "health-check-timeout" {
        summary: "A health check's timeout is invalid",
        remedy: "Write it with a unit, as in 300s or 5m.",
        examples: Check(
            "{memcachedName: cache, unhealthyConditions: [{type: Ready, status: Unknown, timeout: 300}]}",
            "{memcachedName: cache, unhealthyConditions: [{type: Ready, status: Unknown, timeout: 300s}]}",
        ),
    }

    /// `maxUnhealthy` is a number that isn't negative, or a whole percentage up to 100%.
    MAX_UNHEALTHY = Fatal "max-unhealthy" {
        summary: "maxUnhealthy is neither a count nor a percentage",
        remedy: "Write a number without quotes, or a percentage such as 40%.",
        examples: Check("{memcachedName: cache, maxUnhealthy: 140%}", "{memcachedName: cache, maxUnhealthy: 40%}"),
    }

    /// A pod is evicted only while no more than `maxUnhealthy` are unhealthy, itself included.
    /// Percentages round down, so below 2% not even 64 replicas allow one.
    NEVER_REMEDIATES = Warning "never-remediates" {
        summary: "maxUnhealthy never allows an eviction",
        remedy: "Raise maxUnhealthy. The annotation memcached.c5c3.io/paused stops a check for a while.",
        examples: Check("{memcachedName: cache, maxUnhealthy: 1%}", "{memcachedName: cache, maxUnhealthy: 1}"),
    }

    /// Every healthy node and pod has this condition, so the check would evict pods for being well.
    HEALTHY_CONDITION = Warning "healthy-condition" {
        summary: "A healthy state is listed as unhealthy",
        remedy: "List the status that means trouble.",
        examples: Check(
            "{memcachedName: cache, unhealthyConditions: [{type: Ready, status: 'True', timeout: 5m}]}",
            "{memcachedName: cache, unhealthyConditions: [{type: Ready, status: 'False', timeout: 5m}]}",
        ),
    }
}

pub(super) fn check(spec: &Node, report: &mut Report) {
    check_limits(&HEALTH_CHECK_TARGET, spec, report);
    selectors::check_expressions(&HEALTH_CHECK_TARGET, &spec.get("selector"), report);

    let most = spec.get("maxUnhealthy");
    let allowed = match share(&MAX_UNHEALTHY, &most, report) {
        Some(Share::Count(count)) => Some(count),
        Some(Share::Percent(percent)) => Some(MAX_REPLICAS * percent / 100),
        None => None,
    };
    if allowed == Some(0) {
        report
            .warn(
                &NEVER_REMEDIATES,
                &most,
                "this never allows an eviction; raise it",
            )
            .offer(1.into());
    }

    for condition in spec
        .get("unhealthyConditions")
        .items()
        .chain(spec.get("unhealthyPodConditions").items())
    {
        timeout(&condition.get("timeout"), report);
        let status = condition.get("status");
        if let (Some("Ready" | "ContainersReady" | "PodScheduled" | "Initialized"), Some("True"))
        | (
            Some(
                "MemoryPressure" | "DiskPressure" | "PIDPressure" | "NetworkUnavailable"
                | "KernelDeadlock",
            ),
            Some("False"),
        ) = (condition.get("type").text(), status.text())
        {
            report.warn(
                &HEALTHY_CONDITION,
                &status,
                "this is the healthy status, so healthy pods would be evicted; reverse it",
            );
        }
    }

    let startup = spec.get("podStartupTimeout");
    if timeout(&startup, report)
        .is_some_and(|limit| !limit.is_zero() && limit < Duration::from_secs(30))
    {
        report
            .invalid(
                &HEALTH_CHECK_TIMEOUT,
                &startup,
                "must be at least 30s, or 0 for no limit",
            )
            .offer("30s".into());
    }
}

fn timeout(field: &Node, report: &mut Report) -> Option<Duration> {
    let text = field
        .text()
        .map(str::to_owned)
        .or_else(|| field.int().map(|number| number.to_string()))?;
    let parsed = duration::go::parse(&text);
    if parsed.is_none() {
        let finding = report.invalid(
            &HEALTH_CHECK_TIMEOUT,
            field,
            "must be a duration with a unit, such as 300s or 5m",
        );
        if is_digits(&text) {
            finding.offer(format!("{text}s").into());
        }
    }
    parsed
}

#[cfg(test)]
mod tests {
    use super::super::shape::{REQUIRED_FIELD, WRONG_TYPE};
    use super::*;
    use crate::testing::{Trial, manifest, trial};
    use crate::{HealthCheck, Kind, Settings};

    const KIND: Kind = Kind::MemcachedHealthCheck;
    const CHECK: Trial = Trial {
        kind: KIND,
        ..trial("{memcachedName: cache, $}", "spec")
    };

    #[test]
    fn the_usual_slips_are_caught() {
        CHECK.accepts("podStartupTimeout: 0, maxUnhealthy: 2%");
        CHECK.finds(
            "podStartupTimeout: 29s",
            &HEALTH_CHECK_TIMEOUT,
            ".podStartupTimeout",
        );
        CHECK.finds("maxUnhealthy: 0", &NEVER_REMEDIATES, ".maxUnhealthy");
        CHECK.finds(
            "unhealthyPodConditions: [{type: Ready, status: Unknown}]",
            &REQUIRED_FIELD,
            ".unhealthyPodConditions[0].timeout",
        );

        let condition = |status| {
            format!("unhealthyConditions: [{{type: Ready, status: {status}, timeout: 1m}}]")
        };
        CHECK.finds(
            &condition("False"),
            &WRONG_TYPE,
            ".unhealthyConditions[0].status",
        );
        CHECK.fixes(&condition("False"), &condition("'False'"));
    }

    #[test]
    fn defaults_reach_the_typed_spec() {
        let check = HealthCheck::new(
            &manifest(KIND, "{memcachedName: cache}"),
            &Settings::default(),
        )
        .unwrap();
        let conditions: Vec<_> = check
            .spec()
            .unhealthy_conditions
            .iter()
            .map(|it| (it.status.as_str(), it.timeout.as_secs()))
            .collect();
        assert_eq!(conditions, [("Unknown", 60), ("False", 60)]);
        assert_eq!(check.spec().pod_startup_timeout, Duration::from_secs(600));
    }
}
