//! The resources' fields as Rust types, and the names and ports that their children share.

pub(crate) mod health_check;
pub(crate) mod memcached;

use std::collections::BTreeMap;

pub use self::health_check::{HealthCheckSpec, UnhealthyCondition};
pub use self::memcached::{
    AntiAffinityPreset, Autoscaling, DisruptionBudget, GracefulShutdown, HighAvailability,
    MemcachedConfig, MemcachedSpec, Monitoring, NetworkPolicy, Sasl, Security, Service,
    ServiceMonitor, Tls,
};
use crate::Kind;
use crate::schema::{Field, OPAQUE, Shape, TEXT, field, kubernetes};

/// The port on which a cache serves.
pub const MEMCACHED_PORT: u16 = 11211;
/// The second port of a cache with TLS.
pub const TLS_PORT: u16 = 11212;
/// The plaintext port, on loopback only, on which the exporter reads a cache with TLS.
pub const EXPORTER_LOOPBACK_PORT: u16 = 11213;
/// The port on which the exporter serves metrics.
pub const METRICS_PORT: u16 = 9150;

/// The name of the container that runs memcached.
pub const MEMCACHED_CONTAINER: &str = "memcached";
/// The name of the container that runs the exporter.
pub const EXPORTER_CONTAINER: &str = "exporter";

/// The label, and its value, that every child and pod of every cache carries.
pub const NAME_LABEL: (&str, &str) = ("app.kubernetes.io/name", "memcached");
/// The other such label. It is part of immutable selectors, so it keeps the Go operator's name.
pub const MANAGED_BY_LABEL: (&str, &str) = ("app.kubernetes.io/managed-by", "memcached-operator");
/// The label whose value is the cache's name.
pub const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";
/// The label whose value is the image's tag.
pub const VERSION_LABEL: &str = "app.kubernetes.io/version";

/// On a cache: any change of its value restarts the pods.
pub const RESTART_TRIGGER_ANNOTATION: &str = "memcached.c5c3.io/restart-trigger";
/// On a pod: the hash of the Secrets that it was started with.
pub const SECRET_HASH_ANNOTATION: &str = "memcached.c5c3.io/secret-hash";
/// On a resource: the ids of rules whose warnings it doesn't want, separated by commas.
pub const IGNORE_WARNINGS_ANNOTATION: &str = "memcached.c5c3.io/ignore-warnings";

/// The labels that select the pods and children of the cache called `name`.
pub fn selector(name: &str) -> BTreeMap<String, String> {
    let labels = selector_labels(name).into_iter();
    labels
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect()
}

pub(crate) fn selector_labels(name: &str) -> [(&'static str, &str); 3] {
    [NAME_LABEL, (INSTANCE_LABEL, name), MANAGED_BY_LABEL]
}

/// What a CRD says beyond the shape of its manifests.
pub(crate) struct Definition {
    pub about: &'static str,
    pub status: &'static Shape,
    pub columns: &'static [Column],
    /// Fields of the spec that can't change.
    pub immutable: &'static [&'static str],
}

/// A column of `kubectl get`.
pub(crate) struct Column {
    pub name: &'static str,
    pub form: &'static str,
    pub path: &'static str,
}

const AGE: Column = Column {
    name: "Age",
    form: "date",
    path: ".metadata.creationTimestamp",
};

pub(crate) fn definition(kind: Kind) -> &'static Definition {
    match kind {
        Kind::Memcached => &memcached::DEFINITION,
        Kind::MemcachedHealthCheck => &health_check::DEFINITION,
    }
}

/// The top-level fields of a manifest around `spec`.
const fn manifest(spec: Shape) -> [Field; 5] {
    [
        field("apiVersion", TEXT, "The API group and version."),
        field("kind", TEXT, "The kind of resource."),
        field(
            "metadata",
            kubernetes::METADATA,
            "The name, namespace, labels and annotations.",
        ),
        field("spec", spec, "What you want."),
        field(
            "status",
            OPAQUE,
            "What the operator last saw. It is ignored in a manifest.",
        ),
    ]
}
