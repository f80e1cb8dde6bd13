//! The operator as a process: its servers, its lease, and how it outlasts a broken cluster.

mod admission;
mod certificates;
mod election;
mod gatekeeper;
mod metrics;
mod outages;
mod rights;
mod secrecy;
mod startup;
mod support;
