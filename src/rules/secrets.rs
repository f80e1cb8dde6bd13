//! References to Secrets.

use super::shape::check_limits;
use super::{Report, rules};
use crate::schema::Node;
use crate::view::View;

rules! {
    /// The pods mount the password file and the certificate from Secrets, and can't start without
    /// them.
    SECRET_REQUIRED = Fatal "secret-required" {
        summary: "SASL or TLS is enabled without its Secret",
        remedy: "Name a Secret in the cache's namespace.",
        examples: Spec("{security: {tls: {enabled: true}}}", "{security: {tls: {enabled: true, certificateSecretRef: {name: cache-tls}}}}"),
    }

    /// The API server takes any text here, but no Secret can have this name, so the kubelet never
    /// finds it.
    SECRET_NAME = Fatal "secret-name" {
        summary: "No Secret can have this name",
        remedy: "Give the name alone, without a namespace: lower case letters, digits, '-' and '.'.",
        examples: Spec("{imagePullSecrets: [{name: shop/registry}]}", "{imagePullSecrets: [{name: registry}]}"),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let security = cache.spec.get("security");
    for (section, reference, feature) in [
        ("sasl", "credentialsSecretRef", "SASL"),
        ("tls", "certificateSecretRef", "TLS"),
    ] {
        if let Some(section) = security.get(section).if_enabled() {
            let missing = format!("{reference}.name is required when {feature} is enabled");
            check_name(
                &section.get(reference).get("name"),
                &SECRET_REQUIRED,
                &missing,
                report,
            );
        }
    }
    for secret in cache.spec.get("imagePullSecrets").items() {
        check_name(
            &secret.get("name"),
            &SECRET_NAME,
            "it must name a Secret",
            report,
        );
    }
}

fn check_name(name: &Node, if_missing: &'static crate::Rule, detail: &str, report: &mut Report) {
    if name.is_blank() {
        report.required(if_missing, name, detail);
    } else {
        check_limits(&SECRET_NAME, name, report);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn an_enabled_feature_names_a_possible_secret() {
        let sasl = trial(
            "{security: {sasl: $}}",
            "spec.security.sasl.credentialsSecretRef.name",
        );
        sasl.accepts("{credentialsSecretRef: {name: Not Used}}");
        sasl.accepts("{enabled: true, credentialsSecretRef: {name: 1.users}}");
        sasl.finds(
            "{enabled: true, credentialsSecretRef: {name: ''}}",
            &SECRET_REQUIRED,
            "",
        );
        sasl.finds(
            "{enabled: true, credentialsSecretRef: {name: my_users}}",
            &SECRET_NAME,
            "",
        );
    }
}
