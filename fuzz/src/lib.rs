//! What must hold for every resource, whichever of its fields is fuzzed.

use memwarden_core::{Cache, Child, ChildKind, GROUP, Settings, VERSION, admit};
use serde_json::{Value, json};

/// Admits a resource, and returns it with its defaults if it is allowed.
pub fn admitted(kind: &str, spec: Value) -> Option<Value> {
    let settings = Settings::default();
    let mut object = json!({
        "apiVersion": format!("{GROUP}/{VERSION}"),
        "kind": kind,
        "metadata": {"name": "cache"},
    });
    object["spec"] = spec;
    let verdict = admit(&mut object, None, &settings);
    for finding in &verdict.findings {
        assert!(
            !finding.message.contains(char::is_control),
            "{:?}",
            finding.message
        );
        assert!(
            !finding.help.contains(char::is_control),
            "{:?}",
            finding.help
        );
    }

    let old = object.clone();
    let update = admit(&mut object, Some(&old), &settings);
    assert!(
        update.allowed() && !update.defaulted,
        "an update that changes nothing must pass"
    );
    verdict.allowed().then_some(object)
}

/// The memcached container of a cache, if the cache is allowed. Then no child may be blocked.
pub fn container(spec: Value) -> Option<Value> {
    let cache = Cache::new(&admitted("Memcached", spec)?, &Settings::default());
    for &kind in ChildKind::ALL {
        assert!(
            !matches!(cache.child(kind, None), Child::Blocked),
            "{kind:?} is blocked"
        );
    }
    let Child::Wanted(deployment) = cache.child(ChildKind::Deployment, None) else {
        panic!("a cache has a Deployment");
    };
    Some(deployment["spec"]["template"]["spec"]["containers"][0].clone())
}
