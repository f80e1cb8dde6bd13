//! The JSON value that kubectl makes of a tree.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::error::{Fault, FaultKind};
use super::scalar;
use super::syntax_error::TEMPLATE;
use super::tree::{Id, Shape, Style, Tree};

impl Tree<'_> {
    /// The value of a node. Of two equal keys the last one counts.
    pub(super) fn value(&self, id: Id) -> Result<Value, Fault> {
        Ok(match &self[id].shape {
            Shape::Scalar { text, style, tag } => scalar::value(text, *style == Style::Plain, *tag)
                .map_err(|message| self.fault(id, message))?,
            Shape::Sequence { .. } => Value::Array(
                self.children(id)
                    .map(|item| self.value(item))
                    .collect::<Result<_, _>>()?,
            ),
            Shape::Mapping { .. } => {
                let mut map = Map::new();
                self.each_entry(id, &mut |key, value| {
                    map.insert(self.key(key)?, self.value(value)?);
                    Ok(())
                })?;
                Value::Object(map)
            }
            Shape::Alias(target) => self.value(*target)?,
        })
    }

    pub(super) fn key(&self, id: Id) -> Result<String, Fault> {
        match &self[self.resolve(id)].shape {
            Shape::Scalar { text, style, tag } => scalar::key(text, *style == Style::Plain, *tag)
                .map_err(|message| self.fault(id, message)),
            _ if self.text[..self[id].span.start].ends_with('{') => Err(self.fault(id, TEMPLATE)),
            _ => Err(self.fault(id, "a key must be text, not a mapping or a list")),
        }
    }

    /// Visits a mapping's keys and values with its merge keys resolved. A later entry replaces an
    /// earlier one, so for kubectl `<<` also replaces the keys that are written above it.
    pub(super) fn each_entry(
        &self,
        mapping: Id,
        visit: &mut dyn FnMut(Id, Id) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for (key, value) in self.pairs(self.resolve(mapping)) {
            if !self.is_merge_key(key) {
                visit(key, value)?;
                continue;
            }
            for source in self.merge_sources(value) {
                if !self.is_mapping(source) {
                    return Err(self.fault(source, "<< needs a mapping, or a list of mappings"));
                }
                self.each_entry(source, visit)?;
            }
        }
        Ok(())
    }

    /// What the value of a `<<` merges, weakest first.
    pub(super) fn merge_sources(&self, value: Id) -> Vec<Id> {
        let mut sources = match self[value].shape {
            Shape::Sequence { .. } => self.children(value).collect(),
            _ => vec![value],
        };
        sources.reverse();
        sources
    }

    /// Each key that repeats an earlier one of its mapping, in `id` or what its aliases refer to.
    pub(super) fn duplicate_keys(&self, id: Id) -> Vec<Fault> {
        let mut found = BTreeMap::new();
        let mut pending = vec![id];
        let mut followed = BTreeSet::new();
        let mut keys = Vec::new();
        while let Some(top) = pending.pop() {
            for id in top..self[top].next {
                match self[id].shape {
                    Shape::Alias(target) if followed.insert(target) => pending.push(target),
                    Shape::Mapping { .. } => {
                        let own = self.pairs(id).filter(|&(key, _)| !self.is_merge_key(key));
                        keys.extend(own.filter_map(|(key, _)| Some((self.name(key)?, key))));
                        // Lengths tell most keys apart, and are quicker to compare than text.
                        keys.sort_unstable_by(|(a, a_id), (b, b_id)| {
                            (a.len(), a, a_id).cmp(&(b.len(), b, b_id))
                        });
                        for [(first, _), (second, key)] in keys.array_windows() {
                            if first == second {
                                found.insert(*key, format!("the key {second:?} appears twice"));
                            }
                        }
                        keys.clear();
                    }
                    _ => {}
                }
            }
        }
        let fault = |(key, message): (Id, String)| {
            Fault::new(FaultKind::DuplicateKey, message, self[key].span.clone())
        };
        found.into_iter().map(fault).collect()
    }

    /// Like [`Tree::key`], but an ordinary key is not copied.
    pub(super) fn name(&self, id: Id) -> Option<Cow<'_, str>> {
        match self.string(id) {
            Some(text) => Some(text.into()),
            None => self.key(id).ok().map(Into::into),
        }
    }

    /// The text of a node that is a string without a tag.
    pub(super) fn string(&self, id: Id) -> Option<&str> {
        match &self[self.resolve(id)].shape {
            Shape::Scalar {
                text,
                style,
                tag: None,
            } if *style != Style::Plain || scalar::Plain::of(text) == scalar::Plain::String => {
                Some(text)
            }
            _ => None,
        }
    }

    fn fault(&self, id: Id, message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Syntax, message, self[id].span.clone())
    }
}
