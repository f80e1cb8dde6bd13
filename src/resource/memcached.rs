//! The fields of a `Memcached`.

use std::collections::BTreeMap;

use k8s_openapi::api::autoscaling::v2::{HorizontalPodAutoscalerBehavior, MetricSpec};
use k8s_openapi::api::core::v1::{
    LocalObjectReference, NodeAffinity, PodSecurityContext, ResourceRequirements, SecurityContext,
    Toleration, TopologySpreadConstraint,
};
use k8s_openapi::api::networking::v1::NetworkPolicyPeer;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{AGE, Column, Definition, manifest};
use crate::schema::Fallback::{Conditional, Int, Section, Text, TextIfEmpty};
use crate::schema::{
    BOOL, INT_OR_TEXT, INT32, INT64, Shape, TEXT, field, kubernetes as k8s, list, object, section,
};
use crate::syntax::{duration, image, item_size, names};

/// The most pods that `replicas` can ask for.
pub(crate) const MAX_REPLICAS: i64 = 64;

pub(crate) static MANIFEST: Shape = object(&manifest(MemcachedSpec::SHAPE.or(Section)));

section! {
    /// The `spec` of a `Memcached`.
    pub struct MemcachedSpec {
        /// The number of pods. Leave it out with autoscaling.
        "replicas" => replicas: Option<i32> = INT32.range(0, MAX_REPLICAS).in_crd().or(Conditional(|| json!(1)));
        /// The memcached image.
        "image" => image: String = TEXT.syntax(&image::REFERENCE).or(Text("memcached:1.6"));
        /// CPU and memory for the memcached container.
        "resources" => resources: ResourceRequirements = k8s::RESOURCES;
        /// The server's own settings.
        "memcached" => memcached: MemcachedConfig = MemcachedConfig::SHAPE.or(Section);
        /// How the cache survives the loss of a node, and maintenance.
        "highAvailability" => high_availability: HighAvailability = HighAvailability::SHAPE;
        /// Prometheus metrics.
        "monitoring" => monitoring: Monitoring = Monitoring::SHAPE;
        /// Logins, encryption, network access and the rights of the processes.
        "security" => security: Security = Security::SHAPE;
        /// A HorizontalPodAutoscaler in place of a fixed number of pods.
        "autoscaling" => autoscaling: Autoscaling = Autoscaling::SHAPE;
        /// The headless Service in front of the pods.
        "service" => service: Service = Service::SHAPE;
        /// Labels that a node must have to run a pod.
        "nodeSelector" => node_selector: BTreeMap<String, String> = k8s::LABELS;
        /// Taints of nodes that the pods put up with.
        "tolerations" => tolerations: Vec<Toleration> = list(&k8s::TOLERATION);
        /// Nodes that the pods require or prefer.
        "nodeAffinity" => node_affinity: Option<NodeAffinity> = k8s::NODE_AFFINITY;
        /// Secrets with credentials for a private registry.
        "imagePullSecrets" => image_pull_secrets: Vec<LocalObjectReference> = list(&k8s::SECRET_REFERENCE);
        /// The PriorityClass of the pods.
        "priorityClassName" => priority_class_name: String = TEXT.syntax(&names::SUBDOMAIN_OR_EMPTY);
        /// More labels for the pods.
        "podLabels" => pod_labels: BTreeMap<String, String> = k8s::LABELS;
        /// More annotations for the pods.
        "podAnnotations" => pod_annotations: BTreeMap<String, String> = k8s::ANNOTATIONS;
    }

    /// `spec.memcached`
    pub struct MemcachedConfig {
        /// Memory for items in each pod, in MiB (-m). The process needs more than this.
        "maxMemoryMB" => max_memory_mb: i32 = INT32.range(16, 65536).in_crd().or(Int(64));
        /// Open connections in each pod (-c). Every thread takes five of them for itself.
        "maxConnections" => max_connections: i32 = INT32.range(1, 65536).in_crd().or(Int(1024));
        /// Worker threads (-t).
        "threads" => threads: i32 = INT32.range(1, 128).in_crd().or(Int(4));
        /// The largest item (-I): a multiple of 512k, and at most half of maxMemoryMB.
        "maxItemSize" => max_item_size: String = TEXT.syntax(&item_size::ITEM_SIZE).in_crd().or(Text("1m"));
        /// 1 logs errors and warnings (-v), and 2 every command too (-vv).
        "verbosity" => verbosity: i32 = INT32.range(0, 2).in_crd().or(Int(0));
        /// More arguments, one to an item. They come last, and so override the fields above.
        "extraArgs" => extra_args: Vec<String> = list(&TEXT);
    }

    /// `spec.highAvailability`
    pub struct HighAvailability {
        /// `soft` prefers a node of its own for each pod, and `hard` requires one.
        "antiAffinityPreset" => anti_affinity_preset: Option<AntiAffinityPreset> =
            TEXT.one_of(&["soft", "hard"]).in_crd().or(Text("soft"));
        /// How evenly the pods are spread over zones or nodes.
        "topologySpreadConstraints" => topology_spread_constraints: Vec<TopologySpreadConstraint> =
            list(&k8s::SPREAD_CONSTRAINT);
        /// How many pods a node drain may take at once.
        "podDisruptionBudget" => pod_disruption_budget: DisruptionBudget = DisruptionBudget::SHAPE;
        /// A pause before a pod stops, in which clients move away from it.
        "gracefulShutdown" => graceful_shutdown: GracefulShutdown = GracefulShutdown::SHAPE;
    }

    /// `spec.highAvailability.podDisruptionBudget`
    pub struct DisruptionBudget {
        /// Create a PodDisruptionBudget. It takes one of minAvailable and maxUnavailable.
        "enabled" => enabled: bool = BOOL;
        /// The pods that must stay, as a number or a percentage.
        "minAvailable" => min_available: Option<IntOrString> = INT_OR_TEXT;
        /// The pods that may be away, as a number or a percentage.
        "maxUnavailable" => max_unavailable: Option<IntOrString> = INT_OR_TEXT;
    }

    /// `spec.highAvailability.gracefulShutdown`
    pub struct GracefulShutdown {
        /// Keep serving for a while after a pod is told to stop.
        "enabled" => enabled: bool = BOOL;
        /// How long it keeps serving.
        "preStopDelaySeconds" => pre_stop_delay_seconds: i32 = INT32.range(1, 300).in_crd().or(Int(10));
        /// When it is killed. This must be longer than the delay.
        "terminationGracePeriodSeconds" => termination_grace_period_seconds: i64 =
            INT64.range(1, 600).in_crd().or(Int(30));
    }

    /// `spec.monitoring`
    pub struct Monitoring {
        /// Run memcached_exporter beside memcached.
        "enabled" => enabled: bool = BOOL;
        /// The exporter's image.
        "exporterImage" => exporter_image: String =
            TEXT.syntax(&image::REFERENCE).or(Text("prom/memcached-exporter:v0.15.4"));
        /// CPU and memory for the exporter's container.
        "exporterResources" => exporter_resources: ResourceRequirements = k8s::RESOURCES;
        /// A ServiceMonitor for the Prometheus Operator. It is made if this is present, even empty.
        "serviceMonitor" => service_monitor: Option<ServiceMonitor> = ServiceMonitor::SHAPE;
    }

    /// `spec.monitoring.serviceMonitor`
    pub struct ServiceMonitor {
        /// The labels by which your Prometheus selects ServiceMonitors.
        "additionalLabels" => additional_labels: BTreeMap<String, String> = k8s::LABELS;
        /// The time between scrapes.
        "interval" => interval: String = TEXT.syntax(&duration::PROMETHEUS).or(TextIfEmpty("30s"));
        /// How long a scrape may take. It can't exceed the interval.
        "scrapeTimeout" => scrape_timeout: String = TEXT.syntax(&duration::PROMETHEUS).or(TextIfEmpty("10s"));
    }

    /// `spec.security`
    pub struct Security {
        /// Encryption.
        "tls" => tls: Tls = Tls::SHAPE;
        /// A login for clients, in memcached's text protocol (-Y).
        "sasl" => sasl: Sasl = Sasl::SHAPE;
        /// Who may connect.
        "networkPolicy" => network_policy: NetworkPolicy = NetworkPolicy::SHAPE;
        /// The security context of the pod.
        "podSecurityContext" => pod_security_context: Option<PodSecurityContext> = k8s::POD_SECURITY_CONTEXT;
        /// The security context of both containers. It overrides the pod's.
        "containerSecurityContext" => container_security_context: Option<SecurityContext> =
            k8s::CONTAINER_SECURITY_CONTEXT;
    }

    /// `spec.security.sasl`
    pub struct Sasl {
        /// Demand a login.
        "enabled" => enabled: bool = BOOL;
        /// A Secret whose key `password-file` has a line `user:password` for each user.
        "credentialsSecretRef" => credentials_secret_ref: LocalObjectReference = k8s::SECRET_REFERENCE;
    }

    /// `spec.security.tls`
    pub struct Tls {
        /// Serve TLS on ports 11211 and 11212.
        "enabled" => enabled: bool = BOOL;
        /// A Secret with `tls.crt` and `tls.key`, and for client certificates `ca.crt`.
        "certificateSecretRef" => certificate_secret_ref: LocalObjectReference = k8s::SECRET_REFERENCE;
        /// Refuse clients that have no certificate signed by `ca.crt`.
        "enableClientCert" => enable_client_cert: bool = BOOL;
        /// Serve plaintext on port 11211, while clients move to TLS on 11212.
        "allowPlaintext" => allow_plaintext: bool = BOOL;
    }

    /// `spec.security.networkPolicy`
    pub struct NetworkPolicy {
        /// Create a NetworkPolicy that opens only the cache's ports.
        "enabled" => enabled: bool = BOOL;
        /// The clients, Prometheus among them. An empty list admits everyone.
        "allowedSources" => allowed_sources: Vec<NetworkPolicyPeer> = list(&k8s::NETWORK_PEER);
    }

    /// `spec.autoscaling`
    pub struct Autoscaling {
        /// Let a HorizontalPodAutoscaler choose the number of pods.
        "enabled" => enabled: bool = BOOL;
        /// The fewest pods. One if absent.
        "minReplicas" => min_replicas: Option<i32> = INT32.at_least(1).in_crd();
        /// The most pods.
        "maxReplicas" => max_replicas: i32 = INT32.at_least(1).in_crd();
        /// What to scale on. CPU at 80% of its request if empty.
        "metrics" => metrics: Vec<MetricSpec> = list(&k8s::METRIC).or(Conditional(|| json!([{
            "type": "Resource",
            "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}},
        }])));
        /// How fast to scale. If absent, pods are removed only after five quiet minutes.
        "behavior" => behavior: Option<HorizontalPodAutoscalerBehavior> =
            k8s::SCALING_BEHAVIOR.or(Conditional(|| json!({"scaleDown": {"stabilizationWindowSeconds": 300}})));
    }

    /// `spec.service`
    pub struct Service {
        /// Annotations for the Service.
        "annotations" => annotations: BTreeMap<String, String> = k8s::ANNOTATIONS;
    }
}

