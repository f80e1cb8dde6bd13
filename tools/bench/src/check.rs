//! `memwarden check` beside kubeconform.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use memwarden_core::{VERSION, crds};
use serde_json::Value;
use testbed::{Output, scratch_dir};

use crate::Options;
use crate::report::{Figure, Report, Target};
use crate::workload::Shape;

const RUNS: usize = 5;

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let count = options.scaled(10_000);
    let schemas = write_schema()?;
    if let Some(kubeconform) = &options.kubeconform {
        report.note_output("kubeconform ", Command::new(kubeconform).arg("-v"));
    }

    let mut compare = |layout: &str, input: &Path| -> Result<f64> {
        let ours = time_memwarden(options, input, count)?;
        let peer = options.kubeconform.as_ref();
        let peer = peer.map(|program| time_kubeconform(program, &schemas, input, count));
        let (peer, unit) = (peer.transpose()?, "ms");
        report.add(
            &format!("`check`, {count} documents in {layout}"),
            Figure { ours, peer, unit },
            Target::PeerTimesAtMost(0.2),
        );
        Ok(ours)
    };
    let one_file = compare("one file", &write_file(count)?)?;
    compare("a file each", &write_files(count)?)?;

    let tenfold = time_memwarden(options, &write_file(10 * count)?, 10 * count)?;
    report.add(
        &format!("`check`, {} documents against {count}", 10 * count),
        Figure::new([tenfold / one_file], "×"),
        // Ten would be exactly linear.
        Target::AtMost(12.0),
    );
    Ok(())
}

fn time_memwarden(options: &Options, input: &Path, count: usize) -> Result<f64> {
    let check = || {
        let mut command = Command::new(options.dist.join("memwarden"));
        command.args(["check", "--deny-warnings"]).arg(input);
        command
    };
    let json = Output::of(check().args(["--output", "json"])).json();
    let results = json["results"].as_array().map(Vec::len);
    ensure!(results == Some(count), "memwarden checked {results:?}");
    Ok(median_milliseconds(&mut check()))
}

fn time_kubeconform(program: &Path, schemas: &Path, input: &Path, count: usize) -> Result<f64> {
    // With a location given, kubeconform doesn't look for schemas on the internet.
    let mut command = Command::new(program);
    command
        .args(["-strict", "-summary", "-schema-location"])
        .arg(schemas.join("{{ .ResourceKind }}.json"))
        .arg(input);
    let output = Output::of(&mut command);
    let all_valid = output.stdout.contains(&format!("Valid: {count},"));
    ensure!(all_valid, "kubeconform: {output}");
    Ok(median_milliseconds(&mut command))
}

fn median_milliseconds(command: &mut Command) -> f64 {
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        Output::of(command).assert_success();
        start.elapsed()
    });
    times.sort();
    times[RUNS / 2].as_secs_f64() * 1e3
}

fn write_file(count: usize) -> Result<PathBuf> {
    let documents: Vec<String> = (0..count).map(|n| Shape::mixed(n).yaml(n)).collect();
    let file = scratch_dir().join("caches.yaml");
    fs::write(&file, documents.join("---\n"))?;
    Ok(file)
}

fn write_files(count: usize) -> Result<PathBuf> {
    let folder = scratch_dir();
    for n in 0..count {
        fs::write(folder.join(format!("{n}.yaml")), Shape::mixed(n).yaml(n))?;
    }
    Ok(folder)
}

/// The CRD's schema, closed to unknown fields as kubeconform's own converter makes it.
fn write_schema() -> Result<PathBuf> {
    let crds = crds();
    let mut schema = crds
        .iter()
        .filter(|crd| crd["spec"]["names"]["kind"] == "Memcached")
        .filter_map(|crd| crd["spec"]["versions"].as_array())
        .flatten()
        .find(|version| version["name"] == VERSION)
        .context("the CRD lacks the stored version")?["schema"]["openAPIV3Schema"]
        .clone();
    close(&mut schema["properties"]["spec"]);
    let folder = scratch_dir();
    fs::write(folder.join("memcached.json"), schema.to_string())?;
    Ok(folder)
}

fn close(schema: &mut Value) {
    if let Some(items) = schema.get_mut("items") {
        close(items);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(close);
        schema["additionalProperties"] = false.into();
    }
}
