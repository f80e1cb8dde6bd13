//! The connection to the API server.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use axum::http::{Request, Uri};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::{
    Client, Config,
    client::{Body, ConfigExt},
    config::{ExecInteractiveMode, Kubeconfig, KubeconfigError},
};
use tokio::{sync::watch, task, time::timeout};
use tower::{BoxError, ServiceBuilder};
use tracing::warn;

use crate::failure::{Failure, Unreachable, describe};

/// How long the operator's own small requests may take. With the heartbeat's interval, this is
/// what bounds the time until a failure shows.
const PATIENCE: Duration = Duration::from_secs(5);
/// Below [`PATIENCE`], so that dropped packets can be told from a silent server.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// For any request's first byte. The API server itself gives up after a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(65);
/// Credential plugins may have to reach an identity provider.
const CREDENTIALS_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) client: Client,
    address: Arc<str>,
}

impl Cluster {
    /// Awaits a few small requests, which a working API server answers at once.
    pub(crate) async fn promptly<T>(
        &self,
        requests: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let silent = |_| Failure::new(Unreachable::silent(&self.address, PATIENCE).to_string());
        timeout(PATIENCE, requests).await.map_err(silent)?
    }
}

pub(crate) struct Connector {
    kubeconfig: Option<PathBuf>,
    latest: watch::Sender<Option<Cluster>>,
}

impl Connector {
    pub(crate) fn new(kubeconfig: Option<PathBuf>) -> Self {
        Self {
            kubeconfig,
            latest: watch::Sender::new(None),
        }
    }

    /// Reads the configuration afresh, so that repairing it needs no restart, and shares no
    /// connection with an earlier client.
    pub(crate) async fn connect(&self) -> Result<Cluster, Failure> {
        let kubeconfig = self.kubeconfig.clone();
        // This reads files and may run a credential plugin.
        let building = task::spawn_blocking(move || {
            build(configure(kubeconfig.as_deref())?).map_err(|error| Failure::new(describe(&error)))
        });
        let cluster = match timeout(CREDENTIALS_TIMEOUT, building).await {
            Ok(Ok(built)) => built?,
            Ok(Err(_)) => return Err(Failure::new("the kubeconfig is not usable")),
            Err(_) => return Err(Failure::new("timeout while loading the credentials")),
        };
        self.latest.send_replace(Some(cluster.clone()));
        Ok(cluster)
    }

    /// What [`Self::connect`] last returned.
    pub(crate) fn latest(&self) -> Option<Cluster> {
        self.latest.borrow().clone()
    }
}

/// Looks where controller-runtime does, in its order.
fn configure(path: Option<&Path>) -> Result<Config, Failure> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let kubeconfig = match path {
        Some(path) => Kubeconfig::read_from(path),
        None if !is_set("KUBECONFIG") && is_set("KUBERNETES_SERVICE_HOST") => {
            return Config::incluster().map_err(|error| {
                Failure::new(format!("cannot use the pod's service account: {error}"))
            });
        }
        None => Kubeconfig::read(),
    };
    kubeconfig.and_then(Config::try_from).map_err(|error| {
        use KubeconfigError::*;
        // The other messages quote the file.
        let cause = match &error {
            ReadConfig(error, path) => format!("{}: {error}", path.display()),
            Parse(_) => {
                "it is not valid YAML of that kind; `kubectl config view` shows where".into()
            }
            LoadContext(_) => "its current context does not exist".into(),
            LoadClusterOfContext(_) => "its current context's cluster does not exist".into(),
            LoadCertificateAuthority(_) | ParseCertificates(_) => {
                "its certificate authority cannot be read".into()
            }
            LoadClientCertificate(_) | LoadClientKey(_) => {
                "its client certificate or key cannot be read".into()
            }
            _ => error.to_string(),
        };
        Failure::new(format!("cannot load the kubeconfig: {cause}"))
    })
}

/// The library's default client has no TCP keepalive, waits for an answer for ever, leaves the
/// address out of its errors, and silently repeats refused requests, evictions included.
fn build(mut config: Config) -> kube::Result<Cluster> {
    if let Some(plugin) = &mut config.auth_info.exec {
        // An interactive plugin would write to our log.
        plugin.interactive_mode = Some(ExecInteractiveMode::Never);
    }
    if config.proxy_url.is_some() {
        warn!("ignoring the proxy setting: the API server is reached directly");
    }
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    // A quiet watch looks the same as one whose server has vanished.
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    tcp.set_keepalive_interval(Some(Duration::from_secs(5)));
    tcp.set_keepalive_retries(Some(3));

    let http = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(Duration::from_secs(30))
        // A connection keeps its read buffer, which otherwise grows to 400 kB.
        .http1_max_buf_size(32 * 1024)
        .build(config.rustls_https_connector_with_connector(tcp)?);

    let address: Arc<str> = origin(&config.cluster_url).into();
    let send = {
        let address = address.clone();
        move |request: Request<Body>| {
            let (answer, address) = (http.request(request), address.clone());
            async move {
                let answer = match timeout(ANSWER_TIMEOUT, answer).await {
                    Ok(answer) => answer.map_err(|error| Unreachable::new(&address, &error)),
                    Err(_) => Err(Unreachable::silent(&address, ANSWER_TIMEOUT)),
                };
                answer.map_err(BoxError::from)
            }
        }
    };
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .service_fn(send);
    let client = Client::new(service, config.default_namespace.clone());
    Ok(Cluster { client, address })
}

/// The server's URL without a user, password or path, any of which may be a credential.
fn origin(url: &Uri) -> String {
    let scheme = url.scheme_str().unwrap_or("https");
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    format!("{scheme}://{}{port}", url.host().unwrap_or_default())
}
