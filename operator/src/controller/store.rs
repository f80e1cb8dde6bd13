//! A local copy of the watched objects of one kind.
//!
//! What the operator writes is stored at once, so that a reconcile never acts on a state older than
//! its own last write.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem;

use futures::future::select_all;
use serde_json::Value;
use tokio::sync::watch;

use super::api::{Key, Resource};
use super::watch::{Change, Watch};
use crate::failure::Failure;

/// Holds a `T` for each object: only what is worth keeping of it.
pub(crate) struct Store<T> {
    watch: Watch,
    keep: fn(Value) -> T,
    /// One for each watched namespace, or only `""` for all of them.
    shards: BTreeMap<String, RefCell<Shard<T>>>,
    listed: watch::Sender<()>,
}

impl<T: Clone + PartialEq> Store<T> {
    pub(crate) fn new(watch: Watch, scopes: &[Option<&str>], keep: fn(Value) -> T) -> Self {
        let shard = |scope: &Option<&str>| {
            (
                scope.unwrap_or_default().to_owned(),
                RefCell::new(Shard::new()),
            )
        };
        Self {
            watch,
            keep,
            shards: scopes.iter().map(shard).collect(),
            listed: watch::Sender::new(()),
        }
    }

    pub(crate) fn api(&self) -> &Resource {
        &self.watch.resource
    }

    /// Keeps the store current. `changed` gets each `T` that comes or goes, so both the old and the new
    /// one for a change, unless that was [recorded](Self::record).
    pub(crate) async fn follow(&self, changed: impl Fn(&Key, &T)) -> Failure {
        let changed = &changed;
        let watches = self.shards.iter().map(|(namespace, shard)| {
            Box::pin(self.watch.run(namespace, move |change| {
                let differences = self.apply(&mut shard.borrow_mut(), change);
                differences
                    .iter()
                    .for_each(|(key, kept)| changed(key, kept));
            }))
        });
        select_all(watches).await.0
    }

    /// Waits for the first complete list.
    pub(crate) async fn synced(&self) {
        self.until(|| {
            self.shards
                .values()
                .all(|shard| shard.borrow().served.is_some())
        })
        .await;
    }

    /// Waits until a list makes `condition` true.
    pub(crate) async fn until(&self, condition: impl Fn() -> bool) {
        self.listed
            .subscribe()
            .wait_for(|()| condition())
            .await
            .expect("the store holds the sender");
    }

    /// Whether the API server has this kind.
    pub(crate) fn is_served(&self) -> bool {
        self.shards
            .values()
            .all(|shard| shard.borrow().served == Some(true))
    }

    pub(crate) fn get(&self, key: &Key) -> Option<T> {
        self.shard(&key.namespace)?
            .borrow()
            .entries
            .get(key)
            .map(|entry| entry.kept.clone())
    }

    pub(crate) fn keys(&self) -> Vec<Key> {
        self.shards
            .values()
            .flat_map(|shard| shard.borrow().entries.keys().cloned().collect::<Vec<_>>())
            .collect()
    }

    /// What matches in one namespace, by name.
    pub(crate) fn filter(&self, namespace: &str, matches: impl Fn(&T) -> bool) -> Vec<T> {
        let Some(shard) = self.shard(namespace).map(RefCell::borrow) else {
            return Vec::new();
        };
        let entries = shard
            .entries
            .range(Key::new(namespace, "")..)
            .take_while(|(key, _)| key.namespace == namespace);
        entries
            .map(|(_, entry)| &entry.kept)
            .filter(|kept| matches(kept))
            .cloned()
            .collect()
    }

    /// Stores the API server's answer to a write, ahead of the watch.
    pub(crate) fn record(&self, object: Value) -> T {
        let (key, entry) = self.entry(object);
        let kept = entry.kept.clone();
        if let Some(shard) = self.shard(&key.namespace) {
            shard.borrow_mut().record(key, entry);
        }
        kept
    }

    fn shard(&self, namespace: &str) -> Option<&RefCell<Shard<T>>> {
        self.shards.get(namespace).or_else(|| self.shards.get(""))
    }

    fn entry(&self, object: Value) -> (Key, Entry<T>) {
        (
            Key::of(&object),
            Entry {
                version: version_of(&object),
                kept: (self.keep)(object),
            },
        )
    }

    fn apply(&self, shard: &mut Shard<T>, change: Change) -> Vec<(Key, T)> {
        let version = match change {
            Change::Listing => {
                shard.listing.clear();
                return Vec::new();
            }
            Change::Listed(object) => {
                shard.listing.extend([self.entry(object)]);
                return Vec::new();
            }
            Change::Applied(object) => {
                let (key, entry) = self.entry(object);
                return shard.put(key, entry);
            }
            Change::Deleted(object) => return shard.remove(Key::of(&object), version_of(&object)),
            Change::ListedAll(version) => Some(version.parse().unwrap_or(0)),
            Change::NotServed => None,
        };
        self.listed.send_replace(());
        shard.finish_list(version)
    }
}

