//! Label selectors, which several topics pass through.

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
