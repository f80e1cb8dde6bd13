//! One control plane for most tests. Each has a namespace, and an operator that watches only that.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::LazyLock;

use serde_json::{Value, json};
use testbed::{
    Api, Authority, Chart, Cluster, Kubeconfig, Operator, condition, eventually, free_port, http,
};

pub(crate) const OPERATOR: &str = env!("CARGO_BIN_EXE_memwarden-operator");
pub(crate) const OPTIONAL_KINDS: [&str; 4] = [
    "PodDisruptionBudget",
    "HorizontalPodAutoscaler",
    "NetworkPolicy",
    "ServiceMonitor",
];

pub(crate) static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    Cluster::builder()
        .controller_manager()
        .scheduler()
        .nodes(3)
        .audit()
        .service_monitor_crd()
        .start()
});

/// Dereferences to the administrator's access to the namespace.
pub(crate) struct Stage {
    api: Api,
    pub(crate) account: Kubeconfig,
    pub(crate) operator: Operator,
    metrics_url: String,
}

impl Deref for Stage {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Stage {
    pub(crate) fn new(name: &str) -> Self {
        Self::within(CLUSTER.namespace(name))
    }

    /// Starts an operator that has rights in this namespace alone.
    pub(crate) fn within(api: Api) -> Self {
        let account = grant_rights(&api);
        let metrics = format!("127.0.0.1:{}", free_port());
        let operator = Operator::builder(OPERATOR, &account)
            .args(["--watch-namespaces", api.name(), "--zap-log-level=9"])
            .args(["--metrics-bind-address", &metrics, "--metrics-secure=false"])
            .start();
        Self {
            api,
            account,
            operator,
            metrics_url: format!("http://{metrics}/metrics"),
        }
    }

    /// Applies the cache called `cache`, and waits until it is ready.
    #[track_caller]
    pub(crate) fn run(&self, spec: Value) -> Value {
        self.apply(memcached("cache", spec));
        self.ready()
    }

    /// Merges `spec` into the cache's, and waits until the operator has acted on it.
    #[track_caller]
    pub(crate) fn change(&self, spec: Value) -> Value {
        self.patch("Memcached", "cache", &json!({"spec": spec}));
        self.observed()
    }

    #[track_caller]
    pub(crate) fn observed(&self) -> Value {
        self.wait_for("Memcached", "cache", is_observed)
    }

    /// Waits until any rollout is over, the old pods are gone, and the status says so.
    #[track_caller]
    pub(crate) fn ready(&self) -> Value {
        self.observed();
        let deployment = self.wait_for("Deployment", "cache", |it| {
            let is_full = |count: &&str| it["status"][count] == it["spec"]["replicas"];
            is_observed(it)
                && ["replicas", "updatedReplicas", "availableReplicas"]
                    .iter()
                    .all(is_full)
        });
        eventually("the old pods to go", || {
            deployment["spec"]["replicas"] == self.pods().len()
        });
        self.wait_for("Memcached", "cache", |it| {
            it["status"]["readyReplicas"] == deployment["spec"]["replicas"]
                && condition(it, "Ready")["status"] == "True"
                && condition(it, "Progressing")["status"] == "False"
        })
    }

    #[track_caller]
    pub(crate) fn degraded(&self, reason: &str) -> Value {
        self.wait_for("Memcached", "cache", |it| {
            is_observed(it) && condition(it, "Degraded")["reason"] == reason
        })
    }

    /// Waits until these are the reasons in `status.problems`.
    #[track_caller]
    pub(crate) fn problems(&self, reasons: &[&str]) -> Value {
        self.wait_for("Memcached", "cache", |it| {
            is_observed(it) && each(&it["status"]["problems"], "reason") == reasons
        })
    }

    #[track_caller]
    pub(crate) fn child(&self, kind: &str) -> Value {
        self.get(kind, "cache")
    }

    pub(crate) fn template(&self) -> Value {
        self.child("Deployment")["spec"]["template"].take()
    }

    pub(crate) fn secret_hash(&self) -> Value {
        self.template()["metadata"]["annotations"]["memcached.c5c3.io/secret-hash"].clone()
    }

    pub(crate) fn pods(&self) -> BTreeSet<String> {
        let pods = self.list("Pod", "app.kubernetes.io/instance=cache");
        pods.iter()
            .map(|pod| pod["metadata"]["uid"].to_string())
            .collect()
    }

    /// The notes of the cache's events with this reason.
    pub(crate) fn notes(&self, reason: &str) -> Vec<String> {
        let mut events = self.events("cache");
        events.retain(|event| {
            event["involvedObject"]["kind"] == "Memcached" && event["reason"] == reason
        });
        each(&json!(events), "message")
    }

