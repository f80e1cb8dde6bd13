//! Which nodes a pod may run on.

use super::shape::check_limits;
use super::{Report, metadata, rules, selectors};
use crate::schema::Node;
use crate::syntax::names;
use crate::view::View;

rules! {
    /// Exists takes no value, only Exists can do without a key, and only NoExecute takes
    /// `tolerationSeconds`. The API server refuses any other toleration.
    TOLERATION = Fatal "toleration" {
        summary: "A toleration is invalid",
        remedy: "Give a key and a value with Equal, or no value with Exists.",
        examples: Spec("{tolerations: [{key: cache, operator: Exists, value: 'true'}]}", "{tolerations: [{key: cache, operator: Exists}]}"),
    }

    /// The API server refuses a term with an invalid key, operator or value, and a weight outside 1
    /// to 100.
    NODE_AFFINITY = Fatal "node-affinity" {
        summary: "A node affinity is invalid",
        remedy: "Change the term as the message says.",
        examples: Spec(
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In}]}]}}}",
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [cache]}]}]}}}",
        ),
    }

    /// The API server refuses a pod whose PriorityClass has a name that none can have.
    PRIORITY_CLASS = Fatal "priority-class" {
        summary: "The PriorityClass's name is invalid",
        remedy: "Use a name from `kubectl get priorityclass`.",
        examples: Spec("{priorityClassName: High}", "{priorityClassName: high}"),
    }

    /// The API server accepts this requirement, but no node of any cluster can meet it, so the pods
    /// stay Pending.
    UNSCHEDULABLE = Fatal "unschedulable" {
        summary: "No node can ever satisfy a requirement",
        remedy: "Correct or remove the requirement.",
        examples: Spec(
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: [many]}]}]}}}",
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}]}}}",
        ),
    }

    /// No node can match this preference or this one of several terms, so it does nothing.
    MATCHES_NO_NODE = Warning "matches-no-node" {
        summary: "A scheduling term can never match",
        remedy: "Correct or remove the term.",
        examples: Spec(
            "{nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}",
            "{nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    check_limits(&metadata::LABELS, &cache.spec.get("nodeSelector"), report);
    check_priority_class(&cache.spec.get("priorityClassName"), report);
    cache
        .spec
        .get("tolerations")
        .items()
        .for_each(|toleration| check_toleration(&toleration, report));
    let affinity = cache.spec.get("nodeAffinity");
    if affinity.is_set() {
        check_affinity(&affinity, report);
    }
}

fn check_priority_class(class: &Node, report: &mut Report) {
    const BUILT_IN: &[&str] = &["system-cluster-critical", "system-node-critical"];
    check_limits(&PRIORITY_CLASS, class, report);
    if class
        .text()
        .is_some_and(|name| name.starts_with("system-") && !BUILT_IN.contains(&name))
    {
        let detail = format!(
            "the prefix system- is reserved for {}",
            BUILT_IN.join(" and ")
        );
        report.invalid(&PRIORITY_CLASS, class, &detail);
    }
}

pub(super) fn check_toleration(toleration: &Node, report: &mut Report) {
    check_limits(&TOLERATION, toleration, report);
    let [key, operator, value, effect, seconds] =
        ["key", "operator", "value", "effect", "tolerationSeconds"]
            .map(|field| toleration.get(field));
    let exists = operator.text() == Some("Exists");
    if key.is_blank() && !exists && !operator.is_malformed() {
        report.required(
            &TOLERATION,
            &key,
            "without a key, the operator must be Exists",
        );
    }
    if exists && !value.is_blank() {
        let finding = report.forbidden(&TOLERATION, &value, "Exists takes no value");
        finding
            .offer_to_remove()
            .offer_at(operator.path(), "Equal".into());
    }
    if seconds.is_set() && effect.text() != Some("NoExecute") && !effect.is_malformed() {
        let finding = report.forbidden(&TOLERATION, &seconds, "this needs the effect NoExecute");
        finding
            .help("Remove it, or set the effect to NoExecute.".to_owned())
            .offer_to_remove();
    }
}

fn check_affinity(affinity: &Node, report: &mut Report) {
    check_limits(&NODE_AFFINITY, affinity, report);
    let required = affinity.at("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
    if required.is_set() && required.len() == 0 {
        report.required(&NODE_AFFINITY, &required, "at least one term is needed");
    }
    // The terms are alternatives, so the pod is lost only with the last of them.
    let is_hopeless = required.items().all(|term| flaw(&term).is_some());
    for term in required.items() {
        check_term(&term, report);
        for value in values(&term).filter(|value| {
            value
                .text()
                .is_some_and(|text| !names::LABEL_VALUE.accepts(text))
        }) {
            report.invalid(&NODE_AFFINITY, &value, "must be a valid value of a label");
        }
        if let Some((node, detail)) = flaw(&term) {
            never_matches(&node, detail, is_hopeless, report);
        }
    }
    for term in affinity
        .get("preferredDuringSchedulingIgnoredDuringExecution")
        .items()
        .map(|item| item.get("preference"))
    {
        check_term(&term, report);
        if let Some((node, detail)) = flaw(&term).filter(|_| term.is_set()) {
            never_matches(&node, detail, false, report);
        }
    }
}

fn values<'a>(term: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    term.get("matchExpressions")
        .items()
        .flat_map(|expression| expression.get("values").items())
}

fn check_term(term: &Node, report: &mut Report) {
    selectors::check_expressions(&NODE_AFFINITY, term, report);
    for names in term
        .get("matchFields")
        .items()
        .map(|requirement| requirement.get("values"))
    {
        if names.len() != 1 {
            report.required(
                &NODE_AFFINITY,
                &names,
                "matchFields needs exactly one value",
            );
        }
    }
}

/// Why no node can match a term that the API server accepts.
fn flaw<'a>(term: &Node<'a>) -> Option<(Node<'a>, &'static str)> {
    let expressions = term.get("matchExpressions");
    if expressions.len() + term.get("matchFields").len() == 0 {
        return Some((term.clone(), "an empty term matches no node"));
    }
    let comparisons = expressions
        .items()
        .filter(|expression| matches!(expression.get("operator").text(), Some("Gt" | "Lt")));
    let mut bounds = comparisons.flat_map(|expression| expression.get("values").items());
    let bound = bounds.find(|bound| {
        bound
            .text()
            .is_some_and(|text| text.parse::<i64>().is_err())
    })?;
    Some((bound, "Gt and Lt compare integers"))
}

