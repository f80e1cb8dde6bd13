//! The examination of a whole cluster, without a client.
//!
//! What must be read next depends on what was read before. So a [`Survey`] says what it needs, its
//! host fetches that, and this repeats a few times until there is a [`Report`]:
//!
//! ```
//! # use memwarden_core::diagnose::survey::{Answer, Step, Survey};
//! # let now = k8s_openapi::jiff::Timestamp::UNIX_EPOCH;
//! # let fetch = |_query| Answer::NotFound;
//! let mut survey = Survey::default();
//! let report = loop {
//!     match survey.step(now)? {
//!         Step::Done(report) => break report,
//!         Step::Ask(queries) => {
//!             for query in queries {
//!                 survey.answer(query.clone(), fetch(query));
//!             }
//!         }
//!     }
//! };
//! assert_eq!(report.problems[0].problem.reason.as_str(), "CRDMissing");
//! # Ok::<(), memwarden_core::diagnose::survey::NoSuchObject>(())
//! ```

mod backlog;
mod cache;
mod log;
mod monitoring;
mod network;
mod operator;
mod query;
mod report;
mod rights;
mod selector;
mod visit;
mod webhooks;

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::Reason;
use super::text::one_line;
use crate::json::{items, name_of, namespace_of};
use crate::{GROUP, Kind, VERSION};
use query::Resource;
pub use query::{Answer, Query};
pub use report::{Entry, Report, Subject, Summary, Unchecked};
use visit::{Seen, Visit};

/// What to examine, and what has been read so far. That includes Secrets, so it isn't `Debug`.
#[derive(Default)]
pub struct Survey {
    /// The namespace of the caches, or `None` for all.
    pub namespace: Option<String>,
    /// The name of the one cache to examine.
    pub name: Option<String>,
    /// The namespace and the name of a pod that should be able to connect.
    pub client: Option<(String, String)>,
    /// The operator's namespace, if it shouldn't be searched for.
    pub operator_namespace: Option<String>,
    answers: BTreeMap<Query, Answer>,
}

/// Where a survey stands.
#[derive(Debug)]
pub enum Step {
    /// It needs the answers to these, in any order.
    Ask(Vec<Query>),
    /// It has seen all that it can.
    Done(Report),
}

/// The cache or the client that was asked about doesn't exist.
#[derive(Debug, thiserror::Error)]
#[error("there is no {0}")]
pub struct NoSuchObject(String);

impl NoSuchObject {
    fn new(kind: &str, name: &str, namespace: Option<&str>) -> Self {
        let place = namespace.map_or("any namespace".into(), |name| format!("namespace {name}"));
        Self(one_line(&format!("{kind} named {name} in {place}"), 600))
    }
}

impl Survey {
    /// Records what the API server said.
    pub fn answer(&mut self, query: Query, answer: Answer) {
        self.answers.insert(query, answer);
    }

    /// Examines what has been read so far.
    pub fn step(&self, now: Timestamp) -> Result<Step, NoSuchObject> {
        let mut visit = Visit::new(&self.answers, now);
        let api_version = format!("{GROUP}/{VERSION}");
        let resource = Resource(&api_version, Kind::Memcached.plural());
        match visit.serves(resource, "the Memcached CRD") {
            Some(true) => self.examine(resource, &mut visit)?,
            Some(false) => visit.problem(
                Reason::CRDMissing,
                format!("The cluster doesn't serve memcacheds.{GROUP} at version {VERSION}."),
                "Install the chart, or the CRDs alone: memwarden crds | kubectl apply \
                 --server-side -f -",
            ),
            None => visit.report.complete = false,
        }
        Ok(visit.finish())
    }

    fn examine<'a>(
        &'a self,
        resource: Resource,
        visit: &mut Visit<'a>,
    ) -> Result<(), NoSuchObject> {
        let caches = self.caches(resource, visit)?;
        let client = self.client(visit)?;
        let operators = operator::find_all(visit, self.operator_namespace.as_deref());
        let withheld = webhooks::examine(visit, &operators);
        operator::examine(visit, &operators, &caches, &withheld);
        for &object in &caches {
            visit.subject = Some(Subject::of(object));
            operator::examine_coverage(visit, &operators, namespace_of(object));
            let settings = operator::settings(visit, &operators, namespace_of(object));
            cache::examine(visit, object, &settings, client);
        }
        backlog::examine(visit, resource, &operators, &caches);
        Ok(())
    }

    fn caches<'a>(
        &self,
        resource: Resource,
        visit: &mut Visit<'a>,
    ) -> Result<Vec<&'a Value>, NoSuchObject> {
        let (namespace, name) = (self.namespace.as_deref(), self.name.as_deref());
        let query = match namespace.zip(name) {
            Some((namespace, name)) => resource.get(Some(namespace), name),
            None => resource.list(namespace, ""),
        };
        let is_list = matches!(query, Query::List(_));
        let mut caches = match visit.read(query, "the Memcached resources") {
            Seen::Found(list) if is_list => items(list).iter().collect(),
            Seen::Found(object) => vec![object],
            Seen::Absent => Vec::new(),
            Seen::Unknown => {
                visit.report.complete = false;
                return Ok(Vec::new());
            }
        };
        caches.retain(|cache| name.is_none_or(|name| name_of(cache) == name));
        match name {
            Some(name) if caches.is_empty() => Err(NoSuchObject::new("Memcached", name, namespace)),
            _ => Ok(caches),
        }
    }

    fn client<'a>(&self, visit: &mut Visit<'a>) -> Result<Option<&'a Value>, NoSuchObject> {
        let Some((namespace, name)) = &self.client else {
            return Ok(None);
        };
        match visit.read(query::PODS.get(Some(namespace), name), "the client") {
            Seen::Found(pod) => Ok(Some(pod)),
            Seen::Absent => Err(NoSuchObject::new("pod", name, Some(namespace))),
            Seen::Unknown => {
                visit.report.complete = false;
                Ok(None)
            }
        }
    }
}
