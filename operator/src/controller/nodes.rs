//! Reads the few nodes that a diagnosis asks about. A watch would grow with the cluster.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use memwarden_core::diagnose::Node;
use tokio::time::Instant;

use super::api::{Key, Resource};
use crate::context::Context;
use crate::failure::describe;

/// Caches that share a node, and reconciles in quick succession, share an answer for this long.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// `None` if the node couldn't be read, `Some(None)` if it doesn't exist.
type Answer = Option<Option<Node>>;

pub(super) struct NodeReader {
    api: Resource,
    answers: RefCell<HashMap<String, (Instant, Answer)>>,
}

impl NodeReader {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            api: Resource::new(&context.client, "v1", "nodes"),
            answers: RefCell::default(),
        }
    }

    pub(super) async fn read(&self, name: &str) -> Answer {
        self.answers
            .borrow_mut()
            .retain(|_, (at, _)| at.elapsed() < FRESH_FOR);
        if let Some((_, answer)) = self.answers.borrow().get(name) {
            return *answer;
        }
        // With namespaced RBAC alone this is always forbidden, and the diagnosis does without.
        let answer = match self.api.get(&Key::new("", name)).await {
            Ok(node) => Some(node.as_ref().map(Node::new)),
            Err(error) => {
                tracing::debug!(node = name, error = describe(&error), "cannot read node");
                None
            }
        };
        self.answers
            .borrow_mut()
            .insert(name.to_owned(), (Instant::now(), answer));
        answer
    }
}
