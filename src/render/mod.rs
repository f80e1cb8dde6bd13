//! The child objects of a cache.

mod blocking;
mod deployment;

use serde_json::{Value, json};

pub(crate) use self::blocking::is_blocked;
pub use self::deployment::{SecretPurpose, SecretRef};
pub(crate) use self::deployment::{is_hard, pod_template, secrets};
use crate::Kind;
use crate::resource::{MEMCACHED_PORT, METRICS_PORT, TLS_PORT, selector_labels};
use crate::view::{View, with};

/// The kinds of object that a cache owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ChildKind {
    NetworkPolicy,
    Service,
    Deployment,
    PodDisruptionBudget,
    HorizontalPodAutoscaler,
    ServiceMonitor,
}

/// What should become of one child.
#[derive(Clone, Debug, PartialEq)]
pub enum Child {
    /// It should exist like this. The API server's own defaults are left out.
    Wanted(Value),
    /// It is switched off, and shouldn't exist.
    Unwanted,
    /// An error would break it, so it should stay as it is.
    Blocked,
}

impl ChildKind {
    /// Every kind, in the order of creation: the network policy is in place before the first pod, and
    /// the Deployment before its autoscaler.
    pub const ALL: &'static [ChildKind] = &[
        ChildKind::NetworkPolicy,
        ChildKind::Service,
        ChildKind::Deployment,
        ChildKind::PodDisruptionBudget,
        ChildKind::HorizontalPodAutoscaler,
        ChildKind::ServiceMonitor,
    ];

    /// The `apiVersion` in its manifest.
    pub fn api_version(self) -> &'static str {
        self.names().0
    }

    /// The `kind` in its manifest.
    pub fn name(self) -> &'static str {
        self.names().1
    }

    /// The name in API paths and RBAC rules.
    pub fn plural(self) -> &'static str {
        self.names().2
    }

    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            ChildKind::NetworkPolicy => {
                ("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies")
            }
            ChildKind::Service => ("v1", "Service", "services"),
            ChildKind::Deployment => ("apps/v1", "Deployment", "deployments"),
            ChildKind::PodDisruptionBudget => {
                ("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
            }
            ChildKind::HorizontalPodAutoscaler => (
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                "horizontalpodautoscalers",
            ),
            ChildKind::ServiceMonitor => (
                "monitoring.coreos.com/v1",
                "ServiceMonitor",
                "servicemonitors",
            ),
        }
    }
}

/// The child of this kind, if it is switched on.
pub(crate) fn build(kind: ChildKind, cache: &View, secret_hash: Option<&str>) -> Option<Value> {
    let mut child = match kind {
        ChildKind::NetworkPolicy => network_policy(cache)?,
        ChildKind::Service => service(cache),
        ChildKind::Deployment => deployment::deployment(cache, secret_hash),
        ChildKind::PodDisruptionBudget => disruption_budget(cache)?,
        ChildKind::HorizontalPodAutoscaler => autoscaler(cache)?,
        ChildKind::ServiceMonitor => service_monitor(cache)?,
    };
    child["apiVersion"] = kind.api_version().into();
    child["kind"] = kind.name().into();

    let metadata = &mut child["metadata"];
    metadata["name"] = cache.name.as_ref().into();
    metadata["namespace"] = namespace(cache).into();
    for (key, value) in selector_labels(&cache.name) {
        metadata["labels"][key] = value.into();
    }
    if let Some(uid) = cache.metadata.get("uid").raw_text() {
        metadata["ownerReferences"] = json!([{
            "apiVersion": Kind::Memcached.api_version(),
            "kind": Kind::Memcached.name(),
            "name": cache.name,
            "uid": uid,
            "controller": true,
            "blockOwnerDeletion": true,
        }]);
    }
    drop_nulls(&mut child);
    Some(child)
}

/// Lets a builder write an optional field in place, as an `Option`.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn namespace<'a>(cache: &View<'a>) -> Option<&'a str> {
    cache
        .metadata
        .get("namespace")
        .text()
        .filter(|namespace| !namespace.is_empty())
}

fn selector(cache: &View) -> Value {
    json!(with(Default::default(), selector_labels(&cache.name)))
}

const CACHE: (&str, u16) = ("memcached", MEMCACHED_PORT);
const CACHE_TLS: (&str, u16) = ("memcached-tls", TLS_PORT);
const METRICS: (&str, u16) = ("metrics", METRICS_PORT);

/// The name and number of each port that a pod serves.
fn ports(cache: &View) -> impl Iterator<Item = (&'static str, u16)> + use<> {
    let features = cache.server.features;
    [
        Some(CACHE),
        features.tls.then_some(CACHE_TLS),
        features.exporter.then_some(METRICS),
    ]
    .into_iter()
    .flatten()
}

fn service(cache: &View) -> Value {
    let port = |(name, number)| json!({"name": name, "port": number, "targetPort": name, "protocol": "TCP"});
    json!({
        "metadata": {"annotations": cache.spec.at("service.annotations").readable()},
        "spec": {"clusterIP": "None", "selector": selector(cache), "ports": ports(cache).map(port).collect::<Value>()},
    })
}

fn network_policy(cache: &View) -> Option<Value> {
    let policy = cache.spec.at("security.networkPolicy").if_enabled()?;
    let ports: Value = ports(cache)
        .map(|(_, number)| json!({"port": number, "protocol": "TCP"}))
        .collect();
    Some(json!({"spec": {
        "podSelector": {"matchLabels": selector(cache)},
        "policyTypes": ["Ingress"],
        "ingress": [{"ports": ports, "from": policy.get("allowedSources").readable()}],
    }}))
}

fn disruption_budget(cache: &View) -> Option<Value> {
    let budget = cache
        .spec
        .at("highAvailability.podDisruptionBudget")
        .if_enabled()?;
    Some(json!({"spec": {
        "selector": {"matchLabels": selector(cache)},
        "minAvailable": budget.get("minAvailable").readable(),
        "maxUnavailable": budget.get("maxUnavailable").readable(),
        // A pod that serves nobody protects nothing, and must not hold up a drain.
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    }}))
}

fn autoscaler(cache: &View) -> Option<Value> {
    let autoscaling = cache.spec.get("autoscaling").if_enabled()?;
    let target = ChildKind::Deployment;
    Some(json!({"spec": {
        "scaleTargetRef": {"apiVersion": target.api_version(), "kind": target.name(), "name": cache.name},
        "minReplicas": autoscaling.get("minReplicas").readable(),
        "maxReplicas": autoscaling.get("maxReplicas").readable(),
        "metrics": autoscaling.get("metrics").readable(),
        "behavior": autoscaling.get("behavior").readable(),
    }}))
}

fn service_monitor(cache: &View) -> Option<Value> {
    let monitor = cache
        .spec
        .get("monitoring")
        .if_enabled()?
        .get("serviceMonitor");
    monitor.is_set().then(|| {
        json!({
            "metadata": {"labels": monitor.get("additionalLabels").readable()},
            "spec": {
                "selector": {"matchLabels": selector(cache)},
                "namespaceSelector": namespace(cache).map(|namespace| json!({"matchNames": [namespace]})),
                "endpoints": [{
                    "port": METRICS.0,
                    "interval": monitor.get("interval").readable(),
                    "scrapeTimeout": monitor.get("scrapeTimeout").readable(),
                }],
            },
        })
    })
}
