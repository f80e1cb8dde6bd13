//! The probe, metrics and webhook servers. They start first, and need nothing of the cluster.

mod address;
mod admission;
mod body;
mod gatekeeper;
mod metrics;
mod object;
mod probes;
mod tls;

use std::{net::SocketAddr, num::NonZero, sync::Arc, thread, time::Duration};

use anyhow::{Context as _, Result};
use axum::Router;
use axum_server::{
    Handle, Server,
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use hyper_util::rt::TokioTimer;
use tokio::{runtime::Runtime, task::JoinSet, time::timeout};
use tracing::info;

pub(crate) use self::address::Address;
use crate::Process;

/// Each thread costs a stack and an allocator arena, and four answer more requests than any API
/// server sends.
const MAX_THREADS: usize = 4;
/// Longer than Go's clients keep an idle connection (90 s), so that they close it first and never
/// send a request into one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Servers {
    http2: bool,
    handles: Vec<Handle<SocketAddr>>,
    tasks: JoinSet<std::io::Result<()>>,
}

/// The threads that the servers run on.
pub(crate) fn runtime() -> std::io::Result<Runtime> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores.min(MAX_THREADS))
        .thread_name("server")
        .enable_all()
        .build()
}

impl Servers {
    pub(crate) fn start(runtime: &Runtime, process: &Arc<Process>) -> Result<Self> {
        let _entered = runtime.enter();
        let flags = &process.flags;
        let mut servers = Self {
            http2: flags.enable_http2,
            handles: Vec::new(),
            tasks: JoinSet::new(),
        };

        if flags.enable_webhooks && flags.webhook_bind_address != Address::Off {
            let tls = tls::from_folder(flags.webhook_cert_path(), "webhook-certificate", process)
                .context("the webhooks have no certificate (see --webhook-cert-path, or pass --enable-webhooks=false)")?;
            // Only the mutating webhook's changes are stored, so the others must judge an object
            // without counting on a change of their own.
            let validating = Arc::new(process.settings.validating());
            let routes = admission::routes(&process.settings, &validating)
                .merge(gatekeeper::routes().with_state(validating));
            servers.serve("webhook", &flags.webhook_bind_address, Some(tls), routes)?;
        }
        if flags.metrics_bind_address != Address::Off {
            let tls = match &flags.metrics_cert_path {
                _ if !flags.metrics_secure => None,
                Some(folder) => Some(
                    tls::from_folder(folder.clone(), "metrics-certificate", process).context(
                        "the metrics server has no certificate (see --metrics-cert-path)",
                    )?,
                ),
                None => Some(tls::self_signed(flags.enable_http2)?),
            };
            let routes = metrics::routes().with_state(process.clone());
            servers.serve("metrics", &flags.metrics_bind_address, tls, routes)?;
        }
        // Last, so that a ready pod is one whose webhooks answer.
        let routes = probes::routes().with_state(process.clone());
        servers.serve("probes", &flags.health_probe_bind_address, None, routes)?;
        Ok(servers)
    }

    fn serve(
        &mut self,
        name: &str,
        address: &Address,
        tls: Option<RustlsConfig>,
        routes: Router,
    ) -> Result<()> {
        let listener = address
            .listen()
            .with_context(|| format!("the {name} server cannot listen on {address}"))?;
        let Some(listener) = listener else {
            return Ok(());
        };
        info!(server = name, address = %listener.local_addr()?, "listening");

        let handle = Handle::new();
        self.handles.push(handle.clone());
        let service = routes.into_make_service();
        let server = axum_server::from_tcp(listener)?.handle(handle);
        // Without TCP_NODELAY an answer can wait 40 ms for an acknowledgement.
        match tls {
            Some(tls) => {
                let server = server.acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor));
                self.tasks.spawn(tune(server, self.http2).serve(service));
            }
            None => {
                self.tasks
                    .spawn(tune(server.acceptor(NoDelayAcceptor), false).serve(service));
            }
        }
        Ok(())
    }

    /// Lets the requests in progress finish.
    pub(crate) async fn stop(self) {
        for handle in &self.handles {
            handle.graceful_shutdown(None);
        }
        let _ = timeout(DRAIN_TIMEOUT, self.tasks.join_all()).await;
    }
}

fn tune<A>(mut server: Server<SocketAddr, A>, http2: bool) -> Server<SocketAddr, A> {
    server
        .http_builder()
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(64 * 1024);
    if http2 { server } else { server.http1_only() }
}
