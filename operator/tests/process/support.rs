use std::{fs, path::PathBuf, sync::LazyLock};

use serde_json::{Value, json};
use testbed::{
    Api, Authority, Chart, Cluster, Kubeconfig, Operator, OperatorBuilder, eventually, free_port,
    http::{self, Response},
    scratch_dir,
};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_memwarden-operator");
pub(crate) const MUTATE: &str = "/mutate-memcached-c5c3-io-v1beta1-memcached";
pub(crate) const VALIDATE: &str = "/validate-memcached-c5c3-io-v1beta1-memcached";
pub(crate) const LEASE: &str = "d4f3c8a2.c5c3.io";
pub(crate) const TOO_LITTLE_MEMORY: &str = "spec.resources.limits.memory: Invalid value: \"64Mi\": \
    memory limit must be at least 96Mi (maxMemoryMB=64Mi + 32Mi overhead)";

/// For the tests that change nothing outside a namespace of their own.
pub(crate) static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster::builder().start());

/// A namespace of the shared cluster, with the chart's RBAC for an operator confined to it.
pub(crate) struct Tenant {
    pub(crate) api: Api,
    pub(crate) kubeconfig: Kubeconfig,
    chart: Chart,
}

impl Tenant {
    pub(crate) fn new(prefix: &str) -> Self {
        Self::with_values(prefix, json!({}))
    }

    pub(crate) fn with_values(prefix: &str, values: Value) -> Self {
        let api = CLUSTER.namespace(prefix);
        let name = api.name();
        let confined = json!({"fullnameOverride": name, "watchNamespaces": [name]});
        let chart = Chart::new().namespace(name).values(confined).values(values);
        Self {
            kubeconfig: CLUSTER.install_rbac(&chart),
            api,
            chart,
        }
    }

    pub(crate) fn operator(&self) -> OperatorBuilder {
        operator(&self.kubeconfig).args(["--watch-namespaces", self.api.name()])
    }

    /// Takes one verb on one resource out of the chart's Role `manager` or `leader-election`.
    pub(crate) fn revoke(&self, role: &str, verb: &str, resource: &str) {
        let name = format!("{}-{role}", self.api.name());
        self.api
            .replace(&without(self.api.get("Role", &name), verb, resource));
    }

    pub(crate) fn restore_rights(&self) {
        CLUSTER.install_rbac(&self.chart);
    }
}

/// The role, less one verb on one resource, or with `*` less all.
pub(crate) fn without(mut role: Value, verb: &str, resource: &str) -> Value {
    let mut rules = Vec::new();
    for rule in role["rules"].as_array().unwrap() {
        for each in rule["resources"].as_array().unwrap() {
            let mut rule = rule.clone();
            rule["resources"] = json!([each]);
            let verbs = rule["verbs"].as_array_mut().unwrap();
            verbs.retain(|granted| (granted != verb && verb != "*") || each != resource);
            if !verbs.is_empty() {
                rules.push(rule);
            }
        }
    }
    role["rules"] = rules.into();
    role
}

pub(crate) fn operator(kubeconfig: &Kubeconfig) -> OperatorBuilder {
    Operator::builder(PROGRAM, kubeconfig)
        .webhooks()
        .args(["--max-retry-backoff=1s"])
}

/// An operator whose API server refuses connections.
pub(crate) fn detached() -> OperatorBuilder {
    let server = format!("https://127.0.0.1:{}", free_port());
    operator(&CLUSTER.admin().with_server(&server))
}

pub(crate) fn file(name: &str, text: &str) -> PathBuf {
    let path = scratch_dir().join(name);
    fs::write(&path, text).unwrap();
    path
}

pub(crate) fn cache(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": name},
        "spec": spec,
    })
}

pub(crate) fn starved_cache() -> Value {
    cache(
        "starved",
        json!({"resources": {"limits": {"memory": "64Mi"}}}),
    )
}

