//! Builds what the chosen benchmarks measure, and runs `tools/bench`.

use anyhow::{Result, bail};

use crate::shell::{Run, cargo, command, dist, step, target};
use crate::{build_binaries, build_policy, tools, web};

pub(crate) const USAGE: &str = "\
Usage: cargo xtask bench [NAME...] [OPTIONS]

Runs the named benchmarks, or all: check, admission, size, webhook, caches, memory, editor.
Without its peer, a benchmark measures Memwarden alone. docs/benchmarks.md gives the method.

  --kubeconform PATH  The peer of check
  --sdk-policy PATH   The peer of admission: a policy that parses the request and accepts it
  --go-operator PATH  The peer of webhook, caches and memory: C5C3/memcached-operator
  --small             Do a twentieth of the work, to see that the benchmarks run";

const NAMES: [&str; 7] = [
    "check",
    "admission",
    "size",
    "webhook",
    "caches",
    "memory",
    "editor",
];
const PEERS: [&str; 3] = ["--kubeconform", "--sdk-policy", "--go-operator"];

#[derive(Debug, PartialEq)]
struct Plan<'a> {
    names: Vec<&'a str>,
    options: Vec<String>,
}

impl<'a> Plan<'a> {
    /// Mistakes are caught here, before minutes of building.
    fn parse(args: &[&'a str]) -> Result<Self> {
        let (mut names, mut options) = (Vec::new(), Vec::new());
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            let (flag, value) = arg.split_once('=').unzip();
            let flag = flag.unwrap_or(arg);
            if NAMES.contains(&arg) {
                names.push(arg);
            } else if arg == "--small" {
                options.push(arg.to_owned());
            } else if PEERS.contains(&flag) {
                let Some(path) = value.or_else(|| args.next()) else {
                    bail!("{flag} needs a path");
                };
                match std::fs::canonicalize(path) {
                    Ok(path) => options.push(format!("{flag}={}", path.display())),
                    Err(error) => bail!("{flag} {path}: {error}"),
                }
            } else {
                bail!("`{arg}` is neither a benchmark nor an option\n\n{USAGE}");
            }
        }
        if names.is_empty() {
            names = NAMES.into();
        }
        Ok(Self { names, options })
    }

    fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.names.contains(name))
    }
}

pub(crate) fn run(args: &[&str]) -> Result<()> {
    let plan = Plan::parse(args)?;
    let runs_operators = plan.has(&["webhook", "caches", "memory"]);
    if runs_operators {
        tools::need(tools::CONTROL_PLANE)?;
    }
    if args.iter().any(|arg| arg.starts_with("--go-operator")) {
        tools::need(&[tools::IP, tools::UNSHARE])?;
    }
    if runs_operators || plan.has(&["check"]) {
        build_binaries()?;
    }
    if plan.has(&["admission", "size"]) {
        build_policy()?;
    }
    step("Building the benchmarks");
    // With the binaries selected too, their dependencies are reused as they are.
    cargo("build --release -p memwarden -p memwarden-operator -p bench --bin bench").run()?;
    if plan.has(&["admission"]) {
        cargo("build --release --package wasm-tests --bin time-admission").run()?;
    }

    let mut editor_rows = String::new();
    if plan.has(&["editor"]) {
        web::build()?;
        editor_rows = web::bench()? + "\n";
    }
    step("Measuring");
    let measured = command(target().join("release/bench"))
        .arg(dist())
        .args(plan.names.iter().filter(|&&name| name != "editor"))
        .args(&plan.options)
        .run();
    print!("{editor_rows}");
    measured
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_everything_unless_told_otherwise() {
        assert_eq!(Plan::parse(&["--small"]).unwrap().names, NAMES);
        assert_eq!(
            Plan::parse(&["--kubeconform", "/", "check", "--sdk-policy=/"]).unwrap(),
            Plan {
                names: vec!["check"],
                options: vec!["--kubeconform=/".into(), "--sdk-policy=/".into()],
            }
        );
    }

    #[test]
    fn names_a_mistake() {
        for (args, cause) in [
            (&["chekc"][..], "`chekc` is neither"),
            (&["--go-operator"], "--go-operator needs a path"),
            (&["--kubeconform", "/no/such"], "--kubeconform /no/such: "),
        ] {
            let error = Plan::parse(args).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
