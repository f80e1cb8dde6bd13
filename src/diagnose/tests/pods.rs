//! Containers, scheduling and drains.

use std::time::Duration;

use serde_json::{Value, json};

use super::{NOW, at, cache, reasons};
use crate::diagnose::{Diagnosis, Node, Pod, Reason, Snapshot, diagnose};

const NO_ROOM: &str = "0/3 nodes are available: 3 Insufficient memory. preemption: 0/3 nodes are \
                       available: 3 Insufficient cpu.";
const CROWDED: &str = "0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules.";

/// A ready pod of the template `old` or `new`.
fn pod(template: &str) -> Value {
    json!({
        "metadata": {
            "name": format!("cache-{template}-{}", fastrand::u32(..)),
            "ownerReferences": [{"kind": "ReplicaSet", "name": format!("cache-{template}"), "controller": true}],
        },
        "spec": {"nodeName": "a", "containers": [
            {"name": "memcached", "image": "memcached:1.6", "resources": {"limits": {"memory": "128Mi"}}},
        ]},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    })
}

fn with_container(mut pod: Value, mut status: Value) -> Value {
    status["name"] = "memcached".into();
    pod["status"]["containerStatuses"] = json!([status]);
    pod
}

fn pending(verdict: &str, since: i64) -> Value {
    let mut pod = pod("new");
    pod["spec"]["nodeName"] = Value::Null;
    pod["status"]["conditions"] = json!([{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
        "message": verdict, "lastTransitionTime": at(since),
    }]);
    pod
}

fn terminating(deadline: i64) -> Value {
    let mut pod = pod("old");
    pod["metadata"]["deletionTimestamp"] = at(deadline).into();
    pod
}

fn ended(reason: &str, code: i32, started: i64, finished: i64) -> Value {
    json!({"terminated": {"reason": reason, "exitCode": code, "startedAt": at(started), "finishedAt": at(finished)}})
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"state": {"waiting": {"reason": reason, "message": message}}})
}

/// Three replicas, rolling out to the template `new`.
fn deployment() -> Value {
    json!({
        "spec": {"replicas": 3, "strategy": {"rollingUpdate": {"maxUnavailable": 1}}},
        "status": {"conditions": [{"type": "Progressing", "message": "ReplicaSet \"cache-new\" is progressing."}]},
    })
}

fn judge_with(pods: &[Value], deployment: &Value, published: &Value) -> Diagnosis {
    let cache = cache(json!({}));
    let pods: Vec<_> = pods.iter().map(Pod::new).collect();
    let mut snapshot = Snapshot::new(&cache);
    snapshot.pods = pods.iter().collect();
    snapshot.deployment = Some(deployment);
    snapshot.published = published;
    diagnose(&snapshot, NOW)
}

fn judge(pods: &[Value]) -> Diagnosis {
    judge_with(pods, &deployment(), &Value::Null)
}

#[test]
fn a_containers_history_tells_a_fault_from_a_restart() {
    let (oom, usage) = (
        |end| ended("OOMKilled", 137, -9000, end),
        ended("Error", 64, -2, -1),
    );
    for (status, expected) in [
        (waiting("ContainerCreating", ""), None),
        (waiting("CrashLoopBackOff", ""), Some("InvalidArguments")),
        (waiting("InvalidImageName", ""), Some("ImagePullFailed")),
        (
            waiting("CreateContainerConfigError", ""),
            Some("ContainerNotCreated"),
        ),
        (
            waiting(
                "RunContainerError",
                "container init was OOM-killed (memory limit too low?)",
            ),
            Some("OutOfMemory"),
        ),
        (json!({"state": usage}), Some("InvalidArguments")),
        (
            json!({"lastState": usage, "ready": true, "restartCount": 9}),
            None,
        ),
        (json!({"lastState": ended("Unknown", 255, -9, -1)}), None),
        (json!({"lastState": ended("Error", 137, -9000, -1)}), None),
        (
            json!({"lastState": oom(-1), "restartCount": 1}),
            Some("OutOfMemory"),
        ),
        (
            json!({"lastState": oom(-60), "ready": true, "restartCount": 1}),
            None,
        ),
        (
            json!({"lastState": oom(-60), "ready": true, "restartCount": 2}),
            Some("OutOfMemory"),
        ),
        (
            json!({"lastState": oom(-601), "ready": true, "restartCount": 2}),
            None,
        ),
    ] {
        let diagnosis = judge(&[with_container(pod("new"), status.clone())]);
        assert_eq!(reasons(&diagnosis), expected.as_slice(), "{status}");
    }
}