/// Versions of one kind are ordered as numbers. Where they aren't numbers, all are 0: then writes
/// aren't recorded, and the store simply follows the watch.
fn version_of(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"]
        .as_str()
        .and_then(|version| version.parse().ok())
        .unwrap_or(0)
}

struct Entry<T> {
    version: u64,
    kept: T,
}

/// The methods that take the watch's changes return what came and went.
struct Shard<T> {
    entries: BTreeMap<Key, Entry<T>>,
    listing: BTreeMap<Key, Entry<T>>,
    /// The version up to which the watch has reported.
    position: u64,
    /// Unknown until the first list.
    served: Option<bool>,
}

impl<T: Clone + PartialEq> Shard<T> {
    fn new() -> Self {
        Self {
            entries: BTreeMap::new(),
            listing: BTreeMap::new(),
            position: 0,
            served: None,
        }
    }

    fn record(&mut self, key: Key, entry: Entry<T>) {
        // Once the watch is past this version, it may already have reported the object's deletion.
        if entry.version > self.position {
            self.entries.insert(key, entry);
        }
    }

    fn put(&mut self, key: Key, entry: Entry<T>) -> Vec<(Key, T)> {
        if !self.advance(&key, entry.version) {
            return Vec::new();
        }
        let new = entry.kept.clone();
        let old = self.entries.insert(key.clone(), entry);
        difference(&key, old, Some(&new))
    }

    fn remove(&mut self, key: Key, version: u64) -> Vec<(Key, T)> {
        if !self.advance(&key, version) {
            return Vec::new();
        }
        difference(&key, self.entries.remove(&key), None)
    }

    /// Moves to `version`, and returns whether that has caught up with what is stored for `key`.
    fn advance(&mut self, key: &Key, version: u64) -> bool {
        self.position = version;
        self.entries
            .get(key)
            .is_none_or(|stored| stored.version <= version)
    }

    /// Swaps in the list, which has no version if the kind isn't served.
    fn finish_list(&mut self, version: Option<u64>) -> Vec<(Key, T)> {
        self.served = Some(version.is_some());
        self.position = version.unwrap_or(0);
        let listed = mem::take(&mut self.listing);
        let mut before = mem::replace(
            &mut self.entries,
            version.map(|_| listed).unwrap_or_default(),
        );
        let mut differences = Vec::new();
        for (key, entry) in &self.entries {
            differences.extend(difference(key, before.remove(key), Some(&entry.kept)));
        }
        differences.extend(before.into_iter().map(|(key, entry)| (key, entry.kept)));
        differences
    }
}

fn difference<T: Clone + PartialEq>(
    key: &Key,
    old: Option<Entry<T>>,
    new: Option<&T>,
) -> Vec<(Key, T)> {
    let old = old.map(|entry| entry.kept);
    if old.as_ref() == new {
        return Vec::new();
    }
    old.into_iter()
        .chain(new.cloned())
        .map(|kept| (key.clone(), kept))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(version: u64) -> Entry<u64> {
        Entry {
            version,
            kept: version,
        }
    }

    fn key(name: &str) -> Key {
        Key::new("default", name)
    }

    #[test]
    fn a_watch_that_lags_does_not_undo_a_write() {
        let mut shard = Shard::new();
        shard.record(key("a"), entry(10));
        assert_eq!(shard.remove(key("a"), 8), []);
        assert_eq!(shard.put(key("a"), entry(9)), []);
        assert_eq!(
            shard.put(key("a"), entry(10)),
            [],
            "the echo of our own write is no news"
        );
        assert_eq!(
            shard.put(key("a"), entry(11)),
            [(key("a"), 10), (key("a"), 11)]
        );
    }

    #[test]
    fn a_late_answer_does_not_revive_a_deleted_object() {
        let mut shard = Shard::new();
        shard.put(key("a"), entry(10));
        shard.remove(key("a"), 11);
        shard.record(key("a"), entry(10));
        assert!(shard.entries.is_empty());
    }

    #[test]
    fn a_new_list_reports_what_came_changed_and_went() {
        let mut shard = Shard::new();
        for (name, version) in [("same", 1), ("changed", 2), ("gone", 3)] {
            shard.put(key(name), entry(version));
        }
        shard.listing.extend(
            [("same", 1), ("changed", 4), ("new", 5)].map(|(name, at)| (key(name), entry(at))),
        );
        let differences = [("changed", 2), ("changed", 4), ("new", 5), ("gone", 3)];
        assert_eq!(
            shard.finish_list(Some(6)),
            differences.map(|(name, kept)| (key(name), kept))
        );
        assert_eq!(shard.entries.len(), 3);
    }
}
