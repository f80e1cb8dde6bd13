//! The HorizontalPodAutoscaler.

use super::shape::check_limits;
use super::{Report, rules, selectors};
use crate::ChildKind;
use crate::resource::{EXPORTER_CONTAINER, MEMCACHED_CONTAINER};
use crate::schema::Node;
use crate::text;
use crate::view::View;

rules! {
    /// The autoscaler owns the number of pods, so a fixed number beside it can't be honoured.
    AUTOSCALING_REPLICAS = Error "autoscaling-replicas" {
        summary: "replicas is set together with autoscaling",
        remedy: "Remove replicas, or switch autoscaling off.",
        examples: Spec(
            "{replicas: 2, resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5}}",
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 5}}",
        ),
    }

    /// The API server refuses an autoscaler without `maxReplicas`, or with a `minReplicas` above it.
    AUTOSCALING_RANGE = Fatal "autoscaling-range" {
        summary: "The autoscaler's range is missing or empty",
        remedy: "Set maxReplicas to at least minReplicas.",
        examples: Spec(
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true}}",
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5}}",
        ),
    }

    /// Utilization is a percentage of the request. Without one the autoscaler can't compute it, and
    /// never scales. The default metric is CPU utilization.
    AUTOSCALING_CPU_REQUEST = Error "autoscaling-cpu-request" {
        summary: "Scaling on CPU utilization needs a CPU request",
        remedy: "Set resources.requests.cpu.",
        examples: Spec(
            "{autoscaling: {enabled: true, maxReplicas: 5}}",
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5}}",
        ),
    }

    /// A metric has the one source that its `type` names, and that source has one positive target.
    /// The API server refuses anything else.
    AUTOSCALING_METRIC = Fatal "autoscaling-metric" {
        summary: "An autoscaling metric is invalid",
        remedy: "Change the metric as the message says.",
        examples: Spec(
            "{autoscaling: {enabled: true, maxReplicas: 5, metrics: [{type: Resource}]}}",
            "{autoscaling: {enabled: true, maxReplicas: 5,
              metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}]}}",
        ),
    }

    /// The API server allows a stabilization window of up to an hour, and policies with a positive
    /// value and a period of up to half an hour.
    AUTOSCALING_BEHAVIOR = Fatal "autoscaling-behavior" {
        summary: "The autoscaler's behavior is invalid",
        remedy: "Change the value as the message says.",
        examples: Spec(
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5, behavior: {scaleDown: {stabilizationWindowSeconds: 7200}}}}",
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5, behavior: {scaleDown: {stabilizationWindowSeconds: 3600}}}}",
        ),
    }

    /// The autoscaler is created, but can't compute this metric. Utilization needs a request in every
    /// container that it covers, the exporter too, unless a LimitRange supplies one.
    AUTOSCALING_BLIND = Warning "autoscaling-blind" {
        summary: "The autoscaler won't be able to read a metric",
        remedy: "Add the request that the message names, or correct the metric.",
        examples: Spec(
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5}, monitoring: {enabled: true}}",
            "{resources: {requests: {cpu: 100m}}, autoscaling: {enabled: true, maxReplicas: 5},
              monitoring: {enabled: true, exporterResources: {requests: {cpu: 10m}}}}",
        ),
    }
}

/// Each metric's `type`, and the field that holds its source.
const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(super) fn check(cache: &View, report: &mut Report) {
    let Some(autoscaling) = cache.spec.get("autoscaling").if_enabled() else {
        return;
    };
    let replicas = cache.spec.get("replicas");
    if replicas.is_set() {
        let detail = "replicas can't be set while autoscaling is enabled";
        // The Deployment leaves the number out, so no child is the worse for it.
        report
            .invalid(&AUTOSCALING_REPLICAS, &replicas, detail)
            .breaks(&[])
            .offer_to_remove();
    }

    let (fewest, most) = (
        autoscaling.get("minReplicas"),
        autoscaling.get("maxReplicas"),
    );
    if !most.is_set() {
        report.required(
            &AUTOSCALING_RANGE,
            &most,
            "maxReplicas is required when autoscaling is enabled",
        );
    } else if let (Some(min), Some(max)) = (fewest.int(), most.int())
        && min > max
    {
        let detail = format!("minReplicas ({min}) must not exceed maxReplicas ({max})");
        report
            .invalid(&AUTOSCALING_RANGE, &fewest, &detail)
            .offer(max.into())
            .offer_at(most.path(), min.into());
    }

    let mut wanted = Vec::new();
    autoscaling
        .get("metrics")
        .items()
        .for_each(|metric| check_metric(cache, &metric, &mut wanted, report));
    check_requests(cache, &wanted, report);

    let behavior = autoscaling.get("behavior");
    check_limits(&AUTOSCALING_BEHAVIOR, &behavior, report);
    for tolerance in ["scaleUp.tolerance", "scaleDown.tolerance"].map(|path| behavior.at(path)) {
        if tolerance
            .quantity()
            .is_some_and(|tolerance| tolerance.is_negative())
        {
            report.invalid(&AUTOSCALING_BEHAVIOR, &tolerance, "must not be negative");
        }
    }
}

