//! Asks the API server whether the controllers could work: one request for the kinds, and one
//! for the rights in each watched namespace.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use memwarden_core::{
    ChildKind, GROUP, Kind, VERSION,
    rights::{Circumstances, Purpose, Right},
};
use tokio::{sync::watch, time::sleep};

use crate::{
    access::{Access, Gap},
    cluster::Cluster,
    context::scopes,
    controller::api::Resource,
    failure::Failure,
    status::Status,
};

const SECOND_TRY_AFTER: Duration = Duration::from_secs(1);

/// What the heartbeat and the controllers tell each other.
#[derive(Default)]
pub(super) struct Outlook {
    /// The watched namespaces in which caches can be reconciled. Empty means the whole cluster.
    pub(super) namespaces: watch::Sender<Arc<[String]>>,
    pub(super) health_checks: watch::Sender<HealthChecks>,
    pub(super) owners_are_guarded: Arc<AtomicBool>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct HealthChecks {
    pub(super) can_run: bool,
    /// The rights that only they lack.
    pub(super) shortfall: Option<Failure>,
}

pub(super) struct Heartbeat<'a> {
    cluster: &'a Cluster,
    status: &'a Status,
    outlook: &'a Outlook,
    access: Access<'a>,
    has_passed: bool,
}

impl<'a> Heartbeat<'a> {
    pub(super) fn new(
        cluster: &'a Cluster,
        namespaces: &'a [String],
        status: &'a Status,
        outlook: &'a Outlook,
    ) -> Self {
        Self {
            cluster,
            status,
            outlook,
            access: Access::new(cluster.client.clone(), scopes(namespaces)),
            has_passed: false,
        }
    }

    /// Fails if no work can be done. Otherwise returns what prevents a part of it, if anything.
    pub(super) async fn beat(&mut self) -> Result<Option<Failure>, Failure> {
        let cluster = self.cluster;
        let twice = async {
            match self.check().await {
                // One failed request, as when one of several API servers restarts or sheds load,
                // is no reason to drop every watch.
                Err(_) if self.has_passed => {
                    sleep(SECOND_TRY_AFTER).await;
                    self.check().await
                }
                result => result,
            }
        };
        let result = cluster.promptly(twice).await;
        self.has_passed = result.is_ok();
        result
    }

    async fn check(&mut self) -> Result<Option<Failure>, Failure> {
        let has_health_checks = self.check_kinds().await?;
        let gaps = self.check_rights(has_health_checks).await?;
        let is_for_checks = |right: &Right| right.purpose == Purpose::HealthChecks;
        let of_caches = |gap: &Gap<'a>| gap.only(|right| !is_for_checks(right));
        let (shut, open): (Vec<_>, Vec<_>) = gaps
            .iter()
            .partition(|gap| gap.missing.iter().any(Right::is_vital_to_caches));
        let shortfall = shut
            .iter()
            .chain(&open)
            .find_map(|gap| of_caches(gap).failure());
        if open.is_empty()
            && let Some(failure) = shortfall
        {
            return Err(failure);
        }

        // A namespace that is shut, as a deleted one is, must not stop the work in the others.
        let namespaces = open.iter().filter_map(|gap| gap.namespace.map(Into::into));
        publish(&self.outlook.namespaces, namespaces.collect());
        let of_checks: Vec<_> = open.iter().map(|gap| gap.only(is_for_checks)).collect();
        let health_checks = HealthChecks {
            can_run: has_health_checks && !of_checks.iter().any(Gap::is_blinding),
            shortfall: of_checks.iter().find_map(Gap::failure),
        };
        publish(&self.outlook.health_checks, health_checks);
        Ok(shortfall)
    }

    /// The rights that are missing, of those that this cluster calls for.
    async fn check_rights(&mut self, has_health_checks: bool) -> Result<Vec<Gap<'a>>, Failure> {
        // The election uses its rights every few seconds, and so finds out about them by itself.
        let rights = Right::needed(Circumstances {
            is_memwarden: true,
            // Finding out takes a request, so that is asked below, and only if it matters.
            has_service_monitors: true,
            has_health_checks,
            owners_are_guarded: self.outlook.owners_are_guarded.load(Ordering::Relaxed),
        });
        let unreviewed = |error| Failure::api("review", "the operator's rights", &error);
        let mut gaps = self.access.check(&rights).await.map_err(unreviewed)?;

        let is_for_monitors = |right: &Right| right.purpose == Purpose::ServiceMonitors;
        if gaps
            .iter()
            .any(|gap| gap.missing.iter().any(is_for_monitors))
        {
            let kind = ChildKind::ServiceMonitor;
            let monitors = Resource::new(&self.cluster.client, kind.api_version(), kind.plural());
            let undiscovered = |error| Failure::api("discover", kind.api_version(), &error);
            if !monitors.is_served().await.map_err(undiscovered)? {
                for gap in &mut gaps {
                    gap.missing.retain(|right| !is_for_monitors(right));
                }
            }
        }
        Ok(gaps)
    }

    /// Returns whether health checks are served too.
    async fn check_kinds(&self) -> Result<bool, Failure> {
        let version = format!("{GROUP}/{VERSION}");
        let resources = match self.cluster.client.list_api_group_resources(&version).await {
            Ok(list) => list.resources,
            Err(kube::Error::Api(status)) if status.code == 404 => Vec::new(),
            Err(error) => return Err(Failure::api("discover", &version, &error)),
        };
        let absence = |kind: Kind| {
            let (name, plural) = (kind.name(), kind.plural());
            let served = resources.iter().any(|resource| resource.name == plural);
            (!served).then(|| format!("missing kind {name}: the CRD {plural}.{GROUP} is not installed, or does not serve {VERSION}"))
        };
        if let Some(reason) = absence(Kind::Memcached) {
            return Err(Failure::new(reason));
        }
        let warning = absence(Kind::MemcachedHealthCheck);
        let has_health_checks = warning.is_none();
        self.status.warn("health-check-crd", warning);
        Ok(has_health_checks)
    }
}

/// A change restarts a controller, so the same value must not count as one.
fn publish<T: PartialEq>(channel: &watch::Sender<T>, value: T) {
    if *channel.borrow() != value {
        channel.send_replace(value);
    }
}
