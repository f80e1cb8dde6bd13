//! The Deployment. Any change to its pod template restarts the pods and empties the cache, so for
//! one spec the template must stay the same from release to release, and equal the Go operator's.

use serde_json::{Value, json};

use super::{CACHE, METRICS, drop_nulls, ports, selector};
use crate::json::items;
use crate::memcached::{Mount, PASSWORD_FILE, SASL_MOUNT, TLS_MOUNT, exporter_address};
use crate::resource::{
    EXPORTER_CONTAINER, INSTANCE_LABEL, MEMCACHED_CONTAINER, NAME_LABEL,
    RESTART_TRIGGER_ANNOTATION, SECRET_HASH_ANNOTATION,
};
use crate::schema::Node;
use crate::view::View;

/// A Secret that a cache's pods mount.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SecretRef {
    pub name: String,
    /// The keys that it must have.
    pub keys: Vec<&'static str>,
    pub purpose: SecretPurpose,
}

/// What a Secret is mounted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretPurpose {
    /// The password file.
    Sasl,
    /// The certificate, its key and the clients' CA.
    Tls,
}

impl SecretPurpose {
    fn mount(self) -> Mount {
        match self {
            SecretPurpose::Sasl => SASL_MOUNT,
            SecretPurpose::Tls => TLS_MOUNT,
        }
    }
}

pub(crate) fn secrets(cache: &View) -> Vec<SecretRef> {
    let features = cache.server.features;
    let secret = |enabled: bool, field, keys: &[&'static str], purpose| {
        let name = cache.spec.at(field).text().filter(|_| enabled)?;
        Some(SecretRef {
            name: name.to_owned(),
            keys: keys.to_vec(),
            purpose,
        })
    };
    let sasl = secret(
        features.sasl,
        "security.sasl.credentialsSecretRef.name",
        &[PASSWORD_FILE],
        SecretPurpose::Sasl,
    );
    let tls = secret(
        features.tls,
        "security.tls.certificateSecretRef.name",
        features.tls_keys(),
        SecretPurpose::Tls,
    );
    sasl.into_iter().chain(tls).collect()
}

pub(super) fn deployment(cache: &View, secret_hash: Option<&str>) -> Value {
    let template = pod_template(cache, secret_hash);
    // Where every node already has a pod, `hard` leaves no room for a new one until an old one goes.
    let max_unavailable = u8::from(is_hard(&template["spec"]));
    json!({
        "metadata": {"labels": cache.own_labels()},
        "spec": {
            "replicas": cache.spec.get("replicas").int().filter(|_| !cache.is_autoscaled()),
            "selector": {"matchLabels": selector(cache)},
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": max_unavailable}},
            "template": template,
        },
    })
}

pub(crate) fn pod_template(cache: &View, secret_hash: Option<&str>) -> Value {
    let spec = &cache.spec;
    let mut annotations = spec.get("podAnnotations").texts();
    for (key, value) in [
        (SECRET_HASH_ANNOTATION, secret_hash),
        (RESTART_TRIGGER_ANNOTATION, cache.restart_trigger()),
    ] {
        annotations.remove(key);
        annotations.extend(value.map(|value| (key, value)));
    }
    let secrets = secrets(cache);
    let shutdown = spec.at("highAvailability.gracefulShutdown").if_enabled();
    let containers: Value = [
        Some(memcached(cache, &secrets, shutdown.as_ref())),
        exporter(cache),
    ]
    .into_iter()
    .flatten()
    .collect();

    let mut pod = json!({
        "containers": containers,
        "volumes": non_empty(secrets.iter().map(volume).collect()),
        "affinity": non_empty(json!({
            "nodeAffinity": spec.get("nodeAffinity").readable(),
            "podAntiAffinity": anti_affinity(cache),
        })),
        "topologySpreadConstraints": spec.at("highAvailability.topologySpreadConstraints").readable(),
        "terminationGracePeriodSeconds": shutdown.and_then(|shutdown| shutdown.get("terminationGracePeriodSeconds").int()),
        "securityContext": spec.at("security.podSecurityContext").readable().and_then(non_empty),
        "priorityClassName": spec.get("priorityClassName").raw_text().filter(|name| !name.is_empty()),
    });
    for field in ["nodeSelector", "tolerations", "imagePullSecrets"] {
        pod[field] = spec.get(field).readable().into();
    }
    json!({"metadata": {"labels": cache.pod_labels(), "annotations": non_empty(json!(annotations))}, "spec": pod})
}

