//! Settings from a text.

use serde_json::Value;

use super::error::InputError;
use crate::{Settings, SettingsError};

/// Why a text doesn't give settings.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsTextError {
    /// It is not YAML or JSON.
    #[error(transparent)]
    Unreadable(#[from] InputError),
    /// A setting is unknown or has a wrong value.
    #[error(transparent)]
    Invalid(#[from] SettingsError),
    /// It has several documents, and which one counts is not clear.
    #[error("expected one document of settings, or one policy that has some, but found {0}")]
    Ambiguous(usize),
}

/// Reads settings that stand alone, or those of a Kubewarden policy in a manifest. An empty text
/// gives the defaults.
pub fn settings(text: &str) -> Result<Settings, SettingsTextError> {
    let documents = super::read(text)?;
    let objects = documents
        .iter()
        .flat_map(|document| match document["items"].as_array() {
            Some(items) if document["kind"] == "List" => items.as_slice(),
            _ => std::slice::from_ref(document),
        });
    let mut candidates: Vec<_> = objects
        .filter(|object| is_policy(object))
        .map(|policy| &policy["spec"]["settings"])
        .collect();
    if candidates.is_empty() {
        candidates.extend(&documents);
    } else {
        // The module is deployed twice, and the one that only validates has the last word.
        let validates = |settings: &&Value| settings["validateOnly"] == true;
        if candidates.iter().any(validates) {
            candidates.retain(validates);
        }
        candidates.retain(|settings| !settings.is_null() && **settings != serde_json::json!({}));
        candidates.dedup();
    }
    match candidates[..] {
        [] => Ok(Settings::default()),
        [settings] => Ok(Settings::from_value(settings)?),
        _ => Err(SettingsTextError::Ambiguous(candidates.len())),
    }
}

fn is_policy(object: &Value) -> bool {
    matches!(
        object["kind"].as_str(),
        Some("ClusterAdmissionPolicy" | "AdmissionPolicy")
    )
}
