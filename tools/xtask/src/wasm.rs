//! Compiles a package to wasm.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::shell::{Run, command, join_path, make_way, search_path, target};
use crate::tools::{self, WASM_TARGET};

/// Builds one package and returns its module.
///
/// Packages are built one at a time because Cargo unifies features: in a joint build, the npm
/// package's would add imports to the policy that Kubewarden refuses.
pub(crate) fn build(package: &str) -> Result<PathBuf> {
    let toolchain = tools::wasm_toolchain()?;
    // conda-forge's Rust expects its own linker, for build scripts, on the path.
    let mut path = search_path();
    path.insert(0, toolchain.clone());
    command("cargo")
        .env("PATH", join_path(path))
        .env("RUSTC", toolchain.join("rustc"))
        .args(["build", "--profile", "wasm", "--target", WASM_TARGET])
        .args(["--lib", "--package", package])
        .run()?;
    let module = format!("wasm/{}.wasm", package.replace('-', "_"));
    Ok(target().join(WASM_TARGET).join(module))
}

/// Runs `wasm-opt` at `level`, such as `-Oz`. `input` and `output` must differ.
pub(crate) fn optimize(input: &Path, output: &Path, level: &str) -> Result<()> {
    tools::need(&[tools::WASM_OPT])?;
    make_way(output)?;
    // What rustc enables for this target. A stripped module no longer says so itself.
    let features = [
        "bulk-memory",
        "multivalue",
        "mutable-globals",
        "nontrapping-float-to-int",
        "reference-types",
        "sign-ext",
    ];
    command("wasm-opt")
        .arg(level)
        .args(features.map(|feature| format!("--enable-{feature}")))
        .arg(input)
        .arg("--output")
        .arg(output)
        .run()
}
