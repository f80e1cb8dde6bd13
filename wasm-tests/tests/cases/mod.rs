//! The cases in `tests/cases/` at the root of the checkout, which every host must judge alike.

use std::fs;

use memwarden_core::document::read;
use memwarden_core::{GROUP, VERSION};
use serde_json::{Value, json};
use wasm_tests::in_checkout;

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) object: Value,
}

pub(crate) fn all() -> Vec<Case> {
    let cases: Vec<Case> = documents("tests/cases")
        .iter()
        .flat_map(|list| list.as_array().expect("a file of cases is a list"))
        .map(|case| Case {
            name: case["case"].as_str().expect("a case has a name").to_owned(),
            object: json!({
                "apiVersion": format!("{GROUP}/{VERSION}"),
                "kind": case["kind"].as_str().unwrap_or("Memcached"),
                "metadata": {"name": case["name"].as_str().unwrap_or("cache")},
                "spec": case["spec"],
            }),
        })
        .collect();
    assert!(cases.len() >= 58, "only {} cases were found", cases.len());
    cases
}

/// Every document of the YAML files in a folder of the checkout.
pub(crate) fn documents(folder: &str) -> Vec<Value> {
    let entries = fs::read_dir(in_checkout(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "yaml"));
    files.sort();
    files
        .iter()
        .flat_map(|file| read(&fs::read_to_string(file).unwrap()).unwrap())
        .collect()
}
