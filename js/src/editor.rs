//! What only the editor and the build call. `editor/core.ts` has the types.
//!
//! An `index` is a position among the results of `check`.

#![allow(unreachable_pub, reason = "wasm-bindgen exports only `pub` functions")]

use memwarden_core::document::{self, Checked, Diagnostic};
use memwarden_core::{Cache, Child, ChildKind, Edit, Kind, Path, Settings};
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use crate::{Answer, answer};

/// The report of `check`, with what the form shows of each resource.
#[wasm_bindgen]
pub fn inspect(text: &str, settings: &str) -> Answer {
    let report = document::check(text, &document::settings(settings)?);
    let results = report.results.iter().zip(document::objects(text));
    let results: Vec<_> = results
        .map(|(result, object)| outcome(result, object))
        .collect();
    answer(&json!({"results": results, "skipped": report.skipped}))
}

fn outcome(result: &Checked, object: Option<Value>) -> Value {
    let object = object
        .filter(|object| Kind::of(object).is_some())
        .unwrap_or_default();
    let defaulted = defaulted(&object);
    let mut outcome = json!(result);
    outcome["findings"] = result.findings.iter().map(finding).collect();
    outcome["budget"] = json!(memwarden_core::memory_budget(&defaulted));
    outcome["defaulted"] = defaulted;
    outcome["value"] = object;
    outcome
}

fn finding(diagnostic: &Diagnostic) -> Value {
    let Diagnostic { path, message, .. } = diagnostic;
    let mut finding = json!(diagnostic);
    finding["segments"] = json!(path.segments());
    finding["detail"] = message
        .strip_prefix(&format!("{path}: "))
        .unwrap_or(message)
        .into();
    finding
}

fn defaulted(object: &Value) -> Value {
    let mut object = object.clone();
    memwarden_core::apply_defaults(&mut object, None);
    object
}

/// One resource with its defaults, and its children, as YAML.
#[wasm_bindgen]
pub fn preview(text: &str, index: usize, settings: &str) -> Answer {
    let object = document::objects(text).into_iter().nth(index).flatten();
    let object = object.ok_or_else(|| JsError::new("there is no such resource"))?;
    let children = match Kind::of(&object) {
        Some(Kind::Memcached) => children(&Cache::new(&object, &document::settings(settings)?)),
        _ => Vec::new(),
    };
    answer(&json!({"defaulted": document::to_yaml(&defaulted(&object)), "children": children}))
}

fn children(cache: &Cache) -> Vec<Value> {
    let child = |kind: ChildKind| {
        let yaml = match cache.child(kind, None) {
            Child::Wanted(child) => Some(document::to_yaml(&child)),
            Child::Blocked => None,
            Child::Unwanted => return None,
        };
        Some(json!({"kind": kind.name(), "yaml": yaml}))
    };
    ChildKind::ALL.iter().copied().filter_map(child).collect()
}

/// The edited text itself, not JSON.
#[wasm_bindgen]
pub fn edit(text: &str, index: usize, edits: &str) -> Result<String, JsError> {
    let edits: Vec<Edit> = serde_json::from_str(edits)?;
    Ok(document::edit(text, index, &edits)?)
}

#[wasm_bindgen]
pub fn locate(text: &str, index: usize, path: &str) -> Answer {
    let path: Path = serde_json::from_str(path)?;
    answer(&document::locate(text, index, &path))
}

/// Every document's value, or none if the text is not YAML.
#[wasm_bindgen]
pub fn read(text: &str) -> Answer {
    answer(&document::read(text).unwrap_or_default())
}

#[wasm_bindgen]
pub fn schemas() -> Answer {
    let kinds = Kind::ALL
        .iter()
        .map(|kind| (kind.name().to_owned(), kind.schema()));
    answer(&json!({"kinds": kinds.collect::<Map<_, _>>(), "settings": Settings::schema()}))
}
