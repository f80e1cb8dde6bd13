//! Workflow commands, which GitHub Actions shows as annotations on the changed lines.

use std::fmt::Write;

use memwarden_core::document::Span;

use super::{Run, level};
use crate::terminal::printable;

pub(crate) fn render(run: &Run) -> String {
    let mut out = String::new();
    for (file, finding) in run.findings() {
        let Span {
            line,
            column,
            end_line,
            end_column,
        } = finding.span;
        let (level, name) = (level(finding.severity), property(&file.name));
        _ = write!(out, "::{level} file={name},line={line},endLine={end_line}");
        // GitHub takes columns only for an annotation on one line.
        if line == end_line {
            _ = write!(out, ",col={column},endColumn={end_column}");
        }
        let message = data(&format!("{}\n{}", finding.message, finding.help));
        _ = writeln!(out, ",title={}::{message}", finding.rule);
    }
    for failure in &run.failures {
        _ = writeln!(
            out,
            "::error file={}::{}",
            property(&failure.file),
            data(&failure.message)
        );
    }
    out
}

/// A raw line break would let a manifest start a workflow command of its own.
fn data(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
    .into_owned()
}

fn property(path: &str) -> String {
    data(path.strip_prefix("./").unwrap_or(path))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
