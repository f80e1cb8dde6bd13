//! The one admission function, which every host calls.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::finding::Subject;
use crate::rules::{self, Purpose};
use crate::{Finding, GROUP, Kind, Settings, Severity, apply_defaults, text};

/// The answer to an admission request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Every error and warning, in a stable order.
    pub findings: Vec<Finding>,
    /// Whether defaults changed the object.
    pub defaulted: bool,
    /// `Memcached.memcached.c5c3.io "cache"`, if it is refused.
    subject: String,
}

/// Fills in the defaults of `object`, and validates it. Objects of other kinds are allowed.
///
/// In an update, `old` is the stored object. Errors that it already had come back as warnings, so
/// that a stricter release never blocks a label, a deletion or a scale-up.
///
/// ```
/// use memwarden_core::{Settings, admit};
///
/// let mut cache = serde_json::json!({
///     "apiVersion": "memcached.c5c3.io/v1beta1",
///     "kind": "Memcached",
///     "metadata": {"name": "cache"},
///     "spec": {"memcached": {"maxItemSize": "256k"}},
/// });
/// let verdict = admit(&mut cache, None, &Settings::default());
/// assert!(!verdict.allowed());
/// assert_eq!(verdict.findings[0].rule, "item-size");
/// assert_eq!(cache["spec"]["replicas"], 1);
/// ```
pub fn admit(object: &mut Value, old: Option<&Value>, settings: &Settings) -> Verdict {
    let Some(kind) = Kind::of(object) else {
        return Verdict::default();
    };
    let old = old.filter(|old| Kind::of(old) == Some(kind));
    // The operator applies every other default by itself, but this one works only if it is stored.
    let defaulted = apply_defaults(object, old.filter(|_| !settings.validate_only()));
    let old = old.cloned().map(|mut old| {
        apply_defaults(&mut old, None);
        old
    });

    let mut findings = rules::validate(
        kind,
        object,
        Purpose::Admission { old: old.as_ref() },
        settings,
    );
    if let Some(old) = old.filter(|_| findings.iter().any(Finding::is_error)) {
        excuse(
            &mut findings,
            &rules::validate(kind, &old, Purpose::Admission { old: None }, settings),
        );
    }

    let mut verdict = Verdict {
        findings,
        defaulted,
        subject: String::new(),
    };
    if !verdict.allowed() {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        verdict.subject = format!("{}.{GROUP} {}", kind.name(), text::quoted(name));
    }
    verdict
}

/// Each old error excuses one new one of the same rule, field and value, wherever in its list
/// that has moved, and however the numbers around it have changed.
fn excuse(findings: &mut [Finding], old: &[Finding]) {
    let identity = |finding: &Finding| {
        let (value, amount) = match &finding.subject {
            Subject::Value(value) => (value.as_str(), 0),
            Subject::Amount(amount) => ("", *amount),
        };
        let field = if amount == 0 {
            finding.path.keys().collect::<Vec<_>>().join("\0")
        } else {
            String::new()
        };
        (format!("{}\0{field}\0{value}", finding.rule), amount)
    };
    let mut excuses: BTreeMap<String, Vec<i64>> = BTreeMap::new();
    for (key, amount) in old
        .iter()
        .filter(|finding| finding.is_error())
        .map(identity)
    {
        excuses.entry(key).or_default().push(amount);
    }
    for finding in findings.iter_mut().filter(|finding| finding.is_error()) {
        let (key, amount) = identity(finding);
        if excuses
            .get_mut(&key)
            .and_then(Vec::pop)
            .is_some_and(|before| amount <= before)
        {
            finding.severity = Severity::Warning;
        }
    }
}

impl Verdict {
    /// Whether there is no error.
    pub fn allowed(&self) -> bool {
        self.errors().next().is_none()
    }