#[test]
fn an_old_end_says_nothing_of_a_run_that_has_lasted() {
    for (end, restarts, reason, lasts) in [
        ("Error", 1, "InvalidArguments", 120),
        ("StartError", 1, "ContainerNotCreated", 120),
        ("OOMKilled", 1, "OutOfMemory", 120),
        ("OOMKilled", 2, "OutOfMemory", 600),
    ] {
        let unready_after = |run: i64| {
            let status = json!({
                "state": {"running": {"startedAt": at(-run)}},
                "lastState": ended(end, 1, -run - 10, -run),
                "restartCount": restarts,
            });
            judge(&[with_container(pod("new"), status)])
        };
        let young = unready_after(lasts - 5);
        assert_eq!(reasons(&young), [reason]);
        assert_eq!(young.recheck_after, Some(Duration::from_secs(5)), "{end}");
        for run in [lasts, 3 * 86_400] {
            assert_eq!(unready_after(run), Diagnosis::default(), "{end}");
        }
    }
}

#[test]
fn what_fails_on_one_node_alone_is_blamed_on_that_node() {
    for (reason, message, sibling, is_the_nodes) in [
        ("CreateContainerError", "no space left", "new", true),
        ("CreateContainerError", "no such file", "old", false),
        (
            "CreateContainerError",
            "context deadline exceeded",
            "old",
            true,
        ),
        ("ImagePullBackOff", "", "new", true),
        ("ImagePullBackOff", "", "old", false),
    ] {
        let failing = with_container(pod("new"), waiting(reason, message));
        let fix = &judge(&[failing, pod(sibling)]).problems[0].fix;
        assert_eq!(fix.ends_with("describe node a"), is_the_nodes, "{fix}");
    }
}

#[test]
fn the_limit_to_use_exceeds_the_one_that_failed() {
    let status =
        json!({"lastState": ended("OOMKilled", 137, -90, -60), "ready": true, "restartCount": 5});
    let diagnosis = judge(&[with_container(pod("new"), status)]);
    assert!(
        diagnosis.problems[0].fix.contains("limits.memory to 160Mi"),
        "{diagnosis:?}"
    );
    assert_eq!(diagnosis.recheck_after, Some(Duration::from_secs(540)));
}

#[test]
fn a_problem_reads_the_same_through_every_phase_of_its_cause() {
    let crash = |second| ended("Error", 64, second, second + 1);
    let container = |status| with_container(pod("new"), status);
    for phases in [
        vec![
            container(waiting("ErrImagePull", "not found")),
            container(waiting("ImagePullBackOff", "Back-off pulling image")),
        ],
        vec![
            container(json!({"state": crash(-30)})),
            container(
                json!({"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": crash(-20)}),
            ),
            container(
                json!({"state": {"running": {}}, "lastState": crash(-10), "restartCount": 2}),
            ),
        ],
        vec![
            pending(NO_ROOM, -9),
            pending(&NO_ROOM.replace('3', "4"), -1),
        ],
    ] {
        let first = judge(&phases[..1]).problems;
        let published = json!(first);
        assert_eq!(first.len(), 1);
        assert!(first[0].is_new(&Value::Null) && !first[0].is_new(&published));
        for start in 0..phases.len() {
            assert_eq!(
                judge_with(&phases[start..], &deployment(), &published).problems,
                first
            );
        }
    }
}

