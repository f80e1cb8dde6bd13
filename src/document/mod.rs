//! Manifests as text: YAML or JSON, read as kubectl reads it.

#![allow(dead_code)]

mod emit;
mod encoding;
mod error;
mod limits;
mod parse;
mod position;
mod scalar;
mod split;
mod tree;
mod value;

use serde_json::Value;

pub use self::emit::{to_yaml, to_yaml_stream};
pub use self::encoding::{Encoding, decode};
pub use self::error::InputError;
pub use self::limits::MAX_INPUT_BYTES;
pub use self::split::{Document, split};

/// The value of every document that has one, whatever its kind. A `List` stays one value.
///
/// ```
/// let values = memwarden_core::document::read("enabled: yes\n---\nmode: 0755\n")?;
/// assert_eq!(values, [serde_json::json!({"enabled": true}), serde_json::json!({"mode": 493})]);
/// # Ok::<(), memwarden_core::document::InputError>(())
/// ```
pub fn read(text: &str) -> Result<Vec<Value>, InputError> {
    let value = |document: &Document| {
        let Some(tree) = parse::parse(document.text)? else {
            return Ok(None);
        };
        let value = tree.value(tree::ROOT)?;
        tree.duplicate_keys(tree::ROOT)
            .into_iter()
            .next()
            .map_or(Ok(Some(value)), Err)
    };
    split(text)
        .iter()
        .filter_map(|document| {
            value(document)
                .map_err(|fault| document.error(fault))
                .transpose()
        })
        .collect()
}

#[cfg(test)]
mod tests;
