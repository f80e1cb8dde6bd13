//! The one description of every field: its type, range, default and help.
//!
//! A [`Shape`] is constant data, so a fresh wasm instance pays nothing to have it. Validation,
//! defaulting, the CRDs, the JSON Schema and through it the editor's form all read the same one.

pub(crate) mod kubernetes;
mod node;
pub(crate) mod openapi;

use quantity_parser::Quantity;
use serde_json::Value;

pub(crate) use self::node::Node;
use crate::syntax::Syntax;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub form: Form,
    pub limit: Limit,
    /// Whether the CRD enforces the limit. If it doesn't, the limit is that of a child object, and
    /// holds only while that child is enabled.
    pub in_crd: bool,
    pub required: bool,
    pub fallback: Fallback,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Bool,
    Int32,
    Int64,
    Text,
    Quantity,
    IntOrText,
    List(&'static Shape),
    /// Its limit applies to its keys.
    Map(&'static Shape),
    Object(&'static [Field]),
    /// Somebody else's business.
    Opaque,
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    None,
    Range(i64, i64),
    OneOf(&'static [&'static str]),
    Syntax(&'static Syntax),
}

/// What an absent field becomes, if the object around it exists.
#[derive(Clone, Copy)]
pub(crate) enum Fallback {
    None,
    Int(i64),
    Text(&'static str),
    /// The empty string counts as absent too.
    TextIfEmpty(&'static str),
    /// An empty object, whose own fields then get their defaults.
    Section,
    Built(fn() -> Value),
    /// Applied by `defaults` only under a condition, and so never a default in the CRD.
    Conditional(fn() -> Value),
}

pub(crate) struct Field {
    pub name: &'static str,
    pub help: &'static str,
    pub shape: Shape,
}

pub(crate) const BOOL: Shape = Shape::of(Form::Bool);
pub(crate) const INT32: Shape = Shape::of(Form::Int32);
pub(crate) const INT64: Shape = Shape::of(Form::Int64);
pub(crate) const TEXT: Shape = Shape::of(Form::Text);
pub(crate) const QUANTITY: Shape = Shape::of(Form::Quantity);
pub(crate) const INT_OR_TEXT: Shape = Shape::of(Form::IntOrText);
pub(crate) const OPAQUE: Shape = Shape::of(Form::Opaque);

pub(crate) const fn list(items: &'static Shape) -> Shape {
    Shape::of(Form::List(items))
}

pub(crate) const fn map(values: &'static Shape) -> Shape {
    Shape::of(Form::Map(values))
}

pub(crate) const fn object(fields: &'static [Field]) -> Shape {
    Shape::of(Form::Object(fields))
}

pub(crate) const fn field(name: &'static str, shape: Shape, help: &'static str) -> Field {
    Field {
        name,
        help: help.trim_ascii(),
        shape,
    }
}

impl Shape {
    const fn of(form: Form) -> Shape {
        Shape {
            form,
            limit: Limit::None,
            in_crd: false,
            required: false,
            fallback: Fallback::None,
        }
    }

    pub(crate) const fn range(self, min: i64, max: i64) -> Shape {
        Shape {
            limit: Limit::Range(min, max),
            ..self
        }
    }

    pub(crate) const fn at_least(self, min: i64) -> Shape {
        self.range(min, i64::MAX)
    }

    pub(crate) const fn one_of(self, values: &'static [&'static str]) -> Shape {
        Shape {
            limit: Limit::OneOf(values),
            ..self
        }
    }

    pub(crate) const fn syntax(self, syntax: &'static Syntax) -> Shape {
        Shape {
            limit: Limit::Syntax(syntax),
            ..self
        }
    }

    pub(crate) const fn in_crd(self) -> Shape {
        Shape {
            in_crd: true,
            ..self
        }
    }

    pub(crate) const fn required(self) -> Shape {
        Shape {
            required: true,
            ..self
        }
    }

    pub(crate) const fn or(self, fallback: Fallback) -> Shape {
        Shape { fallback, ..self }
    }

    pub(crate) fn fields(&self) -> &'static [Field] {
        match self.form {
            Form::Object(fields) => fields,
            _ => &[],
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether defaulting alone could have produced `value`.
    pub(crate) fn is_default(&self, value: Option<&Value>) -> bool {
        match self.fallback {
            Fallback::Section => {
                let mut entries = value.and_then(Value::as_object).into_iter().flatten();
                entries.all(|(key, value)| {
                    self.field(key)
                        .is_some_and(|field| field.shape.is_default(Some(value)))
                })
            }
            fallback => fallback.value().as_ref() == value,
        }
    }

    /// Whether `value` has the right type. Its children are not looked at.
    pub(crate) fn has_form(&self, value: &Value) -> bool {
        let is_int32 = || integer(value).is_some_and(|number| i32::try_from(number).is_ok());
        match self.form {
            Form::Bool => value.is_boolean(),
            Form::Int32 => is_int32(),
            Form::Int64 => integer(value).is_some(),
            Form::Text => value.is_string(),
            Form::Quantity => quantity(value).is_some(),
            Form::IntOrText => value.is_string() || is_int32(),
            Form::List(_) => value.is_array(),
            Form::Map(_) | Form::Object(_) => value.is_object(),
            Form::Opaque => true,
        }
    }

    /// Whether a scalar has the right type and keeps to the limit.
    pub(crate) fn admits(&self, value: &Value) -> bool {
        self.has_form(value)
            && match (self.limit, value) {
                (Limit::Range(min, max), _) => {
                    integer(value).is_some_and(|number| (min..=max).contains(&number))
                }
                (Limit::OneOf(values), Value::String(text)) => values.contains(&text.as_str()),
                (Limit::Syntax(syntax), Value::String(text)) => syntax.accepts(text),
                _ => true,
            }
    }

    /// The part of `value` that typed code can read: without unknown fields, values of the wrong
    /// type or empty collections, and with quantities as the API server stores them.
    pub(crate) fn readable(&self, value: &Value) -> Option<Value> {
        if !self.has_form(value) || value.is_null() || (self.in_crd && !self.admits(value)) {
            return None;
        }
        let entries = |shape_of: &dyn Fn(&str) -> Option<&'static Shape>| {
            let entries = value.as_object().into_iter().flatten();
            let readable = entries
                .filter_map(|(key, value)| Some((key.clone(), shape_of(key)?.readable(value)?)));
            readable.collect::<serde_json::Map<_, _>>()
        };
        match self.form {
            Form::Int32 | Form::Int64 => integer(value).map(Value::from),
            Form::IntOrText => Some(integer(value).map_or_else(|| value.clone(), Value::from)),
            Form::Quantity => quantity(value).map(|quantity| quantity.to_string().into()),
            Form::List(items) => {
                let items: Vec<_> = value
                    .as_array()?
                    .iter()
                    .filter_map(|item| items.readable(item))
                    .collect();
                (!items.is_empty()).then(|| items.into())
            }
            Form::Map(values) => Some(entries(&|_| Some(values)))
                .filter(|map| !map.is_empty())
                .map(Value::Object),
            Form::Object(_) => {
                Some(entries(&|key| self.field(key).map(|field| &field.shape)).into())
            }
            Form::Bool | Form::Text | Form::Opaque => Some(value.clone()),
        }
    }
}

impl Fallback {
    pub(crate) fn value(self) -> Option<Value> {
        match self {
            Fallback::None => None,
            Fallback::Int(number) => Some(number.into()),
            Fallback::Text(text) | Fallback::TextIfEmpty(text) => Some(text.into()),
            Fallback::Section => Some(Value::Object(serde_json::Map::new())),
            Fallback::Built(build) | Fallback::Conditional(build) => Some(build()),
        }
    }
}

/// An integer as the API server sees one, to which `2.0` is one too.
pub(crate) fn integer(value: &Value) -> Option<i64> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let whole = || {
        value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() <= EXACT)
    };
    value
        .as_i64()
        .or_else(|| whole().map(|number| number as i64))
}

/// A quantity as the CRD's pattern has it, which unlike Kubernetes' own parser needs a digit.
fn quantity(value: &Value) -> Option<Quantity> {
    let Value::String(text) = value else {
        return integer(value).map(Quantity::from);
    };
    let number = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = number.strip_prefix('.').unwrap_or(number);
    let fits_pattern =
        digits.starts_with(|first: char| first.is_ascii_digit()) && text.trim_end() == text;
    text.parse().ok().filter(|_| fits_pattern)
}

/// Declares a section of a resource once, as a serde type and as its [`Shape`]. The doc comment
/// of a field is its help in the CRD and the editor.
macro_rules! section {
    ($(
        $(#[doc = $about:literal])+
        $vis:vis struct $name:ident {$(
            $(#[doc = $help:literal])+
            $key:literal => $field:ident: $type:ty $([$with:literal])? = $shape:expr;
        )+}
    )+) => {$(
        $(#[doc = $about])+
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        #[serde(default)]
        #[non_exhaustive]
        $vis struct $name {$(
            $(#[doc = $help])+
            #[serde(rename = $key, skip_serializing_if = "crate::schema::is_default" $(, with = $with)?)]
            pub $field: $type,
        )+}

        impl $name {
            pub(crate) const SHAPE: $crate::schema::Shape = $crate::schema::object(&[$(
                $crate::schema::field($key, $shape, concat!($($help),+)),
            )+]);
        }
    )+};
}
pub(crate) use section;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
