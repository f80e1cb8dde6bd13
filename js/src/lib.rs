//! The core, for JavaScript.
//!
//! Values cross the boundary as JSON text, which is the command line's format and which engines
//! parse faster than bindings can build objects. `package/index.ts` is the public face of this file.

mod editor;

use memwarden_core::document::{self, Output};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

/// JSON text, or what JavaScript gets as an exception.
type Answer = Result<String, JsError>;

fn answer(value: &impl Serialize) -> Answer {
    Ok(serde_json::to_string(value)?)
}

fn answer_with_objects(
    Output {
        objects, report, ..
    }: Output,
) -> Answer {
    let mut output = serde_json::to_value(report)?;
    output["yaml"] = document::to_yaml_stream(&objects).into();
    output["objects"] = objects.into();
    answer(&output)
}

#[wasm_bindgen]
pub fn check(text: &str, settings: &str) -> Answer {
    answer(&document::check(text, &document::settings(settings)?))
}

#[wasm_bindgen(js_name = applyDefaults)]
pub fn apply_defaults(text: &str) -> Answer {
    answer_with_objects(document::apply_defaults(text))
}

#[wasm_bindgen]
pub fn render(text: &str, settings: &str) -> Answer {
    answer_with_objects(document::render(text, &document::settings(settings)?))
}

#[wasm_bindgen]
pub fn fix(text: &str, settings: &str) -> Answer {
    answer(&document::fix(text, &document::settings(settings)?))
}

#[wasm_bindgen]
pub fn schema() -> Answer {
    answer(&memwarden_core::json_schema())
}

#[wasm_bindgen]
pub fn rules() -> Answer {
    let rules = memwarden_core::rules().map(|rule| {
        json!({
            "id": rule.id,
            "severity": rule.severity,
            "summary": rule.summary,
            "explanation": rule.explanation,
            "remedy": rule.remedy,
        })
    });
    answer(&rules.collect::<Vec<_>>())
}

/// The version that the build gives the npm package.
#[wasm_bindgen]
pub fn version() -> String {
    env!("CARGO_PKG_VERSION").into()
}
