//! The objects that a text leads to: its resources with their defaults, or their children.

use serde::Serialize;
use serde_json::Value;

use super::report::Report;
use super::split::split;
use crate::{Cache, Child, ChildKind, Finding, Kind, Settings, admit};

/// Objects made from a text, and what was found on the way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// In the order of the resources that they come from.
    pub objects: Vec<Value>,
    /// If it has an error, `objects` may be incomplete.
    pub report: Report,
}

/// Our resources with their defaults filled in. Defaulting refuses nothing, so the report holds
/// only what is wrong with the text itself.
pub fn apply_defaults(text: &str) -> Output {
    collect(text, |mut object, objects| {
        crate::apply_defaults(&mut object, None);
        objects.push(object);
        Vec::new()
    })
}

/// The child objects of every `Memcached`, without those that an error blocks, and the report of
/// [`check`](super::check).
pub fn render(text: &str, settings: &Settings) -> Output {
    collect(text, |mut object, objects| {
        if Kind::of(&object) == Some(Kind::Memcached) {
            let cache = Cache::new(&object, settings);
            for &kind in ChildKind::ALL {
                if let Child::Wanted(child) = cache.child(kind, None) {
                    objects.push(child);
                }
            }
        }
        admit(&mut object, None, settings).findings
    })
}

fn collect(text: &str, make: impl Fn(Value, &mut Vec<Value>) -> Vec<Finding>) -> Output {
    let mut objects = Vec::new();
    let mut report = Report::default();
    for document in split(text) {
        report.append(document.examine(&mut |object| make(object, &mut objects)));
    }
    Output { objects, report }
}
