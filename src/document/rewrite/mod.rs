//! Changes a document's text so that it means a new value, and touches nothing else.
//!
//! One walk compares the tree with the new value and collects replacements of text. It goes in the
//! order of the text, so at each alias it knows what has become of the anchor: an alias stays if it
//! still gives the wanted value, and is written out if it doesn't.

mod splice;
mod style;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use self::splice::{Slot, Splicer};
use super::emit::in_reading_order;
use super::parse::parse;
use super::tree::{Id, ROOT, Shape, Tree};

/// Old and new names of keys. A key that is renamed keeps its place and its value's comments.
pub(super) type Renames = BTreeSet<(String, String)>;

/// The text of `tree`, changed to mean `new`. The result is parsed again, and if it means anything
/// else there is none.
pub(super) fn rewrite(tree: &Tree, new: &Value, renames: &Renames) -> Option<String> {
    let mut walk = Walk {
        tree,
        renames,
        splicer: Splicer::new(tree),
        anchors: BTreeMap::new(),
    };
    walk.node(ROOT, Slot::Root, new);
    let text = walk.splicer.finish()?;
    let written = parse(&text).ok()??.value(ROOT).ok()?;
    (written == *new).then_some(text)
}

struct Walk<'a> {
    tree: &'a Tree<'a>,
    renames: &'a Renames,
    splicer: Splicer<'a>,
    /// The anchored nodes that change: their new value, or `None` if the anchor is deleted.
    anchors: BTreeMap<Id, Option<&'a Value>>,
}

impl<'a> Walk<'a> {
    fn node(&mut self, id: Id, slot: Slot<'a>, new: &'a Value) {
        let tree = self.tree;
        if tree[id].anchored && tree.value(id).ok().as_ref() != Some(new) {
            self.anchors.insert(id, Some(new));
        }
        let stays = match (&tree[id].shape, new) {
            (Shape::Mapping { .. }, Value::Object(new)) if style::is_regular(tree, id) => {
                self.mapping(id, new)
            }
            (Shape::Sequence { .. }, Value::Array(new)) => self.sequence(id, new),
            _ => self.untouched_value(id).as_ref() == Some(new),
        };
        if stays {
            return;
        }
        let keeps_anchor = self.splicer.replace(id, slot, new);
        self.delete_anchors(id + usize::from(keeps_anchor), tree[id].next);
    }

    /// Returns false if nothing of the mapping stays, so that it is better written anew.
    fn mapping(&mut self, id: Id, new: &'a Map<String, Value>) -> bool {
        let tree = self.tree;
        let mut counting = BTreeMap::new();
        _ = tree.each_entry(id, &mut |key, _| {
            counting.insert(tree.key(key)?, key);
            Ok(())
        });

        // The keys to which the text so far gives the wanted value, and those written here.
        let mut right = BTreeSet::new();
        let mut own = BTreeSet::new();
        let mut shadowed = Vec::new();
        let mut kept = Vec::new();
        for (key, value) in tree.pairs(id) {
            let keep = if tree.is_merge_key(key) {
                self.merge(value, new, &own, &mut right)
            } else if !self.is_stable(key) {
                false
            } else {
                let name = tree.key(key).unwrap_or_default();
                if counting.get(&name) != Some(&key) {
                    shadowed.push((kept.len(), name));
                    self.is_stable(value)
                } else if let Some((name, wanted)) = new.get_key_value(&name).or_else(|| {
                    let free = |to: &str| !counting.contains_key(to) && !own.contains(to);
                    self.rename(key, &name, new, free)
                }) {
                    self.node(value, self.splicer.slot(id, key), wanted);
                    own.insert(name.as_str());
                    right.insert(name.as_str());
                    true
                } else {
                    false
                }
            };
            if !keep {
                self.delete_anchors(key, tree[value].next);
            }
            kept.push(keep);
        }
        for (index, name) in shadowed {
            kept[index] &= right.contains(name.as_str());
        }

        let missing = in_reading_order(new)
            .into_iter()
            .filter(|(key, _)| !right.contains(key));
        let added: Vec<_> = missing.map(|(key, value)| (Some(key), value)).collect();
        self.splicer.restructure(id, &kept, &added)
    }

