//! `memwarden doctor` against a real control plane, with no operator process at all. The tests
//! create the children themselves, and the chart's Deployment stands for the operator.

mod access;
mod caches;
mod monitoring;
mod operator;
mod webhooks;

use std::process::Command;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use memwarden_core::{Cache, Child, ChildKind, Settings};
use serde_json::{Value, json};
use testbed::{Api, Chart, Cluster, Kubeconfig, Output, eventually, stand_in_crd, yaml};

const OPERATOR_NAMESPACE: &str = "memcached-operator-system";
const OPERATOR: &str = "memcached-operator-controller-manager";

struct Bed {
    cluster: Cluster,
    /// What the chart installs.
    chart: Vec<Value>,
}

static BED: LazyLock<Bed> = LazyLock::new(|| {
    let builder = Cluster::builder().controller_manager().scheduler().nodes(1);
    let cluster = builder.audit().service_monitor_crd().start();
    for (api_version, kind, plural) in [
        ("monitoring.coreos.com/v1", "Prometheus", "prometheuses"),
        ("cert-manager.io/v1", "Certificate", "certificates"),
    ] {
        cluster.install_crd(&stand_in_crd(api_version, kind, plural, "Namespaced"));
    }
    cluster.install_rbac(&Chart::new());
    let chart = Chart::new().template();
    for object in &chart {
        if ["Secret", "Service", "Deployment"]
            .iter()
            .any(|kind| object["kind"] == *kind)
        {
            cluster.upsert(object);
        }
    }
    let home = cluster.within(OPERATOR_NAMESPACE);
    home.upsert(&operator::held_lease());
    home.wait_for("Deployment", OPERATOR, |deployment| {
        deployment["status"]["readyReplicas"].is_i64()
    });
    Bed { cluster, chart }
});

/// Doctor sees the whole cluster, so a test that breaks more than its namespace must run alone.
static TURN: RwLock<()> = RwLock::new(());

fn beside_others() -> RwLockReadGuard<'static, ()> {
    TURN.read().unwrap_or_else(PoisonError::into_inner)
}

fn alone() -> RwLockWriteGuard<'static, ()> {
    TURN.write().unwrap_or_else(PoisonError::into_inner)
}

fn doctor(user: &Kubeconfig, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_memwarden"));
    Output::of(
        command
            .env("KUBECONFIG", user.path())
            .arg("doctor")
            .args(args),
    )
}

/// A namespace of its own, for one cache called `cache`.
struct Case {
    api: Api,
    /// More arguments for doctor.
    args: Vec<String>,
}

impl Case {
    fn new(name: &str) -> Self {
        let api = BED.cluster.namespace(name);
        Self {
            api,
            args: Vec::new(),
        }
    }

    /// Stores the cache with this spec in YAML, and does what an operator would.
    fn deploy(&self, spec: &str) {
        let resource = self.api.upsert(&json!({
            "apiVersion": "memcached.c5c3.io/v1beta1",
            "kind": "Memcached",
            "metadata": {"name": "cache"},
            "spec": yaml(spec)[0],
        }));
        let cache = Cache::new(&resource, &Settings::default());
        for &kind in ChildKind::ALL {
            if let Child::Wanted(child) = cache.child(kind, None) {
                self.api.upsert(&child);
            }
        }
        self.observe(&resource["metadata"]["generation"]);
    }

    fn observe(&self, generation: &Value) {
        let status = json!({"status": {"observedGeneration": generation}});
        self.api.patch_status("Memcached", "cache", &status);
    }

    fn run(&self, more: &[&str]) -> Output {
        let mut args = vec!["-n", self.api.name()];
        args.extend(self.args.iter().map(String::as_str));
        doctor(&BED.cluster.admin(), &[&args, more].concat())
    }

    /// Waits until this is the only problem and its message has the evidence. Returns its fix.
    #[track_caller]
    fn sees(&self, reason: &str, evidence: &str) -> String {
        eventually(reason, || {
            let output = self.run(&["-o", "json"]);
            match output.json()["problems"].as_array().unwrap().as_slice() {
                [only] if only["reason"] == reason && text(&only["message"]).contains(evidence) => {
                    assert_eq!(output.code, Some(1));
                    Ok(text(&only["fix"]).to_owned())
                }
                _ => Err(output),
            }
        })
    }

    /// Waits until doctor finds no problem, and returns its report.
    #[track_caller]
    fn is_well(&self) -> Value {
        let output = eventually("no problem", || {
            let output = self.run(&["-o", "json"]);
            if output.success() {
                Ok(output)
            } else {
                Err(output)
            }
        });
        assert_eq!(output.json()["problems"], json!([]));
        output.json()
    }
}

fn object(manifest: &str) -> Value {
    yaml(manifest).remove(0)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Runs the first kubectl command that a fix names.
#[track_caller]
fn follow(fix: &str) {
    let (_, command) = fix.split_once("kubectl ").expect("a command");
    let command = command.split(". ").next().unwrap();
    BED.cluster
        .kubectl(&command.split(' ').collect::<Vec<_>>())
        .assert_success();
}

/// The JSON that a fix ends in.
fn snippet(fix: &str) -> &str {
    &fix[fix.find('{').unwrap()..=fix.rfind('}').unwrap()]
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
