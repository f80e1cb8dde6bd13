//! Reading and writing objects as JSON, by the name of their kind.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::Value;

use crate::http::{self, Response};
use crate::{Kubeconfig, Output, eventually, scratch_dir, tool};

const JSON: &str = "application/json";
const MERGE_PATCH: &str = "application/merge-patch+json";

/// One user's access to a cluster, in one namespace or across all.
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    kubeconfig: Kubeconfig,
    namespace: Option<String>,
    resources: Arc<Mutex<HashMap<String, Resource>>>,
    kubectl_cache: PathBuf,
}

#[derive(Clone)]
struct Resource {
    api_version: String,
    plural: String,
    namespaced: bool,
}

impl Api {
    pub fn new(kubeconfig: &Kubeconfig) -> Self {
        Self {
            client: kubeconfig.client(),
            kubeconfig: kubeconfig.clone(),
            namespace: None,
            resources: Arc::default(),
            kubectl_cache: scratch_dir(),
        }
    }

    /// The same user in a namespace, which is not created.
    pub fn scoped(&self, namespace: &str) -> Self {
        Self {
            namespace: Some(namespace.to_owned()),
            ..self.clone()
        }
    }

    /// The namespace.
    pub fn name(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    /// A client for use inside [`crate::block_on`].
    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Value {
        self.expect("GET", &self.object_path(kind, name), JSON, None)
    }

    /// `None` if the object, or its whole kind, doesn't exist.
    #[track_caller]
    pub fn try_get(&self, kind: &str, name: &str) -> Option<Value> {
        self.resource(kind)?;
        let response = self.request("GET", &self.object_path(kind, name), None);
        assert!(
            matches!(response.status, 200 | 404),
            "get {kind} {name}: {response:?}"
        );
        response.success().then(|| response.json())
    }

    /// The objects that match a label selector, which may be empty.
    #[track_caller]
    pub fn list(&self, kind: &str, selector: &str) -> Vec<Value> {
        let resource = self.known(kind);
        let path = resource.path(self.namespace.as_deref());
        let path = format!("{path}?labelSelector={}", selector.replace(' ', "%20"));
        let mut list = self.expect("GET", &path, JSON, None);
        let mut items: Vec<Value> =
            serde_json::from_value(list["items"].take()).unwrap_or_default();
        for item in &mut items {
            item["apiVersion"] = resource.api_version.as_str().into();
            item["kind"] = kind.into();
        }
        items
    }

    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        self.expect("POST", &self.collection_of(object), JSON, Some(object))
    }

    #[track_caller]
    pub fn try_create(&self, object: &Value) -> Response {
        self.request("POST", &self.collection_of(object), Some(object))
    }

    #[track_caller]
    pub fn replace(&self, object: &Value) -> Value {
        self.expect("PUT", &self.path_of(object), JSON, Some(object))
    }

    /// Creates or overwrites an object by server-side apply, which is much faster than kubectl.
    #[track_caller]
    pub fn upsert(&self, object: &Value) -> Value {
        let path = format!("{}?fieldManager=testbed&force=true", self.path_of(object));
        self.expect("PATCH", &path, "application/apply-patch+yaml", Some(object))
    }

