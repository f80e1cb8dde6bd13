//! One pass over the answers so far. All reading goes through here, so whatever was refused is
//! listed as unchecked without any check having to remember that.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::query::Resource;
use super::{Answer, Entry, Query, Report, Step, Subject, Unchecked};
use crate::diagnose::text::one_line;
use crate::diagnose::{Problem, Reason};
use crate::json::{find, items};

#[derive(Clone, Copy)]
pub(super) enum Seen<'a> {
    Found(&'a Value),
    Absent,
    /// It was refused, or hasn't been asked for yet.
    Unknown,
}

impl<'a> Seen<'a> {
    pub(super) fn found(self) -> Option<&'a Value> {
        self.known().flatten()
    }

    pub(super) fn known(self) -> Option<Option<&'a Value>> {
        match self {
            Self::Found(value) => Some(Some(value)),
            Self::Absent => Some(None),
            Self::Unknown => None,
        }
    }
}

pub(super) struct Visit<'a> {
    pub(super) now: Timestamp,
    /// The cache that findings are now about.
    pub(super) subject: Option<Subject>,
    pub(super) report: Report,
    answers: &'a BTreeMap<Query, Answer>,
    wanted: BTreeSet<Query>,
}

impl<'a> Visit<'a> {
    pub(super) fn new(answers: &'a BTreeMap<Query, Answer>, now: Timestamp) -> Self {
        Self {
            now,
            subject: None,
            report: Report {
                complete: true,
                ..Report::default()
            },
            answers,
            wanted: BTreeSet::new(),
        }
    }

    /// `what` names the thing that stays unchecked if the query is refused.
    pub(super) fn read(&mut self, query: Query, what: &str) -> Seen<'a> {
        match self.answers.get(&query) {
            Some(Answer::Found(value)) => return Seen::Found(value),
            Some(Answer::NotFound) => return Seen::Absent,
            Some(Answer::Refused(why)) => self.unchecked(what, why),
            None => drop(self.wanted.insert(query)),
        }
        Seen::Unknown
    }

    /// A kind that the cluster doesn't have has no items.
    pub(super) fn list(&mut self, query: Query, what: &str) -> Option<&'a [Value]> {
        Some(self.read(query, what).known()?.map_or(&[], items))
    }

    /// Asks discovery, which unlike the CRDs themselves is open to every user.
    pub(super) fn serves(&mut self, resource: Resource, what: &str) -> Option<bool> {
        let version = self.read(resource.discovery(), what).known()?;
        Some(version.is_some_and(|v| !find(&v["resources"], "name", resource.1).is_null()))
    }

    pub(super) fn problem(
        &mut self,
        reason: Reason,
        message: impl AsRef<str>,
        fix: impl AsRef<str>,
    ) {
        self.problem_with_log(Problem::new(reason, message, fix), Vec::new());
    }

    pub(super) fn problem_with_log(&mut self, problem: Problem, log: Vec<String>) {
        self.report.problems.push(Entry {
            subject: self.subject.clone(),
            problem,
            log,
        });
    }

    pub(super) fn note(&mut self, reason: Reason, message: &str, fix: &str) {
        self.report.notes.push(Entry {
            subject: self.subject.clone(),
            problem: Problem::new(reason, message, fix),
            log: Vec::new(),
        });
    }

    pub(super) fn unchecked(&mut self, what: &str, why: &str) {
        self.report.unchecked.push(Unchecked {
            subject: self.subject.clone(),
            what: one_line(what, 400),
            why: one_line(why, 600),
        });
    }

    pub(super) fn has_all_answers(&self) -> bool {
        self.wanted.is_empty()
    }

    pub(super) fn finish(mut self) -> Step {
        if !self.has_all_answers() {
            return Step::Ask(self.wanted.into_iter().collect());
        }
        self.report.problems.sort();
        self.report.problems.dedup();
        let unchecked = &mut self.report.unchecked;
        unchecked.sort();
        unchecked.dedup_by(|a, b| (&a.subject, &a.what) == (&b.subject, &b.what));
        Step::Done(self.report)
    }
}
