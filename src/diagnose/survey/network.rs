//! Whether the network policies let one pod connect to another.

use std::net::IpAddr;

use serde_json::{Value, json};

use super::query::Resource;
use super::selector::{NAMESPACE_NAME, selects, unmet_by_namespace};
use super::visit::Visit;
use crate::Cache;
use crate::diagnose::Reason;
use crate::diagnose::text::and_list;
use crate::json::{controller_of, items, name_of, namespace_of, string};
use crate::resource::{MEMCACHED_PORT, TLS_PORT};
use crate::syntax::cidr::Cidr;

/// Labels that name a workload, and so make the best selector.
const WORKLOAD_LABELS: [&str; 5] = [
    "app.kubernetes.io/name",
    "app.kubernetes.io/instance",
    "app.kubernetes.io/component",
    "app",
    "k8s-app",
];
/// Parts of the labels that differ from one pod, or one release, to the next.
const PASSING_LABELS: [&str; 8] = [
    "-hash",
    "controller-uid",
    "job-name",
    "pod-name",
    "-index",
    "generation",
    "version",
    "chart",
];

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Ingress,
    Egress,
}

/// A connection that should be possible.
pub(super) struct Flow<'a> {
    pub(super) cache: &'a Cache,
    /// Who connects, as a message names it.
    pub(super) who: &'a str,
    pub(super) from: &'a Value,
    pub(super) to: &'a [Value],
    /// Any one of these will do.
    pub(super) ports: &'a [i64],
}

pub(super) fn examine_client(
    visit: &mut Visit,
    cache: &Cache,
    client: &Value,
    servers: &[Value],
) -> Option<bool> {
    let mut ports = vec![i64::from(MEMCACHED_PORT)];
    ports.extend(
        cache
            .spec()
            .security
            .tls
            .enabled
            .then_some(i64::from(TLS_PORT)),
    );
    let flow = Flow {
        cache,
        who: &format!("pod {}/{}", namespace_of(client), name_of(client)),
        from: client,
        to: servers,
        ports: &ports,
    };
    flow.examine(visit, Reason::ClientBlocked)
}

impl Flow<'_> {
    /// Reports what stops it, and returns whether it gets through to every server, if known.
    pub(super) fn examine(&self, visit: &mut Visit, reason: Reason) -> Option<bool> {
        let mut known = true;
        for server in self.to {
            let mut verdicts = Vec::new();
            for &port in self.ports {
                let directions = [Direction::Egress, Direction::Ingress];
                verdicts.push(
                    directions.map(|way| (way, port, self.stoppers(visit, way, server, port))),
                );
            }
            let passes = |stoppers: &Option<Vec<_>>| stoppers.as_ref().map(Vec::is_empty);
            let through = verdicts
                .iter()
                .map(|both| all(both.iter().map(|(.., s)| passes(s))));
            match any(through) {
                Some(true) => {}
                None => known = false,
                Some(false) => {
                    for (direction, port, policies) in verdicts.swap_remove(0) {
                        if let Some(policies) = policies.filter(|found| !found.is_empty()) {
                            self.report(visit, reason, direction, port, &policies);
                        }
                    }
                    return Some(false);
                }
            }
        }
        known.then_some(true)
    }

    /// The policies that isolate one end, unless one of them lets the connection through.
    fn stoppers<'a>(
        &self,
        visit: &mut Visit<'a>,
        direction: Direction,
        server: &Value,
        port: i64,
    ) -> Option<Vec<&'a Value>> {
        let (kind, rules, peers, near, far) = match direction {
            Direction::Ingress => ("Ingress", "ingress", "from", server, self.from),
            Direction::Egress => ("Egress", "egress", "to", self.from, server),
        };
        let namespace = namespace_of(near);
        let query = Resource("networking.k8s.io/v1", "networkpolicies").list(Some(namespace), "");
        let policies: Vec<_> = visit
            .list(
                query,
                &format!("the network policies of namespace {namespace}"),
            )?
            .iter()
            .filter(|policy| {
                items(&policy["spec"]["policyTypes"])
                    .iter()
                    .any(|t| t == kind)
            })
            .filter(|policy| selects(&policy["spec"]["podSelector"], near))
            .collect();
        let rules = policies
            .iter()
            .flat_map(|policy| items(&policy["spec"][rules]));
        let admitted =
            any(rules.filter(|rule| opens(rule, server, port)).map(|rule| {
                match items(&rule[peers]) {
                    [] => Some(true),
                    peers => any(peers
                        .iter()
                        .map(|peer| is_peer(visit, peer, namespace, far))),
                }
            }))?;
        if admitted || policies.is_empty() {
            return Some(Vec::new());
        }
        if self.from["spec"]["hostNetwork"] == true {
            let why = "it is on the host's network, which each network plugin treats differently";
            visit.unchecked(&format!("whether {} can connect", self.who), why);
            return None;
        }
        Some(policies)
    }

    fn report(
        &self,
        visit: &mut Visit,
        reason: Reason,
        direction: Direction,
        port: i64,
        policies: &[&Value],
    ) {
        let (cache, who) = (self.cache, self.who);
        let names = and_list(policies.iter().map(|policy| name_of(policy)));
        let (first, namespace) = (name_of(policies[0]), namespace_of(policies[0]));
        let ports = json!([{"port": port, "protocol": "TCP"}]);
        let is_own = |policy: &&Value| {
            let owner = controller_of(policy);
            owner.is_some_and(|owner| owner["kind"] == "Memcached" && owner["name"] == cache.name())
        };
        let (message, fix) = if direction == Direction::Egress {
            let server = peer(cache.namespace(), json!(cache.selector()), namespace);
            (
                format!("No egress rule lets {who} reach port {port} of the cache"),
                format!(
                    "Add this egress rule to NetworkPolicy {namespace}/{first}: {}",
                    json!({"to": [server], "ports": ports})
                ),
            )
        } else {
            let client = peer(
                namespace_of(self.from),
                lasting_labels(self.from),
                namespace,
            );
            let action = if policies.iter().any(is_own) {
                "Add this peer to spec.security.networkPolicy.allowedSources"
            } else {
                "Set spec.security.networkPolicy.enabled to true, with this peer in its allowedSources"
            };
            (
                format!("No ingress rule admits {who} to port {port}"),
                format!("{action}: {client}"),
            )
        };
        let message = format!("{message} (NetworkPolicy {names} in namespace {namespace}).");
        visit.problem(reason, message, fix);
    }
}

