//! The operator's Helm chart.

use std::process::Command;

use serde_json::{Value, json};

use crate::api::{items, text};
use crate::process::scratch_file;
use crate::{Cluster, Kubeconfig, Output, eventually, scratch_dir, tool, workspace, yaml};

const RELEASE: &str = "memwarden";

/// The chart with a namespace and values.
#[derive(Clone)]
#[must_use]
pub struct Chart {
    namespace: String,
    values: Vec<Value>,
}

impl Chart {
    pub fn new() -> Self {
        Self {
            namespace: "memcached-operator-system".to_owned(),
            values: Vec::new(),
        }
    }

    pub fn namespace(mut self, namespace: &str) -> Self {
        namespace.clone_into(&mut self.namespace);
        self
    }

    /// Adds values, which win over earlier ones.
    pub fn values(mut self, values: Value) -> Self {
        self.values.push(values);
        self
    }

    /// The objects that `helm template` prints.
    #[track_caller]
    pub fn template(&self) -> Vec<Value> {
        yaml(&self.try_template().assert_success().stdout)
    }

    pub fn try_template(&self) -> Output {
        Output::of(&mut self.command(&["template"]))
    }

    /// Runs `helm install`, `upgrade`, `uninstall` or the like for the release `memwarden`.
    pub fn helm(&self, kubeconfig: &Kubeconfig, args: &[&str]) -> Output {
        Output::of(self.command(args).env("KUBECONFIG", kubeconfig.path()))
    }

    fn command(&self, args: &[&str]) -> Command {
        let home = scratch_dir();
        let mut command = Command::new(tool("helm"));
        // Without the developer's own kubeconfig, plugins and repositories.
        command.env_clear().env("HOME", home).args(args);
        command.args([RELEASE, "--namespace", &self.namespace]);
        if matches!(args.first(), Some(&("template" | "install" | "upgrade"))) {
            command.arg(workspace().join("chart"));
            for values in &self.values {
                command
                    .arg("--values")
                    .arg(scratch_file("values.json", values.to_string()));
            }
        }
        command
    }
}

impl Default for Chart {
    fn default() -> Self {
        Self::new()
    }
}

impl Cluster {
    /// Creates or repairs the chart's RBAC, and returns the chart's ServiceAccount.
    pub fn install_rbac(&self, chart: &Chart) -> Kubeconfig {
        let objects = chart
            .clone()
            .values(json!({"crds": {"install": false}}))
            .template();
        let of_kind = |kinds: &'static [&str]| {
            objects
                .iter()
                .filter(move |object| kinds.contains(&text(&object["kind"])))
        };
        let deployment = of_kind(&["Deployment"])
            .next()
            .expect("the chart has a Deployment");
        let account = text(&deployment["spec"]["template"]["spec"]["serviceAccountName"]);
        let kubeconfig = self.service_account(&chart.namespace, account);

        let roles = || of_kind(&["Role", "ClusterRole"]);
        let bindings = || of_kind(&["RoleBinding", "ClusterRoleBinding"]);
        for object in roles().chain(bindings()) {
            if let Some(namespace) = object["metadata"]["namespace"].as_str() {
                self.within(namespace);
            }
            self.upsert(object);
        }
        // The authorizer reads from a cache, which lags a little.
        for binding in bindings() {
            let bound = |role: &&Value| {
                role["kind"] == binding["roleRef"]["kind"]
                    && role["metadata"]["name"] == binding["roleRef"]["name"]
            };
            if let Some(rule) = roles()
                .find(bound)
                .and_then(|role| items(&role["rules"]).first())
            {
                let namespace = &binding["metadata"]["namespace"];
                eventually("RBAC to take effect", || {
                    self.allows(&kubeconfig, namespace, rule)
                });
            }
        }
        kubeconfig
    }

    fn allows(&self, user: &Kubeconfig, namespace: &Value, rule: &Value) -> bool {
        let review = self.create(&json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {"user": user.user(), "resourceAttributes": {
                "namespace": namespace,
                "group": rule["apiGroups"][0],
                "resource": rule["resources"][0],
                "name": rule["resourceNames"][0],
                "verb": rule["verbs"][0],
            }},
        }));
        review["status"]["allowed"] == true
    }
}
