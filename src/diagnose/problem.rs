//! Problems, and the collector that keeps their wording steady from one diagnosis to the next.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::Reason;
use super::text::one_line;
use crate::json::{items, string};

/// Status is stored, and sent to every watcher, so no text in it may grow without bound.
const MAX_TEXT: usize = 2000;
/// The API server's limit on an event's note.
const MAX_EVENT_NOTE: usize = 1024;

/// One cause of trouble. It serializes as an entry of `status.problems`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The stable name of the cause.
    pub reason: Reason,
    /// What is wrong, with the evidence.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

impl Problem {
    pub(super) fn new(reason: Reason, message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self {
            reason,
            message: one_line(message.as_ref(), MAX_TEXT),
            fix: one_line(fix.as_ref(), MAX_TEXT),
        }
    }

    /// Whether this is absent from `published`, a resource's `status.problems`.
    pub fn is_new(&self, published: &Value) -> bool {
        !published_as(published, self.reason).any(|old| old.message == self.message)
    }

    /// The message and the fix, short enough for an event.
    pub fn event_note(&self) -> String {
        let fix = one_line(&self.fix, MAX_EVENT_NOTE / 2);
        let message = one_line(&self.message, MAX_EVENT_NOTE - 1 - fix.len());
        format!("{message} {fix}")
    }
}

/// What is wrong with one cache.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The problems, the gravest first.
    pub problems: Vec<Problem>,
    /// When the answer may differ though nothing that is watched has changed.
    pub recheck_after: Option<Duration>,
}

/// A diagnosis in the making.
pub(super) struct Collector<'a> {
    pub(super) now: Timestamp,
    published: &'a Value,
    diagnosis: Diagnosis,
}

impl<'a> Collector<'a> {
    pub(super) fn new(published: &'a Value, now: Timestamp) -> Self {
        let diagnosis = Diagnosis::default();
        Self {
            now,
            published,
            diagnosis,
        }
    }

    pub(super) fn report(
        &mut self,
        reason: Reason,
        message: impl AsRef<str>,
        fix: impl AsRef<str>,
    ) {
        let problem = Problem::new(reason, message, fix);
        self.diagnosis.problems.push(problem);
    }

    /// Reports a claim, followed by evidence that varies while the cause stays the same, such as
    /// the scheduler's count of nodes. The evidence first published for that claim is kept, and
    /// many pods with the same claim make one problem.
    pub(super) fn report_with_evidence(
        &mut self,
        reason: Reason,
        claim: &str,
        evidence: &str,
        fix: impl AsRef<str>,
    ) {
        let claim = one_line(claim, MAX_TEXT);
        let repeats = |other: &Problem| other.reason == reason && other.message.starts_with(&claim);
        if !self.diagnosis.problems.iter().any(repeats) {
            let message = match published_as(self.published, reason).find(repeats) {
                Some(published) => published.message,
                None => format!("{claim} {evidence}"),
            };
            self.report(reason, message, fix);
        }
    }

    /// Carries over what was published about something that can't be examined just now.
    pub(super) fn keep_published(&mut self, reason: Reason, subject: &str) {
        let old = published_as(self.published, reason).filter(|p| p.message.starts_with(subject));
        self.diagnosis.problems.extend(old);
    }

    pub(super) fn has(&self, reason: Reason) -> bool {
        self.diagnosis.problems.iter().any(|p| p.reason == reason)
    }

    pub(super) fn was_published(&self, reason: Reason) -> bool {
        published_as(self.published, reason).next().is_some()
    }

    /// Whether `delay` has passed since `start`. If not, asks to be called again when it has.
    pub(super) fn has_passed(&mut self, start: Timestamp, delay: Duration) -> bool {
        let deadline = start.checked_add(delay).unwrap_or(Timestamp::MAX);
        if self.now < deadline {
            self.recheck_after(self.now.duration_until(deadline).unsigned_abs());
        }
        self.now >= deadline
    }

    pub(super) fn recheck_after(&mut self, delay: Duration) {
        // A certificate may expire later than a timer can count, and a timer that fires a little
        // early must not spin.
        let delay = delay.clamp(Duration::from_secs(1), Duration::from_hours(24));
        let soonest = self.diagnosis.recheck_after.map_or(delay, |d| d.min(delay));
        self.diagnosis.recheck_after = Some(soonest);
    }

    pub(super) fn finish(mut self) -> Diagnosis {
        self.diagnosis.problems.sort();
        self.diagnosis.problems.dedup();
        self.diagnosis
    }
}

fn published_as(published: &Value, reason: Reason) -> impl Iterator<Item = Problem> {
    items(published)
        .iter()
        .filter(move |entry| entry["reason"] == reason.as_str())
        .map(move |entry| Problem::new(reason, string(&entry["message"]), string(&entry["fix"])))
}
