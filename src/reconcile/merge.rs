//! Folds a wanted child into the live one.
//!
//! The result is written with an ordinary update. Server-side apply would leave behind what another
//! manager owns, which is every field added by hand and all that the Go operator wrote.

use serde_json::{Map, Value};

use super::defaults::{as_stored, equivalent};
use super::ownership::own_fields;
use super::rollout::KEEP_AVAILABLE_ANNOTATION;
use crate::ChildKind;
use crate::resource::{RESTART_TRIGGER_ANNOTATION, SECRET_HASH_ANNOTATION, VERSION_LABEL};

/// Keys that are ours whoever wrote them, since each follows from the resource or its rollout.
const RESERVED: [&str; 4] = [
    KEEP_AVAILABLE_ANNOTATION,
    VERSION_LABEL,
    RESTART_TRIGGER_ANNOTATION,
    SECRET_HASH_ANNOTATION,
];

/// The object to write, or `None` if the live one is as wanted.
pub(super) fn merge(kind: ChildKind, mut wanted: Value, live: &Value) -> Option<Value> {
    keep_foreign_keys(&mut wanted, live, &["metadata"]);
    if kind == ChildKind::Deployment {
        keep_foreign_keys(&mut wanted, live, &["spec", "template", "metadata"]);
    }
    for field in left_to_the_cluster(kind) {
        // An autoscaler never scales up from zero, so that count gives way to the default of one.
        let current = live["spec"].get(field).filter(|value| **value != 0);
        if let (None, Some(value)) = (wanted["spec"].get(field), current) {
            wanted["spec"][field] = value.clone();
        }
    }

    let stored = as_stored(kind, &wanted["spec"]);
    let same_metadata = |field: &&str| wanted["metadata"].get(field) == live["metadata"].get(field);
    if equivalent(&stored, &live["spec"]) && ["labels", "annotations"].iter().all(same_metadata) {
        return None;
    }
    // Even an empty struct in the template changes its hash, and so restarts the pods.
    if kind == ChildKind::Deployment && equivalent(&stored["template"], &live["spec"]["template"]) {
        wanted["spec"]["template"] = live["spec"]["template"].clone();
    }

    // The live metadata brings the resourceVersion, finalizers and other owners along.
    let mut metadata = live["metadata"].as_object().cloned().unwrap_or_default();
    metadata.remove("managedFields");
    for field in ["labels", "annotations"] {
        metadata.remove(field);
        metadata.extend(
            wanted["metadata"]
                .get(field)
                .map(|keys| (field.to_owned(), keys.clone())),
        );
    }
    wanted["metadata"] = Value::Object(metadata);
    Some(wanted)
}

/// Fields of the spec that keep their live value unless the wanted child sets them.
fn left_to_the_cluster(kind: ChildKind) -> &'static [&'static str] {
    match kind {
        ChildKind::Deployment => &["replicas"],
        ChildKind::Service => &["clusterIPs", "ipFamilies", "ipFamilyPolicy"],
        _ => &[],
    }
}

/// Adds the labels and annotations that others put into the metadata at `path`.
fn keep_foreign_keys(wanted: &mut Value, live: &Value, path: &[&str]) {
    let live_metadata = path.iter().fold(live, |value, key| &value[key]);
    let records: Vec<&Value> = own_fields(live)
        .map(|fields| {
            path.iter()
                .fold(fields, |value, key| &value[format!("f:{key}")])
        })
        .collect();
    let Value::Object(metadata) = path.iter().fold(wanted, |value, key| &mut value[key]) else {
        return;
    };

    for field in ["labels", "annotations"] {
        let is_ours = |key: &str| {
            RESERVED.contains(&key)
                || records.iter().any(|record| {
                    record[format!("f:{field}")]
                        .get(format!("f:{key}"))
                        .is_some()
                })
        };
        let mut keys = match metadata.remove(field) {
            Some(Value::Object(keys)) => keys,
            _ => Map::new(),
        };
        for (key, value) in live_metadata[field].as_object().into_iter().flatten() {
            if !keys.contains_key(key) && !is_ours(key) {
                keys.insert(key.clone(), value.clone());
            }
        }
        if !keys.is_empty() {
            metadata.insert(field.to_owned(), Value::Object(keys));
        }
    }
}
