//! How long an operator takes over many new caches, and how many requests it makes.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;
use testbed::Cluster;

use crate::Options;
use crate::operators::{Children, NAMESPACE, Operator, PATIENCE, USER, create_all, operators};
use crate::report::{Figure, Report, Target};
use crate::workload::Shape;

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let count = options.scaled(500);
    for shape in [Shape::Minimal, Shape::Typical] {
        let caches: Vec<Value> = (0..=count).map(|n| shape.defaulted(n)).collect();
        let (seconds, requests): (Vec<f64>, Vec<f64>) = operators(options)
            .map(|operator| measure(&operator, &caches, report))
            .collect::<Result<_>>()?;
        for (what, figure) in [
            ("until all children exist", Figure::new(seconds, "s")),
            ("load on the API server", Figure::new(requests, "requests")),
        ] {
            let work = format!("{count} new {} caches, {what}", shape.name());
            report.add(&work, figure, Target::PeerTimesAtMost(0.5));
        }
    }
    Ok(())
}

/// The first cache isn't measured. It shows that the operator has finished starting.
fn measure(operator: &Operator, caches: &[Value], report: &mut Report) -> Result<(f64, f64)> {
    let cluster = Cluster::builder().service_monitor_crd().audit().start();
    let api = cluster.within(NAMESPACE);
    let _running = operator.start(&cluster, report);
    api.create(&caches[0]);
    Children::of(&caches[..1]).wait(&api)?;
    let before = requests_once_quiet(&cluster)?;

    let children = Children::of(caches);
    let start = Instant::now();
    create_all(&api, 1..caches.len(), |n| caches[n].clone());
    children.wait(&api)?;
    let seconds = start.elapsed().as_secs_f64();
    Ok((seconds, (requests_once_quiet(&cluster)? - before) as f64))
}

/// Counts the operator's requests after it has stopped writing, so that it gains nothing by
/// putting off statuses and events.
fn requests_once_quiet(cluster: &Cluster) -> Result<usize> {
    let start = Instant::now();
    let mut earlier_writes = None;
    loop {
        let requests = cluster.audit(USER);
        let writes = requests.iter().filter(|request| request.is_write()).count();
        if earlier_writes.replace(writes) == Some(writes) {
            return Ok(requests.len());
        }
        ensure!(start.elapsed() < PATIENCE, "the operator keeps writing");
        thread::sleep(Duration::from_secs(2));
    }
}
