use std::process::Command;

use memwarden_core::document::read;
use serde_json::Value;

use crate::sandbox::{LITTLE_HEADROOM, Outcome, PROGRAM, Sandbox, TOO_LITTLE_MEMORY, manifest};

#[test]
fn default_prints_one_object_or_a_list() {
    let sandbox = Sandbox::new()
        .with("a.yaml", manifest("a", TOO_LITTLE_MEMORY))
        .with("b.yaml", manifest("b", "{}"));
    let object = sandbox.run("default -o json a.yaml").exits(0).json();
    assert_eq!(object["spec"]["memcached"]["maxMemoryMB"], 64);

    let list = sandbox.run("default -o json .").json();
    assert_eq!(
        (list["kind"].as_str(), &list["items"][0]),
        (Some("List"), &object)
    );
    assert_eq!(
        Value::from(read(&sandbox.run("default .").stdout).unwrap()),
        list["items"]
    );
}

#[test]
fn render_prints_the_children_and_warns_apart_from_them() {
    let sandbox = Sandbox::new().with("a.yaml", manifest("a", LITTLE_HEADROOM));
    let objects = read(
        &sandbox
            .run("render a.yaml")
            .exits(0)
            .says("warning[")
            .stdout,
    )
    .unwrap();
    assert_eq!(
        objects
            .iter()
            .map(|object| &object["kind"])
            .collect::<Vec<_>>(),
        ["Service", "Deployment"]
    );

    let list = sandbox.run("render --output json a.yaml").json();
    assert_eq!(
        list,
        serde_json::json!({"apiVersion": "v1", "kind": "List", "items": objects})
    );
}

#[test]
fn after_an_error_no_object_is_printed() {
    let good = manifest("good", "{}");
    for (command, bad) in [
        ("render -", manifest("bad", TOO_LITTLE_MEMORY)),
        ("default -", "a: [".into()),
    ] {
        let outcome = Sandbox::new().pipe(&format!("{good}---\n{bad}"), command);
        assert_eq!(outcome.exits(1).says("error[").stdout, "");
    }
}

#[test]
fn explain_lists_every_rule_and_suggests_for_a_typo() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("explain").exits(0).stdout;
    for rule in memwarden_core::rules() {
        assert!(
            list.lines()
                .any(|line| line.split(' ').next() == Some(rule.id)),
            "{}",
            rule.id
        );
    }
    for id in ["memory-limit", "yaml-syntax"] {
        let rule = memwarden_core::rule(id).unwrap();
        sandbox
            .run(&format!("explain {id}"))
            .exits(0)
            .prints(rule.explanation)
            .prints(rule.remedy);
    }
    sandbox
        .run("explain memory-limt")
        .exits(2)
        .says("memory-limit");
}

#[test]
fn crds_and_schema_are_those_of_the_core() {
    assert_eq!(
        read(&Sandbox::new().run("crds").exits(0).stdout),
        Ok(memwarden_core::crds())
    );
    assert_eq!(
        Sandbox::new().run("schema").exits(0).json(),
        memwarden_core::json_schema()
    );
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .prints("deny-warnings");
    }
}

#[cfg(unix)]
#[test]
fn it_is_a_kubectl_plugin_under_that_name() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(PROGRAM, sandbox.path("kubectl-memcached")).unwrap();
    let mut kubectl = Command::new(testbed::tool("kubectl"));
    kubectl
        .args(["memcached", "check", "--help"])
        .env("PATH", sandbox.path(""));
    Outcome::of(&mut kubectl, "")
        .exits(0)
        .prints("Usage: kubectl memcached check");
}
