//! Requests for objects of any kind, as plain JSON.
//!
//! Typed structs would fail a whole list on one malformed object, and drop the fields that a newer
//! API server has, hand-added ones included.

use std::fmt;
use std::time::Duration;

use futures::{AsyncBufReadExt, Stream, StreamExt};
use kube::Client;
use kube::api::{
    DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions, WatchParams,
};
use kube::core::Request;
use memwarden_core::reconcile::FIELD_MANAGER;
use serde_json::Value;

use super::json;

const TIMEOUT: Duration = Duration::from_secs(30);
/// A watch opens without any work, and one that hangs must be reported within ten seconds.
const WATCH_TIMEOUT: Duration = Duration::from_secs(8);

/// Where an object is. The namespace is empty for a kind that has none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub(crate) namespace: String,
    pub(crate) name: String,
}

impl Key {
    pub(crate) fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    pub(crate) fn of(object: &Value) -> Self {
        let field = |name| object["metadata"][name].as_str().unwrap_or_default();
        Self::new(field("namespace"), field("name"))
    }
}

/// One kind of object on the API server.
#[derive(Clone)]
pub(crate) struct Resource {
    client: Client,
    root: String,
    plural: &'static str,
    metadata_only: bool,
}

impl Resource {
    pub(crate) fn new(client: &Client, api_version: &str, plural: &'static str) -> Self {
        let prefix = if api_version.contains('/') {
            "apis"
        } else {
            "api"
        };
        Self {
            client: client.clone(),
            root: format!("/{prefix}/{api_version}"),
            plural,
            metadata_only: false,
        }
    }

    /// Makes lists and watches leave out all but the metadata.
    pub(crate) fn metadata_only(self) -> Self {
        Self {
            metadata_only: true,
            ..self
        }
    }

    /// Asks discovery, which takes no right to the kind.
    pub(crate) async fn is_served(&self) -> kube::Result<bool> {
        let request = axum::http::Request::get(&self.root).body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest);
        let version = found(self.send(request).await)?.unwrap_or_default();
        let mut resources = version["resources"].as_array().into_iter().flatten();
        Ok(resources.any(|resource| resource["name"] == self.plural))
    }

    pub(crate) async fn get(&self, key: &Key) -> kube::Result<Option<Value>> {
        found(
            self.send(
                self.within(&key.namespace)
                    .get(&key.name, &GetParams::default()),
            )
            .await,
        )
    }

    pub(crate) async fn create(&self, object: &Value) -> kube::Result<Value> {
        self.send(
            self.within(&Key::of(object).namespace)
                .create(&as_manager(), body(object)),
        )
        .await
    }

    pub(crate) async fn create_subresource(
        &self,
        key: &Key,
        subresource: &str,
        object: &Value,
    ) -> kube::Result<Value> {
        let request = self.within(&key.namespace);
        self.send(request.create_subresource(subresource, &key.name, &as_manager(), body(object)))
            .await
    }

    /// Fails with a conflict if the object has changed since its resourceVersion.
    pub(crate) async fn replace(&self, object: &Value) -> kube::Result<Value> {
        let key = Key::of(object);
        self.send(
            self.within(&key.namespace)
                .replace(&key.name, &as_manager(), body(object)),
        )
        .await
    }

    /// Merges `status` into the object's, or fails with a conflict if the object has changed since.
    pub(crate) async fn patch_status(&self, object: &Value, status: &Value) -> kube::Result<Value> {
        let key = Key::of(object);
        let version = &object["metadata"]["resourceVersion"];
        let patch = Patch::Merge(
            serde_json::json!({"metadata": {"resourceVersion": version}, "status": status}),
        );
        let params = PatchParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PatchParams::default()
        };
        self.send(
            self.within(&key.namespace)
                .patch_subresource("status", &key.name, &params, &patch),
        )
        .await
    }

    /// Returns whether the object was still there. Fails with a conflict if it has changed since.
    pub(crate) async fn delete(&self, object: &Value) -> kube::Result<bool> {
        let key = Key::of(object);
        let field = |name| object["metadata"][name].as_str().map(str::to_owned);
        let preconditions = Preconditions {
            uid: field("uid"),
            resource_version: field("resourceVersion"),
        };
        let params = DeleteParams::background().preconditions(preconditions);
        found(
            self.send(self.within(&key.namespace).delete(&key.name, &params))
                .await,
        )
        .map(|deleted| deleted.is_some())
    }

    pub(super) async fn list(&self, namespace: &str, params: &ListParams) -> kube::Result<Value> {
        let request = self.within(namespace);
        self.send(if self.metadata_only {
            request.list_metadata(params)
        } else {
            request.list(params)
        })
        .await
    }

    pub(super) async fn watch(
        &self,
        namespace: &str,
        params: &WatchParams,
        version: &str,
    ) -> kube::Result<impl Stream<Item = kube::Result<Value>> + use<>> {
        let request = self.within(namespace);
        let request = if self.metadata_only {
            request.watch_metadata(params, version)
        } else {
            request.watch(params, version)
        };
        let body = timeout(
            WATCH_TIMEOUT,
            self.client
                .request_stream(request.map_err(kube::Error::BuildRequest)?),
        )
        .await?;
        Ok(body
            .lines()
            .map(|line| json::parse(&line.map_err(kube::Error::ReadEvents)?)))
    }

    fn within(&self, namespace: &str) -> Request {
        let Self { root, plural, .. } = self;
        Request::new(match namespace {
            "" => format!("{root}/{plural}"),
            _ => format!("{root}/namespaces/{namespace}/{plural}"),
        })
    }

    async fn send(
        &self,
        request: Result<axum::http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> kube::Result<Value> {
        json::parse(
            &timeout(
                TIMEOUT,
                self.client
                    .request_text(request.map_err(kube::Error::BuildRequest)?),
            )
            .await?,
        )
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.plural)
    }
}

/// The HTTP status with which the API server refused, if it answered at all.
pub(crate) fn status_code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

async fn timeout<T>(
    limit: Duration,
    request: impl Future<Output = kube::Result<T>>,
) -> kube::Result<T> {
    let timed_out =
        |_| kube::Error::Service(Box::new(std::io::Error::from(std::io::ErrorKind::TimedOut)));
    tokio::time::timeout(limit, request)
        .await
        .map_err(timed_out)?
}

fn found(result: kube::Result<Value>) -> kube::Result<Option<Value>> {
    match result {
        Err(error) if status_code(&error) == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

fn as_manager() -> PostParams {
    PostParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        ..PostParams::default()
    }
}

fn body(object: &Value) -> Vec<u8> {
    object.to_string().into_bytes()
}
