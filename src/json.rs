//! Reading the objects of a cluster, in which whatever is malformed reads as absent.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

/// The string, or an empty one.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The list's items, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

pub(crate) fn name_of(object: &Value) -> &str {
    string(&object["metadata"]["name"])
}

pub(crate) fn namespace_of(object: &Value) -> &str {
    string(&object["metadata"]["namespace"])
}

/// The item of a list whose `key` is `value`, or null.
pub(crate) fn find<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = items(list).iter().find(|item| item[key] == value);
    found.unwrap_or(&Value::Null)
}

/// The object's status condition of this type, or null.
pub(crate) fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    find(&object["status"]["conditions"], "type", kind)
}

/// The owner reference of the object's controller.
pub(crate) fn controller_of(object: &Value) -> Option<&Value> {
    let owners = items(&object["metadata"]["ownerReferences"]);
    owners.iter().find(|owner| owner["controller"] == true)
}

/// Whether an object's status is about its present spec.
pub(crate) fn is_observed(object: &Value) -> bool {
    object["status"]["observedGeneration"] == object["metadata"]["generation"]
}
