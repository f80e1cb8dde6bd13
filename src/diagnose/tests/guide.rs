//! Generates `docs/troubleshooting.md` from the table of reasons.

use std::{env, fs};

use crate::diagnose::reason::GUIDE;

const HEAD: &str = include_str!("guide.md");

fn page() -> String {
    let mut page = HEAD.to_owned();
    for (symptom, reasons) in GUIDE {
        page += &format!("\n## {symptom}\n\n| Reason | Cause | Fix |\n|---|---|---|\n");
        for [reason, seen_by, cause, fix] in *reasons {
            let mark = match *seen_by {
                "status" => String::new(),
                other => format!(" ({other})"),
            };
            page += &format!("| `{reason}`{mark} | {cause} | {fix} |\n");
        }
    }
    page
}

#[test]
fn the_troubleshooting_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/troubleshooting.md");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(path, page()).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == page();
    assert!(
        is_current,
        "{path} is stale; run this test with UPDATE_GENERATED=1"
    );
}
