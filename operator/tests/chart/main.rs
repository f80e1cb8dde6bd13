//! The Helm chart: what it renders, and what the real API server makes of that.

mod generated;
mod installed;
mod rendered;

use serde_json::{Value, json};
use testbed::Chart;

/// The chart without its CRDs, which are most of its bulk.
fn chart(values: Value) -> Chart {
    Chart::new()
        .values(json!({"crds": {"install": false}}))
        .values(values)
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects
        .iter()
        .filter(|object| object["kind"] == kind)
        .collect()
}

#[track_caller]
fn only<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    match of_kind(objects, kind)[..] {
        [object] => object,
        ref found => panic!("expected one {kind}, and found {}", found.len()),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
