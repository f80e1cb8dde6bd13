//! Remedies as data.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Path, Segment};

/// A change that remedies a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, as a button would say it.
    pub title: String,
    /// Whether it is the only reading of what the author meant. Other fixes are offered, and
    /// never applied unasked.
    pub safe: bool,
    /// The edits, in order.
    pub edits: Vec<Edit>,
}

/// One change to a resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Edit {
    /// Sets a value, and creates its parents. An index just past the end of a list appends.
    Set { path: Path, value: Value },
    /// Removes a field or an item.
    Remove { path: Path },
    /// Gives a field another name, unless that is taken.
    Rename { path: Path, to: String },
    /// Makes a string of a number or a boolean. In text it keeps its spelling: `1.10` becomes `"1.10"`.
    Quote { path: Path },
}

impl Edit {
    /// Applies the edit. One whose target doesn't exist changes nothing.
    pub fn apply(&self, object: &mut Value) {
        match self {
            Edit::Set { path, value } => {
                if let Some(slot) = path.segments().iter().try_fold(object, make_room) {
                    *slot = value.clone();
                }
            }
            Edit::Remove { path } => drop(take(object, path)),
            Edit::Rename { path, to } => {
                if let Some((Value::Object(fields), Segment::Key(from))) = parent(object, path)
                    && !fields.contains_key(to)
                    && let Some(value) = fields.remove(from)
                {
                    fields.insert(to.clone(), value);
                }
            }
            Edit::Quote { path } => {
                if let Some(slot @ (Value::Number(_) | Value::Bool(_))) =
                    find(object, path.segments())
                {
                    *slot = slot.to_string().into();
                }
            }
        }
    }
}

fn find<'v>(object: &'v mut Value, segments: &[Segment]) -> Option<&'v mut Value> {
    segments
        .iter()
        .try_fold(object, |value, segment| segment.get_mut(value))
}

fn parent<'v, 'p>(object: &'v mut Value, path: &'p Path) -> Option<(&'v mut Value, &'p Segment)> {
    let (last, parents) = path.segments().split_last()?;
    Some((find(object, parents)?, last))
}

fn take(object: &mut Value, path: &Path) -> Option<Value> {
    match parent(object, path)? {
        (Value::Object(fields), Segment::Key(key)) => fields.remove(key),
        (Value::Array(items), &Segment::Index(index)) if index < items.len() => {
            Some(items.remove(index))
        }
        _ => None,
    }
}

/// The slot for `segment` in `parent`, which becomes an object or a list if it isn't one.
fn make_room<'v>(parent: &'v mut Value, segment: &Segment) -> Option<&'v mut Value> {
    match segment {
        Segment::Key(key) => {
            if !parent.is_object() {
                *parent = Value::Object(Map::new());
            }
            Some(parent.as_object_mut()?.entry(key).or_insert(Value::Null))
        }
        &Segment::Index(index) => {
            if !parent.is_array() && index == 0 {
                *parent = Value::Array(Vec::new());
            }
            let items = parent.as_array_mut()?;
            if index == items.len() {
                items.push(Value::Null);
            }
            items.get_mut(index)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn path(dotted: &str) -> Path {
        let segment = |step: &str| {
            step.parse()
                .map_or_else(|_| Segment::Key(step.into()), Segment::Index)
        };
        dotted.split('.').map(segment).collect()
    }

    #[test]
    fn edits_change_their_target_alone() {
        let before = json!({"a": [1, 2]});
        for (edit, after) in [
            (
                Edit::Set {
                    path: path("b.c.0"),
                    value: json!(3),
                },
                json!({"a": [1, 2], "b": {"c": [3]}}),
            ),
            (
                Edit::Set {
                    path: path("a.2"),
                    value: json!(3),
                },
                json!({"a": [1, 2, 3]}),
            ),
            (
                Edit::Set {
                    path: path("a.9"),
                    value: json!(3),
                },
                before.clone(),
            ),
            (Edit::Remove { path: path("a.0") }, json!({"a": [2]})),
            (Edit::Remove { path: path("a.2") }, before.clone()),
            (
                Edit::Rename {
                    path: path("a"),
                    to: "b".into(),
                },
                json!({"b": [1, 2]}),
            ),
            (Edit::Quote { path: path("a.1") }, json!({"a": [1, "2"]})),
        ] {
            let mut value = before.clone();
            edit.apply(&mut value);
            assert_eq!(value, after, "{edit:?}");
        }
    }
}