#[test]
fn the_scheduler_s_last_obstacle_is_the_cause() {
    let taint = "1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }";
    let crowded = "2 node(s) didn't match pod anti-affinity rules";
    for (objections, reason, phrase) in [
        (
            format!("{taint}, 2 Insufficient cpu"),
            "InsufficientResources",
            "free cpu",
        ),
        (
            format!("1 Too many pods, {crowded}"),
            "InsufficientResources",
            "pod slots",
        ),
        (
            format!("{taint}, {crowded}"),
            "AntiAffinityUnsatisfiable",
            "3 replicas",
        ),
        (
            format!("{taint}, 2 node(s) were unschedulable"),
            "NoMatchingNode",
            "taints and cordons",
        ),
        (
            "3 node(s) didn't match pod topology spread constraints".into(),
            "NoMatchingNode",
            "spread",
        ),
    ] {
        let pod = pending(
            &format!("0/3 nodes are available: {objections}. preemption: 1 Insufficient x."),
            0,
        );
        let obstacle = Pod::new(&pod).obstacles().next();
        assert_eq!(obstacle, Some((Reason::named(reason).unwrap(), None)));
        let diagnosis = judge(&[pod]);
        assert_eq!(reasons(&diagnosis), [reason]);
        assert!(
            diagnosis.problems[0].message.contains(phrase),
            "{diagnosis:?}"
        );
    }
}

#[test]
fn a_rollout_is_a_problem_only_once_it_is_stuck() {
    let failing = |template| with_container(pod(template), waiting("ErrImagePull", ""));
    let mut stranger = failing("new");
    stranger["metadata"]["ownerReferences"][0]["name"] = "cache-two-new".into();
    for (what, pods, expected) in [
        (
            "an old pod is making room",
            vec![terminating(20), pending(NO_ROOM, -5)],
            None,
        ),
        (
            "it never went",
            vec![terminating(-1), pending(NO_ROOM, -5)],
            Some("InsufficientResources"),
        ),
        (
            "midway",
            vec![pod("old"), pod("new"), pending(NO_ROOM, -40)],
            None,
        ),
        (
            "stuck midway",
            vec![pod("old"), pod("new"), pending(NO_ROOM, -61)],
            Some("InsufficientResources"),
        ),
        (
            "no room to surge",
            vec![pod("old"), pending(NO_ROOM, 0)],
            Some("InsufficientResources"),
        ),
        (
            "a node for each replica",
            vec![pod("old"), pending(CROWDED, -90)],
            None,
        ),
        (
            "the fix is rolling out",
            vec![failing("old"), pod("new")],
            None,
        ),
        ("a look-alike", vec![stranger], None),
    ] {
        assert_eq!(reasons(&judge(&pods)), expected.as_slice(), "{what}");
    }

    let mut as_go_makes_it = deployment();
    as_go_makes_it["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] = 0.into();
    let diagnosis = judge_with(
        &[pod("old"), pending(CROWDED, 0)],
        &as_go_makes_it,
        &Value::Null,
    );
    assert_eq!(reasons(&diagnosis), ["AntiAffinityUnsatisfiable"]);
}

#[test]
fn a_pod_that_others_repel_names_whose_they_are() {
    let repelled = "node(s) didn't satisfy existing pods anti-affinity rules";
    let new = |since| pending(&format!("0/3 nodes are available: 3 {repelled}."), since);
    let hard = |mut pod: Value| {
        pod["spec"]["affinity"] =
            json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{}]}});
        pod
    };
    let old = || hard(pod("old"));
    let both = CROWDED.replace(": 3", &format!(": 1 {repelled}, 2"));
    for (what, revision, pods, expected) in [
        ("one is about to stop", "2", vec![old(), new(-5)], None),
        (
            "one is stopping",
            "2",
            vec![old(), hard(terminating(20)), new(-500)],
            None,
        ),
        (
            "the last is as good as gone",
            "2",
            vec![hard(terminating(0)), new(-5)],
            None,
        ),
        (
            "the last has gone, unnoticed",
            "2",
            vec![new(-300)],
            Some(("AntiAffinityUnsatisfiable", "delete pod cache-new-")),
        ),
        (
            "the scheduler has looked again",
            "2",
            vec![new(-361)],
            Some(("NoMatchingNode", "other workloads")),
        ),
        (
            "one has gone, unnoticed",
            "2",
            vec![old(), old(), new(-61)],
            Some(("AntiAffinityUnsatisfiable", "delete pod cache-new-")),
        ),
        (
            "none stops",
            "2",
            vec![old(), old(), old(), new(-61)],
            Some((
                "AntiAffinityUnsatisfiable",
                "scale replicaset cache-old -n shop --replicas=2",
            )),
        ),
        (
            "the old ones repel nothing",
            "2",
            vec![pod("old"), new(0)],
            Some(("NoMatchingNode", "other workloads")),
        ),
        (
            "there never were old ones",
            "1",
            vec![new(0)],
            Some(("NoMatchingNode", "other workloads")),
        ),
        (
            "its own rule covers its own pods",
            "2",
            vec![old(), hard(pending(&both, 0))],
            Some(("AntiAffinityUnsatisfiable", "other workloads")),
        ),
    ] {
        let mut deployment = deployment();
        deployment["metadata"]["annotations"]["deployment.kubernetes.io/revision"] =
            revision.into();
        let diagnosis = judge_with(&pods, &deployment, &Value::Null);
        let (reason, phrase) = expected.unzip();
        assert_eq!(reasons(&diagnosis), reason.as_slice(), "{what}");
        match phrase {
            Some(phrase) => assert!(
                diagnosis.problems[0].event_note().contains(phrase),
                "{what}"
            ),
            None => assert!(diagnosis.recheck_after.is_some(), "{what}"),
        }
    }
}

