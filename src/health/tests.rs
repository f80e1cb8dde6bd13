use serde_json::json;

use super::*;

/// Times are in seconds from here. The first pods were made a day earlier.
const START: i64 = 1_800_000_000;
const LONG_AGO: i64 = -86_400;

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(START + seconds).unwrap()
}

fn stamp(seconds: i64) -> String {
    at(seconds).to_string()
}

fn condition(type_: &str, status: &str, since: i64) -> Value {
    json!({"type": type_, "status": status, "lastTransitionTime": stamp(since)})
}

fn owned(uid: &str, owner: &str) -> Value {
    json!({"metadata": {"uid": uid, "ownerReferences": [{"uid": owner, "controller": true}]}})
}

/// A cache with the pods `pod-N`, each on its `node-N`, and the operator's part in miniature.
struct World {
    check: Value,
    cache: Value,
    deployment: Value,
    pods: BTreeMap<String, Value>,
    nodes: BTreeMap<String, Value>,
    history: History,
}

impl World {
    fn new(replicas: usize, mut spec: Value) -> Self {
        spec["memcachedName"] = "cache".into();
        let mut world = Self {
            check: json!({
                "apiVersion": "memcached.c5c3.io/v1beta1",
                "kind": "MemcachedHealthCheck",
                "metadata": {"name": "check", "generation": 4},
                "spec": spec,
            }),
            cache: json!({"metadata": {"uid": "cache"}}),
            deployment: owned("deployment", "cache"),
            pods: BTreeMap::new(),
            nodes: BTreeMap::new(),
            history: History::default(),
        };
        world.deployment["spec"] = json!({"replicas": replicas});
        for number in 1..=replicas {
            world.set_node(number, condition("Ready", "True", LONG_AGO));
            world.add_pod(&format!("pod-{number}"), number, LONG_AGO, "True");
        }
        world
    }

    fn set_node(&mut self, number: usize, condition: Value) {
        self.nodes.insert(
            format!("node-{number}"),
            json!({"status": {"conditions": [condition]}}),
        );
    }

    fn silence(&mut self, number: usize, since: i64) {
        self.set_node(number, condition("Ready", "Unknown", since));
    }

    fn add_pod(&mut self, name: &str, node: usize, created: i64, ready: &str) -> &mut Value {
        let mut pod = owned(name, "set");
        pod["metadata"]["name"] = name.into();
        pod["metadata"]["creationTimestamp"] = stamp(created).into();
        pod["spec"] = json!({"nodeName": format!("node-{node}")});
        pod["status"] = json!({"startTime": stamp(created), "conditions": [condition("Ready", ready, created)]});
        self.pods.insert(name.to_owned(), pod);
        self.pod(name)
    }

    fn pod(&mut self, name: &str) -> &mut Value {
        self.pods.get_mut(name).unwrap()
    }

    fn snapshot(&self) -> Snapshot {
        let pods: Vec<_> = self.pods.values().map(Pod::new).collect();
        let nodes = pods.iter().filter_map(Pod::node);
        let sets = [
            ("set", "deployment"),
            ("new-set", "deployment"),
            ("foreign-set", "foreign"),
        ];
        Snapshot {
            cache: self.cache.is_object().then(|| Owner::new(&self.cache)),
            deployment: Some(Owner::new(&self.deployment)),
            replica_sets: sets
                .map(|(uid, owner)| Owner::new(&owned(uid, owner)))
                .into(),
            nodes: nodes
                .map(|name| (name.to_owned(), self.nodes.get(name).map(Node::new)))
                .collect(),
            node_failure: None,
            pods,
        }
    }

    fn decide_on(&mut self, snapshot: &Snapshot, now: i64) -> Decision {
        let decision = decide(
            &self.check,
            &Settings::default(),
            snapshot,
            &mut self.history,
            at(now),
        );
        if let Some(status) = &decision.status {
            self.check["status"] = status.clone();
        }
        decision
    }

    fn decide(&mut self, now: i64) -> Decision {
        self.decide_on(&self.snapshot(), now)
    }

