//! Label selectors.

use serde_json::Value;

use crate::json::{items, string};

/// One expression of a selector. An entry of `matchLabels` is an `In` with one value.
pub(crate) struct Requirement<'a> {
    pub key: &'a str,
    pub operator: &'a str,
    pub values: &'a [Value],
}

impl Requirement<'_> {
    /// `label` is the value of the label [`Self::key`], if there is one.
    pub(crate) fn is_met_by(&self, label: Option<&str>) -> bool {
        let is_listed = label.is_some_and(|label| self.values.iter().any(|value| value == label));
        match self.operator {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            _ => false,
        }
    }
}

/// All that must hold for `selector` to select something.
pub(crate) fn requirements(selector: &Value) -> impl Iterator<Item = Requirement<'_>> {
    let labels = selector["matchLabels"].as_object().into_iter().flatten();
    let labels = labels
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| Requirement {
            key,
            operator: "In",
            values: std::slice::from_ref(value),
        });
    let expressions = items(&selector["matchExpressions"])
        .iter()
        .map(|expression| Requirement {
            key: string(&expression["key"]),
            operator: string(&expression["operator"]),
            values: items(&expression["values"]),
        });
    labels.chain(expressions)
}
