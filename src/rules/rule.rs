//! What a rule is, and how one is declared.

use serde_json::{Value, json};

use crate::{Kind, Severity, document};

/// One reason to refuse a resource, or to warn about it.
#[derive(Debug)]
pub struct Rule {
    /// A stable kebab-case name.
    pub id: &'static str,
    /// The severity of its findings under default settings.
    pub severity: Severity,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Why that matters.
    pub explanation: &'static str,
    /// What to do about it.
    pub remedy: &'static str,
    pub(super) class: Class,
    pub(super) examples: Examples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// It proves that the resource can't run.
    Fatal,
    /// It upholds the contract, or rests on a version that we may not know.
    Error,
    Warning,
    /// It applies under these settings, or others like them.
    Guardrail(&'static str),
}

/// A failing and a passing example, in YAML.
#[derive(Debug)]
pub(super) enum Examples {
    /// The spec of a cache.
    Spec(&'static str, &'static str),
    /// The metadata of a cache.
    Metadata(&'static str, &'static str),
    /// The spec of a health check.
    Check(&'static str, &'static str),
    /// Specs of this kind. The failing one fails as an update of the passing one.
    Update(Kind, &'static str, &'static str),
    /// The whole text.
    Text(&'static str, &'static str),
}

impl Rule {
    /// Whether the rule proves that a resource can't run, so that settings can't lower it.
    pub fn enforced(&self) -> bool {
        self.class == Class::Fatal
    }

    /// Whether the rule applies only once an administrator opts into it.
    pub fn is_guardrail(&self) -> bool {
        matches!(self.class, Class::Guardrail(_))
    }

    /// A manifest that breaks the rule.
    pub fn failing(&self) -> String {
        self.example(|failing, _| failing)
    }

    /// A manifest like that one, without findings.
    pub fn passing(&self) -> String {
        self.example(|_, passing| passing)
    }

    /// The settings under which the examples hold, in YAML, if they aren't the defaults.
    pub fn example_settings(&self) -> Option<String> {
        let Class::Guardrail(guardrails) = self.class else {
            return None;
        };
        Some(document::to_yaml(
            &json!({"guardrails": fragment(guardrails)}),
        ))
    }

    /// Whether the failing example fails only as an update of the passing one.
    pub fn is_about_updates(&self) -> bool {
        matches!(self.examples, Examples::Update(..))
    }

    fn example(&self, pick: fn(&'static str, &'static str) -> &'static str) -> String {
        let (kind, part, text) = match self.examples {
            Examples::Spec(bad, good) => (Kind::Memcached, "spec", pick(bad, good)),
            Examples::Metadata(bad, good) => (Kind::Memcached, "metadata", pick(bad, good)),
            Examples::Check(bad, good) => (Kind::MemcachedHealthCheck, "spec", pick(bad, good)),
            Examples::Update(kind, bad, good) => (kind, "spec", pick(bad, good)),
            Examples::Text(bad, good) => return pick(bad, good).to_owned(),
        };
        let mut manifest = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": "cache"}});
        manifest[part] = fragment(text);
        document::to_yaml(&manifest)
    }
}

/// The tests read every example, so none is malformed.
fn fragment(yaml: &str) -> Value {
    document::read(yaml)
        .ok()
        .and_then(|mut values| values.pop())
        .unwrap_or_default()
}

/// Declares the rules of a topic, and `RULES`, which lists them. A rule's doc comment is its explanation.
macro_rules! rules {
    ($(
        $(#[doc = $explanation:literal])+
        $name:ident = $class:ident $(($settings:literal))? $id:literal {
            summary: $summary:literal,
            remedy: $remedy:literal,
            examples: $examples:ident($($example:expr),+ $(,)?),
        }
    )+) => {
        $(
            $(#[doc = $explanation])+
            pub(crate) static $name: $crate::Rule = $crate::Rule {
                id: $id,
                severity: $crate::rules::rule::Class::$class$(($settings))?.severity(),
                summary: $summary,
                explanation: concat!($($explanation),+).trim_ascii(),
                remedy: $remedy,
                class: $crate::rules::rule::Class::$class$(($settings))?,
                examples: $crate::rules::rule::Examples::$examples($($example),+),
            };
        )+
        pub(super) static RULES: &[&$crate::Rule] = &[$(&$name),+];
    };
}
pub(super) use rules;

impl Class {
    pub(super) const fn severity(self) -> Severity {
        match self {
            Class::Warning => Severity::Warning,
            _ => Severity::Error,
        }
    }
}
