//! Containers that can't be pulled, can't be created, or keep exiting.

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use quantity_parser::Quantity;
use serde_json::Value;

use super::pod::resource;
use super::problem::Collector;
use super::text::{one_line, shell_word};
use super::{Pod, Reason, Snapshot};
use crate::Cache;
use crate::json::{string, time};
use crate::memcached::MIB;
use crate::resource::{EXPORTER_CONTAINER, MEMCACHED_CONTAINER};

/// A run shorter than this is a failure to start. It covers a kill by the liveness probe.
const SHORT_RUN: SignedDuration = SignedDuration::from_mins(2);
/// A cache that is killed for its memory is soon ready again, and then fills up again. Repeated
/// kills therefore stay a problem for this long, which is how long the kubelet remembers them.
const MEMORY_OF_KILLS: SignedDuration = SignedDuration::from_mins(10);

/// What is wrong with one of the two containers that the operator makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Trouble {
    pub(super) container: &'static str,
    /// Whether it is ready again.
    pub(super) recovered: bool,
    /// When it is history, if the container's present run goes on.
    pub(super) until: Option<Timestamp>,
    image: Box<str>,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Fault {
    NotPulled(String),
    NotCreated(String),
    Exits(Option<i64>),
    /// At this memory limit.
    Killed(Option<Quantity>),
}

impl Trouble {
    pub(super) fn of(container: &Value, status: &Value) -> Option<Self> {
        let ours = [MEMCACHED_CONTAINER, EXPORTER_CONTAINER];
        Some(Self {
            container: ours.into_iter().find(|name| status["name"] == *name)?,
            fault: Fault::of(container, status)?,
            recovered: status["ready"] == true,
            until: expiry(status),
            image: string(&container["image"]).into(),
        })
    }

    pub(super) fn reason(&self) -> Reason {
        match self.fault {
            Fault::NotPulled(_) => Reason::ImagePullFailed,
            Fault::NotCreated(_) => Reason::ContainerNotCreated,
            _ if self.container == EXPORTER_CONTAINER => Reason::ExporterCrashing,
            Fault::Exits(_) => Reason::InvalidArguments,
            Fault::Killed(_) => Reason::OutOfMemory,
        }
    }
}

impl Fault {
    /// A crashing container cycles through waiting, running and terminated. Each of those must
    /// read as the same fault, or status would be rewritten at every turn.
    fn of(container: &Value, status: &Value) -> Option<Self> {
        let waiting = &status["state"]["waiting"];
        let said = |state: &Value| one_line(string(&state["message"]), 600);
        // Under a tiny limit, the runtime's own first process is killed.
        let not_created = |state: &Value| match said(state) {
            text if text.contains("OOM-killed") => Self::killed(container),
            text => Self::NotCreated(text),
        };
        match string(&waiting["reason"]) {
            "ErrImagePull"
            | "ImagePullBackOff"
            | "InvalidImageName"
            | "ErrImageNeverPull"
            | "RegistryUnavailable"
            | "ImageInspectError"
            | "SignatureValidationFailed" => {
                return Some(Self::NotPulled(said(waiting)));
            }
            "CreateContainerConfigError" | "CreateContainerError" | "RunContainerError" => {
                return Some(not_created(waiting));
            }
            _ => {}
        }
        let backs_off = waiting["reason"] == "CrashLoopBackOff";
        let end = [&status["state"], &status["lastState"]]
            .into_iter()
            .find_map(|state| state.get("terminated"))
            // The kubelet forgets how a container ended once it has been garbage-collected.
            .or(backs_off.then_some(&Value::Null))?;
        let ready = status["ready"] == true;
        let run = time(&end["finishedAt"]).zip(time(&end["startedAt"]));
        let is_short = run.is_none_or(|(end, start)| end.duration_since(start) < SHORT_RUN);
        match string(&end["reason"]) {
            "OOMKilled" if !ready || has_restarted_repeatedly(status) => {
                Some(Self::killed(container))
            }
            _ if ready => None,
            // The node restarted under it.
            "Unknown" | "ContainerStatusUnknown" => None,
            "StartError" => Some(not_created(end)),
            _ if is_short || backs_off => Some(Self::Exits(end["exitCode"].as_i64())),
            _ => None,
        }
    }

    fn killed(container: &Value) -> Self {
        Self::Killed(resource(container, "limits", "memory"))
    }
}

fn has_restarted_repeatedly(status: &Value) -> bool {
    status["restartCount"].as_i64() > Some(1)
}

/// The kubelet keeps `lastState` for good, but it says nothing of a run that is ready or has lasted.
fn expiry(status: &Value) -> Option<Timestamp> {
    let after = |start: &Value, span| time(start)?.checked_add(span).ok();
    let outlived = if status["ready"] == true {
        Timestamp::MIN
    } else {
        after(&status["state"]["running"]["startedAt"], SHORT_RUN)?
    };
    let end = &status["lastState"]["terminated"];
    let forgotten = after(&end["finishedAt"], MEMORY_OF_KILLS)
        .filter(|_| end["reason"] == "OOMKilled" && has_restarted_repeatedly(status));
    forgotten.max(Some(outlived))
}

