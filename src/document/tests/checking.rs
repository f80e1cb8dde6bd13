use serde_json::json;

use super::HEAD;
use crate::document::{Report, apply_defaults, check, edit, render, settings};
use crate::{Kind, Settings};

fn checked(text: &str) -> Report {
    check(text, &Settings::default())
}

/// Each finding as `LINE:COLUMN the marked text`.
fn marks(text: &str) -> Vec<String> {
    let findings = checked(text)
        .results
        .into_iter()
        .flat_map(|result| result.findings);
    findings
        .map(|at| format!("{}:{} {}", at.span.line, at.span.column, &text[at.range]))
        .collect()
}

fn rules(text: &str) -> Vec<Vec<&'static str>> {
    let results = checked(text).results.into_iter();
    results
        .map(|result| result.findings.iter().map(|finding| finding.rule).collect())
        .collect()
}

#[test]
fn a_finding_marks_its_value_or_the_nearest_key() {
    let cases = [
        ("spec:\n  replicas: 100 # many\n", "5:13 100"),
        ("spec:\r\n  replicas: \"many\"\r\n", "5:13 \"many\""),
        ("spec:\n  replcas: 1\n", "5:3 replcas"),
        ("spec:\n  replicas:\n    a: 1\n", "5:3 replicas"),
        (
            "spec:\n  security:\n    tls:\n      enabled: true\n",
            "6:5 tls",
        ),
        (
            "spec:\n  memcached:\n    extraArgs:\n      - -v\n      - -d\n",
            "8:9 -d",
        ),
        (
            "spec: {podAnnotations: {a: é😀}, replicas: 100}\n",
            "4:44 100",
        ),
        ("spec:\n  <<: {replicas: 100}\n", "5:18 100"),
        (
            "spec:\n  memcached: {threads: &many 100}\n  replicas: *many\n",
            "6:13 *many",
        ),
        ("spec:\n  replicas: 1\n  replicas: 2\n", "6:3 replicas"),
    ];
    for (body, expected) in cases {
        assert_eq!(marks(&format!("{HEAD}{body}")), [expected], "{body}");
    }
}

#[test]
fn resources_are_found_among_other_things() {
    let item = "{apiVersion: memcached.c5c3.io/v1alpha1, kind: Memcached, metadata: {name: NAME}}";
    let text = format!(
        "# Source: chart/templates/a.yaml\n{HEAD}---\nkind: Service\na: 1\na: .inf\n---\njust text\n---\n\
         apiVersion: v1\nkind: List\nitems:\n- {}\n- {{kind: Pod}}\n- {{kind: List, items: [{}]}}\n",
        item.replace("NAME", "listed"),
        item.replace("NAME", "nested"),
    );
    let report = checked(&text);
    let found: Vec<_> = report
        .results
        .iter()
        .map(|result| (result.name.as_deref(), result.line))
        .collect();
    assert_eq!(
        found,
        [
            (Some("cache"), 2),
            (Some("listed"), 15),
            (Some("nested"), 17)
        ]
    );
    assert_eq!((report.allowed(), report.skipped), (true, 3));
}

#[test]
fn faults_of_the_text_are_findings_and_hide_no_other_document() {
    let huge = format!("{HEAD}spec: {{image: {}}}\n", "a".repeat(3 << 20));
    let cases: [(&str, &[&str]); 6] = [
        ("a: [\n", &["yaml-syntax"]),
        (
            &format!("{HEAD}spec: {{{{ .Values.spec }}}}\n"),
            &["yaml-syntax"],
        ),
        (
            &format!("- {}\n", HEAD.trim().replace('\n', "\n  ")),
            &["yaml-syntax"],
        ),
        (
            &format!("{HEAD}apiVersion: v1\nkind: Service\n"),
            &["duplicate-key", "duplicate-key"],
        ),
        (
            &format!("a: {}{}\n", "[".repeat(100), "]".repeat(100)),
            &["input-limit"],
        ),
        (&huge, &["input-limit"]),
    ];
    for (text, expected) in cases {
        assert_eq!(
            rules(&format!("{text}---\n{HEAD}")),
            [expected, &[]],
            "{text:.200}"
        );
    }
}

