//! Cuts a text into documents without parsing it, as kubectl does. A broken document therefore
//! can't hide the next one, and documents can be checked in parallel.

use serde::de::IgnoredAny;

use super::error::{Fault, InputError};
use super::position::{BOM, Position, next_line};

/// One document of a text, not yet parsed.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    pub(super) text: &'a str,
    /// Where `text` starts in the whole input, in bytes.
    pub(super) offset: usize,
    pub(super) start: Position,
}

impl Document<'_> {
    pub(super) fn error(&self, fault: Fault) -> InputError {
        InputError::new(
            fault.message,
            self.start.after(&self.text[..fault.range.start]),
        )
    }
}

/// The documents of a YAML stream, or of JSON objects that follow each other.
pub fn split(text: &str) -> Vec<Document<'_>> {
    let mut splitter = Splitter {
        text,
        offset: 0,
        position: Position::START,
        found: Vec::new(),
    };
    splitter.skip_bom();
    while let Some(length) = json_object_before_another(&text[splitter.offset..]) {
        splitter.take(splitter.offset + length);
    }

    let mut at = splitter.offset;
    // Directives belong to the document that the next `---` opens.
    let mut in_directives = false;
    let mut in_content = false;
    while at < text.len() {
        let next = next_line(text, at);
        let line = text[at..next].trim_start_matches(BOM);
        match marker(line) {
            Some(_) if in_directives => (in_directives, in_content) = (false, true),
            Some(marker) => {
                splitter.take(at);
                splitter.skip_bom();
                in_content = marker == Marker::BeforeContent;
                if !in_content {
                    splitter.skip(next);
                    splitter.skip_bom();
                }
            }
            None if in_content => {}
            None if line.starts_with('%') => in_directives = true,
            None => in_content = !is_blank_or_comment(line),
        }
        at = next;
    }
    splitter.take(text.len());
    splitter.found
}

struct Splitter<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
    found: Vec<Document<'a>>,
}

impl Splitter<'_> {
    fn take(&mut self, end: usize) {
        if end > self.offset {
            let text = &self.text[self.offset..end];
            self.found.push(Document {
                text,
                offset: self.offset,
                start: self.position,
            });
            self.skip(end);
        }
    }

    fn skip(&mut self, end: usize) {
        self.position = self.position.after(&self.text[self.offset..end]);
        self.offset = end;
    }

    /// Files that were concatenated have a mark before each document.
    fn skip_bom(&mut self) {
        self.offset = self.text.len() - self.text[self.offset..].trim_start_matches(BOM).len();
    }
}

#[derive(PartialEq)]
enum Marker {
    Alone,
    BeforeContent,
}

fn marker(line: &str) -> Option<Marker> {
    let rest = line
        .strip_prefix("---")
        .or_else(|| line.strip_prefix("..."))?;
    if is_blank_or_comment(rest) {
        Some(Marker::Alone)
    } else {
        rest.starts_with([' ', '\t'])
            .then_some(Marker::BeforeContent)
    }
}

fn is_blank_or_comment(line: &str) -> bool {
    matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// The length of a leading JSON object that another follows, as in the output of `jq`.
fn json_object_before_another(text: &str) -> Option<usize> {
    let opens_object = |text: &str| text.trim_ascii_start().starts_with('{');
    if !opens_object(text) {
        return None;
    }
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    objects.next()?.ok()?;
    let rest = text[objects.byte_offset()..].trim_ascii_start();
    opens_object(rest).then_some(text.len() - rest.len())
}