/// Shows that some operator is at work in this namespace.
#[track_caller]
pub(crate) fn assert_reconciles(api: &Api, name: &str) {
    api.create(&cache(name, json!({})));
    api.wait_for("Deployment", name, |_| true);
}

pub(crate) trait OperatorExt {
    fn post(&self, path: &str, body: impl Into<Vec<u8>>) -> Response;
    /// The `response` to an AdmissionReview.
    fn review(&self, path: &str, object: &Value, old: &Value) -> Value;
    /// Waits for a 503 whose reason has all of `words`, while every server keeps answering.
    fn await_outage(&self, words: &[&str]) -> Value;
    /// Waits for a 200 without warnings, while every server keeps answering.
    fn await_ok(&self);
    fn await_warning(&self, topic: &str) -> String;
    /// The value of one of the probe port's metrics.
    fn metric(&self, name: &str) -> u64;
    /// The log's entries with this message.
    fn logged(&self, message: &str) -> Vec<Value>;
    fn metrics_address(&self) -> String;
}

impl OperatorExt for Operator {
    fn post(&self, path: &str, body: impl Into<Vec<u8>>) -> Response {
        http::Request::new("POST", self.webhook_url(path))
            .header("content-type", "application/json")
            .body(body)
            .trust(Authority::shared().pem())
            .send()
            .expect("the webhook server answers")
    }

    fn review(&self, path: &str, object: &Value, old: &Value) -> Value {
        let review = json!({
            "apiVersion": "admission.k8s.io/v1",
            "kind": "AdmissionReview",
            "request": {"uid": "the-uid", "object": object, "oldObject": old},
        });
        let mut answer = self.post(path, review.to_string()).json();
        assert_eq!(answer["response"]["uid"], "the-uid", "{answer}");
        answer["response"].take()
    }

    #[track_caller]
    fn await_outage(&self, words: &[&str]) -> Value {
        let report = await_report(self, &format!("an outage with {words:?}"), 503, |report| {
            words
                .iter()
                .all(|word| report["reason"].as_str().unwrap().contains(word))
        });
        assert_eq!(report["status"], "unavailable");
        report
    }

    #[track_caller]
    fn await_ok(&self) {
        await_report(self, "the operator to work", 200, |report| {
            *report == json!({"status": "ok"})
        });
    }

    #[track_caller]
    fn await_warning(&self, topic: &str) -> String {
        eventually(topic, || {
            let answer = self.probe("/operator");
            answer.json()["warnings"][topic]
                .as_str()
                .map(str::to_owned)
                .ok_or(answer)
        })
    }

    fn metric(&self, name: &str) -> u64 {
        let (page, prefix) = (self.metrics(), format!("memcached_operator_{name} "));
        let value = page
            .lines()
            .find_map(|line| line.strip_prefix(&prefix)?.parse().ok());
        value.unwrap_or_else(|| panic!("no {name} in:\n{page}"))
    }

    fn logged(&self, message: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str::<Value>(line).expect("each line is JSON");
        let logs = self.logs();
        let lines = logs
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'));
        lines
            .map(parse)
            .filter(|entry| entry["msg"] == message)
            .collect()
    }

    fn metrics_address(&self) -> String {
        let entries = self.logged("listening");
        let entry = entries.iter().rfind(|entry| entry["server"] == "metrics");
        entry.expect("the metrics server listens")["address"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

#[track_caller]
fn await_report(
    operator: &Operator,
    what: &str,
    code: u16,
    wanted: impl Fn(&Value) -> bool,
) -> Value {
    eventually(what, || {
        assert_eq!(operator.probe("/healthz").status, 200);
        assert_eq!(operator.probe("/readyz").status, 200);
        assert_eq!(
            operator.review(VALIDATE, &starved_cache(), &Value::Null)["allowed"],
            false
        );
        let answer = operator.probe("/operator");
        if answer.status == code && wanted(&answer.json()) {
            Ok(answer.json())
        } else {
            Err(answer)
        }
    })
}
