//! Whether an operator, ours or the Go one, is there and at work.

use std::collections::BTreeSet;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::query::{PODS, Resource};
use super::rights::{self, Account};
use super::visit::{Seen, Visit};
use crate::diagnose::Reason;
use crate::diagnose::text::{and_list, shell_word};
use crate::json::{condition, find, is_observed, items, name_of, namespace_of, string, time};
use crate::rights::Right;
use crate::{Settings, document};

pub(super) const LEASE: &str = "d4f3c8a2.c5c3.io";
const USUAL_NAMESPACE: &str = "memcached-operator-system";
/// Of the Deployment and of the ServiceAccount.
const USUAL_NAME: &str = "memcached-operator-controller-manager";
/// Where `/operator` is served by default.
const PROBE_PORT: u16 = 8081;
const SELECTOR: &str =
    "app.kubernetes.io/name in (memcached-operator,memwarden,memwarden-operator)";
const DEPLOYMENTS: Resource = Resource("apps/v1", "deployments");
/// For a standby to notice an expired Lease, and for clocks that differ.
const TAKEOVER_TIME: SignedDuration = SignedDuration::from_secs(15);
/// Both operators renew within seconds, so a Lease that claims longer only keeps them out.
const LONGEST_LEASE: i64 = 600;

/// What the search for the operator found.
pub(super) struct Operators<'a> {
    pub(super) deployments: Vec<Operator<'a>>,
    /// Where to look for the traces of an operator that has no Deployment.
    namespace: &'a str,
    /// Whether every place could be searched.
    is_exhaustive: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Operator<'a>(pub(super) &'a Value);

impl<'a> Operator<'a> {
    pub(super) fn is_ready(self) -> bool {
        self.is_wanted() && self.0["status"]["readyReplicas"].as_i64() > Some(0)
    }

    pub(super) fn template(self) -> &'a Value {
        &self.0["spec"]["template"]
    }

    fn is_wanted(self) -> bool {
        self.0["spec"]["replicas"] != 0
    }

    fn container(self) -> &'a Value {
        let containers = &self.template()["spec"]["containers"];
        match find(containers, "name", "manager") {
            Value::Null => &containers[0],
            manager => manager,
        }
    }

    /// What follows the last use of the flag: the text after `=`, or else the next argument.
    fn flag(self, name: &str) -> Option<&'a str> {
        let words = ["command", "args"]
            .iter()
            .flat_map(|list| items(&self.container()[list]));
        let words: Vec<_> = words.map(string).collect();
        words.iter().enumerate().rev().find_map(|(at, word)| {
            match word
                .strip_prefix('-')?
                .trim_start_matches('-')
                .strip_prefix(name)?
            {
                "" => Some(words.get(at + 1).copied().unwrap_or_default()),
                rest => rest.strip_prefix('='),
            }
        })
    }

    /// Empty if it watches all.
    fn watched(self) -> BTreeSet<&'a str> {
        let names = self.flag("watch-namespaces").unwrap_or_default().split(',');
        names
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// The namespace of its Lease, unless it is known to take none.
    fn lease_namespace(self) -> Option<&'a str> {
        // Without arguments here, it runs with those of its image.
        let may_elect = match self.flag("leader-elect") {
            Some(value) => !matches!(value, "false" | "False" | "FALSE" | "f" | "F" | "0"),
            None => self.container()["args"].is_null(),
        };
        may_elect.then(|| {
            self.flag("leader-election-namespace")
                .unwrap_or(namespace_of(self.0))
        })
    }

    fn account(self) -> Account<'a> {
        let name = self.template()["spec"]["serviceAccountName"].as_str();
        Account {
            namespace: namespace_of(self.0),
            name: name.unwrap_or("default"),
            scopes: self.watched(),
            lease_namespace: self.lease_namespace(),
            is_memwarden: self.flag("settings").is_some()
                || string(&self.container()["image"]).contains("memwarden"),
        }
    }

    /// Its settings, if a ConfigMap holds them as in the chart.
    fn settings(self, visit: &mut Visit) -> Option<Settings> {
        let (folder, file) = self.flag("settings")?.rsplit_once('/')?;
        let mount = find(&self.container()["volumeMounts"], "mountPath", folder);
        let volume = find(
            &self.template()["spec"]["volumes"],
            "name",
            mount["name"].as_str()?,
        );
        let name = volume["configMap"]["name"].as_str()?;
        let query = Resource("v1", "configmaps").get(Some(namespace_of(self.0)), name);
        let files = &visit.read(query, "the operator's settings").found()?["data"];
        document::settings(files[file].as_str()?).ok()
    }

    pub(super) fn watches(self, namespace: &str) -> bool {
        let watched = self.watched();
        watched.is_empty() || watched.contains(namespace)
    }

    /// The fix for an operator that is ready and yet does no work.
    pub(super) fn how_to_ask(self) -> String {
        let address = self.flag("health-probe-bind-address");
        let port = address.and_then(|address| address.rsplit_once(':')?.1.parse().ok());
        let port: u16 = port.unwrap_or(PROBE_PORT);
        format!(
            "Ask it why: kubectl port-forward {0} {port}, then curl localhost:{port}/operator. Or \
             read its log: kubectl logs {0}",
            self.reference(),
        )
    }

    fn reference(self) -> String {
        let (name, namespace) = (name_of(self.0), namespace_of(self.0));
        format!(
            "deployment/{} -n {}",
            shell_word(name),
            shell_word(namespace)
        )
    }
}

