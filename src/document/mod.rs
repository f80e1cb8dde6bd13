//! Manifests as text: YAML or JSON, read as kubectl reads it.
//!
//! [`check`], [`apply_defaults`], [`render`] and [`fix`] are the commands of the CLI and the
//! functions of the npm package. A text may have many documents and `List`s, and objects of other
//! kinds are skipped.

mod check;
mod edit;
mod emit;
mod encoding;
mod error;
mod fix;
mod limits;
mod locate;
mod near_miss;
mod output;
mod parse;
mod position;
mod quick;
mod report;
mod resources;
mod rewrite;
mod scalar;
mod settings;
mod split;
mod syntax_error;
#[cfg(test)]
mod tests;
mod tree;
mod value;

use serde_json::Value;

pub use self::edit::{EditError, edit, locate, objects};
pub use self::emit::{to_yaml, to_yaml_stream};
pub use self::encoding::{Encoding, decode};
pub use self::error::InputError;
pub use self::fix::{Applied, Fixed, fix};
pub use self::limits::MAX_INPUT_BYTES;
pub use self::output::{Output, apply_defaults, render};
pub use self::position::Span;
pub use self::report::{Checked, Diagnostic, Report};
pub use self::settings::{SettingsTextError, settings};
pub use self::split::{Document, split};
use crate::Settings;

/// The verdict of admission on each of our resources in a text, with positions.
///
/// ```
/// use memwarden_core::{Settings, document};
///
/// let text = "apiVersion: memcached.c5c3.io/v1beta1
/// kind: Memcached
/// metadata: {name: cache}
/// spec:
///   replicas: 100
/// ";
/// let report = document::check(text, &Settings::default());
/// let finding = &report.results[0].findings[0];
/// assert_eq!((finding.span.line, finding.span.column), (5, 13));
/// ```
pub fn check(text: &str, settings: &Settings) -> Report {
    let mut report = Report::default();
    for document in split(text) {
        report.append(document.check(settings));
    }
    report
}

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
        let duplicate = tree.duplicate_keys(tree::ROOT).into_iter().next();
        duplicate.map_or(Ok(Some(value)), Err)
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
