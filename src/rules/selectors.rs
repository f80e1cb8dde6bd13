//! Label selectors, which several topics pass through.

use std::collections::BTreeMap;

use super::Report;
use crate::Rule;
use crate::schema::Node;

/// Checks that each expression has the values that its operator needs.
pub(super) fn check_expressions(rule: &'static Rule, selector: &Node, report: &mut Report) {
    for expression in selector.get("matchExpressions").items() {
        let values = expression.get("values");
        match (expression.get("operator").text(), values.len()) {
            (Some("In" | "NotIn"), 0) => {
                report.required(rule, &values, "In and NotIn need at least one value");
            }
            (Some("Exists" | "DoesNotExist"), 1..) => {
                report
                    .forbidden(rule, &values, "Exists and DoesNotExist take no values")
                    .offer_to_remove();
            }
            (Some("Gt" | "Lt"), 0 | 2..) => {
                report.required(rule, &values, "Gt and Lt need exactly one value");
            }
            _ => {}
        }
    }
}

/// Whether a selector matches `labels`. A key in `unknown` is there, and may have any value.
pub(super) fn may_match(selector: &Node, labels: &BTreeMap<&str, &str>, unknown: &str) -> bool {
    let holds = |expression: Node| {
        let key = expression.get("key").text().unwrap_or(unknown);
        let is_listed = expression
            .get("values")
            .items()
            .any(|value| value.raw_text() == labels.get(key).copied());
        match expression.get("operator").text() {
            _ if key == unknown => true,
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => labels.contains_key(key),
            Some("DoesNotExist") => !labels.contains_key(key),
            _ => true,
        }
    };
    selector.is_set()
        && selector
            .get("matchLabels")
            .texts()
            .iter()
            .all(|(&key, value)| key == unknown || labels.get(key) == Some(value))
        && selector.get("matchExpressions").items().all(holds)
}
