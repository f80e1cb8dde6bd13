//! Carries out the core's step for one child.

use std::hash::{DefaultHasher, Hash, Hasher};

use memwarden_core::ChildKind;
use memwarden_core::reconcile::{Plan, Step};
use serde_json::Value;

use super::Controller;
use super::api::{Key, status_code};
use crate::metrics::Outcome;

/// How often a write is tried against a fresh copy, while others keep changing the object.
const ATTEMPTS: usize = 4;

/// What the last pass learned about one child.
#[derive(Default)]
pub(super) struct ChildMemory {
    /// Someone else's object has its name. That lacks our labels, so no watch tells when it goes.
    pub(super) clashes: bool,
    /// The update that our last write left undone, which there is no point in sending again.
    futile: Option<u64>,
}

pub(super) struct WriteError {
    pub(super) verb: &'static str,
    pub(super) error: kube::Error,
}

fn during(verb: &'static str) -> impl Fn(kube::Error) -> WriteError {
    move |error| WriteError { verb, error }
}

impl Controller {
    pub(super) async fn reconcile_child(
        &self,
        resource: &Value,
        plan: &mut Plan<'_>,
        kind: ChildKind,
        memory: &mut ChildMemory,
    ) -> Result<(), WriteError> {
        let api = self.store(kind).api();
        let key = Key::of(resource);
        let mut look_up =
            plan.live(kind).is_none() && (memory.clashes || plan.could_miss_children());
        let mut attempts = 1;
        loop {
            if look_up {
                plan.observe(kind, api.get(&key).await.map_err(during("get"))?);
            }
            match self.take_step(resource, plan, kind, memory).await {
                Err(failed) if is_outdated(&failed) && attempts < ATTEMPTS => {
                    (look_up, attempts) = (true, attempts + 1)
                }
                result => return result,
            }
        }
    }

    async fn take_step(
        &self,
        resource: &Value,
        plan: &mut Plan<'_>,
        kind: ChildKind,
        memory: &mut ChildMemory,
    ) -> Result<(), WriteError> {
        let store = self.store(kind);
        let step = plan.step(kind);
        memory.clashes = step == Step::Clash;
        let (sent, stored) = match (step, plan.live(kind)) {
            (Step::Create(wanted), _) => {
                let stored = store
                    .api()
                    .create(&wanted)
                    .await
                    .map_err(during("create"))?;
                (wanted, stored)
            }
            // A webhook or a feature gate changed what we wrote, and would only do so again.
            (Step::Update(wanted), Some(live))
                if memory.futile != Some(fingerprint(&wanted, live)) =>
            {
                let stored = store
                    .api()
                    .replace(&wanted)
                    .await
                    .map_err(during("update"))?;
                (wanted, stored)
            }
            (Step::Update(_) | Step::Keep, _) => {
                self.context.metrics.child(kind.name(), Outcome::Unchanged);
                return Ok(());
            }
            (Step::Delete, Some(live)) => {
                if store.api().delete(live).await.map_err(during("delete"))? {
                    self.announce(resource, "Deleted", kind);
                }
                plan.observe(kind, None);
                return Ok(());
            }
            _ => return Ok(()),
        };

        let outcome = match &sent["metadata"]["resourceVersion"] {
            Value::Null => Outcome::Created,
            version if *version == stored["metadata"]["resourceVersion"] => Outcome::Unchanged,
            _ => Outcome::Updated,
        };
        self.context.metrics.child(kind.name(), outcome);
        match outcome {
            Outcome::Created => self.announce(resource, "Created", kind),
            Outcome::Updated => self.announce(resource, "Updated", kind),
            Outcome::Unchanged => {}
        }
        plan.observe(kind, Some(store.record(stored).parse()));
        memory.futile = match (plan.step(kind), plan.live(kind)) {
            (Step::Update(wanted), Some(live)) => Some(fingerprint(&wanted, live)),
            _ => None,
        };
        Ok(())
    }

    fn announce(&self, resource: &Value, reason: &str, kind: ChildKind) {
        let Key { namespace, name } = Key::of(resource);
        tracing::info!(
            name,
            namespace,
            kind = kind.name(),
            "{} child",
            reason.to_lowercase()
        );
        self.events.normal(
            resource,
            reason,
            &format!("{reason} {} {name}", kind.name()),
        );
    }
}

/// Whether the write failed because the object isn't as we last saw it.
fn is_outdated(failed: &WriteError) -> bool {
    matches!(
        (failed.verb, status_code(&failed.error)),
        (_, Some(409)) | ("update", Some(404))
    )
}

fn fingerprint(wanted: &Value, live: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    for object in [wanted, live] {
        (
            &object["spec"],
            &object["metadata"]["labels"],
            &object["metadata"]["annotations"],
        )
            .hash(&mut hasher);
    }
    hasher.finish()
}
