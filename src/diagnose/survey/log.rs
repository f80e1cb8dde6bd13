//! Quotes a crashing container's log, less anything that came from a Secret.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::Value;

use super::query;
use super::visit::{Seen, Visit};
use crate::diagnose::text::one_line;
use crate::diagnose::{Reason, Snapshot};
use crate::json::{find, name_of, string};

/// Anything shorter is hidden only as a whole word, or a user called `a` would blot out the log.
const DISTINCTIVE: usize = 4;

/// The last lines of a container that has this problem, if its log can explain it.
pub(super) fn quote(
    visit: &mut Visit,
    snapshot: &Snapshot,
    pods: &[Value],
    reason: Reason,
    secrets: &[Seen],
) -> Vec<String> {
    if !matches!(reason, Reason::InvalidArguments | Reason::ExporterCrashing) {
        return Vec::new();
    }
    let Some((pod, container)) = snapshot.current_pods().find_map(|pod| {
        let trouble = pod
            .troubles
            .iter()
            .filter(|trouble| trouble.until.is_none_or(|until| visit.now < until))
            .find(|trouble| trouble.reason() == reason)?;
        Some((
            pods.iter().find(|p| name_of(p) == pod.name())?,
            trouble.container,
        ))
    }) else {
        return Vec::new();
    };
    let what = format!("the log of container {container}");
    let Some(secrets) = secrets
        .iter()
        .map(|s| s.found())
        .collect::<Option<Vec<_>>>()
    else {
        visit.unchecked(&what, "it may repeat a Secret that couldn't be read");
        return Vec::new();
    };
    let status = find(&pod["status"]["containerStatuses"], "name", container);
    let previous = status["lastState"]["terminated"].is_object();
    let query = query::log(
        snapshot.cache.namespace(),
        name_of(pod),
        container,
        previous,
    );
    match visit.read(query, &what) {
        Seen::Found(log) => redact(string(log), &secrets),
        Seen::Absent => {
            visit.unchecked(&what, "the pod or its node is gone");
            Vec::new()
        }
        Seen::Unknown => Vec::new(),
    }
}

pub(super) fn data_of(secret: &Value) -> BTreeMap<String, ByteString> {
    BTreeMap::deserialize(&secret["data"]).unwrap_or_default()
}

/// Each value as it is encoded, each of its lines, and both halves of a `user:password`.
fn fragments(secret: &Value) -> Vec<String> {
    let encoded = secret["data"].as_object().into_iter().flatten();
    let mut fragments: Vec<_> = encoded.map(|(_, value)| string(value).to_owned()).collect();
    for value in data_of(secret).values() {
        for line in String::from_utf8_lossy(&value.0).lines() {
            let (user, password) = line.split_once(':').unwrap_or_default();
            fragments.extend([line, user, password].map(|part| part.trim().to_owned()));
        }
    }
    fragments.retain(|fragment| !fragment.is_empty());
    fragments
}

fn redact(log: &str, secrets: &[&Value]) -> Vec<String> {
    // Marked first and replaced afterwards, since fragments may overlap.
    let mut hidden = vec![false; log.len()];
    for fragment in secrets.iter().flat_map(|secret| fragments(secret)) {
        for (start, _) in log.match_indices(&fragment) {
            let end = start + fragment.len();
            let is_in_word = log[..start].ends_with(char::is_alphanumeric)
                || log[end..].starts_with(char::is_alphanumeric);
            if fragment.len() >= DISTINCTIVE || !is_in_word {
                hidden[start..end].fill(true);
            }
        }
    }
    let mut text = String::new();
    for (at, c) in log.char_indices() {
        if !hidden[at] {
            text.push(c);
        } else if at == 0 || !hidden[at - 1] {
            text.push_str("[redacted]");
        }
    }
    let lines = text.lines().map(|line| one_line(line, 300));
    lines.filter(|line| !line.is_empty()).collect()
}
