//! The Prometheus metrics.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use crate::status::lock;

const PREFIX: &str = "memcached_operator";
/// The Go client's default buckets, which existing dashboards assume.
const BUCKETS: [f64; 11] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0,
];

type Labels<const N: usize> = [(&'static str, String); N];

/// What a reconciliation did with one child object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Created,
    Updated,
    Unchanged,
}

pub(crate) struct Metrics {
    pub(crate) available: Gauge,
    pub(crate) start_failures: Counter,
    pub(crate) leader: Gauge,
    warnings: Family<Labels<1>, Gauge>,
    children: Family<[(&'static str, &'static str); 2], Counter>,
    reconciliations: Family<Labels<3>, Counter>,
    durations: Family<Labels<2>, Histogram>,
    info: Family<Labels<3>, Gauge>,
    desired: Family<Labels<2>, Gauge>,
    ready: Family<Labels<2>, Gauge>,
    /// Each instance's `image` label, without which its `info` series could not be removed.
    images: Mutex<HashMap<Labels<2>, String>>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        Self {
            available: Gauge::default(),
            start_failures: Counter::default(),
            leader: Gauge::default(),
            warnings: Family::default(),
            children: Family::default(),
            reconciliations: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
            info: Family::default(),
            desired: Family::default(),
            ready: Family::default(),
            images: Mutex::default(),
        }
    }

    pub(crate) fn reconciled(&self, namespace: &str, name: &str, success: bool, took: Duration) {
        let instance = instance(namespace, name);
        self.durations
            .get_or_create(&instance)
            .observe(took.as_secs_f64());
        self.reconciliations
            .get_or_create(&with_result(&instance, success))
            .inc();
    }

    pub(crate) fn child(&self, kind: &'static str, outcome: Outcome) {
        let result = match outcome {
            Outcome::Created => "created",
            Outcome::Updated => "updated",
            Outcome::Unchanged => "unchanged",
        };
        self.children
            .get_or_create(&[("resource_kind", kind), ("result", result)])
            .inc();
    }

    pub(crate) fn instance(
        &self,
        namespace: &str,
        name: &str,
        image: &str,
        desired: i64,
        ready: i64,
    ) {
        let instance = instance(namespace, name);
        self.desired.get_or_create(&instance).set(desired);
        self.ready.get_or_create(&instance).set(ready);
        self.info
            .get_or_create(&with_image(&instance, image))
            .set(1);
        let before = lock(&self.images).insert(instance.clone(), image.to_owned());
        if let Some(before) = before.filter(|before| before != image) {
            self.info.remove(&with_image(&instance, &before));
        }
    }

    /// Drops every series of a deleted instance.
    pub(crate) fn forget(&self, namespace: &str, name: &str) {
        let instance = instance(namespace, name);
        self.reconciliations.remove(&with_result(&instance, true));
        self.reconciliations.remove(&with_result(&instance, false));
        self.durations.remove(&instance);
        self.desired.remove(&instance);
        self.ready.remove(&instance);
        if let Some(image) = lock(&self.images).remove(&instance) {
            self.info.remove(&with_image(&instance, &image));
        }
    }

    /// Drops the series of all instances. A process that has stopped watching would never learn
    /// of their deletion.
    pub(crate) fn forget_all(&self) {
        self.reconciliations.clear();
        self.durations.clear();
        self.desired.clear();
        self.ready.clear();
        self.info.clear();
        lock(&self.images).clear();
    }

    pub(crate) fn warning(&self, topic: &'static str, raised: bool) {
        let labels = [("topic", topic.to_owned())];
        if raised {
            self.warnings.get_or_create(&labels).set(1);
        } else {
            self.warnings.remove(&labels);
        }
    }

    /// The process's own state, which names nothing in the cluster and so may be shown to anyone.
    pub(crate) fn encode_availability(&self) -> String {
        encode(&self.availability())
    }

    pub(crate) fn encode_all(&self) -> String {
        let mut registry = self.availability();
        registry.register(
            "reconcile",
            "Reconciliations of an instance",
            self.reconciliations.clone(),
        );
        registry.register(
            "reconcile_duration_seconds",
            "The time that reconciling an instance took",
            self.durations.clone(),
        );
        registry.register(
            "reconcile_resource",
            "Reconciliations of child objects",
            self.children.clone(),
        );
        registry.register(
            "instance_info",
            "An instance and its image",
            self.info.clone(),
        );
        registry.register(
            "instance_replicas_desired",
            "Replicas that an instance should have",
            self.desired.clone(),
        );
        registry.register(
            "instance_replicas_ready",
            "An instance's ready replicas",
            self.ready.clone(),
        );
        encode(&registry)
    }

    fn availability(&self) -> Registry {
        let mut registry = Registry::with_prefix(PREFIX);
        registry.register(
            "available",
            "Whether this process is working or a healthy standby",
            self.available.clone(),
        );
        registry.register(
            "start_failures",
            "Failed attempts to run the controller",
            self.start_failures.clone(),
        );
        registry.register(
            "leader",
            "Whether this process is the one that reconciles",
            self.leader.clone(),
        );
        registry.register(
            "warning",
            "A gap that does not stop caches from being reconciled",
            self.warnings.clone(),
        );
        registry
    }
}

fn encode(registry: &Registry) -> String {
    let mut page = String::new();
    text::encode(&mut page, registry).expect("writing to a String cannot fail");
    page
}

fn instance(namespace: &str, name: &str) -> Labels<2> {
    [("name", escape(name)), ("namespace", escape(namespace))]
}

fn with_result(instance: &Labels<2>, success: bool) -> Labels<3> {
    let [name, namespace] = instance.clone();
    [
        name,
        namespace,
        ("result", if success { "success" } else { "error" }.into()),
    ]
}

fn with_image(instance: &Labels<2>, image: &str) -> Labels<3> {
    let [name, namespace] = instance.clone();
    [("image", escape(image)), name, namespace]
}

/// The library writes a label's value as it is, and one stray quote would spoil the whole page.
fn escape(value: &str) -> String {
    value
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(metrics: &Metrics, containing: &str) -> Vec<String> {
        let page = metrics.encode_all();
        let lines = page
            .lines()
            .filter(|line| !line.starts_with('#') && line.contains(containing));
        lines.map(str::to_owned).collect()
    }

    #[test]
    fn an_instance_has_one_image_and_it_is_escaped() {
        let metrics = Metrics::new();
        metrics.instance("shop", "cache", "memcached:1.6", 3, 2);
        metrics.instance("shop", "cache", "a\"b\\c\nd", 3, 2);
        assert_eq!(
            samples(&metrics, "instance_info"),
            [
                r#"memcached_operator_instance_info{image="a\"b\\c\nd",name="cache",namespace="shop"} 1"#
            ]
        );
    }

    #[test]
    fn a_forgotten_instance_leaves_no_series() {
        let metrics = Metrics::new();
        for name in ["gone", "kept"] {
            metrics.instance("shop", name, "memcached:1.6", 3, 2);
            metrics.reconciled("shop", name, true, Duration::ZERO);
            metrics.reconciled("shop", name, false, Duration::ZERO);
        }
        let kept = samples(&metrics, "kept").len();
        metrics.forget("shop", "gone");
        assert_eq!(samples(&metrics, "gone"), [""; 0]);
        assert_eq!(samples(&metrics, "shop").len(), kept);
        metrics.forget_all();
        assert_eq!(samples(&metrics, "shop"), [""; 0]);
    }
}
