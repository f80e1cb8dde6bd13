//! Nothing from a Secret or a kubeconfig shows anywhere, at the most verbose level.

use std::fs;

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use testbed::{eventually, http};

use crate::support::*;

const MARKER: &str = "hunter2-marker";
const VERBOSE: [&str; 3] = [
    "--zap-log-level=127",
    "--metrics-bind-address=127.0.0.1:0",
    "--metrics-secure=false",
];

#[track_caller]
fn assert_absent(secrets: &[&str], place: &str, text: &str) {
    for secret in secrets {
        let forms = [
            (*secret).to_owned(),
            json!(ByteString(secret.as_bytes().into()))
                .as_str()
                .unwrap()
                .trim_end_matches('=')
                .to_owned(),
            format!("{:?}", secret.as_bytes())
                .trim_matches(['[', ']'])
                .to_owned(),
        ];
        for form in forms {
            assert!(!text.contains(&form), "{form} is in {place}:\n{text}");
        }
    }
}

#[test]
fn secrets_show_in_no_log_event_status_or_metric() {
    let tenant = Tenant::new("secrets");
    let operator = tenant
        .operator()
        .args(VERBOSE)
        .env("RUST_LOG", "trace")
        .start();
    let secret = |name, data| {
        let metadata = json!({"name": name, "annotations": {"note": MARKER}});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
    };
    // kubectl repeats the data in an annotation. Unusable values are the ones that get reported.
    tenant.api.apply(secret(
        "users",
        json!({"password-file": format!("{MARKER}:{MARKER}\n")}),
    ));
    tenant.api.apply(secret(
        "broken",
        json!({"password-file": MARKER, "tls.crt": MARKER, "tls.key": MARKER}),
    ));
    let sasl = |name| json!({"enabled": true, "credentialsSecretRef": {"name": name}});
    let tls = json!({"enabled": true, "certificateSecretRef": {"name": "broken"}});
    tenant
        .api
        .create(&cache("good", json!({"security": {"sasl": sasl("users")}})));
    tenant.api.create(&cache(
        "bad",
        json!({"security": {"sasl": sasl("broken"), "tls": tls}}),
    ));
    tenant.api.wait_for("Memcached", "bad", |cache| {
        cache["status"]["problems"][0].is_object()
    });

    let before = tenant.api.wait_for("Deployment", "good", |_| true);
    tenant.api.apply(secret(
        "users",
        json!({"password-file": format!("other:{MARKER}\n")}),
    ));
    tenant.api.wait_for("Deployment", "good", |after| {
        after["spec"] != before["spec"]
    });
    eventually("events", || !tenant.api.events("bad").is_empty());

    let secrets = [MARKER, tenant.kubeconfig.token()];
    for kind in ["Event", "Memcached", "Deployment"] {
        assert_absent(
            &secrets,
            kind,
            &Value::from(tenant.api.list(kind, "")).to_string(),
        );
    }
    let metrics = http::get(format!("http://{}/metrics", operator.metrics_address())).unwrap();
    assert_absent(&secrets, "the metrics", &metrics.body);
    assert!(operator.logs().contains(r#""name":"good""#));
    assert_absent(&secrets, "the log", &operator.logs());
}

#[test]
fn a_broken_kubeconfig_is_never_quoted() {
    let path = file("kubeconfig", "");
    let operator = detached()
        .args(VERBOSE)
        .args(["--kubeconfig".as_ref(), path.as_os_str()])
        .start();
    let working: Value =
        serde_json::from_slice(&fs::read(CLUSTER.admin().path()).unwrap()).unwrap();
    let with = |pointer: &str, value| {
        let mut config = working.clone();
        *config.pointer_mut(pointer).unwrap() = value;
        config.to_string()
    };
    let plugin = |script: String| {
        let api_version = "client.authentication.k8s.io/v1";
        json!({"exec": {"apiVersion": api_version, "command": "sh", "args": ["-c", script]}})
    };
    let server = format!(
        "https://me:{MARKER}@127.0.0.1:{}/{MARKER}",
        testbed::free_port()
    );
    let (user, cluster) = ("/users/0/user", "/clusters/0/cluster");
    for (text, reason) in [
        (
            format!("users:\n- user:\n    token: [{MARKER}\n"),
            "not valid YAML",
        ),
        (
            with("/current-context", json!(MARKER)),
            "current context does not exist",
        ),
        (with("/users", json!(MARKER)), "not valid YAML"),
        (
            with(&format!("{cluster}/server"), json!(server)),
            "connection refused",
        ),
        (
            with(
                &format!("{cluster}/certificate-authority-data"),
                json!(MARKER),
            ),
            "certificate authority",
        ),
        (with(user, json!({"token": MARKER})), "unauthorized"),
        (
            with(
                user,
                plugin(format!("echo {MARKER}; echo {MARKER} >&2; exit 3")),
            ),
            "plugin failed",
        ),
        (
            with(user, plugin(format!("echo {MARKER}"))),
            "credentials are not usable",
        ),
        (
            with(
                user,
                json!({"client-certificate-data": MARKER, "client-key-data": MARKER}),
            ),
            "certificate",
        ),
    ] {
        fs::write(&path, text).unwrap();
        operator.await_outage(&[reason]);
    }
    assert_absent(
        &[MARKER, CLUSTER.admin().token()],
        "the log",
        &operator.logs(),
    );
}
