//! Why one pod is unhealthy, and when that makes it due.

use std::fmt;
use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::objects::{Condition, later};
use super::{Pod, Snapshot};
use crate::resource::{HealthCheckSpec, UnhealthyCondition};

/// Kubernetes cuts its times down to whole seconds. Waiting one more keeps an eviction from ever
/// coming early.
const RESOLUTION: Duration = Duration::from_secs(1);

pub(super) struct Symptom<'a> {
    cause: Cause<'a>,
    /// `None` if no timeout applies.
    pub(super) due: Option<Timestamp>,
}

enum Cause<'a> {
    NodeGone(&'a str),
    Node(&'a str, &'a UnhealthyCondition),
    Pod(&'a UnhealthyCondition),
    Starting(Duration),
    /// Unready in a way that the check has no condition for.
    Unready,
    Terminating,
}

impl<'a> Symptom<'a> {
    pub(super) const TERMINATING: Self = Self {
        cause: Cause::Terminating,
        due: None,
    };

    /// The symptom that is due first, or `None` for a healthy pod.
    pub(super) fn of(
        pod: &'a Pod,
        spec: &'a HealthCheckSpec,
        snapshot: &'a Snapshot,
    ) -> Option<Self> {
        let mut symptoms = Self::of_node(pod, spec, snapshot);
        let matched = matching(&spec.unhealthy_pod_conditions, &pod.conditions);
        symptoms.extend(matched.map(|(rule, due)| Self {
            cause: Cause::Pod(rule),
            due,
        }));

        let timeout = spec.pod_startup_timeout;
        if pod.is_starting() {
            let due = pod
                .starting_since()
                .filter(|_| !timeout.is_zero())
                .map(|since| due(since, timeout));
            symptoms.push(Self {
                cause: Cause::Starting(timeout),
                due,
            });
        } else if !pod.is_ready() {
            symptoms.push(Self {
                cause: Cause::Unready,
                due: None,
            });
        }
        symptoms
            .into_iter()
            .min_by_key(|symptom| symptom.due.unwrap_or(Timestamp::MAX))
    }

    /// All that the check finds wrong with the pod's node.
    pub(super) fn of_node(
        pod: &Pod,
        spec: &'a HealthCheckSpec,
        snapshot: &'a Snapshot,
    ) -> Vec<Self> {
        match (pod.node()).and_then(|name| snapshot.nodes.get_key_value(name)) {
            Some((name, None)) => vec![Self {
                cause: Cause::NodeGone(name),
                due: Some(Timestamp::MIN),
            }],
            Some((name, Some(node))) => matching(&spec.unhealthy_conditions, &node.conditions)
                .map(|(rule, due)| Self {
                    cause: Cause::Node(name, rule),
                    due,
                })
                .collect(),
            None => Vec::new(),
        }
    }

    /// Whether it is worth an event before it is due.
    pub(super) fn is_alarming(&self, pod: &Pod) -> bool {
        // Every new pod matches Ready=False for a while.
        self.is_the_nodes() || matches!(self.cause, Cause::Pod(_)) && !pod.is_starting()
    }

    pub(super) fn is_the_nodes(&self) -> bool {
        matches!(self.cause, Cause::NodeGone(_) | Cause::Node(..))
    }
}

impl fmt::Display for Symptom<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |duration| {
            format!(
                "{:#}",
                SignedDuration::try_from(duration).unwrap_or(SignedDuration::MAX)
            )
        };
        let matched = |rule: &UnhealthyCondition| {
            format!(
                "{}={} (timeout {})",
                rule.type_,
                rule.status,
                span(rule.timeout)
            )
        };
        match self.cause {
            Cause::NodeGone(node) => write!(f, "its node {node} is gone"),
            Cause::Node(node, rule) => {
                write!(f, "its node {node} has the condition {}", matched(rule))
            }
            Cause::Pod(rule) => write!(f, "it has the condition {}", matched(rule)),
            Cause::Starting(timeout) => {
                write!(f, "it has not become ready within {}", span(timeout))
            }
            Cause::Unready => f.write_str("it is not ready"),
            Cause::Terminating => f.write_str("it is terminating"),
        }
    }
}

/// The rules that match a condition, and when each is due. A condition without a time never is.
fn matching<'a>(
    rules: &'a [UnhealthyCondition],
    conditions: &[Condition],
) -> impl Iterator<Item = (&'a UnhealthyCondition, Option<Timestamp>)> {
    rules.iter().filter_map(|rule| {
        let is_match = |condition: &&Condition| {
            *condition.type_ == rule.type_ && *condition.status == rule.status
        };
        let since = conditions.iter().find(is_match)?.since;
        Some((rule, since.map(|since| due(since, rule.timeout))))
    })
}

fn due(since: Timestamp, timeout: Duration) -> Timestamp {
    later(since, timeout.saturating_add(RESOLUTION))
}