    fn due(&mut self, now: i64) -> Vec<String> {
        self.decide(now)
            .evictions
            .iter()
            .map(|pod| pod.name().to_owned())
            .collect()
    }

    /// Evicts the one pod that is due, which then is gone.
    fn evict(&mut self, now: i64) {
        let [pod] = &self.decide(now).evictions[..] else {
            panic!("not one eviction at {now}")
        };
        self.history.evicted(pod, at(now));
        self.pods.remove(pod.name());
        self.decide(now);
    }

    fn restart(&mut self) {
        self.history = History::new(&self.check);
    }

    fn reason(&self) -> &Value {
        &self.check["status"]["conditions"][0]["reason"]
    }

    /// Expected, healthy, and remediations allowed.
    fn counts(&self) -> [u64; 3] {
        ["expectedPods", "currentHealthy", "remediationsAllowed"]
            .map(|field| self.check["status"][field].as_u64().unwrap())
    }
}

fn reasons(decision: &Decision) -> Vec<&str> {
    decision.events.iter().map(|event| event.reason).collect()
}

fn waiting(pod: &mut Value, reason: &str) {
    pod["status"]["containerStatuses"] = json!([{
        "name": "memcached",
        "state": {"waiting": {"reason": reason}},
        "lastState": {"terminated": {"reason": "Error", "exitCode": 64}},
    }]);
}

#[test]
fn a_healthy_cache_gets_one_status_and_then_silence() {
    let mut world = World::new(3, json!({"maxUnhealthy": "40%"}));
    let first = world.decide(0);
    assert!(first.events.is_empty() && first.evictions.is_empty() && first.recheck_after.is_none());
    assert_eq!(
        (world.counts(), world.reason()),
        ([3, 3, 1], &json!("RemediationAllowed"))
    );
    assert_eq!(
        world.check["status"]["targets"],
        json!(["pod-1", "pod-2", "pod-3"])
    );
    assert_eq!(world.check["status"]["observedGeneration"], 4);
    assert_eq!(world.decide(1000).status, None);
}

#[test]
fn each_symptom_is_due_after_its_timeout_and_not_before() {
    type Stage = fn(&mut World);
    let rule = |type_, status| json!([{"type": type_, "status": status, "timeout": "5m"}]);
    let cases: [(Value, Stage, i64, &str); 5] = [
        (
            json!({}),
            |world| world.silence(1, 0),
            60,
            "its node node-1 has the condition Ready=Unknown (timeout 1m)",
        ),
        (
            json!({}),
            |world| world.set_node(1, condition("Ready", "False", 0)),
            60,
            "its node node-1 has the condition Ready=False (timeout 1m)",
        ),
        (
            json!({"unhealthyConditions": rule("KernelDeadlock", "True")}),
            |world| world.set_node(1, condition("KernelDeadlock", "True", 0)),
            300,
            "its node node-1 has the condition KernelDeadlock=True (timeout 5m)",
        ),
        (
            json!({"unhealthyPodConditions": rule("Ready", "False")}),
            |world| {
                world.pod("pod-1")["status"]["conditions"] = json!([condition("Ready", "False", 0)])
            },
            300,
            "it has the condition Ready=False (timeout 5m)",
        ),
        (
            json!({}),
            |world| _ = world.add_pod("pod-1", 1, 0, "False"),
            600,
            "it has not become ready within 10m",
        ),
    ];
    for (spec, stage, timeout, cause) in cases {
        let mut world = World::new(3, spec);
        stage(&mut world);
        let early = world.decide(10);
        assert_eq!(
            early.recheck_after,
            Some(Duration::from_secs((timeout - 9).unsigned_abs())),
            "{cause}"
        );
        assert_eq!(world.counts(), [3, 2, 2], "{cause}");
        assert!(world.due(timeout).is_empty(), "{cause}");

        let due = world.decide(timeout + 1);
        assert_eq!(
            due.evictions.iter().map(Pod::name).collect::<Vec<_>>(),
            ["pod-1"],
            "{cause}"
        );
        assert_eq!(
            [reasons(&early), reasons(&due)].concat(),
            ["DetectedUnhealthy", "PodMarkedUnhealthy"]
        );
        assert_eq!(
            due.events.last().unwrap().note,
            format!("Pod pod-1 is due for eviction: {cause}")
        );
    }
}

