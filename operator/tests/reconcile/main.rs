//! The operator reconciling caches on a real control plane, with the chart's ServiceAccount and RBAC.

mod cluster_wide;
mod drift;
mod faults;
mod lifecycle;
mod rollout;
mod secrets;
mod stage;
mod takeover;
