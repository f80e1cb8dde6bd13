//! Secrets that are missing, incomplete or unusable.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use testbed::{Authority, Identity, Output, scratch_dir, tool, yaml};

use crate::{BED, Case, assert_has};

fn store(case: &Case, data: Value) {
    case.api
        .patch("Secret", "keys", &json!({"stringData": data}));
}

fn create_empty(case: &Case) {
    case.api
        .create(&yaml("{apiVersion: v1, kind: Secret, metadata: {name: keys}}")[0]);
}

#[test]
fn a_password_file_from_missing_to_right() {
    let case = Case::new("sasl");
    case.create("security: {sasl: {enabled: true, credentialsSecretRef: {name: keys}}}");
    assert_has(
        &case.sees("SecretNotFound", "Secret keys").fix,
        "--from-file=password-file",
    );
    create_empty(&case);
    let fix = case.sees("SecretKeyMissing", "lacks password-file").fix;
    let folder = scratch_dir();
    fs::write(folder.join("password-file"), "app:hunter2\nhunter3\n").unwrap();
    let mut shell = Command::new("/bin/sh");
    shell
        .current_dir(folder)
        .args(["-c", fix.split_once(": ").unwrap().1]);
    shell
        .env("PATH", tool("kubectl").parent().unwrap())
        .env("HOME", scratch_dir());
    Output::of(shell.env("KUBECONFIG", BED.cluster.admin().path())).assert_success();
    case.sees("SecretInvalid", "line 2");
    let published = json!([case.api.get("Memcached", "cache"), case.api.events("cache")]);
    assert!(!published.to_string().contains("hunter"));
    store(&case, json!({"password-file": "app:hunter2\n"}));
    case.recovers_from(&["SecretNotFound", "SecretKeyMissing", "SecretInvalid"]);
}

#[test]
fn certificates_from_missing_to_right() {
    let case = Case::new("tls");
    let authority = Authority::new();
    let pair = |identity: Identity| json!({"tls.crt": identity.cert, "tls.key": identity.key});
    create_empty(&case);
    case.create("security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: keys}}}");
    case.sees("SecretKeyMissing", "lacks tls.crt, tls.key and ca.crt");
    store(&case, pair(authority.issue(&["cache"])));
    case.sees("SecretKeyMissing", "lacks ca.crt,");
    store(&case, json!({"ca.crt": "none"}));
    case.sees("SecretInvalid", "ca.crt holds no certificate");
    store(
        &case,
        json!({"ca.crt": authority.pem(), "tls.key": authority.issue(&["other"]).key}),
    );
    case.sees("SecretInvalid", "tls.key doesn't match");
    store(&case, pair(authority.issue_expired(&["cache"])));
    case.sees("SecretInvalid", "tls.crt expired on 2020-01-01");
    store(&case, pair(authority.issue(&["cache"])));
    case.recovers_from(&["SecretKeyMissing", "SecretInvalid"]);
}
