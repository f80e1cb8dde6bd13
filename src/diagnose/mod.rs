//! Turns what a cluster shows into problems, each with its evidence and its fix.
//!
//! [`diagnose`] judges one cache from a [`Snapshot`], which is small enough for the operator to
//! keep. A [`survey::Survey`] reads much more, for `memwarden doctor`, and calls it for each cache.
//! Both name causes rather than symptoms, and say nothing of a healthy cache or a normal rollout.

mod containers;
mod drain;
mod obstacle;
mod pod;
mod problem;
mod reason;
mod refusal;
mod repelled;
mod scheduling;
mod secret;
mod snapshot;
pub mod survey;
#[cfg(test)]
mod tests;
mod text;

pub use drain::Node;
pub(crate) use obstacle::Obstacle;
pub use pod::Pod;
pub use problem::{Diagnosis, Problem};
pub use reason::Reason;
pub use refusal::Refusal;
pub use secret::Secret;
pub use snapshot::{Conflict, Snapshot, diagnose};
