//! The core through its public interface.

mod common;
mod manual;
mod properties;
mod render;
mod verdicts;
