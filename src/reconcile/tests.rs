use k8s_openapi::ByteString;
use serde_json::json;

use super::*;
use crate::ChildKind::{
    Deployment, HorizontalPodAutoscaler, NetworkPolicy, PodDisruptionBudget, Service,
    ServiceMonitor,
};
use crate::Settings;

const HASH: &str = "/spec/template/metadata/annotations/memcached.c5c3.io~1secret-hash";

/// A resource, with the Secrets and the children that a plan is told about.
struct World {
    resource: Value,
    secrets: Secrets,
    live: Vec<(ChildKind, Value)>,
    now: Timestamp,
}

impl World {
    fn new(spec: Value) -> Self {
        let resource = json!({
            "apiVersion": "memcached.c5c3.io/v1beta1",
            "kind": "Memcached",
            "metadata": {"name": "cache", "namespace": "shop", "uid": "1", "generation": 1},
            "spec": spec,
        });
        Self {
            resource,
            secrets: Secrets::default(),
            live: Vec::new(),
            now: Timestamp::UNIX_EPOCH,
        }
    }

    fn plan<T>(&self, ask: impl FnOnce(&Plan) -> T) -> T {
        let cache = Cache::new(&self.resource, &Settings::default());
        let mut plan = Plan::new(&self.resource, &cache, &self.secrets, self.now);
        for (kind, object) in &self.live {
            plan.observe(*kind, Some(object.clone()));
        }
        ask(&plan)
    }

    fn step(&self, kind: ChildKind) -> Step {
        self.plan(|plan| plan.step(kind))
    }

    /// Creates a child, with the API server's defaults, and returns it for a test to change.
    fn create(&mut self, kind: ChildKind) -> &mut Value {
        let Step::Create(mut child) = self.step(kind) else {
            panic!("{kind:?} isn't to be created")
        };
        child["spec"] = defaults::as_stored(kind, &child["spec"]);
        child["metadata"]["resourceVersion"] = json!("7");
        &mut self.live.push_mut((kind, child)).1
    }

    fn update(&self, kind: ChildKind) -> Value {
        match self.step(kind) {
            Step::Update(child) => child,
            other => panic!("{kind:?} isn't to be updated: {other:?}"),
        }
    }

    fn status(&self) -> Option<Value> {
        self.plan(|plan| plan.status(&[], &[]))
    }
}

type Pairs<'a> = &'a [(&'a str, &'a str)];

fn secrets(read: &[(&str, Option<Pairs>)]) -> Secrets {
    let data = |pairs: Pairs| {
        pairs
            .iter()
            .map(|(key, value)| (key.to_string(), ByteString(value.as_bytes().to_vec())))
            .collect()
    };
    Secrets::new(
        &read
            .iter()
            .map(|(name, pairs)| (name.to_string(), pairs.map(data)))
            .collect(),
    )
}

fn with_login() -> Value {
    json!({"security": {"sasl": {"enabled": true, "credentialsSecretRef": {"name": "login"}}}})
}

fn autoscaled() -> Value {
    json!({
        "autoscaling": {"enabled": true, "maxReplicas": 9},
        "resources": {"requests": {"cpu": "1"}},
    })
}

fn login(file: &str) -> Secrets {
    secrets(&[("login", Some(&[("password-file", file)]))])
}

#[test]
fn only_what_the_resource_controls_is_touched() {
    let budget = json!({
        "replicas": 2,
        "highAvailability": {"podDisruptionBudget": {"enabled": true, "maxUnavailable": 1}},
    });
    for (owners, if_wanted, if_unwanted) in [
        (
            json!([{"uid": "1", "controller": true}]),
            Step::Keep,
            Step::Delete,
        ),
        (json!([{"uid": "1"}]), Step::Clash, Step::Skip),
        (
            json!([{"uid": "2", "name": "cache", "controller": true}]),
            Step::Clash,
            Step::Skip,
        ),
        (Value::Null, Step::Clash, Step::Skip),
    ] {
        let mut world = World::new(budget.clone());
        world.create(PodDisruptionBudget)["metadata"]["ownerReferences"] = owners.clone();
        assert_eq!(world.step(PodDisruptionBudget), if_wanted, "{owners}");
        world.resource["spec"] = json!({});
        assert_eq!(world.step(PodDisruptionBudget), if_unwanted, "{owners}");
    }
}

