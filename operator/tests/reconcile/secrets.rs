//! When a Secret restarts the pods, and when it must not.

use serde_json::json;
use testbed::{condition, eventually};

use crate::stage::{Stage, certificate, grant_rights, login, memcached, sasl, secret, tls};

#[test]
fn a_changed_secret_rolls_the_pods_and_its_metadata_does_not() {
    let stage = Stage::new("rotation");
    stage.create(&login("one"));
    stage.create(&certificate());
    stage.run(json!({"security": {"sasl": sasl(), "tls": tls()}}));
    for rotated in [login("two"), certificate()] {
        let before = stage.pods();
        stage.replace(&rotated);
        eventually("new pods", || stage.pods().is_disjoint(&before));
    }
    let hash = stage.secret_hash();
    stage.patch(
        "Secret",
        "login",
        &json!({"metadata": {"annotations": {"seen": "yes"}}}),
    );
    stage.reconcile_again();
    assert_eq!(stage.secret_hash(), hash);
}

#[test]
fn a_missing_or_unusable_secret_leaves_healthy_pods_running() {
    let mut stage = Stage::new("missing");
    stage.create(&login("one"));
    stage.run(json!({"security": {"sasl": sasl()}}));
    let (hash, pods) = (stage.secret_hash(), stage.pods());

    stage.delete("Secret", "login");
    let cache = stage.degraded("SecretNotFound");
    assert_eq!(
        condition(&cache, "Degraded")["message"],
        "Secret not found: login"
    );
    assert_eq!(condition(&cache, "Ready")["status"], "True");
    eventually("one warning", || stage.notes("SecretNotFound").len() == 1);
    stage.operator.restart();
    stage.reconcile_again();

    stage.create(&secret("login", json!({"password": "app:two\n"})));
    stage.problems(&["SecretKeyMissing"]);
    stage.replace(&secret("login", json!({"password-file": "no colon\n"})));
    stage.problems(&["SecretInvalid"]);
    stage.replace(&login("one"));
    stage.problems(&[]);
    assert_eq!((stage.secret_hash(), stage.pods()), (hash, pods));
    eventually("the last warning", || {
        stage.notes("SecretInvalid").len() == 1
    });
    assert_eq!(
        stage.notes("SecretNotFound").len(),
        1,
        "the restart repeated the warning"
    );
}

#[test]
fn a_cache_starts_when_its_secret_arrives() {
    let stage = Stage::new("late");
    stage.create(&memcached("cache", json!({"security": {"sasl": sasl()}})));
    stage.degraded("SecretNotFound");
    stage.create(&login("one"));
    stage.degraded("NotDegraded");
    assert!(stage.secret_hash().is_string());
}

#[test]
fn an_unreadable_secret_is_not_a_missing_one() {
    let stage = Stage::new("unreadable");
    stage.create(&login("one"));
    stage.run(json!({"security": {"sasl": sasl()}}));
    let hash = stage.secret_hash();

    stage.revoke("get", "secrets");
    stage.unavailable(&["get", "secrets"]);
    stage.replace(&login("two"));
    eventually("a failed reconcile", || {
        stage.metric("reconcile_total", r#"result="error""#)
    });
    stage.change(json!({"replicas": 2}));
    let cache = stage.ready();
    assert_eq!(condition(&cache, "Degraded")["reason"], "NotDegraded");
    assert_eq!(cache["status"].get("problems"), None);
    assert_eq!(stage.secret_hash(), hash);

    grant_rights(&stage);
    eventually("the rotation", || stage.secret_hash() != hash);
}
