use std::fs::File;
use std::process::Stdio;

use memwarden_core::document::{Encoding, MAX_INPUT_BYTES};
use serde_json::{Value, json};

use crate::sandbox::{LITTLE_HEADROOM, Outcome, Sandbox, TOO_LITTLE_MEMORY, manifest};

fn three_verdicts() -> Sandbox {
    Sandbox::new()
        .with("good.yaml", manifest("good", "{}"))
        .with("risky.yaml", manifest("risky", LITTLE_HEADROOM))
        .with("bad.yaml", manifest("bad", TOO_LITTLE_MEMORY))
}

#[test]
fn the_exit_status_is_that_of_the_worst_input() {
    let sandbox = three_verdicts()
        .with("broken.yaml", "a: [")
        .with("deep.yaml", "[".repeat(1000))
        .with("latin1.yaml", b"# caf\xe9")
        .with("cap.yaml", "guardrails: {requireTls: true}")
        .with("typo.yaml", "rules: {memory-limt: \"off\"}");
    for (arguments, status) in [
        ("good.yaml", 0),
        ("risky.yaml", 0),
        ("--deny-warnings good.yaml", 0),
        ("--deny-warnings risky.yaml", 1),
        ("good.yaml bad.yaml", 1),
        ("broken.yaml", 1),
        ("--settings cap.yaml good.yaml", 1),
        ("--settings typo.yaml good.yaml", 2),
        ("bad.yaml absent.yaml", 2),
        ("deep.yaml", 2),
        ("latin1.yaml", 2),
        ("--output xml good.yaml", 2),
    ] {
        assert_eq!(
            sandbox.run(&format!("check {arguments}")).status,
            status,
            "{arguments}"
        );
    }
}

#[test]
fn text_shows_the_line_the_rule_and_the_remedy() {
    let sandbox = three_verdicts();
    let finding = &sandbox.run("check -o json bad.yaml").json()["results"][0]["findings"][0];
    let text = |key: &str| finding[key].as_str().unwrap();
    let expected = format!(
        "error[memory-limit]: {}\n --> bad.yaml:8:15\n  |\n8 |       memory: 64Mi\n  |               ^^^^\n  |\n  = help: {}\n",
        text("message"),
        text("help"),
    );
    sandbox
        .run("check .")
        .prints("Checked 3 resources in 3 files: 1 error, 1 warning.");
    sandbox.run("check bad.yaml").prints(&expected);
    Outcome::of(
        sandbox.command("check bad.yaml").env("CLICOLOR_FORCE", "1"),
        "",
    )
    .prints("\x1b[");
}

#[test]
fn json_has_one_result_for_each_resource_in_input_order() {
    let outcome = three_verdicts().pipe(
        &manifest("piped", "{}"),
        "check --output json good.yaml - absent.yaml bad.yaml good.yaml",
    );
    assert_eq!(outcome.each("file"), ["good.yaml", "<stdin>", "bad.yaml"]);
    assert_eq!(outcome.each("name"), ["good", "piped", "bad"]);
    assert_eq!(outcome.each("kind"), ["Memcached"; 3]);
    assert_eq!(outcome.each("allowed"), [true, true, false]);
    assert_eq!(outcome.json()["unexamined"][0]["file"], "absent.yaml");

    let finding = &outcome.each("findings")[2][0];
    let keys = [
        "rule",
        "severity",
        "path",
        "line",
        "column",
        "endLine",
        "endColumn",
    ];
    let expected = json!([
        "memory-limit",
        "error",
        "spec.resources.limits.memory",
        8,
        15,
        8,
        19
    ]);
    assert_eq!(
        Value::from_iter(keys.map(|key| finding[key].clone())),
        expected
    );
}

#[test]
fn json_gives_fixes_as_data() {
    let outcome = Sandbox::new().pipe(&manifest("a", "{Replicas: 2}"), "check -o json -");
    let fix = &outcome.each("findings")[0][0]["fixes"][0];
    let rename = json!({"op": "rename", "path": ["spec", "Replicas"], "to": "replicas"});
    assert_eq!(
        (&fix["safe"], &fix["edits"]),
        (&json!(true), &json!([rename]))
    );
}

#[test]
fn many_documents_keep_their_order_and_lines() {
    let names: Vec<_> = (0..2000).map(|number| format!("cache-{number}")).collect();
    let stream: String = names
        .iter()
        .map(|name| manifest(name, "{}") + "---\n")
        .collect();
    let outcome = Sandbox::new().pipe(&stream, "check -o json -").exits(0);
    assert_eq!(outcome.each("name"), names);
    assert_eq!(
        outcome.each("line"),
        (0..2000).map(|number| 1 + 6 * number).collect::<Vec<_>>()
    );
}

