//! Defaults, added to the user's own JSON so that everything else stays as it was written.

use serde_json::{Map, Value};

use crate::Kind;
use crate::schema::{Fallback, Shape, integer};

/// Fills in what `object` leaves out, and says whether that changed it. In an update, `old` is
/// the stored object. Other kinds are left alone.
pub fn apply_defaults(object: &mut Value, old: Option<&Value>) -> bool {
    let Some(kind) = Kind::of(object) else {
        return false;
    };
    let mut changed = fill(object, kind.shape(), &[]);
    if kind == Kind::Memcached
        && let (Some(spec), Some(field)) = (object.get_mut("spec"), kind.shape().field("spec"))
    {
        changed |= fill_scaling(spec, old.map(|old| &old["spec"]), &field.shape);
    }
    changed
}

/// Applies the fallbacks in `shape`: of the conditional ones, those of the fields in `wanted`.
fn fill(value: &mut Value, shape: &Shape, wanted: &[&str]) -> bool {
    let Value::Object(fields) = value else {
        return false;
    };
    let mut changed = false;
    for field in shape.fields() {
        let fallback = field.shape.fallback;
        let applies = match (fallback, fields.get(field.name)) {
            (Fallback::Conditional(_), _) if !wanted.contains(&field.name) => false,
            (_, None | Some(Value::Null)) => true,
            (Fallback::TextIfEmpty(_), Some(Value::String(text))) => text.is_empty(),
            (Fallback::Conditional(_), Some(value @ Value::Array(items))) => {
                items.is_empty() && field.shape.has_form(value)
            }
            _ => false,
        };
        if applies && let Some(default) = fallback.value() {
            fields.insert(field.name.to_owned(), default);
            changed = true;
        }
        if let Some(child) = fields.get_mut(field.name) {
            changed |= fill(child, &field.shape, &[]);
        }
    }
    changed
}

/// A cache has either a number of replicas or an autoscaler, and each has its own defaults.
fn fill_scaling(spec: &mut Value, old: Option<&Value>, shape: &Shape) -> bool {
    if !is_autoscaled(spec) {
        return fill(spec, shape, &["replicas"]);
    }
    let autoscaling = shape.field("autoscaling").map(|field| &field.shape);
    let filled = autoscaling
        .is_some_and(|shape| fill(&mut spec["autoscaling"], shape, &["metrics", "behavior"]));

    // The stored `replicas: 1` is most likely our own default, which the user never wrote and
    // `kubectl apply` therefore can't take away.
    let default = shape
        .field("replicas")
        .and_then(|field| integer(&field.shape.fallback.value()?));
    let is_default = |spec: &Value| integer(&spec["replicas"]) == default;
    let drops = is_default(spec) && old.is_some_and(|old| !is_autoscaled(old) && is_default(old));
    if drops {
        spec.as_object_mut()
            .map(|spec: &mut Map<_, _>| spec.remove("replicas"));
    }
    filled || drops
}

fn is_autoscaled(spec: &Value) -> bool {
    spec["autoscaling"]["enabled"] == true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cache, yaml};

    fn defaulted(spec: &str, old: Option<&str>) -> Value {
        let mut object = cache(spec);
        apply_defaults(&mut object, old.map(cache).as_ref());
        object["spec"].take()
    }

    #[test]
    fn an_absent_spec_gets_the_documented_defaults() {
        let expected = "{replicas: 1, image: 'memcached:1.6',
            memcached: {maxMemoryMB: 64, maxConnections: 1024, threads: 4, maxItemSize: 1m, verbosity: 0}}";
        assert_eq!(defaulted("null", None), yaml(expected));
    }

    #[test]
    fn sections_are_filled_only_if_they_exist() {
        for (section, given, expected) in [
            ("highAvailability", "{}", "{antiAffinityPreset: soft}"),
            (
                "highAvailability",
                "{antiAffinityPreset: hard, gracefulShutdown: {}}",
                "{antiAffinityPreset: hard, gracefulShutdown: {preStopDelaySeconds: 10, terminationGracePeriodSeconds: 30}}",
            ),
            (
                "monitoring",
                "{serviceMonitor: {interval: ''}}",
                "{exporterImage: 'prom/memcached-exporter:v0.15.4', serviceMonitor: {interval: 30s, scrapeTimeout: 10s}}",
            ),
            ("monitoring", "null", "null"),
            ("monitoring", "7", "7"),
            ("autoscaling", "{}", "{}"),
            (
                "autoscaling",
                "{enabled: true, metrics: []}",
                "{enabled: true, behavior: {scaleDown: {stabilizationWindowSeconds: 300}},
                  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}",
            ),
        ] {
            assert_eq!(defaulted(&format!("{{{section}: {given}}}"), None)[section], yaml(expected), "{section}: {given}");
        }
    }

    #[test]
    fn only_the_update_that_enables_autoscaling_drops_an_unchanged_single_replica() {
        let autoscaled =
            |replicas| format!("{{replicas: {replicas}, autoscaling: {{enabled: true}}}}");
        for (new, old, kept) in [
            (1, Some("{replicas: 1}"), false),
            (1, None, true),
            (1, Some("{replicas: 2}"), true),
            (2, Some("{replicas: 2}"), true),
            (1, Some(autoscaled(1).as_str()), true),
        ] {
            assert_eq!(
                defaulted(&autoscaled(new), old).get("replicas").is_some(),
                kept,
                "{new} after {old:?}"
            );
        }
    }
}
