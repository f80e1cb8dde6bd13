//! `memwarden explain`.

use anyhow::Result;
use memwarden_core::Rule;

use crate::report::level;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A rule's id, as a finding shows it in brackets
    rule: Option<String>,
}

pub(crate) fn text(args: &Args) -> Result<String> {
    Ok(match &args.rule {
        Some(id) => details(memwarden_core::rule(id)?),
        None => list(),
    })
}

fn list() -> String {
    let width = memwarden_core::rules()
        .map(|rule| rule.id.len())
        .max()
        .unwrap_or(0);
    let row = |rule: &Rule| format!("{:width$}  {:9}  {}\n", rule.id, class(rule), rule.summary);
    memwarden_core::rules().map(row).collect()
}

fn class(rule: &Rule) -> &'static str {
    if rule.is_guardrail() {
        "guardrail"
    } else {
        level(rule.severity)
    }
}

fn details(rule: &Rule) -> String {
    let Rule {
        id,
        summary,
        explanation,
        remedy,
        ..
    } = rule;
    let setting = match rule.example_settings() {
        Some(settings) => example("It applies only under settings such as these", &settings),
        None if rule.enforced() => "Settings can't lower it.\n".to_owned(),
        None => {
            format!("Settings can change its severity: `rules: {{{id}: error|warning|off}}`.\n")
        }
    };
    let (passes, fails) = match rule.is_about_updates() {
        true => ("Where this is stored", "This update fails"),
        false => ("This passes", "This fails"),
    };
    format!(
        "{id} ({}): {summary}\n\n{explanation}\n\nRemedy: {remedy}\n\n{setting}\n{}\n{}",
        class(rule),
        example(passes, &rule.passing()),
        example(fails, &rule.failing()),
    )
}

fn example(heading: &str, yaml: &str) -> String {
    let indented: String = yaml.lines().map(|line| format!("    {line}\n")).collect();
    format!("{heading}:\n\n{indented}")
}
