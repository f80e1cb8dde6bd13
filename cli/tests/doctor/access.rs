//! What doctor does with few rights, a wrong name or no cluster.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;
use testbed::{Output, eventually, free_port, scratch_dir, tool};

use crate::{BED, Case, assert_has, beside_others, doctor, text};

#[test]
fn what_may_not_be_read_is_unchecked_and_nothing_is_written() {
    let _turn = beside_others();
    let case = Case::new("rights");
    case.deploy("security: {sasl: {enabled: true, credentialsSecretRef: {name: absent}}}");
    let user = BED
        .cluster
        .service_account(case.api.name(), "viewer")
        .with_namespace(case.api.name());
    let blind = doctor(&user, &[]);
    assert_eq!(blind.code, Some(2));
    assert_has(&blind.stdout, "unchecked: the Memcached resources");

    let kubectl = |command: &str| {
        case.api
            .kubectl(&command.split(' ').collect::<Vec<_>>())
            .assert_success()
    };
    kubectl("create role viewer --verb=get,list --resource=memcacheds,deployments,services");
    kubectl(&format!(
        "create rolebinding viewer --role=viewer --user={}",
        user.user()
    ));
    let report = eventually("the role to take effect", || {
        Some(doctor(&user, &["-o", "json"])).filter(Output::success)
    });
    let report = report.json();
    let unchecked: Vec<_> = report["unchecked"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gap| text(&gap["what"]))
        .collect();
    assert_eq!(
        unchecked,
        [
            "the admission webhooks",
            "the operator",
            "the Secret absent",
            "the pods"
        ]
    );
    assert_has(
        text(&report["unchecked"][3]["why"]),
        "cannot list resource \"pods\"",
    );
    assert_eq!(report["problems"], json!([]));
    assert!(!doctor(&user, &[]).stdout.contains("No problems"));

    kubectl(&format!(
        "create clusterrolebinding viewer --clusterrole=cluster-admin --user={}",
        user.user()
    ));
    eventually("every check to run", || {
        doctor(&user, &["-o", "json"]).json()["unchecked"] == json!([])
    });
    assert_has(&doctor(&user, &[]).stdout, "problem[SecretNotFound]");
    let requests = BED.cluster.audit(user.user());
    assert!(requests.len() > 50 && !requests.iter().any(|request| request.is_write()));
}

#[test]
fn what_cannot_be_examined_exits_with_2_and_the_cause() {
    let _turn = beside_others();
    let case = Case::new("errors");
    case.deploy("{}");
    let broken = scratch_dir().join("kubeconfig");
    fs::write(&broken, "users: [{name: me, user: {token: [hunter2]}}]").unwrap();
    let nowhere = BED
        .cluster
        .admin()
        .with_server(&format!("https://127.0.0.1:{}", free_port()));
    for (args, cause) in [
        (&["other"][..], "there is no Memcached named other"),
        (
            &["cache", "--client=default/absent"],
            "there is no pod named absent",
        ),
        (&["cache", "--client=absent"], "expected NAMESPACE/POD"),
        (&["../secrets"], "a name has lower-case letters"),
        (&["--context=absent"], "no context \"absent\""),
        (&["--kubeconfig=/absent"], "/absent"),
        (
            &["--kubeconfig", broken.to_str().unwrap()],
            "it is not valid",
        ),
        (
            &["--kubeconfig", nowhere.path().to_str().unwrap()],
            "Connection refused",
        ),
    ] {
        let output = case.run(args);
        assert_eq!(
            (output.code, output.stdout.as_str()),
            (Some(2), ""),
            "{args:?}"
        );
        assert_has(&output.stderr, cause);
        assert!(!output.stderr.contains("hunter2"));
    }
}

#[test]
fn it_is_also_a_kubectl_plugin() {
    let _turn = beside_others();
    let (case, plugins) = (Case::new("plugin"), scratch_dir());
    symlink(
        env!("CARGO_BIN_EXE_memwarden"),
        plugins.join("kubectl-memcached"),
    )
    .unwrap();
    let mut kubectl = Command::new(tool("kubectl"));
    kubectl
        .env("PATH", plugins)
        .env("KUBECONFIG", BED.cluster.admin().path());
    let output = Output::of(kubectl.args(["memcached", "doctor", "-n", case.api.name()]));
    assert_has(
        &output.assert_success().stdout,
        "There is no cache in namespace",
    );
}
