//! What the rendered arguments make of TLS, client certificates and logins, on the real memcached.

use std::io;
use std::time::Duration;

use memwarden_core::{Cache, Child, ChildKind, Settings};
use serde_json::{Value, json};
use testbed::{Authority, yaml};

use crate::client::Transport::{self, Plaintext, Tls};
use crate::client::{Client, pod_address};
use crate::pod::{LOGIN, Pod, isolated};

const PATIENCE: Duration = Duration::from_secs(60);

fn start(spec: &str) -> (Pod, Value) {
    let cache = Cache::new(
        &json!({"metadata": {"name": "cache"}, "spec": yaml(spec)[0]}),
        &Settings::default(),
    );
    let Child::Wanted(mut deployment) = cache.child(ChildKind::Deployment, None) else {
        panic!("{:?}", cache.findings())
    };
    let pod = deployment["spec"]["template"]["spec"].take();
    (Pod::start(&pod, PATIENCE), pod)
}

fn start_tls(more: &str) -> (Pod, Value) {
    start(&format!(
        "{{monitoring: {{enabled: true}}, security: {{tls: {{enabled: true, certificateSecretRef: {{name: tls}}, {more}}}}}}}"
    ))
}

fn serves(port: u16, transport: Transport) -> io::Result<()> {
    Client::connect(pod_address(port), transport, PATIENCE)?.round_trip()
}

#[test]
fn tls_is_served_on_both_ports() {
    isolated(|| {
        let _pod = start_tls("");
        for port in [11211, 11212] {
            serves(port, Tls(None)).unwrap();
            serves(port, Plaintext).unwrap_err();
        }
    });
}

#[test]
fn client_certificates_are_demanded() {
    isolated(|| {
        let _pod = start_tls("enableClientCert: true");
        let (ours, foreign) = (
            Authority::shared().issue(&["client"]),
            Authority::new().issue(&["client"]),
        );
        for port in [11211, 11212] {
            serves(port, Tls(Some(&ours))).unwrap();
            serves(port, Tls(Some(&foreign))).unwrap_err();
            serves(port, Tls(None)).unwrap_err();
        }
    });
}

#[test]
fn allow_plaintext_opens_the_first_port_alone() {
    isolated(|| {
        let _pod = start_tls("allowPlaintext: true");
        serves(11211, Plaintext).unwrap();
        serves(11212, Tls(None)).unwrap();
        serves(11212, Plaintext).unwrap_err();
    });
}

#[test]
fn sasl_demands_the_login() {
    isolated(|| {
        let _pod = start("security: {sasl: {enabled: true, credentialsSecretRef: {name: users}}}");
        let connect = || Client::connect(pod_address(11211), Plaintext, PATIENCE).unwrap();
        connect()
            .expect("get greeting\r\n", "CLIENT_ERROR unauthenticated")
            .unwrap();
        connect().log_in("wrong").unwrap_err();
        let mut client = connect();
        client.log_in(LOGIN.1).unwrap();
        client.round_trip().unwrap();
    });
}

#[test]
fn the_exporters_port_answers_stats_on_loopback_alone() {
    isolated(|| {
        let (_pod, spec) = start_tls("enableClientCert: true");
        let flag = spec["containers"][1]["args"][0].as_str().unwrap();
        let address = flag
            .strip_prefix("--memcached.address=")
            .unwrap()
            .parse()
            .unwrap();
        Client::connect(address, Plaintext, PATIENCE)
            .unwrap()
            .expect("stats\r\n", "STAT pid")
            .unwrap();
        assert_eq!(
            serves(address.port(), Plaintext).unwrap_err().kind(),
            io::ErrorKind::ConnectionRefused
        );
    });
}
