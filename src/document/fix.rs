//! Applies the safe fixes of a text, until none is left.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::edit::{renames, write_back};
use super::locate::Locator;
use super::parse::parse;
use super::resources::find;
use super::rewrite::Renames;
use super::split::{Document, split};
use crate::{Edit, Finding, Segment, Settings, admit};

/// A text after [`fix`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fixed {
    /// Equal to the input if nothing was applied.
    pub text: String,
    /// What was changed, in that order.
    pub applied: Vec<Applied>,
}

/// A fix that was applied.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Applied {
    /// The id of the rule that it satisfies.
    pub rule: &'static str,
    /// The field that the finding was about.
    pub path: String,
    /// What it did.
    pub title: String,
}

/// Applies every safe fix that adds no error. Fixing the result again changes nothing, and the rest
/// of the text stays byte for byte.
pub fn fix(text: &str, settings: &Settings) -> Fixed {
    let mut fixed = Fixed {
        text: String::with_capacity(text.len()),
        applied: Vec::new(),
    };
    let mut copied = 0;
    for document in split(text) {
        if let Some(mut mended) = fix_document(&document, settings) {
            fixed
                .text
                .extend([&text[copied..document.offset], &mended.text]);
            fixed.applied.append(&mut mended.applied);
            copied = document.offset + document.text.len();
        }
    }
    fixed.text += &text[copied..];
    fixed
}

fn fix_document(document: &Document, settings: &Settings) -> Option<Fixed> {
    let tree = parse(document.text).ok()??;
    let resources = find(&tree).resources;
    let mut mender = Mender {
        settings,
        applied: Vec::new(),
        renames: Renames::new(),
    };
    let mut changed = Vec::new();
    for resource in &resources {
        // With a duplicate key, it is not known which of the two values was meant.
        if resource.mistakes.is_empty()
            && tree.duplicate_keys(resource.id).is_empty()
            && let Ok(object) = resource.object(&tree)
            && let Some(object) = mender.mend(object, &mut Locator::new(&tree, resource.id))
        {
            changed.push((resource, object));
        }
    }
    if changed.is_empty() {
        return None;
    }
    let text = write_back(document, &tree, changed, &mender.renames).ok()?;
    Some(Fixed {
        text,
        applied: mender.applied,
    })
}

struct Mender<'a> {
    settings: &'a Settings,
    applied: Vec<Applied>,
    renames: Renames,
}

impl Mender<'_> {
    /// Applies one fix at a time, since each may move or settle other findings.
    fn mend(&mut self, object: Value, locator: &mut Locator) -> Option<Value> {
        let before = self.applied.len();
        let findings = self.findings(&object);
        let mut state = (object, findings);
        while let Some(next) = self.step(&state.0, &state.1, locator) {
            state = next;
        }
        (self.applied.len() > before).then_some(state.0)
    }

    fn step(
        &mut self,
        object: &Value,
        findings: &[Finding],
        locator: &mut Locator,
    ) -> Option<(Value, Vec<Finding>)> {
        for finding in findings {
            for fix in finding.fixes.iter().filter(|fix| fix.safe) {
                if fix.edits.iter().any(|edit| overwrites(edit, object)) {
                    continue;
                }
                let mut changed = object.clone();
                for edit in &fix.edits {
                    locator.apply(edit, &mut changed);
                }
                let remaining = self.findings(&changed);
                if improves(findings, &remaining) {
                    self.renames.extend(renames(&fix.edits));
                    let path = finding.path.to_string();
                    self.applied.push(Applied {
                        rule: finding.rule,
                        path,
                        title: fix.title.clone(),
                    });
                    return Some((changed, remaining));
                }
            }
        }
        None
    }

    fn findings(&self, object: &Value) -> Vec<Finding> {
        admit(&mut object.clone(), None, self.settings).findings
    }
}

/// Rules see the object with its defaults, so they can't tell a default from the same value written
/// by hand. Renaming a key onto the latter would choose between two things that the author wrote.
fn overwrites(edit: &Edit, object: &Value) -> bool {
    let Edit::Rename { path, to } = edit else {
        return false;
    };
    let Some((_, parents)) = path.segments().split_last() else {
        return false;
    };
    let parent = parents.iter().fold(object, |value, step| match step {
        Segment::Key(key) => &value[key],
        Segment::Index(index) => &value[index],
    });
    parent.get(to).is_some()
}

/// Whether there is no new error, and either fewer errors or fewer findings. That can't go on for
/// ever, so fixing ends whatever the rules offer.
fn improves(before: &[Finding], after: &[Finding]) -> bool {
    let (old, new) = (errors(before), errors(after));
    new.iter()
        .all(|(error, count)| old.get(error) >= Some(count))
        && (new != old || after.len() < before.len())
}

/// Counts errors by rule and field. Indices are left out, since removing an item shifts them.
fn errors(findings: &[Finding]) -> BTreeMap<(&str, Vec<&str>), usize> {
    let mut counts = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.is_error()) {
        *counts
            .entry((finding.rule, finding.path.keys().collect()))
            .or_default() += 1;
    }
    counts
}
