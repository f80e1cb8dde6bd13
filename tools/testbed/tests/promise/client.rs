//! Just enough of a memcached client.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use testbed::{Authority, Identity};

use crate::pod::LOGIN;

/// Stands in for the pod's own address: a listener on every address has it, and one on 127.0.0.1 hasn't.
pub(crate) fn pod_address(port: u16) -> SocketAddr {
    ([127, 0, 0, 2], port).into()
}

#[derive(Clone, Copy)]
pub(crate) enum Transport<'a> {
    Plaintext,
    Tls(Option<&'a Identity>),
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

pub(crate) struct Client(BufReader<Box<dyn Stream>>);

impl Client {
    pub(crate) fn connect(
        address: SocketAddr,
        transport: Transport,
        patience: Duration,
    ) -> io::Result<Client> {
        let socket = TcpStream::connect_timeout(&address, patience)?;
        socket.set_read_timeout(Some(patience))?;
        socket.set_nodelay(true)?;
        let Transport::Tls(identity) = transport else {
            return Ok(Client(BufReader::new(Box::new(socket))));
        };

        let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(certificate(&Authority::shared().pem())).unwrap();
        #[allow(
            deprecated,
            reason = "ring is the only provider that the workspace builds"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let config = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots);
        let config = match identity {
            Some(identity) => {
                let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
                config
                    .with_client_auth_cert(vec![certificate(&identity.cert)], key)
                    .unwrap()
            }
            None => config.with_no_client_auth(),
        };
        let connection =
            ClientConnection::new(Arc::new(config), "cache".try_into().unwrap()).unwrap();
        Ok(Client(BufReader::new(Box::new(StreamOwned::new(
            connection, socket,
        )))))
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)?;
        self.0.get_mut().flush()
    }

    /// Sends `request`, and fails unless the next line begins with `expected`.
    pub(crate) fn expect(&mut self, request: &str, expected: &str) -> io::Result<()> {
        self.send(request.as_bytes())?;
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        if line.starts_with(expected) {
            Ok(())
        } else {
            Err(io::Error::other(line))
        }
    }

    pub(crate) fn log_in(&mut self, password: &str) -> io::Result<()> {
        let token = format!("{} {password}", LOGIN.0);
        self.expect(
            &format!("set login 0 0 {}\r\n{token}\r\n", token.len()),
            "STORED",
        )
    }

    /// Stores a value and reads it back.
    pub(crate) fn round_trip(&mut self) -> io::Result<()> {
        self.expect("set greeting 0 0 12\r\nhello, cache\r\n", "STORED")?;
        self.expect("get greeting\r\n", "VALUE greeting 0 12")?;
        self.expect("", "hello, cache")
    }

    /// The same in the binary protocol.
    pub(crate) fn binary_round_trip(&mut self) -> io::Result<()> {
        const GET: u8 = 0;
        const SET: u8 = 1;
        self.binary(SET, &[0; 8], b"hello")?;
        let body = self.binary(GET, &[], b"")?;
        if body.ends_with(b"hello") {
            Ok(())
        } else {
            Err(io::Error::other("another value came back"))
        }
    }

    fn binary(&mut self, opcode: u8, extras: &[u8], value: &[u8]) -> io::Result<Vec<u8>> {
        let body = [extras, b"k", value].concat();
        let mut header = [0; 24];
        header[..5].copy_from_slice(&[0x80, opcode, 0, 1, extras.len() as u8]);
        header[11] = body.len() as u8;
        self.send(&[&header[..], &body].concat())?;
        self.0.read_exact(&mut header)?;
        let mut body = vec![0; header[11].into()];
        self.0.read_exact(&mut body)?;
        Ok(body)
    }
}
