//! Serving certificates, reloaded when their files change.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow, ensure};
use axum_server::tls_rustls::RustlsConfig;
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::NoServerSessionStorage,
};
use tracing::info;

use crate::Process;

/// The kubelet swaps a symbolic link, which file watchers miss. Two small reads miss nothing.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
struct Pair {
    certificate: Vec<u8>,
    key: Vec<u8>,
}

/// Serves `tls.crt` and `tls.key` from `folder`. If they later become unusable, the last good
/// pair stays in service, with a warning under `topic`.
pub(super) fn from_folder(
    folder: PathBuf,
    topic: &'static str,
    process: &Process,
) -> Result<RustlsConfig> {
    let (http2, status) = (process.flags.enable_http2, process.status.clone());
    let mut current = Pair::read(&folder)?;
    let initial = current
        .config(http2)
        .with_context(|| folder.display().to_string())?;
    let config = RustlsConfig::from_config(initial);

    let reloaded = config.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let result = Pair::read(&folder).and_then(|pair| {
                if pair != current {
                    reloaded.reload_from_config(pair.config(http2)?);
                    current = pair;
                    info!(folder = %folder.display(), "reloaded the certificate");
                }
                Ok(())
            });
            let warning = result
                .err()
                .map(|error| format!("still serving the previous certificate: {error:#}"));
            status.warn(topic, warning);
        }
    });
    Ok(config)
}

pub(super) fn self_signed(http2: bool) -> Result<RustlsConfig> {
    let generated = rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()])?;
    let pair = Pair {
        certificate: generated.cert.pem().into(),
        key: generated.signing_key.serialize_pem().into(),
    };
    Ok(RustlsConfig::from_config(pair.config(http2)?))
}

impl Pair {
    fn read(folder: &Path) -> Result<Self> {
        let read = |name| {
            let path = folder.join(name);
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        Ok(Self {
            certificate: read("tls.crt")?,
            key: read("tls.key")?,
        })
    }

    fn config(&self, http2: bool) -> Result<Arc<ServerConfig>> {
        // The parser's errors quote the file.
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.certificate).collect();
        let chain = chain.unwrap_or_default();
        ensure!(!chain.is_empty(), "tls.crt is not a PEM certificate");
        let key = PrivateKeyDer::from_pem_slice(&self.key)
            .map_err(|_| anyhow!("tls.key is not a PEM private key"))?;

        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but the client links it too"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .context("tls.crt and tls.key are not a usable pair")?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        if http2 {
            config.alpn_protocols.insert(0, b"h2".to_vec());
        }
        // Our callers keep their connections and resume no sessions.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Arc::new(config))
    }
}
