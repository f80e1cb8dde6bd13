use fastrand::Rng;
use serde_json::{Value, json};

use super::scribe::{Scribe, comments};
use super::{HEAD, path};
use crate::document::{EditError, Span, edit, locate, objects, read};
use crate::{Edit, Segment};

fn set(at: &str, value: Value) -> Edit {
    Edit::Set {
        path: path(at),
        value,
    }
}

fn remove(at: &str) -> Edit {
    Edit::Remove { path: path(at) }
}

fn rename(at: &str, to: &str) -> Edit {
    Edit::Rename {
        path: path(at),
        to: to.into(),
    }
}

#[track_caller]
fn assert_edits(cases: &[(&str, Edit, &str)]) {
    for (before, change, after) in cases {
        for newline in ["\n", "\r\n"] {
            let text = |body| format!("{HEAD}{body}").replace('\n', newline);
            let edited = edit(&text(before), 0, std::slice::from_ref(change));
            assert_eq!(edited, Ok(text(after)), "{change:?} in {before:?}");
        }
    }
}

#[test]
fn block_style_keeps_its_layout_and_comments() {
    #[rustfmt::skip]
    assert_edits(&[
        ("a:   1   # c\n", set("a", json!(2)), "a:   2   # c\n"),
        ("a: 'x'\n", set("a", json!("it's")), "a: 'it''s'\n"),
        ("a: x", set("a", json!("yes")), "a: \"yes\""),
        ("a: !!str 1\n", set("a", json!(1)), "a: 1\n"),
        ("a: # c\nb: 1\n", set("a", json!(1)), "a: 1 # c\nb: 1\n"),
        ("a: | # c\n  # text\n\nb: 1\n", set("a", json!("x")), "a: x # c\n\nb: 1\n"),
        ("a: |\n  text\n", set("b", json!(1)), "a: |\n  text\nb: 1\n"),
        ("a: {}  # c\n", set("a.b.c", json!([1])), "a:  # c\n  b:\n    c:\n      - 1\n"),
        ("a:\n    b: 1 # c\n\n# d\n", set("a.c.d", json!(2)), "a:\n    b: 1 # c\n    c:\n        d: 2\n\n# d\n"),
        ("a:\n- 1\n", set("b", json!([{"p": 1, "q": 2}])), "a:\n- 1\nb:\n- p: 1\n  q: 2\n"),
        ("a:\n  - 1 # c\nb: 1\n", set("a.1", json!("-m")), "a:\n  - 1 # c\n  - -m\nb: 1\n"),
        ("a:\n  p: 1 # c\n  q: 2 # d\n", set("a", json!({"p": 1, "q": 3})), "a:\n  p: 1 # c\n  q: 3 # d\n"),
        ("a:\n  # c\n  p: 1\n  q: 2\n", remove("a.p"), "a:\n  # c\n  q: 2\n"),
        ("a:\n  p: 1 # c\n  q: 2\n", remove("a.p"), "a:\n  # c\n  q: 2\n"),
        ("a:\n  p: 1\nb: 1\n", remove("a.p"), "a: {}\nb: 1\n"),
        ("a:\n- 1\nb: 1\n", remove("a.0"), "a: []\nb: 1\n"),
        ("a:\n- p: 1\n  q: 2\n", remove("a.0.p"), "a:\n- q: 2\n"),
        ("a:\n- 1 # c\n- 2\n- 3 # d\n", remove("a.1"), "a:\n- 1 # c\n- 3 # d\n"),
        ("a: # c\n  p: 1 # d\nz: 1\n", rename("a", "b"), "b: # c\n  p: 1 # d\nz: 1\n"),
        ("a: [1.10, yes]\n", Edit::Quote { path: path("a.0") }, "a: [\"1.10\", yes]\n"),
        ("a: 1\na: 2\n", set("a", json!(3)), "a: 1\na: 3\n"),
        ("a:\n  ? p\n  : 1\n", set("a.q", json!(2)), "a:\n  p: 1\n  q: 2\n"),
    ]);
}

