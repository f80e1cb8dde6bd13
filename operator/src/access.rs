//! Checks that the operator has the rights that it needs.
//!
//! An open watch outlives the right to it, and a missing right to write shows only at the next
//! change. So the API server is asked, at the price of one request for each watched namespace.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, ResourceRule, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
    SelfSubjectRulesReview, SelfSubjectRulesReviewSpec, SubjectRulesReviewStatus,
};
use kube::{Api, Client, api::PostParams};

use crate::failure::Failure;

/// A rules review always names a namespace. In one that nobody has made, it finds exactly the
/// rights that hold in the whole cluster.
const UNUSED_NAMESPACE: &str = "memwarden-cluster-wide-rights";
const CONCURRENT_REVIEWS: usize = 8;

/// Rights that a controller needs in every namespace that it reconciles.
#[derive(Debug)]
pub(crate) struct Need {
    pub(crate) group: &'static str,
    /// A plural, or `plural/subresource`.
    pub(crate) resource: &'static str,
    pub(crate) verbs: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Right<'a> {
    namespace: Option<&'a str>,
    group: &'static str,
    resource: &'static str,
    verb: &'static str,
}

/// Rights that are missing.
pub(crate) struct Shortfall {
    pub(crate) failure: Failure,
    /// A controller that cannot list or watch can do nothing. Any other can do most of its work.
    pub(crate) blinding: bool,
}

pub(crate) struct Access<'a> {
    client: Client,
    scopes: Vec<Option<&'a str>>,
    needs: &'static [Need],
    /// Rights from an authorizer that cannot list its rules, which are asked about only once.
    unlisted: Vec<Right<'a>>,
}

impl<'a> Access<'a> {
    pub(crate) fn new(
        client: Client,
        scopes: Vec<Option<&'a str>>,
        needs: &'static [Need],
    ) -> Self {
        Self {
            client,
            scopes,
            needs,
            unlisted: Vec::new(),
        }
    }

    pub(crate) async fn check(&mut self) -> kube::Result<Option<Shortfall>> {
        let reviews: Vec<_> = stream::iter(&self.scopes)
            .map(async |&scope| self.rules(scope).await.map(|rules| (scope, rules)))
            .buffered(CONCURRENT_REVIEWS)
            .try_collect()
            .await?;
        for (namespace, review) in reviews {
            let Some(review) = review else { continue };
            let doubtful: Vec<_> = rights(self.needs, namespace)
                .filter(|right| {
                    !review
                        .resource_rules
                        .iter()
                        .any(|rule| right.follows_from(rule))
                })
                .filter(|right| !self.unlisted.contains(right))
                .collect();
            let answers: Vec<_> = stream::iter(doubtful)
                .map(async |right| self.allowed(right).await.map(|allowed| (right, allowed)))
                .buffered(CONCURRENT_REVIEWS)
                .try_collect()
                .await?;
            let mut missing = Vec::new();
            for (right, allowed) in answers {
                if !allowed {
                    missing.push(right);
                } else if review.incomplete {
                    self.unlisted.push(right);
                }
            }
            // One namespace's worth is enough to read, and to ask about.
            if !missing.is_empty() {
                return Ok(Some(Shortfall::of(&missing, namespace)));
            }
        }
        Ok(None)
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

    async fn allowed(&self, right: Right<'_>) -> kube::Result<bool> {
        let (resource, subresource) = right.resource_parts();
        let attributes = ResourceAttributes {
            namespace: right.namespace.map(Into::into),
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

fn rights<'a>(
    needs: &'static [Need],
    namespace: Option<&'a str>,
) -> impl Iterator<Item = Right<'a>> {
    needs.iter().flat_map(
        move |&Need {
                  group,
                  resource,
                  verbs,
              }| {
            verbs.iter().map(move |&verb| Right {
                namespace,
                group,
                resource,
                verb,
            })
        },
    )
}

impl Right<'_> {
    fn resource_parts(&self) -> (&'static str, Option<&'static str>) {
        match self.resource.split_once('/') {
            Some((resource, subresource)) => (resource, Some(subresource)),
            None => (self.resource, None),
        }
    }

    fn follows_from(&self, rule: &ResourceRule) -> bool {
        let covers = |list: &[String], item| list.iter().any(|entry| entry == "*" || entry == item);
        let resources = rule.resources.as_deref().unwrap_or_default();
        let any_resource = self
            .resource_parts()
            .1
            .map(|subresource| format!("*/{subresource}"));
        covers(&rule.verbs, self.verb)
            && covers(rule.api_groups.as_deref().unwrap_or_default(), self.group)
            && (covers(resources, self.resource)
                || any_resource.is_some_and(|name| resources.contains(&name)))
            && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
    }

    /// Such as `deployments.apps`.
    fn qualified_resource(&self) -> String {
        match self.group {
            "" => self.resource.to_owned(),
            group => match self.resource_parts() {
                (resource, None) => format!("{resource}.{group}"),
                (resource, Some(subresource)) => format!("{resource}/{subresource} ({group})"),
            },
        }
    }
}

impl Shortfall {
    fn of(missing: &[Right<'_>], namespace: Option<&str>) -> Self {
        let mut verbs = BTreeMap::<_, Vec<_>>::new();
        for right in missing {
            verbs
                .entry(right.qualified_resource())
                .or_default()
                .push(right.verb);
        }
        let list: Vec<_> = verbs
            .iter()
            .map(|(resource, verbs)| format!("cannot {} {resource}", verbs.join(", ")))
            .collect();
        let place = namespace.map_or("at the cluster scope".into(), |name| {
            format!("in namespace {name}")
        });
        Self {
            failure: Failure::new(format!("forbidden {place}: {}", list.join("; "))),
            blinding: missing
                .iter()
                .any(|right| matches!(right.verb, "list" | "watch")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_match_as_in_rbac() {
        let right = Right {
            namespace: None,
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
            assert_eq!(right.follows_from(&parsed), expected, "{rule}");
        }
    }

    #[test]
    fn a_shortfall_names_each_verb_and_resource() {
        const NEEDS: &[Need] = &[
            Need {
                group: "apps",
                resource: "deployments",
                verbs: &["create", "update"],
            },
            Need {
                group: "",
                resource: "secrets",
                verbs: &["watch"],
            },
        ];
        let missing: Vec<_> = rights(NEEDS, Some("shop")).collect();
        let all = Shortfall::of(&missing, Some("shop"));
        assert_eq!(
            all.failure.to_string(),
            "forbidden in namespace shop: cannot create, update deployments.apps; cannot watch secrets"
        );
        assert!(all.blinding);
        assert!(!Shortfall::of(&missing[..2], None).blinding);
    }
}
