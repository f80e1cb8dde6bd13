use fastrand::Rng;
use serde_json::json;

use super::scribe::{Scribe, comments};
use super::{HEAD, path};
use crate::document::{check, fix, objects, read};
use crate::{Edit, Settings, Severity};

#[test]
fn only_what_can_have_one_meaning_is_changed() {
    let cases = [
        (
            "spec:\n  Replicas: 2 # two\n",
            "spec:\n  replicas: 2 # two\n",
        ),
        (
            "spec: {Resources: {Limits: {Memory: 1Gi, CPU: 1}}}",
            "spec: {resources: {limits: {memory: 1Gi, cpu: 1}}}",
        ),
        ("spec: {Replicas: '2'} # two", "spec: {replicas: 2} # two"),
        (
            "spec:\n  PodLabels:\n    version: 1.10 # as written\n",
            "spec:\n  podLabels:\n    version: \"1.10\" # as written\n",
        ),
        (
            "spec: {replicas: 3, highAvailability: {podDisruptionBudget: {enabled: 'true', minAvailable: '1'}}}",
            "spec: {replicas: 3, highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 1}}}",
        ),
        (
            "spec: {podLabels: {version: 1.10, paid: yes}}",
            "spec: {podLabels: {version: \"1.10\", paid: \"yes\"}}",
        ),
        (
            "spec:\n  resources: &r {requests: {cpu: 0.5}}\n  monitoring: {exporterResources: *r}\n",
            "spec:\n  resources: &r {requests: {cpu: \"0.5\"}}\n  monitoring: {exporterResources: *r}\n",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(
            fix(&format!("{HEAD}{before}"), &Settings::default()).text,
            format!("{HEAD}{after}")
        );
    }
    for unchanged in [
        "spec: {Replicas: 1000}",
        "spec: {Replicas: '1000'}",
        "spec: {Replicas: 3, REPLICAS: 2}",
        "spec: {resources: {limits: {Memory: 1Gi, memory: 2Gi}}}",
        "spec: {replcas: 2}",
        "spec: {Replicas: 2, replicas: 1}",
        "spec: {Replicas: 2, Replicas: 3}",
        "spec: {resources: {limits: {memory: 64Mi}}}",
        "spec: {Replicas: 2",
    ] {
        let text = format!("{HEAD}{unchanged}");
        let fixed = fix(&text, &Settings::default());
        assert_eq!((fixed.text, fixed.applied.len()), (text, 0));
    }
}

fn errors(text: &str) -> Vec<String> {
    let results = check(text, &Settings::default()).results.into_iter();
    let errors = results
        .flat_map(|result| result.findings)
        .filter(|finding| finding.severity == Severity::Error);
    errors
        .map(|error| format!("{} {}", error.rule, error.path))
        .collect()
}

#[test]
fn fixes_converge_add_no_error_and_keep_the_rest() {
    const OTHER: &str = "\u{feff}kind:   Other # stays\r\nReplicas: 0.5\n";
    let fields = [
        ("replcas", json!(2)),
        ("Replicas", json!(3)),
        ("replicas", json!("4")),
        ("memcached.Verbosity", json!("1")),
        ("PodAnnotations.weight", json!(1.5)),
        ("image", json!("memcached:1.6 ")),
        ("memcached.maxMemoryMb", json!(128)),
        ("memcached.Threads", json!(1000)),
        ("memcached.maxItemSize", json!("2M")),
        ("memcached.extraArgs", json!(["-R", 30])),
        ("memcached.extraArgs", json!(["-o modern", "-d"])),
        ("resources.requests.cpu", json!(0.5)),
        ("resources.limits.memory", json!("64Mi")),
        ("monitoring.exporterResources.requests.cpu", json!(0.5)),
        ("monitoring.enabled", json!("true")),
        ("highAvailability.antiAffinityPreset", json!("Soft")),
        ("podLabels.paid", json!(true)),
        ("service.annotations.port", json!(9150)),
    ];
    let mut applied = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut object = read(HEAD).unwrap().remove(0);
        for (field, value) in rng.choose_multiple(fields.iter(), 5) {
            Edit::Set {
                path: path(&format!("spec.{field}")),
                value: value.clone(),
            }
            .apply(&mut object);
        }
        let before = format!("{OTHER}---\n{}---\n{OTHER}", Scribe::write(rng, &object));
        let fixed = fix(&before, &Settings::default());
        let after = &fixed.text;
        let context = format!("seed {seed}:\n{before}\n{after}");
        applied += fixed.applied.len();

        let old_errors = errors(&before);
        assert!(
            errors(after).iter().all(|error| old_errors.contains(error)),
            "{context}"
        );
        assert_eq!(fix(after, &Settings::default()).text, *after, "{context}");
        let from_json = fix(&object.to_string(), &Settings::default()).text;
        assert_eq!(
            objects(after),
            objects(&from_json),
            "the layout changed the outcome: {context}"
        );

        assert_eq!(comments(after), comments(&before), "{context}");
        assert!(
            after.starts_with(OTHER) && after.ends_with(OTHER),
            "{context}"
        );
        if !before.contains('*') {
            let mut lost: Vec<_> = before.split_inclusive('\n').collect();
            lost.retain(|line| !line.trim().is_empty());
            for kept in after.split_inclusive('\n') {
                if let Some(index) = lost.iter().position(|line| *line == kept) {
                    lost.remove(index);
                }
            }
            // Removing the last item between brackets also takes the comma of the line above.
            let removals = fixed
                .applied
                .iter()
                .filter(|fix| fix.title.starts_with("Remove"));
            let allowed = fixed.applied.len() + removals.count();
            assert!(
                lost.len() <= allowed,
                "a fix changed other lines: {context}"
            );
        }
    }
    assert!(applied > 200, "only {applied} fixes were applied");
}
