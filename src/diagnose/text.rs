//! Reading loosely typed objects, and putting other people's text into a message safely.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

/// The string, or an empty one.
pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The list's items, or none.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

pub(super) fn name_of(object: &Value) -> &str {
    string(&object["metadata"]["name"])
}

pub(super) fn namespace_of(object: &Value) -> &str {
    string(&object["metadata"]["namespace"])
}

/// The item of a list whose `key` is `value`, or null.
pub(super) fn find<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = items(list).iter().find(|item| item[key] == value);
    found.unwrap_or(&Value::Null)
}

/// The object's status condition of this type, or null.
pub(super) fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    find(&object["status"]["conditions"], "type", kind)
}

/// The owner reference of the object's controller.
pub(super) fn controller_of(object: &Value) -> Option<&Value> {
    let owners = items(&object["metadata"]["ownerReferences"]);
    owners.iter().find(|owner| owner["controller"] == true)
}

/// The text on one line of at most `limit` bytes, with whatever could steer a terminal escaped.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for c in text.trim().chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if matches!(c, '\n' | '\t') {
            line.push(' ');
        } else if c.is_control() || reorders {
            line.extend(c.escape_unicode());
        } else {
            line.push(c);
        }
        if line.len() > limit {
            line.truncate(line.floor_char_boundary(limit.saturating_sub(3)));
            line.push_str("...");
            break;
        }
    }
    line
}

/// The text as one word of a shell command.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._/:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn and_list(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words: Vec<_> = words.into_iter().collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
