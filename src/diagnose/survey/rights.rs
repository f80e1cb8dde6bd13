//! Whether the operator's ServiceAccount may do its work. The API server is asked, so the answer
//! holds for any authorizer.

use std::collections::BTreeSet;

use serde_json::json;

use super::Query;
use super::operator::LEASE;
use super::query::Resource;
use super::visit::Visit;
use crate::diagnose::Reason;
use crate::diagnose::text::{and_list, shell_word};
use crate::{ChildKind, GROUP};

pub(super) const WHAT: &str = "the operator's rights";

/// An API group, a resource, and the verbs that both operators use on it.
type Need = (&'static str, &'static str, &'static [&'static str]);

const KEEP: &[&str] = &["get", "list", "watch", "create", "update"];
const KEEP_OR_DELETE: &[&str] = &["get", "list", "watch", "create", "update", "delete"];
const NEEDS: [Need; 8] = [
    (GROUP, "memcacheds", &["list", "watch"]),
    (GROUP, "memcacheds/status", &["patch"]),
    ("apps", "deployments", KEEP),
    ("", "services", KEEP),
    ("", "secrets", &["get", "list", "watch"]),
    ("policy", "poddisruptionbudgets", KEEP_OR_DELETE),
    ("autoscaling", "horizontalpodautoscalers", KEEP_OR_DELETE),
    ("networking.k8s.io", "networkpolicies", KEEP_OR_DELETE),
];
const SERVICE_MONITORS: Need = ("monitoring.coreos.com", "servicemonitors", KEEP_OR_DELETE);
const PODS: Need = ("", "pods", &["list", "watch"]);
const LEASES: Need = (
    "coordination.k8s.io",
    "leases",
    &["get", "create", "update"],
);

pub(super) struct Account<'a> {
    pub(super) namespace: &'a str,
    pub(super) name: &'a str,
    /// The namespaces that it works in, or none for all.
    pub(super) scopes: BTreeSet<&'a str>,
    pub(super) lease_namespace: Option<&'a str>,
    /// The Go operator doesn't look at pods.
    pub(super) is_memwarden: bool,
}

/// Reports the missing rights as one problem, and returns their resources.
pub(super) fn examine(visit: &mut Visit, account: &Account) -> BTreeSet<&'static str> {
    let monitors = ChildKind::ServiceMonitor;
    let has_monitors = visit.serves(Resource(monitors.api_version(), monitors.plural()), WHAT);
    let mut needs = NEEDS.to_vec();
    needs.extend((has_monitors == Some(true)).then_some(SERVICE_MONITORS));
    needs.extend(account.is_memwarden.then_some(PODS));
    let everywhere = account.scopes.is_empty().then_some("");
    let scopes = account.scopes.iter().copied().chain(everywhere);
    let checks = scopes.flat_map(|scope| needs.iter().map(move |need| (scope, *need)));
    let checks = checks.chain(account.lease_namespace.map(|scope| (scope, LEASES)));

    let (mut resources, mut gaps) = (BTreeSet::new(), Vec::new());
    for (scope, (group, resource, verbs)) in checks {
        let is_denied = |verb: &&&str| {
            let review = visit.read(account.review(scope, group, resource, verb), WHAT);
            review
                .found()
                .is_some_and(|review| review["status"]["allowed"] != true)
        };
        let denied = and_list(verbs.iter().filter(is_denied));
        if !denied.is_empty() {
            let group = if group.is_empty() {
                String::new()
            } else {
                format!(" ({group})")
            };
            let place = if scope.is_empty() {
                String::new()
            } else {
                format!(" in {scope}")
            };
            gaps.push(format!("{denied} {resource}{group}{place}"));
            resources.insert(resource);
        }
    }
    if !gaps.is_empty() {
        let Account {
            namespace, name, ..
        } = account;
        visit.problem(
            Reason::OperatorForbidden,
            format!(
                "The operator's ServiceAccount {namespace}/{name} may not {}.",
                gaps.join("; ")
            ),
            format!(
                "Restore its roles and bindings, as a helm upgrade of the chart does. To see what \
                 it has: kubectl auth can-i --list --as={}",
                shell_word(&account.user()),
            ),
        );
    }
    resources
}

impl Account<'_> {
    fn user(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.namespace, self.name)
    }

    fn review(&self, scope: &str, group: &str, resource: &str, verb: &str) -> Query {
        let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        // A role may grant just that one Lease, though not for a create, which has no name yet.
        let name = if resource == "leases" && verb != "create" {
            LEASE
        } else {
            ""
        };
        let own_group = format!("system:serviceaccounts:{}", self.namespace);
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {
                "user": self.user(),
                "groups": ["system:authenticated", "system:serviceaccounts", own_group],
                "resourceAttributes": {
                    "namespace": scope, "group": group, "resource": resource,
                    "subresource": subresource, "name": name, "verb": verb,
                },
            },
        });
        Query::Review(review.to_string())
    }
}
