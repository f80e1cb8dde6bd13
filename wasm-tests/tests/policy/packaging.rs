//! What Kubewarden needs in order to load the module, and the files that describe it.

use std::fs;

use memwarden_core::document::read;
use memwarden_core::{GROUP, Kind};
use serde_json::{Value, json};
use wasm_tests::in_checkout;
use wasmparser::{Parser, Payload};

use crate::{POLICY, settings, yaml};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn file(path: &str) -> String {
    fs::read_to_string(in_checkout(path)).unwrap()
}

fn metadata() -> Value {
    yaml(&file("policy/metadata.yml"))
}

fn annotation(name: &str) -> String {
    let value = &metadata()["annotations"][name];
    value.as_str().expect(name).to_owned()
}

fn image() -> String {
    format!("{}:v{VERSION}", annotation("io.kubewarden.policy.ociUrl"))
}

#[test]
fn the_module_imports_only_from_wapc() {
    let imports = POLICY.module().imports();
    let mut modules: Vec<_> = imports.map(|import| import.module()).collect();
    modules.dedup();
    assert_eq!(modules, ["wapc"]);
}

#[test]
fn the_module_speaks_protocol_v1() {
    assert_eq!(POLICY.call("protocol_version", b"").unwrap(), br#""v1""#);
}

#[test]
fn the_module_embeds_its_metadata() {
    let module = fs::read(in_checkout("dist/policy.wasm")).unwrap();
    let embedded: Vec<Value> = Parser::new(0)
        .parse_all(&module)
        .filter_map(|payload| match payload.unwrap() {
            Payload::CustomSection(section) if section.name() == "io.kubewarden.metadata" => {
                Some(serde_json::from_slice(section.data()).unwrap())
            }
            _ => None,
        })
        .collect();

    let mut expected = metadata();
    expected["protocolVersion"] = json!("v1");
    assert_eq!(embedded, [expected]);
}

#[test]
fn the_metadata_covers_every_kind() {
    let rules = json!([{
        "apiGroups": [GROUP],
        "apiVersions": ["*"],
        "resources": Kind::ALL.iter().map(|kind| kind.plural()).collect::<Vec<_>>(),
        "operations": ["CREATE", "UPDATE"],
    }]);
    assert_eq!(metadata()["rules"], rules);
    assert_eq!(metadata()["mutating"], true);
    assert_eq!(annotation("io.kubewarden.policy.version"), VERSION);
}

#[test]
fn artifact_hub_is_told_the_same() {
    let package = yaml(&file("artifacthub-pkg.yml"));
    for (pointer, name) in [
        ("/name", "io.kubewarden.policy.title"),
        ("/version", "io.kubewarden.policy.version"),
        ("/description", "io.kubewarden.policy.description"),
        ("/license", "io.kubewarden.policy.license"),
        ("/displayName", "io.artifacthub.displayName"),
        (
            "/annotations/kubewarden~1resources",
            "io.artifacthub.resources",
        ),
    ] {
        assert_eq!(package.pointer(pointer), Some(&annotation(name).into()));
    }
    let images = json!([{"name": "policy", "image": image()}]);
    assert_eq!(package["containersImages"], images);
    let rules = package["annotations"]["kubewarden/rules"].as_str().unwrap();
    assert_eq!(yaml(rules), metadata()["rules"]);
}

#[test]
fn the_manifests_deploy_it_to_mutate_and_then_to_validate() {
    let manifests = file("policy/deploy.yaml");
    let with_guardrails = manifests.replace("\n    # ", "\n    ");
    assert_ne!(manifests, with_guardrails);

    for text in [manifests, with_guardrails] {
        let policies = read(&text).unwrap();
        assert_eq!(policies.len(), 2);
        for (policy, mutating) in policies.iter().zip([true, false]) {
            let spec = &policy["spec"];
            assert_eq!(spec["module"], format!("registry://{}", image()));
            assert_eq!(spec["rules"], metadata()["rules"]);
            assert_eq!(spec["mutating"], mutating);
            assert_eq!(spec["settings"]["validateOnly"] == true, !mutating);
            assert_eq!(settings::problem(&spec["settings"].to_string()), None);
        }
    }
}
