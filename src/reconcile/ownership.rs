//! Whose an object is, and whose its fields are.

use serde_json::Value;

use crate::json::{controller_of, items};
use crate::resource::MANAGED_BY_LABEL;

/// The field manager that every write to a child must name. The API server's record of it tells a
/// label that the resource no longer asks for from one that someone else added.
pub const FIELD_MANAGER: &str = "memwarden";

/// Whether `resource` is the controlling owner of `child`. Labels prove nothing: anyone can copy them.
pub fn owns(resource: &Value, child: &Value) -> bool {
    let uid = &resource["metadata"]["uid"];
    uid.is_string() && controller_of(child).is_some_and(|owner| owner["uid"] == *uid)
}

/// Drops the records of other field managers, which are bulky and which no decision reads.
pub fn trim_child(child: &mut Value) {
    if let Some(Value::Array(entries)) = child.pointer_mut("/metadata/managedFields") {
        entries.retain(is_ours);
    }
}

/// The sets of fields that we wrote, or that the Go operator did.
pub(super) fn own_fields(child: &Value) -> impl Iterator<Item = &Value> {
    items(&child["metadata"]["managedFields"])
        .iter()
        .filter(|entry| is_ours(entry))
        .map(|entry| &entry["fieldsV1"])
}

fn is_ours(entry: &Value) -> bool {
    // Most Kubebuilder controllers go by `manager`. The one that labelled the child is the Go operator.
    let labelled = || {
        entry["fieldsV1"]["f:metadata"]["f:labels"]
            .get(format!("f:{}", MANAGED_BY_LABEL.0))
            .is_some()
    };
    entry["manager"] == FIELD_MANAGER || (entry["manager"] == "manager" && labelled())
}
