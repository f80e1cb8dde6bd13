//! Leader election on a Lease, by client-go's rules and with controller-runtime's timings, so
//! that this operator and the Go one never reconcile at once.
//!
//! No clock is compared with another's. A candidate waits until it has itself seen the record
//! stand still for the lease's duration, and a leader stops well before anyone can have seen that.

use std::{sync::Arc, time::Duration};

use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
    jiff::Timestamp,
};
use kube::{Api, api::PostParams};
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{info, warn};

use crate::{cluster::Cluster, failure::Failure};

const NAME: &str = "d4f3c8a2.c5c3.io";
const DURATION_SECONDS: i32 = 15;
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RETRY_PERIOD: Duration = Duration::from_secs(2);

pub(super) struct Election {
    cluster: Cluster,
    leases: Api<Lease>,
    /// The Lease's kind, namespace and name, for messages.
    description: String,
    identity: Arc<str>,
    standing: Standing,
    /// Whether the Lease may name this process, even by a write whose answer never came.
    claimed: bool,
}

enum Standing {
    Unknown,
    /// Someone else's record, and when it was first seen like this.
    Following {
        record: LeaseSpec,
        unchanged_since: Instant,
    },
    /// The Lease as last written, and the moment before that request was sent.
    Leading {
        lease: Box<Lease>,
        renewed: Instant,
    },
}

impl Election {
    pub(super) fn new(cluster: Cluster, namespace: Option<&str>, identity: Arc<str>) -> Self {
        let namespace = namespace.unwrap_or(cluster.client.default_namespace());
        Self {
            leases: Api::namespaced(cluster.client.clone(), namespace),
            description: format!("leases.coordination.k8s.io {namespace}/{NAME}"),
            cluster,
            identity,
            standing: Standing::Unknown,
            claimed: false,
        }
    }

    /// Takes the lease if it is free. That someone else has it is no failure.
    pub(super) async fn claim(&mut self) -> Result<(), Failure> {
        let cluster = self.cluster.clone();
        cluster
            .promptly(async { self.try_claim().await.map_err(|refusal| refusal.failure) })
            .await
    }

    /// Stands by until the lease is ours.
    pub(super) async fn win(&mut self) -> Result<(), Failure> {
        while !matches!(self.standing, Standing::Leading { .. }) {
            sleep(RETRY_PERIOD.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
            self.claim().await?;
        }
        info!(
            lease = self.description,
            identity = &*self.identity,
            "acquired the lease"
        );
        Ok(())
    }

    /// Renews the lease, and returns as soon as it is no longer safe to act on it.
    pub(super) async fn hold(&mut self) -> Failure {
        while let Standing::Leading { renewed, .. } = self.standing {
            match timeout_at(renewed + RENEW_DEADLINE, self.renew()).await {
                Ok(Ok(())) => {}
                Ok(Err(forbidden)) => return forbidden,
                Err(_) => {
                    warn!(
                        lease = self.description,
                        "the lease was not renewed in time"
                    );
                    break;
                }
            }
        }
        Failure::new("leader election lost")
    }

    /// Tries until the lease is renewed or seen to be someone else's, unless trying is forbidden.
    async fn renew(&mut self) -> Result<(), Failure> {
        let cluster = self.cluster.clone();
        loop {
            sleep(RETRY_PERIOD).await;
            let failure = match cluster.promptly(async { Ok(self.try_claim().await) }).await {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(Refusal {
                    failure,
                    forbidden: true,
                })) => return Err(failure),
                Ok(Err(Refusal { failure, .. })) | Err(failure) => failure,
            };
            warn!(reason = %failure, "cannot renew the lease");
        }
    }

    /// Frees the lease if it is ours, so that a successor need not wait for it to expire.
    pub(super) async fn release(&self) {
        if self.claimed
            && let Err(failure) = self.cluster.promptly(self.try_release()).await
        {
            warn!(reason = %failure, "cannot release the lease; it will expire");
        }
    }

    async fn try_release(&self) -> Result<(), Failure> {
        loop {
            let lease = self.read().await.map_err(|refusal| refusal.failure)?;
            let Some(mut lease) = lease.filter(|lease| self.is_ours(lease)) else {
                return Ok(());
            };
            let record = lease.spec.get_or_insert_default();
            record.holder_identity = Some(String::new());
            record.lease_duration_seconds = Some(1);
            if self
                .write(&lease)
                .await
                .map_err(|refusal| refusal.failure)?
                .is_some()
            {
                info!(lease = self.description, "released the lease");
                return Ok(());
            }
        }
    }

