//! Children. A change to a pod template in these snapshots restarts users' caches when they upgrade.

use memwarden_core::{Cache, Child, ChildKind, Settings, document};
use serde_json::{Value, json};

use crate::common::{assert_generated, files, yaml};

fn child(spec: &str, kind: ChildKind) -> Value {
    let cache = Cache::new(
        &json!({"metadata": {"name": "cache"}, "spec": yaml(spec)}),
        &Settings::default(),
    );
    match cache.child(kind, None) {
        Child::Wanted(child) => child,
        other => panic!("{spec}: {other:?}"),
    }
}

#[test]
fn children_match_their_snapshots() {
    for (name, object) in files("tests/render") {
        let cache = Cache::new(&object, &Settings::default());
        assert_eq!(cache.errors().count(), 0, "{:#?}", cache.findings());
        let hash = (!cache.secrets().is_empty()).then_some("0123abcd");
        let wanted = |&kind| match cache.child(kind, hash) {
            Child::Wanted(child) => Some(child),
            _ => None,
        };
        let children: Vec<_> = ChildKind::ALL.iter().filter_map(wanted).collect();
        assert_generated(
            &format!("tests/render/children/{name}"),
            &document::to_yaml_stream(&children),
        );
    }
}

#[test]
fn the_version_label_is_left_out_unless_the_tag_can_be_one() {
    let long = format!("memcached:{}", "1".repeat(64));
    for (image, label) in [
        ("a.example:5000/memcached:1.6", json!("1.6")),
        ("a.example:5000/memcached", json!(null)),
        (&long, json!(null)),
    ] {
        let deployment = child(&format!("image: '{image}'"), ChildKind::Deployment);
        for metadata in [
            &deployment["metadata"],
            &deployment["spec"]["template"]["metadata"],
        ] {
            assert_eq!(
                metadata["labels"]["app.kubernetes.io/version"], label,
                "{image}"
            );
        }
    }
}

#[test]
fn listeners_follow_the_tls_settings() {
    for (tls, rest, tail) in [
        ("", "", "-l *:11211,*:11212"),
        ("allowPlaintext: true", "", "-l notls:*:11211,*:11212"),
        (
            "",
            "monitoring: {enabled: true}",
            "-l *:11211,*:11212,notls:127.0.0.1:11213",
        ),
        (
            "",
            "memcached: {extraArgs: [--listen=0.0.0.0]}",
            "ssl_key=/etc/memcached/tls/tls.key --listen=0.0.0.0",
        ),
        (
            "",
            "monitoring: {enabled: true}\nmemcached: {extraArgs: ['-vl*']}",
            "tls.key -l notls:127.0.0.1:11213 -vl*",
        ),
    ] {
        let spec = format!(
            "security: {{tls: {{enabled: true, certificateSecretRef: {{name: a}}, {tls}}}}}\n{rest}"
        );
        let arguments = child(&spec, ChildKind::Deployment)["spec"]["template"]["spec"]["containers"][0]["args"].take();
        let line = serde_json::from_value::<Vec<String>>(arguments)
            .unwrap()
            .join(" ");
        assert!(line.ends_with(tail), "{line}");
    }
}