    /// Applies a JSON merge patch.
    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: &Value) -> Value {
        self.expect(
            "PATCH",
            &self.object_path(kind, name),
            MERGE_PATCH,
            Some(patch),
        )
    }

    /// Applies a JSON merge patch, `{"status": ...}`, to the status subresource.
    #[track_caller]
    pub fn patch_status(&self, kind: &str, name: &str, patch: &Value) -> Value {
        let path = format!("{}/status", self.object_path(kind, name));
        self.expect("PATCH", &path, MERGE_PATCH, Some(patch))
    }

    /// Asks for a deletion, without waiting for it.
    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.expect("DELETE", &self.object_path(kind, name), JSON, None);
    }

    /// Waits until the object exists and is `wanted`.
    #[track_caller]
    pub fn wait_for(&self, kind: &str, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{kind} {name}"), || {
            match self.try_get(kind, name) {
                Some(object) if wanted(&object) => Ok(object),
                seen => Err(Seen(seen)),
            }
        })
    }

    #[track_caller]
    pub fn wait_gone(&self, kind: &str, name: &str) {
        eventually(&format!("{kind} {name} to be gone"), || {
            match self.try_get(kind, name) {
                None => Ok(()),
                seen => Err(Seen(seen)),
            }
        });
    }

    /// The core/v1 events about objects of this name, in the order of their last write.
    #[track_caller]
    pub fn events(&self, name: &str) -> Vec<Value> {
        let mut events = self.list("Event", "");
        events.retain(|event| event["involvedObject"]["name"] == name);
        events.sort_by_key(|event| {
            text(&event["metadata"]["resourceVersion"])
                .parse::<u64>()
                .ok()
        });
        events
    }

    /// Runs `kubectl apply`, which must succeed.
    #[track_caller]
    pub fn apply(&self, manifest: impl fmt::Display) -> Output {
        self.try_apply(manifest).assert_success()
    }

    pub fn try_apply(&self, manifest: impl fmt::Display) -> Output {
        self.kubectl_stdin(&["apply", "--filename=-"], &manifest.to_string())
    }

    pub fn kubectl(&self, args: &[&str]) -> Output {
        self.kubectl_stdin(args, "")
    }

    pub fn kubectl_stdin(&self, args: &[&str], input: &str) -> Output {
        let mut command = Command::new(tool("kubectl"));
        command
            .env("KUBECONFIG", self.kubeconfig.path())
            .env("KUBECACHEDIR", &self.kubectl_cache)
            .env("KUBERC", "off")
            .args(
                self.namespace
                    .iter()
                    .map(|name| format!("--namespace={name}")),
            )
            .args(args);
        Output::with_stdin(&mut command, input)
    }

    /// Any request. The body of a `PATCH` is a merge patch.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Response {
        let content_type = if method == "PATCH" { MERGE_PATCH } else { JSON };
        match self.send(method, path, content_type, body) {
            Ok(response) => response,
            Err(error) => panic!("{method} {path}: {error:#}"),
        }
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Result<Response> {
        let request = ::http::Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", content_type)
            .header("user-agent", "testbed")
            .body(body.map(Value::to_string).unwrap_or_default().into_bytes())?;
        http::send(&self.client, request)
    }

    #[track_caller]
    pub(crate) fn expect(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Value {
        match self.send(method, path, content_type, body) {
            Ok(response) if response.success() => response.json(),
            Ok(response) => panic!("{method} {path}: {} {}", response.status, response.body),
            Err(error) => panic!("{method} {path}: {error:#}"),
        }
    }

    #[track_caller]
    fn object_path(&self, kind: &str, name: &str) -> String {
        format!("{}/{name}", self.known(kind).path(Some(self.name())))
    }

    #[track_caller]
    fn path_of(&self, object: &Value) -> String {
        format!(
            "{}/{}",
            self.collection_of(object),
            text(&object["metadata"]["name"])
        )
    }

    #[track_caller]
    fn collection_of(&self, object: &Value) -> String {
        let resource = Resource {
            api_version: text(&object["apiVersion"]).to_owned(),
            ..self.known(text(&object["kind"]))
        };
        resource.path(
            object["metadata"]["namespace"]
                .as_str()
                .or(Some(self.name())),
        )
    }

    #[track_caller]
    fn known(&self, kind: &str) -> Resource {
        match self.resource(kind) {
            Some(resource) => resource,
            None => panic!("the API server doesn't serve the kind {kind:?}"),
        }
    }

    pub(crate) fn serves(&self, kind: &str) -> bool {
        self.discover().contains_key(kind)
    }

    fn resource(&self, kind: &str) -> Option<Resource> {
        let known = || self.resources.lock().expect("not poisoned");
        if !known().contains_key(kind) {
            let discovered = self.discover();
            known().extend(discovered);
        }
        known().get(kind).cloned()
    }

    /// Each kind in its preferred version. Of two groups with one kind, the first wins.
    fn discover(&self) -> HashMap<String, Resource> {
        let mut resources = HashMap::new();
        for root in ["/api", "/apis"] {
            let accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
            let request = ::http::Request::get(root)
                .header("accept", accept)
                .body(Vec::new());
            let groups = http::send(&self.client, request.expect("a valid request"));
            for group in items(&groups.expect("discover the API").json()["items"]) {
                for version in items(&group["versions"]) {
                    let api_version = format!(
                        "{}/{}",
                        text(&group["metadata"]["name"]),
                        text(&version["version"])
                    );
                    for resource in items(&version["resources"]) {
                        let kind = text(&resource["responseKind"]["kind"]).to_owned();
                        resources.entry(kind).or_insert_with(|| Resource {
                            api_version: api_version.trim_start_matches('/').to_owned(),
                            plural: text(&resource["resource"]).to_owned(),
                            namespaced: resource["scope"] == "Namespaced",
                        });
                    }
                }
            }
        }
        resources
    }
}

impl Resource {
    fn path(&self, namespace: Option<&str>) -> String {
        let Self {
            api_version,
            plural,
            namespaced,
        } = self;
        let root = if api_version.contains('/') {
            "apis"
        } else {
            "api"
        };
        match namespace.filter(|_| *namespaced) {
            Some(namespace) => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
            None => format!("/{root}/{api_version}/{plural}"),
        }
    }
}

/// An object as a failed wait shows it.
struct Seen(Option<Value>);

impl fmt::Debug for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(mut object) = self.0.clone() else {
            return f.write_str("no such object");
        };
        if let Some(metadata) = object["metadata"].as_object_mut() {
            metadata.remove("managedFields");
        }
        write!(f, "{object}")
    }
}

/// The entry of `status.conditions` with this type, or null.
pub fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    let conditions = items(&object["status"]["conditions"]);
    conditions
        .iter()
        .find(|condition| condition["type"] == type_)
        .unwrap_or(&Value::Null)
}

/// The documents of a YAML stream, without the empty ones.
#[track_caller]
pub fn yaml(stream: &str) -> Vec<Value> {
    match serde_saphyr::from_multiple::<Value>(stream) {
        Ok(documents) => documents
            .into_iter()
            .filter(|document| !document.is_null())
            .collect(),
        Err(error) => panic!("invalid YAML: {error}"),
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
