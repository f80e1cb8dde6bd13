//! Changes one resource of a text, as a form or a one-click fix does.

use serde_json::Value;

use super::error::InputError;
use super::locate::Locator;
use super::parse::parse;
use super::position::Span;
use super::resources::{Resource, find};
use super::rewrite::{Renames, rewrite};
use super::split::{Document, split};
use super::tree::{ROOT, Tree};
use crate::{Edit, Path, Segment};

/// Why a text was left as it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The index is not that of a result of [`check`](super::check).
    #[error("the text has no resource at index {0}")]
    NoSuchResource(usize),
    /// The resource's document can't be read.
    #[error(transparent)]
    Unreadable(#[from] InputError),
    /// No text was found that means the changed value and nothing else.
    #[error("the change can't be written into the document at line {0} safely: make it by hand")]
    Unwritable(usize),
}

/// Each resource as it is written, at the index of its result in [`check`](super::check). `None`
/// stands for one that can't be read.
pub fn objects(text: &str) -> Vec<Option<Value>> {
    let objects = |document: &Document| match parse(document.text) {
        Ok(None) => Vec::new(),
        Ok(Some(tree)) => find(&tree)
            .resources
            .iter()
            .map(|resource| resource.object(&tree).ok())
            .collect(),
        Err(_) => vec![None],
    };
    split(text).iter().flat_map(objects).collect()
}

/// Applies `edits` to the resource whose result in [`check`](super::check) is at `index`.
///
/// Comments, order, quotes and line ends stay, and so does the meaning of everything else: an alias
/// of a value that changes is written out.
pub fn edit(text: &str, index: usize, edits: &[Edit]) -> Result<String, EditError> {
    let (document, tree, resource) = resource_at(text, index)?;
    let mut object = resource
        .object(&tree)
        .map_err(|fault| document.error(fault))?;
    let mut locator = Locator::new(&tree, resource.id);
    for edit in edits {
        locator.apply(edit, &mut object);
    }
    let edited = write_back(
        &document,
        &tree,
        vec![(&resource, object)],
        &renames(edits).collect(),
    )?;
    let rest = &text[document.offset + document.text.len()..];
    Ok([&text[..document.offset], &edited, rest].concat())
}

/// Where a field of the resource at `index` is: its key, or that of the nearest section around it
/// if the field isn't written.
pub fn locate(text: &str, index: usize, path: &Path) -> Option<Span> {
    let (document, tree, resource) = resource_at(text, index).ok()?;
    let range = Locator::new(&tree, resource.id).range(path, true);
    let start = document.start.after(&document.text[..range.start]);
    Some(Span::new(start, start.after(&document.text[range])))
}

fn resource_at(text: &str, index: usize) -> Result<(Document<'_>, Tree<'_>, Resource), EditError> {
    let mut remaining = index;
    for document in split(text) {
        match parse(document.text) {
            Ok(None) => {}
            Ok(Some(tree)) => {
                let mut resources = find(&tree).resources;
                if remaining < resources.len() {
                    return Ok((document, tree, resources.swap_remove(remaining)));
                }
                remaining -= resources.len();
            }
            Err(fault) if remaining == 0 => return Err(document.error(fault).into()),
            Err(_) => remaining -= 1,
        }
    }
    Err(EditError::NoSuchResource(index))
}

pub(super) fn renames(edits: &[Edit]) -> impl Iterator<Item = (String, String)> {
    edits.iter().filter_map(|edit| match edit {
        Edit::Rename { path, to } => match path.segments().last()? {
            Segment::Key(from) => Some((from.clone(), to.clone())),
            Segment::Index(_) => None,
        },
        _ => None,
    })
}

/// The document's text with new objects for some of its resources.
pub(super) fn write_back(
    document: &Document,
    tree: &Tree,
    changed: Vec<(&Resource, Value)>,
    renames: &Renames,
) -> Result<String, EditError> {
    let mut value = tree.value(ROOT).map_err(|fault| document.error(fault))?;
    for (resource, object) in changed {
        resource.store(object, &mut value);
    }
    rewrite(tree, &value, renames).ok_or(EditError::Unwritable(document.start.line))
}
