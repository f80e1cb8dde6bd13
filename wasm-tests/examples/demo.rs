//! Sends the scenes of `demo.yaml` through `dist/policy.wasm`, and shows what Kubewarden would
//! tell the API server.

use std::io::{IsTerminal, stdout};

use anyhow::{Result, ensure};
use memwarden_core::document::{read, to_yaml};
use serde::Deserialize;
use serde_json::Value;
use wasm_tests::{Policy, request};

const BOLD: &str = "1";
const RED: &str = "1;31";
const GREEN: &str = "1;32";
const YELLOW: &str = "1;33";
const CYAN: &str = "1;36";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scene {
    title: String,
    accepted: bool,
    #[serde(default)]
    settings: Value,
    object: Value,
}

fn main() -> Result<()> {
    let policy = Policy::built()?;
    let scenes = read(include_str!("demo.yaml"))?.remove(0);
    for scene in Vec::<Scene>::deserialize(scenes)? {
        play(&policy, &scene)?;
    }
    Ok(())
}

fn play(policy: &Policy, scene: &Scene) -> Result<()> {
    println!("\n{}", paint(BOLD, &scene.title));
    if !scene.settings.is_null() {
        show(CYAN, "settings", &to_yaml(&scene.settings));
    }
    show(CYAN, "spec", &to_yaml(&scene.object["spec"]));

    let response = policy.validate(&request(&scene.object, None), &scene.settings)?;
    if let Some(mutated) = &response.mutated_object {
        let patch = json_patch::diff(&scene.object, mutated);
        let lines: Vec<String> = patch.iter().map(ToString::to_string).collect();
        show(CYAN, "patch", &lines.join("\n"));
    }
    for warning in response.warnings.iter().flatten() {
        show(YELLOW, "warning", warning);
    }
    match &response.message {
        // One error a line.
        Some(message) => show(RED, "refused", &message.replace(", spec.", ",\nspec.")),
        None => println!("  {}", paint(GREEN, "admitted")),
    }
    ensure!(response.accepted == scene.accepted, "unexpected verdict");
    Ok(())
}

/// Prints `text` in a column to the right of `label`.
fn show(style: &str, label: &str, text: &str) {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    for (label, line) in labels.zip(text.lines()) {
        println!("  {} {line}", paint(style, &format!("{label:9}")));
    }
}

fn paint(style: &str, text: &str) -> String {
    if stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none() {
        format!("\x1b[{style}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}