/// Runs after the spec and the Secrets have been judged, since they can explain a crash.
pub(super) fn examine<'a>(snapshot: &Snapshot<'a>, out: &mut Collector, secrets_are_fatal: bool) {
    let cache = snapshot.cache;
    let has_error_at = |prefix: &str| {
        let mut errors = cache.errors();
        errors.any(|error| error.path.to_string().starts_with(prefix))
    };
    let troubles = |pod: &'a Pod| pod.troubles.iter().map(move |trouble| (pod, trouble));
    for (pod, trouble) in snapshot.current_pods().flat_map(troubles) {
        let is_explained = match trouble.reason() {
            Reason::InvalidArguments => secrets_are_fatal || has_error_at("spec.memcached"),
            Reason::OutOfMemory => has_error_at("spec.resources.limits.memory"),
            _ => false,
        };
        let is_over = (trouble.until).is_some_and(|until| out.has_passed(until, Duration::ZERO));
        if !is_explained && !is_over {
            report(snapshot, pod, trouble, out);
        }
    }
}

fn report(snapshot: &Snapshot, pod: &Pod, trouble: &Trouble, out: &mut Collector) {
    let cache = snapshot.cache;
    let Trouble {
        container, image, ..
    } = trouble;
    let is_exporter = *container == EXPORTER_CONTAINER;
    let image_field = if is_exporter {
        "spec.monitoring.exporterImage"
    } else {
        "spec.image"
    };
    let kubelet_said = |text: &str| match text {
        "" => String::new(),
        text => format!("The kubelet reported: {text}"),
    };
    let runs_elsewhere = (snapshot.current_pods()).any(|other| {
        other.replica_set == pod.replica_set && other.ready && other.troubles.is_empty()
    });
    // A node that has died leaves its pods' last status standing.
    let check_node = format!(
        "Check that the pod's node is alive and well: kubectl describe node {}",
        shell_word(pod.node.as_deref().unwrap_or_default())
    );
    let (claim, evidence, fix) = match &trouble.fault {
        Fault::NotPulled(text) => (
            format!("The image {image} of container {container} can't be pulled."),
            kubelet_said(text),
            if runs_elsewhere {
                format!(
                    "Other pods run this image. Check that the registry still serves it, and that \
                     spec.imagePullSecrets are still valid. {check_node}"
                )
            } else {
                format!(
                    "Correct {image_field}. If it is right, add the registry's credentials to \
                     spec.imagePullSecrets, or check that the nodes can reach the registry."
                )
            },
        ),
        Fault::NotCreated(text) => (
            format!("Container {container} can't be created from the image {image}."),
            kubelet_said(text),
            if text.contains("runAsNonRoot") {
                "Set spec.security.podSecurityContext.runAsUser to a number other than 0, such \
                 as 11211."
                    .to_owned()
            } else if runs_elsewhere || text.contains("deadline exceeded") {
                check_node
            } else {
                format!("Check {image_field} and the security contexts under spec.security.")
            },
        ),
        Fault::Exits(code) => {
            let log = format!(
                "kubectl logs -n {} deployment/{} -c {container} --previous",
                shell_word(cache.namespace()),
                shell_word(cache.name()),
            );
            let remedy = if is_exporter {
                "Check that spec.monitoring.exporterImage is a memcached exporter."
            } else {
                "Correct spec.memcached.extraArgs, or set spec.image to a memcached that accepts \
                 these arguments."
            };
            (
                format!("Container {container} ({image}) exits soon after it starts."),
                code.map_or(String::new(), |code| format!("Its exit code was {code}.")),
                format!("{remedy} Its log gives the cause: {log}"),
            )
        }
        Fault::Killed(limit) => (
            match limit {
                Some(limit) => {
                    format!("Container {container} was OOM-killed at its memory limit of {limit}.")
                }
                None => format!(
                    "Container {container} has no memory limit, and was OOM-killed when its node \
                     ran out of memory."
                ),
            },
            String::new(),
            more_memory(cache, is_exporter, *limit),
        ),
    };
    out.report_with_evidence(trouble.reason(), &claim, &evidence, fix);
}

fn more_memory(cache: &Cache, is_exporter: bool, limit: Option<Quantity>) -> String {
    let (section, needed, alternative) = if is_exporter {
        ("spec.monitoring.exporterResources", 64 * MIB, "")
    } else {
        let budget = cache.memory_budget();
        let needed = budget.map_or(0, |budget| budget.cache + budget.recommended_overhead);
        (
            "spec.resources",
            needed,
            ", or lower spec.memcached.maxMemoryMB",
        )
    };
    // The limit that failed may already be the recommended one, so always go well beyond it.
    let failed = limit.map_or(0, |limit| limit.value().clamp(0, i64::MAX / 2));
    let enough = needed.max(failed + (failed / 4).max(32 * MIB));
    let step = 32 * MIB;
    let enough = Quantity::binary((enough + step - 1) / step * step);
    match limit {
        Some(_) => format!("Raise {section}.limits.memory to {enough}{alternative}."),
        None => format!(
            "Set {section}.requests.memory and limits.memory to {enough}, so that the scheduler \
             reserves it."
        ),
    }
}
