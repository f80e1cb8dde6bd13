//! Writes a value as different people would: in block or flow style, with comments and aliases.

use fastrand::Rng;
use serde_json::Value;

use crate::document::emit::{Format, double_quoted, is_block};

pub(super) struct Scribe<'a> {
    rng: &'a mut Rng,
    out: String,
    indent: usize,
    indents_sequences: bool,
    anchors: Vec<Value>,
    comments: usize,
}

/// The numbered comments of a text from [`Scribe::write`], sorted.
pub(super) fn comments(text: &str) -> Vec<&str> {
    let mut found: Vec<_> = text
        .lines()
        .filter_map(|line| Some(line.split_once("# note ")?.1))
        .collect();
    found.sort_unstable();
    found
}

impl<'a> Scribe<'a> {
    pub(super) fn write(rng: &'a mut Rng, value: &Value) -> String {
        let newline = if rng.u8(..4) == 0 { "\r\n" } else { "\n" };
        let text = match rng.u8(..10) {
            0 => format!("{value}\n"),
            1 => format!("{value:#}\n"),
            _ => {
                let (indent, indents_sequences) = (rng.usize(1..=4), rng.bool());
                let (out, anchors) = Default::default();
                let mut scribe = Scribe {
                    rng,
                    out,
                    indent,
                    indents_sequences,
                    anchors,
                    comments: 0,
                };
                scribe.block(value, 0);
                scribe.out + "\n"
            }
        };
        text.replace('\n', newline)
    }

    fn maybe(&mut self, one_in: u8) -> bool {
        self.rng.u8(..one_in) == 0
    }

    fn comment(&mut self) {
        self.comments += 1;
        self.out += &format!(" # note {}", self.comments);
    }

    fn line(&mut self, column: usize) {
        if self.maybe(4) {
            self.comment();
        }
        if self.maybe(10) {
            self.out += "\n";
        }
        if self.maybe(8) {
            self.out += &format!("\n{:1$}", "", column.saturating_sub(1));
            self.comment();
        }
        self.out += &format!("\n{:column$}", "");
    }

    fn block(&mut self, value: &Value, column: usize) {
        if let Value::Array(items) = value {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    self.line(column);
                }
                self.out += "-";
                self.node(item, column + 2, true);
            }
            return;
        }
        let mut entries = value.as_object().cloned().unwrap_or_default();
        let is_part = |anchor: &Value| {
            anchor
                .as_object()
                .is_some_and(|part| part.keys().all(|key| entries.contains_key(key)))
        };
        let merged = self
            .anchors
            .iter()
            .rposition(is_part)
            .filter(|_| self.maybe(2));
        if let Some(anchor) = merged {
            self.out += &format!("<<: *a{anchor}");
            entries.retain(|key, value| self.anchors[anchor].get(key) != Some(value));
        }
        for (index, (key, value)) in entries.iter().enumerate() {
            if index > 0 || merged.is_some() {
                self.line(column);
            }
            self.string(key);
            self.out += ":";
            let outdented = value.is_array() && !self.indents_sequences;
            self.node(
                value,
                column + if outdented { 0 } else { self.indent },
                false,
            );
        }
    }

    /// What follows a colon or a dash.
    fn node(&mut self, value: &Value, column: usize, after_dash: bool) {
        if let Some(anchor) = self.anchors.iter().position(|anchor| anchor == value)
            && self.maybe(2)
        {
            self.out += &format!(" *a{anchor}");
            return;
        }
        let anchor = self.maybe(3).then_some(self.anchors.len());
        if let Some(anchor) = anchor {
            self.out += &format!(" &a{anchor}");
            // Equal to nothing until the value is complete.
            self.anchors.push("unfinished".into());
        }
        if is_block(value) && !self.maybe(4) {
            if after_dash && anchor.is_none() && !self.maybe(5) {
                self.out += " ";
            } else {
                self.line(column);
            }
            self.block(value, column);
        } else if !value.is_null() || self.maybe(2) {
            self.out += " ";
            self.flow(value, column + 2);
        }
        if let Some(anchor) = anchor {
            self.anchors[anchor] = value.clone();
        }
    }

    fn flow(&mut self, value: &Value, column: usize) {
        let (brackets, entries): (_, Vec<_>) = match value {
            Value::String(text) => return self.string(text),
            Value::Array(items) => (["[", "]"], items.iter().map(|item| (None, item)).collect()),
            Value::Object(map) => (
                ["{", "}"],
                map.iter().map(|(key, item)| (Some(key), item)).collect(),
            ),
            _ => return self.out += &value.to_string(),
        };
        let broken = self.maybe(3);
        self.out += brackets[0];
        for (index, (key, value)) in entries.iter().enumerate() {
            if broken {
                self.line(column);
            } else if index > 0 {
                self.out += " ";
            }
            if let Some(key) = key {
                self.string(key);
                self.out += ": ";
            }
            self.flow(value, column + 2);
            if index + 1 < entries.len() || self.maybe(4) {
                self.out += ",";
            }
        }
        if broken {
            self.line(column);
        }
        self.out += brackets[1];
    }

    fn string(&mut self, text: &str) {
        let written = match self.rng.u8(..8) {
            0 if !text.contains('\n') => format!("'{}'", text.replace('\'', "''")),
            1 => double_quoted(text),
            _ => Format::default().string(text, true),
        };
        self.out += &written;
    }
}
