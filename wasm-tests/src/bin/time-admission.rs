//! Times admissions in fresh instances, for `cargo xtask bench`. It is a program of its own so that
//! wasmtime stays out of the other benchmarks' build.
//!
//! `time-admission ROUNDS MODULE... < REQUEST` prints each module's median in microseconds.

use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wasm_tests::{Policy, payload};

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let rounds = args.next().and_then(|rounds| rounds.parse().ok());
    let rounds: usize = rounds
        .filter(|&rounds| rounds > 0)
        .context("usage: time-admission ROUNDS MODULE... < REQUEST")?;
    let request: Value = serde_json::from_reader(io::stdin()).context("can't read the request")?;
    let settings = json!({});

    let mut modules = Vec::new();
    for path in args {
        let policy = Policy::load(Path::new(&path))?;
        let response = policy.validate(&request, &settings)?;
        ensure!(response.accepted, "{path} refuses: {:?}", response.message);
        modules.push((policy, Vec::with_capacity(rounds)));
    }

    // The modules take turns, so that a change in the machine's load hits them alike.
    let payload = payload(&request, &settings);
    for _ in 0..rounds {
        for (policy, times) in &mut modules {
            let start = Instant::now();
            policy.call("validate", &payload)?;
            times.push(start.elapsed());
        }
    }
    for (_, mut times) in modules {
        times.sort();
        println!("{:.1}", times[rounds / 2].as_secs_f64() * 1e6);
    }
    Ok(())
}