#[test]
fn a_key_goes_only_if_we_or_the_go_operator_wrote_it() {
    let wrote_key = json!({"f:annotations": {"f:old": {}}});
    let wrote_all =
        json!({"f:annotations": {"f:old": {}}, "f:labels": {"f:app.kubernetes.io/managed-by": {}}});
    for (manager, fields, goes) in [
        (FIELD_MANAGER, &wrote_key, true),
        ("manager", &wrote_all, true),
        ("manager", &wrote_key, false),
        ("kubectl-annotate", &wrote_all, false),
    ] {
        let mut world = World::new(json!({}));
        let service = world.create(Service);
        service["metadata"]["annotations"] = json!({"old": "x"});
        service["metadata"]["managedFields"] =
            json!([{"manager": manager, "fieldsV1": {"f:metadata": fields}}]);
        trim_child(service);
        if goes {
            assert_eq!(world.update(Service)["metadata"].get("annotations"), None);
        } else {
            assert_eq!(world.step(Service), Step::Keep, "{manager}");
        }
    }
}

#[test]
fn scaling_sends_the_live_template_and_metadata_back_untouched() {
    let mut world = World::new(json!({}));
    let live = world.create(Deployment);
    live["metadata"]["finalizers"] = json!(["backup"]);
    live["spec"]["template"]["spec"]["containers"][0]["securityContext"] = json!({});
    let live = live.clone();
    world.resource["spec"]["replicas"] = json!(3);
    let update = world.update(Deployment);
    assert_eq!(update["spec"]["replicas"], 3);
    assert_eq!(update["spec"]["template"], live["spec"]["template"]);
    assert_eq!(update["metadata"], live["metadata"]);
}

#[test]
fn an_autoscaled_count_is_left_alone_unless_it_is_zero() {
    for (count, expected) in [(4, Some(&json!(4))), (0, None)] {
        let mut world = World::new(json!({"replicas": count}));
        world.create(Deployment);
        world.resource["spec"] = autoscaled();
        assert_eq!(world.update(Deployment)["spec"].get("replicas"), expected);
    }
}

#[test]
fn a_new_cache_waits_for_its_network_policy() {
    let mut world = World::new(json!({"security": {"networkPolicy": {"enabled": true}}}));
    assert_eq!(world.step(Deployment), Step::Skip);
    let owners = world.create(NetworkPolicy)["metadata"]["ownerReferences"].take();
    assert_eq!(
        world.step(Deployment),
        Step::Skip,
        "someone else's policy may admit anyone"
    );
    world.live[0].1["metadata"]["ownerReferences"] = owners;
    assert!(matches!(world.step(Deployment), Step::Create(_)));
}

#[test]
fn a_blocked_child_stays_as_it_is() {
    let mut world = World::new(json!({"monitoring": {"enabled": true, "serviceMonitor": {}}}));
    world.create(ServiceMonitor)["spec"]["jobLabel"] = json!("drift");
    world.resource["spec"]["monitoring"]["serviceMonitor"]["interval"] = json!("soon");
    assert_eq!(world.step(ServiceMonitor), Step::Skip);
}

#[test]
fn the_hash_covers_names_keys_and_values_in_order() {
    let mut world = World::new(with_login());
    world.secrets = secrets(&[
        ("login", Some(&[("password-file", "a:b\n"), ("note", "x")])),
        ("another", Some(&[("k", "v")])),
    ]);
    // printf 'another\0k\0vlogin\0note\0xlogin\0password-file\0a:b\n' | sha256sum
    let expected = "b863e40da878b299ecb5380cf477c1441b123483600c3a54ec3e4f1f815527e9";
    assert_eq!(
        world.create(Deployment).pointer(HASH),
        Some(&json!(expected))
    );

    for without_data in [
        secrets(&[("login", Some(&[]))]),
        secrets(&[("login", None)]),
    ] {
        let mut world = World {
            secrets: without_data,
            ..World::new(with_login())
        };
        assert_eq!(world.create(Deployment).pointer(HASH), None);
    }
}

