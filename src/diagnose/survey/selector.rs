//! What a label selector wants that an object lacks.

use serde_json::Value;

use super::query::Resource;
use super::visit::Visit;
use crate::diagnose::text::and_list;
use crate::json::string;
use crate::selector::{Requirement, requirements};

/// The label that every namespace has, with its name as the value.
pub(super) const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

impl<'a> Requirement<'a> {
    /// A value that meets it, or `None` if the label is best left out.
    pub(super) fn example(&self) -> Option<&'a str> {
        match self.operator {
            "In" => self.values.first().map(string),
            "Exists" => Some("true"),
            _ => None,
        }
    }

    fn describe(&self) -> String {
        let (key, values) = (self.key, self.values.iter().map(string));
        let values = values.collect::<Vec<_>>().join(" or ");
        match self.operator {
            "In" => format!("{key}={values}"),
            "NotIn" => format!("{key} other than {values}"),
            "Exists" => format!("a label {key}"),
            _ => format!("no label {key}"),
        }
    }
}

pub(super) fn unmet<'a>(selector: &'a Value, labels: &Value) -> Vec<Requirement<'a>> {
    requirements(selector)
        .filter(|r| !r.is_met_by(labels[r.key].as_str()))
        .collect()
}

pub(super) fn selects(selector: &Value, object: &Value) -> bool {
    unmet(selector, &object["metadata"]["labels"]).is_empty()
}

/// Like [`unmet`]. Few may read namespaces, so one is read only if its name doesn't decide.
pub(super) fn unmet_by_namespace<'a>(
    visit: &mut Visit,
    selector: &'a Value,
    namespace: &str,
) -> Option<Vec<Requirement<'a>>> {
    if requirements(selector).all(|requirement| requirement.key == NAMESPACE_NAME) {
        return Some(unmet(
            selector,
            &serde_json::json!({NAMESPACE_NAME: namespace}),
        ));
    }
    let query = Resource("v1", "namespaces").get(None, namespace);
    let object = visit
        .read(query, &format!("the labels of namespace {namespace}"))
        .found()?;
    Some(unmet(selector, &object["metadata"]["labels"]))
}

pub(super) fn describe(requirements: &[Requirement]) -> String {
    and_list(requirements.iter().map(Requirement::describe))
}
