//! Words a parser's error. The parser notices a symptom, often lines after the cause, so the usual
//! causes are looked for first.

use granit_parser::{ErrorKind, ScanError};

use super::error::{Fault, FaultKind};
use super::limits::MAX_DEPTH;
use super::position::{line_end, line_start};

pub(super) const TEMPLATE: &str = "a template's {{ }} is not YAML: check the rendered output";

/// What a line begins with when it came from somewhere else.
const FOREIGN_LINES: [(&str, &str); 5] = [
    ("<<<<<<< ", "the text has an unresolved merge conflict"),
    ("```", "a Markdown fence is not YAML: remove the line"),
    ("{{", TEMPLATE),
    ("//", "JSON has no comments, and those of YAML start with #"),
    ("/*", "JSON has no comments, and those of YAML start with #"),
];

pub(super) fn too_deep(at: usize) -> Fault {
    let message = format!("values are nested deeper than the limit of {MAX_DEPTH} levels");
    Fault::new(FaultKind::Limit, message, at..at)
}

pub(super) fn syntax_fault(text: &str, error: &ScanError) -> Fault {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    // At the end of a document, point at its last line and not at the next document.
    let at = at.min(text.trim_ascii_end().len());
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(at);
    }
    let (at, message) = match usual_cause(text, at) {
        Some((at, message)) => (at, message.to_owned()),
        None => (at, reworded(error)),
    };
    Fault::new(FaultKind::Syntax, message, at..at)
}

/// Looks at the first line, the line of the error, and the one above that.
fn usual_cause(text: &str, at: usize) -> Option<(usize, &'static str)> {
    let here = line_start(text, at);
    let above = line_start(text, text[..here].trim_ascii_end().len());
    [0, above, here].into_iter().find_map(|start| {
        let line = &text[start..line_end(text, start)];
        let content = line.trim_ascii_start();
        let indent = line.len() - content.len();
        if let Some((_, message)) = FOREIGN_LINES
            .iter()
            .find(|(mark, _)| content.starts_with(mark))
        {
            return Some((start + indent, *message));
        }
        if let Some(found) = line.find('\u{a0}')
            && (found == indent || line[..found].ends_with([':', '-']))
        {
            return Some((
                start + found,
                "this is a no-break space: replace it with a space",
            ));
        }
        let is_json = text.trim_ascii_start().starts_with('{');
        let tab = line[..indent]
            .find('\t')
            .filter(|_| start == here && !is_json)?;
        Some((
            start + tab,
            "the line is indented with a tab: YAML needs spaces",
        ))
    })
}

fn reworded(error: &ScanError) -> String {
    let message = match error.kind() {
        ErrorKind::UnknownAnchor => "the alias has no anchor before it in this document",
        ErrorKind::MappingValueNotAllowed => {
            "a colon is not allowed here: check the indentation, or put the value in quotes"
        }
        ErrorKind::ExpectedBlockMappingKey => "expected a key: check the indentation",
        ErrorKind::SimpleKeyExpected => "expected a colon and a space after the key",
        _ => return error.info(),
    };
    message.to_owned()
}