#[test]
fn sarif_and_github_carry_the_position_and_escape_the_file_name() {
    let sandbox = Sandbox::new().with("a dir/x,%.yaml", manifest("bad", TOO_LITTLE_MEMORY));
    let log = sandbox.run("check -o sarif .").exits(1).json();
    let run = &log["runs"][0];
    assert_eq!(
        (&log["version"], &run["tool"]["driver"]["rules"][0]["id"]),
        (&json!("2.1.0"), &json!("memory-limit"))
    );
    assert_eq!(
        (&run["results"][0]["ruleId"], &run["results"][0]["level"]),
        (&json!("memory-limit"), &json!("error"))
    );
    let place = json!({
        "artifactLocation": {"uri": "a%20dir/x%2C%25.yaml"},
        "region": {"startLine": 8, "startColumn": 15, "endLine": 8, "endColumn": 19},
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);

    let annotation = "::error file=a dir/x%2C%25.yaml,line=8,endLine=8,col=15,endColumn=19,title=memory-limit::spec.";
    assert_eq!(
        sandbox
            .run("check -o github .")
            .exits(1)
            .prints(annotation)
            .stdout
            .lines()
            .count(),
        1
    );
}

#[test]
fn a_folder_is_searched_for_manifests_in_any_encoding() {
    let windows = format!(
        "\u{feff}{}",
        manifest("windows", "{}").replace('\n', "\r\n")
    );
    let json = json!({"apiVersion": "memcached.c5c3.io/v1alpha1", "kind": "Memcached", "metadata": {"name": "json"}});
    let sandbox = Sandbox::new()
        .with("a.yaml", "a: [")
        .with("b/c/d.YML", Encoding::Utf16Le.encode(&windows))
        .with("b/e.json", json.to_string())
        .with("chart/Chart.yaml", "name: chart")
        .with("chart/templates/cache.yaml", "{{- if .Values.cache }}")
        .with("notes.txt", "a: [")
        .with(".git/a.yaml", "a: [")
        .with("node_modules/a.json", "[");
    #[cfg(unix)]
    for (link, target) in [("b/loop", ".."), ("dangling", "nowhere")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let outcome = sandbox
        .run("check -o json .")
        .exits(1)
        .says("helm template");
    assert_eq!(
        outcome.each("name"),
        [Value::Null, json!("windows"), json!("json")]
    );
    assert_eq!(outcome.each("findings")[0][0]["rule"], "yaml-syntax");
}

#[test]
fn finding_nothing_is_said_in_every_format() {
    for format in ["text", "json", "sarif", "github"] {
        let outcome = Sandbox::new().pipe("kind: Service", &format!("check -o {format} -"));
        outcome
            .exits(0)
            .says("nothing to check")
            .says("1 other object skipped");
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = three_verdicts();
    File::create(sandbox.path("huge.yaml"))
        .unwrap()
        .set_len(MAX_INPUT_BYTES as u64 * 100)
        .unwrap();
    sandbox
        .run("check huge.yaml bad.yaml")
        .exits(2)
        .says("limit of 256 MiB")
        .prints("memory-limit");
}

#[test]
fn a_manifest_cannot_command_the_terminal() {
    let spec = "{\"\\e[2J\\u009b\\n::error::\": 1, image: \"\\e]0;x\\a\"} # \u{9b}2J";
    let sandbox = Sandbox::new()
        .with("a.yaml", manifest("a", spec))
        .with("b.yaml", "a: \x1b[2J");
    for arguments in ["check .", "check -o github .", "fix ."] {
        let output = sandbox.run(arguments).exits(1).stdout;
        assert!(
            !output.contains(|c: char| c.is_control() && c != '\n'),
            "{output:?}"
        );
        assert!(!output.contains("\n::error::"), "{output}");
    }
}

#[test]
fn no_value_of_a_secret_is_quoted() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hunter2"}});
    let cache = json!({"apiVersion": "memcached.c5c3.io/v1", "kind": "Memcached"});
    let minified = json!({"kind": "List", "items": [secret, cache, secret]}).to_string();
    for (text, place) in [
        (
            "kind: Secret\nstringData:\n  key: hunter2: x\n",
            "<stdin>:3:15",
        ),
        (&minified, "<stdin>:1:"),
    ] {
        let output = Sandbox::new().pipe(text, "check -").prints(place).stdout;
        assert!(!output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_very_long_line_is_cut_around_the_mark() {
    let spec = format!(
        "{{podAnnotations: {{a: {}}}, replicas: 100}}",
        "é".repeat(5000)
    );
    let outcome = Sandbox::new().pipe(&manifest("a", &spec), "check -");
    assert!(
        outcome
            .prints("<stdin>:5:5041")
            .prints("replicas: 100")
            .stdout
            .len()
            < 2000
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = three_verdicts();
    for (arguments, status) in [("check .", 1), ("crds", 0), ("completions bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .command(arguments)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new()),
            "{arguments}"
        );
    }
}
