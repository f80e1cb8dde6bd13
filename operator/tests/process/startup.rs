use std::{fs, net::TcpListener, process::Command};

use testbed::{Authority, Output, Process, eventually, scratch_dir};

use crate::support::*;

/// The operator on loopback with no cluster, and `folder` as its temporary directory.
fn command(folder: &std::path::Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command
        .env("TMPDIR", folder)
        .arg("--kubeconfig")
        .arg(folder.join("absent"));
    command.args([
        "--health-probe-bind-address=127.0.0.1:0",
        "--webhook-bind-address=127.0.0.1:0",
    ]);
    command
}

#[test]
fn a_mistake_in_its_own_configuration_ends_the_process() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    let misspelled = file("settings.yaml", "guardrails: {maxReplica: 3}\n");
    let no_webhooks = "--enable-webhooks=false";
    for (arguments, code, words) in [
        (&[][..], 1, "k8s-webhook-server/serving-certs/tls.crt"),
        (
            &[no_webhooks, "--settings", misspelled.to_str().unwrap()],
            1,
            "maxReplica",
        ),
        (
            &[no_webhooks, "--settings", "absent.yaml"],
            1,
            "absent.yaml: No such file",
        ),
        (
            &[no_webhooks, "--metrics-bind-address", &taken],
            1,
            "metrics server cannot listen",
        ),
        (&["--max-retry-backoff=6m"], 2, "from 1s to 5m"),
    ] {
        let output = Output::of(command(&scratch_dir()).args(arguments));
        assert!(
            output.code == Some(code) && output.stderr.contains(words),
            "{arguments:?}: {}",
            output.stderr
        );
    }
}

#[test]
fn it_starts_as_the_go_operator_did() {
    let folder = scratch_dir();
    let certificates = folder.join("k8s-webhook-server/serving-certs");
    fs::create_dir_all(&certificates).unwrap();
    Authority::shared()
        .issue(&["127.0.0.1"])
        .write_to(&certificates);
    let mut command = command(&folder);
    command.args([
        "-leader-elect",
        "--metrics-bind-address",
        "0",
        "--zap-devel=true",
        "--watch-namespaces=",
    ]);
    let mut process = Process::spawn("the operator", &mut command);
    eventually("a line for the console", || {
        process.logs().contains("\tERROR\toperator unavailable\t{")
    });
    assert!(process.logs().contains(r#""server":"webhook""#));
    assert!(process.terminate().success());
}
