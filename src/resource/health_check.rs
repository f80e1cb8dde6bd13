//! The fields of a `MemcachedHealthCheck`.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::json;

use super::{AGE, Column, Definition, manifest};
use crate::schema::Fallback::{Built, Text};
use crate::schema::{
    INT_OR_TEXT, INT32, INT64, Shape, TEXT, field, kubernetes as k8s, list, object, section,
};
use crate::syntax::names;

pub(crate) static MANIFEST: Shape = object(&manifest(HealthCheckSpec::SHAPE.required()));

section! {
    /// The `spec` of a `MemcachedHealthCheck`.
    pub struct HealthCheckSpec {
        /// The cache whose pods are checked, in the same namespace. It can't be changed.
        "memcachedName" => memcached_name: String = TEXT.syntax(&names::SERVICE_NAME).required();
        /// Narrows the check to some of that cache's pods.
        "selector" => selector: LabelSelector = k8s::LABEL_SELECTOR;
        /// With more unhealthy pods than this, none is evicted. A number, or a percentage that is
        /// rounded down.
        "maxUnhealthy" => max_unhealthy: IntOrString = INT_OR_TEXT.or(Text("100%"));
        /// Conditions of a pod's node that make the pod unhealthy.
        "unhealthyConditions" => unhealthy_conditions: Vec<UnhealthyCondition> =
            list(&UnhealthyCondition::SHAPE).or(Built(|| json!([
                {"type": "Ready", "status": "Unknown", "timeout": "60s"},
                {"type": "Ready", "status": "False", "timeout": "60s"},
            ])));
        /// Conditions of a pod that make it unhealthy.
        "unhealthyPodConditions" => unhealthy_pod_conditions: Vec<UnhealthyCondition> =
            list(&UnhealthyCondition::SHAPE);
        /// How long a new pod has to become ready: at least 30s, or 0 for no limit.
        "podStartupTimeout" => pod_startup_timeout: Duration ["crate::syntax::duration::go"] =
            INT_OR_TEXT.or(Text("10m"));
    }

    /// A condition that is unhealthy once it has lasted.
    pub struct UnhealthyCondition {
        /// The condition's type, such as `Ready` or `KernelDeadlock`.
        "type" => type_: String = TEXT.syntax(&names::LABEL_KEY).required();
        /// The unhealthy status. In YAML, "True" and "False" need their quotes.
        "status" => status: String = TEXT.one_of(&["True", "False", "Unknown"]).in_crd().required();
        /// How long it must have lasted, such as `300s` or `5m`.
        "timeout" => timeout: Duration ["crate::syntax::duration::go"] = INT_OR_TEXT.required();
    }
}

const STATUS: Shape = object(&[
    field("conditions", list(&k8s::CONDITION), "RemediationAllowed."),
    field(
        "observedGeneration",
        INT64,
        "The generation that this status describes.",
    ),
    field(
        "expectedPods",
        INT32,
        "The number of pods that are checked.",
    ),
    field("currentHealthy", INT32, "The number of healthy ones."),
    field(
        "remediationsAllowed",
        INT32,
        "How many more may be unhealthy before evictions stop.",
    ),
    field(
        "targets",
        list(&TEXT),
        "The names of the pods that are checked.",
    ),
    field(
        "evictions",
        list(&object(&[
            field("pod", TEXT, "The evicted pod."),
            field("node", TEXT, "Its node."),
            field("time", TEXT, "When it was evicted."),
            field(
                "attempt",
                INT32,
                "Its number in a row of evictions that haven't helped.",
            ),
            field("replacement", TEXT, "The pod that replaced it."),
        ])),
        "Recent evictions, from which the check knows when to back off.",
    ),
]);

pub(super) static DEFINITION: Definition = Definition {
    about: "Evicts the pods of a cache that are unhealthy, or whose node is.",
    status: &STATUS,
    columns: &[
        Column {
            name: "Memcached",
            form: "string",
            path: ".spec.memcachedName",
        },
        Column {
            name: "MaxUnhealthy",
            form: "string",
            path: ".spec.maxUnhealthy",
        },
        Column {
            name: "ExpectedPods",
            form: "integer",
            path: ".status.expectedPods",
        },
        Column {
            name: "CurrentHealthy",
            form: "integer",
            path: ".status.currentHealthy",
        },
        Column {
            name: "RemediationsAllowed",
            form: "integer",
            path: ".status.remediationsAllowed",
        },
        AGE,
    ],
    immutable: &["memcachedName"],
};
