//! Asks the API server whether the controllers could work: one request for the kinds, and one
//! for the rights in each watched namespace.

use std::time::Duration;

use memwarden_core::{GROUP, Kind, VERSION};
use tokio::{sync::watch, time::sleep};

use crate::{
    access::Access, cluster::Cluster, context::scopes, controller, failure::Failure, status::Status,
};

const SECOND_TRY_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Heartbeat<'a> {
    cluster: &'a Cluster,
    status: &'a Status,
    access: Access<'a>,
    health_checks_served: watch::Sender<bool>,
    has_passed: bool,
}

impl<'a> Heartbeat<'a> {
    pub(super) fn new(cluster: &'a Cluster, namespaces: &'a [String], status: &'a Status) -> Self {
        Self {
            cluster,
            status,
            access: Access::new(
                cluster.client.clone(),
                scopes(namespaces),
                controller::NEEDS,
            ),
            health_checks_served: watch::Sender::new(false),
            has_passed: false,
        }
    }

    pub(super) fn health_checks_served(&self) -> watch::Receiver<bool> {
        self.health_checks_served.subscribe()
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
        self.check_kinds().await?;
        match self.access.check().await {
            Ok(Some(shortfall)) if shortfall.blinding => Err(shortfall.failure),
            Ok(shortfall) => Ok(shortfall.map(|shortfall| shortfall.failure)),
            Err(error) => Err(Failure::api("review", "the operator's rights", &error)),
        }
    }

    async fn check_kinds(&self) -> Result<(), Failure> {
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
        self.health_checks_served.send_replace(warning.is_none());
        self.status.warn("health-check-crd", warning);
        Ok(())
    }
}
