//! The registry of rules. Each file holds one topic: its rules, their checks and their tests.

mod arguments;
mod autoscaling;
mod capacity;
mod containers;
mod disruption;
mod files;
mod guardrails;
mod health_check;
pub(crate) mod input;
mod listeners;
mod memory;
mod metadata;
mod monitoring;
mod network;
mod pod_annotations;
mod report;
mod rule;
mod scheduling;
mod secrets;
mod security_context;
mod selectors;
mod shape;
mod spread;
mod unknown_field;
mod updates;

use serde_json::Value;

use self::report::Report;
pub use self::rule::Rule;
use self::rule::rules;
use crate::schema::Node;
use crate::view::View;
use crate::{Finding, Kind, Settings, text};

static REGISTRY: &[&[&Rule]] = &[
    input::RULES,
    shape::RULES,
    unknown_field::RULES,
    metadata::RULES,
    pod_annotations::RULES,
    containers::RULES,
    memory::RULES,
    arguments::RULES,
    capacity::RULES,
    files::RULES,
    listeners::RULES,
    scheduling::RULES,
    spread::RULES,
    disruption::RULES,
    autoscaling::RULES,
    monitoring::RULES,
    secrets::RULES,
    network::RULES,
    security_context::RULES,
    updates::RULES,
    guardrails::RULES,
    health_check::RULES,
];

/// The checks that look at one cache alone, in the order of their findings.
static CHECKS: &[fn(&View, &mut Report)] = &[
    metadata::check_cache,
    pod_annotations::check,
    containers::check,
    memory::check,
    arguments::check,
    capacity::check,
    files::check,
    listeners::check,
    scheduling::check,
    spread::check,
    disruption::check,
    autoscaling::check,
    monitoring::check,
    secrets::check,
    network::check,
    security_context::check,
];

/// Every rule, by topic.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    REGISTRY.iter().copied().flatten().copied()
}

/// The rule with this id.
///
/// # Errors
///
/// If there is none. The error suggests the id that was probably meant.
pub fn rule(id: &str) -> Result<&'static Rule, UnknownRule> {
    rules().find(|rule| rule.id == id).ok_or_else(|| {
        let ids: Vec<_> = rules().map(|rule| rule.id).collect();
        UnknownRule {
            id: id.to_owned(),
            guess: text::closest(id, &ids),
        }
    })
}

/// An id that no [`Rule`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule {}{}", text::quoted(id), text::did_you_mean(*guess))]
pub struct UnknownRule {
    id: String,
    guess: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// Guardrails apply, and in an update the rules about changes from the defaulted `old`.
    Admission {
        old: Option<&'a Value>,
    },
    Reconciliation,
}

/// Every finding for a defaulted `object`, with the severity that `settings` give it.
pub(crate) fn validate(
    kind: Kind,
    object: &Value,
    purpose: Purpose,
    settings: &Settings,
) -> Vec<Finding> {
    let root = Node::root(object, kind.shape());
    let mut report = Report::default();
    shape::check(&root, &mut report);
    report.pass_over_malformed_values();
    metadata::check(&root.get("metadata"), &mut report);

    match kind {
        Kind::Memcached => {
            let cache = View::new(object);
            CHECKS.iter().for_each(|check| check(&cache, &mut report));
            if let Purpose::Admission { old } = purpose {
                guardrails::check(&cache, settings.guardrails(), &mut report);
                if let Some(old) = old {
                    updates::check_restart(&cache, old, &mut report);
                }
            }
        }
        Kind::MemcachedHealthCheck => health_check::check(&root.get("spec"), &mut report),
    }
    if let Purpose::Admission { old: Some(old) } = purpose {
        updates::check_immutable(kind, &root, old, &mut report);
    }

    let mut findings = report.finish();
    findings.retain_mut(|finding| {
        let Some(severity) = settings.severity(finding.rule, finding.severity) else {
            return false;
        };
        finding.severity = severity;
        finding.is_error()
            || !metadata::ignored_rules(&root.get("metadata")).any(|id| id == finding.rule)
    });
    findings
}

/// The findings about types, ranges and unknown fields alone, for a value of any shape.
pub(crate) fn shape_findings(root: &Node) -> Vec<Finding> {
    let mut report = Report::default();
    shape::check(root, &mut report);
    report.finish()
}
