//! If it is admitted, it runs: the core's verdicts against a real kube-apiserver and memcached.

mod client;
mod connections;
mod crd;
mod differential;
mod generate;
mod modes;
mod pod;
mod serving;