/// A request that a utilization metric needs.
#[derive(PartialEq)]
struct Request<'a> {
    /// The container's resources in the spec.
    field: &'static str,
    resource: &'a str,
    /// Whether the contract makes an error of its absence.
    is_required: bool,
}

fn check_metric<'a>(
    cache: &View,
    metric: &Node<'a>,
    wanted: &mut Vec<Request<'a>>,
    report: &mut Report,
) {
    let Some(kind) = metric.get("type").text() else {
        return check_limits(&AUTOSCALING_METRIC, &metric.get("type"), report);
    };
    for (name, source) in SOURCES.map(|(name, field)| (name, metric.get(field))) {
        match (name == kind, source.is_set()) {
            (true, false) => {
                report.required(
                    &AUTOSCALING_METRIC,
                    &source,
                    &format!("a metric of type {kind} needs this"),
                );
            }
            (false, true) => {
                report
                    .forbidden(
                        &AUTOSCALING_METRIC,
                        &source,
                        &format!("the metric's type is {kind}"),
                    )
                    .offer_to_remove();
            }
            (true, true) => {
                for (_, part) in source.entries().filter(|&(key, _)| key != "metric") {
                    check_limits(&AUTOSCALING_METRIC, &part, report);
                }
                check_target(kind, &source.get("target"), report);
                match kind {
                    "Resource" | "ContainerResource" => {
                        check_resource(cache, kind, &source, wanted, report)
                    }
                    _ => check_identifier(&source.get("metric"), report),
                }
            }
            (false, false) => {}
        }
    }
}

fn check_identifier(metric: &Node, report: &mut Report) {
    check_limits(&AUTOSCALING_METRIC, &metric.get("name"), report);
    // The API server doesn't look at the selector. The autoscaler fails on it later.
    check_limits(&AUTOSCALING_BLIND, &metric.get("selector"), report);
    selectors::check_expressions(&AUTOSCALING_BLIND, &metric.get("selector"), report);
}

fn check_target(kind: &str, target: &Node, report: &mut Report) {
    for amount in [target.get("value"), target.get("averageValue")] {
        if amount
            .quantity()
            .is_some_and(|amount| amount.is_negative() || amount.is_zero())
        {
            report.invalid(&AUTOSCALING_METRIC, &amount, "must be positive");
        }
    }
    let fields: &[&str] = match kind {
        "Resource" | "ContainerResource" => &["averageUtilization", "averageValue"],
        "Pods" => &["averageValue"],
        _ => &["value", "averageValue"],
    };
    let choice = fields.join(" or ");
    match fields
        .iter()
        .filter(|field| target.get(field).is_set())
        .count()
    {
        0 if target.is_set() => {
            report.required(
                &AUTOSCALING_METRIC,
                &target.get(fields[0]),
                &format!("the target needs {choice}"),
            );
        }
        2 if kind != "Object" => {
            report.forbidden(
                &AUTOSCALING_METRIC,
                &target.get(fields[1]),
                &format!("set {choice}, and not both"),
            );
        }
        _ => {}
    }
}

fn check_resource<'a>(
    cache: &View,
    kind: &str,
    source: &Node<'a>,
    wanted: &mut Vec<Request<'a>>,
    report: &mut Report,
) {
    let name = source.get("name");
    let resource = match name.text() {
        Some(resource @ ("cpu" | "memory")) => resource,
        None => return,
        Some("") => {
            report.required(&AUTOSCALING_METRIC, &name, "it must name a resource");
            return;
        }
        Some(other) => {
            match super::containers::check_name(other) {
                Err(complaint) if kind == "ContainerResource" => {
                    report.invalid(&AUTOSCALING_METRIC, &name, &complaint)
                }
                _ => report.warn(
                    &AUTOSCALING_BLIND,
                    &name,
                    "Kubernetes measures no such resource; use cpu or memory",
                ),
            };
            return;
        }
    };

    let container = (kind == "ContainerResource").then(|| source.get("container"));
    let named = container.as_ref().and_then(Node::text);
    let exporter = cache
        .server
        .features
        .exporter
        .then_some((EXPORTER_CONTAINER, "monitoring.exporterResources"));
    let containers = [(MEMCACHED_CONTAINER, "resources")]
        .into_iter()
        .chain(exporter);
    let covered: Vec<_> = containers
        .filter(|&(name, _)| named.is_none_or(|named| named == name))
        .collect();
    if let (Some(container), Some(named), []) = (&container, named, covered.as_slice()) {
        let detail = format!(
            "the pod has no container {}; use {MEMCACHED_CONTAINER}",
            text::quoted(named)
        );
        report.warn(&AUTOSCALING_BLIND, container, &detail);
    }
    // The contract goes by the target's type, and the autoscaler by the field that is set.
    let is_declared = source.at("target.type").text() == Some("Utilization");
    if is_declared || source.at("target.averageUtilization").is_set() {
        for (name, field) in covered {
            let is_required = is_declared
                && container.is_none()
                && name == MEMCACHED_CONTAINER
                && resource == "cpu";
            let request = Request {
                field,
                resource,
                is_required,
            };
            if !wanted.contains(&request) {
                wanted.push(request);
            }
        }
    }
}

