//! Installing and removing custom resource definitions.

use serde_json::{Value, json};

use crate::api::text;
use crate::{Cluster, condition, eventually};

const CRD: &str = "CustomResourceDefinition";

/// A definition that stores any object, for a kind of another project. `scope` is `Namespaced` or
/// `Cluster`.
pub fn stand_in_crd(api_version: &str, kind: &str, plural: &str, scope: &str) -> Value {
    let (group, version) = api_version.split_once('/').expect("GROUP/VERSION");
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": CRD,
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": scope,
            "versions": [{
                "name": version,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
            }],
        },
    })
}

fn service_monitor_crd() -> Value {
    stand_in_crd(
        "monitoring.coreos.com/v1",
        "ServiceMonitor",
        "servicemonitors",
        "Namespaced",
    )
}

impl Cluster {
    /// Installs the core's definitions.
    pub fn install_crds(&self) {
        memwarden_core::crds()
            .iter()
            .for_each(|crd| self.install_crd(crd));
    }

    pub fn remove_crds(&self) {
        memwarden_core::crds()
            .iter()
            .for_each(|crd| self.remove_crd(crd));
    }

    pub fn install_service_monitor_crd(&self) {
        self.install_crd(&service_monitor_crd());
    }

    pub fn remove_service_monitor_crd(&self) {
        self.remove_crd(&service_monitor_crd());
    }

    /// Installs a definition and waits until its kind is served.
    pub fn install_crd(&self, crd: &Value) {
        self.upsert(crd);
        self.wait_for(CRD, text(&crd["metadata"]["name"]), |crd| {
            condition(crd, "Established")["status"] == "True"
        });
        let kind = text(&crd["spec"]["names"]["kind"]);
        eventually(&format!("discovery of {kind}"), || self.serves(kind));
    }

    /// Deletes a definition, with all its objects, and waits until it is gone.
    pub fn remove_crd(&self, crd: &Value) {
        let name = text(&crd["metadata"]["name"]);
        self.delete(CRD, name);
        self.wait_gone(CRD, name);
        let kind = text(&crd["spec"]["names"]["kind"]);
        eventually(&format!("discovery to drop {kind}"), || !self.serves(kind));
    }
}
