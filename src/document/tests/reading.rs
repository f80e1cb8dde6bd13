use serde_json::{Value, json};

use crate::document::{Encoding, decode, read, to_yaml};

#[test]
fn texts_are_read_as_kubectl_reads_them() {
    let cases = [
        (
            "[yes, y, Off, yEs, ~, 'yes', !!str 1]",
            json!([[true, true, false, "yEs", null, "yes", "1"]]),
        ),
        (
            "[0755, 08, 0x1F, 1_000, 1.0, 1e3, .5, 1:30]",
            json!([[493, 8, 31, 1000, 1, 1000, 0.5, "1:30"]]),
        ),
        ("{on: 1, 0x10: 2}", json!([{"true": 1, "16": 2}])),
        (
            "a: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}",
            json!([{"a": {"p": 1, "q": 1}, "b": {"p": 1, "q": 2}}]),
        ),
        (
            "{p: 1, <<: [{p: 2}, {p: 3, q: 3}]}",
            json!([{"p": 2, "q": 3}]),
        ),
        (
            "a:\nb:\n- \n- &x\nc: |\n  text",
            json!([{"a": null, "b": [null, null], "c": "text"}]),
        ),
        ("", json!([])),
        (
            "---\n# Source: empty.yaml\n---\na: 1\n--- # next\na: 2\n...\n",
            json!([{"a": 1}, {"a": 2}]),
        ),
        (
            "\u{feff}a: 1\r\n---\r\n\u{feff}a: 2\r\n\u{feff}---\ra: 3",
            json!([{"a": 1}, {"a": 2}, {"a": 3}]),
        ),
        (
            "%YAML 1.1\n---\na: 1\n--- {a: 2}\n",
            json!([{"a": 1}, {"a": 2}]),
        ),
        ("a: |\n  ---\n----: 1\n", json!([{"a": "---\n", "----": 1}])),
        (
            "{\"a\":1}{\"a\":2}\n{\n\t\"a\":\t\"\\/\\ud83d\\ude00\"\n}",
            json!([{"a": 1}, {"a": 2}, {"a": "/😀"}]),
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(read(text).map(Value::Array), Ok(expected), "{text:?}");
    }
}

#[test]
fn an_error_names_its_cause_and_position() {
    let deep = "[".repeat(100_000);
    let indented: String = (0..200)
        .map(|level| format!("{}a:\n", " ".repeat(level)))
        .collect();
    let deep_alias = format!("a: &a {0}{1}\nb: {0}*a{1}", "[".repeat(60), "]".repeat(60));
    let bomb: String = (0..30)
        .map(|n| format!("- &a{} [*a{n}, *a{n}]\n", n + 1))
        .collect();
    let bomb = format!("- &a0 x\n{bomb}");
    let cases = [
        (
            "a: 1\n---\r\nb: 1\n  c: 2\n",
            "line 4, column 4: a colon is not allowed here",
        ),
        ("a:\n\tb: 1\n", "indented with a tab"),
        (
            "\u{feff}{😀: 1, 😀: 2}",
            "line 1, column 9: the key \"😀\" appears twice",
        ),
        ("{yes: 1, on: 2}", "the key \"true\" appears twice"),
        ("a: *b", "line 1, column 4: the alias has no anchor"),
        ("a: &a [*a]", "the alias is inside"),
        ("a: \"b\n---\nc: 1", "line 1, column 4: unclosed quote"),
        (
            "a: 1\n\0b: 2",
            "line 2, column 1: the control character U+0000",
        ),
        ("a: .inf", "JSON has no number .inf"),
        ("a: {{ .Values.a }}", "a template's {{ }}"),
        (
            "a: 1\n<<<<<<< HEAD\nb: 1\n",
            "line 2, column 1: the text has an unresolved merge conflict",
        ),
        ("```yaml\na: 1\n```\n", "line 1, column 1: a Markdown fence"),
        (
            "{{- if .Values.a }}\na: 1\n",
            "line 1, column 1: a template's {{ }}",
        ),
        ("// mine\n{\n  \"a\": 1\n}", "JSON has no comments"),
        (
            "a:\n  b:\u{a0}1\n  c: 2\n",
            "line 2, column 5: this is a no-break space",
        ),
        ("<<: 1", "<< needs a mapping"),
        ("a: !!int b", "not of the type"),
        (&deep, "deeper than the limit of 100"),
        (&indented, "deeper than the limit of 100"),
        (&deep_alias, "deeper than the limit of 100"),
        (&bomb, "aliases expand beyond the limit"),
    ];
    for (text, expected) in cases {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:.80}: {error}");
    }
}

#[test]
fn decoding_and_encoding_give_back_the_same_bytes() {
    for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
        for text in ["a: é😀\r\n", "\u{feff}a: é😀\r\n"] {
            assert_eq!(
                decode(encoding.encode(text)),
                Ok((text.to_owned(), encoding))
            );
        }
    }
    let error = |bytes: &[u8]| decode(bytes.to_vec()).unwrap_err().to_string();
    assert!(error(b"a: 1\n# caf\xe9").starts_with("line 2, column 6: byte 0xe9"));
    assert!(error(b"\xff\xfea\0b").contains("in the middle of a character"));
    assert!(error(b"\xff\xfe\0\0a\0\0\0").contains("UTF-32"));
}

#[test]
fn yaml_is_written_as_people_write_manifests() {
    let value = json!({
        "spec": {"args": ["-m", "64", "yes", "0755", "1e3", "1:30", "", "a: b"], "empty": {},
                 "ports": [{"port": 1, "name": "a"}], "text": "one\n\ntwo\n"},
        "metadata": {"labels": {"y": "1m"}, "name": "cache"}, "kind": "K", "apiVersion": "v1",
    });
    let expected = r#"apiVersion: v1
kind: K
metadata:
  name: cache
  labels:
    "y": 1m
spec:
  args:
    - -m
    - "64"
    - "yes"
    - "0755"
    - "1e3"
    - "1:30"
    - ""
    - "a: b"
  empty: {}
  ports:
    - name: a
      port: 1
  text: |
    one

    two
"#;
    assert_eq!(to_yaml(&value), expected);
    assert_eq!(read(expected), Ok(vec![value]));
}
