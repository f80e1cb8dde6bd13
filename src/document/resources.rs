//! Finds our resources in a document: the document itself, or the items of a `List`.

use serde_json::Value;

use super::error::{Fault, FaultKind};
use super::limits::{MAX_RESOURCE_BYTES, too_large};
use super::near_miss::{Mistake, Written, identify, resembles};
use super::tree::{Id, ROOT, Tree};
use crate::Kind;

/// A resource that is ours, or was meant to be.
#[derive(Debug)]
pub(super) struct Resource {
    pub(super) id: Id,
    pub(super) kind: Kind,
    /// What is wrong with its `apiVersion` and `kind`.
    pub(super) mistakes: Vec<Mistake>,
    /// Its JSON pointer in the document's value.
    pub(super) pointer: String,
    /// The `apiVersion` and `kind` that it takes from a list such as `MemcachedList`.
    pub(super) inherited: Vec<Written>,
}

impl Resource {
    /// The object that kubectl would send.
    pub(super) fn object(&self, tree: &Tree) -> Result<Value, Fault> {
        let span = &tree[self.id].span;
        if span.len() > MAX_RESOURCE_BYTES {
            let message = too_large("resource", MAX_RESOURCE_BYTES);
            return Err(Fault::new(
                FaultKind::Limit,
                message,
                span.start..span.start,
            ));
        }
        if tree.is_sequence(ROOT) {
            let message = "kubectl can't read a bare list: put --- between the resources, or \
                           make them the items of a List";
            return Err(Fault::new(
                FaultKind::Syntax,
                message,
                span.start..span.start,
            ));
        }
        let mut object = tree.value(self.id)?;
        for Written { key, value } in &self.inherited {
            object[key] = value.as_str().into();
        }
        Ok(object)
    }

    /// Puts a changed [`Resource::object`] back into the value of its document.
    pub(super) fn store(&self, mut object: Value, document: &mut Value) {
        if let Some(fields) = object.as_object_mut() {
            let inherited = |key: &str, value: &Value| {
                self.inherited
                    .iter()
                    .any(|field| field.key == key && field.value == *value)
            };
            fields.retain(|key, value| !inherited(key, value));
        }
        if let Some(place) = document.pointer_mut(&self.pointer) {
            *place = object;
        }
    }
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) resources: Vec<Resource>,
    pub(super) skipped: usize,
}

pub(super) fn find(tree: &Tree) -> Found {
    let mut found = Found::default();
    if tree.is_sequence(ROOT) {
        for (index, item) in tree.children(ROOT).enumerate() {
            found.visit(tree, item, format!("/{index}"), &[]);
        }
        found.skipped = usize::from(found.resources.is_empty());
    } else {
        found.visit(tree, ROOT, String::new(), &[]);
    }
    found
}

/// The top-level fields that say what an object is.
#[derive(Default)]
struct Head {
    /// More than one means a duplicate key, as when the `---` between two objects is missing.
    api_versions: Vec<Written>,
    kinds: Vec<Written>,
    items: Option<Id>,
    has_metadata: bool,
}

impl Head {
    fn of(tree: &Tree, id: Id) -> Self {
        let mut head = Self::default();
        if !tree.is_mapping(id) {
            return head;
        }
        let mut mistyped = Vec::new();
        // A faulty `<<` is reported with the object's value, if the object turns out to be ours.
        _ = tree.each_entry(id, &mut |key, value| {
            let key = tree.string(key).unwrap_or_default();
            let written = || Written {
                key: key.into(),
                value: tree.name(value).unwrap_or_default().into(),
            };
            match key {
                "apiVersion" => head.api_versions.push(written()),
                "kind" => head.kinds.push(written()),
                "items" => head.items = tree.is_sequence(value).then(|| tree.resolve(value)),
                "metadata" => head.has_metadata = true,
                "spec" | "status" | "data" => {}
                _ => mistyped.push(written()),
            }
            Ok(())
        });
        for (fields, name, slips) in [
            (&mut head.api_versions, "apiVersion", 2),
            (&mut head.kinds, "kind", 1),
        ] {
            if fields.is_empty() {
                fields.extend(
                    mistyped
                        .iter()
                        .find(|field| resembles(&field.key, name, slips))
                        .cloned(),
                );
            }
        }
        head
    }

    /// What the items take from a list, if this is one.
    fn for_items(&self) -> Option<Vec<Written>> {
        let kind = self.kinds.last()?;
        let of_items = kind.value.strip_suffix("List")?;
        let kind = Written {
            key: "kind".into(),
            value: of_items.into(),
        };
        Some(match self.api_versions.last() {
            Some(api_version) if !of_items.is_empty() => vec![api_version.clone(), kind],
            _ => Vec::new(),
        })
    }
}

impl Found {
    fn visit(&mut self, tree: &Tree, id: Id, pointer: String, from_list: &[Written]) {
        let mut head = Head::of(tree, id);
        if let Some(for_items) = head.for_items() {
            for (index, item) in head
                .items
                .into_iter()
                .flat_map(|items| tree.children(items))
                .enumerate()
            {
                self.visit(tree, item, format!("{pointer}/items/{index}"), &for_items);
            }
            return;
        }

        let mut inherited = Vec::new();
        if let ([api_version, kind], [], []) = (from_list, &head.api_versions[..], &head.kinds[..])
            && tree.is_mapping(id)
        {
            head.api_versions.push(api_version.clone());
            head.kinds.push(kind.clone());
            inherited = from_list.to_vec();
        }
        let identity = (0..head.api_versions.len().max(head.kinds.len()))
            .rev()
            .find_map(|nth| {
                let api_version = head.api_versions.get(nth).or(head.api_versions.last());
                identify(
                    api_version,
                    head.kinds.get(nth).or(head.kinds.last()),
                    head.has_metadata,
                )
            });
        match identity {
            Some((kind, mistakes)) => {
                self.resources.push(Resource {
                    id,
                    kind,
                    mistakes,
                    pointer,
                    inherited,
                });
            }
            None => self.skipped += 1,
        }
    }
}
