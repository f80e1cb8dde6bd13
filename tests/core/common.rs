//! What the core's integration tests share.

use std::path::{Path, PathBuf};
use std::{env, fs};

use memwarden_core::{Kind, document};
use serde_json::{Value, json};

pub(crate) fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) fn yaml(text: &str) -> Value {
    document::read(text).unwrap().remove(0)
}

/// The first document of each file in `folder`, with the file's name.
pub(crate) fn files(folder: &str) -> Vec<(String, Value)> {
    let mut paths: Vec<_> = fs::read_dir(root(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "yaml")
    });
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no YAML files");
    let read = |path: PathBuf| {
        (
            path.file_name().unwrap().display().to_string(),
            yaml(&fs::read_to_string(path).unwrap()),
        )
    };
    paths.into_iter().map(read).collect()
}

/// The resource of each case in `tests/cases`, and the case.
pub(crate) fn cases() -> Vec<(Value, Value)> {
    let resource = |case: &Value| {
        json!({
            "apiVersion": Kind::Memcached.api_version(),
            "kind": case["kind"].as_str().unwrap_or("Memcached"),
            "metadata": {"name": case["name"].as_str().unwrap_or("cache"), "namespace": "default"},
            "spec": case["spec"],
        })
    };
    let all = files("tests/cases")
        .into_iter()
        .flat_map(|(_, cases)| cases.as_array().unwrap().clone());
    all.map(|case| (resource(&case), case)).collect()
}

/// Fails if the committed file differs from `text`, unless `UPDATE_GENERATED` asks to rewrite it.
pub(crate) fn assert_generated(path: &str, text: &str) {
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(root(path), text).unwrap();
    }
    let committed = fs::read_to_string(root(path)).unwrap_or_default();
    assert!(
        committed == text,
        "{path} is stale: run the test again with UPDATE_GENERATED=1, and review the change"
    );
}
