//! The Memwarden operator: servers that always answer, and a supervised controller behind them.

mod access;
mod cluster;
mod context;
mod controller;
mod failure;
mod flags;
mod health;
mod logging;
mod metrics;
mod server;
mod status;
mod supervisor;

use std::{fs, path::Path, process::ExitCode, sync::Arc};

use anyhow::{Context as _, Result};
use memwarden_core::{Settings, document};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{error, info};

use crate::{
    cluster::Connector, flags::Flags, metrics::Metrics, server::Servers, status::Status,
    supervisor::Supervisor,
};

/// What the servers and the supervisor share for the life of the process.
struct Process {
    flags: Flags,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    status: Arc<Status>,
    connector: Connector,
}

fn main() -> ExitCode {
    let flags = Flags::from_command_line();
    logging::init(flags.log_level(), flags.log_encoder());
    match run(flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error!(error = format!("{error:#}"), "cannot start");
            ExitCode::FAILURE
        }
    }
}

/// Fails only for a mistake in the process's own configuration. Whatever is wrong with the
/// cluster is for the supervisor to report and outlast.
fn run(flags: Flags) -> Result<()> {
    info!(version = env!("CARGO_PKG_VERSION"), "starting");
    let settings = match &flags.settings {
        Some(path) => {
            read_settings(path).with_context(|| format!("--settings {}", path.display()))?
        }
        None => Settings::default(),
    };
    let metrics = Arc::new(Metrics::new());
    let process = Arc::new(Process {
        settings: Arc::new(settings),
        status: Arc::new(Status::new(metrics.clone())),
        connector: Connector::new(flags.kubeconfig.clone()),
        metrics,
        flags,
    });

    // The controllers mostly wait for the API server, so this thread is enough for them. The
    // servers have their own, so that a flood of requests cannot delay the lease's renewal.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let server_runtime = server::runtime()?;
    let result = runtime.block_on(async {
        let stop = stop_signal()?;
        let servers = Servers::start(&server_runtime, &process)?;
        Supervisor::new(&process).run_until(stop).await;
        servers.stop().await;
        info!("stopped");
        Ok(())
    });
    // Dropping the runtime would wait for a stuck DNS lookup or credential plugin.
    runtime.shutdown_background();
    result
}

fn read_settings(path: &Path) -> Result<Settings> {
    let (text, _) = document::decode(fs::read(path)?)?;
    Ok(document::settings(&text)?)
}

/// Catches SIGTERM and SIGINT from now on, and resolves at the first of them.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        let signal = tokio::select! {
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        };
        info!(signal, "stopping");
    })
}