#[test]
fn the_wait_for_a_node_is_not_part_of_the_startup() {
    let mut world = World::new(2, json!({}));
    world.add_pod("pod-1", 1, -3600, "False")["status"] =
        json!({"conditions": [condition("PodScheduled", "True", 0)]});
    assert!(world.due(1).is_empty() && world.due(600).is_empty());
    assert_eq!(world.due(601), ["pod-1"]);
}

#[test]
fn a_crash_holds_an_eviction_back_only_until_the_next_run_has_lasted() {
    let unready = json!([{"type": "Ready", "status": "False", "timeout": "1m"}]);
    let mut world = World::new(1, json!({"unhealthyPodConditions": unready}));
    let status = &mut world.pod("pod-1")["status"];
    status["conditions"] = json!([condition("Ready", "False", -100)]);
    status["containerStatuses"] = json!([{
        "name": "memcached",
        "state": {"running": {"startedAt": stamp(0)}},
        "lastState": {"terminated": {"exitCode": 1, "startedAt": stamp(-11), "finishedAt": stamp(-1)}},
    }]);
    let held = world.decide(20);
    assert_eq!(world.reason(), "ReplacementWouldFail");
    assert_eq!(held.recheck_after, Some(Duration::from_secs(100)));
    assert_eq!(world.due(120), ["pod-1"]);
}

#[test]
fn some_pods_are_unhealthy_but_never_due() {
    type Stage = fn(&mut World);
    let cases: [(Value, Stage); 4] = [
        (json!({"podStartupTimeout": 0}), |world| {
            _ = world.add_pod("pod-1", 1, 0, "False")
        }),
        // It was ready once, so the startup timeout doesn't apply.
        (json!({}), |world| {
            world.pod("pod-1")["status"]["conditions"] = json!([condition("Ready", "False", 0)])
        }),
        (json!({}), |world| {
            world.set_node(1, json!({"type": "Ready", "status": "Unknown"}))
        }),
        (
            json!({"unhealthyConditions": [{"type": "Ready", "status": "Unknown", "timeout": "2500000h"}]}),
            |world| {
                world.silence(1, 0);
            },
        ),
    ];
    for (spec, stage) in cases {
        let mut world = World::new(2, spec.clone());
        stage(&mut world);
        assert!(world.due(1_000_000).is_empty(), "{spec}");
        assert_eq!(world.counts(), [2, 1, 1], "{spec}");
    }
}

#[test]
fn a_node_that_is_gone_differs_from_one_that_cannot_be_read() {
    let mut world = World::new(2, json!({}));
    world.nodes.remove("node-2");
    let mut blind = world.snapshot();
    blind.nodes.clear();
    blind.node_failure = Some("nodes is forbidden".into());
    assert!(world.decide_on(&blind, 0).evictions.is_empty());
    let message = world.check["status"]["conditions"][0]["message"]
        .as_str()
        .unwrap();
    assert!(
        message.ends_with("Nodes are not checked: nodes is forbidden"),
        "{message}"
    );
    assert_eq!(world.due(0), ["pod-2"]);
}

#[test]
fn nothing_is_evicted_above_the_limit() {
    for (replicas, max_unhealthy, sick, evicted) in [
        (5, json!("40%"), 2, 2),
        (5, json!("40%"), 3, 0),
        (4, json!("40%"), 2, 0),
        (2, json!("40%"), 1, 0),
        (3, json!(1), 1, 1),
        (3, json!(1), 2, 0),
        (3, json!(0), 1, 0),
        (3, json!("100%"), 3, 3),
    ] {
        let mut world = World::new(replicas, json!({"maxUnhealthy": max_unhealthy}));
        (1..=sick).for_each(|node| world.silence(node, 0));
        let decision = world.decide(100);
        let case = format!("{sick} of {replicas} under {max_unhealthy}");
        assert_eq!(decision.evictions.len(), evicted, "{case}");
        assert_eq!(world.reason() == "TooManyUnhealthy", evicted == 0, "{case}");
        assert_eq!(
            reasons(&decision).contains(&"RemediationRestricted"),
            evicted == 0,
            "{case}"
        );
        assert_eq!(world.decide(101).events, [], "{case}");
    }
}

