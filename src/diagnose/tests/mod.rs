//! The corners that a test cluster can't stage quickly: time, flapping states and odd content.

mod guide;
mod pods;
mod secrets;
mod survey;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Diagnosis;
use crate::{Cache, Settings};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// The time this many seconds from now.
fn at(seconds: i64) -> String {
    (NOW + SignedDuration::from_secs(seconds)).to_string()
}

fn resource(spec: Value) -> Value {
    json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": "cache", "namespace": "shop", "uid": "1"},
        "spec": spec,
    })
}

fn cache(spec: Value) -> Cache {
    Cache::new(&resource(spec), &Settings::default())
}

fn reasons(diagnosis: &Diagnosis) -> Vec<&'static str> {
    diagnosis
        .problems
        .iter()
        .map(|problem| problem.reason.as_str())
        .collect()
}
