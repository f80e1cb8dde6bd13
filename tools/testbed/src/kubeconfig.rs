use std::path::{Path, PathBuf};

use serde_json::json;

use crate::process::scratch_file;
use crate::{Authority, Proxy, http};

/// A kubeconfig file for one user of a cluster.
#[derive(Clone)]
pub struct Kubeconfig {
    path: PathBuf,
    server: String,
    user: String,
    token: String,
    namespace: String,
}

impl Kubeconfig {
    pub(crate) fn new(server: &str, user: &str, token: &str, namespace: &str) -> Self {
        let cluster =
            json!({"server": server, "certificate-authority-data": Authority::shared().bundle()});
        let context = json!({"cluster": "testbed", "user": user, "namespace": namespace});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "testbed", "context": context}],
            "current-context": "testbed",
        });
        Self {
            path: scratch_file("kubeconfig", format!("{config:#}\n")),
            server: server.to_owned(),
            user: user.to_owned(),
            token: token.to_owned(),
            namespace: namespace.to_owned(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name under which RBAC and the audit log know this user.
    pub fn user(&self) -> &str {
        &self.user
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The same user, reaching the API server through a proxy.
    pub fn via(&self, proxy: &Proxy) -> Self {
        self.with_server(&format!("https://{}", proxy.address()))
    }

    pub fn with_server(&self, url: &str) -> Self {
        Self::new(url, &self.user, &self.token, &self.namespace)
    }

    pub fn with_namespace(&self, namespace: &str) -> Self {
        Self::new(&self.server, &self.user, &self.token, namespace)
    }

    pub(crate) fn client(&self) -> kube::Client {
        let mut config = kube::Config::new(self.server.parse().expect("a valid server URL"));
        config.auth_info.token = Some(self.token.clone().into());
        config.default_namespace.clone_from(&self.namespace);
        http::client(config, &Authority::shared().pem()).expect("build a client")
    }
}
