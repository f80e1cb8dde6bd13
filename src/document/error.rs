//! What can be wrong with a text before any rule sees it.

use std::ops::Range;

use super::position::Position;

/// Text that can't be read, and where reading stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct InputError {
    /// The cause.
    pub message: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in UTF-16 code units.
    pub column: usize,
}

impl InputError {
    pub(super) fn new(message: impl Into<String>, at: Position) -> Self {
        Self {
            message: message.into(),
            line: at.line,
            column: at.column,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FaultKind {
    Syntax,
    DuplicateKey,
    Limit,
}

/// A fault in one document, at a range of that document's bytes.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) kind: FaultKind,
    pub(super) message: String,
    pub(super) range: Range<usize>,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, message: impl Into<String>, range: Range<usize>) -> Self {
        Self {
            kind,
            message: message.into(),
            range,
        }
    }
}
