//! Tells a mistyped `apiVersion` or `kind` of ours from one that belongs to another project.

use strsim::damerau_levenshtein;

use crate::{GROUP, Kind, VERSION};

/// A top-level field as it is written. Its key may be mistyped too.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub(super) key: String,
    pub(super) value: String,
}

/// One field that keeps a resource from being ours.
#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) field: &'static str,
    pub(super) written: Option<Written>,
    pub(super) expected: String,
}

/// Whether `text` is `expected` but for case, blanks and `slips` of the finger.
pub(super) fn resembles(text: &str, expected: &str, slips: usize) -> bool {
    let text = text.trim();
    text.len().abs_diff(expected.len()) <= slips
        && damerau_levenshtein(&text.to_lowercase(), &expected.to_lowercase()) <= slips
}

/// The kind that an object is or was meant to be, with its mistakes. `None` if it is not ours.
pub(super) fn identify(
    api_version: Option<&Written>,
    kind: Option<&Written>,
    has_metadata: bool,
) -> Option<(Kind, Vec<Mistake>)> {
    let api_version_text = api_version.map_or("", |written| &written.value);
    let kind_text = kind.map_or("", |written| &written.value);
    let (group, version) = api_version_text
        .split_once('/')
        .unwrap_or((api_version_text, ""));

    let exact = Kind::ALL
        .iter()
        .copied()
        .find(|kind| kind.name() == kind_text);
    let meant = match exact.or_else(|| {
        Kind::ALL
            .iter()
            .copied()
            .find(|kind| resembles(kind_text, kind.name(), 2))
    }) {
        Some(meant) if group == GROUP || could_be_ours(group, has_metadata) => meant,
        _ if group != GROUP => return None,
        // Nothing else is served in our group.
        _ if kind_text.to_lowercase().contains("health") => Kind::MemcachedHealthCheck,
        _ => Kind::Memcached,
    };

    let version = meant
        .versions()
        .iter()
        .find(|served| **served == version)
        .unwrap_or(&VERSION);
    let fields = [
        ("apiVersion", api_version, format!("{GROUP}/{version}")),
        ("kind", kind, meant.name().to_owned()),
    ];
    let mistakes = fields.into_iter().filter_map(|(field, written, expected)| {
        let right =
            written.is_some_and(|written| written.key == field && written.value == expected);
        (!right).then(|| Mistake {
            field,
            written: written.cloned(),
            expected,
        })
    });
    Some((meant, mistakes.collect()))
}

/// Other operators have a `Memcached` too, in groups such as `memcached.openstack.org`.
fn could_be_ours(group: &str, has_metadata: bool) -> bool {
    if group.is_empty() {
        // Without either it is no manifest, but a chart's values or the like.
        return has_metadata;
    }
    let domain = GROUP.split('.').nth(1).unwrap_or(GROUP);
    // A custom resource's group has a dot, so no project has a `Memcached` in `v1` or `apps/v1`.
    !group.contains('.') || group.to_lowercase().contains(domain) || resembles(group, GROUP, 2)
}