    fn rename(
        &mut self,
        key: Id,
        name: &str,
        new: &'a Map<String, Value>,
        free: impl Fn(&str) -> bool,
    ) -> Option<(&'a String, &'a Value)> {
        let renames = self.renames.range((name.to_owned(), String::new())..);
        let mut names = renames
            .take_while(|(from, _)| from == name)
            .map(|(_, to)| to);
        let (to, value) = names.find_map(|to| new.get_key_value(to).filter(|_| free(to)))?;
        self.splicer.rename(key, to).then_some((to, value))
    }

    /// Whether a `<<` can stay: it must neither bring an unwanted key nor spoil one above it.
    fn merge(
        &self,
        value: Id,
        new: &'a Map<String, Value>,
        own: &BTreeSet<&str>,
        right: &mut BTreeSet<&'a str>,
    ) -> bool {
        let mut inherited = Map::new();
        for source in self.tree.merge_sources(value) {
            let Some(Value::Object(entries)) = self.untouched_value(source) else {
                return false;
            };
            inherited.extend(entries);
        }
        let harmless = |(key, value): (&String, &Value)| {
            new.get(key)
                .is_some_and(|wanted| wanted == value || !own.contains(key.as_str()))
        };
        if !inherited.iter().all(harmless) {
            return false;
        }
        for (key, wanted) in inherited.keys().filter_map(|key| new.get_key_value(key)) {
            if inherited[key] == *wanted {
                right.insert(key);
            } else {
                right.remove(key.as_str());
            }
        }
        true
    }

    /// Returns false if nothing of the sequence stays.
    fn sequence(&mut self, id: Id, new: &'a [Value]) -> bool {
        let tree = self.tree;
        let items: Vec<_> = tree.children(id).collect();
        let kept = if items.len() > new.len() {
            let old: Vec<_> = items
                .iter()
                .map(|&item| tree.value(item).unwrap_or_default())
                .collect();
            survivors(&old, new)
        } else {
            vec![true; items.len()]
        };
        let mut wanted = new.iter();
        for (&item, &keep) in items.iter().zip(&kept) {
            match keep.then(|| wanted.next()).flatten() {
                Some(value) => self.node(item, self.splicer.slot(id, item), value),
                None => self.delete_anchors(item, tree[item].next),
            }
        }
        let added: Vec<_> = wanted.map(|value| (None, value)).collect();
        self.splicer.restructure(id, &kept, &added)
    }

    /// What a node will mean if its text stays, where that is known.
    fn untouched_value(&self, id: Id) -> Option<Value> {
        if let Shape::Alias(target) = self.tree[id].shape
            && let Some(changed) = self.anchors.get(&target)
        {
            return changed.cloned();
        }
        self.is_stable(id).then(|| self.tree.value(id).ok())?
    }

    /// Whether no alias in a node refers to an anchor that changes.
    fn is_stable(&self, id: Id) -> bool {
        (id..self.tree[id].next).all(|inner| match self.tree[inner].shape {
            Shape::Alias(target) => !self.anchors.contains_key(&target),
            _ => true,
        })
    }

    fn delete_anchors(&mut self, from: Id, to: Id) {
        let anchored = (from..to).filter(|&id| self.tree[id].anchored);
        self.anchors.extend(anchored.map(|id| (id, None)));
    }
}

/// Which of the `old` items stay, to become the fewer `new` ones.
fn survivors(old: &[Value], new: &[Value]) -> Vec<bool> {
    /// Keeps the search linear. Missing a match only changes which line an item's comment is on.
    const LOOKAHEAD: usize = 64;

    let mut surplus = old.len() - new.len();
    let mut wanted = new.iter().peekable();
    let mut kept = Vec::with_capacity(old.len());
    for (index, item) in old.iter().enumerate() {
        let later = &old[index + 1..][..surplus.min(LOOKAHEAD).min(old.len() - index - 1)];
        let keep = wanted
            .next_if(|next| *next == item || !later.contains(next))
            .is_some();
        surplus -= usize::from(!keep);
        kept.push(keep);
    }
    kept
}
