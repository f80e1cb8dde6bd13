//! The metrics port. When it is secure, Kubernetes decides who may read it.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use k8s_openapi::api::{
    authentication::v1::{TokenReview, TokenReviewSpec, UserInfo},
    authorization::v1::{NonResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::{Api, Client, api::PostParams};
use tracing::warn;

use crate::{Process, failure::Failure};

const PATH: &str = "/metrics";

pub(super) fn routes() -> Router<Arc<Process>> {
    Router::new().route(PATH, get(scrape))
}

pub(super) fn page(text: String) -> Response {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, format)], text).into_response()
}

enum Caller {
    Unknown,
    Forbidden,
    Allowed,
}

async fn scrape(State(process): State<Arc<Process>>, headers: HeaderMap) -> Response {
    let caller = if process.flags.metrics_secure {
        identify(&process, &headers).await
    } else {
        Ok(Caller::Allowed)
    };
    match caller {
        Ok(Caller::Allowed) => page(process.metrics.encode_all()),
        Ok(Caller::Unknown) => {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            (
                StatusCode::UNAUTHORIZED,
                challenge,
                "a valid bearer token is required\n",
            )
                .into_response()
        }
        Ok(Caller::Forbidden) => (
            StatusCode::FORBIDDEN,
            "the token's user may not get the non-resource URL /metrics\n",
        )
            .into_response(),
        Err(failure) => {
            warn!(reason = %failure, "cannot check a caller of the metrics server");
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "the token cannot be checked; the operator's log says why\n",
            )
                .into_response()
        }
    }
}

/// Nothing is cached: scrapes are rare, and a revoked right should end at once.
async fn identify(process: &Process, headers: &HeaderMap) -> Result<Caller, Failure> {
    let Some(token) = bearer_token(headers) else {
        return Ok(Caller::Unknown);
    };
    let cluster = process
        .connector
        .latest()
        .ok_or_else(|| Failure::new("no usable kubeconfig"))?;
    let reviews = async {
        Ok(match authenticate(&cluster.client, token).await? {
            None => Caller::Unknown,
            Some(user) => match authorize(&cluster.client, user).await? {
                true => Caller::Allowed,
                false => Caller::Forbidden,
            },
        })
    };
    cluster.promptly(reviews).await
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

async fn authenticate(client: &Client, token: &str) -> Result<Option<UserInfo>, Failure> {
    let review = TokenReview {
        spec: TokenReviewSpec {
            token: Some(token.to_owned()),
            audiences: None,
        },
        ..Default::default()
    };
    let review = Api::all(client.clone())
        .create(&PostParams::default(), &review)
        .await;
    let status = review
        .map_err(|error| Failure::api("create", "tokenreviews", &error))?
        .status;
    Ok(status
        .filter(|status| status.authenticated == Some(true))
        .and_then(|status| status.user))
}

async fn authorize(client: &Client, user: UserInfo) -> Result<bool, Failure> {
    let review = SubjectAccessReview {
        spec: SubjectAccessReviewSpec {
            user: user.username,
            uid: user.uid,
            groups: user.groups,
            extra: user.extra,
            non_resource_attributes: Some(NonResourceAttributes {
                path: Some(PATH.into()),
                verb: Some("get".into()),
            }),
            resource_attributes: None,
        },
        ..Default::default()
    };
    let review = Api::all(client.clone())
        .create(&PostParams::default(), &review)
        .await;
    let status = review
        .map_err(|error| Failure::api("create", "subjectaccessreviews", &error))?
        .status;
    Ok(status.is_some_and(|status| status.allowed))
}
