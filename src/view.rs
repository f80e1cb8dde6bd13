//! A defaulted `Memcached` as the rules and the builders read it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::Kind;
use crate::memcached::Server;
use crate::resource::{self, RESTART_TRIGGER_ANNOTATION, VERSION_LABEL};
use crate::schema::Node;

pub(crate) struct View<'a> {
    pub metadata: Node<'a>,
    pub spec: Node<'a>,
    pub name: Cow<'a, str>,
    pub server: Server<'a>,
}

impl<'a> View<'a> {
    pub(crate) fn new(object: &'a Value) -> Self {
        let root = Node::root(object, Kind::Memcached.shape());
        let (metadata, spec) = (root.get("metadata"), root.get("spec"));
        View {
            name: name(&metadata),
            server: Server::of(&spec),
            metadata,
            spec,
        }
    }

    pub(crate) fn is_autoscaled(&self) -> bool {
        self.spec.get("autoscaling").is_enabled()
    }

    /// The field that holds the largest number of pods.
    pub(crate) fn most_pods(&self) -> Node<'a> {
        self.spec.at(if self.is_autoscaled() {
            "autoscaling.maxReplicas"
        } else {
            "replicas"
        })
    }

    pub(crate) fn restart_trigger(&self) -> Option<&'a str> {
        self.metadata
            .get("annotations")
            .get(RESTART_TRIGGER_ANNOTATION)
            .text()
            .filter(|value| !value.is_empty())
    }

    /// The labels of the Deployment, which win over `podLabels` on its pods.
    pub(crate) fn own_labels(&self) -> BTreeMap<&str, &str> {
        let version = self
            .server
            .image
            .and_then(|image| image.version_label())
            .map(|tag| (VERSION_LABEL, tag));
        with(
            BTreeMap::new(),
            resource::selector_labels(&self.name)
                .into_iter()
                .chain(version),
        )
    }

    pub(crate) fn pod_labels(&self) -> BTreeMap<&str, &str> {
        with(self.spec.get("podLabels").texts(), self.own_labels())
    }
}

/// `map` with `entries` laid over it.
pub(crate) fn with<'a>(
    mut map: BTreeMap<&'a str, &'a str>,
    entries: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> BTreeMap<&'a str, &'a str> {
    map.extend(entries);
    map
}

/// The resource's name, or one like the name that the API server will generate for it.
pub(crate) fn name<'a>(metadata: &Node<'a>) -> Cow<'a, str> {
    const LONGEST_PREFIX: usize = 58;
    match (
        metadata.get("name").text().unwrap_or_default(),
        metadata.get("generateName").text(),
    ) {
        ("", Some(prefix)) if !prefix.is_empty() => Cow::Owned(
            prefix
                .chars()
                .take(LONGEST_PREFIX)
                .chain("xxxxx".chars())
                .collect(),
        ),
        (name, _) => Cow::Borrowed(name),
    }
}
