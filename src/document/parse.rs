//! Builds a [`Tree`] from the parser's events, within the limits.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, Span, StructureStyle};

use super::error::{Fault, FaultKind};
use super::limits::{
    MAX_ALIAS_BYTES, MAX_ALIAS_FACTOR, MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_NODES, too_large,
};
use super::position::line_end;
use super::quick;
use super::scalar::Tag;
use super::syntax_error::{syntax_fault, too_deep};
use super::tree::{Id, Node, ROOT, Shape, Style, Tree};

/// Parses one document. `None` means that it holds nothing but comments.
pub(super) fn parse(text: &str) -> Result<Option<Tree<'_>>, Fault> {
    if text.len() > MAX_DOCUMENT_BYTES {
        return Err(Fault::new(
            FaultKind::Limit,
            too_large("document", MAX_DOCUMENT_BYTES),
            0..0,
        ));
    }
    match quick::parse(text) {
        Some(tree) => {
            debug_assert_eq!(Some(&tree), parse_fully(text).ok().flatten().as_ref());
            Ok(Some(tree))
        }
        None => parse_fully(text),
    }
}

pub(super) fn parse_fully(text: &str) -> Result<Option<Tree<'_>>, Fault> {
    if let Some(at) = text
        .bytes()
        .position(|byte| matches!(byte, 0..=8 | 11 | 12 | 14..=31))
    {
        let message = format!(
            "the control character U+{:04X} is not allowed",
            text.as_bytes()[at]
        );
        return Err(Fault::new(FaultKind::Syntax, message, at..at + 1));
    }
    let options = granit_parser::options! {
        emit_comments: false,
        block_scalar_eof_without_line_feed: true,
    };
    let mut builder = Builder {
        tree: Tree {
            text,
            nodes: Vec::with_capacity((text.len() / 10).min(4096)),
        },
        open: Vec::with_capacity(8),
        anchors: Vec::new(),
        cursor: 0,
        alias_budget: (text.len() * MAX_ALIAS_FACTOR).min(MAX_ALIAS_BYTES),
    };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| syntax_fault(text, &error))?;
        builder.event(event, &span)?;
    }
    let tree = builder.tree;
    Ok((!tree.nodes.is_empty() && !tree[ROOT].span.is_empty()).then_some(tree))
}

/// The size of a node with its aliases written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// What a node adds to [`Extent::bytes`] besides its text: an indent, an indicator, a line break.
const NODE_BYTES: usize = 4;

/// A collection whose end is still to come.
struct Open {
    id: Id,
    anchor: usize,
    children: usize,
    extent: Extent,
}

struct Builder<'a> {
    tree: Tree<'a>,
    open: Vec<Open>,
    /// Completed nodes by the parser's anchor number, which starts at 1.
    anchors: Vec<Option<(Id, Extent)>>,
    /// The end of the last token. The parser doesn't say where indicators are, so they are
    /// looked for from here.
    cursor: usize,
    alias_budget: usize,
}

