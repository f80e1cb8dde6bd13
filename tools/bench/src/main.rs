//! Measures what is in `dist/` beside its peers. `docs/benchmarks.md` gives the method.

mod caches;
mod check;
mod memory;
mod operators;
mod policy;
mod report;
mod webhook;
mod workload;

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use report::Report;

/// Set once this program runs in a network namespace of its own.
const ISOLATED: &str = "MEMWARDEN_BENCH_ISOLATED";

/// `cargo xtask bench` builds what is measured, runs this, and explains the options.
#[derive(Parser)]
struct Options {
    /// The folder with the programs and the policy to measure
    dist: PathBuf,
    benchmarks: Vec<Benchmark>,
    #[arg(long)]
    kubeconform: Option<PathBuf>,
    #[arg(long)]
    sdk_policy: Option<PathBuf>,
    #[arg(long)]
    go_operator: Option<PathBuf>,
    #[arg(long)]
    small: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    Check,
    Admission,
    Size,
    Webhook,
    Caches,
    Memory,
}

impl Options {
    fn scaled(&self, count: usize) -> usize {
        if self.small { count / 20 } else { count }
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.go_operator.is_some() && env::var_os(ISOLATED).is_none() {
        return isolate();
    }

    let mut report = Report::new(&options);
    let mut failures = 0;
    for benchmark in &options.benchmarks {
        let run = match benchmark {
            Benchmark::Check => check::run,
            Benchmark::Admission => policy::admission,
            Benchmark::Size => policy::size,
            Benchmark::Webhook => webhook::run,
            Benchmark::Caches => caches::run,
            Benchmark::Memory => memory::run,
        };
        // The testbed fails by panicking. One failure shouldn't cost the other figures.
        let outcome = std::thread::scope(|scope| scope.spawn(|| run(&options, &mut report)).join());
        if let Ok(Err(error)) = &outcome {
            eprintln!("error: {error:#}");
        }
        failures += usize::from(!matches!(outcome, Ok(Ok(()))));
    }
    print!("{report}");
    ensure!(failures == 0, "{failures} of the benchmarks failed to run");
    Ok(())
}

/// Starts over in a network namespace that has only loopback, because the Go operator's webhook
/// listens on port 9443 of every address and has no flag to change that.
fn isolate() -> Result<()> {
    let error = Command::new("unshare")
        .args(["--user", "--map-root-user", "--net"])
        .args(["sh", "-c", r#"ip link set lo up && exec "$0" "$@""#])
        .arg(env::current_exe()?)
        .args(env::args_os().skip(1))
        .env(ISOLATED, "1")
        .exec();
    Err(error).context("can't start unshare")
}
