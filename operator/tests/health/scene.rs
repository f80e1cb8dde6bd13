//! A ready cache on nodes of its own, with one to spare.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};
use testbed::{
    Api, AuditEntry, Chart, Cluster, Kubeconfig, Operator, condition, consistently, eventually,
};

pub(crate) static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    Cluster::builder()
        .controller_manager()
        .scheduler()
        .audit()
        .start()
});

const CHECK: &str = "MemcachedHealthCheck";

pub(crate) struct Scene {
    pub(crate) api: Api,
    pub(crate) nodes: Vec<String>,
    pub(crate) chart: Chart,
    pub(crate) account: Kubeconfig,
    pub(crate) operator: Operator,
}

impl Scene {
    pub(crate) fn new(name: &str, replicas: usize, mut spec: Value) -> Self {
        let api = CLUSTER.namespace(name);
        let name = api.name();
        let nodes: Vec<_> = (0..=replicas)
            .map(|number| format!("{name}-node-{number}"))
            .collect();
        for node in &nodes {
            CLUSTER
                .kubelet()
                .add_node_with(node, &json!({"metadata": {"labels": {"scene": name}}}));
        }
        let values = json!({"fullnameOverride": name, "watchNamespaces": [name], "rbac": {"readNodes": true}});
        let chart = Chart::new().namespace(name).values(values);
        let account = CLUSTER.install_rbac(&chart);
        let operator = Operator::builder(env!("CARGO_BIN_EXE_memwarden-operator"), &account)
            .args(["--watch-namespaces", name])
            .start();

        spec["replicas"] = replicas.into();
        spec["nodeSelector"] = json!({"scene": name});
        spec["highAvailability"]["antiAffinityPreset"] = "hard".into();
        api.create(&resource("Memcached", "cache", spec));
        let scene = Self {
            api,
            nodes,
            chart,
            account,
            operator,
        };
        scene.wait_until_ready();
        scene
    }

    /// Creates or replaces the check.
    pub(crate) fn check(&self, mut spec: Value) {
        spec["memcachedName"] = "cache".into();
        self.api.upsert(&resource(CHECK, "check", spec));
    }

    /// The names of the pods that aren't terminating.
    pub(crate) fn pods(&self) -> Vec<String> {
        let pods = self.api.list("Pod", "").into_iter();
        pods.filter(|pod| pod["metadata"]["deletionTimestamp"].is_null())
            .map(|pod| text(&pod["metadata"]["name"]).to_owned())
            .collect()
    }

    /// One of those pods and its node.
    pub(crate) fn place(&self, index: usize) -> (String, String) {
        let pod = self.pods().swap_remove(index);
        let node = text(&self.api.get("Pod", &pod)["spec"]["nodeName"]).to_owned();
        (pod, node)
    }

    pub(crate) fn requests(&self) -> Vec<AuditEntry> {
        CLUSTER.audit(self.account.user())
    }

    /// The pod of each eviction that the operator asked for, granted or not.
    pub(crate) fn evictions(&self) -> Vec<String> {
        let requests = self.requests().into_iter();
        // A conflict only means that the pod had just changed, and was judged again.
        requests
            .filter(|entry| entry.subresource == "eviction" && entry.code != 409)
            .map(|entry| entry.name)
            .collect()
    }

    /// Returns once the operator has looked at the check twice more, so that whatever it would
    /// have done, it has done.
    pub(crate) fn settle(&self) {
        for timeout in ["11m", "12m"] {
            let changed = self.api.patch(
                CHECK,
                "check",
                &json!({"spec": {"podStartupTimeout": timeout}}),
            );
            let generation = &changed["metadata"]["generation"];
            self.api.wait_for(CHECK, "check", |check| {
                check["status"]["observedGeneration"] == *generation
            });
        }
    }

    /// Outlasts a timeout of one second.
    #[track_caller]
    pub(crate) fn assert_no_eviction(&self) {
        consistently("no eviction", Duration::from_secs(3), || {
            self.evictions().is_empty()
        });
        self.settle();
        assert_eq!(self.evictions(), [""; 0]);
    }

    pub(crate) fn event_reasons(&self) -> Vec<String> {
        self.api
            .events("check")
            .iter()
            .map(|event| text(&event["reason"]).to_owned())
            .collect()
    }

    #[track_caller]
    pub(crate) fn wait_for_event(&self, reason: &str) -> Value {
        eventually(reason, || {
            self.api
                .events("check")
                .into_iter()
                .find(|event| event["reason"] == reason)
        })
    }

    #[track_caller]
    pub(crate) fn wait_until_ready(&self) {
        self.api.wait_for("Memcached", "cache", |cache| {
            condition(cache, "Ready")["status"] == "True"
        });
    }

    /// Expected, healthy, and remediations allowed.
    #[track_caller]
    pub(crate) fn wait_for_counts(&self, counts: [u64; 3]) -> Value {
        let fields = ["expectedPods", "currentHealthy", "remediationsAllowed"];
        self.api.wait_for(CHECK, "check", |check| {
            fields.map(|field| check["status"][field].as_u64()) == counts.map(Some)
        })
    }

    #[track_caller]
    pub(crate) fn wait_for_restriction(&self, reason: &str) -> Value {
        self.api.wait_for(CHECK, "check", |check| {
            let allowed = condition(check, "RemediationAllowed");
            allowed["status"] == "False" && allowed["reason"] == reason
        })
    }
}

fn resource(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "memcached.c5c3.io/v1beta1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
