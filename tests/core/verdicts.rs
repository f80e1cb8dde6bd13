//! The cases in `tests/cases`, the examples, and the examples of each rule.

use std::collections::BTreeSet;

use memwarden_core::{Finding, Settings, Severity, admit, document, rules};

use crate::common::{cases, files, yaml};

#[test]
fn every_case_gets_its_verdict() {
    for (mut object, case) in cases() {
        let verdict = admit(&mut object, None, &Settings::default());
        let path = case["path"].as_str().unwrap_or_default();
        let has = |severity| {
            verdict.findings.iter().any(|finding: &Finding| {
                let rest = finding
                    .path
                    .to_string()
                    .strip_prefix(path)
                    .map(str::to_owned);
                finding.severity == severity
                    && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                    && case["text"]
                        .as_str()
                        .is_none_or(|text| text == finding.message)
            })
        };
        let holds = match case["verdict"].as_str().unwrap() {
            "reject" => has(Severity::Error),
            "warn" => verdict.allowed() && has(Severity::Warning),
            "admit" => verdict.allowed(),
            "clean" => verdict.findings.is_empty(),
            other => panic!("{other} is no verdict"),
        };
        assert!(holds, "{case}\n{:#?}", verdict.findings);
    }
}

#[test]
fn the_examples_have_no_findings() {
    for (name, mut object) in files("examples") {
        let verdict = admit(&mut object, None, &Settings::default());
        assert!(verdict.defaulted, "{name} is not one of our kinds");
        assert_eq!(verdict.findings, [], "{name}");
    }
}

#[test]
fn each_rule_fails_its_failing_example_and_nothing_fails_its_passing_one() {
    for rule in rules() {
        let settings = rule
            .example_settings()
            .map(|text| Settings::from_value(&yaml(&text)).unwrap())
            .unwrap_or_default();
        let found = |text: String| -> Vec<(&str, Severity)> {
            if rule.is_about_updates() {
                let verdict = admit(&mut yaml(&text), Some(&yaml(&rule.passing())), &settings);
                return verdict
                    .findings
                    .iter()
                    .map(|finding| (finding.rule, finding.severity))
                    .collect();
            }
            let findings = document::check(&text, &settings)
                .results
                .into_iter()
                .flat_map(|result| result.findings);
            findings
                .map(|finding| (finding.rule, finding.severity))
                .collect()
        };
        assert_eq!(
            found(rule.failing()),
            [(rule.id, rule.severity)],
            "{}",
            rule.failing()
        );
        assert_eq!(found(rule.passing()), [], "{}", rule.id);
    }
}

#[test]
fn rule_ids_are_unique_and_kebab_case() {
    let mut seen = BTreeSet::new();
    for rule in rules() {
        assert!(seen.insert(rule.id), "{} is taken", rule.id);
        assert!(
            rule.id
                .split('-')
                .all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
        );
    }
}