pub(super) fn never_matches(node: &Node, detail: &str, is_required: bool, report: &mut Report) {
    if is_required {
        report.invalid(&UNSCHEDULABLE, node, detail);
    } else {
        report.warn(
            &MATCHES_NO_NODE,
            node,
            &format!("{detail}; correct or remove it"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn tolerations_follow_the_api_server() {
        let toleration = trial("{tolerations: [$]}", "spec.tolerations[0]");
        toleration.accepts("{operator: Exists}");
        toleration.accepts("{key: a, operator: '', effect: NoExecute, tolerationSeconds: -1}");
        for (bad, field) in [
            ("{}", ".key"),
            ("{key: a b}", ".key"),
            ("{key: a, value: a b}", ".value"),
            ("{operator: In}", ".operator"),
            ("{key: a, effect: Never}", ".effect"),
            ("{key: a, tolerationSeconds: 5}", ".tolerationSeconds"),
        ] {
            toleration.finds(bad, &TOLERATION, field);
        }
    }

    #[test]
    fn only_the_built_in_classes_begin_with_system() {
        let class = trial("{priorityClassName: $}", "spec.priorityClassName");
        class.accepts("system-node-critical");
        class.accepts("systematic");
        class.finds("system-critical", &PRIORITY_CLASS, "");
    }

    #[test]
    fn required_terms_must_be_valid_and_possible() {
        let terms = trial(
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: $}}}",
            "spec.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
        );
        for (bad, rule, path) in [
            ("[]", &NODE_AFFINITY, ""),
            (
                "[{matchExpressions: [{key: a, operator: Gt}]}]",
                &NODE_AFFINITY,
                "[0].matchExpressions[0].values",
            ),
            (
                "[{matchExpressions: [{key: a, operator: In, values: [a b]}]}]",
                &NODE_AFFINITY,
                "[0].matchExpressions[0].values[0]",
            ),
            (
                "[{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}]",
                &NODE_AFFINITY,
                "[0].matchFields[0].values",
            ),
            ("[{}]", &UNSCHEDULABLE, "[0]"),
            (
                "[{}, {matchExpressions: [{key: a, operator: Exists}]}]",
                &MATCHES_NO_NODE,
                "[0]",
            ),
        ] {
            terms.finds(bad, rule, path);
        }
    }
}
