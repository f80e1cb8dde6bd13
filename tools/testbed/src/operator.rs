//! Running the operator as a local process.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::api::text;
use crate::http::{self, Response};
use crate::machine::loopback;
use crate::{Authority, Chart, Cluster, Kubeconfig, Process, eventually, free_port, scratch_dir};

#[must_use]
pub struct OperatorBuilder {
    command: Command,
    webhooks: bool,
}

impl OperatorBuilder {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Serves the webhooks, with a certificate from [`Authority::shared`].
    pub fn webhooks(self) -> Self {
        Self {
            webhooks: true,
            ..self
        }
    }

    /// Starts the operator and waits until it is ready.
    #[track_caller]
    pub fn start(self) -> Operator {
        let mut operator = self.spawn();
        operator.wait_until_ready();
        operator
    }

    /// Starts the operator without waiting.
    pub fn spawn(self) -> Operator {
        let Self {
            mut command,
            webhooks,
        } = self;
        let (probes, webhook) = (loopback(free_port()), loopback(free_port()));
        let cert_dir = scratch_dir();
        command.arg(format!("--health-probe-bind-address={probes}"));
        if webhooks {
            Authority::shared()
                .issue(&["127.0.0.1"])
                .write_to(&cert_dir);
            command.arg(format!("--webhook-bind-address={webhook}"));
            command.arg("--webhook-cert-path").arg(&cert_dir);
        } else {
            command.arg("--enable-webhooks=false");
        }
        let process = Process::spawn("the operator", &mut command);
        Operator {
            process,
            command,
            probes,
            webhook,
            cert_dir,
        }
    }
}

/// A running operator. It dereferences to its [`Process`], for logs and signals.
pub struct Operator {
    process: Process,
    command: Command,
    probes: SocketAddr,
    webhook: SocketAddr,
    cert_dir: PathBuf,
}

impl Operator {
    pub fn builder(program: impl AsRef<OsStr>, kubeconfig: &Kubeconfig) -> OperatorBuilder {
        let mut command = Command::new(program);
        command.env("KUBECONFIG", kubeconfig.path());
        for proxy in ["HTTPS_PROXY", "https_proxy"] {
            command.env_remove(proxy);
        }
        OperatorBuilder {
            command,
            webhooks: false,
        }
    }

    /// Kills the operator if it still runs, and starts it again with the same ports and log.
    #[track_caller]
    pub fn restart(&mut self) {
        self.process.respawn(&mut self.command);
        self.wait_until_ready();
    }

    pub fn probe_url(&self, path: &str) -> String {
        format!("http://{}{path}", self.probes)
    }

    pub fn webhook_url(&self, path: &str) -> String {
        format!("https://{}{path}", self.webhook)
    }

    pub fn webhook_address(&self) -> SocketAddr {
        self.webhook
    }

    /// Where the webhook's `tls.crt` and `tls.key` are.
    pub fn cert_dir(&self) -> &Path {
        &self.cert_dir
    }

    /// Gets a path from the probe port.
    #[track_caller]
    pub fn probe(&self, path: &str) -> Response {
        http::get(self.probe_url(path)).expect("the operator answers on its probe port")
    }

    #[track_caller]
    pub fn metrics(&self) -> String {
        self.probe("/metrics").body
    }

    /// Installs the chart's webhook configurations, pointed at this process, and waits until the
    /// API server uses them. That needs the CRDs.
    pub fn register_webhooks(&self, cluster: &Cluster) {
        let chart = Chart::new().values(json!({"crds": {"install": false}}));
        for mut object in chart.template() {
            let Some(webhooks) = object
                .get_mut("webhooks")
                .and_then(|list| list.as_array_mut())
            else {
                continue;
            };
            for webhook in webhooks {
                let url = self.webhook_url(text(&webhook["clientConfig"]["service"]["path"]));
                webhook["clientConfig"] =
                    json!({"url": url, "caBundle": Authority::shared().bundle()});
            }
            cluster.upsert(&object);
        }
        cluster.wait_for_admission();
    }

    #[track_caller]
    fn wait_until_ready(&mut self) {
        let url = self.probe_url("/readyz");
        self.process
            .wait_until(|| http::get(&url).is_ok_and(|answer| answer.success()));
    }
}

impl Cluster {
    /// Waits until something defaults and validates new caches in the namespace `default`.
    pub fn wait_for_admission(&self) {
        let dry_run = |spec| {
            let path = "/apis/memcached.c5c3.io/v1beta1/namespaces/default/memcacheds?dryRun=All";
            let cache = json!({
                "apiVersion": "memcached.c5c3.io/v1beta1",
                "kind": "Memcached",
                "metadata": {"generateName": "probe-"},
                "spec": spec,
            });
            self.request("POST", path, Some(&cache))
        };
        eventually("the mutating webhook", || {
            let answer = dry_run(json!({}));
            if answer.json()["spec"]["replicas"] == 1 {
                Ok(())
            } else {
                Err(answer)
            }
        });
        eventually("the validating webhook", || {
            let answer = dry_run(json!({"resources": {"limits": {"memory": "1Mi"}}}));
            if answer.status == 422 {
                Ok(())
            } else {
                Err(answer)
            }
        });
    }
}

impl Deref for Operator {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Operator {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The operator's last lines:\n{}", self.log_tail());
        }
    }
}
