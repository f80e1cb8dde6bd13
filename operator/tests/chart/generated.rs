//! The chart's copies of what the core knows. `UPDATE_GENERATED=1` rewrites them.

use std::{env, fs};

use memwarden_core::document::to_yaml;
use memwarden_core::{GROUP, Kind, Settings};
use serde_json::{Value, json};
use testbed::{Chart, workspace, yaml};

use crate::text;

const HEADER: &str = "# Generated from the core by operator/tests/chart/generated.rs.\n";

fn read(file: &str) -> String {
    fs::read_to_string(workspace().join("chart").join(file)).unwrap_or_default()
}

#[track_caller]
fn assert_current(file: &str, expected: &str) {
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(workspace().join("chart").join(file), expected).unwrap();
    }
    assert!(
        read(file) == expected,
        "chart/{file} is stale: run this test with UPDATE_GENERATED=1"
    );
}

#[test]
fn the_crds_are_the_cores() {
    let crds = memwarden_core::crds();
    for crd in &crds {
        let file = format!("files/crds/{}.yaml", text(&crd["spec"]["names"]["plural"]));
        assert_current(&file, &format!("{HEADER}{}", to_yaml(crd)));
    }
    assert_eq!(
        fs::read_dir(workspace().join("chart/files/crds"))
            .unwrap()
            .count(),
        crds.len()
    );
    let rendered = Chart::new().template();
    for crd in &crds {
        let has_name = |object: &&Value| object["metadata"]["name"] == crd["metadata"]["name"];
        assert!(
            rendered.iter().find(has_name).unwrap()["spec"] == crd["spec"],
            "Helm changed a CRD"
        );
    }
}

#[test]
fn admission_covers_the_cores_kinds() {
    let describe = |kind: &Kind| json!({"group": GROUP, "kind": kind.name(), "plural": kind.plural(), "versions": kind.versions()});
    let kinds: Vec<_> = Kind::ALL.iter().map(describe).collect();
    assert_current(
        "files/kinds.yaml",
        &format!("{HEADER}{}", to_yaml(&json!({"kinds": kinds}))),
    );
}

#[test]
fn the_schema_of_the_settings_is_the_cores() {
    let mut settings = Settings::schema();
    settings.as_object_mut().unwrap().remove("$schema");
    // The chart sets it where it belongs.
    settings["properties"]
        .as_object_mut()
        .unwrap()
        .remove("validateOnly");
    // The operator refuses to start with a severity that it doesn't take, so Helm must refuse first.
    let severities = memwarden_core::rules().map(|rule| {
        let is_taken =
            |level: &&str| Settings::from_value(&json!({"rules": {rule.id: level}})).is_ok();
        let taken: Vec<_> = ["error", "warning", "off"]
            .into_iter()
            .filter(is_taken)
            .collect();
        (rule.id, json!({"enum": taken}))
    });
    let rules = &mut settings["properties"]["rules"];
    rules["properties"] = severities.collect();
    rules["additionalProperties"] = false.into();
    let mut schema: Value = serde_json::from_str(&read("values.schema.json")).unwrap();
    schema["properties"]["settings"] = settings;
    assert_current("values.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn the_chart_has_the_operators_version() {
    let chart = &yaml(&read("Chart.yaml"))[0];
    assert_eq!(
        [&chart["version"], &chart["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 2]
    );
}
