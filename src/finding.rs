//! What a rule says about a resource.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ChildKind, Edit, Fix, Path, Rule};

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The resource can't run, or breaks its contract. It is refused.
    Error,
    /// The resource runs, and will hurt.
    Warning,
}

/// One thing that is wrong with a resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The id of the [`Rule`] that found it.
    pub rule: &'static str,
    pub severity: Severity,
    pub path: Path,
    /// The whole line that admission shows, beginning with the path.
    pub message: String,
    /// What to do about it.
    pub help: String,
    pub fixes: Vec<Fix>,
    cause: Cause,
    detail_start: usize,
    marks_key: bool,
    pub(crate) subject: Subject,
    pub(crate) breaks: Breaks,
}

/// The API server's classes of field error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Invalid,
    WrongType,
    Required,
    Forbidden,
    Unsupported,
    Duplicate,
}

/// What a finding is about. In an update, it tells an old error from a new one at the same path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Value(String),
    /// An amount above a cap. Less of it is still the old error.
    Amount(i64),
}

/// The children that can't be built while an error stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breaks {
    /// Those that are made from the value at the finding's path.
    ReadersOfPath,
    Only(&'static [ChildKind]),
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, cause: Cause, path: Path, detail: &str) -> Finding {
        let message = format!("{path}: {detail}");
        Finding {
            cause,
            detail_start: message.len() - detail.len(),
            ..Finding::about_text(rule, path, message)
        }
    }

    /// A finding about a manifest's text, whose message needn't begin with a path.
    pub(crate) fn about_text(rule: &'static Rule, path: Path, message: String) -> Finding {
        Finding {
            rule: rule.id,
            severity: rule.severity,
            path,
            message,
            help: rule.remedy.to_owned(),
            fixes: Vec::new(),
            cause: Cause::Invalid,
            detail_start: 0,
            marks_key: false,
            subject: Subject::Value(String::new()),
            breaks: match rule.severity {
                Severity::Error => Breaks::ReadersOfPath,
                // It runs, even where an administrator has made an error of the warning.
                Severity::Warning => Breaks::Only(&[]),
            },
        }
    }

    /// The `reason` of this finding as a cause in a Kubernetes `Status`.
    pub fn cause(&self) -> &'static str {
        match self.cause {
            Cause::Invalid => "FieldValueInvalid",
            Cause::WrongType => "FieldValueTypeInvalid",
            Cause::Required => "FieldValueRequired",
            Cause::Forbidden => "FieldValueForbidden",
            Cause::Unsupported => "FieldValueNotSupported",
            Cause::Duplicate => "FieldValueDuplicate",
        }
    }

    /// The message without its path.
    pub fn detail(&self) -> &str {
        self.message
            .get(self.detail_start..)
            .unwrap_or(&self.message)
    }

    /// Whether the fault lies in the key at the path, and not in its value.
    pub fn marks_key(&self) -> bool {
        self.marks_key
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn is_wrong_type(&self) -> bool {
        self.cause == Cause::WrongType
    }

    pub(crate) fn at_key(&mut self) -> &mut Self {
        self.marks_key = true;
        self
    }

    /// Replaces the rule's general remedy with one for this resource.
    pub(crate) fn help(&mut self, help: String) -> &mut Self {
        self.help = help;
        self
    }

    /// Adds a fix that is applied unasked if it is `safe`.
    pub(crate) fn fix(&mut self, safe: bool, title: String, edit: Edit) -> &mut Self {
        self.fixes.push(Fix {
            title,
            safe,
            edits: vec![edit],
        });
        self
    }

    /// Adds the one value that the author can have meant.
    pub(crate) fn correct_to(&mut self, value: Value) -> &mut Self {
        let title = format!("Change it to {}", crate::text::shown(&value));
        self.fix(
            true,
            title,
            Edit::Set {
                path: self.path.clone(),
                value,
            },
        )
    }

    /// Adds a new name for the key at the path, which is applied unasked if it is `certain`.
    pub(crate) fn rename_to(&mut self, name: &str, certain: bool) -> &mut Self {
        let edit = Edit::Rename {
            path: self.path.clone(),
            to: name.to_owned(),
        };
        self.fix(certain, format!("Rename it to {name}"), edit)
    }

    /// Offers a value for the field at `path`.
    pub(crate) fn offer_at(&mut self, path: Path, value: Value) -> &mut Self {
        let field = match path.keys().collect::<Vec<_>>()[..] {
            // Both lists have the same keys, so a key alone would not say which is meant.
            [.., list @ ("requests" | "limits"), resource] => format!("{list}.{resource}"),
            [.., field] => field.to_owned(),
            [] => String::new(),
        };
        let title = format!(
            "Set {} to {}",
            crate::text::escaped(&field),
            crate::text::shown(&value)
        );
        self.fix(false, title, Edit::Set { path, value })
    }

    /// Offers another value.
    pub(crate) fn offer(&mut self, value: Value) -> &mut Self {
        self.offer_at(self.path.clone(), value)
    }

    /// Offers to remove the field or item at `path`.
    pub(crate) fn offer_removal(&mut self, path: Path) -> &mut Self {
        self.fix(false, format!("Remove {path}"), Edit::Remove { path })
    }

    /// Offers to remove what the finding is about.
    pub(crate) fn offer_to_remove(&mut self) -> &mut Self {
        self.offer_removal(self.path.clone())
    }

    pub(crate) fn breaks(&mut self, children: &'static [ChildKind]) -> &mut Self {
        self.breaks = Breaks::Only(children);
        self
    }

    /// Makes a warning of an error that rests on an image we don't know.
    pub(crate) fn proven_if(&mut self, proven: bool) -> &mut Self {
        if !proven {
            self.severity = Severity::Warning;
            self.breaks(&[]);
        }
        self
    }
}
