//! The way from the exporter to Prometheus.

use serde_json::{Map, Value, json};

use super::network::Flow;
use super::query::{PODS, Resource};
use super::selector::{describe, unmet, unmet_by_namespace};
use super::visit::Visit;
use crate::Cache;
use crate::diagnose::Reason;
use crate::diagnose::text::shell_word;
use crate::json::{name_of, namespace_of};
use crate::resource::METRICS_PORT;
use crate::selector::Requirement;

/// A kind that reads ServiceMonitors, and the `app.kubernetes.io/name` of its pods.
const SCRAPERS: [(Resource, &str); 2] = [
    (
        Resource("monitoring.coreos.com/v1", "prometheuses"),
        "prometheus",
    ),
    (
        Resource("monitoring.coreos.com/v1alpha1", "prometheusagents"),
        "prometheus-agent",
    ),
];

/// Why a Prometheus passes over a ServiceMonitor. The easiest to mend comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Objection {
    effort: u8,
    text: String,
    fix: String,
}

pub(super) fn examine(
    visit: &mut Visit,
    cache: &Cache,
    monitor: Option<&Value>,
    servers: &[Value],
) {
    let section = &cache.spec().monitoring;
    if !section.enabled {
        visit.note(
            Reason::MonitoringDisabled,
            "Monitoring is off, so the cache has no metrics.",
            "For metrics, set spec.monitoring.enabled to true.",
        );
    } else if section.service_monitor.is_none() {
        visit.note(
            Reason::ServiceMonitorNotRequested,
            "Monitoring is on, but no ServiceMonitor is asked for.",
            "If the Prometheus Operator should scrape it, add spec.monitoring.serviceMonitor: {}",
        );
    } else if let Some(monitor) = monitor {
        follow(visit, cache, monitor, servers);
    }
}

fn follow(visit: &mut Visit, cache: &Cache, monitor: &Value, servers: &[Value]) {
    let what = "whether Prometheus scrapes the cache";
    let mut objections = Vec::new();
    let (mut is_known, mut is_selected) = (true, false);
    for (resource, app) in SCRAPERS {
        // Authorization comes first, so a kind that isn't there would seem to be forbidden.
        let scrapers = match visit.serves(resource, what) {
            Some(true) => visit.list(resource.list(None, ""), what),
            served => served.map(|_| &[][..]),
        };
        is_known &= scrapers.is_some();
        for prometheus in scrapers.unwrap_or_default() {
            let who = format!(
                "Prometheus {}/{}",
                namespace_of(prometheus),
                name_of(prometheus)
            );
            match object_to(visit, prometheus, &who, cache.namespace(), monitor) {
                None => is_known = false,
                Some(Some(objection)) => objections.push(objection),
                Some(None) => {
                    is_selected = true;
                    if let Some(pod) = pod_of(visit, prometheus, app) {
                        let flow = Flow {
                            cache,
                            who: &who,
                            from: &pod,
                            to: servers,
                            ports: &[METRICS_PORT.into()],
                        };
                        flow.examine(visit, Reason::ScrapeBlocked);
                    }
                }
            }
        }
    }
    if is_selected || !is_known {
        return;
    }
    objections.sort();
    let texts: Vec<_> = objections
        .iter()
        .map(|objection| objection.text.as_str())
        .collect();
    match objections.first() {
        Some(easiest) => visit.problem(
            Reason::ServiceMonitorNotSelected,
            format!(
                "No Prometheus selects the ServiceMonitor. {}",
                texts.join(" ")
            ),
            &easiest.fix,
        ),
        None => visit.unchecked(what, "the cluster has no Prometheus resource"),
    }
}

