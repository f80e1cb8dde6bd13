//! The conditions of all nodes, as far as the operator may read them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::future::pending;
use std::rc::Rc;
use std::time::Duration;

use memwarden_core::health::{Node, Pod, Snapshot};
use tokio::time::sleep;

use crate::context::Context;
use crate::controller::api::{Key, Resource};
use crate::controller::store::Store;
use crate::controller::watch::Watch;
use crate::failure::Failure;

/// The name of the gap at `/operator`.
const TOPIC: &str = "nodes";
const RETRY_AFTER: Duration = Duration::from_secs(10);

pub(super) struct Nodes<'a> {
    context: &'a Context,
    api: Resource,
    /// `None` until the first list has ended one way or the other.
    view: RefCell<Option<View>>,
}

type View = Result<Rc<Store<Node>>, Failure>;

impl<'a> Nodes<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self {
            context,
            api: Resource::new(&context.client, "v1", "nodes"),
            view: RefCell::default(),
        }
    }

    /// Watches for as long as it can, and tries again when it can't: checks go on without nodes.
    pub(super) async fn follow(&self, changed: impl Fn()) -> Infallible {
        let publish = |view: View| {
            let gap = view
                .as_ref()
                .err()
                .map(|failure| format!("health checks can't see nodes: {failure}"));
            self.context.warn(TOPIC, gap);
            self.view.replace(Some(view));
            changed();
        };
        loop {
            let store = Rc::new(Store::new(Watch::new(self.api.clone()), &[None], |node| {
                Node::new(&node)
            }));
            let listed = async {
                store.synced().await;
                publish(Ok(store.clone()));
                pending().await
            };
            let failure = tokio::select! {
                failure = store.follow(|_, _| changed()) => failure,
                never = listed => never,
            };
            publish(Err(failure));
            sleep(RETRY_AFTER).await;
        }
    }

    /// Adds the nodes of the snapshot's pods. Returns false if that must be tried again.
    pub(super) async fn add_to(&self, snapshot: &mut Snapshot) -> bool {
        let view = self.view.borrow().clone();
        let store = match view {
            None => return false,
            Some(Err(failure)) => {
                snapshot.node_failure = Some(failure.to_string());
                return true;
            }
            Some(Ok(store)) => store,
        };
        for name in snapshot
            .pods
            .iter()
            .filter_map(Pod::node)
            .collect::<BTreeSet<_>>()
        {
            let node = match store.get(&Key::new("", name)) {
                Some(node) => Ok(Some(node)),
                // A new node's first pod may be seen before the node is.
                None => self.read(name).await,
            };
            match node {
                Ok(node) => drop(snapshot.nodes.insert(name.to_owned(), node)),
                Err(failure) => {
                    tracing::warn!(node = name, error = %failure, "cannot tell whether a node is gone");
                    return false;
                }
            }
        }
        true
    }

    /// Asks the API server rather than the watch.
    pub(super) async fn read(&self, name: &str) -> Result<Option<Node>, Failure> {
        match self.api.get(&Key::new("", name)).await {
            Ok(node) => Ok(node.as_ref().map(Node::new)),
            Err(error) => Err(Failure::api("get", "nodes", &error)),
        }
    }
}

impl Drop for Nodes<'_> {
    fn drop(&mut self) {
        self.context.warn(TOPIC, None);
    }
}
