//! The project's tasks: `cargo xtask TASK`.

mod bench;
mod shell;
mod tools;
mod wasm;
mod web;

use std::process::ExitCode;

use anyhow::{Result, bail};

use shell::{Run, cargo, copy, dist, step, target};

const USAGE: &str = "\
Usage: cargo xtask TASK

  setup    Install every tool that is missing; the other tasks install only what they need
  build    Write the optimized binaries, the policy, the npm package and the editor to dist/
  test     Run the linters and every test
  lint     Run the linters alone
  demo     Send examples through the policy, then serve the editor
  cluster  Run the operator and its webhooks on a local control plane, until Ctrl-C
  bench    Measure Memwarden, beside its peers if given; see `cargo xtask bench --help`";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let result = match args[..] {
        ["setup"] => setup(),
        ["build"] => build(),
        ["test"] => test(),
        ["lint"] => lint(),
        ["demo"] => demo(),
        ["cluster"] => cluster(),
        ["bench", .., "--help" | "-h"] => {
            println!("{}", bench::USAGE);
            Ok(())
        }
        ["bench", ref options @ ..] => bench::run(options),
        [] | ["help" | "--help" | "-h"] | [_, "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("error: `{}` is not a task\n\n{USAGE}", args.join(" "));
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn setup() -> Result<()> {
    tools::need(tools::ALL)?;
    tools::wasm_toolchain()?;
    web::setup()
}

fn build() -> Result<()> {
    build_policy()?;
    web::build()?;
    build_binaries()
}

fn build_binaries() -> Result<()> {
    step("Building the command line and the operator");
    cargo("build --release --package memwarden --package memwarden-operator").run()?;
    for binary in ["memwarden", "memwarden-operator"] {
        copy(&target().join("release").join(binary), &dist().join(binary))?;
    }
    Ok(())
}

fn build_policy() -> Result<()> {
    step("Building the policy");
    let module = wasm::build("memwarden-policy")?;
    wasm::optimize(&module, &dist().join("policy.wasm"), "-O3")
}

fn lint() -> Result<()> {
    lint_rust()?;
    // The TypeScript imports declarations that the build generates.
    web::build()?;
    web::lint()
}

fn lint_rust() -> Result<()> {
    step("Linting Rust");
    cargo("fmt --all --check").run()?;
    cargo("clippy --workspace --all-targets -- --deny warnings").run()?;
    // The fuzz targets are a workspace of their own. Without libFuzzer they need no C++ compiler.
    cargo("fmt --manifest-path fuzz/Cargo.toml --check").run()?;
    cargo("clippy --manifest-path fuzz/Cargo.toml --no-default-features -- --deny warnings")
        .env("CARGO_TARGET_DIR", target())
        .run()
}

fn test() -> Result<()> {
    setup()?;
    lint()?;
    build_policy()?;

    step("Testing Rust");
    let rust = cargo("test --workspace --no-fail-fast").run();
    match (rust, web::test()) {
        (Err(rust), Err(web)) => bail!("{rust:#}, and {web:#}"),
        (rust, web) => rust.and(web),
    }
}

// `demo` and `cluster` select `--workspace`, as `test` does. Cargo then gives every dependency
// the same features in all three, and compiles it once.

fn demo() -> Result<()> {
    build_policy()?;
    web::build()?;

    step("Building the waPC host");
    cargo("build --workspace --example demo").run()?;
    step("Sending examples through dist/policy.wasm");
    shell::command(target().join("debug/examples/demo")).run()?;
    web::serve()
}

fn cluster() -> Result<()> {
    tools::need(tools::CONTROL_PLANE)?;

    step("Building the operator and the testbed");
    cargo("build --workspace --bin memwarden-operator --bin cluster").run()?;
    shell::command(target().join("debug/cluster"))
        .arg(target().join("debug/memwarden-operator"))
        .hand_over()
}
