//! The replacements of text that change, add or remove a node. No comment is ever dropped: one
//! whose line goes away gets a line of its own.

use std::ops::Range;

use serde_json::Value;

use super::style::{column, comments, format_of, indentation, is_flow};
use crate::document::emit::{Format, double_quoted, in_reading_order, is_block, needs_escape};
use crate::document::position::{is_break, line_end};
use crate::document::tree::{Id, ROOT, Shape, Style, Tree};

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Root,
    /// After the key of a block mapping at this column.
    Value(usize),
    /// After the dash of a block sequence at this column.
    Item(usize),
    /// Between brackets, with the indentation of its entry if that starts a line.
    Flow(Option<&'a str>),
}

/// A new entry: its key, unless it is an item of a sequence, and its value.
pub(super) type Addition<'a> = (Option<&'a str>, &'a Value);

pub(super) struct Splicer<'a> {
    tree: &'a Tree<'a>,
    text: &'a str,
    format: Format,
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Splicer<'a> {
    pub(super) fn new(tree: &'a Tree<'a>) -> Self {
        Self {
            tree,
            text: tree.text,
            format: format_of(tree),
            splices: Vec::new(),
        }
    }

    /// The new text, unless two replacements overlap.
    pub(super) fn finish(mut self) -> Option<String> {
        // The sort is stable, so additions at one offset keep their order: the innermost first.
        self.splices
            .sort_by_key(|(range, _)| (range.start, range.end));
        let mut out = String::with_capacity(self.text.len());
        let mut at = 0;
        for (range, replacement) in &self.splices {
            out += self.text.get(at..range.start)?;
            out += replacement;
            at = range.end;
        }
        Some(out + &self.text[at..])
    }

    /// The slot of the value of `entry`, which is a key or an item of `parent`.
    pub(super) fn slot(&self, parent: Id, entry: Id) -> Slot<'a> {
        let column = || column(self.text, self.tree[parent].span.start);
        match self.tree[parent].shape {
            Shape::Mapping { flow: false } => Slot::Value(column()),
            Shape::Sequence { flow: false } => Slot::Item(column()),
            _ => Slot::Flow(indentation(self.text, self.tree[entry].start)),
        }
    }

    /// Returns false for a key with an anchor or a tag, which is left alone.
    pub(super) fn rename(&mut self, key: Id, to: &str) -> bool {
        let node = &self.tree[key];
        let simple = node.start == node.span.start && !node.span.is_empty();
        if simple {
            let name = self
                .quoted_like(key, to)
                .unwrap_or_else(|| self.format.string(to, true));
            self.splices.push((node.span.clone(), name));
        }
        simple
    }

    /// Writes `value` in the place of a node. Returns whether the node's own anchor stays.
    pub(super) fn replace(&mut self, id: Id, slot: Slot, value: &Value) -> bool {
        let node = &self.tree[id];
        let tagged = self.text[node.start..node.span.start].contains('!');
        let range = if tagged {
            node.start..node.span.end
        } else {
            node.span.clone()
        };
        let quoted = value.as_str().and_then(|text| self.quoted_like(id, text));

        if let Slot::Flow(indent) = slot {
            let separator = match &self.text[..range.start] {
                _ if !range.is_empty() => "",
                before if before.ends_with(':') || node.anchored => " ",
                _ => ": ",
            };
            let written = quoted.unwrap_or_else(|| self.flow(value, indent));
            let replacement = format!(
                "{separator}{}{written}",
                self.comments_before(range.clone())
            );
            self.splices.push((range, replacement));
            return !tagged;
        }

        let stays_inline = match node.shape {
            Shape::Scalar {
                style: Style::Block,
                ..
            } => false,
            Shape::Scalar { .. } | Shape::Alias(_) => !range.is_empty() && !is_block(value),
            _ if !is_flow(self.tree, id) => false,
            _ => !is_block(value) || node.next > id + 1,
        };
        if stays_inline && comments(self.tree, range.clone()).is_empty() {
            let written = quoted.unwrap_or_else(|| self.format.inline(value, false));
            self.splices.push((range, written));
            return !tagged;
        }
        self.replace_lines(id, slot, value);
        false
    }

    /// Replaces everything from the colon or dash to the end of the node's last line.
    fn replace_lines(&mut self, id: Id, slot: Slot, value: &Value) {
        let node = &self.tree[id];
        let start = if id == ROOT { node.start } else { node.lead };
        let range = start..line_end(self.text, node.span.end);
        let (written, inner) = match slot {
            Slot::Value(column) => (
                self.format.after_key(value, column),
                column + self.format.indent,
            ),
            Slot::Item(column) => (
                format!(" {}", self.format.block(value, column + 2)),
                column + 2,
            ),
            Slot::Root | Slot::Flow(_) => (self.format.block(value, 0), 0),
        };
        let mut remarks = String::new();
        for comment in comments(self.tree, range.clone()) {
            let before = &self.text[start..comment.start];
            if before.contains(is_break) {
                remarks += &self.format.line(inner);
            } else {
                remarks += &before[before.trim_ascii_end().len()..];
            }
            remarks += &self.text[comment];
        }
        let replacement = match slot {
            _ if remarks.is_empty() || !is_block(value) => written + &remarks,
            Slot::Value(_) => remarks + &written,
            _ => remarks + &self.format.line(inner) + written.trim_ascii_start(),
        };
        self.splices.push((range, replacement));
    }

    /// Removes the entries of a collection that aren't `kept`, and appends others. Returns false,
    /// and does nothing, if something changes and no entry would stay to show the layout.
    pub(super) fn restructure(&mut self, id: Id, kept: &[bool], added: &[Addition]) -> bool {
        if added.is_empty() && !kept.contains(&false) {
            return true;
        }
        let Some(last_kept) = kept.iter().rposition(|&keep| keep) else {
            return false;
        };
        let tree = self.tree;
        let entries: Vec<_> = match tree[id].shape {
            Shape::Mapping { .. } => tree
                .pairs(id)
                .map(|(key, value)| tree[key].start..tree[value].span.end)
                .collect(),
            Shape::Sequence { flow: false } => {
                let from_dash = |item: Id| tree[item].lead.saturating_sub(1)..tree[item].span.end;
                tree.children(id).map(from_dash).collect()
            }
            _ => tree
                .children(id)
                .map(|item| tree[item].start..tree[item].span.end)
                .collect(),
        };
        if is_flow(tree, id) {
            self.restructure_flow(&entries, &kept[..=last_kept], added);
        } else {
            self.restructure_block(&entries, kept, added);
        }
        true
    }

    fn restructure_block(&mut self, entries: &[Range<usize>], kept: &[bool], added: &[Addition]) {
        let text = self.text;
        let column = column(text, entries[0].start);
        let line = self.format.line(column);
        // The first entry may share its line with a dash, and then the next one moves up to it.
        let mut moves_up = indentation(text, entries[0].start).is_none();
        for (index, entry) in entries.iter().enumerate() {
            if kept[index] {
                moves_up = false;
            } else if moves_up {
                self.remove(entry.start..entries[index + 1].start);
            } else {
                let above = text[..entry.start].trim_end_matches([' ', '\t']);
                let above = above.strip_suffix('\n').unwrap_or(above);
                let above = above.strip_suffix('\r').unwrap_or(above);
                let range = above.len()..line_end(text, entry.end);
                let remarks = comments(self.tree, range.clone()).into_iter();
                let remarks = remarks
                    .flat_map(|comment| [line.as_str(), &text[comment]])
                    .collect();
                self.splices.push((range, remarks));
            }
        }
        let end = line_end(text, entries[entries.len() - 1].end);
        for &(key, value) in added {
            let entry = match key {
                Some(key) => self.format.entry(key, value, column),
                None => self.format.item(value, column),
            };
            self.splices.push((end..end, format!("{line}{entry}")));
        }
    }

    /// `kept` ends with the last entry that stays.
    fn restructure_flow(&mut self, entries: &[Range<usize>], kept: &[bool], added: &[Addition]) {
        let text = self.text;
        for (index, _) in kept.iter().enumerate().filter(|(_, keep)| !**keep) {
            self.remove(entries[index].start..entries[index + 1].start);
        }
        let last = &entries[entries.len() - 1];
        let after = text[last.end..].trim_start_matches([' ', '\t']);
        let beyond_comma = after
            .strip_prefix(',')
            .unwrap_or(after)
            .trim_start_matches([' ', '\t']);
        if kept.len() < entries.len() {
            let range = entries[kept.len() - 1].end..last.end;
            let remarks = self.comments_before(range.clone());
            let remarks = match remarks.trim_ascii_end() {
                "" => String::new(),
                trimmed if added.is_empty() && after.starts_with(is_break) => format!(" {trimmed}"),
                _ => format!(" {remarks}"),
            };
            self.splices.push((range, remarks));
        }
        if added.is_empty() {
            return;
        }

        let indent = indentation(text, last.start);
        let gap = indent.map_or(" ".into(), |indent| {
            format!("{}{indent}", self.format.newline)
        });
        let entry = |&(key, value): &Addition| {
            let key = key
                .map(|key| self.format.string(key, true) + ": ")
                .unwrap_or_default();
            format!("{gap}{key}{}", self.flow(value, indent))
        };
        let written = added.iter().map(entry).collect::<Vec<_>>().join(",");
        if indent.is_none() || !beyond_comma.starts_with('#') {
            self.splices
                .push((last.end..last.end, format!(",{written}")));
            return;
        }
        // The comment at the end of the line stays with its entry.
        let end = line_end(text, last.end);
        if after.starts_with(',') {
            self.splices.push((end..end, written + ","));
        } else {
            self.splices
                .extend([(last.end..last.end, ",".into()), (end..end, written)]);
        }
    }

    /// Removes a range, so that what follows it starts where it did.
    fn remove(&mut self, range: Range<usize>) {
        self.splices
            .push((range.clone(), self.comments_before(range)));
    }

    /// The comments of a range, each followed by a new line that is indented like the range's end.
    fn comments_before(&self, range: Range<usize>) -> String {
        let comments = comments(self.tree, range.clone());
        if comments.is_empty() {
            return String::new();
        }
        let indent = column(self.text, range.start).min(column(self.text, range.end));
        let line = self.format.line(indent.max(self.line_indent(range.end)));
        let adjacent = self.text[..range.start].ends_with(['[', '{', ',', ':']);
        let comments = comments
            .into_iter()
            .flat_map(|comment| [&self.text[comment], line.as_str()]);
        std::iter::once(if adjacent { " " } else { "" })
            .chain(comments)
            .collect()
    }

    fn line_indent(&self, at: usize) -> usize {
        let line = &self.text[at - column(self.text, at)..at];
        line.len() - line.trim_ascii_start().len()
    }

    /// A value between brackets. In JSON whose entries have their own lines, the new ones do too.
    fn flow(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent.filter(|_| self.format.json && is_block(value)) else {
            return self.format.inline(value, true);
        };
        let step = indentation(self.text, self.tree[ROOT + 1].start).unwrap_or("  ");
        let inner = format!("{indent}{step}");
        let (open, close, entries): (_, _, Vec<_>) = match value {
            Value::Object(map) => {
                let entry = |(key, value)| {
                    format!("{}: {}", double_quoted(key), self.flow(value, Some(&inner)))
                };
                (
                    '{',
                    '}',
                    in_reading_order(map).into_iter().map(entry).collect(),
                )
            }
            _ => {
                let items = value.as_array().into_iter().flatten();
                (
                    '[',
                    ']',
                    items.map(|item| self.flow(item, Some(&inner))).collect(),
                )
            }
        };
        let newline = self.format.newline;
        let entries = entries.join(&format!(",{newline}{inner}"));
        format!("{open}{newline}{inner}{entries}{newline}{indent}{close}")
    }

    /// `text` in the quotes that a node has, if it has any.
    fn quoted_like(&self, id: Id, text: &str) -> Option<String> {
        match self.tree[id].shape {
            Shape::Scalar {
                style: Style::SingleQuoted,
                ..
            } if !text.contains(needs_escape) => Some(format!("'{}'", text.replace('\'', "''"))),
            Shape::Scalar {
                style: Style::SingleQuoted | Style::DoubleQuoted,
                ..
            } => Some(double_quoted(text)),
            _ => None,
        }
    }
}