#[test]
fn only_a_usable_secret_changes_the_hash() {
    let mut world = World {
        secrets: login("app:one\n"),
        ..World::new(with_login())
    };
    let first = world.create(Deployment).pointer(HASH).cloned();
    for (case, secrets) in [
        ("unreadable", secrets(&[])),
        ("missing", secrets(&[("login", None)])),
        (
            "without its key",
            secrets(&[("login", Some(&[("password", "app:two\n")]))]),
        ),
        ("refused by memcached", login("no colon\n")),
    ] {
        world.secrets = secrets;
        assert_eq!(world.step(Deployment), Step::Keep, "{case}");
    }
    world.secrets = login("app:two\n");
    assert!(
        world
            .update(Deployment)
            .pointer(HASH)
            .is_some_and(|hash| Some(hash) != first.as_ref())
    );
    world.resource["spec"] = json!({});
    world.secrets = Secrets::default();
    assert_eq!(world.update(Deployment).pointer(HASH), None);
}

#[test]
fn an_unreadable_secret_neither_starts_a_cache_nor_changes_its_status() {
    let mut world = World::new(with_login());
    assert_eq!(world.step(Deployment), Step::Skip);
    assert_eq!(
        world.status().unwrap()["conditions"][2]["reason"],
        "Degraded"
    );

    world.secrets = secrets(&[("login", None)]);
    world.resource["status"] = world.status().unwrap();
    assert_eq!(
        world.resource["status"]["conditions"][2]["reason"],
        "SecretNotFound"
    );
    world.secrets = secrets(&[]);
    assert_eq!(world.status(), None);
}

#[test]
fn conditions_follow_the_replica_counts() {
    let of = |replicas: i32| json!({"replicas": replicas});
    // The counts are total, updated and ready.
    for (spec, counts, expected) in [
        (
            of(3),
            None,
            "Unavailable Progressing Degraded MemcachedNotReady",
        ),
        (
            of(3),
            Some([0, 0, 0]),
            "Unavailable Progressing Degraded MemcachedNotReady",
        ),
        (
            of(3),
            Some([3, 3, 1]),
            "Available ProgressingComplete Degraded MemcachedNotReady",
        ),
        (
            of(3),
            Some([3, 3, 3]),
            "Available ProgressingComplete NotDegraded MemcachedReady",
        ),
        (
            of(3),
            Some([4, 1, 3]),
            "Available Progressing NotDegraded MemcachedReady",
        ),
        (
            of(3),
            Some([4, 3, 4]),
            "Available Progressing NotDegraded MemcachedReady",
        ),
        (
            of(0),
            Some([0, 0, 0]),
            "Unavailable ProgressingComplete NotDegraded MemcachedNotReady",
        ),
        (
            autoscaled(),
            Some([5, 5, 5]),
            "Available ProgressingComplete NotDegraded MemcachedReady",
        ),
    ] {
        let mut world = World::new(spec.clone());
        world.create(Service);
        if let Some([total, updated, ready]) = counts {
            world.create(Deployment)["status"] =
                json!({"replicas": total, "updatedReplicas": updated, "readyReplicas": ready});
        }
        let status = world.status().unwrap();
        let reasons: Vec<_> = status["conditions"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| it["reason"].as_str())
            .collect();
        assert_eq!(reasons.join(" "), expected, "{spec} {counts:?}");
        let servers = expected
            .ends_with("MemcachedReady")
            .then_some(["cache.shop:11211"]);
        assert_eq!(status["serverList"], json!(servers), "{spec} {counts:?}");
    }
}

