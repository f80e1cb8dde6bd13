//! Findings for people, laid out as rustc does.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use memwarden_core::Severity;
use memwarden_core::document::Diagnostic;
use rayon::prelude::*;

use super::{Examined, Run};
use crate::terminal::{Stream, count, printable};

/// A longer line, such as minified JSON, is cut to this many bytes on each side of the mark's start.
const MAX_CONTEXT: usize = 400;

pub(crate) fn findings(run: &Run, stream: Stream) -> String {
    let renderer = stream.renderer();
    let findings: Vec<_> = run.findings().collect();
    findings
        .into_par_iter()
        .map(|(file, finding)| render(&renderer, file, finding) + "\n\n")
        .collect()
}

/// One line that counts everything. It is empty if there was nothing to count.
pub(crate) fn summary(run: &Run) -> String {
    if run.results().next().is_none() {
        return String::new();
    }
    let findings = || run.findings().map(|(_, finding)| finding);
    let errors = findings()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    let warnings = findings().count() - errors;
    let verdict = match (errors, warnings) {
        (0, 0) => "no findings".to_owned(),
        _ => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    };
    format!(
        "Checked {} in {}{}: {verdict}.\n",
        count(
            run.results()
                .filter(|(_, result)| result.kind.is_some())
                .count(),
            "resource"
        ),
        count(run.files.len(), "file"),
        run.skipped_clause(),
    )
}

fn render(renderer: &Renderer, file: &Examined, finding: &Diagnostic) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group = Group::with_title(
        level
            .primary_title(printable(&finding.message))
            .id(finding.rule),
    );

    let Excerpt {
        line,
        mark,
        from_line_start,
    } = Excerpt::of(&file.text, &finding.range);
    let snippet = Snippet::source(line)
        .line_start(finding.span.line)
        .annotation(AnnotationKind::Primary.span(mark));
    let name = printable(&file.name);
    group = if from_line_start {
        group.element(snippet.path(name))
    } else {
        let origin = Origin::path(name)
            .line(finding.span.line)
            .char_column(finding.span.column);
        group.element(origin).element(snippet)
    };

    group = group.element(Level::HELP.message(printable(&finding.help)));
    for fix in &finding.fixes {
        let label = if fix.safe { "fix" } else { "option" };
        group = group.element(Level::HELP.with_name(label).message(printable(&fix.title)));
    }
    renderer.render(&[group])
}

/// The line on which a range starts, and the part of the range that is on it.
struct Excerpt {
    line: String,
    mark: Range<usize>,
    from_line_start: bool,
}

impl Excerpt {
    fn of(text: &str, range: &Range<usize>) -> Self {
        let from = text.ceil_char_boundary(range.start.saturating_sub(MAX_CONTEXT));
        let to = text.floor_char_boundary(range.start + MAX_CONTEXT);
        let before = text[from..range.start]
            .rsplit(['\n', '\r'])
            .next()
            .unwrap_or_default();
        let rest = text[range.start..to]
            .split(['\n', '\r'])
            .next()
            .unwrap_or_default();
        let (marked, after) = rest.split_at(range.len().min(rest.len()));
        let from_line_start = from == 0 || before.len() < range.start - from;

        let [before, marked, after] =
            [before.trim_start_matches('\u{feff}'), marked, after].map(printable);
        let mark = before.len()..before.len() + marked.len();
        Self {
            line: [before, marked, after].concat(),
            mark,
            from_line_start,
        }
    }
}
