//! A shortcut for the YAML that nearly every manifest is written in: scalars and brackets that
//! stay on their line, without anchors, tags or escapes. The full parser costs as much as all the
//! rules together.
//!
//! It only ever accepts. At anything else, valid or not, it gives up and the full parser decides.
//! Tests and the fuzzer hold it to building exactly the same tree.

use super::emit::needs_escape;
use super::limits::{MAX_DEPTH, MAX_NODES};
use super::position::line_end;
use super::tree::{Id, Node, Shape, Style, Tree};

/// Below YAML's limit of 1024 characters from the start of a key to its colon.
const MAX_KEY_BYTES: usize = 1000;

pub(super) fn parse(text: &str) -> Option<Tree<'_>> {
    if !has_only_plain_characters(text) {
        return None;
    }
    let nodes = Vec::with_capacity((text.len() / 8).min(4096));
    let mut reader = Reader {
        text,
        at: 0,
        column: None,
        end: 0,
        depth: 0,
        multiline: false,
        nodes,
    };
    reader.skip_empty_lines();
    if reader.peek() == b'{' {
        // JSON: with no block around it, indentation means nothing.
        reader.multiline = true;
        reader.inline(0, false)?;
        reader.next_line()?;
    } else {
        reader.block(0)?;
    }
    reader.column.is_none().then_some(Tree {
        text,
        nodes: reader.nodes,
    })
}

fn has_only_plain_characters(text: &str) -> bool {
    // Without an early exit, the compiler tests many bytes at once.
    let printable = |all: bool, byte: u8| all & (matches!(byte, b' '..=b'~') | (byte == b'\n'));
    text.bytes().fold(true, printable) || text.lines().all(|line| !line.contains(needs_escape))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// The column of the entry that is read next, or `None` at the end of the text.
    column: Option<usize>,
    /// The end of the last token.
    end: usize,
    depth: usize,
    multiline: bool,
    nodes: Vec<Node<'a>>,
}

