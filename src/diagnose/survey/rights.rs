//! Whether the operator's ServiceAccount may do its work. The API server is asked, so the answer
//! holds for any authorizer.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Query;
use super::operator::LEASE;
use super::query::Resource;
use super::visit::{Seen, Visit};
use crate::diagnose::text::{and_list, shell_word};
use crate::diagnose::{Reason, Refusal};
use crate::reconcile::is_terminating;
use crate::rights::{Circumstances, Purpose, Right};
use crate::{ChildKind, Kind};

pub(super) const WHAT: &str = "the operator's rights";

pub(super) struct Account<'a> {
    pub(super) namespace: &'a str,
    pub(super) name: &'a str,
    /// The namespaces that it works in, or none for all.
    pub(super) scopes: BTreeSet<&'a str>,
    pub(super) lease_namespace: Option<&'a str>,
    /// The Go operator needs fewer rights.
    pub(super) is_memwarden: bool,
}

/// Reports the missing rights, and returns them.
pub(super) fn examine(visit: &mut Visit, account: &Account, caches: &[&Value]) -> Vec<Right> {
    let needed = needed(visit, account, caches);
    let election: Vec<_> = Right::all()
        .filter(|right| right.purpose == Purpose::Election)
        .collect();
    let everywhere = account.scopes.is_empty().then_some("");
    let scopes = account.scopes.iter().copied().chain(everywhere);
    let checks = scopes.map(|scope| (scope, &needed));
    let checks = checks.chain(account.lease_namespace.map(|scope| (scope, &election)));

    let (mut all_missing, mut gaps) = (Vec::new(), Vec::new());
    for (scope, rights) in checks {
        let mut missing = rights.clone();
        missing.retain(|right| {
            let review = visit.read(account.review(scope, right), WHAT).found();
            review.is_some_and(|review| review["status"]["allowed"] != true)
        });
        if missing == needed && !scope.is_empty() && is_deleted(visit, scope) {
            report_deleted(visit, scope);
        } else {
            let by_resource = missing.chunk_by(|a, b| a.resource == b.resource);
            gaps.extend(by_resource.map(|rights| describe(rights, scope)));
        }
        all_missing.extend(missing);
    }
    if !gaps.is_empty() {
        let Account {
            namespace, name, ..
        } = account;
        let spares_caches = all_missing
            .iter()
            .all(|right| right.purpose == Purpose::HealthChecks);
        let effect = if spares_caches {
            ", which health checks need"
        } else {
            ""
        };
        visit.problem(
            Reason::OperatorForbidden,
            format!(
                "The operator's ServiceAccount {namespace}/{name} may not {}{effect}.",
                gaps.join("; ")
            ),
            format!(
                "Restore its roles and bindings, as a helm upgrade of the chart does. To see what \
                 it has: kubectl auth can-i --list --as={}",
                shell_word(&account.user()),
            ),
        );
    }
    all_missing
}

/// What this operator needs in each of its namespaces, in this cluster.
fn needed(visit: &mut Visit, account: &Account, caches: &[&Value]) -> Vec<Right> {
    let mut serves =
        |version: &str, plural| visit.serves(Resource(version, plural), WHAT) == Some(true);
    let (monitors, checks) = (ChildKind::ServiceMonitor, Kind::MemcachedHealthCheck);
    let mut refusals = caches.iter().flat_map(|cache| Refusal::published(cache));
    Right::needed(Circumstances {
        is_memwarden: account.is_memwarden,
        has_service_monitors: serves(monitors.api_version(), monitors.plural()),
        has_health_checks: serves(&checks.api_version(), checks.plural()),
        owners_are_guarded: refusals.any(|refusal| refusal.is_over_owner_reference()),
    })
}

/// Such as `get and list deployments (apps) in shop`, for rights on one resource.
fn describe(rights: &[Right], scope: &str) -> String {
    let Right {
        group, resource, ..
    } = rights[0];
    let mut text = format!("{} {resource}", and_list(rights.iter().map(|it| it.verb)));
    if !group.is_empty() {
        text += &format!(" ({group})");
    }
    if !scope.is_empty() {
        text += &format!(" in {scope}");
    }
    text
}

fn is_deleted(visit: &mut Visit, namespace: &str) -> bool {
    let query = Resource("v1", "namespaces").get(None, namespace);
    match visit.read(
        query,
        &format!("whether namespace {namespace} still exists"),
    ) {
        Seen::Found(namespace) => is_terminating(namespace),
        Seen::Absent => true,
        Seen::Unknown => false,
    }
}

/// The usual fix would fail, since Helm can't put a Role there.
fn report_deleted(visit: &mut Visit, namespace: &str) {
    visit.problem(
        Reason::OperatorForbidden,
        format!("The operator watches namespace {namespace}, which is gone, and its rights there with it."),
        format!(
            "Remove {namespace} from the chart's watchNamespaces, or create the namespace again. \
             Then run helm upgrade."
        ),
    );
}

impl Account<'_> {
    fn user(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.namespace, self.name)
    }

    fn review(&self, scope: &str, right: &Right) -> Query {
        let Right { group, verb, .. } = *right;
        let (resource, subresource) = right.resource_parts();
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
                    "subresource": subresource.unwrap_or_default(), "name": name, "verb": verb,
                },
            },
        });
        Query::Review(review.to_string())
    }
}
