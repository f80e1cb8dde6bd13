//! `memwarden check`.

use anyhow::Result;
use memwarden_core::Settings;
use memwarden_core::document::{self, Report};
use rayon::prelude::*;

use crate::Status;
use crate::input::{Paths, SettingsFile};
use crate::report::{Examined, Run, github, json, sarif, text};
use crate::terminal::{Stream, count};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    #[command(flatten)]
    settings: SettingsFile,
    /// Exit with status 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people: the source line, the rule and the remedy
    Text,
    /// One result for each resource
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let settings = args.settings.load()?;
    let (files, failures) = args.paths.process(|source| {
        let report = in_parallel(&source.text, &settings);
        Ok(Examined::new(source, report))
    });
    let run = Run { files, failures };

    Stream::Stdout.write(&match args.output {
        Format::Text => text::findings(&run, Stream::Stdout) + &text::summary(&run) + &hint(&run),
        Format::Json => json::render(&run)?,
        Format::Sarif => sarif::render(&run),
        Format::Github => github::render(&run),
    })?;
    let status = run.conclude();
    let denied = args.deny_warnings && run.findings().next().is_some();
    Ok(if denied {
        status.max(Status::Failed)
    } else {
        status
    })
}

fn hint(run: &Run) -> String {
    match run.fixable() {
        0 => String::new(),
        fixable => format!(
            "`memwarden fix` has a fix for {}.\n",
            count(fixable, "finding")
        ),
    }
}

pub(crate) fn in_parallel(text: &str, settings: &Settings) -> Report {
    let reports = document::split(text)
        .into_par_iter()
        .map(|document| document.check(settings));
    reports.reduce(Report::default, |mut report, next| {
        report.append(next);
        report
    })
}
