//! A real Kubernetes control plane on loopback, for tests.
//!
//! etcd, kube-apiserver, kube-controller-manager and kube-scheduler are the real programs. Only
//! the [`Kubelet`] is a stand-in, so no container runs.
//!
//! Everything blocks, and panics with the cause when it fails, so a test reads from top to bottom:
//!
//! ```ignore
//! static CLUSTER: LazyLock<Cluster> =
//!     LazyLock::new(|| Cluster::builder().controller_manager().scheduler().nodes(2).start());
//!
//! let namespace = CLUSTER.namespace("scaling");
//! namespace.apply(MANIFEST);
//! namespace.wait_for("Memcached", "cache", |cache| condition(cache, "Ready")["status"] == "True");
//! ```
//!
//! No child process or file outlives the test process, however that ends.

mod api;
mod audit;
mod certificates;
mod chart;
mod cluster;
mod crds;
pub mod http;
mod kubeconfig;
mod kubelet;
mod machine;
mod operator;
mod process;
mod proxy;
mod runtime;
mod wait;

pub use api::{Api, condition, yaml};
pub use audit::AuditEntry;
pub use certificates::{Authority, Identity};
pub use chart::Chart;
pub use cluster::{Cluster, ClusterBuilder};
pub use crds::stand_in_crd;
pub use kubeconfig::Kubeconfig;
pub use kubelet::{Container, Kubelet};
pub use machine::{free_port, tool, workspace};
pub use operator::{Operator, OperatorBuilder};
pub use process::{Output, Process, scratch_dir};
pub use proxy::Proxy;
pub use runtime::block_on;
pub use wait::{Outcome, consistently, eventually, eventually_within};
