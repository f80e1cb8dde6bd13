//! JSON as it comes from the API server, and as it is kept.

use std::rc::Rc;

use serde_json::Value;

/// Far more than any schema has, and less than the 128 at which the parser gives up.
const DEEPEST: usize = 64;

/// An object as text, a fraction of its parsed size.
#[derive(Clone, PartialEq)]
pub(crate) struct Json(Rc<str>);

impl Json {
    pub(crate) fn new(object: &Value) -> Self {
        Self(object.to_string().into())
    }

    pub(crate) fn parse(&self) -> Value {
        serde_json::from_str(&self.0).expect("the text was printed from parsed JSON")
    }
}

/// The API server stores deeper nesting than we can parse, in any object's `managedFields` for one.
/// Such values are read as null, as one of them would otherwise fail every list that it is in.
pub(super) fn parse(text: &str) -> kube::Result<Value> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&shallow(text)))
        .map_err(kube::Error::SerdeError)
}

fn shallow(text: &str) -> String {
    let mut kept = String::new();
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    for character in text.chars() {
        let before = depth;
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            '[' | '{' if !in_string => depth += 1,
            ']' | '}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        match (before <= DEEPEST, depth <= DEEPEST) {
            (true, true) => kept.push(character),
            (true, false) => kept.push_str("null"),
            (false, _) => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_nested_too_deeply_reads_as_null() {
        let nest = |levels, inner| (0..levels).fold(inner, |inner, _| json!([inner]));
        let brackets = r#"]]\"[{\"#;
        let text = json!({"a": brackets, "b": nest(200, json!(brackets)), "c": 1}).to_string();
        assert_eq!(
            parse(&text).unwrap(),
            json!({"a": brackets, "b": nest(DEEPEST - 1, Value::Null), "c": 1})
        );
        assert!(parse(&text[..text.len() - 1]).is_err());
    }
}