/// The peer that selects these pods, for a policy in the namespace `home`.
fn peer(namespace: &str, labels: Value, home: &str) -> Value {
    let mut peer = json!({"podSelector": {"matchLabels": labels}});
    if namespace != home {
        peer["namespaceSelector"] = json!({"matchLabels": {NAMESPACE_NAME: namespace}});
    }
    peer
}

/// The labels that the pod's successors will have too.
fn lasting_labels(pod: &Value) -> Value {
    let mut labels = pod["metadata"]["labels"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    if WORKLOAD_LABELS.iter().any(|key| labels.contains_key(*key)) {
        labels.retain(|key, _| WORKLOAD_LABELS.contains(&key.as_str()));
    } else {
        labels.retain(|key, _| !PASSING_LABELS.iter().any(|part| key.ends_with(part)));
    }
    labels.into()
}

fn opens(rule: &Value, server: &Value, port: i64) -> bool {
    let containers = items(&server["spec"]["containers"]);
    let is_named = |name: &Value| {
        let mut ports = containers
            .iter()
            .flat_map(|container| items(&container["ports"]));
        ports.any(|known| known["name"] == *name && known["containerPort"] == port)
    };
    let entries = items(&rule["ports"]);
    entries.is_empty()
        || entries.iter().any(|entry| {
            matches!(string(&entry["protocol"]), "" | "TCP")
                && match entry["port"].as_i64() {
                    Some(first) => {
                        (first..=entry["endPort"].as_i64().unwrap_or(first)).contains(&port)
                    }
                    None => entry["port"].is_null() || is_named(&entry["port"]),
                }
        })
}

fn is_peer(visit: &mut Visit, peer: &Value, home: &str, pod: &Value) -> Option<bool> {
    if let Some(block) = peer.get("ipBlock") {
        let status = &pod["status"];
        let addresses = items(&status["podIPs"]).iter().map(|entry| &entry["ip"]);
        let addresses = addresses.chain([&status["podIP"]]);
        let addresses: Vec<IpAddr> = addresses.filter_map(|ip| string(ip).parse().ok()).collect();
        if addresses.is_empty() {
            let what = format!("the ipBlock {}", string(&block["cidr"]));
            visit.unchecked(&what, "the pod that it may cover has no address yet");
            return None;
        }
        return Some(addresses.into_iter().any(|address| {
            let holds = |cidr| Cidr::parse(string(cidr)).is_some_and(|cidr| cidr.contains(address));
            holds(&block["cidr"]) && !items(&block["except"]).iter().any(holds)
        }));
    }
    if !selects(&peer["podSelector"], pod) {
        return Some(false);
    }
    match peer.get("namespaceSelector") {
        Some(selector) => Some(unmet_by_namespace(visit, selector, namespace_of(pod))?.is_empty()),
        None => Some(namespace_of(pod) == home),
    }
}

/// "Or" over answers that may be unknown.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => outcome = None,
        }
    }
    outcome
}

/// "And" over answers that may be unknown.
fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.map(|answer| answer.map(|yes| !yes))).map(|no| !no)
}
