//! What a published problem means for a pod that takes the place of another.

use serde_json::Value;

use super::{Reason, scheduling, secret};
use crate::json::string;

/// A problem of the whole cache that a replacement couldn't get past.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Obstacle {
    pub(crate) reason: Reason,
    /// The Secret, if only pods that mount it are concerned. Those of an older template may not.
    pub(crate) secret: Option<Box<str>>,
}

impl Obstacle {
    /// Reads an entry of `status.problems`.
    pub(crate) fn of(problem: &Value) -> Option<Self> {
        let reason = Reason::named(string(&problem["reason"]))?;
        let message = string(&problem["message"]);
        let is_in_the_way = match reason {
            Reason::SecretNotFound | Reason::SecretKeyMissing => true,
            Reason::SecretInvalid => !secret::lets_memcached_start(message),
            Reason::PodsForbidden => !scheduling::refuses_only_more_pods(message),
            _ => false,
        };
        is_in_the_way.then(|| Self {
            reason,
            secret: secret::named_in(message).map(Into::into),
        })
    }
}