#[test]
fn pods_that_start_or_are_not_yet_due_count_against_the_limit() {
    let mut world = World::new(3, json!({"maxUnhealthy": 1}));
    world.silence(1, 0);
    world.silence(2, 90);
    assert!(world.due(100).is_empty());
    world.set_node(2, condition("Ready", "True", 100));
    world.add_pod("pod-3", 3, 100, "False");
    assert!(world.due(101).is_empty());
    world.add_pod("pod-3", 3, 100, "True");
    assert_eq!(world.due(102), ["pod-1"]);
}

#[test]
fn a_cache_that_starts_raises_no_event() {
    let unready = json!([{"type": "Ready", "status": "False", "timeout": "1m"}]);
    let mut world = World::new(
        3,
        json!({"maxUnhealthy": 1, "unhealthyPodConditions": unready}),
    );
    (1..=3).for_each(|number| _ = world.add_pod(&format!("pod-{number}"), number, 0, "False"));
    assert_eq!(world.decide(5).events, []);
    assert_eq!(world.reason(), "TooManyUnhealthy");
}

#[test]
fn only_the_caches_own_live_pods_are_targets() {
    type Stage = fn(&mut World);
    let cases: [(&str, Stage); 7] = [
        ("no owner", |world| {
            world.pod("pod-1")["metadata"]["ownerReferences"] = json!([])
        }),
        ("another Deployment's", |world| {
            world.pod("pod-1")["metadata"]["ownerReferences"][0]["uid"] = "foreign-set".into()
        }),
        ("not the controller", |world| {
            world.pod("pod-1")["metadata"]["ownerReferences"][0]["controller"] = false.into()
        }),
        ("a Deployment that only has the name", |world| {
            world.deployment["metadata"]["ownerReferences"] = json!([])
        }),
        ("an earlier cache's", |world| {
            world.cache["metadata"]["uid"] = "second".into()
        }),
        ("finished", |world| {
            world.pod("pod-1")["status"]["phase"] = "Failed".into()
        }),
        ("skipped", |world| {
            world.pod("pod-1")["metadata"]["annotations"] =
                json!({"memcached.c5c3.io/skip-remediation": ""})
        }),
    ];
    for (case, stage) in cases {
        let mut world = World::new(1, json!({}));
        world.silence(1, 0);
        stage(&mut world);
        assert!(world.due(100).is_empty(), "{case}");
        assert_eq!(world.counts(), [0, 0, 0], "{case}");
    }
}

#[test]
fn the_selector_narrows_the_targets() {
    let expression = |operator, values| json!({"matchExpressions": [{"key": "zone", "operator": operator, "values": values}]});
    for (selector, expected) in [
        (json!({"matchLabels": {"zone": "a"}}), json!(["pod-1"])),
        (
            expression("In", json!(["a", "b"])),
            json!(["pod-1", "pod-2"]),
        ),
        (expression("NotIn", json!(["a"])), json!(["pod-2", "pod-3"])),
        (expression("Exists", json!([])), json!(["pod-1", "pod-2"])),
        (expression("DoesNotExist", json!([])), json!(["pod-3"])),
    ] {
        let mut world = World::new(3, json!({"selector": selector}));
        world.pod("pod-1")["metadata"]["labels"] = json!({"zone": "a"});
        world.pod("pod-2")["metadata"]["labels"] = json!({"zone": "b"});
        world.decide(0);
        assert_eq!(world.check["status"]["targets"], expected, "{selector}");
    }
}

