//! Lines and columns, as editors count them.

use serde::Serialize;

pub(super) const BOM: char = '\u{feff}';

/// A stretch of a text. Lines and columns count from 1, and columns are in UTF-16 code units, as in
/// JavaScript, SARIF and the Language Server Protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    /// The line of the first character.
    pub line: usize,
    /// The column of the first character.
    pub column: usize,
    /// The line of the last character.
    pub end_line: usize,
    /// The column after the last character.
    pub end_column: usize,
}

impl Span {
    pub(super) fn new(start: Position, end: Position) -> Self {
        Self {
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

/// One end of a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Position {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    /// The position after `text`, which starts here. Lines end in LF, CRLF or CR.
    pub(super) fn after(mut self, text: &str) -> Self {
        let Some(last_break) = text.rfind(is_break) else {
            self.column += text.encode_utf16().count();
            return self;
        };
        let count = |wanted| text.bytes().filter(|&byte| byte == wanted).count();
        self.line += count(b'\n');
        if text.contains('\r') {
            self.line += count(b'\r') - text.matches("\r\n").count();
        }
        self.column = 1 + text[last_break + 1..].encode_utf16().count();
        self
    }
}

pub(super) fn is_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Where the line that holds `at` starts.
pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(is_break).map_or(0, |found| found + 1)
}

/// Where the line that holds `at` ends, before its line break.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    let found = text.as_bytes()[at..]
        .iter()
        .position(|byte| matches!(byte, b'\n' | b'\r'));
    found.map_or(text.len(), |found| at + found)
}

/// Where the line after the one that holds `at` starts.
pub(super) fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    if text[end..].starts_with("\r\n") {
        end + 2
    } else {
        text.len().min(end + 1)
    }
}
