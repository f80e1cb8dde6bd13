//! Runs admission on each resource of a document, and places the findings in the text.

use std::ops::Range;

use serde_json::Value;

use super::error::{Fault, FaultKind};
use super::locate::Locator;
use super::near_miss::Mistake;
use super::parse::parse;
use super::position::{Position, Span};
use super::report::{Checked, Diagnostic, Report};
use super::resources::{Resource, find};
use super::split::Document;
use super::tree::Tree;
use crate::rules::input::{DUPLICATE_KEY, INPUT_LIMIT, NEAR_MISS, YAML_SYNTAX};
use crate::{Edit, Finding, Fix, Kind, Path, Segment, Settings, Severity, admit};

impl Document<'_> {
    /// [`check`](super::check) for one document, so that a host can spread a text over threads.
    pub fn check(&self, settings: &Settings) -> Report {
        self.examine(&mut |mut object| admit(&mut object, None, settings).findings)
    }

    /// Reports what is wrong with the text, and what `judge` finds in each resource that is ours.
    pub(super) fn examine(&self, judge: &mut dyn FnMut(Value) -> Vec<Finding>) -> Report {
        let mut report = Report::default();
        match parse(self.text) {
            Ok(None) => {}
            Ok(Some(tree)) => {
                let found = find(&tree);
                report.skipped = found.skipped;
                let results = found
                    .resources
                    .iter()
                    .map(|resource| result(&tree, resource, judge));
                report.results = results.collect();
            }
            Err(fault) => {
                let whole = 0..self.text.trim_ascii_end().len();
                report.results.push(unplaced(whole, vec![of_fault(fault)]));
            }
        }
        self.place(&mut report.results);
        report
    }

    /// Turns offsets in the document into positions in the whole text. One sweep does all of them,
    /// which keeps a list of many resources on a single line linear.
    fn place(&self, results: &mut [Checked]) {
        let ranges = results.iter().flat_map(|result| {
            result
                .findings
                .iter()
                .map(|finding| &finding.range)
                .chain([&result.range])
        });
        let mut offsets: Vec<_> = ranges.flat_map(|range| [range.start, range.end]).collect();
        offsets.sort_unstable();
        let mut last = (0, self.start);
        let advance = |&offset: &usize| {
            last = (offset, last.1.after(&self.text[last.0..offset]));
            last.1
        };
        let positions: Vec<Position> = offsets.iter().map(advance).collect();
        let place = |range: &mut Range<usize>| {
            let position = |offset| positions[offsets.partition_point(|&known| known < offset)];
            let span = Span::new(position(range.start), position(range.end));
            *range = self.offset + range.start..self.offset + range.end;
            span
        };
        for result in results {
            Span {
                line: result.line,
                end_line: result.end_line,
                ..
            } = place(&mut result.range);
            for finding in &mut result.findings {
                finding.span = place(&mut finding.range);
            }
        }
    }
}

fn result(
    tree: &Tree,
    resource: &Resource,
    judge: &mut dyn FnMut(Value) -> Vec<Finding>,
) -> Checked {
    let range = tree[resource.id].span.clone();
    let object = match resource.object(tree) {
        Ok(object) => object,
        Err(fault) => {
            return Checked {
                kind: Some(resource.kind),
                ..unplaced(range, vec![of_fault(fault)])
            };
        }
    };
    let metadata = |field: &str| object["metadata"][field].as_str().map(str::to_owned);
    let (name, namespace) = (metadata("name"), metadata("namespace"));

    let mut locator = Locator::new(tree, resource.id);
    let duplicates = tree.duplicate_keys(resource.id).into_iter();
    let mut findings: Vec<_> = duplicates.map(of_fault).collect();
    if !resource.mistakes.is_empty() {
        findings.extend(
            resource
                .mistakes
                .iter()
                .map(|mistake| of_mistake(mistake, &mut locator)),
        );
    } else if Kind::of(&object).is_some() {
        findings.extend(
            judge(object)
                .into_iter()
                .map(|finding| of_finding(finding, &mut locator)),
        );
    }
    Checked {
        kind: Some(resource.kind),
        name,
        namespace,
        ..unplaced(range, findings)
    }
}

fn unplaced(range: Range<usize>, findings: Vec<Diagnostic>) -> Checked {
    let allowed = findings
        .iter()
        .all(|finding| finding.severity != Severity::Error);
    Checked {
        kind: None,
        name: None,
        namespace: None,
        allowed,
        line: 0,
        end_line: 0,
        range,
        findings,
    }
}

fn diagnostic(finding: Finding, range: Range<usize>) -> Diagnostic {
    let Finding {
        rule,
        severity,
        path,
        message,
        help,
        fixes,
        ..
    } = finding;
    Diagnostic {
        rule,
        severity,
        path,
        message,
        help,
        span: Span::default(),
        range,
        fixes,
    }
}

fn of_fault(fault: Fault) -> Diagnostic {
    let rule = match fault.kind {
        FaultKind::Syntax => &YAML_SYNTAX,
        FaultKind::DuplicateKey => &DUPLICATE_KEY,
        FaultKind::Limit => &INPUT_LIMIT,
    };
    diagnostic(
        Finding::about_text(rule, Path::default(), fault.message),
        fault.range,
    )
}

fn of_finding(finding: Finding, locator: &mut Locator) -> Diagnostic {
    let range = locator.range(&finding.path, finding.marks_key());
    diagnostic(finding, range)
}

fn of_mistake(
    Mistake {
        field,
        written,
        expected,
    }: &Mistake,
    locator: &mut Locator,
) -> Diagnostic {
    let path_to = |key: &str| Path::from_iter([Segment::Key(key.into())]);
    let key = written.as_ref().map_or(*field, |written| &written.key);
    let mut edits = vec![Edit::Set {
        path: path_to(field),
        value: expected.as_str().into(),
    }];
    let message = match written {
        _ if key != *field => {
            edits.insert(
                0,
                Edit::Rename {
                    path: path_to(key),
                    to: (*field).into(),
                },
            );
            format!("{field}: Required value: did you mean {field:?} for the key {key:?}?")
        }
        Some(written) if !written.value.is_empty() => {
            format!(
                "{field}: Invalid value: {:?}: did you mean {expected:?}?",
                written.value
            )
        }
        _ => format!("{field}: Required value: did you mean {expected:?}?"),
    };
    let title = format!("Write {field}: {expected}");
    let mut finding = Finding::about_text(&NEAR_MISS, path_to(field), message);
    finding.help(format!(
        "{title}, or the API server won't know the resource."
    ));
    // Offered, not applied: the object might be someone else's after all.
    finding.fixes.push(Fix {
        title,
        safe: false,
        edits,
    });
    diagnostic(finding, locator.range(&path_to(key), key != *field))
}
