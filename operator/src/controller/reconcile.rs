//! One pass over one cache: read, write the children, diagnose, publish.

use std::sync::atomic::Ordering;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use memwarden_core::diagnose::{Diagnosis, Problem, Refusal, diagnose};
use memwarden_core::reconcile::{Plan, is_terminating};
use memwarden_core::{Cache, ChildKind};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Controller;
use super::api::{Key, status_code};
use super::children::{ChildMemory, WriteError};
use super::queue::Next;
use crate::failure::Failure;

const RECHECK_CLASH_AFTER: Duration = Duration::from_secs(5);

/// What one pass leaves for the next. It only saves requests and repeated events, so it is safe to
/// lose in a restart.
#[derive(Default)]
pub(super) struct Memory {
    uid: Value,
    children: [ChildMemory; ChildKind::ALL.len()],
    /// Why the API server wouldn't take a child.
    refusals: Vec<String>,
    /// Whether its first status has been put off once already.
    gave_way: bool,
    /// Problems that the API server dropped from the status, as it does under the Go operator's CRD.
    dropped_problems: Option<Value>,
}

impl Controller {
    pub(super) async fn reconcile(&self, key: &Key) -> Next {
        let Key { namespace, name } = key;
        let memory = self.memories.borrow_mut().remove(key);
        let Some(resource) = self
            .caches
            .get(key)
            .map(|json| json.parse())
            .filter(|it| !is_terminating(it))
        else {
            self.secrets.forget(key);
            self.context.metrics.forget(namespace, name);
            return Next::Idle;
        };
        let uid = &resource["metadata"]["uid"];
        let mut memory = memory
            .filter(|memory| memory.uid == *uid)
            .unwrap_or_else(|| Memory {
                uid: uid.clone(),
                ..Memory::default()
            });

        let started = Instant::now();
        let (recheck_after, failures) = self.pass(key, resource, &mut memory).await;
        self.context
            .metrics
            .reconciled(namespace, name, failures.is_empty(), started.elapsed());
        self.memories.borrow_mut().insert(key.clone(), memory);
        for failure in &failures {
            tracing::error!(name, namespace, error = %failure, "reconcile failed");
        }
        if !failures.is_empty() {
            return Next::Retry;
        }
        tracing::debug!(name, namespace, "reconciled");
        recheck_after.map_or(Next::Idle, Next::After)
    }

    /// Does all that it can, whatever fails on the way. Returns when to look again, and the failures.
    async fn pass(
        &self,
        key: &Key,
        mut resource: Value,
        memory: &mut Memory,
    ) -> (Option<Duration>, Vec<Failure>) {
        if let Some(problems) = &memory.dropped_problems {
            resource["status"]["problems"] = problems.clone();
        }
        let cache = Cache::new(&resource, &self.context.settings);
        let (secrets, mut failures) = self.secrets.read(key, &cache).await;
        let now = Timestamp::now();
        let mut plan = Plan::new(&resource, &cache, &secrets, now);
        for (kind, store) in &self.children {
            plan.observe(*kind, store.get(key).map(|json| json.parse()));
        }

        let mut refusals = Vec::new();
        for ((kind, store), child) in self.children.iter().zip(&mut memory.children) {
            if !store.is_served() {
                *child = ChildMemory::default();
            } else if let Err(WriteError { verb, error }) = self
                .reconcile_child(&resource, &mut plan, *kind, child)
                .await
            {
                let failure = Failure::api(verb, kind.name(), &error);
                // These last until someone acts. A 500 is how a broken admission webhook shows.
                if matches!(status_code(&error), Some(400 | 403 | 413 | 422 | 500)) {
                    refusals.push(failure.to_string());
                }
                failures.push(failure);
            }
        }
        for refusal in refusals
            .iter()
            .filter(|refusal| !memory.refusals.contains(refusal))
        {
            self.events.warning(&resource, "ReconcileFailed", refusal);
        }
        let mut parsed = refusals.iter().filter_map(|it| Refusal::parse(it));
        if parsed.any(|refusal| refusal.is_over_owner_reference()) {
            self.context
                .owners_are_guarded
                .store(true, Ordering::Relaxed);
        }
        memory.refusals = refusals;

        // In a burst of new caches, the others' children are more urgent than this one's status.
        if resource["status"].is_null() && !memory.gave_way && self.queue.has_backlog() {
            memory.gave_way = true;
            return (Some(Duration::ZERO), failures);
        }

        let diagnosis = self.diagnose(key, &plan, &memory.refusals, now).await;
        failures.extend(
            self.publish(&resource, &plan, &diagnosis.problems, memory)
                .await
                .err(),
        );
        let (desired, ready) = (plan.desired_replicas(), plan.ready_replicas());
        self.context.metrics.instance(
            &key.namespace,
            &key.name,
            &cache.spec().image,
            desired,
            ready,
        );

        let clash = memory
            .children
            .iter()
            .any(|child| child.clashes)
            .then_some(RECHECK_CLASH_AFTER);
        (
            clash.into_iter().chain(diagnosis.recheck_after).min(),
            failures,
        )
    }

    async fn diagnose(
        &self,
        key: &Key,
        plan: &Plan<'_>,
        refusals: &[String],
        now: Timestamp,
    ) -> Diagnosis {
        let pods = self
            .pods
            .filter(&key.namespace, |pod| pod.cache() == Some(&key.name));
        let mut snapshot = plan.snapshot();
        snapshot.pods = pods.iter().collect();
        snapshot.refusals = refusals
            .iter()
            .filter_map(|it| Refusal::parse(it))
            .collect();
        snapshot.service_monitor_served = Some(self.store(ChildKind::ServiceMonitor).is_served());
        for name in snapshot.nodes_to_read() {
            if let Some(node) = self.nodes.read(&name).await {
                snapshot.nodes.insert(name, node);
            }
        }
        diagnose(&snapshot, now)
    }

    async fn publish(
        &self,
        resource: &Value,
        plan: &Plan<'_>,
        problems: &[Problem],
        memory: &mut Memory,
    ) -> Result<(), Failure> {
        let Some(status) = plan.status(problems, &memory.refusals) else {
            return Ok(());
        };
        let stored = match self.caches.api().patch_status(resource, &status).await {
            Ok(stored) => stored,
            // The resource has changed or gone, and its watch is about to queue it again.
            Err(error) if matches!(status_code(&error), Some(404 | 409)) => return Ok(()),
            Err(error) => return Err(Failure::api("patch", "memcacheds/status", &error)),
        };
        let were_dropped = !problems.is_empty() && stored["status"]["problems"].is_null();
        memory.dropped_problems = were_dropped.then(|| json!(problems));
        self.caches.record(stored);

        let Key { namespace, name } = Key::of(resource);
        for problem in problems
            .iter()
            .filter(|problem| problem.is_new(&resource["status"]["problems"]))
        {
            tracing::warn!(
                name,
                namespace,
                reason = problem.reason.as_str(),
                detail = problem.message,
                "problem found"
            );
            self.events
                .warning(resource, problem.reason.as_str(), &problem.event_note());
        }
        Ok(())
    }
}
