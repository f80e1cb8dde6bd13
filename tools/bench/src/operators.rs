//! Runs either operator in the same way, and what the benchmarks that do so share.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use memwarden_core::{Cache, Child, ChildKind, Settings};
use serde_json::{Value, json};
use testbed::{Api, Authority, Cluster, Process, free_port, scratch_dir, tool};

use crate::Options;
use crate::report::Report;

/// Where the caches live.
pub(crate) const NAMESPACE: &str = "caches";

/// The ServiceAccount that an operator runs as.
pub(crate) const USER: &str = "system:serviceaccount:default:operator";

pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Operator {
    program: PathBuf,
    is_peer: bool,
}

pub(crate) struct Running {
    pub(crate) process: Process,
    pub(crate) webhook: SocketAddr,
}

/// Memwarden, and then the Go operator if it was given.
pub(crate) fn operators(options: &Options) -> impl Iterator<Item = Operator> {
    let operator = |program, is_peer| Operator { program, is_peer };
    let ours = operator(options.dist.join("memwarden-operator"), false);
    let peer = options.go_operator.clone();
    std::iter::once(ours).chain(peer.map(|program| operator(program, true)))
}

impl Operator {
    pub(crate) fn start(&self, cluster: &Cluster, report: &mut Report) -> Running {
        let kubeconfig = cluster.service_account("default", "operator");
        cluster.upsert(&json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "operator"},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "User", "name": USER}],
        }));

        let temporary = scratch_dir();
        let certificates = temporary.join("k8s-webhook-server/serving-certs");
        fs::create_dir_all(&certificates).expect("create a temporary folder");
        let identity = Authority::shared().issue(&["127.0.0.1"]);
        identity.write_to(certificates);

        let mut command = Command::new(&self.program);
        command
            .env_clear()
            .env("KUBECONFIG", kubeconfig.path())
            .env("TMPDIR", temporary)
            .args(["--zap-devel=false", "--zap-log-level=info"])
            .arg("--health-probe-bind-address=127.0.0.1:0");
        let mut webhook = SocketAddr::from((Ipv4Addr::LOCALHOST, 9443));
        if !self.is_peer {
            webhook.set_port(free_port());
            command.arg(format!("--webhook-bind-address={webhook}"));
        }
        let mut process = Process::spawn("the operator", &mut command);
        process.wait_until(|| TcpStream::connect(webhook).is_ok());

        report.note_output("", Command::new(tool("kube-apiserver")).arg("--version"));
        if self.is_peer {
            report.note(format!("Go operator {}", logged_version(&process)));
        }
        Running { process, webhook }
    }
}

fn logged_version(process: &Process) -> String {
    let logs = process.logs();
    let lines = logs.lines().map(serde_json::from_str::<Value>);
    let version = lines
        .flatten()
        .find_map(|line| Some(line["version"].as_str()?.split(' ').next()?.to_owned()));
    version.unwrap_or("of unknown version".into())
}

/// Creates an object for each number, several at a time.
pub(crate) fn create_all(api: &Api, numbers: Range<usize>, object: impl Fn(usize) -> Value + Sync) {
    let numbers = Mutex::new(numbers);
    let next = || numbers.lock().expect("not poisoned").next();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while let Some(number) = next() {
                    api.create(&object(number));
                }
            });
        }
    });
}

pub(crate) fn child(cache: &Value, kind: ChildKind) -> Option<Value> {
    match Cache::new(cache, &Settings::default()).child(kind, None) {
        Child::Wanted(child) => Some(child),
        _ => None,
    }
}

/// The API path of the children of one kind.
pub(crate) fn collection(kind: ChildKind) -> String {
    let version = kind.api_version();
    let root = if version.contains('/') { "apis" } else { "api" };
    format!("/{root}/{version}/namespaces/{NAMESPACE}/{}", kind.plural())
}

/// How many children of each kind some caches should have.
pub(crate) struct Children(Vec<(ChildKind, u64)>);

impl Children {
    pub(crate) fn of(caches: &[Value]) -> Self {
        let count = |kind| caches.iter().filter_map(|cache| child(cache, kind)).count() as u64;
        Self(
            ChildKind::ALL
                .iter()
                .map(|&kind| (kind, count(kind)))
                .collect(),
        )
    }

    /// Polls at a steady pace, since a backoff would show in the time taken.
    pub(crate) fn wait(&self, api: &Api) -> Result<()> {
        let start = Instant::now();
        for &(kind, wanted) in &self.0 {
            while count(api, kind) < wanted {
                ensure!(
                    start.elapsed() < PATIENCE,
                    "some {} never came",
                    kind.plural()
                );
                thread::sleep(Duration::from_millis(50));
            }
        }
        Ok(())
    }
}

/// A page of one says how many follow, and costs the API server little.
fn count(api: &Api, kind: ChildKind) -> u64 {
    let path = format!("{}?limit=1", collection(kind));
    let page = api.request("GET", &path, None).json();
    let more = page["metadata"]["remainingItemCount"].as_u64();
    u64::from(page["items"][0].is_object()) + more.unwrap_or(0)
}
