//! Answers a survey's queries from an API server.
//!
//! The client library's errors can quote a kubeconfig, a credential plugin's output or a response,
//! so none of those is printed as it is.

use std::cell::OnceCell;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use http::Request;
use http::header::CONTENT_TYPE;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use memwarden_core::diagnose::survey::{Answer, Query};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

const TIMEOUT: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_secs(2);
const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

pub(super) struct Cluster {
    client: Client,
    address: String,
    end_of_pause: OnceCell<Instant>,
}

enum Failure {
    /// The server answered with this status and message.
    Status(u16, String),
    Transport(String),
}

impl Cluster {
    pub(super) async fn connect(path: Option<&Path>, context: Option<String>) -> Result<Self> {
        let may_be_a_pod = path.is_none() && context.is_none();
        let options = KubeConfigOptions {
            context,
            ..KubeConfigOptions::default()
        };
        let mut config = match path.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
            Ok(file) => Config::from_custom_kubeconfig(file, &options).await,
            // As kubectl does, fall back to the pod's account only when no file was named.
            Err(error @ (KubeconfigError::ReadConfig(..) | KubeconfigError::FindPath))
                if may_be_a_pod && std::env::var_os("KUBECONFIG").is_none() =>
            {
                Config::incluster().map_err(|_| error)
            }
            Err(error) => Err(error),
        }
        .map_err(|error| anyhow!("can't load the kubeconfig: {}", describe_kubeconfig(&error)))?;
        // The library's retries last minutes, and someone is waiting.
        config.default_retry = false;
        let url = &config.cluster_url;
        let port = url
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let address = format!("{}{port}", url.host().unwrap_or_default());
        let client = Client::try_from(config)
            .map_err(|error| anyhow!("can't use the kubeconfig: {}", describe(&error)))?;
        Ok(Self {
            client,
            address,
            end_of_pause: OnceCell::new(),
        })
    }

    pub(super) fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// Fails only if no other query could succeed either.
    pub(super) async fn ask(&self, query: &Query) -> Result<Answer> {
        let outcome = match query {
            Query::Get(path) => self.json(path, None).await,
            Query::GetLater(path) => {
                sleep_until(*self.end_of_pause.get_or_init(|| Instant::now() + PAUSE)).await;
                self.json(path, None).await
            }
            Query::List(path) => self.list(path).await,
            Query::Log(path) => self.text(path, None).await.map(Value::String),
            Query::Review(review) => self.json(REVIEWS, Some(review)).await,
        };
        let address = &self.address;
        Ok(match outcome {
            Ok(value) => Answer::Found(value),
            Err(Failure::Status(401, _)) => {
                bail!("the API server at {address} refused the credentials")
            }
            Err(Failure::Status(404, _)) => Answer::NotFound,
            Err(Failure::Status(_, message)) => Answer::Refused(message),
            // A log comes from a node, which may hang while the API server is well.
            Err(Failure::Transport(cause)) if matches!(query, Query::Log(_)) => {
                Answer::Refused(cause)
            }
            Err(Failure::Transport(cause)) => {
                bail!("can't reach the API server at {address}: {cause}")
            }
        })
    }

    async fn list(&self, path: &str) -> Result<Value, Failure> {
        let mut items = Vec::new();
        let mut token = String::new();
        loop {
            let mut page = self
                .json(&format!("{path}&limit=500&continue={token}"), None)
                .await?;
            if let Some(Value::Array(more)) = page.get_mut("items") {
                items.append(more);
            }
            // The token is in URL-safe base64.
            match page["metadata"]["continue"].as_str() {
                None | Some("") => return Ok(items.into()),
                Some(next) => token = next.to_owned(),
            }
        }
    }

    async fn json(&self, path: &str, body: Option<&str>) -> Result<Value, Failure> {
        let text = self.text(path, body).await?;
        serde_json::from_str(&text).map_err(|_| Failure::Transport("its answer is not JSON".into()))
    }

    async fn text(&self, path: &str, body: Option<&str>) -> Result<String, Failure> {
        let request = match body {
            Some(_) => Request::post(path).header(CONTENT_TYPE, "application/json"),
            None => Request::get(path),
        };
        let request = request
            .body(body.unwrap_or_default().into())
            .map_err(|error| Failure::Transport(error.to_string()))?;
        match tokio::time::timeout(TIMEOUT, self.client.request_text(request)).await {
            Ok(Ok(text)) => Ok(text),
            // A crashing program may write anything.
            Ok(Err(kube::Error::FromUtf8(error))) => {
                Ok(String::from_utf8_lossy(error.as_bytes()).into())
            }
            Ok(Err(kube::Error::Api(status))) => Err(Failure::Status(status.code, status.message)),
            Ok(Err(error)) => Err(Failure::Transport(describe(&error))),
            Err(_) => Err(Failure::Transport(format!(
                "no answer in {} s",
                TIMEOUT.as_secs()
            ))),
        }
    }
}

/// The innermost cause, such as a refused connection.
fn describe(error: &kube::Error) -> String {
    let mut cause: &(dyn Error + 'static) = error;
    loop {
        if cause.is::<kube::client::AuthError>() {
            return "its credentials can't be obtained; try a kubectl command to see why".into();
        }
        if let Some(error) = cause.downcast_ref() {
            return describe_kubeconfig(error);
        }
        match cause.source() {
            Some(source) => cause = source,
            None => return cause.to_string(),
        }
    }
}

fn describe_kubeconfig(error: &KubeconfigError) -> String {
    use KubeconfigError::*;
    match error {
        ReadConfig(error, path) => format!("{path:?}: {error}"),
        Parse(_) => "it is not valid; `kubectl config view` shows where".into(),
        LoadContext(name) => format!("it has no context {name:?}"),
        LoadCertificateAuthority(_) | ParseCertificates(_) => {
            "its certificate authority can't be read".into()
        }
        LoadClientCertificate(_) | LoadClientKey(_) => {
            "its client certificate or key can't be read".into()
        }
        _ => error.to_string(),
    }
}
