//! The probe port, which is open to anyone and answers without the API server.

use std::sync::Arc;

use axum::{Json, Router, extract::State, http::StatusCode, response::IntoResponse, routing::get};

use super::metrics::page;
use crate::{Process, status};

pub(super) fn routes() -> Router<Arc<Process>> {
    // The kubelet's probes ignore the controller. A restart would not mend the cluster, and an
    // unready pod would take the webhooks out of their Service.
    Router::new()
        .route("/healthz", get("ok"))
        .route("/readyz", get("ok"))
        .route("/operator", get(operator))
        .route("/metrics", get(availability))
}

async fn operator(State(process): State<Arc<Process>>) -> impl IntoResponse {
    let report = process.status.report();
    let code = match report.state {
        status::State::Ok => StatusCode::OK,
        status::State::Unavailable { .. } => StatusCode::SERVICE_UNAVAILABLE,
    };
    (code, Json(report))
}

async fn availability(State(process): State<Arc<Process>>) -> impl IntoResponse {
    page(process.metrics.encode_availability())
}
