//! SARIF 2.1.0, which code scanning services and editors read.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};

use memwarden_core::Rule;
use memwarden_core::document::Diagnostic;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Run, level};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(crate) fn render(run: &Run) -> String {
    let used: BTreeSet<_> = run.findings().map(|(_, finding)| finding.rule).collect();
    let rules = memwarden_core::rules().filter(|rule| used.contains(rule.id));
    let results = run
        .findings()
        .map(|(file, finding)| result(&file.name, finding));
    let notifications = run.failures.iter().map(|failure| {
        json!({
            "level": "error",
            "message": {"text": failure.message},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&failure.file)}}}],
        })
    });
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "memwarden",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.map(descriptor).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": run.failures.is_empty(),
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "columnKind": "utf16CodeUnits",
        }],
    });
    // Inside the macro they would be copied.
    log["runs"][0]["results"] = results.collect();
    format!("{log:#}\n")
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(file: &str, finding: &Diagnostic) -> Value {
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": {"text": format!("{}\n{}", finding.message, finding.help)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(file)},
            "region": {
                "startLine": finding.span.line,
                "startColumn": finding.span.column,
                "endLine": finding.span.end_line,
                "endColumn": finding.span.end_column,
            },
        }}],
    })
}

fn uri(file: &str) -> String {
    let slashed = file.replace(MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(
        slashed.trim_start_matches("./").trim_start_matches('/'),
        ESCAPED,
    );
    if Path::new(file).is_absolute() {
        format!("file:///{path}")
    } else {
        path.to_string()
    }
}
