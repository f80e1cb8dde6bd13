//! Admission requests over TLS.
//!
//! The client shares the machine with the server, so it is kept as cheap as it can be: requests
//! are built once, and of an answer it reads only the framing and the verdict.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};
use testbed::{Authority, Cluster};

use crate::Options;
use crate::operators::operators;
use crate::report::{Figure, Report, Target};
use crate::workload::{Shape, admission_request};

const CONNECTIONS: usize = 16;

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let cluster = Cluster::builder().service_monitor_crd().start();
    let period = Duration::from_millis(options.scaled(10_000) as u64);
    // As the API server does, ask first for the defaults and then for the verdict.
    let requests = [
        request("mutate", Shape::Typical.object(0)),
        request("validate", Shape::Typical.defaulted(0)),
    ];

    let (mut rates, mut tails) = (Vec::new(), Vec::new());
    for operator in operators(options) {
        let running = operator.start(&cluster, report);
        // The first round warms up.
        load(running.webhook, &requests, period / 5)?;
        let start = Instant::now();
        let mut latencies = load(running.webhook, &requests, period)?;
        rates.push(latencies.len() as f64 / start.elapsed().as_secs_f64());
        latencies.sort();
        tails.push(latencies[latencies.len() * 99 / 100].as_secs_f64() * 1e3);
    }
    report.add(
        "Webhook over TLS, throughput",
        Figure::new(rates, "requests/s"),
        Target::PeerTimesAtLeast(3.0),
    );
    report.add(
        "Webhook over TLS, 99th percentile",
        Figure::new(tails, "ms"),
        Target::PeerTimesAtMost(1.0),
    );
    Ok(())
}

fn request(verb: &str, object: Value) -> String {
    let body = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": admission_request(object),
    })
    .to_string();
    format!(
        "POST /{verb}-memcached-c5c3-io-v1beta1-memcached HTTP/1.1\r\nHost: 127.0.0.1\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Keeps every connection busy for `period`, and returns how long each request took.
fn load(server: SocketAddr, requests: &[String], period: Duration) -> Result<Vec<Duration>> {
    let mut roots = RootCertStore::empty();
    let authority = Authority::shared().pem();
    roots.add(CertificateDer::from_pem_slice(authority.as_bytes())?)?;
    #[allow(deprecated, reason = "the key exchange is not what is measured")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let tls = Arc::new(tls);

    let end = Instant::now() + period;
    let client = || -> Result<Vec<Duration>> {
        let socket = TcpStream::connect(server)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(Duration::from_secs(30)))?;
        let session = ClientConnection::new(tls.clone(), server.ip().into())?;
        let mut stream = BufReader::new(StreamOwned::new(session, socket));
        let mut latencies = Vec::new();
        for request in requests.iter().cycle() {
            let start = Instant::now();
            stream.get_mut().write_all(request.as_bytes())?;
            let answer = read_body(&mut stream)?;
            latencies.push(start.elapsed());
            ensure!(answer.contains(r#""allowed":true"#), "refused: {answer}");
            if start >= end {
                break;
            }
        }
        Ok(latencies)
    };
    let latencies: Result<Vec<_>> = thread::scope(|scope| {
        let clients = [(); CONNECTIONS].map(|()| scope.spawn(client));
        let results = clients.map(|client| client.join().expect("a client panicked"));
        results.into_iter().collect()
    });
    Ok(latencies?.concat())
}

fn read_body(stream: &mut impl BufRead) -> Result<String> {
    let mut length = None;
    loop {
        let header = read_line(stream)?.to_ascii_lowercase();
        if header.is_empty() {
            break;
        } else if let Some(value) = header.strip_prefix("content-length:") {
            length = Some(value.trim().parse()?);
        }
    }

    let mut body = String::new();
    if let Some(length) = length {
        stream.take(length).read_to_string(&mut body)?;
        return Ok(body);
    }
    loop {
        let chunk = u64::from_str_radix(&read_line(stream)?, 16)?;
        stream.take(chunk).read_to_string(&mut body)?;
        read_line(stream)?;
        if chunk == 0 {
            return Ok(body);
        }
    }
}

fn read_line(stream: &mut impl BufRead) -> Result<String> {
    let mut line = String::new();
    ensure!(stream.read_line(&mut line)? > 0, "the server hung up");
    line.truncate(line.trim_end().len());
    Ok(line)
}
