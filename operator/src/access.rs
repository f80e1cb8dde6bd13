//! Checks that the operator has the rights that it needs.
//!
//! An open watch outlives the right to it, and a missing right to write shows only at the next
//! change. So the API server is asked, at the price of one request for each watched namespace.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, ResourceRule, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
    SelfSubjectRulesReview, SelfSubjectRulesReviewSpec, SubjectRulesReviewStatus,
};
use kube::{Api, Client, api::PostParams};
use memwarden_core::rights::{Purpose, Right};
use tokio::time::Instant;

use crate::failure::Failure;

/// A rules review always names a namespace. In one that nobody has made, it finds exactly the
/// rights that hold in the whole cluster.
const UNUSED_NAMESPACE: &str = "memwarden-cluster-wide-rights";
const CONCURRENT_REVIEWS: usize = 8;
/// For a right that an authorizer which cannot list its rules may have granted since.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(30);

/// The rights that are missing in one namespace, or at the cluster scope.
pub(crate) struct Gap<'a> {
    pub(crate) namespace: Option<&'a str>,
    pub(crate) missing: Vec<Right>,
}

pub(crate) struct Access<'a> {
    client: Client,
    scopes: Vec<Option<&'a str>>,
    /// What was said of the rights that no listed rule grants, so that they add no steady load.
    answers: HashMap<(Option<&'a str>, Right), Answer>,
}

enum Answer {
    /// By an authorizer that cannot list its rules.
    Allowed,
    Denied(Instant),
}

impl<'a> Access<'a> {
    pub(crate) fn new(client: Client, scopes: Vec<Option<&'a str>>) -> Self {
        Self {
            client,
            scopes,
            answers: HashMap::new(),
        }
    }

