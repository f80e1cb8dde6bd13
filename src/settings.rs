//! What an administrator can change about validation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema::{BOOL, INT32, Node, QUANTITY, TEXT, list, map, openapi, section};
use crate::syntax::image;
use crate::{Severity, rules};

section! {
    /// The settings as they are written.
    struct Written {
        /// Only validate, and never patch in defaults.
        "validateOnly" => validate_only: bool = BOOL;
        /// Another severity for a rule, by its id.
        "rules" => rules: BTreeMap<String, String> = map(&TEXT.one_of(&["error", "warning", "off"]).in_crd());
        /// Limits of your own, all off by default.
        "guardrails" => guardrails: Guardrails = Guardrails::SHAPE;
    }

    /// Limits that an administrator opts into.
    pub(crate) struct Guardrails {
        /// Registries, or paths in them, that images may come from: `docker.io/library`.
        "allowedRegistries" => allowed_registries: Vec<String> = list(&TEXT.syntax(&image::PREFIX).in_crd());
        /// Images must have a digest.
        "requirePinnedImages" => require_pinned_images: bool = BOOL;
        /// The most pods of one cache, autoscaled or not.
        "maxReplicas" => max_replicas: Option<i32> = INT32.at_least(0).in_crd();
        /// The most memory of one cache: its most pods, times each one's limit or else its cache size.
        "maxTotalMemory" => max_total_memory: Option<String> = QUANTITY;
        /// Clients must connect over TLS.
        "requireTls" => require_tls: bool = BOOL;
        /// The network policy must be enabled.
        "requireNetworkPolicy" => require_network_policy: bool = BOOL;
        /// The memcached container must have a memory limit.
        "requireMemoryLimit" => require_memory_limit: bool = BOOL;
    }
}

/// A severity for each rule, and guardrails. Every host takes the same settings.
///
/// ```
/// # use memwarden_core::Settings;
/// # use serde_json::json;
/// let strict = json!({"rules": {"memory-headroom": "error"}, "guardrails": {"maxReplicas": 8}});
/// assert!(Settings::from_value(&strict).is_ok());
/// assert!(Settings::from_value(&json!({"rules": {"item-size": "off"}})).is_err());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Value")]
pub struct Settings(Written);

/// Everything that is wrong with some settings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid settings: {}", .0.join("; "))]
pub struct SettingsError(Vec<String>);

impl Settings {
    /// Reads settings. Null means the defaults.
    ///
    /// # Errors
    ///
    /// If a setting or a rule id is unknown, a value is wrong, or a rule is lowered that can't be.
    pub fn from_value(value: &Value) -> Result<Settings, SettingsError> {
        if value.is_null() || value.as_object().is_some_and(|fields| fields.is_empty()) {
            return Ok(Settings::default());
        }
        if !value.is_object() {
            return Err(SettingsError(vec!["they must be a mapping".to_owned()]));
        }
        let mut value = value.clone();
        // To Kubernetes' YAML, an unquoted `off` is `false`.
        let levels = value
            .get_mut("rules")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten();
        levels
            .filter(|(_, level)| **level == false)
            .for_each(|(_, level)| *level = "off".into());

        let root = Node::root(&value, &Written::SHAPE);
        let mut errors: Vec<_> = rules::shape_findings(&root)
            .into_iter()
            .map(|finding| finding.message)
            .collect();
        for (id, level) in root.get("rules").entries() {
            match rules::rule(id) {
                Err(unknown) => errors.push(format!("rules: {unknown}")),
                Ok(rule) if rule.enforced() && matches!(level.text(), Some("warning" | "off")) => {
                    errors.push(format!(
                        "rules.{id}: it proves that a resource can't run, and can't be lowered"
                    ));
                }
                Ok(_) => {}
            }
        }
        if root
            .at("guardrails.maxTotalMemory")
            .quantity()
            .is_some_and(|cap| cap.is_negative())
        {
            errors.push("guardrails.maxTotalMemory: must not be negative".to_owned());
        }
        if !errors.is_empty() {
            return Err(SettingsError(errors));
        }
        let written = serde_json::from_value(root.readable().unwrap_or_default());
        written
            .map(Settings)
            .map_err(|error| SettingsError(vec![error.to_string()]))
    }

    /// The JSON Schema of what [`Settings::from_value`] reads.
    pub fn schema() -> Value {
        openapi::standalone(&Written::SHAPE)
    }

    /// Whether the host must leave resources unchanged.
    pub fn validate_only(&self) -> bool {
        self.0.validate_only
    }

    /// These settings, for a host whose changes to a resource wouldn't be stored.
    #[must_use]
    pub fn validating(&self) -> Settings {
        Settings(Written {
            validate_only: true,
            ..self.0.clone()
        })
    }

    pub(crate) fn guardrails(&self) -> &Guardrails {
        &self.0.guardrails
    }

    /// The severity of a finding of `rule` that was `found` so, or `None` if the rule is off.
    pub(crate) fn severity(&self, rule: &str, found: Severity) -> Option<Severity> {
        match self.0.rules.get(rule).map(String::as_str) {
            Some("error") => Some(Severity::Error),
            Some("warning") => Some(Severity::Warning),
            Some(_) => None,
            None => Some(found),
        }
    }
}

impl TryFrom<Value> for Settings {
    type Error = SettingsError;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        Settings::from_value(&value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::yaml;

    #[test]
    fn mistakes_are_named() {
        for (settings, complaint) in [
            ("[]", "must be a mapping"),
            ("{validateonly: true}", r#"did you mean "validateOnly"?"#),
            (
                "{guardrails: {maxReplica: 3}}",
                r#"did you mean "maxReplicas"?"#,
            ),
            (
                "{guardrails: {maxTotalMemory: 8GB}}",
                "guardrails.maxTotalMemory",
            ),
            ("{guardrails: {maxTotalMemory: -1}}", "negative"),
            (
                "{guardrails: {allowedRegistries: ['https://a.example']}}",
                "allowedRegistries[0]",
            ),
            (
                "{guardrails: {allowedRegistries: [bitnami]}}",
                "allowedRegistries[0]",
            ),
            (
                "{rules: {memory-headrom: off}}",
                r#"did you mean "memory-headroom"?"#,
            ),
            (
                "{rules: {memory-headroom: warn}}",
                r#""error", "warning", "off""#,
            ),
            ("{rules: {item-size: off}}", "can't be lowered"),
        ] {
            let error = Settings::from_value(&yaml(settings))
                .unwrap_err()
                .to_string();
            assert!(error.contains(complaint), "{settings}: {error}");
        }
    }

    #[test]
    fn settings_survive_serialization() {
        let written =
            "{rules: {unknown-argument: off}, guardrails: {maxTotalMemory: 1024, maxReplicas: 0}}";
        let settings = Settings::from_value(&yaml(written)).unwrap();
        assert_eq!(settings.severity("unknown-argument", Severity::Error), None);
        assert_eq!(
            serde_json::from_value::<Settings>(serde_json::to_value(&settings).unwrap()).unwrap(),
            settings
        );
    }
}
