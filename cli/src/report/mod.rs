//! The findings of one run, and the formats that they are printed in.

pub(crate) mod github;
pub(crate) mod json;
pub(crate) mod sarif;
pub(crate) mod text;

use memwarden_core::document::{Checked, Diagnostic, Report};
use memwarden_core::{Kind, Severity};

use crate::Status;
use crate::input::{Failure, Source, name_of};
use crate::terminal::{self, count};

/// One file and the verdicts on it.
pub(crate) struct Examined {
    name: String,
    /// Empty unless a finding points into it.
    text: String,
    report: Report,
}

impl Examined {
    pub(crate) fn new(source: Source, report: Report) -> Self {
        let needed = report
            .results
            .iter()
            .any(|result| !result.findings.is_empty());
        let text = if needed { source.text } else { String::new() };
        Self {
            name: name_of(&source.path),
            text,
            report,
        }
    }
}

pub(crate) struct Run {
    pub(crate) files: Vec<Examined>,
    pub(crate) failures: Vec<Failure>,
}

impl Run {
    fn results(&self) -> impl Iterator<Item = (&Examined, &Checked)> {
        self.files
            .iter()
            .flat_map(|file| file.report.results.iter().map(move |result| (file, result)))
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = (&Examined, &Diagnostic)> {
        self.results()
            .flat_map(|(file, result)| result.findings.iter().map(move |finding| (file, finding)))
    }

    /// How many findings have a safe fix.
    pub(crate) fn fixable(&self) -> usize {
        self.findings()
            .filter(|(_, finding)| finding.fixes.iter().any(|fix| fix.safe))
            .count()
    }

    fn skipped(&self) -> usize {
        self.files.iter().map(|file| file.report.skipped).sum()
    }

    /// Says on standard error what wasn't examined, whatever the format, and gives the exit status.
    pub(crate) fn conclude(&self) -> Status {
        for Failure { file, message } in &self.failures {
            terminal::error(&format!("{}: {message}", terminal::printable(file)));
        }
        if self.failures.is_empty() && self.results().next().is_none() {
            let kinds: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
            terminal::warning(&format!(
                "nothing to check: no {} resources found in {}{}",
                kinds.join(" or "),
                count(self.files.len(), "file"),
                self.skipped_clause(),
            ));
        }
        let status = |finding: &Diagnostic| match finding.severity {
            Severity::Warning => Status::Passed,
            Severity::Error if finding.is_over_limit() => Status::NotExamined,
            Severity::Error => Status::Failed,
        };
        let failures = self.failures.iter().map(|_| Status::NotExamined);
        self.findings()
            .map(|(_, finding)| status(finding))
            .chain(failures)
            .max()
            .unwrap_or(Status::Passed)
    }

    fn skipped_clause(&self) -> String {
        match self.skipped() {
            0 => String::new(),
            skipped => format!(" ({} skipped)", count(skipped, "other object")),
        }
    }
}

/// The word for a severity, which SARIF and GitHub share.
pub(crate) fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}
