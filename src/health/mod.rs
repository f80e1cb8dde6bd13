//! What a `MemcachedHealthCheck` does, as a function of the check, its cache's pods, their nodes
//! and the time.

mod history;
mod objects;
mod replacement;
mod status;
mod symptom;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use self::history::Stage;
use self::objects::is_set;
use self::status::{Restriction, Summary};
use self::symptom::Symptom;
use crate::resource::HealthCheckSpec;
use crate::syntax::percentage;
use crate::{HealthCheck, Settings};

pub use self::history::History;
pub use self::objects::{Node, Owner, Pod};

/// On a check: evict nothing.
const PAUSED_ANNOTATION: &str = "memcached.c5c3.io/paused";

/// The part of the cluster that one check concerns.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// The Memcached that the check names.
    pub cache: Option<Owner>,
    /// The Deployment of the same name.
    pub deployment: Option<Owner>,
    /// ReplicaSets with the cache's labels, whoever owns them.
    pub replica_sets: Vec<Owner>,
    /// Pods with the cache's labels, whoever owns them.
    pub pods: Vec<Pod>,
    /// The pods' nodes. `None` is one that is gone; one that couldn't be read has no entry.
    pub nodes: BTreeMap<String, Option<Node>>,
    /// Why no node could be read, if so.
    pub node_failure: Option<String>,
}

/// What to do, in this order.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision {
    /// To be recorded on the check.
    pub events: Vec<Event>,
    /// A merge patch for the status, unless that is up to date.
    pub status: Option<Value>,
    /// Report each outcome to [`History::evicted`] or [`History::refused`], then decide again.
    pub evictions: Vec<Pod>,
    /// When time alone will change the decision.
    pub recheck_after: Option<Duration>,
}

/// A Kubernetes event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Whether its type is `Warning` rather than `Normal`.
    pub is_warning: bool,
    /// Such as `DetectedUnhealthy`.
    pub reason: &'static str,
    /// What happened.
    pub note: String,
}

impl Event {
    fn normal(reason: &'static str, note: String) -> Self {
        Self {
            is_warning: false,
            reason,
            note,
        }
    }

    fn warning(reason: &'static str, note: String) -> Self {
        Self {
            is_warning: true,
            reason,
            note,
        }
    }
}

/// Decides what `check` does now. `history` carries what it did before, and is brought up to date.
pub fn decide(
    check: &Value,
    settings: &Settings,
    snapshot: &Snapshot,
    history: &mut History,
    now: Timestamp,
) -> Decision {
    let validated = HealthCheck::new(check, settings);
    let mut round = Round {
        snapshot,
        history,
        clock: Clock { now, alarm: None },
        events: Vec::new(),
        evictions: Vec::new(),
    };
    let summary = match (&validated, &snapshot.cache) {
        (Err(findings), _) => {
            let messages: Vec<_> = findings
                .iter()
                .map(|finding| finding.message.as_str())
                .collect();
            Summary::idle(Restriction::new("InvalidSpec", messages.join("; ")))
        }
        (Ok(valid), None) => {
            let message = format!(
                "There is no Memcached {} in this namespace",
                valid.spec().memcached_name
            );
            Summary::idle(Restriction::new("MemcachedNotFound", message))
        }
        (Ok(valid), Some(_)) => round.run(valid.spec(), is_set(check, PAUSED_ANNOTATION)),
    };
    Decision {
        status: summary.patch(check, snapshot, round.history, now),
        events: round.events,
        evictions: round.evictions,
        recheck_after: round
            .clock
            .alarm
            .map(|alarm| alarm.duration_since(now).unsigned_abs()),
    }
}

/// The time, and the nearest deadline that anyone asked about.
struct Clock {
    now: Timestamp,
    alarm: Option<Timestamp>,
}

impl Clock {
    fn has_reached(&mut self, deadline: Timestamp) -> bool {
        if deadline > self.now {
            self.alarm = Some(self.alarm.map_or(deadline, |alarm| alarm.min(deadline)));
        }
        deadline <= self.now
    }
}

/// A pod that the check counts.
struct Target<'a> {
    pod: &'a Pod,
    /// `None` if it is healthy.
    symptom: Option<Symptom<'a>>,
}

struct Round<'a> {
    snapshot: &'a Snapshot,
    history: &'a mut History,
    clock: Clock,
    events: Vec<Event>,
    evictions: Vec<Pod>,
}