#[test]
fn a_new_namespace_gets_time_to_settle() {
    for (since, expected) in [(-5, None), (-31, Some("PodsForbidden"))] {
        let deployment = json!({"status": {"conditions": [{
            "type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "lastTransitionTime": at(since),
            "message": "pods \"cache-new-\" is forbidden: error looking up service account shop/default",
        }]}});
        assert_eq!(
            reasons(&judge_with(&[], &deployment, &Value::Null)),
            expected.as_slice()
        );
    }
}

#[test]
fn a_drain_is_blocked_only_by_what_it_would_wait_for() {
    let node = |cordoned: bool, ready: &str| {
        let conditions = json!([{"type": "Ready", "status": ready}]);
        Some(Node::new(
            &json!({"spec": {"unschedulable": cordoned}, "status": {"conditions": conditions}}),
        ))
    };
    let mut unready = pod("new");
    unready["status"] = json!({});
    for (pod, allowed, node, is_read, expected) in [
        (
            pod("new"),
            0,
            node(true, "True"),
            true,
            Some("DrainBlocked"),
        ),
        (pod("new"), 0, node(false, "True"), true, None),
        (pod("new"), 1, node(true, "True"), false, None),
        (unready, 0, node(true, "Unknown"), false, None),
        (terminating(-60), 0, node(true, "True"), true, None),
        (
            terminating(20),
            0,
            node(true, "Unknown"),
            true,
            Some("PodStuckTerminating"),
        ),
        (terminating(20), 0, node(true, "False"), true, None),
        (
            terminating(-60),
            0,
            node(true, "False"),
            true,
            Some("PodStuckTerminating"),
        ),
        (terminating(-60), 0, None, true, Some("PodStuckTerminating")),
    ] {
        let (cache, pod) = (cache(json!({})), Pod::new(&pod));
        let budget = json!({
            "spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"},
            "status": {"expectedPods": 2, "desiredHealthy": 2, "disruptionsAllowed": allowed},
        });
        let mut snapshot = Snapshot::new(&cache);
        snapshot.pods.push(&pod);
        snapshot.budget = Some(&budget);
        snapshot.nodes.insert("a".to_owned(), node);
        let diagnosis = diagnose(&snapshot, NOW);
        assert_eq!(
            reasons(&diagnosis),
            expected.as_slice(),
            "{pod:?} on {node:?}"
        );
        assert_eq!(snapshot.nodes_to_read().contains("a"), is_read);
        assert_eq!(diagnosis.recheck_after.is_some(), is_read);

        let published = json!(diagnosis.problems);
        snapshot.published = &published;
        snapshot.nodes.clear();
        assert_eq!(
            diagnose(&snapshot, NOW).problems,
            diagnosis.problems,
            "unread"
        );
    }
}

#[test]
fn quoted_text_is_tamed_and_an_event_fits() {
    let message = format!("\u{1b}[2J\n{}", "é".repeat(9000));
    let mut pod = with_container(pod("new"), waiting("ErrImagePull", &message));
    pod["spec"]["containers"][0]["image"] = "é".repeat(600).into();
    let problem = &judge(&[pod]).problems[0];
    assert!(problem.message.contains(r"\u{1b}[2J é") && problem.message.len() <= 2000);
    assert!(problem.event_note().len() <= 1024 && problem.event_note().ends_with(&problem.fix));
}
