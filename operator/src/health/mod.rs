//! Reconciles MemcachedHealthCheck resources.

use crate::{context::Context, failure::Failure};

pub(crate) async fn run(_context: Context) -> Failure {
    std::future::pending().await
}
