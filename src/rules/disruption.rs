//! The disruption budget and graceful shutdown.

use super::{Report, rules};
use crate::schema::Node;
use crate::syntax::{is_digits, percentage};
use crate::view::View;
use crate::{Edit, Fix, Rule};

rules! {
    /// The API server refuses a budget with both fields, and one with neither says nothing.
    BUDGET_FIELDS = Fatal "budget-fields" {
        summary: "A budget needs exactly one of minAvailable and maxUnavailable",
        remedy: "Set one of the two. maxUnavailable: 1 suits most caches.",
        examples: Spec(
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true}}}",
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, maxUnavailable: 1}}}",
        ),
    }

    /// The API server takes a number that isn't negative, or a whole percentage up to 100%.
    BUDGET_VALUE = Fatal "budget-value" {
        summary: "A budget's value is neither a count nor a percentage",
        remedy: "Write a number without quotes, or a percentage such as 50%.",
        examples: Spec(
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 150%}}}",
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 50%}}}",
        ),
    }

    /// If every pod must stay, none can be evicted, and each drain of their nodes hangs.
    BUDGET_MIN_AVAILABLE = Error "budget-min-available" {
        summary: "minAvailable is not below replicas",
        remedy: "Lower minAvailable, or add a replica.",
        examples: Spec(
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 3}}}",
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 2}}}",
        ),
    }

    /// Percentages round up, so 70% of three pods is all three. With autoscaling, the budget is
    /// judged at `minReplicas`, where an idle cache sits.
    BUDGET_BLOCKS_DRAINS = Warning "budget-blocks-drains" {
        summary: "The budget never allows an eviction",
        remedy: "Use maxUnavailable: 1, or add replicas.",
        examples: Spec(
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 70%}}}",
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 60%}}}",
        ),
    }

    /// The delay counts against the grace period, so memcached would be killed before it is asked to
    /// stop.
    GRACE_PERIOD = Error "grace-period" {
        summary: "The grace period doesn't outlast the shutdown delay",
        remedy: "Raise terminationGracePeriodSeconds, or lower preStopDelaySeconds.",
        examples: Spec(
            "{highAvailability: {gracefulShutdown: {enabled: true, preStopDelaySeconds: 30}}}",
            "{highAvailability: {gracefulShutdown: {enabled: true, preStopDelaySeconds: 10}}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let availability = cache.spec.get("highAvailability");
    if let Some(budget) = availability.get("podDisruptionBudget").if_enabled() {
        check_budget(cache, &budget, report);
    }
    let Some(shutdown) = availability.get("gracefulShutdown").if_enabled() else {
        return;
    };
    let field = shutdown.get("terminationGracePeriodSeconds");
    if let (Some(grace), Some(delay)) = (field.int(), shutdown.get("preStopDelaySeconds").int())
        && grace <= delay
    {
        let detail = format!(
            "terminationGracePeriodSeconds ({grace}) must exceed preStopDelaySeconds ({delay})"
        );
        report
            .invalid(&GRACE_PERIOD, &field, &detail)
            .offer((delay + 20).into());
    }
}

/// A number of pods, or a share of them.
#[derive(Clone, Copy)]
pub(super) enum Share {
    Count(i64),
    Percent(i64),
}

/// Reads a count or a percentage, and reports anything else as `rule`.
pub(super) fn share(rule: &'static Rule, field: &Node, report: &mut Report) -> Option<Share> {
    let complaint = match (field.int(), field.text().map(percentage)) {
        (Some(count @ 0..), _) => return Some(Share::Count(count)),
        (_, Some(Some(percent @ ..=100))) => return Some(Share::Percent(percent)),
        (None, None) => return None,
        (Some(_), _) => "must not be negative",
        (_, Some(Some(_))) => "must not be above 100%",
        (_, Some(None)) => "must be a number without quotes, or a whole percentage such as 50%",
    };
    let finding = report.invalid(rule, field, complaint);
    if let Some(count) = field
        .text()
        .filter(|text| is_digits(text))
        .and_then(|text| text.parse::<i32>().ok())
    {
        finding.correct_to(count.into());
    }
    None
}

fn check_budget(cache: &View, budget: &Node, report: &mut Report) {
    let (min, max) = (budget.get("minAvailable"), budget.get("maxUnavailable"));
    let shares = (
        share(&BUDGET_VALUE, &min, report),
        share(&BUDGET_VALUE, &max, report),
    );
    if min.is_set() && max.is_set() {
        let detail = "set minAvailable or maxUnavailable, and not both";
        report
            .invalid(&BUDGET_FIELDS, budget, detail)
            .offer_removal(min.path())
            .offer_removal(max.path());
        return;
    } else if !min.is_set() && !max.is_set() {
        let detail = "an enabled budget needs minAvailable or maxUnavailable";
        report
            .required(&BUDGET_FIELDS, budget, detail)
            .offer_at(max.path(), 1.into());
    }

    let fewest = cache.spec.at("autoscaling.minReplicas");
    let pods = match cache.is_autoscaled() {
        true if !fewest.is_set() => Some(1),
        true => fewest.int(),
        false => cache.spec.get("replicas").int(),
    };
    let Some(pods) = pods else { return };
    let (field, staying) = match shares {
        (Some(Share::Count(count)), _) if !cache.is_autoscaled() && count >= pods => {
            let detail = format!("minAvailable ({count}) must be less than replicas ({pods})");
            let finding = report.invalid(&BUDGET_MIN_AVAILABLE, &min, &detail);
            finding.fixes.push(allow_one(&min, &max));
            return;
        }
        (Some(Share::Count(count)), _) => (&min, count),
        (Some(Share::Percent(percent)), _) => (&min, (pods * percent + 99) / 100),
        (_, Some(Share::Count(0) | Share::Percent(0))) => (&max, pods),
        _ => return,
    };
    if pods > 0 && staying >= pods {
        let when = if cache.is_autoscaled() {
            "at minReplicas"
        } else {
            "in all"
        };
        let detail = format!(
            "it keeps {staying} pods, and there are {pods} {when}, which blocks node drains; use maxUnavailable: 1"
        );
        report
            .warn(&BUDGET_BLOCKS_DRAINS, field, &detail)
            .fixes
            .push(allow_one(&min, &max));
    }
}

fn allow_one(min: &Node, max: &Node) -> Fix {
    let removal = min.is_set().then(|| Edit::Remove { path: min.path() });
    let edits = removal
        .into_iter()
        .chain([Edit::Set {
            path: max.path(),
            value: 1.into(),
        }])
        .collect();
    Fix {
        title: "Use maxUnavailable: 1".to_owned(),
        safe: false,
        edits,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    const AT: &str = "spec.highAvailability.podDisruptionBudget";

    #[test]
    fn a_budget_must_let_one_pod_go() {
        let budget = trial(
            "{replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, $}}}",
            AT,
        );
        for good in [
            "minAvailable: 0",
            "minAvailable: 66%",
            "maxUnavailable: 1%",
            "maxUnavailable: 9",
        ] {
            budget.accepts(good);
        }
        for (bad, rule, path) in [
            ("minAvailable: -1", &BUDGET_VALUE, ".minAvailable"),
            ("maxUnavailable: 1.5%", &BUDGET_VALUE, ".maxUnavailable"),
            ("minAvailable: 4", &BUDGET_MIN_AVAILABLE, ".minAvailable"),
            ("minAvailable: 67%", &BUDGET_BLOCKS_DRAINS, ".minAvailable"),
            (
                "maxUnavailable: 0%",
                &BUDGET_BLOCKS_DRAINS,
                ".maxUnavailable",
            ),
        ] {
            budget.finds(bad, rule, path);
        }
        budget.fixes("minAvailable: '2'", "minAvailable: 2");
    }

    #[test]
    fn an_autoscaled_cache_is_judged_at_its_smallest() {
        let minimum = trial(
            "{resources: {requests: {cpu: 1}}, autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 9},
              highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: $}}}",
            AT,
        );
        minimum.accepts("1");
        minimum.finds("2", &BUDGET_BLOCKS_DRAINS, ".minAvailable");
    }

    #[test]
    fn disabled_sections_are_not_checked() {
        trial("{highAvailability: $}", "").accepts(
            "{podDisruptionBudget: {minAvailable: x}, gracefulShutdown: {preStopDelaySeconds: 99}}",
        );
    }
}
