//! What a survey asks of the API server, and what it is told.

use std::fmt::Write;

use serde_json::Value;

/// A request that changes nothing. A path is already encoded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    /// A GET of this path, answered with the object.
    Get(String),
    /// The same, after a pause in which a working operator would catch up. One pause serves all.
    GetLater(String),
    /// A GET of this path, answered with an array of the items of every page. The path has a query
    /// string, to which more can be appended with `&`.
    List(String),
    /// A GET of this path, answered with the text as a string.
    Log(String),
    /// A POST of this SubjectAccessReview in JSON, answered with the review. It stores nothing.
    Review(String),
}

/// The outcome of a [`Query`].
pub enum Answer {
    /// The content.
    Found(Value),
    /// The server answered 404.
    NotFound,
    /// The server didn't say, for this reason.
    Refused(String),
}

/// An API version and a plural.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a>(pub(super) &'a str, pub(super) &'a str);

pub(super) const PODS: Resource = Resource("v1", "pods");
pub(super) const SECRETS: Resource = Resource("v1", "secrets");

impl Resource<'_> {
    pub(super) fn discovery(self) -> Query {
        Query::Get(self.root())
    }

    pub(super) fn get(self, namespace: Option<&str>, name: &str) -> Query {
        Query::Get(self.object(namespace, name))
    }

    pub(super) fn get_later(self, namespace: &str, name: &str) -> Query {
        Query::GetLater(self.object(Some(namespace), name))
    }

    pub(super) fn list(self, namespace: Option<&str>, selector: &str) -> Query {
        Query::List(format!(
            "{}?labelSelector={}",
            self.path(namespace),
            encode(selector)
        ))
    }

    fn root(self) -> String {
        let prefix = if self.0.contains('/') { "apis" } else { "api" };
        format!("/{prefix}/{}", self.0)
    }

    fn object(self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.path(namespace), encode(name))
    }

    fn path(self, namespace: Option<&str>) -> String {
        let scope = namespace.map(|name| format!("/namespaces/{}", encode(name)));
        format!("{}{}/{}", self.root(), scope.unwrap_or_default(), self.1)
    }
}

/// The end of what a container wrote in its current or its previous run.
pub(super) fn log(namespace: &str, pod: &str, container: &str, previous: bool) -> Query {
    Query::Log(format!(
        "{}/{}/log?container={container}&previous={previous}&tailLines=10",
        PODS.path(Some(namespace)),
        encode(pod),
    ))
}

fn encode(text: &str) -> String {
    text.bytes().fold(String::new(), |mut encoded, byte| {
        if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
            encoded.push(byte.into());
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
        encoded
    })
}