fn check_requests(cache: &View, wanted: &[Request], report: &mut Report) {
    for &Request {
        field,
        resource,
        is_required,
    } in wanted
    {
        let [request, limit] =
            ["requests", "limits"].map(|list| cache.spec.at(field).get(list).get(resource));
        if request.is_set() {
            continue;
        } else if is_required {
            let detail = "a CPU request is required to scale on CPU utilization";
            let finding = report.required(&AUTOSCALING_CPU_REQUEST, &request, detail);
            finding
                .breaks(&[ChildKind::HorizontalPodAutoscaler])
                .offer(limit.raw().cloned().unwrap_or("100m".into()));
        } else if !limit.is_set() {
            // Kubernetes copies a limit into a missing request.
            let detail = format!(
                "without this request the autoscaler can't compute {resource} utilization; set it"
            );
            report.warn(&AUTOSCALING_BLIND, &request, &detail);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn metrics_follow_the_api_server() {
        let metric = trial(
            "{autoscaling: {enabled: true, maxReplicas: 3, metrics: [$]}}",
            "spec.autoscaling.metrics[0]",
        );
        metric.accepts("{type: Pods, pods: {metric: {name: hits}, target: {type: AverageValue, averageValue: 1k}}}");
        metric.accepts(
            "{type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: a}, target: {type: Value, value: 1, averageValue: 1}}}",
        );
        for (bad, path) in [
            ("{type: CPU}", ".type"),
            (
                "{type: Pods, pods: {metric: {name: a/b}, target: {type: AverageValue, averageValue: 1}}}",
                ".pods.metric.name",
            ),
            (
                "{type: Pods, pods: {metric: {name: a}, target: {type: Value, value: 1}}}",
                ".pods.target.averageValue",
            ),
            (
                "{type: External, external: {metric: {name: a}, target: {type: Value, value: 0}}}",
                ".external.target.value",
            ),
            (
                "{type: External, external: {metric: {name: a}, target: {type: Value, value: 1, averageValue: 1}}}",
                ".external.target.averageValue",
            ),
            (
                "{type: Resource, resource: {name: '', target: {type: AverageValue, averageValue: 1}}}",
                ".resource.name",
            ),
        ] {
            metric.finds(bad, &AUTOSCALING_METRIC, path);
        }
        let elsewhere = "{type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 1}}}";
        metric.finds(
            elsewhere,
            &AUTOSCALING_BLIND,
            ".containerResource.container",
        );
    }

    #[test]
    fn utilization_needs_a_request() {
        let resources = trial(
            "{resources: $, autoscaling: {enabled: true, maxReplicas: 3,
              metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}]}}",
            "spec.resources",
        );
        resources.accepts("{limits: {memory: 1Gi}}");
        resources.finds("{}", &AUTOSCALING_BLIND, ".requests.memory");

        let target = trial(
            "{autoscaling: {enabled: true, maxReplicas: 3, metrics: [{type: Resource, resource: {name: cpu, target: $}}]}}",
            "spec.resources.requests.cpu",
        );
        target.accepts("{type: AverageValue, averageValue: 80m}");
        target.finds(
            "{type: AverageValue, averageUtilization: 80}",
            &AUTOSCALING_BLIND,
            "",
        );
    }

    #[test]
    fn range_and_behavior_follow_the_api_server() {
        let autoscaling = trial(
            "{resources: {requests: {cpu: 1}}, autoscaling: {enabled: true, maxReplicas: 3, $}}",
            "spec.autoscaling",
        );
        autoscaling
            .accepts("minReplicas: 3, behavior: {scaleUp: {policies: [], selectPolicy: Disabled}}");
        autoscaling.finds("minReplicas: 4", &AUTOSCALING_RANGE, ".minReplicas");
        let policy =
            "behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 1801}]}}";
        autoscaling.finds(
            policy,
            &AUTOSCALING_BEHAVIOR,
            ".behavior.scaleUp.policies[0].periodSeconds",
        );
    }
}
