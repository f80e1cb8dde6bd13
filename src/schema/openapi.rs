//! Shapes as CRDs and as JSON Schema.

use serde_json::{Map, Value, json};

use super::{Fallback, Form, Limit, Shape};
use crate::resource::{self, Column};
use crate::{GROUP, Kind, VERSION};

const QUANTITY_PATTERN: &str = r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$";

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// The structural schema that the API server enforces.
    Crd,
    /// JSON Schema, which also refuses unknown fields and carries hints for forms.
    Editor,
}

/// The CustomResourceDefinition of each [`Kind`].
pub fn crds() -> Vec<Value> {
    Kind::ALL.iter().map(|&kind| crd(kind)).collect()
}

/// One JSON Schema for every [`Kind`], for editors that complete and check YAML.
pub fn json_schema() -> Value {
    let kinds: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
    let definitions: Map<_, _> = Kind::ALL
        .iter()
        .map(|&kind| (kind.name().to_owned(), editor_schema(kind)))
        .collect();
    let branch = |kind| {
        json!({
            "if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]},
            "then": {"$ref": format!("#/definitions/{kind}")},
        })
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("Resources of {GROUP}"),
        "type": "object",
        "required": ["apiVersion", "kind"],
        "properties": {"kind": {"enum": kinds}},
        "allOf": kinds.iter().map(branch).collect::<Vec<_>>(),
        "definitions": definitions,
    })
}

pub(crate) fn standalone(shape: &Shape) -> Value {
    describe(shape, Dialect::Editor)
}

pub(crate) fn editor_schema(kind: Kind) -> Value {
    let versions: Vec<_> = kind
        .versions()
        .iter()
        .rev()
        .map(|version| format!("{GROUP}/{version}"))
        .collect();
    let mut schema = describe(kind.shape(), Dialect::Editor);
    schema["title"] = kind.name().into();
    schema["description"] = resource::definition(kind).about.into();
    schema["required"] = json!(["apiVersion", "kind", "metadata"]);
    schema["properties"]["apiVersion"]["enum"] = versions.into();
    schema["properties"]["kind"]["enum"] = json!([kind.name()]);
    schema
}

fn crd(kind: Kind) -> Value {
    let definition = resource::definition(kind);
    let mut schema = describe(kind.shape(), Dialect::Crd);
    schema["description"] = definition.about.into();
    schema["properties"]["metadata"] = json!({"type": "object"});

    let mut status = describe(definition.status, Dialect::Crd);
    status["description"] = "What the operator last saw.".into();
    status["properties"]["conditions"]["x-kubernetes-list-type"] = "map".into();
    status["properties"]["conditions"]["x-kubernetes-list-map-keys"] = json!(["type"]);
    schema["properties"]["status"] = status;

    for &field in definition.immutable {
        schema["properties"]["spec"]["properties"][field]["x-kubernetes-validations"] =
            json!([{"rule": "self == oldSelf", "message": "field is immutable"}]);
    }

    let column = |column: &Column| json!({"name": column.name, "type": column.form, "jsonPath": column.path});
    let version = |name: &&str| {
        json!({
            "name": name,
            "served": true,
            "storage": *name == VERSION,
            "subresources": {"status": {}},
            "additionalPrinterColumns": definition.columns.iter().map(column).collect::<Vec<_>>(),
            "schema": {"openAPIV3Schema": schema},
        })
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{GROUP}", kind.plural())},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.name(),
                "listKind": format!("{}List", kind.name()),
                "plural": kind.plural(),
                "singular": kind.name().to_ascii_lowercase(),
            },
            "versions": kind.versions().iter().map(version).collect::<Vec<_>>(),
        },
    })
}

fn describe(shape: &Shape, dialect: Dialect) -> Value {
    let mut schema = match shape.form {
        Form::Bool => json!({"type": "boolean"}),
        Form::Int32 => json!({"type": "integer", "format": "int32"}),
        Form::Int64 => json!({"type": "integer", "format": "int64"}),
        Form::Text => json!({"type": "string"}),
        Form::Quantity | Form::IntOrText => {
            json!({"anyOf": [{"type": "integer"}, {"type": "string"}], "x-kubernetes-int-or-string": true})
        }
        Form::List(items) => json!({"type": "array", "items": describe(items, dialect)}),
        Form::Map(values) => {
            json!({"type": "object", "additionalProperties": describe(values, dialect)})
        }
        Form::Object(_) => describe_object(shape, dialect),
        Form::Opaque => json!({}),
    };
    if let Form::Quantity = shape.form {
        schema["pattern"] = QUANTITY_PATTERN.into();
    }
    describe_limit(shape, dialect, &mut schema);

    // The API server would store a default for a whole section, or regardless of its condition.
    let shown = match shape.fallback {
        Fallback::Section => false,
        Fallback::Conditional(_) => dialect == Dialect::Editor,
        _ => true,
    };
    if let Some(default) = shape.fallback.value().filter(|_| shown) {
        schema["default"] = default;
    }
    schema
}

fn describe_object(shape: &Shape, dialect: Dialect) -> Value {
    let fields = shape.fields();
    let mut schema = json!({"type": "object", "properties": {}});
    for field in fields {
        let mut property = describe(&field.shape, dialect);
        property["description"] = field.help.into();
        schema["properties"][field.name] = property;
    }
    let required: Vec<_> = fields
        .iter()
        .filter(|field| field.shape.required)
        .map(|field| field.name)
        .collect();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    if dialect == Dialect::Editor {
        schema["additionalProperties"] = false.into();
        schema["x-order"] = fields.iter().map(|field| field.name).collect();
    } else if is_replaced_whole(shape) {
        schema["x-kubernetes-map-type"] = "atomic".into();
    }
    schema
}

/// Server-side apply must not merge two managers' selectors into one that neither wrote.
fn is_replaced_whole(shape: &Shape) -> bool {
    shape.field("matchLabels").is_some()
}

fn describe_limit(shape: &Shape, dialect: Dialect, schema: &mut Value) {
    match shape.limit {
        Limit::Range(min, max) if shape.in_crd => {
            schema["minimum"] = min.into();
            if max < i64::MAX {
                schema["maximum"] = max.into();
            }
        }
        Limit::OneOf(values) if shape.in_crd => schema["enum"] = values.into(),
        Limit::OneOf(values) if dialect == Dialect::Editor => {
            schema["x-suggestions"] = values
                .iter()
                .copied()
                .filter(|value| !value.is_empty())
                .collect();
        }
        Limit::Syntax(syntax) if !syntax.pattern.is_empty() => {
            schema["pattern"] = syntax.pattern.into()
        }
        _ => {}
    }
}
