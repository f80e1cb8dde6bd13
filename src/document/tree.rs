//! One document as a tree of nodes that remember where they are written.

use std::borrow::Cow;
use std::ops::{Index, Range};

use super::scalar::Tag;

/// A node's place in [`Tree::nodes`].
pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// After `|` or `>`.
    Block,
}

#[derive(Debug, PartialEq)]
pub(super) enum Shape<'a> {
    Scalar {
        text: Cow<'a, str>,
        style: Style,
        tag: Option<Tag>,
    },
    Sequence {
        flow: bool,
    },
    Mapping {
        flow: bool,
    },
    Alias(Id),
}

/// In `key: &anchor value`, the value's `lead` is after the colon, its `start` is at the `&`, and
/// its `span` covers `value`.
#[derive(Debug, PartialEq)]
pub(super) struct Node<'a> {
    pub(super) shape: Shape<'a>,
    /// The offset after the `:` or `-` that introduces the node, if one does.
    pub(super) lead: usize,
    /// The offset of the anchor or tag, or else of the content.
    pub(super) start: usize,
    /// The content, without trailing blanks or comments.
    pub(super) span: Range<usize>,
    pub(super) anchored: bool,
    /// The first node that is not part of this one.
    pub(super) next: Id,
}

/// The nodes are in the order of the text, so each is followed by everything that it contains.
#[derive(Debug, PartialEq)]
pub(super) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) nodes: Vec<Node<'a>>,
}

impl<'a> Index<Id> for Tree<'a> {
    type Output = Node<'a>;

    fn index(&self, id: Id) -> &Node<'a> {
        &self.nodes[id]
    }
}

impl Tree<'_> {
    /// The items of a sequence, or a mapping's keys and values in turn.
    pub(super) fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let within = move |child: Id| (child < self[id].next).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self[child].next))
    }

    /// A mapping's keys and values as they are written, merge keys included.
    pub(super) fn pairs(&self, id: Id) -> impl Iterator<Item = (Id, Id)> {
        let mut children = self.children(id);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// The node itself, or the one that it is an alias of.
    pub(super) fn resolve(&self, id: Id) -> Id {
        match self[id].shape {
            Shape::Alias(target) => target,
            _ => id,
        }
    }

    pub(super) fn is_mapping(&self, id: Id) -> bool {
        matches!(self[self.resolve(id)].shape, Shape::Mapping { .. })
    }

    pub(super) fn is_sequence(&self, id: Id) -> bool {
        matches!(self[self.resolve(id)].shape, Shape::Sequence { .. })
    }

    pub(super) fn is_merge_key(&self, id: Id) -> bool {
        matches!(&self[id].shape, Shape::Scalar { text, style: Style::Plain, tag: None } if text == "<<")
    }
}
