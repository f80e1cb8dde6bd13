use std::{fs, net::TcpStream, sync::Arc};

use rustls::{
    ClientConfig, ClientConnection, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
    version::TLS13,
};
use testbed::{Authority, Operator, eventually};

use crate::support::*;

/// Connects as Gatekeeper does, by TLS 1.3 alone, and returns the protocol agreed on.
fn handshake(operator: &Operator, authority: &Authority) -> std::io::Result<String> {
    let mut roots = RootCertStore::empty();
    roots
        .add(CertificateDer::from_pem_slice(authority.pem().as_bytes()).unwrap())
        .unwrap();
    #[allow(deprecated, reason = "ring is the only provider that is linked")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&TLS13])
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let address = operator.webhook_address();
    let mut connection = ClientConnection::new(Arc::new(config), address.ip().into()).unwrap();
    connection.complete_io(&mut TcpStream::connect(address)?)?;
    Ok(String::from_utf8_lossy(connection.alpn_protocol().unwrap_or_default()).into_owned())
}

#[test]
fn a_new_certificate_is_served_and_half_of_one_is_not() {
    let operator = detached().start();
    let (old, new) = (Authority::shared(), Authority::new());
    assert!(handshake(&operator, &new).is_err());

    let identity = new.issue(&["127.0.0.1"]);
    fs::write(operator.cert_dir().join("tls.crt"), &identity.cert).unwrap();
    let warning = operator.await_warning("webhook-certificate");
    assert!(
        warning.contains("previous certificate: tls.crt"),
        "{warning}"
    );
    handshake(&operator, old).unwrap();

    fs::write(operator.cert_dir().join("tls.key"), &identity.key).unwrap();
    eventually("the new certificate", || handshake(&operator, &new));
    assert!(handshake(&operator, old).is_err());
    eventually("the warning to go", || {
        operator.probe("/operator").json()["warnings"].is_null()
    });
}

#[test]
fn http2_is_offered_only_on_request() {
    for (flag, protocol) in [
        ("--enable-http2=false", "http/1.1"),
        ("--enable-http2", "h2"),
    ] {
        let operator = detached().args([flag]).start();
        assert_eq!(handshake(&operator, Authority::shared()).unwrap(), protocol);
        operator.await_outage(&["refused"]);
    }
}
