//! Starting the control plane.

use std::fs;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::api::text;
use crate::certificates::new_key;
use crate::machine::loopback;
use crate::proxy::ServiceNetwork;
use crate::{
    Api, AuditEntry, Authority, Kubeconfig, Kubelet, Process, audit, free_port, http, scratch_dir,
    tool,
};

/// The user of the controller manager, the scheduler and the kubelet.
const SYSTEM_USER: &str = "testbed-system";

/// Those that a cache's life depends on. The others would only cost time, and `podgc` would race
/// the tests for the pods of a deleted node.
const CONTROLLERS: &str = "deployment,replicaset,garbagecollector,namespace,serviceaccount,\
    disruption,resourcequota,horizontalpodautoscaling,endpoint,endpointslice,nodelifecycle,\
    taint-eviction-controller,clusterrole-aggregation";

/// What to start besides etcd and the API server.
#[must_use]
pub struct ClusterBuilder {
    controller_manager: bool,
    scheduler: bool,
    nodes: usize,
    node_grace_period: Duration,
    audit: bool,
    crds: bool,
    service_monitor_crd: bool,
}

impl ClusterBuilder {
    pub fn controller_manager(self) -> Self {
        Self {
            controller_manager: true,
            ..self
        }
    }

    pub fn scheduler(self) -> Self {
        Self {
            scheduler: true,
            ..self
        }
    }

    /// Adds ready nodes named `node-1`, `node-2` and so on.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes, ..self }
    }

    /// How long a node may be silent before its conditions turn `Unknown`; 20 s unless set.
    pub fn node_grace_period(self, node_grace_period: Duration) -> Self {
        Self {
            node_grace_period,
            ..self
        }
    }

    /// Keeps the log that [`Cluster::audit`] reads.
    pub fn audit(self) -> Self {
        Self {
            audit: true,
            ..self
        }
    }

    pub fn without_crds(self) -> Self {
        Self {
            crds: false,
            ..self
        }
    }

    pub fn service_monitor_crd(self) -> Self {
        Self {
            service_monitor_crd: true,
            ..self
        }
    }

    pub fn start(self) -> Cluster {
        let folder = scratch_dir();
        let address = loopback(free_port());
        let user = |name| {
            let token: String = std::iter::repeat_with(fastrand::alphanumeric)
                .take(32)
                .collect();
            Kubeconfig::new(&format!("https://{address}"), name, &token, "default")
        };
        let (admin, system) = (user("admin"), user(SYSTEM_USER));
        let services = ServiceNetwork::start();

        let (etcd, etcd_url) = start_etcd();
        let mut command = self.api_server(&folder, address, &[&admin, &system]);
        command
            .arg(format!("--etcd-servers={etcd_url}"))
            .env("HTTPS_PROXY", format!("http://{}", services.address));
        let process = Process::spawn("kube-apiserver", &mut command);

        let mut cluster = Cluster {
            kubelet: Kubelet::new(&system),
            controllers: Vec::new(),
            api_server: Mutex::new((process, command)),
            _etcd: etcd,
            api: Api::new(&admin),
            admin,
            address,
            services,
            folder,
        };
        cluster.wait_for_api_server();
        // Before the garbage collector starts, which looks for new kinds only every 30 s.
        if self.crds {
            cluster.install_crds();
        }
        if self.service_monitor_crd {
            cluster.install_service_monitor_crd();
        }
        for number in 1..=self.nodes {
            cluster.kubelet.add_node(&format!("node-{number}"));
        }
        cluster.controllers = self.start_controllers(&system);
        cluster
    }

    fn api_server(
        &self,
        folder: &std::path::Path,
        address: SocketAddr,
        users: &[&Kubeconfig],
    ) -> Command {
        let write = |name: &str, content: String| {
            fs::write(folder.join(name), content).expect("write the API server's files");
        };
        let tokens = users.iter().map(|user| {
            format!(
                "{},{name},{name},system:masters\n",
                user.token(),
                name = user.user()
            )
        });
        write("tokens.csv", tokens.collect());
        let key = new_key();
        write("accounts.key", key.serialize_pem());
        write("accounts.pub", key.public_key_pem());
        Authority::shared()
            .issue(&["127.0.0.1", "localhost"])
            .write_to(folder);

        let mut command = Command::new(tool("kube-apiserver"));
        command
            .env_clear()
            .current_dir(folder)
            .arg(format!("--secure-port={}", address.port()));
        command.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            // It taints each new node, and without a controller manager the taint would stay.
            "--disable-admission-plugins=TaintNodesByCondition",
            "--kubelet-preferred-address-types=InternalIP",
            "--enable-priority-and-fairness=false",
            "--allow-privileged",
            "--profiling=false",
        ]);
        if self.audit {
            write(
                "audit.json",
                audit::policy(&[SYSTEM_USER, "system:apiserver"]).to_string(),
            );
            command.args([
                "--audit-policy-file=audit.json",
                "--audit-log-path=audit.log",
            ]);
        }
        command
    }

    fn start_controllers(&self, user: &Kubeconfig) -> Vec<Process> {
        let start = |name: &str, args: &[String]| {
            let mut command = Command::new(tool(name));
            command
                .env_clear()
                .arg("--kubeconfig")
                .arg(user.path())
                .args(args)
                .args([
                    "--secure-port=0",
                    "--leader-elect=false",
                    "--kube-api-qps=200",
                    "--kube-api-burst=400",
                ]);
            Process::spawn(name, &mut command)
        };
        let mut processes = Vec::new();
        if self.controller_manager {
            let args = [
                format!("--controllers={CONTROLLERS}"),
                format!(
                    "--node-monitor-grace-period={}s",
                    self.node_grace_period.as_secs()
                ),
                "--node-monitor-period=1s".to_owned(),
            ];
            processes.push(start("kube-controller-manager", &args));
        }
        if self.scheduler {
            processes.push(start("kube-scheduler", &[]));
        }
        if let Some(manager) = processes.first_mut().filter(|_| self.controller_manager) {
            let api = Api::new(user);
            manager.wait_until(|| api.try_get("ServiceAccount", "default").is_some());
        }
        processes
    }
}

