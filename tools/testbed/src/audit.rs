//! The API server's own record of who asked for what.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::api::text;

/// One request. What doesn't apply to it is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AuditEntry {
    pub verb: String,
    /// The plural, such as `deployments`.
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
    pub uri: String,
    pub code: u16,
    /// Whether it is a watch that hasn't ended.
    pub is_open: bool,
}

impl AuditEntry {
    /// Whether the request asked for a change. A review is a question, though it is posted.
    pub fn is_write(&self) -> bool {
        !matches!(self.verb.as_str(), "get" | "list" | "watch")
            && !self.resource.ends_with("reviews")
    }
}

pub(crate) fn policy(ignored_users: &[&str]) -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [{"level": "None", "users": ignored_users}, {"level": "Metadata"}],
    })
}

pub(crate) fn read(log: &Path, user: &str) -> Vec<AuditEntry> {
    let log = fs::read_to_string(log).expect("read the audit log, which needs `.audit()`");
    let events: Vec<Value> = log
        .lines()
        .filter(|line| line.contains(user))
        // The last line may be half written.
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|event| event["user"]["username"] == user)
        .collect();
    // A watch is logged when it starts and again when it ends.
    let ended = events
        .iter()
        .filter(|event| event["stage"] != "ResponseStarted");
    let ended: HashSet<_> = ended.map(|event| text(&event["auditID"])).collect();
    let mut seen = HashSet::new();
    events
        .iter()
        .filter(|event| seen.insert(text(&event["auditID"])))
        .map(|event| {
            let object = |field: &str| text(&event["objectRef"][field]).to_owned();
            let code = event["responseStatus"]["code"].as_u64();
            AuditEntry {
                verb: text(&event["verb"]).to_owned(),
                resource: object("resource"),
                subresource: object("subresource"),
                namespace: object("namespace"),
                name: object("name"),
                is_open: !ended.contains(text(&event["auditID"])),
                uri: text(&event["requestURI"]).to_owned(),
                code: code
                    .and_then(|code| code.try_into().ok())
                    .unwrap_or_default(),
            }
        })
        .collect()
}
