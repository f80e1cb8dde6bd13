//! Reads a request's body within bounds of size, time and total memory.

use std::time::Duration;

use axum::{
    body::{Body, HttpBody},
    http::StatusCode,
};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use tokio::{sync::Semaphore, time::timeout};

/// Room for an object and its predecessor at the 1.5 MiB that etcd stores.
const LIMIT: usize = 4 << 20;
/// Any ordinary resource is smaller than this, and so never waits for a turn.
const SMALL: usize = 128 << 10;
/// What a parsed body may take in memory. JSON made of tiny objects grows eightyfold.
const PARSED_LIMIT: usize = 16 << 20;
/// How long an API server waits for a webhook by default.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Large bodies take turns, so that many of them at once cannot exhaust the pod's memory.
static LARGE_BODY: Semaphore = Semaphore::const_new(2);

/// A request that cannot be answered, and why.
pub(super) type Rejection = (StatusCode, String);

pub(super) async fn json<T: DeserializeOwned>(body: Body, expected: &str) -> Result<T, Rejection> {
    let bytes = timeout(TIMEOUT, read(body)).await.map_err(|_| {
        (
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {TIMEOUT:?}"),
        )
    })??;
    parse(&bytes).map_err(|cause| {
        (
            StatusCode::BAD_REQUEST,
            format!("the body is not {expected}: {cause}"),
        )
    })
}

pub(super) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    if json.len() > SMALL && parsed_size(json) > PARSED_LIMIT {
        return Err("it has too many fields and items".into());
    }
    serde_json::from_slice(json).map_err(|error| error.to_string())
}

/// Roughly the bytes that `json`, but for its strings, would take as a `Value`.
fn parsed_size(json: &[u8]) -> usize {
    let mut bytes = json.iter();
    let mut size = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => {
                while let Some(byte) = bytes.next().filter(|&&byte| byte != b'"') {
                    if *byte == b'\\' {
                        bytes.next();
                    }
                }
            }
            b'{' if bytes.as_slice().first() != Some(&b'}') => size += 640,
            b'[' => size += 128,
            b',' => size += 64,
            _ => {}
        }
    }
    size
}

async fn read(body: Body) -> Result<Vec<u8>, Rejection> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut bytes = Vec::with_capacity(announced.min(SMALL));
    let mut chunks = body.into_data_stream();
    let mut turn = None;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| {
            (
                StatusCode::BAD_REQUEST,
                format!("cannot read the body: {error}"),
            )
        })?;
        let length = announced.max(bytes.len() + chunk.len());
        if length > LIMIT {
            drop((bytes, turn));
            // Closing on a client that is still sending would reset it before it saw the answer.
            while let Some(Ok(_)) = chunks.next().await {}
            let message = format!("the body is larger than {} MiB", LIMIT >> 20);
            return Err((StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        if length > SMALL && turn.is_none() {
            turn = LARGE_BODY.acquire().await.ok();
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
