//! Reads an object under review, less its managed fields.
//!
//! No rule looks at them, yet they hold more nodes than the rest of the object, and can nest
//! deeper than a `Value` may.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
    value::SeqAccessDeserializer,
};
use serde_json::{Map, Value};

pub(super) fn deserialize<'de, D: Deserializer<'de>>(json: D) -> Result<Value, D::Error> {
    Without(&["metadata", "managedFields"]).deserialize(json)
}

/// Any JSON, but for what is at this path of keys.
struct Without(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Without {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Without {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            let value = match self.0 {
                [last] if key == *last => {
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
                [first, rest @ ..] if key == *first => entries.next_value_seed(Self(rest))?,
                _ => entries.next_value()?,
            };
            fields.insert(key, value);
        }
        Ok(fields.into())
    }

    // A value of the wrong type goes on to the core, which reports it with its path.

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Value::deserialize(SeqAccessDeserializer::new(items))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Value {
        deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap()
    }

    #[test]
    fn only_the_objects_own_managed_fields_are_left_out() {
        let other = json!({"metadata": {"managedFields": [1]}, "managedFields": 2});
        let mut object = json!({"metadata": {"name": "a"}, "managedFields": 3, "spec": other});
        let expected = object.clone();
        object["metadata"]["managedFields"] = json!([{"manager": "kubectl"}]);
        assert_eq!(read(&object.to_string()), expected);
    }

    #[test]
    fn a_value_of_any_other_type_is_kept() {
        let values = json!([null, true, -1, u64::MAX, 1.5, "a\n", [{"managedFields": 1}]]);
        for value in values.as_array().unwrap() {
            for object in [value.clone(), json!({"metadata": value})] {
                assert_eq!(read(&object.to_string()), object);
            }
        }
    }
}
