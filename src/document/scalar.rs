//! What a scalar means to kubectl, which reads YAML 1.1 and then converts it to JSON.

use k8s_openapi::ByteString;
use serde_json::Value;

/// The tag of a scalar, as far as it changes the meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    /// `!!str`, and every tag that kubectl doesn't know.
    String,
    Null,
    Bool,
    Int,
    Float,
    Binary,
}

/// The meaning of a scalar that has no quotes, before the conversion to JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String,
}

impl Plain {
    pub(super) fn of(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ => match text.as_bytes() {
                [b'0'..=b'9' | b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] => {
                    number(text).unwrap_or(Self::String)
                }
                _ => Self::String,
            },
        }
    }
}

fn number(text: &str) -> Option<Plain> {
    if text.contains('_') {
        return number(&text.replace('_', ""));
    }
    if let Some(integer) = integer(text) {
        if let Ok(small) = i64::try_from(integer) {
            return Some(Plain::Int(small));
        }
        if let Ok(large) = u64::try_from(integer) {
            return Some(Plain::Float(large as f64));
        }
    }
    // Being finite also rules out the words `inf` and `nan`, which Rust would accept.
    text.parse()
        .ok()
        .filter(|float: &f64| float.is_finite())
        .map(Plain::Float)
}

/// An integer in Go's notation, where a leading zero means octal.
fn integer(text: &str) -> Option<i128> {
    if let Some(digits) = text.strip_prefix("0b") {
        return i128::from_str_radix(digits, 2).ok();
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

/// The JSON value of a scalar. `plain` says that it has neither quotes nor a block indicator.
pub(super) fn value(text: &str, plain: bool, tag: Option<Tag>) -> Result<Value, String> {
    let meaning = match tag {
        None if plain => Plain::of(text),
        None | Some(Tag::String) => Plain::String,
        Some(Tag::Binary) => return binary(text),
        Some(tag) => match (tag, Plain::of(text)) {
            (Tag::Null, meaning @ Plain::Null)
            | (Tag::Bool, meaning @ Plain::Bool(_))
            | (Tag::Int | Tag::Float, meaning @ Plain::Int(_))
            | (Tag::Float, meaning @ Plain::Float(_)) => meaning,
            _ => return Err(format!("{text:?} is not of the type that its tag names")),
        },
    };
    Ok(match meaning {
        Plain::Null => Value::Null,
        Plain::Bool(boolean) => boolean.into(),
        Plain::Int(integer) => integer.into(),
        Plain::Float(float) if !float.is_finite() => {
            return Err(format!(
                "JSON has no number {text}: put it in quotes if it is text"
            ));
        }
        // Go prints a whole float without a fraction, so the API server gets an integer.
        Plain::Float(float) => float
            .to_string()
            .parse::<i64>()
            .map_or(float.into(), Value::from),
        Plain::String => text.into(),
    })
}

fn binary(text: &str) -> Result<Value, String> {
    let base64 = Value::String(text.split_ascii_whitespace().collect());
    match serde_json::from_value(base64) {
        Ok(ByteString(bytes)) => Ok(String::from_utf8_lossy(&bytes).into()),
        Err(_) => Err("a !!binary value must be base64".into()),
    }
}

/// The JSON key of a scalar: `on` becomes `true`, and `0x10` becomes `16`.
pub(super) fn key(text: &str, plain: bool, tag: Option<Tag>) -> Result<String, String> {
    match value(text, plain, tag)? {
        Value::String(key) => Ok(key),
        Value::Null => Err("a key can't be null: put it in quotes if it is text".into()),
        other => Ok(other.to_string()),
    }
}
