//! Fields that the schema doesn't have, and where their author probably meant them to go.

use super::{Report, rules};
use crate::schema::{Node, Shape, kubernetes};
use crate::text;

rules! {
    /// kubectl refuses unknown fields, and other clients let the API server drop them, so the cache
    /// would run without the setting.
    UNKNOWN_FIELD = Error "unknown-field" {
        summary: "A field is misspelled or misplaced",
        remedy: "Correct the field's name or its indentation, or remove it.",
        examples: Spec("{memcached: {maxMemoryMb: 256}}", "{memcached: {maxMemoryMB: 256}}"),
    }
}

/// Names that pods and memcached's Helm charts use, and our field for each, from the same parent.
const HABITS: &[(&str, &str)] = &[
    ("affinity", "nodeAffinity"),
    ("args", "memcached.extraArgs"),
    ("cpu", "limits.cpu"),
    ("memory", "limits.memory"),
    ("metrics", "monitoring"),
    ("replicaCount", "replicas"),
    ("secretName", "certificateSecretRef.name"),
    ("secretName", "credentialsSecretRef.name"),
    ("securityContext", "security.podSecurityContext"),
];

pub(super) fn report(parent: &Node, key: &str, node: &Node, report: &mut Report) {
    // A default may stand under the right name already. The fix is for the text, which lacks it.
    let is_free = |name| {
        let field = parent.get(name);
        !field.is_set() || field.shape().is_default(field.raw())
    };
    let names: Vec<_> = parent
        .shape()
        .fields()
        .iter()
        .map(|field| field.name)
        .filter(|name| is_free(name))
        .collect();
    let (place, similar) = (
        proper_place(parent.shape(), key),
        text::closest(key, &names),
    );
    let guess = similar.filter(|name| place.is_none() || text::same_word(key, name));
    let hint = match (guess, place) {
        (None, Some(place)) => format!("; {place}"),
        _ => text::did_you_mean(guess),
    };

    let finding = report
        .forbidden(&UNKNOWN_FIELD, node, &format!("unknown field{hint}"))
        .at_key();
    if let Some(guess) = guess {
        finding.rename_to(
            guess,
            text::same_word(key, guess) && parent.misspells_once(guess),
        );
    }
    finding.offer_to_remove();
}

fn proper_place(parent: &Shape, key: &str) -> Option<String> {
    let exists = |path: &str| {
        parent
            .field(path.split('.').next().unwrap_or(path))
            .is_some()
    };
    if let Some((_, ours)) = HABITS
        .iter()
        .find(|&&(theirs, ours)| theirs == key && exists(ours))
    {
        return Some(format!("did you mean {}?", text::quoted(ours)));
    }
    // A field that lost one level of indentation.
    let mut owners = parent
        .fields()
        .iter()
        .filter(|field| field.shape.field(key).is_some());
    let owner = match (owners.next(), owners.next()) {
        (Some(owner), None) => owner.name,
        _ if parent.field("matchLabels").is_some() && !key.starts_with("match") => "matchLabels",
        _ if parent.field("runAsUser").is_none() => return None,
        _ if kubernetes::CONTAINER_SECURITY_CONTEXT.field(key).is_some() => {
            "containerSecurityContext"
        }
        _ if kubernetes::POD_SECURITY_CONTEXT.field(key).is_some() => "podSecurityContext",
        _ => return None,
    };
    Some(format!("it belongs under {}", text::quoted(owner)))
}

#[cfg(test)]
mod tests {
    use crate::testing::trial;

    #[test]
    fn the_hint_names_the_likely_field() {
        for (spec, hint) in [
            ("{replcas: 2}", r#"did you mean "replicas"?"#),
            ("{maxMemoryMB: 2}", r#"it belongs under "memcached""#),
            ("{metrics: {}}", r#"did you mean "monitoring"?"#),
            (
                "{resources: {memory: 1Gi}}",
                r#"did you mean "limits.memory"?"#,
            ),
            (
                "{security: {sasl: {secretName: a}}}",
                r#"did you mean "credentialsSecretRef.name"?"#,
            ),
            (
                "{security: {podSecurityContext: {privileged: true}}}",
                r#"under "containerSecurityContext""#,
            ),
            (
                "{security: {networkPolicy: {allowedSources: [{podSelector: {app: a}}]}}}",
                r#"under "matchLabels""#,
            ),
            (
                "{imagePullSecrets: [{name: a, namespace: b}]}",
                "unknown field",
            ),
        ] {
            let findings = trial("$", "").findings(spec);
            assert!(
                findings.len() == 1 && findings[0].message.ends_with(hint),
                "{spec}: {findings:#?}"
            );
        }
    }
}