#[test]
fn status_keeps_transition_times_and_foreign_conditions() {
    let mut world = World::new(json!({"replicas": 3}));
    world.create(Deployment);
    world.resource["status"] = json!({"conditions": [{"type": "BackedUp", "status": "True"}]});
    world.resource["status"] = world.status().unwrap();
    assert_eq!(
        world.resource["status"]["conditions"][2]["message"],
        "Rollout in progress: 0/3 replicas updated"
    );

    world.now = "2030-01-01T00:00:00.5Z".parse().unwrap();
    assert_eq!(world.status(), None);
    world.live[0].1["status"] = json!({"readyReplicas": 1});
    let conditions = world.status().unwrap()["conditions"].take();
    assert_eq!(conditions[0], json!({"type": "BackedUp", "status": "True"}));
    assert_eq!(conditions[1]["lastTransitionTime"], "2030-01-01T00:00:00Z");
    assert_eq!(conditions[3]["lastTransitionTime"], "1970-01-01T00:00:00Z");
}

#[test]
fn a_typo_keeps_a_running_cache_on_the_server_list() {
    let mut world = World::new(json!({"replicas": 2}));
    world.create(Service);
    world.create(Deployment)["status"] =
        json!({"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2});
    world.resource["spec"] = json!({"replicas": 5, "image": "not an image"});
    let status = world.status().unwrap();
    assert_eq!(status["conditions"][2]["reason"], "InvalidSpec");
    assert_eq!(status["serverList"], json!(["cache.shop:11211"]));
}

#[test]
fn an_autoscaler_never_targets_a_deployment_of_somebody_elses() {
    let mut world = World::new(autoscaled());
    assert_eq!(world.step(HorizontalPodAutoscaler), Step::Skip);
    world.create(Deployment);
    world.create(HorizontalPodAutoscaler);
    world.live[0].1["metadata"]["ownerReferences"] = json!([]);
    assert_eq!(world.step(HorizontalPodAutoscaler), Step::Delete);
}

#[test]
fn a_service_of_somebody_elses_is_not_published() {
    let mut world = World::new(json!({}));
    world.create(Deployment)["status"] =
        json!({"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1});
    world.create(Service)["metadata"]["ownerReferences"] = json!([]);
    assert_eq!(world.status().unwrap()["serverList"], Value::Null);
}

#[test]
fn a_rollout_that_stops_an_old_pod_first_waits_for_its_secret() {
    let hard = json!({"antiAffinityPreset": "hard"});
    let mut world = World::new(json!({"highAvailability": hard}));
    let running = world.create(Deployment)["spec"]["template"].clone();
    world.resource["spec"] = with_login();
    world.resource["spec"]["highAvailability"] = hard;
    world.resource["spec"]["replicas"] = json!(2);

    let waiting = world.update(Deployment);
    assert_eq!(
        (&waiting["spec"]["template"], &waiting["spec"]["replicas"]),
        (&running, &json!(2))
    );
    world.secrets = login("app:secret\n");
    assert_ne!(world.update(Deployment)["spec"]["template"], running);
}

const MAX_UNAVAILABLE: &str = "/spec/strategy/rollingUpdate/maxUnavailable";

/// A cache with `hard` anti-affinity, of whose replicas only so many found a node.
fn kept_apart(replicas: u8, available: u8) -> World {
    let hard = json!({"antiAffinityPreset": "hard"});
    let mut world = World::new(json!({"replicas": replicas, "highAvailability": hard}));
    world.create(Deployment)["status"] =
        json!({"replicas": replicas, "updatedReplicas": replicas, "availableReplicas": available});
    if available < replicas {
        world.resource["status"]["problems"] = json!([{"reason": "AntiAffinityUnsatisfiable"}]);
    }
    world
}

#[test]
fn leaving_hard_anti_affinity_stops_one_running_pod() {
    for (replicas, available, spec, expected) in [
        (3, 3, json!({"replicas": 3, "highAvailability": {}}), 1),
        (4, 3, json!({"replicas": 4, "highAvailability": {}}), 2),
        (3, 3, json!({"replicas": 6}), 4),
        // Scaling down frees a node already.
        (3, 3, json!({"replicas": 2}), 0),
        (5, 3, autoscaled(), 3),
        (2, 0, json!({"replicas": 2}), 2),
        // Without old pods, nothing is in the way.
        (0, 0, json!({"replicas": 2}), 0),
    ] {
        let mut world = kept_apart(replicas, available);
        world.resource["spec"] = spec.clone();
        let update = world.update(Deployment);
        assert_eq!(update.pointer(MAX_UNAVAILABLE).unwrap(), expected, "{spec}");
    }
}

#[test]
fn a_broken_pod_makes_way_in_place_of_a_serving_one() {
    for problems in [
        json!([]),
        json!([{"reason": "AntiAffinityUnsatisfiable"}, {"reason": "ImagePullFailed"}]),
    ] {
        let mut world = kept_apart(2, 1);
        world.resource["status"]["problems"] = problems;
        world.resource["spec"] = json!({"replicas": 2});
        assert_eq!(
            world.update(Deployment).pointer(MAX_UNAVAILABLE).unwrap(),
            1
        );
    }
}

#[test]
fn a_note_that_an_undo_brought_back_loosens_nothing() {
    let mut world = World::new(json!({"replicas": 6}));
    let live = world.create(Deployment);
    live["metadata"]["annotations"][rollout::KEEP_AVAILABLE_ANNOTATION] = json!("0");
    live["status"] = json!({"replicas": 7, "updatedReplicas": 1, "availableReplicas": 6});
    let update = world.update(Deployment);
    assert_eq!(update.pointer(MAX_UNAVAILABLE).unwrap(), 0);
    assert_eq!(update["metadata"].get("annotations"), None);
}

#[test]
fn a_change_that_waits_for_its_secret_is_not_complete() {
    let progress = |world: &World| world.status().unwrap()["conditions"][1]["message"].take();
    let mut world = kept_apart(1, 1);
    world.resource["spec"]["security"] = with_login()["security"].take();
    assert_eq!(progress(&world), "The rollout waits for a usable Secret");

    // Losing the Secret of pods that run withholds nothing.
    world.secrets = login("app:secret\n");
    world.live[0].1["spec"] = defaults::as_stored(Deployment, &world.update(Deployment)["spec"]);
    world.secrets = Secrets::default();
    assert_eq!(progress(&world), "1/1 replicas updated");
}

#[test]
fn the_strategy_returns_once_the_last_hard_pod_is_gone() {
    let mut world = kept_apart(4, 3);
    world.resource["spec"] = json!({"replicas": 4});
    let mut live = world.update(Deployment);
    live["spec"] = defaults::as_stored(Deployment, &live["spec"]);
    live["metadata"]["generation"] = json!(2);
    world.live[0].1 = live;
    let status = |observed, [total, updated, available]: [u8; 3]| json!({"observedGeneration": observed, "replicas": total, "updatedReplicas": updated, "availableReplicas": available});
    for (observed, counts) in [
        (1, [4, 4, 3]),
        (2, [0, 0, 0]),
        (2, [5, 3, 2]),
        (2, [5, 4, 5]),
    ] {
        world.live[0].1["status"] = status(observed, counts);
        assert_eq!(world.step(Deployment), Step::Keep, "{counts:?}");
    }
    world.live[0].1["status"] = status(2, [4, 4, 3]);
    let update = world.update(Deployment);
    assert_eq!(update.pointer(MAX_UNAVAILABLE).unwrap(), 0);
    assert_eq!(update["metadata"].get("annotations"), None);
}

#[test]
fn leaving_hard_anti_affinity_waits_for_its_secret() {
    let mut world = kept_apart(1, 1);
    world.resource["spec"] = with_login();
    let template = |deployment: &Value| deployment["spec"]["template"].clone();
    let running = template(&world.live[0].1);
    assert_eq!(template(&world.update(Deployment)), running);
    world.secrets = login("app:secret\n");
    assert_ne!(template(&world.update(Deployment)), running);
}