#[test]
fn a_check_that_cannot_act_says_why() {
    type Stage = fn(&mut World);
    let cases: [(&str, Stage); 3] = [
        ("Paused", |world| {
            world.check["metadata"]["annotations"] = json!({"memcached.c5c3.io/paused": ""})
        }),
        ("InvalidSpec", |world| {
            world.check["spec"]["podStartupTimeout"] = "300".into()
        }),
        ("MemcachedNotFound", |world| world.cache = Value::Null),
    ];
    for (reason, stage) in cases {
        let mut world = World::new(3, json!({}));
        world.silence(1, 0);
        stage(&mut world);
        let decision = world.decide(100);
        assert!(
            decision.evictions.is_empty() && decision.events.is_empty(),
            "{reason}"
        );
        assert_eq!((world.reason(), world.counts()[2]), (&json!(reason), 0));
    }
}

#[test]
fn a_pod_stays_if_its_replacement_could_not_run() {
    type Stage = fn(&mut World);
    fn unschedulable(pod: &mut Value) {
        pod["spec"] = json!({});
        pod["status"] = json!({"conditions": [{
            "type": "PodScheduled",
            "status": "False",
            "reason": "Unschedulable",
            "message": "0/2 nodes are available: 2 Insufficient memory.",
        }]});
    }
    let cases: [(&str, Stage, bool); 8] = [
        (
            "a bad image",
            |world| waiting(world.pod("pod-1"), "ImagePullBackOff"),
            true,
        ),
        (
            "a peer's bad image",
            |world| waiting(world.pod("pod-2"), "ImagePullBackOff"),
            true,
        ),
        (
            "unschedulable",
            |world| unschedulable(world.pod("pod-1")),
            true,
        ),
        (
            "a missing Secret",
            |world| world.cache["status"] = json!({"problems": [{"reason": "SecretNotFound"}]}),
            true,
        ),
        (
            "every pod crashes",
            |world| {
                waiting(world.pod("pod-1"), "CrashLoopBackOff");
                waiting(world.add_pod("pod-2", 2, 900, "False"), "CrashLoopBackOff");
            },
            true,
        ),
        (
            "only this pod crashes",
            |world| waiting(world.pod("pod-1"), "CrashLoopBackOff"),
            false,
        ),
        (
            "an unschedulable peer",
            |world| unschedulable(world.add_pod("pod-2", 2, 900, "False")),
            false,
        ),
        (
            "a bad image in a rollout",
            |world| {
                let surge = world.add_pod("surge", 2, 900, "False");
                surge["metadata"]["ownerReferences"][0]["uid"] = "new-set".into();
                waiting(surge, "ImagePullBackOff");
            },
            false,
        ),
    ];
    for (case, stage, stays) in cases {
        let mut world = World::new(2, json!({}));
        world.add_pod("pod-1", 1, 0, "False");
        stage(&mut world);
        let decision = world.decide(1000);
        assert_eq!(decision.evictions.is_empty(), stays, "{case}");
        assert_eq!(world.reason() == "ReplacementWouldFail", stays, "{case}");
        assert_eq!(
            reasons(&decision).contains(&"RemediationRestricted"),
            stays,
            "{case}"
        );
    }
}

#[test]
fn a_fault_of_one_node_keeps_no_pod_on_a_dead_one() {
    let (pull, create, ready) = (Some("ImagePullBackOff"), Some("CreateContainerError"), None);
    // The first pod is the one on the dead node.
    for (pods, stays) in [
        (&[create, ready, ready][..], false),
        (&[pull, ready, ready], false),
        (&[ready, pull, ready], false),
        (&[ready, create, ready], false),
        (&[create], false),
        (&[Some("CrashLoopBackOff")], false),
        (&[pull], true),
        (&[ready, pull, pull], true),
        (&[create, create, create], true),
    ] {
        let mut world = World::new(pods.len(), json!({"podStartupTimeout": 0}));
        for (number, fate) in (1..).zip(pods) {
            if let Some(reason) = fate {
                waiting(
                    world.add_pod(&format!("pod-{number}"), number, 0, "False"),
                    reason,
                );
            }
        }
        world.silence(1, 0);
        assert_eq!(world.due(100).is_empty(), stays, "{pods:?}");
        assert_eq!(world.reason() == "ReplacementWouldFail", stays, "{pods:?}");
    }
}