    /// Leaves `standing` at `Leading` or `Following`, unless it fails.
    async fn try_claim(&mut self) -> Result<(), Refusal> {
        // A leader knows the current version, unless someone has interfered.
        let mut known = match &self.standing {
            Standing::Leading { lease, .. } => Some((**lease).clone()),
            _ => None,
        };
        loop {
            let mut lease = match known.take() {
                Some(lease) => lease,
                None => self.read().await?.unwrap_or_default(),
            };
            if !self.is_ours(&lease) && self.must_wait_for(lease.spec.clone().unwrap_or_default()) {
                return Ok(());
            }
            lease.metadata.name = Some(NAME.into());
            lease.spec = Some(claimed_record(
                lease.spec.take(),
                &self.identity,
                Timestamp::now(),
            ));
            let renewed = Instant::now();
            self.claimed = true;
            if let Some(lease) = self.write(&lease).await? {
                self.standing = Standing::Leading {
                    lease: Box::new(lease),
                    renewed,
                };
                return Ok(());
            }
        }
    }

    /// Notes another's record, and tells whether it still holds.
    fn must_wait_for(&mut self, record: LeaseSpec) -> bool {
        let Some(holder) = record
            .holder_identity
            .as_deref()
            .filter(|name| !name.is_empty())
        else {
            return false;
        };
        let unchanged_since = match &self.standing {
            Standing::Following {
                record: seen,
                unchanged_since,
            } if *seen == record => *unchanged_since,
            Standing::Following { record: seen, .. }
                if seen.holder_identity == record.holder_identity =>
            {
                Instant::now()
            }
            _ => {
                info!(
                    lease = self.description,
                    holder, "another process holds the lease"
                );
                Instant::now()
            }
        };
        let seconds = record.lease_duration_seconds.unwrap_or(DURATION_SECONDS);
        self.standing = Standing::Following {
            record,
            unchanged_since,
        };
        self.claimed = false;
        unchanged_since.elapsed() < Duration::from_secs(seconds.unsigned_abs().into())
    }

    fn is_ours(&self, lease: &Lease) -> bool {
        lease
            .spec
            .as_ref()
            .and_then(|record| record.holder_identity.as_deref())
            == Some(&self.identity)
    }

    async fn read(&self) -> Result<Option<Lease>, Refusal> {
        self.leases
            .get_opt(NAME)
            .await
            .map_err(|error| self.refusal("get", &error))
    }

    /// Returns `None` if someone else changed the Lease first.
    async fn write(&self, lease: &Lease) -> Result<Option<Lease>, Refusal> {
        let options = PostParams::default();
        let (verb, written) = match lease.metadata.resource_version {
            Some(_) => ("update", self.leases.replace(NAME, &options, lease).await),
            None => ("create", self.leases.create(&options, lease).await),
        };
        match written {
            Ok(lease) => Ok(Some(lease)),
            Err(kube::Error::Api(status))
                if matches!((verb, status.code), (_, 409) | ("update", 404)) =>
            {
                Ok(None)
            }
            Err(error) => Err(self.refusal(verb, &error)),
        }
    }

    fn refusal(&self, verb: &str, error: &kube::Error) -> Refusal {
        Refusal {
            failure: Failure::api(verb, &self.description, error),
            forbidden: matches!(error, kube::Error::Api(status) if status.code == 403),
        }
    }
}

struct Refusal {
    failure: Failure,
    /// Trying again will not help.
    forbidden: bool,
}

/// The record after `identity` has taken or renewed the lease.
fn claimed_record(before: Option<LeaseSpec>, identity: &str, now: Timestamp) -> LeaseSpec {
    let transitions = before.as_ref().map_or(0, |record| {
        record.lease_transitions.unwrap_or(0).saturating_add(1)
    });
    let mut record = before.unwrap_or_default();
    if record.holder_identity.as_deref() != Some(identity) {
        record.holder_identity = Some(identity.to_owned());
        record.acquire_time = Some(MicroTime(now));
        record.lease_transitions = Some(transitions);
    }
    record.renew_time = Some(MicroTime(now));
    record.lease_duration_seconds = Some(DURATION_SECONDS);
    record
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_change_of_holder_is_a_transition() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let created = claimed_record(None, "a", at(1));
        let renewed = claimed_record(Some(created), "a", at(2));
        // The API server takes these times only with exactly six decimals.
        assert_eq!(
            json!(renewed),
            json!({
                "holderIdentity": "a",
                "leaseDurationSeconds": 15,
                "leaseTransitions": 0,
                "acquireTime": "1970-01-01T00:00:01.000000Z",
                "renewTime": "1970-01-01T00:00:02.000000Z",
            })
        );
        let taken = claimed_record(Some(renewed), "b", at(3));
        assert_eq!(taken.lease_transitions, Some(1));
        assert_eq!(taken.acquire_time, Some(MicroTime(at(3))));
    }
}