    /// The findings that refuse the object.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    /// All errors as one message in the API server's form, if there are any.
    pub fn refusal(&self) -> Option<String> {
        let errors: Vec<_> = self
            .errors()
            .map(|finding| finding.message.as_str())
            .collect();
        match errors.as_slice() {
            [] => None,
            [error] => Some(format!("{} is invalid: {error}", self.subject)),
            _ => Some(format!(
                "{} is invalid: [{}]",
                self.subject,
                errors.join(", ")
            )),
        }
    }

    /// The message of each warning.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.findings.iter().filter(|finding| !finding.is_error());
        warnings.map(|finding| finding.message.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::resource::IGNORE_WARNINGS_ANNOTATION;
    use crate::testing::{cache, settings};

    #[test]
    fn an_update_is_refused_only_for_new_errors() {
        let budget = "highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 3}}";
        let capped = settings("{guardrails: {maxReplicas: 4}}");
        for (old, new, allowed) in [
            (
                "{memcached: {maxItemSize: 256k}}",
                "{memcached: {maxItemSize: 256k}, replicas: 4}",
                true,
            ),
            (
                "{memcached: {maxItemSize: 256k}}",
                "{memcached: {maxItemSize: 128k}}",
                false,
            ),
            (
                "{memcached: {maxItemSize: 256k}}",
                "{memcached: {maxItemSize: 256k}, image: ''}",
                false,
            ),
            (
                "{memcached: {extraArgs: [-x]}}",
                "{memcached: {extraArgs: [-v, -x]}}",
                true,
            ),
            (
                "{memcached: {extraArgs: [-x]}}",
                "{memcached: {extraArgs: [-x, -x]}}",
                false,
            ),
            (
                &format!("{{replicas: 2, {budget}}}"),
                &format!("{{replicas: 3, {budget}}}"),
                true,
            ),
            ("{replicas: 8}", "{replicas: 6}", true),
            ("{replicas: 8}", "{replicas: 9}", false),
        ] {
            let verdict = admit(&mut cache(new), Some(&cache(old)), &capped);
            assert_eq!(
                verdict.allowed(),
                allowed,
                "{old} -> {new}: {:?}",
                verdict.refusal()
            );
            assert!(
                !allowed || !verdict.warnings().is_empty(),
                "{new} must still be told of its error"
            );
        }
    }

    #[test]
    fn a_host_that_cannot_drop_the_stored_replica_refuses_it() {
        let new = "{replicas: 1, resources: {requests: {cpu: 1}}, autoscaling: {enabled: true, maxReplicas: 3}}";
        let allowed =
            |settings| admit(&mut cache(new), Some(&cache("{replicas: 1}")), &settings).allowed();
        assert!(allowed(Settings::default()));
        assert!(!allowed(Settings::default().validating()));
    }

    #[test]
    fn the_annotation_silences_warnings_and_never_errors() {
        for (limit, rules, findings) in [
            ("96Mi", "{}", 0),
            ("64Mi", "{}", 1),
            ("96Mi", "{memory-headroom: error}", 1),
        ] {
            let mut object = cache(&format!("{{resources: {{limits: {{memory: {limit}}}}}}}"));
            object["metadata"]["annotations"] =
                json!({IGNORE_WARNINGS_ANNOTATION: "memory-limit, memory-headroom"});
            let verdict = admit(&mut object, None, &settings(&format!("{{rules: {rules}}}")));
            assert_eq!(verdict.findings.len(), findings, "{limit} under {rules}");
        }
    }

    #[test]
    fn a_refusal_lists_every_error_as_the_api_server_would() {
        let verdict = admit(
            &mut cache("{replicas: 65, image: ''}"),
            None,
            &Settings::default(),
        );
        let expected = r#"Memcached.memcached.c5c3.io "cache" is invalid: [spec.replicas: Invalid value: 65: must be from 0 to 64, spec.image: Invalid value: "": must name an image]"#;
        assert_eq!(verdict.refusal().unwrap(), expected);
    }
}
