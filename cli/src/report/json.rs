//! The core's report, with the file of each result.

use memwarden_core::document::Checked;
use serde::Serialize;

use super::Run;
use crate::input::Failure;

#[derive(Serialize)]
struct Report<'a> {
    results: Vec<InFile<'a>>,
    skipped: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unexamined: &'a [Failure],
}

#[derive(Serialize)]
struct InFile<'a> {
    file: &'a str,
    #[serde(flatten)]
    result: &'a Checked,
}

pub(crate) fn render(run: &Run) -> serde_json::Result<String> {
    let results = run
        .results()
        .map(|(file, result)| InFile {
            file: &file.name,
            result,
        })
        .collect();
    let report = Report {
        results,
        skipped: run.skipped(),
        unexamined: &run.failures,
    };
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