#[test]
fn a_near_miss_is_reported_with_its_correction() {
    let cases = [
        (
            "apiVersion: memcached.c5c3.io/v1\nkind: Memcached",
            "1:13 memcached.c5c3.io/v1",
        ),
        (
            "apiVersion: memcached.c5c3.io\nkind: Memcached",
            "1:13 memcached.c5c3.io",
        ),
        (
            "apiVersion: memcache.c5c3.io/v1beta1\nkind: Memcached",
            "1:13 memcache.c5c3.io/v1beta1",
        ),
        (
            "apiVersion: memcached.c3c5.io/v1beta1\nkind: Memcached",
            "1:13 memcached.c3c5.io/v1beta1",
        ),
        (
            "apiVersion: cache.c5c3.com/v1beta1\nkind: Memcached",
            "1:13 cache.c5c3.com/v1beta1",
        ),
        ("apiVersion: apps/v1\nkind: Memcached", "1:13 apps/v1"),
        (
            "apiversion: memcached.c5c3.io/v1beta1\nkind: Memcached",
            "1:1 apiversion",
        ),
        ("kind: Memcached", "1:1 kind: Memcached"),
        (
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: memcached",
            "2:7 memcached",
        ),
        (
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcache",
            "2:7 Memcache",
        ),
        (
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Cache",
            "2:7 Cache",
        ),
        (
            "apiVersion: memcached.c5c3.io/v1beta1\nKind: Memcached",
            "2:1 Kind",
        ),
    ];
    for (head, expected) in cases {
        let text = format!("{head}\nmetadata: {{name: cache}}\n");
        assert_eq!(
            (marks(&text), rules(&text)),
            (vec![expected.into()], vec![vec!["near-miss"]])
        );
        let corrected = edit(
            &text,
            0,
            &checked(&text).results[0].findings[0].fixes[0].edits,
        )
        .unwrap();
        assert_eq!(rules(&corrected), [[""; 0]], "{corrected}");
    }
    let old_version = checked("apiVersion: memcached.c5c3.io/v1alpha1\nkind: MemcachedHealthCheck");
    assert_eq!(
        old_version.results[0].kind,
        Some(Kind::MemcachedHealthCheck)
    );
    assert!(
        old_version.results[0].findings[0]
            .message
            .contains("memcached.c5c3.io/v1beta1")
    );
}

#[test]
fn objects_of_other_projects_raise_no_alarm() {
    for text in [
        "apiVersion: memcached.openstack.org/v1beta1\nkind: Memcached\nmetadata: {}",
        "apiVersion: cache.example.com/v1alpha1\nkind: Memcached\nmetadata: {}",
        "apiVersion: kubedb.com/v1\nkind: Memcached\nmetadata: {}",
        "apiVersion: keystone.c5c3.io/v1\nkind: Keystone\nmetadata: {}",
        "kind: memcached\nreplicas: 3",
        "- hosts: all",
    ] {
        let report = checked(text);
        assert_eq!((report.results.len(), report.skipped), (0, 1), "{text}");
    }
}

#[test]
fn a_stream_may_have_far_more_documents_than_any_limit_on_one() {
    let text = "kind: Other\n---\n".repeat(100_000) + HEAD;
    let report = checked(&text);
    assert_eq!((report.skipped, report.results[0].line), (100_000, 200_001));
}

#[test]
fn defaults_refuse_nothing_and_rendering_leaves_out_what_an_error_blocks() {
    let text = format!("kind: Other\n---\n{HEAD}spec: {{memcached: {{threads: 1000}}}}\n");
    let defaulted = apply_defaults(&text);
    assert!(defaulted.report.allowed());
    assert_eq!(
        defaulted
            .objects
            .iter()
            .map(|object| &object["spec"]["replicas"])
            .collect::<Vec<_>>(),
        [1]
    );

    let rendered = render(&text, &Settings::default());
    assert!(!rendered.report.allowed());
    assert_eq!(
        rendered
            .objects
            .iter()
            .map(|object| &object["kind"])
            .collect::<Vec<_>>(),
        ["Service"]
    );
}

#[test]
fn settings_stand_alone_or_in_a_policy() {
    let as_json = |text: &str| {
        settings(text)
            .map(|found| json!(found))
            .map_err(|error| error.to_string())
    };
    let bare = as_json("guardrails: {maxReplicas: 3}").unwrap();
    assert_eq!(bare["guardrails"]["maxReplicas"], 3);
    let policies = "kind: ClusterAdmissionPolicy\nspec: {mutating: true}\n---\n\
                    kind: ClusterAdmissionPolicy\nspec: {settings: {guardrails: {maxReplicas: 3}}}\n";
    assert_eq!(as_json(policies), Ok(bare));
    let lowered = "rules: {unknown-argument: warning}";
    let both = format!(
        "kind: AdmissionPolicy\nspec: {{settings: {{{lowered}}}}}\n---\n\
         kind: AdmissionPolicy\nspec: {{settings: {{{lowered}, validateOnly: true}}}}\n"
    );
    let validating = as_json(&format!("{{{lowered}, validateOnly: true}}")).unwrap();
    assert_eq!(as_json(&both), Ok(validating));
    assert_eq!(as_json("# none\n"), Ok(json!(Settings::default())));
    assert!(as_json("guardrail: {}").unwrap_err().contains("guardrail"));
    assert!(
        as_json("rules: {}\n---\nrules: {}")
            .unwrap_err()
            .contains("found 2")
    );
}
