//! The status that follows from a plan.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};

use super::Plan;
use crate::diagnose::Problem;
use crate::resource::MEMCACHED_PORT;
use crate::{Child, ChildKind};

/// Well within the 32768 that a condition allows, and still enough for dozens of findings.
const LONGEST_MESSAGE: usize = 8192;
const SECRET_NOT_FOUND: &str = "SecretNotFound";

struct Condition {
    kind: &'static str,
    holds: bool,
    reason: &'static str,
    message: String,
}

impl Plan<'_> {
    /// How many replicas there should be.
    pub fn desired_replicas(&self) -> i64 {
        let spec = self.cache.spec();
        let is_blocked = || {
            self.cache.errors().next().is_some()
                && matches!(
                    self.cache.child(ChildKind::Deployment, None),
                    Child::Blocked
                )
        };
        match self.owned(ChildKind::Deployment) {
            Some(_) if spec.autoscaling.enabled => self.count("replicas"),
            // A typo leaves the pods as they are, so it mustn't take them off the server list.
            Some(live) if is_blocked() => live["spec"]["replicas"].as_i64().unwrap_or(1),
            _ => spec.replicas.map_or(1, i64::from),
        }
    }

    /// How many of them are ready.
    pub fn ready_replicas(&self) -> i64 {
        self.count("readyReplicas")
    }

    /// A merge patch for the status, or `None` if it is up to date. `refusals` are the API server's
    /// reasons for not taking a child.
    pub fn status(&self, problems: &[Problem], refusals: &[String]) -> Option<Value> {
        let (desired, ready) = (self.desired_replicas(), self.ready_replicas());
        let updated = self.count("updatedReplicas");
        let exists = self.owned(ChildKind::Deployment).is_some();
        let readiness = if exists {
            format!("{ready}/{desired} replicas are ready")
        } else {
            "There is no Deployment yet".to_owned()
        };

        // A rollout's extra pod may be ready too, which is no reason to withdraw the server list.
        let is_ready = desired > 0 && ready >= desired;
        let is_withheld = self.withholds_a_change();
        let is_progressing =
            !exists || is_withheld || updated != desired || self.count("replicas") != desired;
        let progress = match (exists, is_progressing) {
            (false, _) => readiness.clone(),
            _ if is_withheld => "The rollout waits for a usable Secret".to_owned(),
            (true, true) => format!("Rollout in progress: {updated}/{desired} replicas updated"),
            (true, false) => format!("{updated}/{desired} replicas updated"),
        };
        let either =
            |kind, holds, [if_true, if_false]: [&'static str; 2], message: &str| Condition {
                kind,
                holds,
                reason: if holds { if_true } else { if_false },
                message: message.to_owned(),
            };
        let conditions = [
            either(
                "Available",
                ready > 0,
                ["Available", "Unavailable"],
                &readiness,
            ),
            either(
                "Progressing",
                is_progressing,
                ["Progressing", "ProgressingComplete"],
                &progress,
            ),
            match self.fault(refusals) {
                Some((reason, message)) => Condition {
                    kind: "Degraded",
                    holds: true,
                    reason,
                    message,
                },
                None => either(
                    "Degraded",
                    ready < desired,
                    ["Degraded", "NotDegraded"],
                    &readiness,
                ),
            },
            either(
                "Ready",
                is_ready,
                ["MemcachedReady", "MemcachedNotReady"],
                &readiness,
            ),
        ];

        let address = format!(
            "{}.{}:{}",
            self.cache.name(),
            self.cache.namespace(),
            MEMCACHED_PORT
        );
        // Without our Service, the address leads nowhere, or to somebody else's.
        let is_reachable = is_ready && self.owned(ChildKind::Service).is_some();
        let status = json!({ "conditions": self.merge_conditions(&conditions),
            "observedGeneration": self.resource["metadata"]["generation"],
            "problems": (!problems.is_empty()).then_some(problems),
            "readyReplicas": ready,
            "serverList": is_reachable.then_some([address]),
        });
        let is_current = status
            .as_object()?
            .iter()
            .all(|(field, value)| self.resource["status"][field] == *value);
        (!is_current).then_some(status)
    }

    fn count(&self, field: &str) -> i64 {
        self.owned(ChildKind::Deployment)
            .and_then(|live| live["status"][field].as_i64())
            .unwrap_or(0)
    }

    /// The reason and message for `Degraded`, if something other than the count of replicas is wrong.
    fn fault(&self, refusals: &[String]) -> Option<(&'static str, String)> {
        let errors: Vec<&str> = self
            .cache
            .errors()
            .map(|finding| finding.message.as_str())
            .collect();
        if !errors.is_empty() {
            return Some(("InvalidSpec", errors.join("; ")));
        }
        let missing: Vec<&str> = self
            .secrets
            .verdicts()
            .filter(|(_, found)| found.is_none())
            .map(|(name, _)| name)
            .collect();
        if !missing.is_empty() {
            return Some((
                SECRET_NOT_FOUND,
                format!("Secret not found: {}", missing.join(", ")),
            ));
        }
        // A Secret that can't be read is no more found than it is missing.
        let before = self
            .published()
            .find(|condition| condition["type"] == "Degraded");
        if let Some(before) = before.filter(|before| before["reason"] == SECRET_NOT_FOUND)
            && !self.secrets.were_read(self.cache)
        {
            return Some((
                SECRET_NOT_FOUND,
                before["message"].as_str().unwrap_or_default().to_owned(),
            ));
        }
        let name = self.cache.name();
        let clashes = self.clashes().map(|(kind, _)| {
            format!(
                "{} {name} exists and isn't owned by this resource",
                kind.name()
            )
        });
        let obstacles: Vec<String> = clashes.chain(refusals.iter().cloned()).collect();
        (!obstacles.is_empty()).then(|| ("Degraded", obstacles.join("; ")))
    }

    fn published(&self) -> impl Iterator<Item = &Value> {
        self.resource["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten()
    }

    /// Updates ours in place, so that others' conditions and the order stay.
    fn merge_conditions(&self, ours: &[Condition]) -> Vec<Value> {
        let mut conditions: Vec<Value> = self.published().cloned().collect();
        for Condition {
            kind,
            holds,
            reason,
            message,
        } in ours
        {
            let mut condition = json!({
                "type": kind,
                "status": if *holds { "True" } else { "False" },
                "reason": reason,
                "message": message[..message.floor_char_boundary(LONGEST_MESSAGE)],
                "observedGeneration": self.resource["metadata"]["generation"],
                "lastTransitionTime": Time(self.now),
            });
            match conditions.iter_mut().find(|before| before["type"] == *kind) {
                Some(before) => {
                    if before["status"] == condition["status"]
                        && before["lastTransitionTime"].is_string()
                    {
                        condition["lastTransitionTime"] = before["lastTransitionTime"].take();
                    }
                    *before = condition;
                }
                None => conditions.push(condition),
            }
        }
        conditions
    }
}