fn non_empty(mut value: Value) -> Option<Value> {
    drop_nulls(&mut value);
    let is_empty = value.as_object().is_some_and(|map| map.is_empty())
        || value.as_array().is_some_and(Vec::is_empty);
    (!is_empty).then_some(value)
}

fn memcached(cache: &View, secrets: &[SecretRef], shutdown: Option<&Node>) -> Value {
    let probe = |seconds| json!({"tcpSocket": {"port": CACHE.0}, "initialDelaySeconds": seconds, "periodSeconds": seconds});
    let mount = |secret: &SecretRef| {
        let mount = secret.purpose.mount();
        json!({"name": mount.volume, "mountPath": mount.directory, "readOnly": true})
    };
    let delay = shutdown.and_then(|shutdown| shutdown.get("preStopDelaySeconds").int());

    let mut container = container(cache, MEMCACHED_CONTAINER, "image", "resources");
    container["args"] = cache.server.arguments.as_slice().into();
    container["ports"] = ports(cache)
        .filter(|&port| port != METRICS)
        .map(container_port)
        .collect();
    container["livenessProbe"] = probe(10);
    container["readinessProbe"] = probe(5);
    container["lifecycle"] = delay
        .map(|delay| json!({"preStop": {"exec": {"command": ["sleep", delay.to_string()]}}}))
        .into();
    container["volumeMounts"] = non_empty(secrets.iter().map(mount).collect()).into();
    container
}

fn exporter(cache: &View) -> Option<Value> {
    let features = cache.server.features;
    features.exporter.then(|| {
        let mut container = container(
            cache,
            EXPORTER_CONTAINER,
            "monitoring.exporterImage",
            "monitoring.exporterResources",
        );
        container["args"] = features
            .tls
            .then(|| vec![format!("--memcached.address={}", exporter_address())])
            .into();
        container["ports"] = vec![container_port(METRICS)].into();
        container
    })
}

fn container(cache: &View, name: &str, image: &'static str, resources: &'static str) -> Value {
    // The API server rounds these up, and a child should read back as it was written.
    let amounts = |list| {
        let entries = cache.spec.at(resources).get(list).entries();
        let rounded = entries.filter_map(|(name, amount)| {
            Some((name, amount.quantity()?.round_up_to_milli().to_string()))
        });
        non_empty(rounded.collect())
    };
    json!({
        "name": name,
        "image": cache.spec.at(image).raw_text(),
        "resources": non_empty(json!({
            "requests": amounts("requests"),
            "limits": amounts("limits"),
            "claims": cache.spec.at(resources).get("claims").readable(),
        })),
        "securityContext": cache.spec.at("security.containerSecurityContext").readable(),
    })
}

fn container_port((name, number): (&str, u16)) -> Value {
    json!({"name": name, "containerPort": number, "protocol": "TCP"})
}

fn volume(secret: &SecretRef) -> Value {
    let items: Value = secret
        .keys
        .iter()
        .map(|key| json!({"key": key, "path": key}))
        .collect();
    json!({"name": secret.purpose.mount().volume, "secret": {"secretName": secret.name, "items": items}})
}

/// Whether a pod with this spec neither joins nor admits another of its cache on a node.
pub(crate) fn is_hard(pod_spec: &Value) -> bool {
    let terms = &pod_spec["affinity"]["podAntiAffinity"];
    !items(&terms["requiredDuringSchedulingIgnoredDuringExecution"]).is_empty()
}

fn anti_affinity(cache: &View) -> Option<Value> {
    let preset = cache
        .spec
        .at("highAvailability.antiAffinityPreset")
        .text()?;
    let term = json!({
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {NAME_LABEL.0: NAME_LABEL.1, INSTANCE_LABEL: cache.name}},
    });
    Some(match preset {
        "hard" => json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]}),
        _ => {
            json!({"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": term}]})
        }
    })
}
