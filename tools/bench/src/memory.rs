//! An operator's peak memory, with its caches alone and in a cluster full of other things.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use memwarden_core::{ChildKind, GROUP, VERSION};
use serde_json::{Value, json};
use testbed::{Api, Authority, Cluster, eventually_within};

use crate::Options;
use crate::operators::{
    Children, NAMESPACE, Operator, PATIENCE, child, collection, create_all, operators,
};
use crate::report::{Figure, Report, Target, proc_mebibytes};
use crate::workload::{Shape, applied};

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let count = options.scaled(100);
    let caches: Vec<Value> = (0..count).map(|n| Shape::mixed(n).defaulted(n)).collect();
    let cluster = Cluster::builder().service_monitor_crd().start();
    let api = cluster.within(NAMESPACE);
    for cache in &caches {
        add_secret_and_pods(&api, cache)?;
    }

    let mut compare = |place: &str, target| -> Result<f64> {
        let peaks = operators(options).map(|operator| peak(&operator, &cluster, &caches, report));
        let figure = Figure::new(peaks.collect::<Result<Vec<_>>>()?, "MiB");
        let ours = figure.ours;
        let work = format!("Peak memory, {count} caches in {place} cluster");
        report.add(&work, figure, Target::PeerTimesAtMost(target));
        Ok(ours)
    };
    let empty = compare("an empty", 1.0 / 3.0)?;
    crowd(&cluster, options);
    let crowded = compare("a crowded", 0.1)?;

    for (work, mebibytes, most) in [
        ("Peak memory in the crowded cluster", crowded, 30.0),
        ("Memory that the crowd adds", crowded - empty, 5.0),
    ] {
        report.add(work, Figure::new([mebibytes], "MiB"), Target::AtMost(most));
    }
    Ok(())
}

/// The most that the operator has resident from its start until the caches are in order.
fn peak(op: &Operator, cluster: &Cluster, caches: &[Value], report: &mut Report) -> Result<f64> {
    let api = cluster.within(NAMESPACE);
    create_all(&api, 0..caches.len(), |n| caches[n].clone());
    let running = op.start(cluster, report);
    Children::of(caches).wait(&api)?;
    eventually_within(PATIENCE, "a status on every cache", || {
        let stored = api.list("Memcached", "");
        stored.iter().all(|cache| cache["status"].is_object())
    });
    // Long enough for whatever an operator does periodically.
    thread::sleep(Duration::from_secs(10));
    let status = format!("/proc/{}/status", running.process.pid());
    let peak = proc_mebibytes(&status, "VmHWM");
    let peak = peak.with_context(|| format!("the operator ended:\n{}", running.process.logs()))?;
    drop(running);

    // There is no garbage collector, since no controller manager runs.
    let resources = format!("/apis/{GROUP}/{VERSION}/namespaces/{NAMESPACE}/memcacheds");
    let children = ChildKind::ALL.iter().copied().map(collection);
    for path in children.chain([resources]) {
        let answer = api.request("DELETE", &path, None);
        ensure!(answer.success(), "can't delete {path}: {}", answer.body);
    }
    Ok(peak)
}

/// What a cache has besides its children.
fn add_secret_and_pods(api: &Api, cache: &Value) -> Result<()> {
    let name = cache["metadata"]["name"].as_str().unwrap_or_default();
    if cache["spec"]["security"]["tls"].is_object() {
        let identity = Authority::shared().issue(&[name]);
        api.create(&applied(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name},
            "stringData": {"tls.crt": identity.cert, "tls.key": identity.key},
        })));
    }

    let deployment = child(cache, ChildKind::Deployment).context("a cache has errors")?;
    let replicas = deployment["spec"]["replicas"].as_u64();
    let replicas = replicas.or(cache["spec"]["autoscaling"]["minReplicas"].as_u64());
    let mut pod = deployment["spec"]["template"].clone();
    let (hash, replica_set) = ("5d8c7b9f64", format!("{name}-5d8c7b9f64"));
    pod["apiVersion"] = "v1".into();
    pod["kind"] = "Pod".into();
    pod["metadata"]["generateName"] = format!("{replica_set}-").into();
    pod["metadata"]["labels"]["pod-template-hash"] = hash.into();
    pod["metadata"]["ownerReferences"] = json!([{
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": replica_set,
        "uid": replica_set,
        "controller": true,
    }]);
    for _ in 0..replicas.unwrap_or(1) {
        api.create(&pod);
    }
    Ok(())
}

fn crowd(api: &Api, options: &Options) {
    eprintln!("Filling the cluster");
    let tenant = |n: usize| format!("tenant-{n}");
    let secret = |namespace: &str, n: usize, bytes: usize| {
        applied(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": format!("unrelated-{n}"), "namespace": namespace},
            "data": {"blob": BASE64_STANDARD.encode(vec![n as u8; bytes])},
        }))
    };
    let numbers = |count| 0..options.scaled(count);

    create_all(
        api,
        numbers(10_000),
        |n| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": tenant(n)}}),
    );
    create_all(api, numbers(10_000), |n| secret(&tenant(n), n, 10_000));
    // Beside the caches, where an operator that reads only their namespace meets them too.
    create_all(api, numbers(500), |n| secret(NAMESPACE, n, 150_000));
    create_all(api, numbers(5_000), |n| {
        let labels = json!({"app": "web"});
        applied(json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web", "namespace": tenant(n), "labels": labels},
            "spec": {
                "selector": {"matchLabels": labels},
                "template": {
                    "metadata": {"labels": labels},
                    "spec": {"containers": [{"name": "web", "image": "nginx:1.29"}]},
                },
            },
        }))
    });
}