    /// Returns a gap, which may be empty, for each scope.
    pub(crate) async fn check(&mut self, rights: &[Right]) -> kube::Result<Vec<Gap<'a>>> {
        let reviews: Vec<_> = stream::iter(&self.scopes)
            .map(async |&scope| self.rules(scope).await.map(|rules| (scope, rules)))
            .buffered(CONCURRENT_REVIEWS)
            .try_collect()
            .await?;
        let (first, rest) = rights.split_at(1);
        let mut gaps = Vec::<Gap>::new();
        for (namespace, review) in reviews {
            let mut missing = Vec::new();
            if let Some(review) = review {
                missing = self.missing(first, namespace, &review).await?;
                // Of the namespaces that are shut, one is enough to read, and to ask about in full.
                if missing.is_empty() || !gaps.iter().any(|gap| gap.missing.starts_with(first)) {
                    missing.extend(self.missing(rest, namespace, &review).await?);
                }
            }
            gaps.push(Gap { namespace, missing });
        }
        Ok(gaps)
    }

    async fn missing(
        &mut self,
        rights: &[Right],
        namespace: Option<&'a str>,
        review: &SubjectRulesReviewStatus,
    ) -> kube::Result<Vec<Right>> {
        let is_listed =
            |right: &Right| review.resource_rules.iter().any(|rule| grants(rule, right));
        let mut unlisted: Vec<_> = rights.iter().copied().filter(|it| !is_listed(it)).collect();
        let is_doubtful = |right: &&Right| match self.answers.get(&(namespace, **right)) {
            None => true,
            Some(Answer::Allowed) => false,
            Some(Answer::Denied(at)) => review.incomplete && at.elapsed() > ASK_AGAIN_AFTER,
        };
        let answers: Vec<_> = stream::iter(unlisted.iter().filter(is_doubtful))
            .map(async |&right| {
                self.allowed(right, namespace)
                    .await
                    .map(|allowed| (right, allowed))
            })
            .buffered(CONCURRENT_REVIEWS)
            .try_collect()
            .await?;
        for (right, allowed) in answers {
            if !allowed {
                self.answers
                    .insert((namespace, right), Answer::Denied(Instant::now()));
            } else if review.incomplete {
                self.answers.insert((namespace, right), Answer::Allowed);
            }
        }
        unlisted.retain(|&right| {
            matches!(
                self.answers.get(&(namespace, right)),
                Some(Answer::Denied(_))
            )
        });
        Ok(unlisted)
    }

    /// `None` where even asking is forbidden. The controller's own requests then have to tell.
    async fn rules(&self, scope: Option<&str>) -> kube::Result<Option<SubjectRulesReviewStatus>> {
        let namespace = Some(scope.unwrap_or(UNUSED_NAMESPACE).to_owned());
        let review = SelfSubjectRulesReview {
            spec: SelfSubjectRulesReviewSpec { namespace },
            ..Default::default()
        };
        match Api::all(self.client.clone())
            .create(&PostParams::default(), &review)
            .await
        {
            Ok(review) => Ok(review.status),
            Err(kube::Error::Api(status)) if status.code == 403 => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn allowed(&self, right: Right, namespace: Option<&str>) -> kube::Result<bool> {
        let (resource, subresource) = right.resource_parts();
        let attributes = ResourceAttributes {
            namespace: namespace.map(Into::into),
            group: Some(right.group.into()),
            resource: Some(resource.into()),
            subresource: subresource.map(Into::into),
            verb: Some(right.verb.into()),
            ..Default::default()
        };
        let review = SelfSubjectAccessReview {
            spec: SelfSubjectAccessReviewSpec {
                resource_attributes: Some(attributes),
                ..Default::default()
            },
            ..Default::default()
        };
        let review = Api::all(self.client.clone())
            .create(&PostParams::default(), &review)
            .await?;
        Ok(review.status.is_some_and(|status| status.allowed))
    }
}

fn grants(rule: &ResourceRule, right: &Right) -> bool {
    let covers = |list: &[String], item| list.iter().any(|entry| entry == "*" || entry == item);
    let resources = rule.resources.as_deref().unwrap_or_default();
    let any_resource = right
        .resource_parts()
        .1
        .map(|subresource| format!("*/{subresource}"));
    covers(&rule.verbs, right.verb)
        && covers(rule.api_groups.as_deref().unwrap_or_default(), right.group)
        && (covers(resources, right.resource)
            || any_resource.is_some_and(|name| resources.contains(&name)))
        && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
}

/// Such as `deployments.apps`.
fn qualified_resource(right: &Right) -> String {
    match (right.group, right.resource_parts()) {
        ("", _) => right.resource.to_owned(),
        (group, (resource, None)) => format!("{resource}.{group}"),
        (group, _) => format!("{} ({group})", right.resource),
    }
}

impl Gap<'_> {
    /// The part of it that matches.
    pub(crate) fn only(&self, matches: impl Fn(&Right) -> bool) -> Self {
        Self {
            namespace: self.namespace,
            missing: self.missing.iter().copied().filter(matches).collect(),
        }
    }

    /// Whether a controller that lacks these can do nothing here.
    pub(crate) fn is_blinding(&self) -> bool {
        self.missing.iter().any(Right::is_vital)
    }

    /// `None` if nothing is missing.
    pub(crate) fn failure(&self) -> Option<Failure> {
        let first = self.missing.first()?;
        let mut needed = Right::all().filter(|right| right.purpose == Purpose::Caches);
        if let Some(namespace) = self.namespace
            && needed.all(|right| self.missing.contains(&right))
        {
            return Some(Failure::new(format!(
                "forbidden in namespace {namespace}: cannot {} {} or anything else; restore its \
                 Role, or if the namespace was deleted, remove it from watchNamespaces",
                first.verb,
                qualified_resource(first),
            )));
        }
        let mut verbs = BTreeMap::<_, Vec<_>>::new();
        for right in &self.missing {
            verbs
                .entry(qualified_resource(right))
                .or_default()
                .push(right.verb);
        }
        let list: Vec<_> = verbs
            .iter()
            .map(|(resource, verbs)| format!("cannot {} {resource}", verbs.join(", ")))
            .collect();
        let place = self
            .namespace
            .map_or("at the cluster scope".into(), |name| {
                format!("in namespace {name}")
            });
        Some(Failure::new(format!(
            "forbidden {place}: {}",
            list.join("; ")
        )))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_match_as_in_rbac() {
        let right = Right {
            purpose: Purpose::Caches,
            group: "apps",
            resource: "deployments/scale",
            verb: "get",
        };
        for (group, resource, verb, names, expected) in [
            ("apps", "deployments/scale", "get", &[][..], true),
            ("*", "*", "*", &[], true),
            ("apps", "*/scale", "get", &[], true),
            ("apps", "deployments", "get", &[], false),
            ("", "deployments/scale", "get", &[], false),
            ("apps", "deployments/scale", "list", &[], false),
            ("apps", "deployments/scale", "get", &["one"], false),
        ] {
            let rule = json!({"apiGroups": [group], "resources": [resource], "verbs": [verb], "resourceNames": names});
            let parsed = serde_json::from_value(rule.clone()).unwrap();
            assert_eq!(grants(&parsed, &right), expected, "{rule}");
        }
    }

    #[test]
    fn a_gap_names_each_verb_and_resource() {
        let all = Gap {
            namespace: Some("shop"),
            missing: Right::all().collect(),
        };
        let some = all.only(|right| {
            matches!(
                (right.verb, right.resource),
                ("create" | "update", "deployments") | ("watch", "secrets")
            )
        });
        assert_eq!(
            some.failure().unwrap().to_string(),
            "forbidden in namespace shop: cannot create, update deployments.apps; cannot watch secrets"
        );
        assert!(some.is_blinding());
        assert!(!some.only(|right| right.verb != "watch").is_blinding());
        assert_eq!(all.only(|_| false).failure(), None);
    }
}
