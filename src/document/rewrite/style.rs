//! How a document is laid out, so that what is written into it looks like the rest.

use std::ops::Range;

use crate::document::emit::Format;
use crate::document::position::{is_break, line_end, line_start};
use crate::document::tree::{Id, ROOT, Shape, Style, Tree};

pub(super) fn format_of(tree: &Tree) -> Format {
    let text = tree.text;
    let below_key = |wanted: fn(&Shape) -> bool| {
        let mut mappings = (0..tree.nodes.len())
            .filter(|&id| matches!(tree[id].shape, Shape::Mapping { flow: false }));
        mappings.find_map(|id| {
            let (_, value) = tree
                .pairs(id)
                .find(|&(_, value)| wanted(&tree[value].shape))?;
            column(text, tree[value].span.start).checked_sub(column(text, tree[id].span.start))
        })
    };
    let indent = below_key(|shape| matches!(shape, Shape::Mapping { flow: false }));
    let indent = indent.unwrap_or(2).max(1);
    let first_key_is_json = tree.children(ROOT).next().is_some_and(|key| {
        matches!(
            tree[key].shape,
            Shape::Scalar {
                style: Style::DoubleQuoted,
                ..
            }
        )
    });
    Format {
        newline: match text.as_bytes()[line_end(text, 0)..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        },
        indent,
        sequence_indent: below_key(|shape| matches!(shape, Shape::Sequence { flow: false }))
            .unwrap_or(indent),
        json: is_flow(tree, ROOT) && first_key_is_json,
        literals: false,
    }
}

pub(super) fn is_flow(tree: &Tree, id: Id) -> bool {
    matches!(
        tree[id].shape,
        Shape::Mapping { flow: true } | Shape::Sequence { flow: true }
    )
}

/// Whether a mapping is written the usual way: not with `? key`, nor as the pair in `[key: value]`.
pub(super) fn is_regular(tree: &Tree, id: Id) -> bool {
    if is_flow(tree, id) {
        return tree
            .children(id)
            .next()
            .is_none_or(|key| tree[key].start > tree[id].span.start);
    }
    tree.pairs(id).all(|(key, value)| {
        let entry = tree
            .text
            .get(tree[key].start..tree[value].lead)
            .unwrap_or_default();
        entry.ends_with(':') && !entry.starts_with('?') && !entry.contains(is_break)
    })
}

/// Only blanks and dashes precede a block node, so bytes are columns.
pub(super) fn column(text: &str, at: usize) -> usize {
    at - line_start(text, at)
}

/// The blanks before `at`, if nothing else precedes it on its line.
pub(super) fn indentation(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.ends_with(is_break).then(|| &text[before.len()..at])
}

/// The comments in a range that starts and ends between tokens.
pub(super) fn comments(tree: &Tree, range: Range<usize>) -> Vec<Range<usize>> {
    let text = tree.text;
    let first = tree.nodes.partition_point(|node| node.start < range.start);
    let nodes = tree.nodes[first..]
        .iter()
        .take_while(|node| node.start < range.end);
    let scalars = nodes.filter_map(|node| match node.shape {
        // The line of the `|` may end in a comment.
        Shape::Scalar {
            style: Style::Block,
            ..
        } => Some(line_end(text, node.span.start)..node.span.end),
        Shape::Scalar { .. } => Some(node.span.clone()),
        _ => None,
    });

    let mut found = Vec::new();
    let mut at = range.start;
    for scalar in scalars.chain(std::iter::once(range.end..range.end)) {
        while let Some(hash) = text.get(at..scalar.start).and_then(|gap| gap.find('#')) {
            let hash = at + hash;
            at = hash + 1;
            if text[..hash].ends_with([' ', '\t', '\n', '\r']) {
                at = line_end(text, hash);
                found.push(hash..at);
            }
        }
        at = at.max(scalar.end);
    }
    found
}
