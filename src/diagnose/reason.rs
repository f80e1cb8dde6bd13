//! The table of reasons. `docs/troubleshooting.md` is generated from it.

use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! reasons {
    ($($symptom:literal { $($reason:ident, $seen_by:ident, $cause:literal, $fix:literal;)+ })+) => {
        /// The stable name of a cause.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[doc = $cause] $reason,)+)+
        }

        impl Reason {
            /// The reason that has this name.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($(stringify!($reason) => Some(Self::$reason),)+)+
                    _ => None,
                }
            }

            /// The name, as status and events show it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($(Self::$reason => stringify!($reason),)+)+
                }
            }
        }

        /// Each symptom with its reasons: where each shows, its cause and its fix.
        #[cfg(test)]
        pub(super) const GUIDE: &[(&str, &[[&str; 4]])] = &[
            $(($symptom, &[$([stringify!($reason), stringify!($seen_by), $cause, $fix]),+])),+
        ];
    };
}

// Problems are listed in this order, and the printer column shows the first. So what stops
// everything comes before what stops one feature.
reasons! {
    "Changes have no effect" {
        CRDMissing, doctor,
            "The cluster doesn't serve the `Memcached` kind.",
            "Run `memwarden crds` and apply its output, or install the chart.";
        OperatorNotRunning, doctor,
            "No operator is ready, has taken the Lease or watches the cache's namespace, or a change has waited for over 30 s.",
            "Start it, read its `/operator` page, or add the namespace to `--watch-namespaces`.";
        OperatorForbidden, doctor,
            "The operator's ServiceAccount lacks a verb on a resource, or a namespace that it watches is gone.",
            "Restore its roles and bindings, or remove that namespace from `watchNamespaces`.";
        StaleLease, doctor,
            "The operator runs, but nobody renews the leader's Lease.",
            "Delete the Lease, and restart the operator if it doesn't take a new one.";
        NameConflict, status,
            "An object of a child's kind and name belongs to someone else.",
            "Remove that object, or give the cache another name.";
        ChildRefused, status,
            "The API server refuses a child, often over a quota or an admission policy.",
            "Raise the quota, or give the child what the policy asks for.";
    }
    "Applying fails" {
        WebhookUnavailable, doctor,
            "A webhook has no endpoints or no CA bundle, or its Certificate isn't ready.",
            "Repair what the message names, or delete a configuration that was left behind.";
        InvalidSpec, status,
            "The stored resource breaks a [rule](rules.md). Children that it affects stay as they are.",
            "Correct the fields that the message names.";
    }
    "Pods crash or never start" {
        SecretNotFound, status,
            "A referenced Secret doesn't exist.",
            "Create it in the cache's namespace.";
        SecretKeyMissing, status,
            "A Secret lacks `password-file`, `tls.crt`, `tls.key` or `ca.crt`.",
            "Add the key.";
        SecretInvalid, status,
            "memcached refuses or misreads the password file, or a certificate is expired, unreadable or not the key's.",
            "Replace the content. A password file has up to eight `user:password` lines, each ending in a newline.";
        OutOfMemory, status,
            "The kernel killed memcached for its memory use.",
            "Set the limit that the fix gives, or lower `maxMemoryMB`.";
        InvalidArguments, status,
            "memcached exits soon after it starts. Doctor quotes its last log.",
            "Correct `extraArgs`, or use an image that knows them.";
        ContainerNotCreated, status,
            "The kubelet can't create a container, often for `runAsNonRoot` without `runAsUser`.",
            "Correct the security context or the image. If other pods run, check the node.";
    }
    "The rollout is stuck" {
        PodsForbidden, status,
            "A quota, Pod Security or another admission check refuses the pods.",
            "Raise the quota, or give the pods what the check asks for.";
        InsufficientResources, status,
            "No eligible node has room for a pod.",
            "Lower the requests, or add capacity.";
        NoMatchingNode, status,
            "Selectors, taints, cordons, spread constraints or other workloads' anti-affinity rule out every node.",
            "Loosen them, add a toleration, or label a node.";
        AntiAffinityUnsatisfiable, status,
            "`hard` anti-affinity needs more nodes than there are, or old pods that have it keep the new ones away.",
            "Use `soft`, lower `replicas`, or add nodes. For old pods, run the command that the fix gives.";
        ImagePullFailed, status,
            "A node can't pull an image.",
            "Correct its name, or add `imagePullSecrets`. If other pods run it, check the node.";
    }
    "Clients time out" {
        ClientBlocked, doctor,
            "A network policy stops the pod given with `--client`.",
            "Add the peer that doctor prints.";
    }
    "A drain hangs" {
        DrainBlocked, status,
            "A pod is on a cordoned node, and the budget allows no disruption.",
            "Get the other pods ready, add a replica, or loosen the budget.";
        PodStuckTerminating, status,
            "A deleted pod's node is dead, so nothing confirms that it stopped.",
            "Drain with `--skip-wait-for-delete-timeout`, and delete the node if it is gone for good.";
    }
    "There is no ServiceMonitor" {
        ServiceMonitorCRDMissing, status,
            "The cluster doesn't serve the ServiceMonitor kind.",
            "Install the Prometheus Operator's CRDs.";
        ServiceMonitorNotRequested, note,
            "Monitoring is on, without a `serviceMonitor` section.",
            "Add `monitoring.serviceMonitor: {}`.";
    }
    "There are no metrics" {
        MonitoringDisabled, note,
            "The cache has no exporter.",
            "Set `monitoring.enabled: true`.";
        ExporterCrashing, status,
            "The exporter keeps exiting, or runs out of memory.",
            "Raise `exporterResources`, or correct `exporterImage`.";
        ServiceMonitorNotSelected, doctor,
            "No Prometheus selects the ServiceMonitor or its namespace.",
            "Add the labels that doctor prints.";
        ScrapeBlocked, doctor,
            "A network policy keeps Prometheus from the metrics port.",
            "Add the peer that doctor prints.";
    }
}

impl Reason {
    /// Whether a cache with this problem can't count on a new pod coming up, so that replacing
    /// one would only lose its data.
    pub fn stops_new_pods(self) -> bool {
        use Reason::*;
        matches!(
            self,
            SecretNotFound
                | SecretKeyMissing
                | SecretInvalid
                | InvalidArguments
                | ContainerNotCreated
                | PodsForbidden
                | InsufficientResources
                | NoMatchingNode
                | AntiAffinityUnsatisfiable
                | ImagePullFailed
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
