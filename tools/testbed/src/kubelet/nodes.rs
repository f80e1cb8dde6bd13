//! Nodes, their leases and their conditions.

use std::sync::Weak;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{Shared, now};
use crate::Api;
use crate::api::{items, text};

const HEARTBEAT: Duration = Duration::from_secs(1);

const HEALTHY: [(&str, &str); 4] = [
    ("MemoryPressure", "False"),
    ("DiskPressure", "False"),
    ("PIDPressure", "False"),
    ("Ready", "True"),
];

pub(super) fn new(name: &str, port: u16) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"},
        },
        "status": {
            "capacity": {"cpu": "64", "memory": "256Gi", "pods": "500"},
            "allocatable": {"cpu": "64", "memory": "256Gi", "pods": "500"},
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "conditions": HEALTHY.map(|(type_, status)| condition(type_, status)),
        },
    })
}

pub(super) fn condition(type_: &str, status: &str) -> Value {
    json!({
        "type": type_,
        "status": status,
        "reason": "Reported",
        "message": "reported by the testbed",
        "lastHeartbeatTime": now(),
        "lastTransitionTime": now(),
    })
}

pub(super) fn report(api: &Api, node: &str, conditions: &[Value]) -> Result<()> {
    let patch = json!({"status": {"conditions": conditions}});
    let path = format!("/api/v1/nodes/{node}/status");
    let answer = api.send(
        "PATCH",
        &path,
        "application/strategic-merge-patch+json",
        Some(&patch),
    )?;
    ensure!(answer.success(), "{}", answer.body);
    Ok(())
}

pub(super) fn keep_alive(shared: Weak<Shared>) {
    thread::spawn(move || {
        loop {
            match shared.upgrade() {
                // A test may have stopped the API server; the next beat tries again.
                Some(shared) => drop(beat(&shared)),
                None => return,
            }
            thread::sleep(HEARTBEAT);
        }
    });
}

fn beat(shared: &Shared) -> Result<()> {
    let nodes = shared.api.send(
        "GET",
        "/api/v1/nodes?resourceVersion=0",
        "application/json",
        None,
    )?;
    let nodes: Value = serde_json::from_str(&nodes.body)?;
    for node in items(&nodes["items"]) {
        let name = text(&node["metadata"]["name"]);
        if !shared.runs_on(name) {
            continue;
        }
        renew_lease(&shared.api, name)?;
        let lapsed: Vec<_> = HEALTHY
            .into_iter()
            .filter(|(type_, _)| crate::condition(node, type_)["status"] == "Unknown")
            .map(|(type_, status)| condition(type_, status))
            .collect();
        if !lapsed.is_empty() {
            report(&shared.api, name, &lapsed)?;
        }
    }
    Ok(())
}

fn renew_lease(api: &Api, node: &str) -> Result<()> {
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": node},
        "spec": {
            "holderIdentity": node,
            "leaseDurationSeconds": 40,
            "renewTime": format!("{:.6}", Timestamp::now()),
        },
    });
    let leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
    let path = format!("{leases}/{node}?fieldManager=kubelet");
    api.send("PATCH", &path, "application/apply-patch+yaml", Some(&lease))
        .map(drop)
}
