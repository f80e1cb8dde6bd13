//! Findings for people, laid out as rustc does.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};
use memwarden_core::Severity;
use memwarden_core::document::{Checked, Diagnostic, Span};
use rayon::prelude::*;

use super::{Examined, Run};
use crate::terminal::{Stream, count, printable};

/// A longer line, such as minified JSON, is cut to this many bytes on each side of the mark's start.
const MAX_CONTEXT: usize = 400;

pub(crate) fn findings(run: &Run, stream: Stream) -> String {
    let renderer = stream.renderer();
    let results: Vec<_> = run.results().collect();
    let texts = results.into_par_iter().flat_map_iter(|(file, result)| {
        let renderer = &renderer;
        result
            .findings
            .iter()
            .map(move |finding| renderer.render(&[group(file, result, finding)]) + "\n\n")
    });
    texts.collect()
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
    let resources = run.results().filter(|(_, result)| result.kind.is_some());
    format!(
        "Checked {} in {}{}: {verdict}.\n",
        count(resources.count(), "resource"),
        count(run.files.len(), "file"),
        run.skipped_clause(),
    )
}

fn group<'a>(file: &'a Examined, result: &Checked, finding: &'a Diagnostic) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = level.primary_title(printable(&finding.message));
    let mut group = Group::with_title(title.id(finding.rule));

    let Span { line, column, .. } = finding.span;
    let name = printable(&file.name);
    let excerpt =
        quotable(&file.text, result).map(|bounds| Excerpt::of(&file.text, bounds, &finding.range));
    // A snippet works out its own column, which is right only if it has the start of the line.
    let name = if excerpt.as_ref().is_some_and(|excerpt| excerpt.starts_line) {
        Some(name)
    } else {
        group = group.element(Origin::path(name).line(line).char_column(column));
        None
    };
    if let Some(Excerpt { text, mark, .. }) = excerpt {
        let snippet = Snippet::source(text).path(name).line_start(line);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(mark)));
    }

    group = group.element(Level::HELP.message(printable(&finding.help)));
    group.elements(finding.fixes.iter().map(|fix| {
        let label = if fix.safe { "fix" } else { "option" };
        Level::HELP.with_name(label).message(printable(&fix.title))
    }))
}

/// The part of a file that may be shown for a result. Output ends up in the logs of CI, so that is
/// nothing of a broken Secret, nor of what shares a line with the resource in a minified list.
fn quotable(text: &str, result: &Checked) -> Option<Range<usize>> {
    let own = &text[result.range.clone()];
    let is_secret = || {
        ["kind: Secret", "\"Secret\"", "'Secret'"]
            .iter()
            .any(|mark| own.contains(mark))
    };
    match result.kind {
        None if is_secret() => None,
        Some(_) if result.line == result.end_line => Some(result.range.clone()),
        _ => Some(0..text.len()),
    }
}

/// The line on which a range starts, and the part of the range that is on it.
struct Excerpt {
    text: String,
    mark: Range<usize>,
    starts_line: bool,
}

impl Excerpt {
    fn of(file: &str, bounds: Range<usize>, range: &Range<usize>) -> Self {
        const BREAKS: [char; 2] = ['\n', '\r'];
        let at = range.start;
        // Through an alias, a finding may lie outside its resource.
        let from = file
            .ceil_char_boundary(at.saturating_sub(MAX_CONTEXT))
            .max(bounds.start.min(at));
        let to = file
            .floor_char_boundary(at + MAX_CONTEXT)
            .min(bounds.end.max(range.end));
        let before = file[from..at].rsplit(BREAKS).next().unwrap_or_default();
        let rest = file[at..to].split(BREAKS).next().unwrap_or_default();
        let (marked, after) = rest.split_at(range.len().min(rest.len()));
        let above = &file[..at - before.len()];

        let [before, marked, after] =
            [before.trim_start_matches('\u{feff}'), marked, after].map(printable);
        Self {
            mark: before.len()..before.len() + marked.len(),
            text: [before, marked, after].concat(),
            starts_line: above.is_empty() || above.ends_with(BREAKS),
        }
    }
}
