//! Pod status, and the end of deletions.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::api::core::v1::{Pod, PodStatus};
use kube::api::{ApiResource, DynamicObject};
use kube::runtime::watcher::{self, Event, watcher};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shared, merge, now};
use crate::api::{items, text};
use crate::runtime::RUNTIME;
use crate::{Api, condition};

const RESYNC: Duration = Duration::from_secs(1);
const JSON: &str = "application/json";

/// How a container fares.
#[derive(Clone, Debug)]
pub enum Container {
    Ready,
    /// Running, but failing its readiness probe.
    Unready,
    /// Fields of its `containerStatuses` entry, such as `state`, `lastState` and `restartCount`.
    Status(Value),
}

impl Container {
    /// Not started, for a reason such as `ImagePullBackOff`.
    pub fn waiting(reason: &str, message: &str) -> Self {
        Self::Status(json!({"state": {"waiting": {"reason": reason, "message": message}}}))
    }

    /// In `CrashLoopBackOff`, last terminated for a reason such as `Error` or `OOMKilled`.
    pub fn crashing(reason: &str, exit_code: i32) -> Self {
        Self::Status(json!({
            "state": {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off restarting failed container"}},
            "lastState": {"terminated": {"reason": reason, "exitCode": exit_code}},
            "restartCount": 3,
        }))
    }
}

pub(super) fn keep_in_sync(shared: &Arc<Shared>) {
    let (sender, events) = mpsc::channel();
    let api =
        kube::Api::<DynamicObject>::all_with(shared.api.client(), &ApiResource::erase::<Pod>(&()));
    let watch = RUNTIME.spawn(async move {
        let mut stream = watcher(api, watcher::Config::default().fields("spec.nodeName!=")).boxed();
        while let Some(event) = stream.next().await {
            match event {
                Ok(event) => drop(sender.send(event)),
                Err(_) => tokio::time::sleep(RESYNC).await,
            }
        }
    });

    let shared = Arc::downgrade(shared);
    thread::spawn(move || {
        let mut pods = HashMap::new();
        let mut resynced = Instant::now();
        // A failed write is a conflict or an API server that is down; a later round repeats it.
        while let Some(shared) = shared.upgrade() {
            match events.recv_timeout(RESYNC / 4) {
                Ok(Event::Apply(pod) | Event::InitApply(pod)) => {
                    let (uid, pod) = (pod.metadata.uid.clone(), json!(pod));
                    sync(&shared, &pod).ok();
                    pods.insert(uid, pod);
                }
                Ok(Event::Delete(pod)) => drop(pods.remove(&pod.metadata.uid)),
                Ok(Event::Init) => pods.clear(),
                Ok(Event::InitDone) | Err(_) => {}
            }
            if resynced.elapsed() > RESYNC {
                pods.values().for_each(|pod| drop(sync(&shared, pod)));
                resynced = Instant::now();
            }
        }
        watch.abort();
    });
}

fn sync(shared: &Shared, pod: &Value) -> Result<()> {
    if !shared.runs_on(text(&pod["spec"]["nodeName"])) {
        return Ok(());
    }
    let metadata = &pod["metadata"];
    let namespace = text(&metadata["namespace"]);
    let path = format!(
        "/api/v1/namespaces/{namespace}/pods/{}",
        text(&metadata["name"])
    );
    if metadata["deletionTimestamp"].is_string() {
        if metadata["deletionGracePeriodSeconds"] != 0 {
            let options =
                json!({"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}});
            shared.api.send("DELETE", &path, JSON, Some(&options))?;
        }
        return Ok(());
    }
    if matches!(text(&pod["status"]["phase"]), "Failed" | "Succeeded") {
        return Ok(());
    }

    let mounted = condition(pod, "PodReadyToStartContainers")["status"] == "True"
        || secrets_exist(&shared.api, pod)?;
    let script = shared.state().scripts.get(namespace).cloned();
    let status = status(pod, mounted, |container| match &script {
        _ if !mounted => Container::waiting("ContainerCreating", ""),
        Some(script) => script(pod, container),
        None => Container::Ready,
    });
    if PodStatus::deserialize(&status)? != PodStatus::deserialize(&pod["status"])? {
        let mut pod = pod.clone();
        pod["status"] = status;
        shared
            .api
            .send("PUT", &format!("{path}/status"), JSON, Some(&pod))?;
    }
    Ok(())
}

/// A kubelet starts no container until it can mount every Secret with the keys asked for.
fn secrets_exist(api: &Api, pod: &Value) -> Result<bool> {
    let secrets = format!(
        "/api/v1/namespaces/{}/secrets",
        text(&pod["metadata"]["namespace"])
    );
    for source in items(&pod["spec"]["volumes"])
        .iter()
        .map(|volume| &volume["secret"])
    {
        if source.is_null() || source["optional"] == true {
            continue;
        }
        let answer = api.send(
            "GET",
            &format!("{secrets}/{}", text(&source["secretName"])),
            JSON,
            None,
        )?;
        let secret: Value = serde_json::from_str(&answer.body)?;
        let has = |item: &Value| secret["data"][text(&item["key"])].is_string();
        if !answer.success() || !items(&source["items"]).iter().all(has) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn status(pod: &Value, mounted: bool, fate: impl Fn(&Value) -> Container) -> Value {
    static NEXT_ADDRESS: AtomicU32 = AtomicU32::new(Ipv4Addr::new(10, 244, 0, 1).to_bits());

    let mut status = pod["status"].clone();
    if status["startTime"].is_null() {
        status["startTime"] = now().into();
        status["hostIP"] = "127.0.0.1".into();
    }
    if mounted && status["podIP"].is_null() {
        let address = Ipv4Addr::from_bits(NEXT_ADDRESS.fetch_add(1, Ordering::Relaxed));
        status["podIP"] = address.to_string().into();
    }

    let containers: Vec<_> = items(&pod["spec"]["containers"])
        .iter()
        .map(|container| container_status(container, fate(container), &status["startTime"]))
        .collect();
    let ready = containers
        .iter()
        .all(|container| container["ready"] == true);
    let never_ran = |container: &Value| {
        container["state"]["waiting"].is_object() && container["lastState"]["terminated"].is_null()
    };
    status["phase"] = if containers.iter().any(never_ran) {
        "Pending"
    } else {
        "Running"
    }
    .into();
    status["containerStatuses"] = containers.into();

    let mut conditions = items(&status["conditions"]).to_vec();
    for (type_, holds) in [
        ("PodScheduled", true),
        ("Initialized", true),
        ("PodReadyToStartContainers", mounted),
        ("ContainersReady", ready),
        ("Ready", ready),
    ] {
        let wanted = if holds { "True" } else { "False" };
        if condition(pod, type_)["status"] != wanted {
            conditions.retain(|condition| condition["type"] != type_);
            conditions.push(json!({"type": type_, "status": wanted, "lastTransitionTime": now()}));
        }
    }
    status["conditions"] = conditions.into();
    status
}

fn container_status(container: &Value, fate: Container, started: &Value) -> Value {
    let mut status = json!({
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "ready": matches!(fate, Container::Ready),
        "restartCount": 0,
        "lastState": {},
    });
    if let Container::Status(fields) = &fate {
        merge(&mut status, fields);
    }
    if status["state"].is_null() {
        status["state"] = json!({"running": {"startedAt": started}});
    }
    // The API server drops an empty message, and the status would never compare equal.
    if let Some(waiting) = status
        .pointer_mut("/state/waiting")
        .and_then(Value::as_object_mut)
    {
        waiting.retain(|_, value| value != "");
    }
    status["started"] = status["state"]["running"].is_object().into();
    status
}
