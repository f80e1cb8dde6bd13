//! The pages of the manual that are generated, and the YAML in the others.

use std::fmt::Write;
use std::fs;

use memwarden_core::{Kind, Rule, Settings, Severity, admit, document, rules};
use serde_json::Value;

use crate::common::{assert_generated, root};

fn class(rule: &Rule) -> &'static str {
    match rule.severity {
        _ if rule.is_guardrail() => "guardrail",
        _ if rule.enforced() => "error, always",
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// An example without the lines that all share.
fn excerpt(manifest: &str) -> &str {
    let header = "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\n";
    let Some(rest) = manifest.strip_prefix(header) else {
        return manifest;
    };
    rest.strip_prefix("metadata:\n  name: cache\n")
        .filter(|rest| rest.starts_with("spec"))
        .unwrap_or(rest)
}

#[test]
fn the_rule_reference_is_current() -> std::fmt::Result {
    let mut page = String::from(
        "# Rules\n\n<!-- Generated from src/rules by tests/core/manual.rs. -->\n\n\
         A page to look things up in: `memwarden explain RULE` prints the same. [Settings](settings.md) can change \
         the severity of any rule that isn't marked \"always\", and switch guardrails on.\n\n\
         | Rule | Severity | Finds |\n|---|---|---|\n",
    );
    for rule in rules() {
        writeln!(
            page,
            "| [`{0}`](#{0}) | {1} | {2} |",
            rule.id,
            class(rule),
            rule.summary
        )?;
    }
    for rule in rules() {
        writeln!(
            page,
            "\n## {}\n\n{}. {}\n\n**Remedy:** {}\n",
            rule.id, rule.summary, rule.explanation, rule.remedy
        )?;
        writeln!(page, "<details><summary>Example</summary>\n\n```yaml")?;
        if let Some(settings) = rule.example_settings() {
            writeln!(page, "# Settings\n{settings}---")?;
        }
        let fails = if rule.is_about_updates() {
            "Fails as an update of the next"
        } else {
            "Fails"
        };
        let (failing, passing) = (rule.failing(), rule.passing());
        writeln!(
            page,
            "# {fails}\n{}---\n# Passes\n{}```\n\n</details>",
            excerpt(&failing),
            excerpt(&passing)
        )?;
    }
    assert_generated("docs/rules.md", &page);
    Ok(())
}

/// A row for each field of ours. The Kubernetes types below them have their own reference.
fn field_rows(schema: &Value, prefix: &str, table: &mut String) {
    const SECTIONS: &[&str] = &[
        "memcached",
        "highAvailability",
        "podDisruptionBudget",
        "gracefulShutdown",
        "monitoring",
        "serviceMonitor",
        "security",
        "tls",
        "sasl",
        "networkPolicy",
        "autoscaling",
        "service",
        "guardrails",
    ];
    for name in schema["x-order"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
    {
        let field = &schema["properties"][name];
        if SECTIONS.contains(&name) {
            field_rows(field, &format!("{prefix}{name}."), table);
            continue;
        }
        let range = match (&field["minimum"], &field["maximum"]) {
            (Value::Null, _) => String::new(),
            (min, Value::Null) => format!(" At least {min}."),
            (min, max) => format!(" From {min} to {max}."),
        };
        let default = match &field["default"] {
            Value::String(text) => format!("`{text}`"),
            Value::Number(number) => format!("`{number}`"),
            _ => String::new(),
        };
        table.push_str(&format!(
            "| `{prefix}{name}` | {default} | {}{range} |\n",
            field["description"].as_str().unwrap()
        ));
    }
}

#[test]
fn the_tables_of_fields_are_current() {
    let spec = Kind::Memcached.schema()["properties"]["spec"].take();
    for (path, schema) in [
        ("docs/resource.md", spec),
        ("docs/settings.md", Settings::schema()),
    ] {
        let mut table = String::from("| Field | Default | Meaning |\n|---|---|---|\n");
        field_rows(&schema, "", &mut table);
        let page = fs::read_to_string(root(path)).unwrap();
        let (open, close) = (
            "<!-- Generated from the schema by tests/core/manual.rs. -->\n",
            "<!-- End of generated text. -->",
        );
        let (before, after) = (
            page.split_once(open).unwrap().0,
            page.split_once(close).unwrap().1,
        );
        assert_generated(path, &format!("{before}{open}\n{table}\n{close}{after}"));
    }
}

#[test]
fn manifests_and_settings_in_the_manual_are_valid() {
    let pages = fs::read_dir(root("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root("README.md")]);
    let mut checked = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|it| it == "md") && !page.ends_with("rules.md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        for block in text
            .split("```yaml\n")
            .skip(1)
            .map(|rest| rest.split_once("```").unwrap().0)
        {
            for mut value in
                document::read(block).unwrap_or_else(|error| panic!("{}: {error}", page.display()))
            {
                if value.get("guardrails").is_some() {
                    Settings::from_value(&value).unwrap();
                } else if Kind::of(&value).is_some() {
                    assert_eq!(
                        admit(&mut value, None, &Settings::default()).findings,
                        [],
                        "{}",
                        page.display()
                    );
                } else {
                    continue;
                }
                checked += 1;
            }
        }
    }
    assert!(checked >= 2, "only {checked} were found");
}