/// How strictly the pods of a cache avoid each other's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AntiAffinityPreset {
    /// They share a node only if they must.
    Soft,
    /// They never share a node.
    Hard,
}

const STATUS: Shape = object(&[
    field(
        "conditions",
        list(&k8s::CONDITION),
        "Available, Progressing, Degraded and Ready.",
    ),
    field(
        "observedGeneration",
        INT64,
        "The generation that this status describes.",
    ),
    field("readyReplicas", INT32, "The number of ready pods."),
    field(
        "serverList",
        list(&TEXT),
        "The address for clients, while the cache is ready.",
    ),
    field(
        "problems",
        list(&object(&[
            field("reason", TEXT.required(), "The cause, as one stable word."),
            field("message", TEXT.required(), "The evidence."),
            field("fix", TEXT.required(), "What to do."),
        ])),
        "What keeps the cache from working.",
    ),
]);

pub(super) static DEFINITION: Definition = Definition {
    about: "A memcached cache: its pods, its Service and what guards and watches them.",
    status: &STATUS,
    columns: &[
        Column {
            name: "Replicas",
            form: "integer",
            path: ".spec.replicas",
        },
        Column {
            name: "Ready",
            form: "integer",
            path: ".status.readyReplicas",
        },
        AGE,
        Column {
            name: "Problem",
            form: "string",
            path: ".status.problems[0].reason",
        },
    ],
    immutable: &[],
};
