//! What checking a text finds. Serialized, this is the JSON of the CLI and of the npm package.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::position::Span;
use crate::{Fix, Kind, Path, Severity};

/// The verdicts on a text.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// One for each of our resources and each document that can't be read, in the text's order.
    pub results: Vec<Checked>,
    /// How many objects were of other kinds.
    pub skipped: usize,
}

impl Report {
    /// Whether no result has an error.
    pub fn allowed(&self) -> bool {
        self.results.iter().all(|result| result.allowed)
    }

    /// Adds the report on the next part of the text.
    pub fn append(&mut self, mut next: Report) {
        self.results.append(&mut next.results);
        self.skipped += next.skipped;
    }
}

/// The verdict on one resource.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Checked {
    /// The kind that it has or nearly has. `None` for a document that can't be read.
    #[serde(serialize_with = "kind_name")]
    pub kind: Option<Kind>,
    /// `metadata.name`.
    pub name: Option<String>,
    /// `metadata.namespace`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Whether no finding is an error.
    pub allowed: bool,
    /// Its first line, counted from 1.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
    /// Its bytes in the text.
    #[serde(skip)]
    pub range: Range<usize>,
    /// In the order in which admission reports them.
    pub findings: Vec<Diagnostic>,
}

/// A finding with its place in the text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The rule's id.
    pub rule: &'static str,
    /// Whether it refuses the resource.
    pub severity: Severity,
    /// The field. It is empty for a finding about the text itself.
    #[serde(serialize_with = "path_text")]
    pub path: Path,
    /// The whole line that admission shows.
    pub message: String,
    /// The remedy.
    pub help: String,
    /// Where to mark it.
    #[serde(flatten)]
    pub span: Span,
    /// The same stretch, in bytes of the text.
    #[serde(skip)]
    pub range: Range<usize>,
    /// Remedies that [`edit`](super::edit) can apply.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// Whether it says that a document was too large to be examined.
    pub fn is_over_limit(&self) -> bool {
        self.rule == crate::rules::input::INPUT_LIMIT.id
    }
}

fn kind_name<S: Serializer>(kind: &Option<Kind>, serializer: S) -> Result<S::Ok, S::Error> {
    kind.map(Kind::name).serialize(serializer)
}

fn path_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(path)
}
