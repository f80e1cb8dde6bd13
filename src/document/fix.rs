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
use crate::{Edit, Finding, Fix, Segment, Settings, admit};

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

/// A resource on its way to being fixed.
struct Draft {
    object: Value,
    findings: Vec<Finding>,
}

impl Mender<'_> {
    /// Takes one finding at a time, since each fix may move or settle others.
    fn mend(&mut self, object: Value, locator: &mut Locator) -> Option<Value> {
        let before = self.applied.len();
        let findings = self.findings(&object);
        let mut draft = Draft { object, findings };
        while let Some(next) =
            (draft.findings.iter()).find_map(|finding| self.step(&draft, finding, locator))
        {
            draft = next;
        }
        (self.applied.len() > before).then_some(draft.object)
    }

    /// Fixes `first`, and then each error that this brings to light, as in `Replicas: "2"`. Either
    /// all of that is an improvement, or none of it is done.
    fn step(&mut self, start: &Draft, first: &Finding, locator: &mut Locator) -> Option<Draft> {
        /// More than a resource has fields, so it only stops fixes that undo each other.
        const LONGEST_CHAIN: usize = 1000;
        let (mut finding, mut fix) = (first.clone(), safe_fix(first, &start.object)?.clone());
        let mut object = start.object.clone();
        let mut chain = Vec::new();
        while chain.len() < LONGEST_CHAIN {
            for edit in &fix.edits {
                locator.apply(edit, &mut object);
            }
            chain.push((finding, fix));
            let findings = self.findings(&object);
            let Some(revealed) = new_error(&start.findings, &findings) else {
                if !shrinks(&start.findings, &findings) {
                    break;
                }
                chain
                    .into_iter()
                    .for_each(|(finding, fix)| self.record(&finding, fix));
                return Some(Draft { object, findings });
            };
            (finding, fix) = (revealed.clone(), safe_fix(revealed, &object)?.clone());
        }
        None
    }

    fn record(&mut self, finding: &Finding, fix: Fix) {
        self.renames.extend(renames(&fix.edits));
        self.applied.push(Applied {
            rule: finding.rule,
            path: finding.path.to_string(),
            title: fix.title,
        });
    }

    fn findings(&self, object: &Value) -> Vec<Finding> {
        admit(&mut object.clone(), None, self.settings).findings
    }
}

fn safe_fix<'f>(finding: &'f Finding, object: &Value) -> Option<&'f Fix> {
    let mut fixes = finding.fixes.iter();
    fixes.find(|fix| fix.safe && !fix.edits.iter().any(|edit| overwrites(edit, object)))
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

/// The first error in `after` that has no counterpart of the same rule and field in `before`.
/// Indices are left out, since removing an item shifts them.
fn new_error<'f>(before: &[Finding], after: &'f [Finding]) -> Option<&'f Finding> {
    fn identity(error: &Finding) -> (&str, Vec<&str>) {
        (error.rule, error.path.keys().collect())
    }
    let mut known = BTreeMap::new();
    for error in errors(before) {
        *known.entry(identity(error)).or_insert(0) += 1;
    }
    errors(after).find(|error| {
        let left = known.entry(identity(error)).or_insert(0);
        *left -= 1;
        *left < 0
    })
}

/// Whether there are fewer errors, or as many and fewer warnings. That can't go on for ever, so
/// fixing ends whatever the rules offer.
fn shrinks(before: &[Finding], after: &[Finding]) -> bool {
    let size = |findings| (errors(findings).count(), findings.len());
    size(after) < size(before)
}

fn errors(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.is_error())
}
