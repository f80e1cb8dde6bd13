//! The rights that the operator needs. It checks them itself, doctor checks them from outside, and a
//! test holds the chart's roles to them.
//!
//! Reading nodes and authenticating scrapers aren't here, since an installation may do without.

use crate::GROUP;

/// What a right is for, which says when it is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Reconciling any cache, by this operator or the Go one.
    Caches,
    /// Finding a cache's problems and announcing them. The Go operator's chart grants neither.
    Diagnosis,
    /// Needed only while the cluster serves the kind.
    ServiceMonitors,
    /// Needed only where the API server guards `blockOwnerDeletion`. Most don't, and only a
    /// [refusal](crate::diagnose::Refusal::is_over_owner_reference) shows that one does.
    OwnerReferences,
    /// Needed only while the cluster serves the kind, and never by caches.
    HealthChecks,
    /// Needed only with leader election, and only in the Lease's namespace.
    Election,
}

/// One verb on one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Right {
    /// What it is for.
    pub purpose: Purpose,
    /// The API group, which is empty for the core one.
    pub group: &'static str,
    /// A plural, or `plural/subresource`.
    pub resource: &'static str,
    /// The verb.
    pub verb: &'static str,
}

/// What decides which rights an operator needs in the namespaces that it watches.
#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    /// It is this operator, and not the Go one.
    pub is_memwarden: bool,
    /// The cluster serves ServiceMonitors.
    pub has_service_monitors: bool,
    /// The cluster serves health checks.
    pub has_health_checks: bool,
    /// A refusal has shown that owner references take a right.
    pub owners_are_guarded: bool,
}

const FOLLOW: &[&str] = &["list", "watch"];
const KEEP: &[&str] = &["get", "list", "watch", "create", "update"];
const KEEP_OR_DELETE: &[&str] = &["get", "list", "watch", "create", "update", "delete"];

#[rustfmt::skip]
const NEEDS: &[(Purpose, &str, &str, &[&str])] = {
    use Purpose::*;
    &[
        (Caches, GROUP, "memcacheds", FOLLOW),
        (Caches, GROUP, "memcacheds/status", &["patch"]),
        (Caches, "apps", "deployments", KEEP),
        (Caches, "", "services", KEEP),
        (Caches, "", "secrets", &["get", "list", "watch"]),
        (Caches, "policy", "poddisruptionbudgets", KEEP_OR_DELETE),
        (Caches, "autoscaling", "horizontalpodautoscalers", KEEP_OR_DELETE),
        (Caches, "networking.k8s.io", "networkpolicies", KEEP_OR_DELETE),
        (Diagnosis, "events.k8s.io", "events", &["create"]),
        (Diagnosis, "", "pods", FOLLOW),
        (ServiceMonitors, "monitoring.coreos.com", "servicemonitors", KEEP_OR_DELETE),
        (OwnerReferences, GROUP, "memcacheds/finalizers", &["update"]),
        (HealthChecks, GROUP, "memcachedhealthchecks", FOLLOW),
        (HealthChecks, GROUP, "memcachedhealthchecks/status", &["patch"]),
        (HealthChecks, "apps", "replicasets", FOLLOW),
        (HealthChecks, "", "pods/eviction", &["create"]),
        (Election, "coordination.k8s.io", "leases", &["get", "create", "update"]),
    ]
};

impl Right {
    /// Every right, with those on one resource next to each other. The first is to list the caches.
    pub fn all() -> impl Iterator<Item = Self> {
        NEEDS.iter().flat_map(|&(purpose, group, resource, verbs)| {
            verbs.iter().map(move |&verb| Self {
                purpose,
                group,
                resource,
                verb,
            })
        })
    }

    /// The rights that are needed in each watched namespace, in the order of [`all`](Self::all).
    pub fn needed(under: Circumstances) -> Vec<Self> {
        let is_needed = |right: &Self| match right.purpose {
            Purpose::Caches => true,
            Purpose::Diagnosis => under.is_memwarden,
            Purpose::ServiceMonitors => under.has_service_monitors,
            Purpose::OwnerReferences => under.owners_are_guarded,
            Purpose::HealthChecks => under.is_memwarden && under.has_health_checks,
            Purpose::Election => false,
        };
        Self::all().filter(is_needed).collect()
    }

    /// The plural, and the subresource if there is one.
    pub fn resource_parts(&self) -> (&'static str, Option<&'static str>) {
        match self.resource.split_once('/') {
            Some((resource, subresource)) => (resource, Some(subresource)),
            None => (self.resource, None),
        }
    }

    /// Whether its controller can do nothing without it. Without any other, most work goes on.
    pub fn is_vital(&self) -> bool {
        self.purpose == Purpose::Election || FOLLOW.contains(&self.verb)
    }

    /// Whether no cache is reconciled where it is missing.
    pub fn is_vital_to_caches(&self) -> bool {
        self.is_vital() && self.purpose != Purpose::HealthChecks
    }
}
