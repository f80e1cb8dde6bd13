//! Collects findings, worded as the API server words its own.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::finding::{Cause, Subject};
use crate::schema::Node;
use crate::{Finding, Path, Rule, text};

#[derive(Default)]
pub(super) struct Report {
    findings: Vec<Finding>,
    /// The number of findings that came from the shape alone.
    from_shape: usize,
}

impl Report {
    pub(super) fn add(
        &mut self,
        rule: &'static Rule,
        cause: Cause,
        node: &Node,
        detail: &str,
    ) -> &mut Finding {
        let mut finding = Finding::new(rule, cause, node.path(), detail);
        finding.subject = Subject::Value(
            node.raw()
                .filter(|value| !value.is_object())
                .map(Value::to_string)
                .unwrap_or_default(),
        );
        self.findings.push_mut(finding)
    }

    /// `PATH: Invalid value: VALUE: DETAIL`
    pub(super) fn invalid(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        detail: &str,
    ) -> &mut Finding {
        self.invalid_as(rule, node, node.raw().unwrap_or(&Value::Null), detail)
    }

    /// The same, showing another value than the one at the path.
    pub(super) fn invalid_as(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        value: &Value,
        detail: &str,
    ) -> &mut Finding {
        let finding = self.add(
            rule,
            Cause::Invalid,
            node,
            &format!("Invalid value: {}: {detail}", text::shown(value)),
        );
        if node.quantity().is_some() {
            // Another spelling of a quantity is still the same error.
            finding.subject = Subject::Value(value.to_string());
        }
        finding
    }

    /// `PATH: Required value: DETAIL`
    pub(super) fn required(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        detail: &str,
    ) -> &mut Finding {
        self.add(
            rule,
            Cause::Required,
            node,
            &format!("Required value: {detail}"),
        )
    }

    /// `PATH: Forbidden: DETAIL`
    pub(super) fn forbidden(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        detail: &str,
    ) -> &mut Finding {
        self.add(
            rule,
            Cause::Forbidden,
            node,
            &format!("Forbidden: {detail}"),
        )
    }

    /// `PATH: Duplicate value: VALUE`
    pub(super) fn duplicate(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        value: &str,
    ) -> &mut Finding {
        self.add(
            rule,
            Cause::Duplicate,
            node,
            &format!("Duplicate value: {}", text::quoted(value)),
        )
    }

    /// `PATH: DETAIL`. kubectl shows a warning without its help, so the detail names the remedy.
    pub(super) fn warn(&mut self, rule: &'static Rule, node: &Node, detail: &str) -> &mut Finding {
        self.add(rule, Cause::Invalid, node, detail)
    }

    pub(super) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// From here on, nothing more is said about a value of the wrong type, or about what it lacks.
    pub(super) fn pass_over_malformed_values(&mut self) {
        self.from_shape = self.findings.len();
    }

    pub(super) fn finish(mut self) -> Vec<Finding> {
        let mut later = self.findings.split_off(self.from_shape);
        let mut malformed: BTreeSet<&Path> = BTreeSet::new();
        malformed.extend(
            self.findings
                .iter()
                .filter(|finding| finding.is_wrong_type())
                .map(|finding| &finding.path),
        );
        later.retain(|finding| {
            let nearest = malformed.range::<&Path, _>(..=&finding.path).next_back();
            !nearest.is_some_and(|path| finding.path.starts_with(path))
        });
        self.findings.append(&mut later);
        self.findings
    }
}
