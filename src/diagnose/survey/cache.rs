//! Everything about one cache: what the operator would see, and then the rest.

use serde_json::{Value, json};

use super::query::{PODS, Resource, SECRETS};
use super::visit::{Seen, Visit};
use super::{Subject, Summary, log, monitoring, network};
use crate::diagnose::snapshot::wants_service_monitor;
use crate::diagnose::{Conflict, Node, Pod, Reason, Refusal, Secret, Snapshot, diagnose};
use crate::json::{controller_of, is_observed};
use crate::{Cache, Child, ChildKind, Settings};

pub(super) fn examine(
    visit: &mut Visit,
    object: &Value,
    settings: &Settings,
    client: Option<&Value>,
) {
    let cache = Cache::new(object, settings);
    let mut snapshot = Snapshot::new(&cache);
    let mut service_monitor = None;
    if wants_service_monitor(&cache) {
        let resource = resource_of(ChildKind::ServiceMonitor);
        snapshot.service_monitor_served = visit.serves(resource, "the ServiceMonitor CRD");
    }
    let mut absent = Vec::new();
    for &kind in ChildKind::ALL {
        if kind == ChildKind::ServiceMonitor && snapshot.service_monitor_served != Some(true) {
            continue;
        }
        let wanted = cache.child(kind, None);
        if matches!(wanted, Child::Unwanted) {
            continue;
        }
        let query = resource_of(kind).get(Some(cache.namespace()), cache.name());
        let seen = visit.read(query, &format!("the {}", kind.name()));
        if matches!(seen, Seen::Absent) {
            absent.push(kind);
        }
        let live = seen.found();
        let is_own =
            |live| controller_of(live).is_some_and(|o| o["uid"] == object["metadata"]["uid"]);
        match (kind, live, wanted) {
            (_, Some(live), _) if !is_own(live) => {
                snapshot.conflicts.push(Conflict::new(kind, live))
            }
            (ChildKind::Deployment, ..) => snapshot.deployment = live,
            (ChildKind::PodDisruptionBudget, ..) => snapshot.budget = live,
            (ChildKind::ServiceMonitor, None, Child::Wanted(child)) => {
                service_monitor = Some(child)
            }
            (ChildKind::ServiceMonitor, ..) => service_monitor = live.cloned(),
            _ => {}
        }
    }
    snapshot.refusals = standing_refusals(visit, object, &absent);

    let labels = cache.selector();
    let selector: Vec<_> = labels
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    let query = PODS.list(Some(cache.namespace()), &selector.join(","));
    let objects = visit.list(query, "the pods").unwrap_or_default();
    let pods: Vec<_> = objects.iter().map(Pod::new).collect();
    snapshot.pods = pods.iter().collect();

    let references = cache.secrets();
    let secrets: Vec<_> = references
        .iter()
        .map(|reference| {
            let query = SECRETS.get(Some(cache.namespace()), &reference.name);
            visit.read(query, &format!("the Secret {}", reference.name))
        })
        .collect();
    let verdicts: Vec<_> = secrets
        .iter()
        .map(|secret| {
            Some(
                secret
                    .known()?
                    .map(|found| Secret::new(&log::data_of(found))),
            )
        })
        .collect();
    snapshot.secrets = (references.iter().zip(&verdicts))
        .filter_map(|(reference, verdict)| Some((&*reference.name, verdict.as_ref()?.as_ref())))
        .collect();

    for name in snapshot.nodes_to_read() {
        let query = Resource("v1", "nodes").get(None, &name);
        if let Some(node) = visit.read(query, "whether a drain can finish").known() {
            snapshot.nodes.insert(name, node.map(Node::new));
        }
    }

    for problem in diagnose(&snapshot, visit.now).problems {
        let log = log::quote(visit, &snapshot, objects, problem.reason, &secrets);
        visit.problem_with_log(problem, log);
    }

    let live = objects.iter().zip(&pods);
    let live = live.filter(|(_, pod)| pod.is_live() && pod.cache() == Some(cache.name()));
    let mut servers: Vec<_> = live.map(|(object, _)| object.clone()).collect();
    if servers.is_empty() {
        servers.push(future_pod(&cache));
    }
    monitoring::examine(visit, &cache, service_monitor.as_ref(), &servers);
    let client_allowed =
        client.and_then(|pod| network::examine_client(visit, &cache, pod, &servers));
    visit.report.complete &= client.is_none() || client_allowed.is_some();

    let count = |value: &Value| value.as_i64().unwrap_or(0);
    visit.report.caches.push(Summary {
        subject: Subject::of(object),
        replicas: snapshot.deployment.map(|d| count(&d["spec"]["replicas"])),
        ready_replicas: snapshot
            .deployment
            .map(|d| count(&d["status"]["readyReplicas"])),
        client_allowed,
    });
}

/// Doctor writes nothing, so it knows of a refusal only from the status. That a child is absent
/// proves none: the operator may be about to make it.
fn standing_refusals<'a>(
    visit: &Visit,
    object: &'a Value,
    absent: &[ChildKind],
) -> Vec<Refusal<'a>> {
    let lacks_rights = (visit.report.problems.iter())
        .any(|entry| entry.problem.reason == Reason::OperatorForbidden);
    let mut refusals = Refusal::published(object);
    refusals.retain(|refusal| match refusal.verb {
        _ if lacks_rights && refusal.is_for_want_of_rights() => false,
        "create" => absent.contains(&refusal.kind),
        _ => is_observed(object),
    });
    refusals
}

fn resource_of(kind: ChildKind) -> Resource<'static> {
    Resource(kind.api_version(), kind.plural())
}

/// What the cache's pods will look like to a network policy.
fn future_pod(cache: &Cache) -> Value {
    let mut pod = match cache.child(ChildKind::Deployment, None) {
        Child::Wanted(deployment) => deployment["spec"]["template"].clone(),
        _ => json!({"metadata": {"labels": cache.selector()}}),
    };
    pod["metadata"]["namespace"] = cache.namespace().into();
    pod
}