fn start_etcd() -> (Process, String) {
    let url = || format!("http://{}", loopback(free_port()));
    let (client, peer) = (url(), url());
    let mut command = Command::new(tool("etcd"));
    command
        .env_clear()
        .arg("--data-dir")
        .arg(scratch_dir())
        .args([
            format!("--listen-client-urls={client}"),
            format!("--advertise-client-urls={client}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=default={peer}"),
            "--unsafe-no-fsync".to_owned(),
        ]);
    // Before 3.5, etcd refuses to start on 64-bit Arm without this.
    if cfg!(target_arch = "aarch64") {
        command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
    }
    let mut etcd = Process::spawn("etcd", &mut command);
    etcd.wait_until(|| http::get(format!("{client}/health")).is_ok_and(|answer| answer.success()));
    (etcd, client)
}

/// A running control plane. It dereferences to the administrator's [`Api`] for all namespaces.
pub struct Cluster {
    // Fields drop in this order: clients first, the store last.
    kubelet: Kubelet,
    controllers: Vec<Process>,
    api_server: Mutex<(Process, Command)>,
    _etcd: Process,
    api: Api,
    admin: Kubeconfig,
    address: SocketAddr,
    services: ServiceNetwork,
    folder: PathBuf,
}

impl Cluster {
    pub fn builder() -> ClusterBuilder {
        ClusterBuilder {
            controller_manager: false,
            scheduler: false,
            nodes: 0,
            node_grace_period: Duration::from_secs(20),
            audit: false,
            crds: true,
            service_monitor_crd: false,
        }
    }

    /// Where the API server listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn admin(&self) -> Kubeconfig {
        self.admin.clone()
    }

    pub fn kubelet(&self) -> &Kubelet {
        &self.kubelet
    }

    /// Creates a namespace that no other test uses.
    pub fn namespace(&self, prefix: &str) -> Api {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        self.within(&format!(
            "{prefix}-{}",
            NEXT.fetch_add(1, Ordering::Relaxed)
        ))
    }

    /// The namespace of this name, created if need be and ready for pods.
    pub fn within(&self, name: &str) -> Api {
        let namespace = self.scoped(name);
        self.upsert(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        namespace.upsert(&service_account("default"));
        namespace
    }

    /// A ServiceAccount, created if need be. A new one has no rights.
    pub fn service_account(&self, namespace: &str, name: &str) -> Kubeconfig {
        let api = self.within(namespace);
        if api.try_get("ServiceAccount", name).is_none() {
            api.upsert(&service_account(name));
        }
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let request = json!({"spec": {"expirationSeconds": 7 * 24 * 3600}});
        let answer = self.expect("POST", &path, "application/json", Some(&request));
        Kubeconfig::new(
            &format!("https://{}", self.address),
            &format!("system:serviceaccount:{namespace}:{name}"),
            text(&answer["status"]["token"]),
            namespace,
        )
    }

    /// Every request of this user so far, in order.
    pub fn audit(&self, user: &str) -> Vec<AuditEntry> {
        audit::read(&self.folder.join("audit.log"), user)
    }

    /// Sends the API server's calls to a Service, such as a webhook's, to a local address.
    pub fn route_service(&self, namespace: &str, name: &str, target: SocketAddr) {
        self.services
            .route(format!("{name}.{namespace}.svc"), target);
    }

    /// Kills the API server. What etcd holds stays.
    pub fn stop_api_server(&self) {
        self.api_server.lock().expect("not poisoned").0.kill();
    }

    /// Starts the API server again, at the same address.
    pub fn start_api_server(&self) {
        {
            let (process, command) = &mut *self.api_server.lock().expect("not poisoned");
            process.respawn(command);
        }
        self.wait_for_api_server();
    }

    fn wait_for_api_server(&self) {
        let answers = |path| {
            self.send("GET", path, "application/json", None)
                .is_ok_and(|got| got.success())
        };
        let process = &mut self.api_server.lock().expect("not poisoned").0;
        process.wait_until(|| {
            [
                "/readyz",
                "/api/v1/namespaces/default",
                "/api/v1/namespaces/kube-node-lease",
            ]
            .into_iter()
            .all(answers)
        });
    }
}

impl Deref for Cluster {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

fn service_account(name: &str) -> serde_json::Value {
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
}
