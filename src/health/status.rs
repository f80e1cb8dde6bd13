//! The status of a check.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{Event, History, Snapshot};
use crate::json::items;

const CONDITION: &str = "RemediationAllowed";
/// Well within the 32768 bytes that a condition allows.
const LONGEST_MESSAGE: usize = 8192;

/// Why the condition is false.
pub(super) struct Restriction {
    reason: &'static str,
    message: String,
}

impl Restriction {
    pub(super) fn new(reason: &'static str, message: String) -> Self {
        Self { reason, message }
    }

    pub(super) fn event(&self) -> Event {
        Event::warning("RemediationRestricted", self.message.clone())
    }
}

#[derive(Default)]
pub(super) struct Summary {
    pub(super) targets: Vec<String>,
    pub(super) healthy: usize,
    pub(super) remediations_allowed: usize,
    pub(super) restriction: Option<Restriction>,
}

impl Summary {
    /// For a check that can't look at any pod.
    pub(super) fn idle(restriction: Restriction) -> Self {
        Self {
            restriction: Some(restriction),
            ..Self::default()
        }
    }

    /// A merge patch for the status, or `None` if it is up to date.
    pub(super) fn patch(
        &self,
        check: &Value,
        snapshot: &Snapshot,
        history: &History,
        now: Timestamp,
    ) -> Option<Value> {
        let (holds, reason, message) = match &self.restriction {
            Some(Restriction { reason, message }) => ("False", *reason, message.as_str()),
            None => ("True", CONDITION, "A pod is evicted once it is due"),
        };
        let mut message = message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned();
        if let Some(failure) = &snapshot.node_failure {
            message += &format!(". Nodes are not checked: {failure}");
        }

        let generation = &check["metadata"]["generation"];
        let (ours, mut conditions): (Vec<_>, Vec<_>) = items(&check["status"]["conditions"])
            .iter()
            .partition(|condition| condition["type"] == CONDITION);
        let unchanged = ours.iter().find(|before| before["status"] == holds);
        let condition = json!({
            "type": CONDITION,
            "status": holds,
            "reason": reason,
            "message": message,
            "observedGeneration": generation,
            "lastTransitionTime": unchanged.map_or_else(|| json!(Time(now)), |before| before["lastTransitionTime"].clone()),
        });
        conditions.insert(0, &condition);

        let status = json!({
            "conditions": conditions,
            "currentHealthy": self.healthy,
            "evictions": Some(&history.evictions).filter(|evictions| !evictions.is_empty()),
            "expectedPods": self.targets.len(),
            "observedGeneration": generation,
            "remediationsAllowed": self.remediations_allowed,
            "targets": self.targets,
        });
        let is_current = status
            .as_object()?
            .iter()
            .all(|(field, value)| check["status"][field] == *value);
        (!is_current).then_some(status)
    }
}
