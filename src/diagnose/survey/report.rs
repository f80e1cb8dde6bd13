//! What a survey found. It serializes as the JSON that `memwarden doctor` prints.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::diagnose::Problem;
use crate::diagnose::text::one_line;
use crate::json::{name_of, namespace_of};

/// The outcome of a survey. No text in it has a control character or a secret value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The caches that were examined.
    pub caches: Vec<Summary>,
    /// What is wrong.
    pub problems: Vec<Entry>,
    /// Features that are switched off.
    pub notes: Vec<Entry>,
    /// What may or may not be wrong.
    pub unchecked: Vec<Unchecked>,
    /// Whether the very things asked about could be examined: the caches, and the client.
    #[serde(skip)]
    pub complete: bool,
}

/// A cache's namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Subject {
    /// The namespace.
    pub namespace: String,
    /// The name.
    pub name: String,
}

impl Subject {
    pub(super) fn of(object: &Value) -> Self {
        Self {
            namespace: one_line(namespace_of(object), 253),
            name: one_line(name_of(object), 253),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// The state of a cache, whether or not it has a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// The cache.
    #[serde(flatten)]
    pub subject: Subject,
    /// How many pods its Deployment wants, if it has one that could be read.
    pub replicas: Option<i64>,
    /// How many of them are ready.
    pub ready_replicas: Option<i64>,
    /// Whether the network policies let the client through, if that was asked and is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_allowed: Option<bool>,
}

/// A problem or a note.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The cache, or `None` if this is about the operator or the cluster.
    #[serde(flatten)]
    pub subject: Option<Subject>,
    /// The reason, the message and the fix.
    #[serde(flatten)]
    pub problem: Problem,
    /// The last lines that a crashing container wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
}

/// Something that couldn't be examined.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// The cache, or `None` if this is about the operator or the cluster.
    #[serde(flatten)]
    pub subject: Option<Subject>,
    /// What it is.
    pub what: String,
    /// What stood in the way.
    pub why: String,
}
