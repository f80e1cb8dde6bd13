//! Gatekeeper's external data provider.
//!
//! Gatekeeper caches an answer under its key, so the key is the whole question: the JSON text of
//! `{"object": ..., "oldObject": ...}`.

use std::sync::Arc;

use axum::{Json, Router, body::Body, extract::State, http::StatusCode, routing::post};
use memwarden_core::{Settings, admit};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::body;

/// The template sends one. The bound keeps an answer from dwarfing its request.
const MAX_KEYS: usize = 1000;

pub(super) fn routes() -> Router<Arc<Settings>> {
    Router::new().route("/gatekeeper", post(provide))
}

#[derive(Deserialize)]
struct ProviderRequest {
    request: Keys,
}

#[derive(Deserialize)]
struct Keys {
    #[serde(default)]
    keys: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Key {
    object: Map<String, Value>,
    old_object: Option<Value>,
}

async fn provide(State(settings): State<Arc<Settings>>, body: Body) -> (StatusCode, Json<Value>) {
    // Gatekeeper parses the body whatever the code, so a failure has the same envelope.
    let (code, response) = match body::json(body, "a ProviderRequest").await {
        Ok(ProviderRequest { request }) if request.keys.len() > MAX_KEYS => (
            StatusCode::PAYLOAD_TOO_LARGE,
            json!({"systemError": format!("the request has more than {MAX_KEYS} keys")}),
        ),
        Ok(ProviderRequest { request }) => {
            let items: Vec<_> = request
                .keys
                .iter()
                .map(|key| item(key, &settings))
                .collect();
            (StatusCode::OK, json!({"idempotent": true, "items": items}))
        }
        Err((code, reason)) => (code, json!({"systemError": reason})),
    };
    let envelope = json!({
        "apiVersion": "externaldata.gatekeeper.sh/v1beta1",
        "kind": "ProviderResponse",
        "response": response,
    });
    (code, Json(envelope))
}

fn item(key: &str, settings: &Settings) -> Value {
    match body::parse(key.as_bytes()) {
        Ok(Key { object, old_object }) => {
            let verdict = admit(&mut object.into(), old_object.as_ref(), settings);
            let errors: Vec<_> = verdict.errors().map(|error| &error.message).collect();
            let value = json!({"allowed": verdict.allowed(), "errors": errors, "warnings": verdict.warnings()});
            json!({"key": key, "value": value})
        }
        Err(error) => {
            let error = format!(
                r#"the key is not the JSON of {{"object": ..., "oldObject": ...}}: {error}"#
            );
            json!({"key": key, "error": error})
        }
    }
}