/// The problems come from the diagnosis itself, since the check depends on their wording.
#[test]
fn a_caches_problem_keeps_a_pod_only_if_its_replacement_would_meet_it() {
    use crate::diagnose::{self, Secret, diagnose};

    let sasl = json!({"enabled": true, "credentialsSecretRef": {"name": "users"}});
    let resource = json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": "cache"},
        "spec": {"security": {"sasl": sasl}},
    });
    let cache = crate::Cache::new(&resource, &Settings::default());
    let quota = |used| {
        let limited = "limited: limits.memory=1Gi,pods=3";
        Some(format!(
            "exceeded quota: small, requested: limits.memory=512Mi,pods=1, used: {used}, {limited}"
        ))
    };
    let users = |count| Some("app:secret\n".repeat(count));
    for (case, file, refusal, mounted, stays) in [
        ("a missing Secret", None, None, "users", true),
        (
            "one that only newer pods mount",
            None,
            None,
            "former",
            false,
        ),
        ("an empty password file", users(0), None, "users", true),
        ("a user too many", users(9), None, "users", false),
        (
            "a full quota",
            users(1),
            quota("limits.memory=768Mi,pods=3"),
            "users",
            false,
        ),
        (
            "an overdrawn quota",
            users(1),
            quota("limits.memory=768Mi,pods=4"),
            "users",
            true,
        ),
        (
            "Pod Security",
            users(9),
            Some("violates PodSecurity".into()),
            "users",
            true,
        ),
    ] {
        let secret = file.map(|file| {
            let content = k8s_openapi::ByteString(file.into_bytes());
            Secret::new(&[("password-file".to_owned(), content)].into())
        });
        let deployment = refusal.map(|message| {
            json!({"status": {"conditions": [
                {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": message},
            ]}})
        });
        let mut seen = diagnose::Snapshot::new(&cache);
        seen.secrets.insert("users", secret.as_ref());
        seen.deployment = deployment.as_ref();
        let problems = diagnose(&seen, at(0)).problems;
        assert!(!problems.is_empty(), "{case}");

        let mut world = World::new(3, json!({}));
        world.cache["status"] = json!({"problems": problems});
        world.pod("pod-1")["spec"]["volumes"] = json!([{"secret": {"secretName": mounted}}]);
        world.silence(1, 0);
        assert_eq!(world.due(100).is_empty(), stays, "{case}");
    }
}

#[test]
fn a_refusal_is_retried_after_twenty_seconds() {
    let mut world = World::new(2, json!({}));
    world.silence(1, 0);
    let pod = world.decide(100).evictions.remove(0);
    assert_eq!(
        world.history.refused(&pod, "the budget", at(100)).reason,
        "FailedEviction"
    );
    let waiting = world.decide(105);
    assert!(waiting.evictions.is_empty() && waiting.events.is_empty());
    assert_eq!(waiting.recheck_after, Some(Duration::from_secs(15)));
    assert_eq!(world.due(120), ["pod-1"]);
}

#[test]
fn an_evicted_pod_is_not_evicted_again_and_counts_only_for_a_while() {
    let mut world = World::new(3, json!({"maxUnhealthy": 1}));
    world.silence(1, 0);
    let pod = world.decide(100).evictions.remove(0);
    world.history.evicted(&pod, at(100));
    assert!(
        world.due(100).is_empty(),
        "before the watch shows the deletion"
    );

    world.pod("pod-1")["metadata"]["deletionTimestamp"] = stamp(130).into();
    world.history = History::default();
    assert!(world.due(101).is_empty(), "even with no memory of it");
    assert_eq!(world.counts(), [3, 2, 0]);

    world.add_pod("replacement", 2, 101, "False");
    world.decide(102);
    assert_eq!(world.counts(), [3, 2, 0], "the replacement takes its place");
    world.pods.remove("replacement");
    world.decide(130);
    assert_eq!(world.counts(), [2, 2, 1], "its grace period is over");
}