#[test]
fn flow_style_stays_flow_style() {
    #[rustfmt::skip]
    assert_edits(&[
        ("a: { p: 1 }\n", set("a.q", json!({"r": ["x,y"]})), "a: { p: 1, q: {r: [\"x,y\"]} }\n"),
        ("a: {p, q: }\n", set("a", json!({"p": 1, "q": 2})), "a: {p: 1, q: 2 }\n"),
        ("a: [1, 2, 3]\n", remove("a.0"), "a: [2, 3]\n"),
        ("a: [1, 2, 3]\n", remove("a.2"), "a: [1, 2]\n"),
        ("a: [p: 1]\n", set("a.0.q", json!(2)), "a: [{p: 1, q: 2}]\n"),
        ("a: [\n  1 # c\n]\n", set("a.1", json!(2)), "a: [\n  1, # c\n  2\n]\n"),
        ("a: [\n  1, # c\n  2\n]\n", remove("a.1"), "a: [\n  1 # c\n]\n"),
        ("a: [\n  1, # c\n  2\n]\n", remove("a.0"), "a: [\n  # c\n  2\n]\n"),
    ]);
}

#[test]
fn whatever_shares_a_value_keeps_the_old_one() {
    #[rustfmt::skip]
    assert_edits(&[
        ("a: &x {p: 1}\nb: *x\n", set("a.p", json!(2)), "a: &x {p: 2}\nb:\n  p: 1\n"),
        ("a: &x {p: 1}\nb: *x\n", set("b.p", json!(2)), "a: &x {p: 1}\nb:\n  p: 2\n"),
        ("a: &x 1\nb: *x\n", remove("a"), "b: 1\n"),
        ("a: &x {p: 1}\nb:\n  <<: *x\n", set("b.p", json!(2)), "a: &x {p: 1}\nb:\n  <<: *x\n  p: 2\n"),
        ("a: &x {p: 1}\nb:\n  <<: *x\n", set("a.p", json!(2)), "a: &x {p: 2}\nb:\n  <<: *x\n  p: 1\n"),
        ("a: &x {p: 1, q: 1}\nb:\n  <<: *x\n  r: 1\n", remove("b.p"), "a: &x {p: 1, q: 1}\nb:\n  r: 1\n  q: 1\n"),
    ]);
    let both = edit(
        &format!("{HEAD}a: &x 1\nb: *x\n"),
        0,
        &[set("a", json!(2)), set("b", json!(2))],
    );
    assert_eq!(both, Ok(format!("{HEAD}a: &x 2\nb: *x\n")));
}

#[test]
fn json_stays_json() {
    let head = "{\n\t\"apiVersion\": \"memcached.c5c3.io/v1beta1\",\n\t\"kind\": \"Memcached\"";
    let edited = edit(&format!("{head}\n}}"), 0, &[set("spec.image", json!("a"))]);
    assert_eq!(
        edited,
        Ok(format!(
            "{head},\n\t\"spec\": {{\n\t\t\"image\": \"a\"\n\t}}\n}}"
        ))
    );
}

#[test]
fn an_index_counts_the_results_of_check() {
    let text = "a: [\n---\nkind: Service\n---\napiVersion: memcached.c5c3.io/v1beta1\n\
                kind: MemcachedList\nitems:\n- spec: {a: 1}\n- spec: {a: 2}\n";
    let item = |a| json!({"apiVersion": "memcached.c5c3.io/v1beta1", "kind": "Memcached", "spec": {"a": a}});
    assert_eq!(objects(text), [None, Some(item(1)), Some(item(2))]);

    let change = [set("spec.a", json!(3))];
    assert!(matches!(
        edit(text, 0, &change),
        Err(EditError::Unreadable(_))
    ));
    assert_eq!(edit(text, 2, &change), Ok(text.replace("a: 2", "a: 3")));
    assert_eq!(edit(text, 3, &change), Err(EditError::NoSuchResource(3)));

    let key = Span {
        line: 9,
        column: 10,
        end_line: 9,
        end_column: 11,
    };
    assert_eq!(locate(text, 2, &path("spec.a.absent")), Some(key));
}