impl<'a> Reader<'a> {
    /// The end of the text reads as a line break.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    fn is_indicator(&self, at: usize, indicator: u8) -> bool {
        self.byte(at) == indicator && matches!(self.byte(at + 1), b' ' | b'\r' | b'\n')
    }

    fn skip_spaces(&mut self) {
        while self.peek() == b' ' {
            self.at += 1;
        }
    }

    /// From the start of a line to the next content.
    fn skip_empty_lines(&mut self) {
        while self.at < self.text.len() {
            let start = self.at;
            self.skip_spaces();
            if !matches!(self.peek(), b'#' | b'\r' | b'\n') {
                self.column = Some(self.at - start);
                return;
            }
            self.at = line_end(self.text, self.at) + 1;
        }
        self.column = None;
    }

    /// Moves to the next content, unless this line has more than a comment left.
    fn next_line(&mut self) -> Option<()> {
        self.skip_spaces();
        match self.peek() {
            b'#' if self.byte(self.at - 1) == b' ' => {}
            b'\r' | b'\n' => {}
            _ => return None,
        }
        self.skip_empty_lines();
        Some(())
    }

    fn push(&mut self, shape: Shape<'a>, lead: usize, start: usize, end: usize) -> Option<Id> {
        let id = self.nodes.len();
        let span = start..end;
        self.nodes.push(Node {
            shape,
            lead,
            start,
            span,
            anchored: false,
            next: id + 1,
        });
        self.end = end;
        (id < MAX_NODES).then_some(id)
    }

    fn open(&mut self, shape: Shape<'a>, lead: usize) -> Option<Id> {
        self.depth += 1;
        self.push(shape, lead, self.at, self.at)
            .filter(|_| self.depth <= MAX_DEPTH)
    }

    fn close(&mut self, id: Id) {
        self.depth -= 1;
        self.nodes[id].span.end = self.end;
        self.nodes[id].next = self.nodes.len();
    }

    fn block(&mut self, lead: usize) -> Option<()> {
        let column = self.column?;
        let is_sequence = self.is_indicator(self.at, b'-');
        let shape = if is_sequence {
            Shape::Sequence { flow: false }
        } else {
            Shape::Mapping { flow: false }
        };
        let id = self.open(shape, lead)?;
        while self.column == Some(column) && self.is_indicator(self.at, b'-') == is_sequence {
            if !is_sequence {
                self.key(self.end, false)?;
            }
            self.at += 1;
            self.block_value(column, is_sequence)?;
        }
        self.close(id);
        (self.column <= Some(column)).then_some(())
    }

    /// What follows the colon or dash of an entry at `column`.
    fn block_value(&mut self, column: usize, after_dash: bool) -> Option<()> {
        let lead = self.at;
        if self.next_line().is_some() {
            let is_outdented_sequence =
                !after_dash && self.column == Some(column) && self.is_indicator(self.at, b'-');
            if self.column > Some(column) || is_outdented_sequence {
                return self.block(lead);
            }
            let null = Shape::Scalar {
                text: "".into(),
                style: Style::Plain,
                tag: None,
            };
            return self.push(null, lead, lead, lead).map(drop);
        }
        let is_key = || {
            self.scalar_end(false)
                .is_some_and(|end| self.byte(end) == b':')
        };
        if after_dash && (self.is_indicator(self.at, b'-') || is_key()) {
            self.column = Some(column + 1 + self.at - lead);
            return self.block(lead);
        }
        self.inline(lead, false)?;
        self.next_line()
    }

    /// Stops at the colon.
    fn key(&mut self, lead: usize, in_flow: bool) -> Option<()> {
        let start = self.at;
        self.scalar(lead, in_flow)?;
        let is_json = in_flow && self.byte(start) == b'"' && self.peek() == b':';
        ((is_json || self.is_indicator(self.at, b':')) && self.at - start < MAX_KEY_BYTES)
            .then_some(())
    }

    fn inline(&mut self, lead: usize, in_flow: bool) -> Option<()> {
        let (shape, closer) = match self.peek() {
            b'[' => (Shape::Sequence { flow: true }, b']'),
            b'{' => (Shape::Mapping { flow: true }, b'}'),
            _ => return self.scalar(lead, in_flow),
        };
        let id = self.open(shape, lead)?;
        let mut lead = self.pass_punctuation();
        while self.peek() != closer {
            if closer == b'}' {
                self.key(lead, true)?;
                lead = self.pass_punctuation();
            }
            self.inline(lead, true)?;
            self.skip_gap();
            match self.peek() {
                b',' => lead = self.pass_punctuation(),
                next if next == closer => {}
                _ => return None,
            }
        }
        self.at += 1;
        self.end = self.at;
        self.close(id);
        Some(())
    }

    /// Returns the offset after the bracket, colon or comma.
    fn pass_punctuation(&mut self) -> usize {
        self.at += 1;
        let lead = self.at;
        self.skip_gap();
        lead
    }

    fn skip_gap(&mut self) {
        self.skip_spaces();
        while self.multiline && self.at < self.text.len() && matches!(self.peek(), b'\r' | b'\n') {
            self.at += 1;
            self.skip_spaces();
        }
    }

    fn scalar(&mut self, lead: usize, in_flow: bool) -> Option<()> {
        let (start, end) = (self.at, self.scalar_end(in_flow)?);
        let (style, content) = match self.peek() {
            b'"' => (Style::DoubleQuoted, start + 1..end - 1),
            b'\'' => (Style::SingleQuoted, start + 1..end - 1),
            _ => (Style::Plain, start..end),
        };
        self.at = end;
        let shape = Shape::Scalar {
            text: self.text[content].into(),
            style,
            tag: None,
        };
        self.push(shape, lead, start, end).map(drop)
    }

    fn scalar_end(&self, in_flow: bool) -> Option<usize> {
        let rest = self.text.as_bytes().get(self.at..)?;
        match *rest {
            [quote @ (b'"' | b'\''), ..] => {
                let stops = |&byte: &u8| byte == quote || matches!(byte, b'\\' | b'\r' | b'\n');
                let length = rest[1..].iter().position(stops)?;
                return (rest[1 + length] == quote).then_some(self.at + length + 2);
            }
            [b'-', b'-', first, ..] | [b'-', first, ..] | [first, ..]
                if first.is_ascii_alphanumeric() || first == b'/' => {}
            _ => return None,
        }
        let mut end = self.at;
        for (at, &byte) in (self.at..).zip(rest) {
            match byte {
                b' ' => continue,
                b'\r' | b'\n' => break,
                b':' if self.is_indicator(at, b':') => break,
                b'#' if at > end => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                _ => end = at + 1,
            }
        }
        // Before a bracket or comma, either would be an indicator.
        (!in_flow || !matches!(self.byte(end - 1), b':' | b'-')).then_some(end)
    }
}
