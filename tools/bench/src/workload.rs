//! The resources that the benchmarks use. They have only fields that the Go operator knows too.

use memwarden_core::{GROUP, VERSION, apply_defaults};
use serde_json::{Map, Value, json};

/// The documents of `resources.yaml`, in order.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Minimal,
    Typical,
    Full,
}

impl Shape {
    pub(crate) const ALL: [Self; 3] = [Self::Minimal, Self::Typical, Self::Full];

    /// The shape of the resource with this number, in an even mix.
    pub(crate) fn mixed(number: usize) -> Self {
        Self::ALL[number % Self::ALL.len()]
    }

    pub(crate) fn name(self) -> &'static str {
        ["minimal", "typical", "full"][self as usize]
    }

    pub(crate) fn yaml(self, number: usize) -> String {
        let mut documents = include_str!("resources.yaml").split("---\n");
        let template = documents.nth(self as usize).expect("one for each shape");
        template.replace("NAME", &format!("cache-{number}"))
    }

    pub(crate) fn object(self, number: usize) -> Value {
        testbed::yaml(&self.yaml(number)).remove(0)
    }

    /// The object as admission stores it.
    pub(crate) fn defaulted(self, number: usize) -> Value {
        let mut object = self.object(number);
        apply_defaults(&mut object, None);
        object
    }
}

/// Adds the copy of itself that `kubectl apply` keeps in an object.
pub(crate) fn applied(mut object: Value) -> Value {
    let copy = object.to_string();
    object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        copy.into();
    object
}

/// The admission request that follows `kubectl apply` of a new resource.
pub(crate) fn admission_request(object: Value) -> Value {
    let mut object = applied(object);
    let owned = json!({"metadata": object["metadata"], "spec": object["spec"]});
    object["metadata"]["namespace"] = "default".into();
    object["metadata"]["managedFields"] = json!([{
        "apiVersion": object["apiVersion"],
        "fieldsType": "FieldsV1",
        "fieldsV1": field_set(&owned),
        "manager": "kubectl-client-side-apply",
        "operation": "Update",
        "time": "2026-01-01T00:00:00Z",
    }]);
    let kind = json!({"group": GROUP, "version": VERSION, "kind": "Memcached"});
    let resource = json!({"group": GROUP, "version": VERSION, "resource": "memcacheds"});
    json!({
        "uid": "0b0e7c53-7d0c-4c0a-9d59-3f1c3a6b8e21",
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "name": object["metadata"]["name"],
        "namespace": "default",
        "operation": "CREATE",
        "userInfo": {"username": "admin", "groups": ["system:masters", "system:authenticated"]},
        "object": object,
        "dryRun": false,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
    })
}

fn field_set(value: &Value) -> Map<String, Value> {
    let fields = value.as_object().into_iter().flatten();
    fields
        .map(|(key, value)| (format!("f:{key}"), field_set(value).into()))
        .collect()
}
