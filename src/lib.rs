//! The core of Memwarden.

#![forbid(unsafe_code)]

pub mod diagnose;
pub mod document;
pub mod health;
pub mod reconcile;
