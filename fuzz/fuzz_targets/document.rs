//! Any bytes are checked, fixed, written again and edited.

#![no_main]

use memwarden_core::document::{self, EditError};
use memwarden_core::{Edit, Path, Segment, Settings};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((text, encoding)) = document::decode(bytes.to_vec()) else {
        return;
    };
    assert_eq!(encoding.encode(&text), bytes);

    let settings = Settings::default();
    let report = document::check(&text, &settings);
    for finding in report.results.iter().flat_map(|result| &result.findings) {
        assert!(text.get(finding.range.clone()).is_some(), "{finding:?}");
    }
    let objects = document::objects(&text);
    assert_eq!(objects.len(), report.results.len());

    if let Ok(values) = document::read(&text) {
        assert_eq!(
            document::read(&document::to_yaml_stream(&values)),
            Ok(values)
        );
    }

    let fixed = document::fix(&text, &settings).text;
    if fixed != text {
        assert_eq!(document::fix(&fixed, &settings).text, fixed);
        assert_eq!(document::objects(&fixed).len(), objects.len());
    }

    let choice = bytes.iter().fold(0, |sum: usize, &byte| {
        sum.wrapping_mul(31) ^ usize::from(byte)
    });
    if let Some(index) = objects.iter().position(Option::is_some) {
        edit(&text, objects, index, choice);
    }
});

/// An edit may be refused, but never change anything but its target.
fn edit(text: &str, mut objects: Vec<Option<Value>>, index: usize, choice: usize) {
    let Some(object) = &mut objects[index] else {
        return;
    };
    let mut paths = vec![vec![Segment::Key("spec".into())]];
    collect_paths(&object["spec"], paths[0].clone(), &mut paths);
    let path: Path = paths
        .swap_remove(choice / 8 % paths.len())
        .into_iter()
        .collect();
    let edit = match choice % 8 {
        0..=2 => Edit::Remove { path },
        3 => Edit::Rename {
            path,
            to: "other".into(),
        },
        4 => Edit::Set {
            path,
            value: json!({"a": [1, {"b": "yes"}]}),
        },
        5 => Edit::Set {
            path,
            value: json!(["a\n"]),
        },
        _ => Edit::Set {
            path,
            value: json!("text"),
        },
    };
    edit.apply(object);
    match document::edit(text, index, &[edit]) {
        // A duplicate `kind` can make an alias ours, and writing that alias out ends the duplicate.
        Ok(_) if document::read(text).is_err() => {}
        Ok(edited) => assert_eq!(document::objects(&edited), objects),
        Err(error) => assert!(!matches!(error, EditError::NoSuchResource(_))),
    }
}

/// The path of every value below this one, and of one more in each collection.
fn collect_paths(value: &Value, at: Vec<Segment>, paths: &mut Vec<Vec<Segment>>) {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..=items.len())
            .map(|index| (Segment::Index(index), &value[index]))
            .collect(),
        Value::Object(map) => {
            let keys = map.keys().map(String::as_str).chain(["new"]);
            keys.map(|key| (Segment::Key(key.into()), &value[key]))
                .collect()
        }
        _ => return,
    };
    for (step, child) in children {
        let path = [&at[..], &[step]].concat();
        collect_paths(child, path.clone(), paths);
        paths.push(path);
    }
}
