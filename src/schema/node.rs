//! A cursor over a resource that knows its own path and shape.

use std::collections::BTreeMap;
use std::rc::Rc;

use quantity_parser::Quantity;
use serde_json::Value;

use super::{Form, OPAQUE, Shape};
use crate::{Path, Segment, text};

/// A place in a resource, which may be empty or hold anything.
///
/// Rules read through nodes and not through typed structs, so that one malformed value hides no
/// other finding. The typed getters give `None` for a value that breaks its shape: that is
/// reported once, and no second rule builds on it.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    value: Option<&'a Value>,
    shape: &'static Shape,
    trail: Option<Rc<Trail<'a>>>,
    /// The last step to a scalar. Most nodes are one, and this spares them an allocation.
    last: Option<Step<'a>>,
}

/// The shape of a field that the schema doesn't have.
static UNKNOWN: Shape = OPAQUE;

struct Trail<'a> {
    step: Step<'a>,
    parent: Option<Rc<Trail<'a>>>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Node<'a> {
    pub(crate) fn root(value: &'a Value, shape: &'static Shape) -> Self {
        Node {
            value: Some(value),
            shape,
            trail: None,
            last: None,
        }
    }

    fn child(&self, step: Step<'a>, value: Option<&'a Value>, shape: &'static Shape) -> Self {
        let parent = self.trail.clone();
        let (trail, last) = match shape.form {
            Form::List(_) | Form::Map(_) | Form::Object(_) => {
                (Some(Rc::new(Trail { step, parent })), None)
            }
            _ => (parent, Some(step)),
        };
        Node {
            value,
            shape,
            trail,
            last,
        }
    }

    /// The API server drops a null field, so that counts as absent.
    fn member(&self, key: &'a str, value: Option<&'a Value>) -> Self {
        let shape = match self.shape.form {
            Form::Map(values) => values,
            _ => self.shape.field(key).map_or(&UNKNOWN, |field| &field.shape),
        };
        self.child(
            Step::Key(key),
            value.filter(|value| !value.is_null()),
            shape,
        )
    }

    /// The field of an object, or the entry of a map.
    pub(crate) fn get(&self, key: &'a str) -> Self {
        debug_assert!(
            matches!(self.shape.form, Form::Map(_)) || self.shape.field(key).is_some(),
            "the schema has no field {key} at {}",
            self.path()
        );
        self.member(key, self.value.and_then(|value| value.get(key)))
    }

    /// The field at a dotted path below this node.
    pub(crate) fn at(&self, dotted: &'a str) -> Self {
        dotted
            .split('.')
            .fold(self.clone(), |node, key| node.get(key))
    }

    /// Everything in an object or a map, unknown fields too.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> + use<'a> {
        let parent = self.clone();
        let entries = self.value.and_then(Value::as_object).into_iter().flatten();
        entries.map(move |(key, value)| (key.as_str(), parent.member(key, Some(value))))
    }

    /// Whether exactly one key is `name` in another case. Of two, only the author knows the right one.
    pub(crate) fn misspells_once(&self, name: &str) -> bool {
        let misspells = |key| key != name && text::same_word(key, name);
        self.entries().filter(|&(key, _)| misspells(key)).count() == 1
    }

    pub(crate) fn item(&self, index: usize) -> Self {
        let shape = match self.shape.form {
            Form::List(items) => items,
            _ => &OPAQUE,
        };
        self.child(
            Step::Index(index),
            self.value.and_then(|value| value.get(index)),
            shape,
        )
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let parent = self.clone();
        (0..self.len()).map(move |index| parent.item(index))
    }

    /// The number of items in a list.
    pub(crate) fn len(&self) -> usize {
        self.value.and_then(Value::as_array).map_or(0, Vec::len)
    }

    pub(crate) fn is_unknown(&self) -> bool {
        std::ptr::eq(self.shape, &UNKNOWN)
    }

    pub(crate) fn shape(&self) -> &'static Shape {
        self.shape
    }

    pub(crate) fn path(&self) -> Path {
        let trails = std::iter::successors(self.trail.as_deref(), |trail| trail.parent.as_deref());
        let steps: Vec<_> = self
            .last
            .into_iter()
            .chain(trails.map(|trail| trail.step))
            .collect();
        let segment = |step| match step {
            Step::Key(key) => Segment::Key(key.to_owned()),
            Step::Index(index) => Segment::Index(index),
        };
        steps.into_iter().rev().map(segment).collect()
    }

    /// Whatever is here, sound or not.
    pub(crate) fn raw(&self) -> Option<&'a Value> {
        self.value
    }

    /// The string that is here, even if it breaks the field's limit.
    pub(crate) fn raw_text(&self) -> Option<&'a str> {
        self.value?.as_str()
    }

    pub(crate) fn is_set(&self) -> bool {
        self.value.is_some()
    }

    /// Whether this is absent or the empty string, which Kubernetes doesn't tell apart.
    pub(crate) fn is_blank(&self) -> bool {
        self.value.is_none_or(|value| value.as_str() == Some(""))
    }

    pub(crate) fn is_malformed(&self) -> bool {
        self.is_set() && self.sound().is_none()
    }

    fn sound(&self) -> Option<&'a Value> {
        self.value.filter(|value| self.shape.admits(value))
    }

    pub(crate) fn bool(&self) -> Option<bool> {
        self.value?.as_bool()
    }

    pub(crate) fn is_true(&self) -> bool {
        self.bool() == Some(true)
    }

    /// Whether this section is switched on.
    pub(crate) fn is_enabled(&self) -> bool {
        self.is_set() && self.get("enabled").is_true()
    }

    pub(crate) fn if_enabled(self) -> Option<Self> {
        self.is_enabled().then_some(self)
    }

    /// The strings in a map, sound or not.
    pub(crate) fn texts(&self) -> BTreeMap<&'a str, &'a str> {
        let mut texts = BTreeMap::new();
        texts.extend(
            self.entries()
                .filter_map(|(key, value)| Some((key, value.raw_text()?))),
        );
        texts
    }

    /// A copy that typed code or a child object can take. See [`Shape::readable`].
    pub(crate) fn readable(&self) -> Option<Value> {
        self.shape.readable(self.value?)
    }

    pub(crate) fn int(&self) -> Option<i64> {
        super::integer(self.sound()?)
    }

    pub(crate) fn text(&self) -> Option<&'a str> {
        self.sound()?.as_str()
    }

    pub(crate) fn quantity(&self) -> Option<Quantity> {
        super::quantity(self.value?)
    }
}
