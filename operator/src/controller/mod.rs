//! Reconciles Memcached resources.

use crate::{access::Need, context::Context, failure::Failure};

pub(crate) const NEEDS: &[Need] = &[Need {
    group: memwarden_core::GROUP,
    resource: "memcacheds",
    verbs: &["list", "watch"],
}];

pub(crate) async fn run(_context: Context) -> Failure {
    std::future::pending().await
}