/// The outer `None` means that it can't be told.
fn object_to(
    visit: &mut Visit,
    prometheus: &Value,
    who: &str,
    namespace: &str,
    monitor: &Value,
) -> Option<Option<Objection>> {
    let spec = &prometheus["spec"];
    let Some(selector) = spec.get("serviceMonitorSelector") else {
        return Some(Some(Objection {
            effort: u8::MAX,
            text: format!("{who} has no serviceMonitorSelector, so it selects none."),
            fix: format!("Set spec.serviceMonitorSelector of {who}; {{}} selects all."),
        }));
    };
    let mut effort = 0;
    let (mut wants, mut fixes) = (Vec::new(), Vec::new());
    let labels = unmet(selector, &monitor["metadata"]["labels"]);
    if !labels.is_empty() {
        effort += 1;
        wants.push(format!("ServiceMonitors with {}", describe(&labels)));
        fixes.push(label_fix(&labels));
    }
    match spec.get("serviceMonitorNamespaceSelector") {
        None if namespace_of(prometheus) != namespace => {
            effort += 4;
            wants.push("only its own namespace".to_owned());
            fixes.push(format!(
                "Set spec.serviceMonitorNamespaceSelector of {who}; {{}} selects all."
            ));
        }
        None => {}
        Some(selector) => {
            let labels = unmet_by_namespace(visit, selector, namespace)?;
            if !labels.is_empty() {
                effort += 2;
                wants.push(format!("namespaces with {}", describe(&labels)));
                fixes.push(namespace_fix(&labels, namespace, who));
            }
        }
    }
    Some((effort > 0).then(|| Objection {
        effort,
        text: format!("{who} looks at {}.", wants.join(", and at ")),
        fix: fixes.join(" "),
    }))
}

fn label_fix(unmet: &[Requirement]) -> String {
    let field = "spec.monitoring.serviceMonitor.additionalLabels";
    let labels: Option<Map<_, _>> = unmet
        .iter()
        .map(|r| Some((r.key.to_owned(), r.example()?.into())))
        .collect();
    match labels {
        Some(labels) => format!("Add {} to {field}.", Value::from(labels)),
        None => format!("Change {field} to have {}.", describe(unmet)),
    }
}

fn namespace_fix(unmet: &[Requirement], namespace: &str, who: &str) -> String {
    if unmet
        .iter()
        .any(|r| r.key == super::selector::NAMESPACE_NAME)
    {
        return format!("Add {namespace} to spec.serviceMonitorNamespaceSelector of {who}.");
    }
    let changes = unmet.iter().map(|r| match r.example() {
        Some(value) => format!("{}={}", shell_word(r.key), shell_word(value)),
        None => format!("{}-", shell_word(r.key)),
    });
    format!(
        "Label the namespace: kubectl label namespace {} --overwrite {}",
        shell_word(namespace),
        changes.collect::<Vec<_>>().join(" "),
    )
}

/// One of its pods, or while it has none, what they will look like to a network policy.
fn pod_of(visit: &mut Visit, prometheus: &Value, app: &str) -> Option<Value> {
    let (namespace, name) = (namespace_of(prometheus), name_of(prometheus));
    let query = PODS.list(Some(namespace), &format!("app.kubernetes.io/name={app}"));
    let pods = visit.list(query, "whether a network policy stops Prometheus")?;
    let is_its = |pod: &&Value| {
        let owner = pod["metadata"]["labels"].get("operator.prometheus.io/name");
        owner.is_none_or(|owner| owner == name)
    };
    Some(pods.iter().find(is_its).cloned().unwrap_or_else(|| {
        let own = prometheus["spec"]["podMetadata"]["labels"].as_object();
        let mut labels = own.cloned().unwrap_or_default();
        for (key, value) in [
            ("app.kubernetes.io/name", app),
            ("app.kubernetes.io/instance", name),
            ("app.kubernetes.io/managed-by", "prometheus-operator"),
            ("operator.prometheus.io/name", name),
            ("prometheus", name),
        ] {
            labels.insert(key.to_owned(), value.into());
        }
        json!({"metadata": {"namespace": namespace, "labels": labels}})
    }))
}