    /// The operator's writes so far, other than events, each as `verb resource`.
    pub(crate) fn writes(&self) -> Vec<String> {
        let entries = CLUSTER.audit(self.account.user()).into_iter();
        let writes = entries.filter(|entry| entry.is_write() && entry.resource != "events");
        writes
            .map(|entry| format!("{} {}", entry.verb, entry.resource))
            .collect()
    }

    pub(crate) fn metrics(&self) -> String {
        http::get(&self.metrics_url)
            .expect("the operator serves metrics")
            .body
    }

    /// The value of the cache's series of this metric with these further labels.
    pub(crate) fn metric(&self, name: &str, labels: &str) -> Option<u64> {
        let metrics = self.metrics();
        let prefix = format!("memcached_operator_{name}{{");
        let line = metrics
            .lines()
            .find(|line| line.starts_with(&prefix) && line.contains(labels))?;
        line.rsplit(' ').next()?.parse().ok()
    }

    /// Makes the operator go over the cache once more, without changing anything that it reads.
    #[track_caller]
    pub(crate) fn reconcile_again(&self) {
        let passes = || self.metric("reconcile_total", r#"result="success""#);
        let before = passes();
        self.patch(
            "Memcached",
            "cache",
            &json!({"metadata": {"labels": {"nudge": fastrand::u64(..).to_string()}}}),
        );
        eventually("another reconcile", || passes() > before);
    }

    /// Takes one verb on one resource from the operator, until [`grant_rights`] gives it back.
    pub(crate) fn revoke(&self, verb: &str, resource: &str) {
        let mut role = self.get("Role", &format!("{}-manager", self.name()));
        let mut rules = Vec::new();
        for rule in role["rules"].as_array().unwrap() {
            for name in rule["resources"].as_array().unwrap() {
                let mut verbs = rule["verbs"].as_array().unwrap().clone();
                verbs.retain(|granted| name != resource || granted != verb);
                rules.push(
                    json!({"apiGroups": rule["apiGroups"], "resources": [name], "verbs": verbs}),
                );
            }
        }
        role["rules"] = json!(rules);
        self.replace(&role);
        let question = ["auth", "can-i", verb, resource, "--as", self.account.user()];
        eventually("the right to go", || {
            self.kubectl(&question).stdout.starts_with("no")
        });
    }

    /// Waits until `/operator` gives a reason with these words.
    #[track_caller]
    pub(crate) fn unavailable(&self, words: &[&str]) {
        eventually("the operator to be unavailable", || {
            let answer = self.operator.probe("/operator");
            if answer.status == 503 && words.iter().all(|word| answer.body.contains(word)) {
                Ok(())
            } else {
                Err(answer.body)
            }
        });
    }
}

pub(crate) fn grant_rights(namespace: &Api) -> Kubeconfig {
    let values =
        json!({"fullnameOverride": namespace.name(), "watchNamespaces": [namespace.name()]});
    CLUSTER.install_rbac(&Chart::new().namespace(namespace.name()).values(values))
}

pub(crate) fn memcached(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": name},
        "spec": spec,
    })
}

pub(crate) fn secret(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data})
}

pub(crate) fn login(password: &str) -> Value {
    secret(
        "login",
        json!({"password-file": format!("app:{password}\n")}),
    )
}

/// A new certificate each time.
pub(crate) fn certificate() -> Value {
    let identity = Authority::shared().issue(&["cache"]);
    secret(
        "certificate",
        json!({"tls.crt": identity.cert, "tls.key": identity.key, "ca.crt": Authority::shared().pem()}),
    )
}

pub(crate) fn sasl() -> Value {
    json!({"enabled": true, "credentialsSecretRef": {"name": "login"}})
}

pub(crate) fn tls() -> Value {
    json!({"enabled": true, "certificateSecretRef": {"name": "certificate"}})
}

/// A spec with all six children.
pub(crate) fn every_child() -> Value {
    json!({
        "resources": {"requests": {"cpu": "0.1"}},
        "autoscaling": {"enabled": true, "maxReplicas": 5},
        "highAvailability": {"podDisruptionBudget": {"enabled": true, "maxUnavailable": 1}},
        "monitoring": {"enabled": true, "serviceMonitor": {}},
        "security": {"networkPolicy": {"enabled": true}},
    })
}

pub(crate) fn is_observed(object: &Value) -> bool {
    object["status"]["observedGeneration"] == object["metadata"]["generation"]
}

/// One text field of each item of a list, which may be absent.
pub(crate) fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item[field].as_str().unwrap_or_default().to_owned())
        .collect()
}
