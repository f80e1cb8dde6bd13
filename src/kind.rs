//! The kinds of resource that Memwarden knows.

use serde_json::Value;

use crate::resource;
use crate::schema::{Shape, openapi};

/// The API group of every [`Kind`].
pub const GROUP: &str = "memcached.c5c3.io";

/// The version in which every [`Kind`] is stored.
pub const VERSION: &str = "v1beta1";

/// A kind of resource in the group [`GROUP`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A cache.
    Memcached,
    /// A rule for replacing the unhealthy pods of a cache.
    MemcachedHealthCheck,
}

impl Kind {
    /// Every kind.
    pub const ALL: &'static [Kind] = &[Kind::Memcached, Kind::MemcachedHealthCheck];

    /// The kind of `object`, if its `apiVersion` and `kind` name one that is served.
    pub fn of(object: &Value) -> Option<Kind> {
        let (group, version) = object.get("apiVersion")?.as_str()?.split_once('/')?;
        let name = object.get("kind")?.as_str()?;
        let kind = *Kind::ALL.iter().find(|kind| kind.name() == name)?;
        (group == GROUP && kind.versions().contains(&version)).then_some(kind)
    }

    /// The name in a manifest's `kind`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Memcached => "Memcached",
            Kind::MemcachedHealthCheck => "MemcachedHealthCheck",
        }
    }

    /// The name in API paths and RBAC rules.
    pub fn plural(self) -> &'static str {
        match self {
            Kind::Memcached => "memcacheds",
            Kind::MemcachedHealthCheck => "memcachedhealthchecks",
        }
    }

    /// The served versions, oldest first. They share one schema.
    pub fn versions(self) -> &'static [&'static str] {
        match self {
            Kind::Memcached => &["v1alpha1", VERSION],
            Kind::MemcachedHealthCheck => &[VERSION],
        }
    }

    /// The `apiVersion` in which it is stored.
    pub fn api_version(self) -> String {
        format!("{GROUP}/{VERSION}")
    }

    /// The JSON Schema of this kind, with descriptions, defaults and ranges.
    ///
    /// For forms, `x-order` lists an object's keys in reading order, and `x-suggestions` the
    /// values that the rules accept where the schema itself takes any.
    pub fn schema(self) -> Value {
        openapi::editor_schema(self)
    }

    pub(crate) fn shape(self) -> &'static Shape {
        match self {
            Kind::Memcached => &resource::memcached::MANIFEST,
            Kind::MemcachedHealthCheck => &resource::health_check::MANIFEST,
        }
    }
}
