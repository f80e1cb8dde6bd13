//! The kubelet's endpoint behind `kubectl logs`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Weak};
use std::thread;

use anyhow::{Context, Result};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::Shared;
use crate::machine::loopback;
use crate::{Authority, free_port};

/// Starts serving, and returns the port.
pub(super) fn serve(shared: Weak<Shared>) -> u16 {
    let port = free_port();
    let listener = TcpListener::bind(loopback(port)).expect("listen on a reserved port");
    let tls = Arc::new(tls().expect("configure TLS"));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let Some(shared) = shared.upgrade() else {
                return;
            };
            let Ok(connection) = ServerConnection::new(tls.clone()) else {
                continue;
            };
            thread::spawn(move || answer(&shared, StreamOwned::new(connection, stream)));
        }
    });
    port
}

fn tls() -> Result<ServerConfig> {
    let identity = Authority::shared().issue(&["127.0.0.1"]);
    #[allow(
        deprecated,
        reason = "ring is the only provider that the workspace builds"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(
            vec![CertificateDer::from_pem_slice(identity.cert.as_bytes())?],
            PrivateKeyDer::from_pem_slice(identity.key.as_bytes())?,
        )?)
}

fn answer(shared: &Shared, stream: impl std::io::Read + Write) -> Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head)? > "\r\n".len() {}
    // GET /containerLogs/NAMESPACE/POD/CONTAINER?OPTIONS HTTP/1.1
    let path: Vec<_> = head
        .split([' ', '?'])
        .nth(1)
        .context("no path")?
        .split('/')
        .collect();
    let log = match path[..] {
        ["", "containerLogs", namespace, _, container] => shared
            .state()
            .logs
            .get(&(namespace.to_owned(), container.to_owned()))
            .cloned(),
        _ => None,
    };
    let log = log.unwrap_or_default();
    let head = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}",
        log.len()
    );
    write!(stream.get_mut(), "{head}\r\n\r\n{log}")?;
    Ok(stream.get_mut().flush()?)
}
