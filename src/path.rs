//! The place of a value in a resource.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text;

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    /// A field of an object, or a key of a map.
    Key(String),
    /// An item of a list.
    Index(usize),
}

/// The place of a value in a resource. It prints as the API server prints one: `spec.tolerations[0].key`,
/// or `spec.podLabels[example.com/team]` for a key that isn't a plain word.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path(Vec<Segment>);

impl Path {
    /// The steps from the top of the resource.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub(crate) fn starts_with(&self, prefix: &Path) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// The keys alone, which stay the same when the items of a list move.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        })
    }
}

impl Segment {
    pub(crate) fn get_mut<'v>(&self, parent: &'v mut Value) -> Option<&'v mut Value> {
        match self {
            Segment::Key(key) => parent.get_mut(key),
            Segment::Index(index) => parent.get_mut(index),
        }
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Path(segments.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if !is_word(key) => write!(f, "[{}]", text::escaped(key))?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

fn is_word(key: &str) -> bool {
    (1..=63).contains(&key.len())
        && key
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_are_not_words_are_bracketed_and_escaped() {
        let key = |key: &str| Segment::Key(key.into());
        let path = Path::from_iter([key("spec"), key("a"), Segment::Index(2), key("x.io/b\n")]);
        assert_eq!(path.to_string(), r"spec.a[2][x.io/b\n]");
    }
}
