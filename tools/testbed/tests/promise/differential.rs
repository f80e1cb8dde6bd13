//! What the core admits must run, and what it refuses on somebody's behalf, they must refuse.

use std::collections::BTreeMap;
use std::env;

use memwarden_core::{ChildKind, Finding, Kind, Settings, admit};
use serde_json::{Value, json};
use testbed::{Api, Cluster, stand_in_crd};

use crate::generate::Generator;
use crate::pod::{installed_image, isolated};
use crate::serving::{child, serves};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Judge {
    ApiServer,
    Memcached,
    /// The contract, a kubelet or Prometheus, none of which can be asked here.
    Absent,
}

/// On whose behalf an error is raised.
fn judge(error: &Finding) -> Judge {
    let says = |words| error.message.contains(words);
    match error.rule {
        // The contract asks for one of the two fields. The API server only forbids both.
        "budget-fields" if says("Required") => Judge::Absent,
        // Kubernetes 1.34 drops this field unseen, unless a feature gate is on.
        "autoscaling-behavior" if says("tolerance") => Judge::Absent,
        // The standard labels replace these before the API server sees them.
        "labels-and-annotations" if says("[app.kubernetes.io/") => Judge::Absent,
        // The API server stores a custom resource's number beyond 32 bits, which no child can hold.
        "wrong-type" if says("smaller") => Judge::Absent,
        "root-user" if says("runAsNonRoot") || says("capabilities") => Judge::Absent,
        // The test's memcached has no read-only root, and its /tmp isn't the image's.
        "argument-file" if says("must be directly in") && !says("/nowhere") => Judge::Absent,
        // The API server only says that the class doesn't exist.
        "priority-class" if says("reserved") => Judge::Absent,
        "security-context" if says("kubelet") => Judge::Absent,
        "listener" if says("the exporter's") => Judge::Absent,
        "unknown-argument" | "argument-value" | "argument-exits" | "argument-conflict"
        | "argument-file" | "item-size" | "connections" | "listener" | "root-user" => {
            Judge::Memcached
        }
        "image-reference"
        | "secret-required"
        | "secret-name"
        | "selector-label"
        | "unschedulable"
        | "memory-limit"
        | "budget-min-available"
        | "grace-period"
        | "autoscaling-replicas"
        | "autoscaling-cpu-request"
        | "scrape-timeout"
        | "client-cert-weakened" => Judge::Absent,
        _ => Judge::ApiServer,
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a number"))
    })
}

#[test]
fn admitted_resources_run_and_refused_ones_do_not() {
    isolated(|| {
        let cluster = Cluster::builder().start();
        cluster.install_crd(&service_monitor_crd());
        cluster.service_account("default", "default");
        let api = cluster.within("default");
        let mut generator = Generator::new(setting("PROMISE_SEED", 1), installed_image());

        let (mut tally, mut disagreements) = (BTreeMap::new(), Vec::new());
        for _ in 0..setting("PROMISE_CASES", 400) {
            let resource = generator.resource();
            let verdict = admit(&mut resource.clone(), None, &Settings::default());
            // Without a readable image, arguments are judged for another memcached than the installed one.
            let has_version = verdict
                .errors()
                .all(|error| error.path.to_string() != "spec.image");
            let first = if has_version {
                verdict.errors().map(judge).min()
            } else {
                Some(Judge::Absent)
            };
            *tally.entry(first).or_insert(0) += 1;
            let outcome = match first {
                None => accepts(&api, &resource).and_then(|()| serves(&resource, true)),
                Some(Judge::ApiServer) if accepts(&api, &resource).is_ok() => {
                    Err("the API server accepts it".to_owned())
                }
                Some(Judge::Memcached) if serves(&resource, false).is_ok() => {
                    Err("memcached serves".to_owned())
                }
                Some(_) => Ok(()),
            };
            if let Err(outcome) = outcome {
                disagreements.push(format!(
                    "we say {:?}\n  but {outcome}\n  {}",
                    verdict.refusal(),
                    resource["spec"]
                ));
            }
        }
        println!(
            "{} with {}, by who refuses: {tally:?}",
            tally.values().sum::<u32>(),
            installed_image()
        );
        assert!(
            disagreements.is_empty(),
            "{} disagreements:\n{}",
            disagreements.len(),
            disagreements.join("\n")
        );
        assert_eq!(
            tally.len(),
            4,
            "the generator must reach every kind of verdict"
        );
    });
}

/// A stand-in for the Prometheus Operator's definition, with its constraint on what we pass through.
fn service_monitor_crd() -> Value {
    let kind = ChildKind::ServiceMonitor;
    let units = ["y", "w", "d", "h", "m", "s", "ms"]
        .map(|unit| format!("([0-9]+{unit})?"))
        .concat();
    let duration = json!({"type": "string", "pattern": format!("^(0|{units})$")});
    let open = |properties| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": properties});
    let endpoints = json!({"type": "array", "items": open(json!({"interval": duration, "scrapeTimeout": duration}))});
    let mut crd = stand_in_crd(kind.api_version(), kind.name(), kind.plural(), "Namespaced");
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
        open(json!({"spec": open(json!({"endpoints": endpoints}))}));
    crd
}

/// Creates the resource, its children and one of its pods, each in a strict dry run.
fn accepts(api: &Api, resource: &Value) -> Result<(), String> {
    dry_run(api, Kind::Memcached.plural(), resource)?;
    for &kind in ChildKind::ALL {
        child(resource, kind).map_or(Ok(()), |child| dry_run(api, kind.plural(), &child))?;
    }
    let mut pod = child(resource, ChildKind::Deployment).unwrap()["spec"]["template"].take();
    (pod["apiVersion"], pod["kind"], pod["metadata"]["name"]) =
        (json!("v1"), json!("Pod"), json!("pod"));
    pod["metadata"]["labels"]["pod-template-hash"] = "5d8f7c9b6".into();
    // Whether a class exists is the cluster's business, and not the resource's.
    dry_run(api, "pods", &pod).or_else(|refusal| {
        if refusal.contains("no PriorityClass") {
            Ok(())
        } else {
            Err(refusal)
        }
    })
}

fn dry_run(api: &Api, plural: &str, object: &Value) -> Result<(), String> {
    let version = object["apiVersion"].as_str().unwrap();
    let root = if version == "v1" { "api" } else { "apis" };
    let path =
        format!("/{root}/{version}/namespaces/default/{plural}?dryRun=All&fieldValidation=Strict");
    let response = api.request("POST", &path, Some(object));
    if response.success() {
        Ok(())
    } else {
        Err(response.json()["message"].to_string())
    }
}
