//! The npm package and the editor.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, cargo, command, copy, root, step, target};
use crate::{tools, wasm};

/// Installs the npm packages, unless those of the present lock file are in place.
pub(crate) fn setup() -> Result<()> {
    tools::need(&[tools::NODE])?;
    let lock = root().join("js/package-lock.json");
    let installed = root().join("js/node_modules/.installed-lock.json");
    if fs::read(&installed).ok() != Some(fs::read(&lock).context("can't read the npm lock file")?) {
        step("Installing the npm packages");
        npm("ci").run()?;
        copy(&lock, &installed)?;
    }
    Ok(())
}

pub(crate) fn build() -> Result<()> {
    setup()?;
    step("Building the npm package and the editor");
    let module = wasm::build("memwarden-js")?;
    let bound = target().join("bindgen-js");
    cargo("run --quiet --package bindgen-js --")
        .args([&module, &bound])
        .run()?;
    let build = root().join("js/build");
    for file in ["memwarden.js", "memwarden.d.ts"] {
        copy(&bound.join(file), &build.join(file))?;
    }
    let file = "memwarden_bg.wasm";
    wasm::optimize(&bound.join(file), &build.join(file), "-Os")?;
    npm("run --silent build").run()
}

pub(crate) fn lint() -> Result<()> {
    step("Linting JavaScript and TypeScript");
    npm("run --silent lint").run()
}

pub(crate) fn test() -> Result<()> {
    tools::need(&[tools::CHROMIUM])?;
    step("Testing the npm package and the editor");
    npm("test --silent").run()
}

/// Measures what [`build`] wrote, and returns rows of the benchmark table.
pub(crate) fn bench() -> Result<String> {
    tools::need(&[tools::CHROMIUM])?;
    step("Measuring the npm package and the editor");
    npm("run --silent bench").read()
}

pub(crate) fn serve() -> Result<()> {
    step("Serving the editor");
    command("node").arg("js/scripts/serve.js").hand_over()
}

fn npm(args: &str) -> Command {
    let mut npm = command("npm");
    npm.current_dir(root().join("js"))
        .args(args.split_whitespace());
    npm
}