impl<'a> Round<'a> {
    fn run(&mut self, spec: &'a HealthCheckSpec, is_paused: bool) -> Summary {
        let targets = self.targets(spec);
        self.history.follow(&targets, &mut self.clock);

        let unhealthy = targets
            .iter()
            .filter(|target| target.symptom.is_some())
            .count();
        let limit = limit(&spec.max_unhealthy, targets.len());
        let restriction = if is_paused {
            Some(Restriction::new(
                "Paused",
                format!("The check has the annotation {PAUSED_ANNOTATION}"),
            ))
        } else {
            let too_many = (unhealthy > limit).then(|| {
                let message = format!(
                    "{unhealthy} of {} pods are unhealthy and maxUnhealthy allows {limit}, so the fault \
                     is likely wider than a pod and none is evicted",
                    targets.len()
                );
                Restriction::new("TooManyUnhealthy", message)
            });
            self.remediate(spec, &targets, too_many)
        };
        Summary {
            targets: targets
                .iter()
                .map(|target| target.pod.name().to_owned())
                .collect(),
            healthy: targets.len() - unhealthy,
            remediations_allowed: if is_paused {
                0
            } else {
                limit.saturating_sub(unhealthy)
            },
            restriction,
        }
    }

    fn targets(&mut self, spec: &'a HealthCheckSpec) -> Vec<Target<'a>> {
        let snapshot = self.snapshot;
        let (leaving, staying): (Vec<_>, Vec<_>) = snapshot
            .own_pods()
            .partition(|pod| pod.deadline.is_some() || self.history.has_evicted(pod));
        let wanted = snapshot
            .deployment
            .as_ref()
            .map_or(0, |deployment| deployment.replicas);

        // A pod that leaves holds its place until a replacement takes it, so that one fault counts
        // once. On a dead node it never finishes, so it holds it for its grace period at most.
        let placeholders = (leaving.into_iter())
            .filter(|pod| {
                pod.deadline
                    .is_none_or(|deadline| !self.clock.has_reached(deadline))
            })
            .take(wanted.saturating_sub(staying.len()))
            .map(|pod| Target {
                pod,
                symptom: Some(Symptom::TERMINATING),
            });
        let mut targets: Vec<_> = (staying.iter())
            .map(|pod| Target {
                pod,
                symptom: Symptom::of(pod, spec, snapshot),
            })
            .chain(placeholders)
            .filter(|target| !target.pod.is_skipped && target.pod.matches(&spec.selector))
            .collect();
        targets.sort_by_key(|target| target.pod.name());
        targets
    }

    /// Returns what holds evictions back, if anything.
    fn remediate(
        &mut self,
        spec: &HealthCheckSpec,
        targets: &[Target<'a>],
        too_many: Option<Restriction>,
    ) -> Option<Restriction> {
        let mut held = None;
        let mut is_alarming = false;
        for Target { pod, symptom } in targets {
            let Some(symptom) = symptom else { continue };
            let due = symptom.due.filter(|due| self.clock.has_reached(*due));
            if due.is_none() && !symptom.is_alarming(pod) {
                continue;
            }
            is_alarming = true;
            if self.history.advance(pod, Stage::Detected) {
                let note = format!("Pod {} is unhealthy: {symptom}", pod.name());
                self.events.push(Event::warning("DetectedUnhealthy", note));
            }
            let Some(due) = due.filter(|_| too_many.is_none()) else {
                continue;
            };
            match replacement::would_fail(pod, spec, self.snapshot, &mut self.clock)
                .or_else(|| self.history.backoff(pod, symptom, due, &mut self.clock))
            {
                Some(restriction) => {
                    if self.history.advance(pod, Stage::Held) {
                        self.events.push(restriction.event());
                    }
                    held.get_or_insert(restriction);
                }
                None => self.evict(pod, symptom),
            }
        }
        // A cache that merely starts is above the limit too, which is nothing to warn about.
        let news = too_many.as_ref().filter(|_| is_alarming);
        if !std::mem::replace(&mut self.history.was_over_limit, news.is_some()) {
            self.events.extend(news.map(Restriction::event));
        }
        too_many.or(held)
    }

    fn evict(&mut self, pod: &Pod, symptom: &Symptom) {
        if self.history.advance(pod, Stage::Marked) {
            let note = format!("Pod {} is due for eviction: {symptom}", pod.name());
            self.events.push(Event::warning("PodMarkedUnhealthy", note));
        }
        if self.history.may_try(pod, &mut self.clock) {
            self.evictions.push(pod.clone());
        }
    }
}

impl Snapshot {
    /// Follows owner references by uid, since anyone can copy labels and names.
    fn own_pods(&self) -> impl Iterator<Item = &Pod> {
        let deployment = (self.deployment.as_ref()).filter(|deployment| {
            self.cache
                .as_ref()
                .is_some_and(|cache| cache.controls(&deployment.owner))
        });
        self.pods.iter().filter(move |pod| {
            let set = self
                .replica_sets
                .iter()
                .find(|set| set.controls(&pod.owner));
            !pod.is_finished
                && set
                    .zip(deployment)
                    .is_some_and(|(set, deployment)| deployment.controls(&set.owner))
        })
    }
}

/// How many of `pods` may be unhealthy.
fn limit(max_unhealthy: &IntOrString, pods: usize) -> usize {
    let count = |number: i64| usize::try_from(number).unwrap_or(0);
    match max_unhealthy {
        IntOrString::Int(number) => count(i64::from(*number)),
        IntOrString::String(text) => percentage(text).map_or(0, count).saturating_mul(pods) / 100,
    }
}
