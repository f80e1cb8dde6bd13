//! `dist/memwarden.tgz` in Node, against the native core.

mod cases;

use std::io::Write;
use std::process::{Command, Stdio};

use memwarden_core::{Settings, admit, document};
use serde_json::{Value, json};
use wasm_tests::in_checkout;

/// Answers each `[text, settings]` on standard input with what the package makes of it. `marked`
/// is what JavaScript finds between each finding's positions.
const DRIVER: &str = r#"
import { json } from "node:stream/consumers";
import { applyDefaults, check, fix, init, render } from "./package/index.js";

await init();
const answers = (await json(process.stdin)).map(([text, settings]) => {
  const lines = text.split(/(?<=\n)/);
  const offset = (line, column) => lines.slice(0, line - 1).join("").length + column - 1;
  const report = check(text, settings);
  return {
    report,
    defaulted: applyDefaults(text).objects,
    rendered: render(text, settings).objects,
    fixed: fix(text, settings),
    marked: report.results
      .flatMap((result) => result.findings)
      .map((at) => text.slice(offset(at.line, at.column), offset(at.endLine, at.endColumn))),
  };
});
console.log(JSON.stringify(answers));
"#;

/// Two, three and four bytes of UTF-8; one, one and two units of UTF-16.
const NON_ASCII: &str = "é日🦀";

fn ask_package(questions: &[(String, Value)]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let unpacked = Command::new("tar")
        .arg("-xzf")
        .arg(in_checkout("dist/memwarden.tgz"))
        .current_dir(&folder)
        .status()
        .unwrap();
    assert!(unpacked.success(), "`cargo xtask test` builds the package");

    let mut node = Command::new("node")
        .args(["--input-type=module", "--eval", DRIVER])
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node is needed; `cargo xtask setup` says how to get it");
    let input = serde_json::to_vec(questions).unwrap();
    node.stdin.take().unwrap().write_all(&input).unwrap();
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success(), "the package failed");
    let answers: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), questions.len());
    answers
}

fn ask_core(text: &str, settings: &Settings) -> Value {
    let report = document::check(text, settings);
    let findings = report.results.iter().flat_map(|result| &result.findings);
    let marked: Vec<_> = findings.map(|at| &text[at.range.clone()]).collect();
    json!({
        "report": report,
        "defaulted": document::apply_defaults(text).objects,
        "rendered": document::render(text, settings).objects,
        "fixed": document::fix(text, settings),
        "marked": marked,
    })
}

/// The object as block YAML, and on one line with non-ASCII text ahead of its name and its spec.
fn spellings(object: &Value) -> [String; 2] {
    let block = format!("# {NON_ASCII}\n{}", document::to_yaml(object));
    let mut annotated = object.clone();
    annotated["metadata"]["annotations"] = json!({"note": NON_ASCII});
    [block, annotated.to_string()]
}

#[test]
fn the_package_agrees_with_the_core_on_every_case() {
    let strict = json!({"guardrails": {"requireTls": true, "maxReplicas": 2}});
    let cases = cases::all();
    let (mut subjects, mut questions) = (Vec::new(), Vec::new());
    for case in &cases {
        for text in spellings(&case.object) {
            for settings in [&Value::Null, &strict] {
                subjects.push(case);
                questions.push((text.clone(), settings.clone()));
            }
        }
    }

    let answers = ask_package(&questions);
    for ((case, (text, settings)), answer) in subjects.iter().zip(&questions).zip(&answers) {
        let settings = Settings::from_value(settings).unwrap();
        assert_eq!(*answer, ask_core(text, &settings), "{}", case.name);

        let admitted = admit(&mut case.object.clone(), None, &settings).allowed();
        let allowed = &answer["report"]["results"][0]["allowed"];
        assert_eq!(*allowed, admitted, "{}", case.name);
    }
}

#[test]
fn columns_count_utf16_units() {
    let text = format!(
        "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata: {{name: cache}}\n\
         spec: {{podAnnotations: {{note: {NON_ASCII}}}, replicas: 99}}\n"
    );
    let answer = &ask_package(&[(text, Value::Null)])[0];
    let finding = &answer["report"]["results"][0]["findings"][0];
    assert_eq!([&finding["line"], &finding["column"]], [4, 48]);
    assert_eq!(answer["marked"], json!(["99"]));
}
