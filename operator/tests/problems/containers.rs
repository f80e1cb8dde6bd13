//! Containers that can't be pulled, can't be created, or crash.

use serde_json::Value;
use testbed::Container;

use crate::{BED, Case, assert_has};

/// Has every container for which `is_faulty` holds, given its pod and itself, fare this way.
fn afflict(case: &Case, fate: Container, is_faulty: fn(&Value, &Value) -> bool) {
    BED.cluster
        .kubelet()
        .script(case.api.name(), move |pod, container| {
            if is_faulty(pod, container) {
                fate.clone()
            } else {
                Container::Ready
            }
        });
}

#[test]
fn image_pull_failed() {
    let case = Case::new("pull");
    let fate = Container::waiting("ErrImagePull", "manifest unknown");
    afflict(&case, fate, |_, container| {
        container["image"] == "memcahced:1.6"
    });
    case.create("{replicas: 2, image: 'memcahced:1.6'}");
    let problem = case.sees("ImagePullFailed", "memcahced:1.6");
    assert_has(&problem.message, "manifest unknown");
    assert_has(&problem.fix, "spec.image");
    case.change("image: memcached:1.6");
    case.recovers_from(&["ImagePullFailed"]);
}

#[test]
fn out_of_memory() {
    let case = Case::new("oom");
    afflict(
        &case,
        Container::crashing("OOMKilled", 137),
        |_, container| container["resources"]["limits"]["memory"] == "96Mi",
    );
    case.create("resources: {limits: {memory: 96Mi}}");
    assert_has(
        &case.sees("OutOfMemory", "96Mi").fix,
        "limits.memory to 128Mi",
    );
    case.change("resources: {limits: {memory: 128Mi}}");
    case.recovers_from(&["OutOfMemory"]);
}

#[test]
fn invalid_arguments() {
    let case = Case::new("arguments");
    afflict(&case, Container::crashing("Error", 71), |_, container| {
        container["args"].as_array().unwrap().contains(&"-L".into())
    });
    case.create("memcached: {extraArgs: [-L]}");
    assert_has(
        &case.sees("InvalidArguments", "exit code was 71").fix,
        "extraArgs",
    );
    case.change("memcached: {extraArgs: null}");
    case.recovers_from(&["InvalidArguments"]);
}

#[test]
fn container_not_created() {
    let case = Case::new("create");
    let message = "container has runAsNonRoot and image has non-numeric user (memcache)";
    afflict(
        &case,
        Container::waiting("CreateContainerConfigError", message),
        |pod, _| pod["spec"]["securityContext"]["runAsUser"].is_null(),
    );
    case.create("security: {podSecurityContext: {runAsNonRoot: true}}");
    assert_has(
        &case.sees("ContainerNotCreated", "non-numeric").fix,
        "runAsUser",
    );
    case.change("security: {podSecurityContext: {runAsUser: 11211}}");
    case.recovers_from(&["ContainerNotCreated"]);
}

#[test]
fn exporter_crashing() {
    let case = Case::new("exporter");
    afflict(
        &case,
        Container::crashing("OOMKilled", 137),
        |_, container| container["resources"]["limits"]["memory"] == "16Mi",
    );
    case.create("monitoring: {enabled: true, exporterResources: {limits: {memory: 16Mi}}}");
    let problem = case.sees("ExporterCrashing", "16Mi");
    assert_has(&problem.fix, "exporterResources.limits.memory to 64Mi");
    case.change("monitoring: {exporterResources: {limits: {memory: 64Mi}}}");
    case.recovers_from(&["ExporterCrashing"]);
}
