//! Everything that Memwarden knows about the `Memcached` resource: it validates, defaults, renders
//! and diagnoses. It is pure, with no I/O, clock or client, so that the policy, the editor, the
//! command line and the operator all give the same verdict in the same words.
//!
//! - [`admit`] defaults and validates a resource, under an administrator's [`Settings`].
//! - [`Cache`] builds the children of a stored one.
//! - [`document`] does both for manifests as text, with positions and fixes.
//!
//! The modules `reconcile`, `diagnose` and `health` decide from a cluster's state, which a host passes
//! in. They and `rights` serve Memwarden's own operator and command line, and are not part of this
//! crate's interface.

#![forbid(unsafe_code)]

mod admission;
mod budget;
mod cache;
mod defaults;
#[doc(hidden)]
pub mod diagnose;
pub mod document;
mod finding;
mod fix;
#[doc(hidden)]
pub mod health;
mod json;
mod kind;
mod memcached;
mod path;
#[doc(hidden)]
pub mod reconcile;
mod render;
pub mod resource;
#[doc(hidden)]
pub mod rights;
mod rules;
mod schema;
mod selector;
mod settings;
mod syntax;
#[cfg(test)]
mod testing;
mod text;
mod view;

pub use self::admission::{Verdict, admit};
pub use self::budget::{MemoryBudget, memory_budget};
pub use self::cache::{Cache, HealthCheck};
pub use self::defaults::apply_defaults;
pub use self::finding::{Finding, Severity};
pub use self::fix::{Edit, Fix};
pub use self::kind::{GROUP, Kind, VERSION};
pub use self::path::{Path, Segment};
pub use self::render::{Child, ChildKind, SecretPurpose, SecretRef};
pub use self::rules::{Rule, UnknownRule, rule, rules};
pub use self::schema::openapi::{crds, json_schema};
pub use self::settings::{Settings, SettingsError};
