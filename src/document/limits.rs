//! How much input is read. Anything larger is refused before it costs time or memory.

const MIB: usize = 1 << 20;

/// The most bytes in one file or text.
pub const MAX_INPUT_BYTES: usize = 256 * MIB;

/// One document is held in memory as a whole, and may be a `List` of a cluster's every resource.
pub(super) const MAX_DOCUMENT_BYTES: usize = 64 * MIB;
pub(super) const MAX_NODES: usize = 10_000_000;

/// The API server takes no larger request.
pub(super) const MAX_RESOURCE_BYTES: usize = 3 * MIB;

/// Bounds every recursion over a document, here and in the rules.
pub(super) const MAX_DEPTH: usize = 100;

/// Aliases may add this multiple of their document's size, so that time stays linear in the input.
pub(super) const MAX_ALIAS_FACTOR: usize = 100;
pub(super) const MAX_ALIAS_BYTES: usize = 16 * MIB;

/// Says that `what` exceeds a limit in bytes.
pub(super) fn too_large(what: &str, limit: usize) -> String {
    format!("the {what} is larger than the limit of {} MiB", limit / MIB)
}
