//! What the operator publishes in `status.problems`. Each test stages a cause, sees its reason and
//! no other, applies the fix, and sees the problem clear.

mod containers;
mod drains;
mod password_files;
mod publishing;
mod scheduling;
mod secrets;

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};
use testbed::{Api, Chart, Cluster, Kubeconfig, Operator, condition, eventually, yaml};

struct Bed {
    cluster: Cluster,
    account: Kubeconfig,
    _operator: Operator,
}

static BED: LazyLock<Bed> = LazyLock::new(|| {
    let cluster = Cluster::builder()
        .controller_manager()
        .scheduler()
        .nodes(2)
        .audit()
        .start();
    let account = cluster.install_rbac(&Chart::new());
    let operator = Operator::builder(env!("CARGO_BIN_EXE_memwarden-operator"), &account).start();
    Bed {
        cluster,
        account,
        _operator: operator,
    }
});

/// A namespace of its own, for one cache called `cache`.
struct Case {
    api: Api,
}

struct Problem {
    message: String,
    fix: String,
}

impl Case {
    fn new(name: &str) -> Self {
        let api = BED.cluster.namespace(name);
        Self { api }
    }

    /// Creates the cache from a spec in YAML.
    fn create(&self, spec: &str) {
        self.api.create(&json!({
            "apiVersion": "memcached.c5c3.io/v1beta1",
            "kind": "Memcached",
            "metadata": {"name": "cache"},
            "spec": yaml(spec)[0],
        }));
    }

    fn change(&self, spec: &str) {
        self.api
            .patch("Memcached", "cache", &json!({"spec": yaml(spec)[0]}));
    }

    /// Adds nodes that only this case's pods may use. Returns their names, and the spec's fields
    /// that put the pods there.
    fn own_nodes<const N: usize>(&self) -> ([String; N], String) {
        let pool = self.api.name();
        let names = std::array::from_fn(|number| format!("{pool}-{number}"));
        let taint = json!({"key": "pool", "value": pool, "effect": "NoSchedule"});
        for name in &names {
            let node = json!({"metadata": {"labels": {"pool": pool}}, "spec": {"taints": [taint]}});
            BED.cluster.kubelet().add_node_with(name, &node);
            // Until then the scheduler would rightly report that no node is eligible.
            BED.cluster.wait_for("Node", name, |node| {
                node["spec"]["taints"] == json!([taint])
            });
        }
        (
            names,
            format!("nodeSelector: {{pool: {pool}}}\ntolerations: [{taint}]\n"),
        )
    }

    /// Waits until this is the only problem, its message has the evidence, and it has its event.
    #[track_caller]
    fn sees(&self, reason: &str, evidence: &str) -> Problem {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let cache = self.api.wait_for("Memcached", "cache", |cache| {
            matches!(problems(cache), [only] if only["reason"] == reason && text(&only["message"]).contains(evidence))
        });
        eventually("the Warning event", || {
            self.warnings().iter().any(|seen| seen == reason)
        });
        let problem = &problems(&cache)[0];
        Problem {
            message: text(&problem["message"]),
            fix: text(&problem["fix"]),
        }
    }

    /// Waits until the cache is rolled out, ready and without problems.
    #[track_caller]
    fn is_well(&self) {
        self.api.wait_for("Memcached", "cache", |cache| {
            problems(cache).is_empty()
                && cache["status"]["observedGeneration"] == cache["metadata"]["generation"]
                && condition(cache, "Ready")["status"] == "True"
                && condition(cache, "Progressing")["status"] == "False"
        });
    }

    /// Waits until it is well, and checks that it never had a problem but these.
    #[track_caller]
    fn recovers_from(&self, reasons: &[&str]) {
        self.is_well();
        let mut warnings = self.warnings();
        warnings.dedup();
        assert_eq!(warnings, reasons);
    }

    /// The reasons of the Warning events, in order.
    fn warnings(&self) -> Vec<String> {
        let mut events = self.api.events("cache");
        events.retain(|event| {
            event["type"] == "Warning" && event["involvedObject"]["kind"] == "Memcached"
        });
        events
            .iter()
            .map(|event| event["reason"].as_str().unwrap().to_owned())
            .collect()
    }

    fn pods(&self) -> Vec<Value> {
        self.api.list("Pod", "app.kubernetes.io/instance=cache")
    }
}

/// Long enough for the stand-in kubelet to report a few times.
const A_WHILE: Duration = Duration::from_secs(3);

fn problems(cache: &Value) -> &[Value] {
    cache["status"]["problems"]
        .as_array()
        .map_or(&[], Vec::as_slice)
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
