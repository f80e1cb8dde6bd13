//! A small blocking HTTP and HTTPS client.

use std::time::Duration;

use anyhow::{Context, Result};
use kube::client::Body;
use kube::{Client, Config};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use crate::Authority;
use crate::runtime::{RUNTIME, run};

const TIMEOUT: Duration = Duration::from_secs(60);

pub fn get(url: impl Into<String>) -> Result<Response> {
    Request::new("GET", url).send()
}

/// One request, on a connection of its own.
#[must_use]
pub struct Request {
    head: http::request::Builder,
    url: String,
    body: Vec<u8>,
    authority: Option<String>,
}

impl Request {
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        Self {
            head: http::Request::builder().method(method),
            url: url.into(),
            body: Vec::new(),
            authority: None,
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.head = self.head.header(name, value);
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json")
            .body(body.to_string())
    }

    /// Verifies the server against this authority. Without one, any certificate is accepted.
    pub fn trust(mut self, authority_pem: impl Into<String>) -> Self {
        self.authority = Some(authority_pem.into());
        self
    }

    pub fn send(self) -> Result<Response> {
        let url: http::Uri = self.url.parse()?;
        let scheme = url.scheme_str().context("the URL has no scheme")?;
        let host = url.authority().context("the URL has no host")?;
        let mut config = Config::new(format!("{scheme}://{host}").parse()?);
        config.accept_invalid_certs = self.authority.is_none();
        let client = client(
            config,
            &self.authority.unwrap_or_else(|| Authority::shared().pem()),
        )?;
        let path = url.path_and_query().map_or("/", |path| path.as_str());
        send(&client, self.head.uri(path).body(self.body)?)
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub body: String,
}

impl Response {
    pub fn success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.body) {
            Ok(value) => value,
            Err(error) => panic!("the body is not JSON ({error}): {self:?}"),
        }
    }
}

/// kube's client is a general HTTP client as well, and is compiled anyway.
pub(crate) fn client(mut config: Config, authority_pem: &str) -> Result<Client> {
    let authority = CertificateDer::from_pem_slice(authority_pem.as_bytes())?;
    config.root_cert = Some(vec![authority.to_vec()]);
    config.default_retry = false;
    let _runtime = RUNTIME.enter();
    Ok(Client::try_from(config)?)
}

pub(crate) fn send(client: &Client, request: http::Request<Vec<u8>>) -> Result<Response> {
    let client = client.clone();
    let exchange = async move {
        let response = client.send(request.map(Body::from)).await?;
        let status = response.status().as_u16();
        let body = response.into_body().collect_bytes().await?;
        Ok(Response {
            status,
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    };
    run(async {
        tokio::time::timeout(TIMEOUT, exchange)
            .await
            .context("no answer")?
    })
}
