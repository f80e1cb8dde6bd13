//! Stored resources, defaulted and validated for the operator.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::memcached::Version;
use crate::render::{self, Child, ChildKind, SecretRef};
use crate::resource::{self, HealthCheckSpec, MemcachedSpec};
use crate::rules::{self, Purpose};
use crate::schema::Node;
use crate::view::{self, View};
use crate::{Finding, Kind, MemoryBudget, Settings, apply_defaults};

/// A `Memcached` with its defaults and its findings, from which children are built.
///
/// Guardrails are for admission, and don't apply here.
#[derive(Clone, Debug)]
pub struct Cache {
    object: Value,
    name: String,
    spec: MemcachedSpec,
    findings: Vec<Finding>,
}

impl Cache {
    /// Reads `object`, however malformed it is.
    pub fn new(object: &Value, settings: &Settings) -> Cache {
        let (object, findings) = prepare(Kind::Memcached, object, settings);
        let name =
            view::name(&Node::root(&object, Kind::Memcached.shape()).get("metadata")).into_owned();
        Cache {
            name,
            spec: typed_spec(Kind::Memcached, &object),
            object,
            findings,
        }
    }

    /// The name of the resource, and of each of its children.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The namespace, which is empty if a manifest leaves it out.
    pub fn namespace(&self) -> &str {
        self.object["metadata"]["namespace"]
            .as_str()
            .unwrap_or_default()
    }

    /// The defaulted spec. Malformed values read as absent.
    pub fn spec(&self) -> &MemcachedSpec {
        &self.spec
    }

    /// Every error and warning.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings that are errors.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    /// The labels that select the cache's pods and children.
    pub fn selector(&self) -> BTreeMap<String, String> {
        resource::selector(&self.name)
    }

    /// The Secrets that the pods mount.
    pub fn secrets(&self) -> Vec<SecretRef> {
        render::secrets(&self.view())
    }

    /// The memory of each memcached container, unless the cache size is malformed.
    pub fn memory_budget(&self) -> Option<MemoryBudget> {
        MemoryBudget::of(&self.view())
    }

    /// Whether the image's tag names this release of memcached or a later one.
    pub(crate) fn memcached_is_at_least(&self, version: [u16; 3]) -> bool {
        self.view().server.version >= Version(version)
    }

    /// What should become of the child of this kind. `secret_hash` goes into the pod template, so
    /// that a changed Secret restarts the pods.
    pub fn child(&self, kind: ChildKind, secret_hash: Option<&str>) -> Child {
        if render::is_blocked(kind, &self.findings) {
            return Child::Blocked;
        }
        render::build(kind, &self.view(), secret_hash).map_or(Child::Unwanted, Child::Wanted)
    }

    /// For the test that shows that a refused child is really refused. Not part of the interface.
    #[doc(hidden)]
    pub fn child_despite_errors(&self, kind: ChildKind) -> Option<Value> {
        render::build(kind, &self.view(), None)
    }

    fn view(&self) -> View<'_> {
        View::new(&self.object)
    }
}

/// A valid `MemcachedHealthCheck`, with its defaults.
#[derive(Clone, Debug)]
pub struct HealthCheck {
    spec: HealthCheckSpec,
}

impl HealthCheck {
    /// Reads `object`.
    ///
    /// # Errors
    ///
    /// Its errors, if it has any.
    pub fn new(object: &Value, settings: &Settings) -> Result<HealthCheck, Vec<Finding>> {
        let (object, mut errors) = prepare(Kind::MemcachedHealthCheck, object, settings);
        errors.retain(Finding::is_error);
        if errors.is_empty() {
            Ok(HealthCheck {
                spec: typed_spec(Kind::MemcachedHealthCheck, &object),
            })
        } else {
            Err(errors)
        }
    }

    /// The defaulted spec.
    pub fn spec(&self) -> &HealthCheckSpec {
        &self.spec
    }
}

fn prepare(kind: Kind, object: &Value, settings: &Settings) -> (Value, Vec<Finding>) {
    // The items of a list from the API server needn't say what they are.
    let mut own = serde_json::json!({"apiVersion": kind.api_version(), "kind": kind.name()});
    let fields = object.as_object().into_iter().flatten();
    for (key, value) in
        fields.filter(|(key, _)| !matches!(key.as_str(), "apiVersion" | "kind" | "status"))
    {
        own[key] = value.clone();
    }
    apply_defaults(&mut own, None);
    let findings = rules::validate(kind, &own, Purpose::Reconciliation, settings);
    (own, findings)
}

/// What `readable` leaves always fits the type, which a property test holds it to.
fn typed_spec<T: DeserializeOwned + Default>(kind: Kind, object: &Value) -> T {
    let spec = Node::root(object, kind.shape()).get("spec").readable();
    let typed = spec.map(serde_json::from_value).transpose();
    debug_assert!(typed.is_ok(), "the shape and the type of {object} disagree");
    typed.ok().flatten().unwrap_or_default()
}
