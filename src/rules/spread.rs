//! Topology spread constraints.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::metadata::TEMPLATE_HASH_LABEL;
use super::shape::check_limits;
use super::{Report, rules, scheduling, selectors};
use crate::Edit;
use crate::resource::{INSTANCE_LABEL, NAME_LABEL};
use crate::schema::Node;
use crate::selector::{Requirement, requirements};
use crate::syntax::names;
use crate::view::View;

rules! {
    /// The API server refuses a skew below one, a missing topology key, `minDomains` without
    /// DoNotSchedule, an invalid selector, and two constraints with the same key and action.
    SPREAD_CONSTRAINT = Fatal "spread-constraint" {
        summary: "A spread constraint is invalid",
        remedy: "Change the constraint as the message says.",
        examples: Spec(
            "{highAvailability: {topologySpreadConstraints: [{maxSkew: 0, topologyKey: topology.kubernetes.io/zone,
              whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app.kubernetes.io/instance: cache}}}]}}",
            "{highAvailability: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
              whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app.kubernetes.io/instance: cache}}}]}}",
        ),
    }

    /// The scheduler spreads only the pods that `labelSelector` selects. If it misses this cache's
    /// pods, or is absent, they can all land in one zone.
    SPREAD_SELECTS_NOTHING = Warning "spread-selects-nothing" {
        summary: "A spread constraint doesn't select the cache's pods",
        remedy: "Select the label app.kubernetes.io/instance, with the cache's name.",
        examples: Spec(
            "{highAvailability: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
              whenUnsatisfiable: DoNotSchedule}]}}",
            "{highAvailability: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
              whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app.kubernetes.io/instance: cache}}}]}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let constraints = cache.spec.at("highAvailability.topologySpreadConstraints");
    if constraints.len() == 0 {
        return;
    }
    let (labels, mut seen) = (cache.pod_labels(), BTreeSet::new());
    for constraint in constraints.items() {
        let before = report.findings().len();
        check_constraint(&constraint, report);
        check_label_keys(&constraint, &labels, report);
        if let (Some(key), Some(action)) = (
            constraint.get("topologyKey").text(),
            constraint.get("whenUnsatisfiable").text(),
        ) && !seen.insert(format!("{key}, {action}"))
        {
            report
                .duplicate(&SPREAD_CONSTRAINT, &constraint, &format!("{key}, {action}"))
                .offer_to_remove();
        }

        let selector = constraint.get("labelSelector");
        if report.findings().len() == before && !may_select(&selector, &labels) {
            let detail = format!(
                "it selects none of the cache's pods, so they aren't spread; select {INSTANCE_LABEL}"
            );
            let own =
                json!({"matchLabels": {NAME_LABEL.0: NAME_LABEL.1, INSTANCE_LABEL: cache.name}});
            let edit = Edit::Set {
                path: selector.path(),
                value: own,
            };
            report
                .warn(&SPREAD_SELECTS_NOTHING, &selector, &detail)
                .fix(false, "Select the cache's pods".to_owned(), edit);
        }
    }
}

/// The template's hash isn't known yet, so it may be whatever the selector wants.
fn may_select(selector: &Node, labels: &BTreeMap<&str, &str>) -> bool {
    let holds = |wanted: Requirement| {
        wanted.key == TEMPLATE_HASH_LABEL || wanted.is_met_by(labels.get(wanted.key).copied())
    };
    selector
        .raw()
        .is_some_and(|selector| requirements(selector).all(holds))
}

fn check_constraint(constraint: &Node, report: &mut Report) {
    check_limits(&SPREAD_CONSTRAINT, constraint, report);
    selectors::check_expressions(&SPREAD_CONSTRAINT, &constraint.get("labelSelector"), report);
    let (key, domains) = (constraint.get("topologyKey"), constraint.get("minDomains"));
    let action = constraint.get("whenUnsatisfiable").text();
    match key.text() {
        Some("") => {
            report.required(
                &SPREAD_CONSTRAINT,
                &key,
                "it must name a label of the nodes",
            );
        }
        Some(text) if !names::LABEL_KEY.accepts(text) => {
            scheduling::never_matches(
                &key,
                "no node can have this label",
                action == Some("DoNotSchedule"),
                report,
            );
        }
        _ => {}
    }
    if domains.is_set() && action == Some("ScheduleAnyway") {
        report
            .forbidden(
                &SPREAD_CONSTRAINT,
                &domains,
                "this needs whenUnsatisfiable: DoNotSchedule",
            )
            .offer_to_remove();
    }
}

/// Kubernetes adds each of `matchLabelKeys` that the pod has to the selector, and then refuses a
/// selector that has such a key twice.
fn check_label_keys(constraint: &Node, labels: &BTreeMap<&str, &str>, report: &mut Report) {
    let (keys, selector) = (
        constraint.get("matchLabelKeys"),
        constraint.get("labelSelector"),
    );
    if keys.len() > 0 && !selector.is_set() {
        report.forbidden(&SPREAD_CONSTRAINT, &keys, "this needs a labelSelector");
    }
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for wanted in selector.raw().into_iter().flat_map(requirements) {
        *uses.entry(wanted.key).or_default() += 1;
    }
    for key in keys.items() {
        let Some(text) = key.text() else { continue };
        let count = uses.entry(text).or_default();
        *count += usize::from(labels.contains_key(text) || text == TEMPLATE_HASH_LABEL);
        if *count > 1 {
            report
                .invalid(
                    &SPREAD_CONSTRAINT,
                    &key,
                    "the selector has this key already",
                )
                .offer_to_remove();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Trial, trial};

    const CONSTRAINT: Trial = trial(
        "{podLabels: {team: a}, highAvailability: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, $}]}}",
        "spec.highAvailability.topologySpreadConstraints",
    );

    #[test]
    fn constraints_follow_the_api_server() {
        CONSTRAINT.accepts(
            "labelSelector: {}, matchLabelKeys: [pod-template-hash], nodeTaintsPolicy: Honor",
        );
        for (bad, path) in [
            ("labelSelector: {}, minDomains: 2", "[0].minDomains"),
            (
                "labelSelector: {}, nodeTaintsPolicy: Always",
                "[0].nodeTaintsPolicy",
            ),
            ("matchLabelKeys: [a]", "[0].matchLabelKeys"),
            (
                "labelSelector: {matchLabels: {team: a}}, matchLabelKeys: [team]",
                "[0].matchLabelKeys[0]",
            ),
            (
                "labelSelector: {matchExpressions: [{key: a, operator: In}]}",
                "[0].labelSelector.matchExpressions[0].values",
            ),
            (
                "labelSelector: {}}, {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway",
                "[1]",
            ),
        ] {
            CONSTRAINT.finds(bad, &SPREAD_CONSTRAINT, path);
        }
    }

    #[test]
    fn the_selector_must_match_the_pods() {
        CONSTRAINT.accepts("labelSelector: {matchLabels: {team: a}, matchExpressions: [{key: tier, operator: NotIn, values: [web]}]}");
        for selector in [
            "{matchLabels: {app: memcached}}",
            "{matchExpressions: [{key: team, operator: In, values: [b]}]}",
        ] {
            CONSTRAINT.finds(
                &format!("labelSelector: {selector}"),
                &SPREAD_SELECTS_NOTHING,
                "[0].labelSelector",
            );
        }
    }
}
