//! The mutating and validating webhooks: the core's verdict in an AdmissionReview.

use std::sync::Arc;

use axum::{Json, Router, body::Body, extract::State, routing::post};
use k8s_openapi::{
    ByteString,
    apimachinery::pkg::apis::meta::v1::{Status, StatusCause, StatusDetails},
};
use memwarden_core::{GROUP, Kind, Settings, VERSION, Verdict, admit, apply_defaults};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::debug;

use super::{
    body::{self, Rejection},
    object,
};

pub(super) fn routes(mutating: &Arc<Settings>, validating: &Arc<Settings>) -> Router {
    Kind::ALL.iter().fold(Router::new(), |routes, kind| {
        // Kubebuilder's naming, which existing webhook configurations have.
        let suffix = format!(
            "{}-{VERSION}-{}",
            GROUP.replace('.', "-"),
            kind.name().to_lowercase()
        );
        routes
            .route(
                &format!("/mutate-{suffix}"),
                post(mutate).with_state(mutating.clone()),
            )
            .route(
                &format!("/validate-{suffix}"),
                post(validate).with_state(validating.clone()),
            )
    })
}

/// Only the parts of a review that bear on the answer; the others are skipped unparsed.
#[derive(Deserialize)]
struct Question {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    uid: String,
    /// Null in a deletion, which the core passes like any other kind of object.
    #[serde(default, with = "object")]
    object: Value,
    /// Null in a creation.
    #[serde(default, with = "object")]
    old_object: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    api_version: &'static str,
    kind: &'static str,
    response: Response,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    uid: String,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

async fn mutate(
    State(settings): State<Arc<Settings>>,
    body: Body,
) -> Result<Json<Answer>, Rejection> {
    let Request {
        uid,
        object,
        old_object,
    } = question(body).await?;
    let mut defaulted = object.clone();
    let changed = !settings.validate_only() && apply_defaults(&mut defaulted, Some(&old_object));
    let patch = changed.then(|| {
        let patch = json_patch::diff(&object, &defaulted);
        ByteString(serde_json::to_vec(&patch).expect("a patch is JSON"))
    });
    Ok(answer(Response {
        uid,
        allowed: true,
        patch,
        patch_type: changed.then_some("JSONPatch"),
        ..Response::default()
    }))
}

async fn validate(
    State(settings): State<Arc<Settings>>,
    body: Body,
) -> Result<Json<Answer>, Rejection> {
    let Request {
        uid,
        mut object,
        old_object,
    } = question(body).await?;
    let verdict = admit(&mut object, Some(&old_object), &settings);
    debug!(
        kind = object["kind"].as_str(),
        name = object["metadata"]["name"].as_str(),
        namespace = object["metadata"]["namespace"].as_str(),
        allowed = verdict.allowed(),
        "validated"
    );
    Ok(answer(Response {
        uid,
        allowed: verdict.allowed(),
        status: refusal(&object, &verdict),
        warnings: verdict.warnings(),
        ..Response::default()
    }))
}

async fn question(body: Body) -> Result<Request, Rejection> {
    let question: Question = body::json(body, "an AdmissionReview with a request").await?;
    Ok(question.request)
}

fn answer(response: Response) -> Json<Answer> {
    Json(Answer {
        api_version: "admission.k8s.io/v1",
        kind: "AdmissionReview",
        response,
    })
}

/// The Status that the API server gives for its own kinds. kubectl prints the causes.
fn refusal(object: &Value, verdict: &Verdict) -> Option<Status> {
    let message = verdict.refusal()?;
    let kind = Kind::of(object)?.name();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    let causes = verdict.errors().map(|error| StatusCause {
        field: Some(error.path.to_string()),
        message: Some(error.detail().to_owned()),
        reason: Some(error.cause().to_owned()),
    });
    Some(Status {
        status: Some("Failure".into()),
        code: Some(422),
        reason: Some("Invalid".into()),
        message: Some(message),
        details: Some(StatusDetails {
            group: Some(GROUP.into()),
            kind: Some(kind.into()),
            name: Some(name.into()),
            causes: Some(causes.collect()),
            ..StatusDetails::default()
        }),
        ..Status::default()
    })
}
