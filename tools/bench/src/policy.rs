//! The Kubewarden policy's speed and size.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use testbed::Output;

use crate::Options;
use crate::report::{Figure, Report, Target};
use crate::workload::{Shape, admission_request};

pub(crate) fn admission(options: &Options, report: &mut Report) -> Result<()> {
    let mut timer = Command::new(env::current_exe()?.with_file_name("time-admission"));
    timer
        .arg(options.scaled(5_000).to_string())
        .arg(options.dist.join("policy.wasm"))
        .args(&options.sdk_policy);
    for shape in Shape::ALL {
        let request = admission_request(shape.object(0)).to_string();
        let output = Output::with_stdin(&mut timer, &request).assert_success();
        let medians: Result<Vec<f64>, _> = output.stdout.lines().map(str::parse).collect();
        report.add(
            &format!("Admission in a fresh wasm instance, {}", shape.name()),
            Figure::new(medians?, "µs"),
            Target::PeerTimesAtMost(2.0),
        );
    }
    Ok(())
}

pub(crate) fn size(options: &Options, report: &mut Report) -> Result<()> {
    let module = fs::metadata(options.dist.join("policy.wasm")).context("can't find the policy")?;
    report.add(
        "Size of `policy.wasm`",
        Figure::new([module.len() as f64 / 1e3], "kB"),
        Target::AtMost(600.0),
    );
    Ok(())
}
