//! Values as YAML or JSON that means the same to kubectl and to YAML 1.2 readers.

use std::fmt::Write;

use serde_json::{Map, Value};

use super::scalar::Plain;

/// One YAML document, with keys in the order in which people write manifests.
pub fn to_yaml(value: &Value) -> String {
    let format = Format {
        literals: true,
        ..Format::default()
    };
    format.block(value, 0) + "\n"
}

/// Several YAML documents, with `---` between them.
pub fn to_yaml_stream<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values
        .into_iter()
        .map(to_yaml)
        .collect::<Vec<_>>()
        .join("---\n")
}

/// The keys that say what a mapping is. The others follow in alphabetical order.
const LEADING_KEYS: [&str; 10] = [
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "namespace",
    "enabled",
    "type",
    "key",
    "image",
    "spec",
];

pub(super) fn in_reading_order(map: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = map
        .iter()
        .map(|(key, value)| (key.as_str(), value))
        .collect();
    entries.sort_by_key(|(key, _)| {
        LEADING_KEYS
            .iter()
            .position(|leading| leading == key)
            .unwrap_or(LEADING_KEYS.len())
    });
    entries
}

/// The habits of a text, which additions to it follow.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) newline: &'static str,
    /// How far a mapping is indented below its key.
    pub(super) indent: usize,
    /// How far a sequence is indented below its key.
    pub(super) sequence_indent: usize,
    /// Whether every string gets quotes, as JSON needs.
    pub(super) json: bool,
    /// Whether text of several lines is written after a `|`.
    pub(super) literals: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            newline: "\n",
            indent: 2,
            sequence_indent: 2,
            json: false,
            literals: false,
        }
    }
}

/// Whether a value takes lines of its own in block style.
pub(super) fn is_block(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
        _ => false,
    }
}

impl Format {
    /// A line break, and the indentation up to `column`.
    pub(super) fn line(&self, column: usize) -> String {
        self.newline.to_owned() + &" ".repeat(column)
    }

    /// A value in block style that starts at `column`, without a final line break.
    pub(super) fn block(&self, value: &Value, column: usize) -> String {
        let lines: Vec<_> = match value {
            _ if !is_block(value) => return self.inline(value, false),
            Value::Object(map) => {
                let entries = in_reading_order(map).into_iter();
                entries
                    .map(|(key, value)| self.entry(key, value, column))
                    .collect()
            }
            _ => value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| self.item(item, column))
                .collect(),
        };
        lines.join(&self.line(column))
    }

    /// `key: value` in a block mapping at `column`.
    pub(super) fn entry(&self, key: &str, value: &Value, column: usize) -> String {
        let key = self.string(key, false);
        // YAML finds a key only if its colon comes within 1024 characters.
        let key = if key.len() > 1000 {
            format!("? {key}{}", self.line(column))
        } else {
            key
        };
        format!("{key}:{}", self.after_key(value, column))
    }

    /// What follows the colon of a key at `column`.
    pub(super) fn after_key(&self, value: &Value, column: usize) -> String {
        let inner = column
            + if value.is_array() {
                self.sequence_indent
            } else {
                self.indent
            };
        match value {
            _ if is_block(value) => self.line(inner) + &self.block(value, inner),
            Value::String(text) if self.literals && fits_literal(text) => self.literal(text, inner),
            _ => format!(" {}", self.inline(value, false)),
        }
    }

    /// `- value` in a block sequence at `column`.
    pub(super) fn item(&self, value: &Value, column: usize) -> String {
        format!("- {}", self.block(value, column + 2))
    }

    fn literal(&self, text: &str, column: usize) -> String {
        let mut out = String::from(if text.ends_with('\n') { " |" } else { " |-" });
        for line in text.lines() {
            out += &self.line(if line.is_empty() { 0 } else { column });
            out += line;
        }
        out
    }

    /// A value on one line. `in_flow` says that it stands between brackets.
    pub(super) fn inline(&self, value: &Value, in_flow: bool) -> String {
        match value {
            Value::String(text) => self.string(text, in_flow),
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.inline(item, true)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Object(map) => {
                let entry = |(key, value)| {
                    format!("{}: {}", self.string(key, true), self.inline(value, true))
                };
                let entries: Vec<_> = in_reading_order(map).into_iter().map(entry).collect();
                format!("{{{}}}", entries.join(", "))
            }
            _ => value.to_string(),
        }
    }

    pub(super) fn string(&self, text: &str, in_flow: bool) -> String {
        if !self.json && fits_plain(text, in_flow) {
            text.to_owned()
        } else {
            double_quoted(text)
        }
    }
}

/// Whether a character can't be written as it is: YAML forbids it, or breaks the line at it.
pub(super) fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Uses only the escapes that JSON and YAML share.
pub(super) fn double_quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out += "\\n",
            '\t' => out += "\\t",
            _ if needs_escape(c) => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out + "\""
}

fn fits_plain(text: &str, in_flow: bool) -> bool {
    let starts_well = match text.as_bytes() {
        [b'-', b'-', next, ..] | [b'-' | b'.', next, ..] => next.is_ascii_alphabetic(),
        [first, ..] => first.is_ascii_alphanumeric() || b"/_^$".contains(first) || *first >= 0x80,
        [] => false,
    };
    // Other readers take `1:30` for a number in base 60, and `2024-01-01` for a date.
    let looks_numeric = text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b":._+-eEtTZ ".contains(&byte));
    starts_well
        && !looks_numeric
        && Plain::of(text) == Plain::String
        && text.trim().len() == text.len()
        && !text.ends_with(':')
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
        && !(in_flow && (text.contains([',', '[', ']', '{', '}', '?']) || text.ends_with(" -")))
}

fn fits_literal(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text
            .split('\n')
            .all(|line| !line.ends_with(' ') && !line.contains(needs_escape))
}
