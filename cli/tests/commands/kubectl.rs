//! The real kubectl is the judge of what YAML means. It runs with `--local`, and needs no cluster.

use std::process::Command;

use fastrand::Rng;
use memwarden_core::document::{read, to_yaml};
use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, manifest};

fn spec_for_kubectl(text: &str) -> Value {
    let sandbox = Sandbox::new().with("kubeconfig", "");
    let mut kubectl = Command::new(testbed::tool("kubectl"));
    kubectl.args([
        "label",
        "--local",
        "--filename=-",
        "--output=json",
        "seen=true",
    ]);
    kubectl.env("KUBECONFIG", sandbox.path("kubeconfig"));
    Outcome::of(&mut kubectl, text).exits(0).json()["spec"].take()
}

fn words(count: usize, parts: &[&str]) -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    let word = |_| {
        (0..rng.u8(1..6))
            .map(|_| parts[rng.usize(..parts.len())])
            .collect()
    };
    (0..count).map(word).collect()
}

#[test]
fn scalars_and_merges_mean_the_same() {
    let numbers = [
        "0", "0", "1", "7", "8", "99999", "+", "-", ".", "_", "e", "E", "x", "o", "b", "F", ":1",
    ];
    let others =
        "y Y yes yEs NO on Off ~ null NULL nul True .inF inf 2024-01-01 9223372036854775807 = <<";
    let written = [
        "!!str 1",
        "!!int '3'",
        "!!float 3",
        "! 1",
        "!mine 1",
        "!!binary aGk=",
        "'1'",
        "|+\n  a\n",
        ">-\n  a\n  b",
        "{on: a, 0x10: b, 1.0: c, 1.5: d}",
        "&base {a: 1, b: 1}",
        "{<<: *base, a: 2}",
        "{a: 2, <<: *base}",
        "{<<: [{a: 3}, *base]}",
        "{'<<': 1}",
    ];
    let mut items = words(4000, &numbers);
    items.retain(|word| word != "-");
    items.extend(others.split(' ').chain(written).map(String::from));
    let text = manifest(
        "cache",
        &items
            .iter()
            .map(|item| format!("\n- {item}"))
            .collect::<String>(),
    );

    let (ours, theirs) = (
        read(&text).unwrap().remove(0)["spec"].take(),
        spec_for_kubectl(&text),
    );
    for (index, item) in items.iter().enumerate() {
        // JSON has one type of number, so a float beyond 2^63 may be printed without a fraction.
        let is_huge = ours[index]
            .as_f64()
            .is_some_and(|number| number.abs() > i64::MAX as f64);
        let same = ours[index] == theirs[index]
            || is_huge && ours[index].as_f64() == theirs[index].as_f64();
        assert!(
            same,
            "{item}: {} for us, {} for kubectl",
            ours[index], theirs[index]
        );
    }
}

#[test]
fn printed_yaml_means_the_same() {
    let parts = [
        "a", "a", "y", "no", "0", "1", "e", ".", "-", "--", "_", ":", " ", "#", "\n", "\t", "\r",
        "'", "\"", "\\", "[", "}", ",", "?", "&", "*", "!", "|", ">", "%", "@", "`", "~", "<<",
        "=", "é", "😀", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\x7f", "\0",
    ];
    let mut texts = words(4000, &parts);
    texts.push("k".repeat(2000));
    let spec: Value = texts
        .iter()
        .map(|text| json!([text, {text: text}]))
        .collect();
    let mut object = read(&manifest("cache", "{}")).unwrap().remove(0);
    object["spec"] = spec.clone();

    let yaml = to_yaml(&object);
    assert_eq!(read(&yaml), Ok(vec![object]));
    let theirs = spec_for_kubectl(&yaml);
    for index in 0..texts.len() {
        assert_eq!(theirs[index], spec[index]);
    }
}