impl<'a> Builder<'a> {
    fn event(&mut self, event: Event<'a>, span: &Span) -> Result<(), Fault> {
        let range = span.byte_range().unwrap_or(self.cursor..self.cursor);
        match event {
            Event::DocumentStart { .. } if !self.tree.nodes.is_empty() => {
                let message = "a second document starts here: put --- on a line before it";
                Err(Fault::new(
                    FaultKind::Syntax,
                    message,
                    range.start..range.start,
                ))
            }
            Event::DocumentStart { explicit: true, .. } => {
                self.cursor = range.end;
                Ok(())
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let bare = anchor_id == 0 && tag.is_none();
                let (lead, start) = self.introduce();
                let source = self.tree.text;
                let style = style_of(&style);
                let (start, range) = match style {
                    _ if omitted && bare => (lead, lead..lead),
                    _ if omitted => (start.min(range.start), range.start..range.start),
                    Style::Block => {
                        let header = skip_properties(source, start);
                        (
                            start,
                            header..block_scalar_end(source, header, range.end, &value),
                        )
                    }
                    _ => (start.min(range.start), range),
                };
                let text = if omitted { "".into() } else { value };
                let extent = Extent {
                    bytes: text.len() + NODE_BYTES,
                    depth: 0,
                };
                let shape = Shape::Scalar {
                    text,
                    style,
                    tag: tag.as_deref().map(tag_of),
                };
                let id = self.push(shape, lead, start, range, anchor_id)?;
                self.complete(id, anchor_id, extent);
                Ok(())
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, range),
            Event::SequenceStart {
                style, anchor_id, ..
            } => self.open(
                Shape::Sequence {
                    flow: style == StructureStyle::Flow,
                },
                anchor_id,
                range,
            ),
            Event::MappingStart {
                style, anchor_id, ..
            } => self.open(
                Shape::Mapping {
                    flow: style == StructureStyle::Flow,
                },
                anchor_id,
                range,
            ),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.close();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The next node's `lead` and `start`.
    fn introduce(&self) -> (usize, usize) {
        let text = self.tree.text;
        let indicator = self
            .open
            .last()
            .and_then(|parent| match self.tree[parent.id].shape {
                Shape::Sequence { flow: false } => Some('-'),
                Shape::Mapping { .. } if parent.children % 2 == 1 => Some(':'),
                _ if parent.children > 0 => Some(','),
                _ => None,
            });
        let at = skip_blanks(text, self.cursor);
        match indicator {
            Some(indicator) if text[at..].starts_with(indicator) => {
                (at + 1, skip_blanks(text, at + 1))
            }
            _ => (self.cursor, at),
        }
    }

    fn push(
        &mut self,
        shape: Shape<'a>,
        lead: usize,
        start: usize,
        span: Range<usize>,
        anchor: usize,
    ) -> Result<Id, Fault> {
        let id = self.tree.nodes.len();
        if id == MAX_NODES {
            let message = format!("the document has more than the limit of {MAX_NODES} values");
            return Err(Fault::new(FaultKind::Limit, message, span));
        }
        self.cursor = span.end;
        let (lead, anchored) = (lead.min(start), anchor != 0);
        self.tree.nodes.push(Node {
            shape,
            lead,
            start,
            span,
            anchored,
            next: id + 1,
        });
        Ok(id)
    }

    fn complete(&mut self, id: Id, anchor: usize, extent: Extent) {
        if anchor != 0 {
            self.anchors
                .resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some((id, extent));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
            parent.extent.bytes += extent.bytes;
            parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        }
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Result<(), Fault> {
        let Some(&Some((target, extent))) = self.anchors.get(anchor) else {
            let message = "the alias is inside the value that it refers to";
            return Err(Fault::new(FaultKind::Syntax, message, range));
        };
        if self.open.len() + extent.depth > MAX_DEPTH {
            return Err(too_deep(range.start));
        }
        let Some(budget) = self.alias_budget.checked_sub(extent.bytes) else {
            let message = format!(
                "aliases expand beyond the limit of {MAX_ALIAS_FACTOR} times the document's size, \
                 and at most {} MiB",
                MAX_ALIAS_BYTES >> 20
            );
            return Err(Fault::new(FaultKind::Limit, message, range));
        };
        self.alias_budget = budget;
        let (lead, _) = self.introduce();
        let id = self.push(Shape::Alias(target), lead, range.start, range, 0)?;
        self.complete(id, 0, extent);
        Ok(())
    }

    fn open(&mut self, shape: Shape<'a>, anchor: usize, range: Range<usize>) -> Result<(), Fault> {
        if self.open.len() == MAX_DEPTH {
            return Err(too_deep(range.start));
        }
        let (lead, start) = self.introduce();
        let text = self.tree.text;
        let span = match shape {
            Shape::Sequence { flow: false } => {
                let dash = skip_properties(text, start);
                dash..dash
            }
            // The mapping in `[key: value]` has no bracket of its own.
            Shape::Sequence { flow: true } | Shape::Mapping { flow: true }
                if !range.is_empty() && text[range.start..].starts_with(['[', '{']) =>
            {
                range.start..range.start + 1
            }
            _ => range.start..range.start,
        };
        let id = self.push(shape, lead, start.min(span.start), span, anchor)?;
        let extent = Extent {
            bytes: NODE_BYTES,
            depth: 1,
        };
        self.open.push(Open {
            id,
            anchor,
            children: 0,
            extent,
        });
        Ok(())
    }

    fn close(&mut self) {
        let Some(Open {
            id, anchor, extent, ..
        }) = self.open.pop()
        else {
            return;
        };
        let text = self.tree.text;
        let bracketed = !self.tree[id].span.is_empty();
        if bracketed {
            let mut at = skip_blanks(text, self.cursor);
            if text[at..].starts_with(',') {
                at = skip_blanks(text, at + 1);
            }
            self.cursor = text.ceil_char_boundary(at + 1);
        }
        self.tree.nodes[id].span.end = self.cursor.max(self.tree[id].span.start);
        self.tree.nodes[id].next = self.tree.nodes.len();
        self.complete(id, anchor, extent);
    }
}

fn style_of(style: &ScalarStyle) -> Style {
    match style {
        ScalarStyle::Plain { .. } => Style::Plain,
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        _ => Style::Block,
    }
}

fn tag_of(tag: &granit_parser::Tag) -> Tag {
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("null") => Tag::Null,
        Some("bool") => Tag::Bool,
        Some("int") => Tag::Int,
        Some("float") => Tag::Float,
        Some("binary") => Tag::Binary,
        _ => Tag::String,
    }
}

/// The first offset from `at` that is not a blank, a line break or a comment.
pub(super) fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
            Some(b'#') => at = line_end(text, at),
            _ => return at,
        }
    }
}

/// The first offset from `at` that is not an anchor, a tag, or the `?` before a key.
fn skip_properties(text: &str, mut at: usize) -> usize {
    while text[at..].starts_with(['&', '!', '?']) {
        let length = text[at..]
            .find([' ', '\t', '\n', '\r'])
            .unwrap_or(text.len() - at);
        at = skip_blanks(text, at + length);
    }
    at
}

/// The end of a block scalar's last line. The parser's `end` is already in the line after it.
fn block_scalar_end(text: &str, header: usize, end: usize, value: &str) -> usize {
    let source = &text[header..end.max(header)];
    if value.ends_with("\n\n") {
        let lines = source.trim_end_matches(' ');
        let lines = lines.strip_suffix('\n').unwrap_or(lines);
        return header + lines.strip_suffix('\r').unwrap_or(lines).len();
    }
    line_end(text, header + source.trim_ascii_end().len())
}
