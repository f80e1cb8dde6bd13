//! Whether the operator has got to each cache's latest change. This shows one that does no work,
//! whatever the cause and whichever other checks it passes.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Subject;
use super::operator::Operators;
use super::query::Resource;
use super::visit::Visit;
use crate::diagnose::Reason;
use crate::json::{is_observed, items, name_of, namespace_of, time};
use crate::reconcile::is_terminating;

const WHAT: &str = "whether the latest change is carried out";
/// Enough for a change of leader, or a burst of new caches.
const PATIENCE: SignedDuration = SignedDuration::from_secs(30);

/// Comes last, since it speaks only if nothing else explains the delay.
pub(super) fn examine(
    visit: &mut Visit,
    resource: Resource,
    operators: &Operators,
    caches: &[&Value],
) {
    if !visit.has_all_answers() {
        return;
    }
    for &cache in caches {
        visit.subject = Some(Subject::of(cache));
        if is_observed(cache) || is_terminating(cache) || is_explained(visit) {
            continue;
        }
        // A change that only removes a field leaves no time behind, so one that looks old may be new.
        let later = visit.read(
            resource.get_later(namespace_of(cache), name_of(cache)),
            WHAT,
        );
        if later
            .found()
            .is_some_and(|later| observed(later) == observed(cache))
        {
            report(visit, operators, cache);
        }
    }
}

fn observed(cache: &Value) -> &Value {
    &cache["status"]["observedGeneration"]
}

fn is_explained(visit: &Visit) -> bool {
    use Reason::*;
    visit.report.problems.iter().any(|entry| {
        (entry.subject.is_none() || entry.subject == visit.subject)
            && matches!(
                entry.problem.reason,
                OperatorNotRunning | OperatorForbidden | StaleLease | WebhookUnavailable
            )
    })
}

fn report(visit: &mut Visit, operators: &Operators, cache: &Value) {
    if last_change(cache).is_some_and(|at| visit.now.duration_since(at) <= PATIENCE) {
        return visit.unchecked(
            WHAT,
            "it was made moments ago, and the operator hasn't got to it yet",
        );
    }
    let status = match observed(cache) {
        Value::Null => "no operator has written its status".to_owned(),
        observed => format!("its status is still that of generation {observed}"),
    };
    let mut candidates = operators.deployments.iter();
    let responsible = candidates.find(|it| it.is_ready() && it.watches(namespace_of(cache)));
    visit.problem(
        Reason::OperatorNotRunning,
        format!(
            "The operator hasn't reconciled this cache: its spec is at generation {}, but {status}.",
            cache["metadata"]["generation"]
        ),
        responsible.map_or(
            "Read the operator's log, or its page /operator, or have an administrator do so.".to_owned(),
            |operator| operator.how_to_ask(),
        ),
    );
}

/// When the spec was last written, as far as the API server recorded it.
fn last_change(cache: &Value) -> Option<Timestamp> {
    let metadata = &cache["metadata"];
    let writers = items(&metadata["managedFields"]).iter();
    let of_spec = writers.filter(|writer| !writer["fieldsV1"]["f:spec"].is_null());
    let latest = of_spec.filter_map(|writer| time(&writer["time"])).max();
    latest.or_else(|| time(&metadata["creationTimestamp"]))
}