const WORDS: [&str; 12] = [
    "a", "b", "c", "yes", "0755", "", "-m", "a: b", "é😀 #", "[x]", "it's", "1\n2\n",
];

fn random_value(rng: &mut Rng, depth: u8) -> Value {
    let word = |rng: &mut Rng| WORDS[rng.usize(..WORDS.len()).min(rng.usize(..WORDS.len()))];
    match rng.u8(..if depth == 0 { 3 } else { 8 }) {
        0 => [json!(null), json!(true), json!(1), json!(0.5)][rng.usize(..4)].clone(),
        1 | 2 => word(rng).into(),
        3 | 4 => (0..rng.u8(..4))
            .map(|_| random_value(rng, depth - 1))
            .collect(),
        _ => (0..rng.u8(..4))
            .map(|_| (word(rng), random_value(rng, depth - 1)))
            .collect(),
    }
}

fn random_edit(rng: &mut Rng, object: &Value) -> Edit {
    let mut steps = vec![Segment::Key("spec".into())];
    let mut at = &object["spec"];
    while rng.u8(..4) > 0 {
        let (step, next) = match at {
            Value::Array(items) => {
                let index = rng.usize(..=items.len());
                (Segment::Index(index), &at[index])
            }
            _ => {
                let keys = at
                    .as_object()
                    .into_iter()
                    .flat_map(|map| map.keys().map(String::as_str));
                let key = rng.choice(keys.chain(["new"]).collect::<Vec<_>>()).unwrap();
                (Segment::Key(key.into()), &at[key])
            }
        };
        steps.push(step);
        at = next;
        if at.is_null() {
            break;
        }
    }
    let path = steps.into_iter().collect();
    match rng.u8(..5) {
        0 | 1 => Edit::Remove { path },
        2 => Edit::Rename {
            path,
            to: rng.choice(WORDS).unwrap().into(),
        },
        _ => Edit::Set {
            path,
            value: random_value(rng, 2),
        },
    }
}

#[test]
fn any_edit_of_any_layout_changes_only_its_target_and_keeps_every_comment() {
    const OTHER: &str = "kind:   Other # stays\n";
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let mut object = read(HEAD).unwrap().remove(0);
        object["spec"] = random_value(rng, 4);
        let before = format!("{OTHER}---\n{}---\n{OTHER}", Scribe::write(rng, &object));
        assert_eq!(
            objects(&before),
            [Some(object.clone())],
            "seed {seed}:\n{before}"
        );

        let mut edits = Vec::new();
        for _ in 0..rng.u8(1..=3) {
            edits.push(random_edit(rng, &object));
            edits[edits.len() - 1].apply(&mut object);
        }
        let context = format!("seed {seed}: {edits:?}\n{before}");
        let after = edit(&before, 0, &edits).expect(&context);
        assert_eq!(
            read(&after).expect(&context)[1],
            object,
            "{context}\n{after}"
        );
        assert_eq!(comments(&after), comments(&before), "{context}\n{after}");
        assert!(
            after.starts_with(OTHER) && after.ends_with(OTHER),
            "{context}\n{after}"
        );
    }
}

#[test]
fn an_alias_of_an_object_with_two_kinds_keeps_its_value() {
    let text = "kind: List\nitems:\n- &a {kind: Memcached, kind: Other, metadata: {}}\n- *a\n";
    let path = [crate::Segment::Key("spec".into())].into_iter().collect();
    let edit = crate::Edit::Set {
        path,
        value: "text".into(),
    };
    let edited = crate::document::edit(text, 0, &[edit]).unwrap();
    let list = crate::document::read(&edited.replace("kind: Memcached, ", ""))
        .unwrap()
        .remove(0);
    assert_eq!(
        list["items"],
        serde_json::json!([{"kind": "Other", "metadata": {}, "spec": "text"}, {"kind": "Other", "metadata": {}}])
    );
}
