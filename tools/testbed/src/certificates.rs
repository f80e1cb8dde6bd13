//! Throwaway certificates.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd,
};

/// A certificate authority.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its private key, in PEM.
#[derive(Clone)]
pub struct Identity {
    pub cert: String,
    pub key: String,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let name = format!("testbed authority {}", fastrand::u32(..));
        params.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(params, new_key()).expect("sign a certificate"))
    }

    /// The authority behind every API server and webhook of this process.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Authority> = LazyLock::new(Authority::new);
        &SHARED
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// The certificate as a `caBundle` field takes it.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.pem())
    }

    /// Issues a certificate for DNS names and IP addresses, good for servers and clients.
    pub fn issue(&self, names: &[&str]) -> Identity {
        self.issue_until(names, 2099)
    }

    /// Issues a certificate that expired on 1 January 2020.
    pub fn issue_expired(&self, names: &[&str]) -> Identity {
        self.issue_until(names, 2020)
    }

    fn issue_until(&self, names: &[&str], year: i32) -> Identity {
        let names: Vec<_> = names.iter().map(ToString::to_string).collect();
        let mut params = CertificateParams::new(names).expect("valid subject names");
        params.not_after = date_time_ymd(year, 1, 1);
        let key = new_key();
        let cert = params.signed_by(&key, &self.0).expect("sign a certificate");
        Identity {
            cert: cert.pem(),
            key: key.serialize_pem(),
        }
    }
}

impl Default for Authority {
    fn default() -> Self {
        Self::new()
    }
}

impl Identity {
    /// Writes `tls.crt` and `tls.key`, as a mounted Secret has them.
    pub fn write_to(&self, folder: impl AsRef<Path>) {
        for (name, pem) in [("tls.crt", &self.cert), ("tls.key", &self.key)] {
            fs::write(folder.as_ref().join(name), pem).expect("write a certificate");
        }
    }
}

pub(crate) fn new_key() -> KeyPair {
    KeyPair::generate().expect("generate a key")
}
