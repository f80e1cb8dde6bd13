//! A local cluster with the operator and its webhooks, to try things by hand.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use testbed::{Chart, Cluster, Operator, block_on};
use tokio::signal::unix::{SignalKind, signal};

/// Runs a control plane and the operator on loopback until Ctrl-C.
///
/// Pods are scheduled and reported ready, but no container runs.
#[derive(Parser)]
struct Args {
    /// The memwarden-operator binary
    operator: PathBuf,
    /// How many nodes to simulate
    #[arg(long, default_value_t = 3)]
    nodes: usize,
    /// Flags for the operator
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> io::Result<ExitCode> {
    let args = Args::parse();
    if !args.operator.is_file() {
        eprintln!("error: {} is not a file", args.operator.display());
        return Ok(ExitCode::from(2));
    }

    eprintln!("Starting the control plane and the operator...");
    let cluster = Cluster::builder()
        .controller_manager()
        .scheduler()
        .nodes(args.nodes)
        .service_monitor_crd()
        .start();
    let account = cluster.install_rbac(&Chart::new());
    let mut operator = Operator::builder(&args.operator, &account)
        .args(["--leader-elect"])
        .args(&args.flags)
        .webhooks()
        .start();
    operator.register_webhooks(&cluster);

    block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        eprintln!(
            "Ready. The operator's status is at {}",
            operator.probe_url("/operator")
        );
        eprintln!("Its log is {}", operator.log_path().display());
        eprintln!("Ctrl-C removes everything. In another terminal:\n");
        writeln!(
            io::stdout(),
            "export KUBECONFIG={}",
            cluster.admin().path().display()
        )?;
        while operator.is_running() {
            tokio::select! {
                _ = interrupt.recv() => return Ok(ExitCode::SUCCESS),
                _ = terminate.recv() => return Ok(ExitCode::SUCCESS),
                () = tokio::time::sleep(Duration::from_secs(1)) => {}
            }
        }
        eprintln!("error: the operator exited:\n{}", operator.logs());
        Ok(ExitCode::FAILURE)
    })
}