#[test]
fn replacements_on_the_sick_node_wait_ever_longer_across_restarts() {
    let mut world = World::new(2, json!({}));
    world.silence(1, LONG_AGO);
    let mut now = 0;
    world.evict(now);
    for minutes in [1, 2, 4, 8, 16, 32, 60, 60] {
        world.restart();
        world.add_pod(&format!("made-at-{now}"), 1, now, "True");
        let held = world.decide(now);
        assert_eq!(
            reasons(&held),
            ["DetectedUnhealthy", "RemediationRestricted"]
        );
        assert!(
            held.events[1].note.contains("the sick node node-1"),
            "{held:?}"
        );
        assert_eq!(world.reason(), "BackingOff");

        world.restart();
        now += minutes * 60;
        assert!(world.due(now - 1).is_empty(), "{minutes}");
        world.evict(now);
    }
    assert_eq!(
        world.check["status"]["evictions"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn replacements_that_keep_failing_back_off_until_one_lasts() {
    let mut world = World::new(2, json!({"podStartupTimeout": "30s"}));
    world.add_pod("pod-1", 1, 0, "False");
    world.evict(31);
    world.add_pod("second", 2, 31, "False");
    world.evict(62);
    world.add_pod("third", 1, 62, "False");
    let held = world.decide(93);
    assert!(
        held.events[1]
            .note
            .ends_with("2 replacements in a row have failed"),
        "{held:?}"
    );
    assert_eq!(held.recheck_after, Some(Duration::from_mins(2)));
    world.evict(213);

    world.add_pod("fourth", 1, 213, "True");
    assert_eq!(
        world.decide(214).recheck_after,
        Some(Duration::from_secs(599))
    );
    world.decide(813);
    assert_eq!(world.check["status"]["evictions"], Value::Null);
    world.silence(1, 900);
    assert_eq!(world.due(961), ["fourth"]);
}

/// The operator doesn't poll, so a deadline that the decision forgets is never met.
#[test]
fn nothing_changes_before_the_next_recheck() {
    let mut random = fastrand::Rng::with_seed(8);
    for case in 0..50 {
        let max_unhealthy = random.usize(1..=4);
        let mut world = World::new(
            4,
            json!({"maxUnhealthy": max_unhealthy, "podStartupTimeout": "90s"}),
        );
        let mut now = 0;
        for step in 0..12 {
            let node = random.usize(1..=4);
            match random.u8(..4) {
                0 => world.silence(node, now),
                1 => world.set_node(node, condition("Ready", "True", now)),
                _ if world.pods.len() < 5 => {
                    world.add_pod(
                        &format!("new-{step}"),
                        node,
                        now,
                        ["True", "False"][random.usize(..2)],
                    );
                }
                _ => world
                    .pods
                    .retain(|_, pod| pod["metadata"]["deletionTimestamp"].is_null()),
            }
            let mut decision = world.decide(now);
            while let Some(pod) = decision.evictions.first() {
                let [expected, healthy, _] = world.counts();
                assert!(expected - healthy <= max_unhealthy as u64, "case {case}");
                if random.bool() {
                    world.history.refused(pod, "the budget", at(now));
                } else {
                    world.history.evicted(pod, at(now));
                    world.pod(pod.name())["metadata"]["deletionTimestamp"] = stamp(now + 30).into();
                }
                decision = world.decide(now);
            }
            now += decision
                .recheck_after
                .map_or(100_000, |pause| pause.as_secs().cast_signed());
            let quiet = world.decide(now - 1);
            let is_quiet =
                quiet.status.is_none() && quiet.events.is_empty() && quiet.evictions.is_empty();
            assert!(is_quiet, "case {case}, step {step}: {quiet:?}");
        }
    }
}
