//! Helpers that make a test of a rule one line.

use serde_json::{Value, json};

use crate::{Finding, Kind, Rule, Settings, admit, document};

pub(crate) fn yaml(text: &str) -> Value {
    let mut documents =
        document::read(&format!("[{text}]")).unwrap_or_else(|error| panic!("{text}: {error}"));
    documents[0][0].take()
}

pub(crate) fn manifest(kind: Kind, spec: &str) -> Value {
    json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": "cache"}, "spec": yaml(spec)})
}

pub(crate) fn cache(spec: &str) -> Value {
    manifest(Kind::Memcached, spec)
}

pub(crate) fn settings(text: &str) -> Settings {
    Settings::from_value(&yaml(text)).unwrap()
}

/// Tries values for one part of a resource, which `$` stands for in a template of its spec.
pub(crate) struct Trial {
    pub kind: Kind,
    pub template: &'static str,
    /// The path of that part.
    pub at: &'static str,
    pub settings: &'static str,
}

pub(crate) const fn trial(template: &'static str, at: &'static str) -> Trial {
    Trial {
        kind: Kind::Memcached,
        template,
        at,
        settings: "{}",
    }
}

impl Trial {
    pub(crate) fn findings(&self, part: &str) -> Vec<Finding> {
        admit(
            &mut manifest(self.kind, &self.template.replace('$', part)),
            None,
            &settings(self.settings),
        )
        .findings
    }

    #[track_caller]
    pub(crate) fn accepts(&self, part: &str) {
        assert_eq!(self.findings(part), [], "{part}");
    }

    /// Asserts that `rule` alone has one finding, at `below` under the part's path.
    #[track_caller]
    pub(crate) fn finds(&self, part: &str, rule: &Rule, below: &str) -> Finding {
        let mut findings = self.findings(part);
        let found: Vec<_> = findings
            .iter()
            .map(|finding| (finding.rule, finding.path.to_string()))
            .collect();
        assert_eq!(
            found,
            [(rule.id, format!("{}{below}", self.at))],
            "{part}: {findings:#?}"
        );
        findings.remove(0)
    }

    /// Asserts that the safe fixes turn one part into the other.
    #[track_caller]
    pub(crate) fn fixes(&self, part: &str, fixed: &str) {
        let mut object = manifest(self.kind, &self.template.replace('$', part));
        let findings = self.findings(part);
        let safe = findings
            .iter()
            .flat_map(|finding| &finding.fixes)
            .filter(|fix| fix.safe);
        safe.flat_map(|fix| &fix.edits)
            .for_each(|edit| edit.apply(&mut object));
        assert_eq!(
            object["spec"],
            yaml(&self.template.replace('$', fixed)),
            "{part}"
        );
    }
}