pub(super) fn find_all<'a>(visit: &mut Visit<'a>, given: Option<&'a str>) -> Operators<'a> {
    let namespace = given.unwrap_or(USUAL_NAMESPACE);
    let usual = visit.read(DEPLOYMENTS.get(Some(namespace), USUAL_NAME), "the operator");
    let what = match usual {
        Seen::Found(_) => "operators of other names",
        _ => "the operator",
    };
    let labelled = visit.list(DEPLOYMENTS.list(given, SELECTOR), what);
    let mut deployments: Vec<_> = labelled.unwrap_or_default().iter().collect();
    let place = |object| (namespace_of(object), name_of(object));
    let unlabelled = usual
        .found()
        .filter(|a| deployments.iter().all(|b| place(a) != place(b)));
    deployments.extend(unlabelled);
    Operators {
        deployments: deployments.into_iter().map(Operator).collect(),
        namespace,
        is_exhaustive: labelled.is_some() && usual.known().is_some(),
    }
}

/// `withheld` holds the namespaces and names of Secrets whose absence has been explained already.
pub(super) fn examine(
    visit: &mut Visit,
    operators: &Operators,
    caches: &[&Value],
    withheld: &[(&str, &str)],
) {
    // A stopped one may be the predecessor of one that runs.
    let all = operators.deployments.iter().copied();
    let (ready, stopped): (Vec<_>, Vec<_>) = all.partition(|operator| operator.is_ready());
    for operator in &ready {
        let account = operator.account();
        // An operator that can't work gives up the Lease, which is then only a symptom.
        let missing = rights::examine(visit, &account, caches);
        let may_lead = !missing.iter().any(Right::is_vital_to_caches);
        if let Some(namespace) = account.lease_namespace.filter(|_| may_lead) {
            examine_lease(visit, *operator, namespace);
        }
    }
    for operator in stopped.iter().filter(|_| ready.is_empty()) {
        let mut volumes = items(&operator.template()["spec"]["volumes"]).iter();
        let awaits_certificate = volumes.any(|volume| {
            withheld.contains(&(
                namespace_of(operator.0),
                string(&volume["secret"]["secretName"]),
            ))
        });
        if !operator.is_wanted() {
            visit.problem(
                Reason::OperatorNotRunning,
                format!(
                    "The operator's Deployment {} is scaled to 0.",
                    name_of(operator.0)
                ),
                format!(
                    "Start it: kubectl scale {} --replicas=1",
                    operator.reference()
                ),
            );
        } else if !awaits_certificate {
            // The Go operator exits when it can't fill its caches, so missing rights may be why.
            rights::examine(visit, &operator.account(), caches);
            not_ready(visit, *operator);
        }
    }
    if operators.deployments.is_empty() && operators.is_exhaustive {
        examine_traces(visit, operators.namespace, caches);
    }
}

/// What counts as an error in this namespace. The administrator may have changed that.
pub(super) fn settings(visit: &mut Visit, operators: &Operators, namespace: &str) -> Settings {
    let mut responsible = operators
        .deployments
        .iter()
        .filter(|o| o.watches(namespace));
    responsible
        .find_map(|operator| operator.settings(visit))
        .unwrap_or_default()
}

/// Whether one of the running operators looks at this namespace.
pub(super) fn examine_coverage(visit: &mut Visit, operators: &Operators, namespace: &str) {
    let ready: Vec<_> = operators
        .deployments
        .iter()
        .filter(|o| o.is_ready())
        .collect();
    if operators.is_exhaustive && !ready.is_empty() && !ready.iter().any(|o| o.watches(namespace)) {
        let watched: BTreeSet<_> = ready.iter().flat_map(|o| o.watched()).collect();
        visit.problem(
            Reason::OperatorNotRunning,
            format!(
                "No running operator watches namespace {namespace}, only {}.",
                and_list(watched)
            ),
            format!(
                "Add {namespace} to the chart's watchNamespaces, which sets \
                 --watch-namespaces and grants the rights."
            ),
        );
    }
}

