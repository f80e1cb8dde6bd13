//! The report, for a person.

use annotate_snippets::renderer::{AnsiColor, Style};
use memwarden_core::diagnose::survey::{Entry, Report, Subject, Summary};

use crate::terminal::{Stream, count};

/// `namespace` is the one that was examined, if not all were.
pub(super) fn render(report: &Report, namespace: Option<&str>) -> String {
    let mut sections = Vec::new();
    let general = findings(report, None);
    if !general.is_empty() {
        sections.push(format!("Operator and cluster\n{general}"));
    }
    for cache in &report.caches {
        sections.push(format!(
            "{}\n{}",
            heading(cache),
            findings(report, Some(&cache.subject))
        ));
    }
    sections.push(conclusion(report, namespace));
    sections.join("\n")
}

fn heading(cache: &Summary) -> String {
    let mut heading = format!("Memcached {}", cache.subject);
    if let Some((ready, wanted)) = cache.ready_replicas.zip(cache.replicas) {
        heading += &format!(": {ready} of {wanted} ready");
    }
    if cache.client_allowed == Some(true) {
        heading += "\n  The network policies let the client connect.";
    }
    heading
}

fn findings(report: &Report, subject: Option<&Subject>) -> String {
    let mut text = String::new();
    for (label, color, entries) in [
        ("problem", AnsiColor::Red, &report.problems),
        ("note", AnsiColor::Cyan, &report.notes),
    ] {
        let style = style(color);
        for Entry { problem, log, .. } in entries.iter().filter(|e| e.subject.as_ref() == subject) {
            text += &format!(
                "  {style}{label}[{}]{style:#}: {}\n",
                problem.reason, problem.message
            );
            text.extend(log.iter().map(|line| format!("    | {line}\n")));
            text += &format!("    fix: {}\n", problem.fix);
        }
    }
    for gap in report
        .unchecked
        .iter()
        .filter(|gap| gap.subject.as_ref() == subject)
    {
        let style = style(AnsiColor::Yellow);
        text += &format!("  {style}unchecked{style:#}: {}: {}\n", gap.what, gap.why);
    }
    text
}

fn style(color: AnsiColor) -> Style {
    if Stream::Stdout.has_color() {
        color.on_default().bold()
    } else {
        Style::new()
    }
}

fn conclusion(report: &Report, namespace: Option<&str>) -> String {
    let is_ready =
        |cache: &Summary| cache.replicas.is_some() && cache.ready_replicas >= cache.replicas;
    let mut text = match (report.problems.len(), report.unchecked.len()) {
        (0, 0) if !report.caches.iter().all(is_ready) => {
            "No cause was found, but not every cache is ready yet.".to_owned()
        }
        (0, 0) => "No problems found.".to_owned(),
        (problems, 0) => format!("{} found.", count(problems, "problem")),
        (0, gaps) => format!(
            "Nothing is wrong in what could be read; {} unchecked.",
            count(gaps, "item")
        ),
        (problems, gaps) => {
            format!(
                "{} found; {} unchecked.",
                count(problems, "problem"),
                count(gaps, "item")
            )
        }
    };
    if report.caches.is_empty() && report.complete {
        text += &match namespace {
            Some(namespace) => {
                format!(" There is no cache in namespace {namespace:?}; -A looks in all.")
            }
            None => " There is no cache in any namespace.".to_owned(),
        };
    }
    text + "\n"
}
