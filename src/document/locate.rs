//! From a field's path to its place in the text.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::position::line_end;
use super::tree::{Id, Shape, Style, Tree};
use crate::{Edit, Path, Segment};

/// A value, with its key if it has one.
#[derive(Clone, Copy)]
struct Place {
    key: Option<Id>,
    value: Id,
}

/// Indexes each collection when it is first entered, so that many findings in one cost little.
pub(super) struct Locator<'a> {
    tree: &'a Tree<'a>,
    resource: Id,
    fields: BTreeMap<Id, BTreeMap<String, Place>>,
    items: BTreeMap<Id, Vec<Id>>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, resource: Id) -> Self {
        Self {
            tree,
            resource,
            fields: BTreeMap::new(),
            items: BTreeMap::new(),
        }
    }

    /// What to mark for a finding: a scalar, or else a key, since a whole section would be too much.
    /// A field that isn't written is marked at the nearest section that is.
    pub(super) fn range(&mut self, path: &Path, marks_key: bool) -> Range<usize> {
        let tree = self.tree;
        let (place, exact) = self.follow(path);
        let value = &tree[place.value];
        let is_scalar = matches!(value.shape, Shape::Scalar { .. } | Shape::Alias(_));
        let marks_value = exact && !marks_key && is_scalar && !value.span.is_empty();
        match (place.key, &value.shape) {
            (Some(key), _) if !marks_value => tree[key].span.clone(),
            (
                _,
                Shape::Scalar {
                    style: Style::Block,
                    ..
                }
                | Shape::Mapping { flow: false }
                | Shape::Sequence { flow: false },
            ) => {
                let start = value.span.start;
                start..line_end(&tree.text[..value.span.end], start)
            }
            _ if place.value == self.resource => value.span.start..value.span.start + 1,
            _ => value.span.clone(),
        }
    }

    /// Applies an edit to the resource's value. Only the text knows how a number was spelled, and
    /// quoting `1.10` must not give `"1.1"`.
    pub(super) fn apply(&mut self, edit: &Edit, object: &mut Value) {
        if let Edit::Rename { path, to } = edit {
            self.also_call(path, to);
        }
        if let Edit::Quote { path } = edit
            && let (Place { value, .. }, true) = self.follow(path)
            && let Shape::Scalar { text, .. } = &self.tree[self.tree.resolve(value)].shape
            && let Some(slot @ (Value::Bool(_) | Value::Number(_))) = path
                .segments()
                .iter()
                .try_fold(&mut *object, |parent, step| step.get_mut(parent))
            && self.tree.value(value).is_ok_and(|written| written == *slot)
        {
            *slot = text.as_ref().into();
        } else {
            edit.apply(object);
        }
    }

    /// Lets later edits find a field's text under its new `name`.
    fn also_call(&mut self, path: &Path, name: &str) {
        let Some((last, parents)) = path.segments().split_last() else {
            return;
        };
        if let (parent, true) = self.follow(&parents.iter().cloned().collect())
            && let Some(place) = self.child(parent.value, last)
            && let Some(fields) = self.fields.get_mut(&self.tree.resolve(parent.value))
        {
            fields.entry(name.to_owned()).or_insert(place);
        }
    }

    /// The deepest place on the path, and whether that is its end.
    fn follow(&mut self, path: &Path) -> (Place, bool) {
        let mut place = Place {
            key: None,
            value: self.resource,
        };
        for segment in path.segments() {
            match self.child(place.value, segment) {
                Some(child) => place = child,
                None => return (place, false),
            }
        }
        (place, true)
    }

    fn child(&mut self, parent: Id, segment: &Segment) -> Option<Place> {
        let tree = self.tree;
        let parent = tree.resolve(parent);
        match segment {
            Segment::Key(name) if tree.is_mapping(parent) => {
                let fields = self.fields.entry(parent).or_insert_with(|| {
                    let mut fields = BTreeMap::new();
                    _ = tree.each_entry(parent, &mut |key, value| {
                        fields.insert(
                            tree.key(key)?,
                            Place {
                                key: Some(key),
                                value,
                            },
                        );
                        Ok(())
                    });
                    fields
                });
                fields.get(name).copied()
            }
            Segment::Index(index) if tree.is_sequence(parent) => {
                let items = self
                    .items
                    .entry(parent)
                    .or_insert_with(|| tree.children(parent).collect());
                items.get(*index).map(|&value| Place { key: None, value })
            }
            _ => None,
        }
    }
}
