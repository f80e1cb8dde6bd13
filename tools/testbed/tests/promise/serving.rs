//! Whether a resource's memcached serves, whatever the core thinks of it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use memwarden_core::{Cache, ChildKind, Settings};
use serde_json::Value;
use testbed::{Authority, Identity};

use crate::client::{Client, Transport, pod_address};
use crate::pod::{LOGIN, Pod};

pub(crate) fn child(resource: &Value, kind: ChildKind) -> Option<Value> {
    Cache::new(resource, &Settings::default()).child_despite_errors(kind)
}

/// Whether some client can store a value and read it back. A server that is `expected` to
/// serve gets time, so that a busy machine can't cause a disagreement.
pub(crate) fn serves(resource: &Value, expected: bool) -> Result<(), String> {
    let (patience, started) = (
        Duration::from_secs(if expected { 30 } else { 1 }),
        Instant::now(),
    );
    let spec = &child(resource, ChildKind::Deployment).unwrap()["spec"]["template"]["spec"];
    let mut pod = Pod::start(spec, patience);
    while pod.is_running() {
        if round_trip(Duration::from_secs(1) + started.elapsed()).is_ok() {
            if !expected {
                // A daemon may answer in the moment before its parent exits and ends the container.
                thread::sleep(patience);
            }
            return pod
                .is_running()
                .then_some(())
                .ok_or_else(|| "memcached exited".to_owned());
        } else if !expected || started.elapsed() > patience {
            break;
        }
    }
    Err(format!("memcached doesn't serve: {}", pod.last_words()))
}

fn round_trip(patience: Duration) -> io::Result<()> {
    static CLIENT: LazyLock<Identity> = LazyLock::new(|| Authority::shared().issue(&["client"]));
    let text = |transport| {
        let mut client = Client::connect(pod_address(11211), transport, patience)?;
        // To a server that wants no login, it is one more value.
        client.log_in(LOGIN.1)?;
        client.round_trip()
    };
    let binary =
        |transport| Client::connect(pod_address(11211), transport, patience)?.binary_round_trip();
    let tls = Transport::Tls(Some(&CLIENT));
    let plain = Transport::Plaintext;
    text(plain)
        .or_else(|_| binary(plain))
        .or_else(|_| text(tls))
        .or_else(|_| binary(tls))
}
