//! Children that the API server won't take.

use serde_json::Value;

use super::Reason;
use super::problem::Collector;
use super::text::shell_word;
use crate::json::{condition, items, string};
use crate::{Cache, ChildKind};

const VERBS: [&str; 4] = ["create", "update", "delete", "get"];

/// A request for a child that the API server turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal<'a> {
    pub(super) verb: &'static str,
    pub(super) kind: ChildKind,
    answer: &'a str,
}

impl<'a> Refusal<'a> {
    /// Reads `cannot VERB KIND: ANSWER`, as the `Degraded` condition words it.
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::without_prefix(text.strip_prefix("cannot ")?)
    }

    fn without_prefix(text: &'a str) -> Option<Self> {
        let (request, answer) = text.split_once(": ")?;
        let (verb, kind) = request.split_once(' ')?;
        Some(Self {
            verb: VERBS.into_iter().find(|known| *known == verb)?,
            kind: *ChildKind::ALL.iter().find(|known| known.name() == kind)?,
            answer,
        })
    }

    /// Those that a resource's status names. The Go operator's CRD drops `problems`, and a graver
    /// fault takes over `Degraded`, so either may be the only record.
    pub(super) fn published(resource: &'a Value) -> Vec<Self> {
        let problems = items(&resource["status"]["problems"]).iter();
        let listed: Vec<_> = problems
            .filter(|problem| problem["reason"] == Reason::ChildRefused.as_str())
            .filter_map(|it| Self::parse(string(&it["message"]).strip_prefix("The operator ")?))
            .collect();
        if !listed.is_empty() {
            return listed;
        }
        let parts = string(&condition(resource, "Degraded")["message"]).split("; cannot ");
        parts
            .filter_map(|part| Self::parse(part).or_else(|| Self::without_prefix(part)))
            .collect()
    }

    /// Whether it is the operator that is refused, whatever the child looks like.
    pub(super) fn is_for_want_of_rights(&self) -> bool {
        self.answer.contains("is forbidden: User ") || self.is_over_owner_reference()
    }

    /// Whether the API server guards `blockOwnerDeletion`, and the operator lacks the right to set it.
    pub fn is_over_owner_reference(&self) -> bool {
        self.answer
            .contains("a resource you can't set finalizers on")
    }

    pub(super) fn report(&self, cache: &Cache, out: &mut Collector) {
        let Self { verb, kind, answer } = self;
        let kind = kind.name();
        let fix = if self.is_over_owner_reference() {
            "Restore the operator's roles and bindings: it must be allowed to update memcacheds/finalizers.".to_owned()
        } else if self.is_for_want_of_rights() {
            "Restore the operator's roles and bindings.".to_owned()
        } else if answer.contains("exceeded quota") {
            format!(
                "Raise the quota, or make room for the {kind}: kubectl describe quota -n {}",
                shell_word(cache.namespace())
            )
        } else {
            format!(
                "Change the spec so that the {kind} passes, or have the policy or webhook that \
                 refuses it corrected."
            )
        };
        let message = format!("The operator cannot {verb} {kind}: {answer}");
        out.report(Reason::ChildRefused, message, fix);
    }
}
