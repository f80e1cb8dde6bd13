//! What a check has done: its evictions, which outlast a restart in the status, and what it has
//! already said.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::objects::later;
use super::status::Restriction;
use super::symptom::Symptom;
use super::{Clock, Event, Pod, Target};
use crate::json::items;

const RETRY_AFTER: Duration = Duration::from_secs(20);
const FIRST_BACKOFF: Duration = Duration::from_mins(1);
const LONGEST_BACKOFF: Duration = Duration::from_hours(1);
/// A replacement that is healthy this long after the eviction has cured the fault.
const PROBATION: Duration = Duration::from_mins(10);

/// What one check has done so far.
#[derive(Debug, Default)]
pub struct History {
    pub(super) evictions: Vec<Eviction>,
    /// The last targets. A pod that isn't among them is new, and may be a replacement.
    known: BTreeSet<String>,
    /// The events that each unhealthy pod has had.
    announced: BTreeSet<(String, Stage)>,
    refusals: BTreeMap<String, Timestamp>,
    pub(super) was_over_limit: bool,
}

/// An entry of `status.evictions`.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Eviction {
    pod: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    time: Time,
    /// 1, or one more than that of the eviction that made this pod.
    attempt: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Detected,
    Held,
    Marked,
}

impl History {
    /// Picks up from a check's status.
    pub fn new(check: &Value) -> Self {
        let status = &check["status"];
        let evictions = items(&status["evictions"])
            .iter()
            .filter_map(|entry| Eviction::deserialize(entry).ok());
        Self {
            evictions: evictions.collect(),
            known: BTreeSet::deserialize(&status["targets"]).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Notes that the API server accepted an eviction.
    pub fn evicted(&mut self, pod: &Pod, now: Timestamp) -> Event {
        let attempt = self
            .origin(pod)
            .map_or(0, |origin| origin.attempt)
            .saturating_add(1);
        self.evictions
            .retain(|eviction| eviction.replacement.as_deref() != Some(pod.name()));
        self.evictions.push(Eviction {
            pod: pod.name().to_owned(),
            node: pod.node().map(str::to_owned),
            time: Time(now),
            attempt,
            replacement: None,
        });
        let place = pod
            .node()
            .map(|node| format!(" from node {node}"))
            .unwrap_or_default();
        Event::normal(
            "SuccessfulEviction",
            format!("Evicted pod {}{place}", pod.name()),
        )
    }

    /// Notes that an eviction failed, so that it is tried again after 20 seconds.
    pub fn refused(&mut self, pod: &Pod, why: &str, now: Timestamp) -> Event {
        self.refusals.insert(pod.name().to_owned(), now);
        let note = format!(
            "Could not evict pod {}, and will try again in {RETRY_AFTER:?}: {why}",
            pod.name()
        );
        Event::warning("FailedEviction", note)
    }

    /// Pairs evictions with the pods that have appeared since, and forgets what is over.
    pub(super) fn follow(&mut self, targets: &[Target], clock: &mut Clock) {
        let names = || targets.iter().map(|target| target.pod.name());
        let newcomers = names().filter(|name| !self.known.contains(*name));
        let vacancies = self
            .evictions
            .iter_mut()
            .filter(|eviction| eviction.replacement.is_none());
        for (eviction, name) in vacancies.zip(newcomers) {
            eviction.replacement = Some(name.to_owned());
        }
        self.known = names().map(str::to_owned).collect();

        let is_unhealthy = |name: &str| {
            targets
                .iter()
                .any(|target| target.pod.name() == name && target.symptom.is_some())
        };
        self.evictions.retain(|eviction| {
            eviction.replacement.as_deref().is_some_and(is_unhealthy)
                || !clock.has_reached(later(eviction.time.0, PROBATION))
        });
        self.announced.retain(|(name, _)| is_unhealthy(name));
        self.refusals.retain(|name, _| is_unhealthy(name));
    }

    /// The watch may not show it yet.
    pub(super) fn has_evicted(&self, pod: &Pod) -> bool {
        self.evictions
            .iter()
            .any(|eviction| eviction.pod == pod.name())
    }

    /// Returns whether this stage is news.
    pub(super) fn advance(&mut self, pod: &Pod, stage: Stage) -> bool {
        self.announced.insert((pod.name().to_owned(), stage))
    }

    pub(super) fn may_try(&self, pod: &Pod, clock: &mut Clock) -> bool {
        self.refusals
            .get(pod.name())
            .is_none_or(|refused| clock.has_reached(later(*refused, RETRY_AFTER)))
    }

    /// Holds back a pod that is due, if it shows that evictions aren't helping.
    pub(super) fn backoff(
        &self,
        pod: &Pod,
        symptom: &Symptom,
        due: Timestamp,
        clock: &mut Clock,
    ) -> Option<Restriction> {
        let origin = self.origin(pod)?;
        let was_left = |node: &&str| {
            self.evictions
                .iter()
                .any(|eviction| eviction.node.as_deref() == Some(node))
        };
        let why = match pod
            .node()
            .filter(|_| symptom.is_the_nodes())
            .filter(was_left)
        {
            Some(node) => format!(
                "it is a replacement that landed on the sick node {node} again. Cordon or repair that node"
            ),
            None if origin.attempt > 1 => {
                format!("{} replacements in a row have failed", origin.attempt)
            }
            // One failed replacement may be bad luck.
            None => return None,
        };
        let factor = 2_u32.saturating_pow(origin.attempt.saturating_sub(1).into());
        let delay = FIRST_BACKOFF.saturating_mul(factor).min(LONGEST_BACKOFF);
        // A pod on a node that has long been sick was due before it was made.
        let until = later(due.max(pod.created.unwrap_or(origin.time.0)), delay);
        let message = format!(
            "Backing off: pod {} is not evicted before {until:.0}, since {why}",
            pod.name()
        );
        (!clock.has_reached(until)).then(|| Restriction::new("BackingOff", message))
    }

    /// The eviction that `pod` made up for.
    fn origin(&self, pod: &Pod) -> Option<&Eviction> {
        self.evictions
            .iter()
            .find(|eviction| eviction.replacement.as_deref() == Some(pod.name()))
    }
}