fn not_ready(visit: &mut Visit, operator: Operator) {
    let deployment = operator.0;
    let labels = deployment["spec"]["selector"]["matchLabels"]
        .as_object()
        .into_iter()
        .flatten();
    let selector: Vec<_> = labels
        .map(|(key, value)| format!("{key}={}", string(value)))
        .collect();
    let (namespace, selector) = (namespace_of(deployment), selector.join(","));
    let pods = visit.list(PODS.list(Some(namespace), &selector), "the operator's pods");
    let states = pods.unwrap_or_default().iter().flat_map(|pod| {
        let containers = items(&pod["status"]["containerStatuses"]).iter();
        let reasons = containers.map(|container| &container["state"]["waiting"]["reason"]);
        reasons.chain([&condition(pod, "PodScheduled")["reason"]])
    });
    let failure = &condition(deployment, "ReplicaFailure")["message"];
    let states: BTreeSet<_> = states.chain([failure]).filter_map(Value::as_str).collect();
    let evidence = if states.is_empty() {
        String::new()
    } else {
        format!(" ({})", and_list(states))
    };
    visit.problem(
        Reason::OperatorNotRunning,
        format!(
            "The operator's Deployment {} has no ready pod{evidence}.",
            name_of(deployment)
        ),
        format!(
            "See why: kubectl describe pods -n {} -l {}; kubectl logs {}",
            shell_word(namespace),
            shell_word(&selector),
            operator.reference(),
        ),
    );
}

fn read_lease<'a>(visit: &mut Visit<'a>, namespace: &str) -> Seen<'a> {
    let query = Resource("coordination.k8s.io/v1", "leases").get(Some(namespace), LEASE);
    visit.read(query, "the leader's Lease")
}

/// When the Lease was last renewed, if that is too long ago.
fn abandoned_since(lease: &Value, now: Timestamp) -> Option<Timestamp> {
    let spec = &lease["spec"];
    let renewed =
        time(&spec["renewTime"]).or_else(|| time(&lease["metadata"]["creationTimestamp"]))?;
    let seconds = spec["leaseDurationSeconds"]
        .as_i64()
        .unwrap_or(0)
        .clamp(0, LONGEST_LEASE);
    let allowed = SignedDuration::from_secs(seconds) + TAKEOVER_TIME;
    (now.duration_since(renewed) > allowed).then_some(renewed)
}

fn examine_lease(visit: &mut Visit, operator: Operator, namespace: &str) {
    let lease = match read_lease(visit, namespace) {
        Seen::Found(lease) => lease,
        Seen::Absent => return examine_missing_lease(visit, operator, namespace),
        Seen::Unknown => return,
    };
    if let Some(renewed) = abandoned_since(lease, visit.now) {
        let holder = match string(&lease["spec"]["holderIdentity"]) {
            "" => "nobody",
            holder => holder,
        };
        visit.problem(
            Reason::StaleLease,
            format!(
                "The Lease {namespace}/{LEASE} is held by {holder} and was last renewed at \
                 {renewed:.0}, so no operator leads."
            ),
            format!(
                "Delete it: kubectl delete lease {LEASE} -n {}. If no new one appears: kubectl \
                 rollout restart {}",
                shell_word(namespace),
                operator.reference(),
            ),
        );
    }
}

/// A pod is ready even if it can't reach the API server, and then only the missing Lease shows it.
fn examine_missing_lease(visit: &mut Visit, operator: Operator, namespace: &str) {
    let available = condition(operator.0, "Available");
    let is_overdue = available["status"] == "True"
        && time(&available["lastTransitionTime"])
            .is_some_and(|since| visit.now.duration_since(since) > TAKEOVER_TIME);
    // An image's own arguments may not ask for an election.
    if !is_overdue || operator.flag("leader-elect").is_none() {
        return;
    }
    visit.problem(
        Reason::OperatorNotRunning,
        format!(
            "The operator's Deployment {} is ready, but there is no Lease {namespace}/{LEASE}, so \
             no operator leads. It may be unable to reach the API server.",
            name_of(operator.0)
        ),
        operator.how_to_ask(),
    );
}

/// An operator without a Deployment may run outside the cluster, and shows only by its work.
fn examine_traces(visit: &mut Visit, namespace: &str, caches: &[&Value]) {
    let Some(lease) = read_lease(visit, namespace).known() else {
        return;
    };
    let is_held = |lease: &Value| {
        !string(&lease["spec"]["holderIdentity"]).is_empty()
            && abandoned_since(lease, visit.now).is_none()
    };
    let is_led = lease.map(is_held);
    if is_led != Some(false) {
        let query = Resource("v1", "serviceaccounts").get(Some(namespace), USUAL_NAME);
        let account = Account {
            namespace,
            name: USUAL_NAME,
            scopes: caches.iter().map(|cache| namespace_of(cache)).collect(),
            lease_namespace: None,
            is_memwarden: false,
        };
        let has_account = visit.read(query, rights::WHAT).found().is_some();
        let is_forbidden = has_account && !rights::examine(visit, &account, caches).is_empty();
        if is_forbidden || is_led.is_some() {
            return;
        }
        if !caches.is_empty() && caches.iter().copied().all(is_observed) {
            let why = "it has no Deployment and no Lease, yet something has reconciled the caches";
            return visit.unchecked("the operator", why);
        }
    }
    visit.problem(
        Reason::OperatorNotRunning,
        format!("No Deployment of the operator was found, and nobody holds the Lease {namespace}/{LEASE}."),
        "Install the chart. If the operator is installed under another name, say where with \
         --operator-namespace.",
    );
}
