//! The schema's own checks: types, ranges, patterns and unknown fields.

use serde_json::Value;

use super::{Report, rules, unknown_field};
use crate::finding::Cause;
use crate::schema::{Form, Limit, Node};
use crate::syntax::{Repair, split_digits};
use crate::{Edit, Finding, Rule, text};

rules! {
    /// The API server refuses it. YAML is the usual cause: it reads an unquoted `0.5`, `128` or
    /// `yes` as a number or a boolean, and a quoted `"3"` as a string.
    WRONG_TYPE = Fatal "wrong-type" {
        summary: "A value has the wrong type",
        remedy: "Give the field a value of the type that the message names.",
        examples: Spec("{resources: {requests: {cpu: 0.5}}}", "{resources: {requests: {cpu: 500m}}}"),
    }

    /// The API server refuses an object that lacks one of the fields that its schema requires.
    REQUIRED_FIELD = Fatal "required-field" {
        summary: "A required field is missing",
        remedy: "Add the field.",
        examples: Spec(
            "{security: {podSecurityContext: {seccompProfile: {}}}}",
            "{security: {podSecurityContext: {seccompProfile: {type: RuntimeDefault}}}}",
        ),
    }

    /// The API server refuses a value outside the range, the choices or the pattern in the CRD, even
    /// in a section that is switched off.
    OUT_OF_RANGE = Fatal "out-of-range" {
        summary: "A value is not one that the schema allows",
        remedy: "Choose a value that the message allows.",
        examples: Spec("{replicas: 65}", "{replicas: 64}"),
    }
}

/// Checks all that the CRD enforces, at `node` and below.
pub(super) fn check(node: &Node, report: &mut Report) {
    let (Some(value), shape) = (node.raw(), node.shape()) else {
        return;
    };
    if !shape.has_form(value) {
        return wrong_type(node, value, report);
    }
    if shape.in_crd {
        check_limit(&OUT_OF_RANGE, node, report);
    }
    match shape.form {
        Form::List(_) => node.items().for_each(|item| check(&item, report)),
        Form::Map(_) => node.entries().for_each(|(_, entry)| check(&entry, report)),
        Form::Object(fields) => {
            for (key, child) in node.entries() {
                if child.is_unknown() {
                    unknown_field::report(node, key, &child, report);
                } else {
                    check(&child, report);
                }
            }
            let required = fields
                .iter()
                .filter(|field| field.shape.required)
                .map(|field| node.get(field.name));
            for missing in required.filter(|child| !child.is_set()) {
                report.required(&REQUIRED_FIELD, &missing, "the schema requires this field");
            }
        }
        _ => {}
    }
}

/// Checks the limits that a child object puts on the single values at `node` and below, as `rule`.
pub(super) fn check_limits(rule: &'static Rule, node: &Node, report: &mut Report) {
    let shape = node.shape();
    match shape.form {
        _ if !node.is_set() => {}
        Form::List(_) => node
            .items()
            .for_each(|item| check_limits(rule, &item, report)),
        Form::Map(_) | Form::Object(_) => {
            for (key, child) in node.entries() {
                if let Limit::Syntax(syntax) = shape.limit
                    && let Err(complaint) = (syntax.check)(key)
                {
                    report
                        .invalid_as(rule, &child, &key.into(), &format!("the key {complaint}"))
                        .at_key();
                }
                check_limits(rule, &child, report);
            }
        }
        _ if !shape.in_crd => check_limit(rule, node, report),
        _ => {}
    }
}

fn check_limit(rule: &'static Rule, node: &Node, report: &mut Report) {
    let shape = node.shape();
    let Some(value) = node
        .raw()
        .filter(|value| shape.has_form(value) && !shape.admits(value))
    else {
        return;
    };
    let written = value.as_str().unwrap_or_default();
    match shape.limit {
        Limit::None => {}
        Limit::Range(min, i64::MAX) => {
            report.invalid(rule, node, &format!("must be at least {min}"));
        }
        Limit::Range(min, max) => {
            report.invalid(rule, node, &format!("must be from {min} to {max}"));
        }
        Limit::OneOf(choices) => {
            let detail = format!(
                "Unsupported value: {}: supported values: {}",
                text::shown(value),
                text::quoted_list(choices)
            );
            let finding = report.add(rule, Cause::Unsupported, node, &detail);
            match text::closest(written, choices) {
                Some(choice) if text::same_word(written, choice) => {
                    finding.correct_to(choice.into());
                }
                Some(choice) => {
                    finding.offer(choice.into());
                }
                None => {}
            }
        }
        Limit::Syntax(syntax) => {
            let finding = report.invalid(
                rule,
                node,
                (syntax.check)(written).err().unwrap_or_default(),
            );
            match (syntax.repair)(written) {
                Some(Repair::Certain(text)) if syntax.accepts(&text) => {
                    finding.correct_to(text.into());
                }
                Some(Repair::Guess(text)) if syntax.accepts(&text) => {
                    finding.offer(text.into());
                }
                _ => {}
            }
        }
    }
}

fn wrong_type(node: &Node, value: &Value, report: &mut Report) {
    let expected = match node.shape().form {
        Form::Bool => "true or false",
        Form::Int32 | Form::Int64 | Form::IntOrText
            if value.as_f64().is_some_and(|number| number.fract() == 0.0) =>
        {
            "a smaller integer"
        }
        Form::Int32 | Form::Int64 => "an integer",
        Form::Text => "a string",
        Form::Quantity if value.is_string() => "a quantity, such as 500m, 2 or 256Mi",
        Form::Quantity | Form::IntOrText => "an integer or a string",
        Form::List(_) => "a list",
        Form::Map(_) | Form::Object(_) | Form::Opaque => "a mapping",
    };
    let mut detail = format!("Invalid value: {}: must be {expected}", text::shown(value));
    // Quotes alone would only lead to the next error.
    if let (Limit::Syntax(syntax), Form::Text, Value::Number(number)) =
        (node.shape().limit, node.shape().form, value)
        && let Err(complaint) = (syntax.check)(&number.to_string())
    {
        detail = format!("{detail}, and {complaint}");
    }
    retype(
        node,
        value,
        report.add(&WRONG_TYPE, Cause::WrongType, node, &detail),
    );
}

/// Adds the fix that keeps what was written and changes only its type.
fn retype(node: &Node, value: &Value, finding: &mut Finding) {
    let shape = node.shape();
    let quotes = "YAML didn't read this as text. Put it in quotes.";
    match (shape.form, shape.limit, value) {
        (Form::Text, Limit::OneOf(choices), Value::Bool(flag)) => {
            if let Some(&choice) = choices
                .iter()
                .find(|choice| text::same_word(choice, &flag.to_string()))
            {
                finding.help(quotes.to_owned()).correct_to(choice.into());
            }
        }
        (Form::Text | Form::Quantity, _, Value::Bool(_) | Value::Number(_))
            if shape.admits(&value.to_string().into()) =>
        {
            finding.help(quotes.to_owned()).fix(
                true,
                "Put it in quotes".to_owned(),
                Edit::Quote { path: node.path() },
            );
        }
        (Form::Bool | Form::Int32 | Form::Int64, _, Value::String(text)) => {
            let unquoted = text
                .parse()
                .map(Value::Bool)
                .ok()
                .or_else(|| text.parse::<i64>().map(Value::from).ok());
            // "0755" might mean either 755 or 493.
            if let Some(unquoted) = unquoted
                .filter(|value| shape.admits(value) && value.to_string().len() == text.len())
            {
                finding
                    .help("Remove the quotes.".to_owned())
                    .correct_to(unquoted);
            } else if let Ok(number) = split_digits(text).0.parse::<i64>()
                && ["Mi", "M", "MB", "MiB", "m"].contains(&split_digits(text).1)
                && shape.admits(&number.into())
            {
                finding
                    .help("Write the number without a unit.".to_owned())
                    .offer(number.into());
            }
        }
        (Form::Quantity, _, Value::String(text)) => {
            let (number, unit) = text.split_at(
                text.find(|letter: char| !letter.is_ascii_digit() && letter != '.')
                    .unwrap_or(0),
            );
            let prefix = unit
                .trim()
                .chars()
                .next()
                .unwrap_or('?')
                .to_ascii_uppercase();
            let guess = Value::from(format!("{number}{prefix}i"));
            if shape.admits(&guess) {
                finding.offer(guess);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Trial, trial};

    const SPEC: Trial = trial("$", "spec");

    #[test]
    fn a_malformed_value_is_one_finding_at_its_path() {
        for (spec, rule, path) in [
            ("[]", &WRONG_TYPE, ""),
            ("{replicas: 1.5}", &WRONG_TYPE, ".replicas"),
            ("{replicas: 4294967296}", &WRONG_TYPE, ".replicas"),
            ("{replicas: -1}", &OUT_OF_RANGE, ".replicas"),
            (
                "{memcached: {maxMemoryMB: lots, maxItemSize: 100m}}",
                &WRONG_TYPE,
                ".memcached.maxMemoryMB",
            ),
            (
                "{memcached: {threads: 0}}",
                &OUT_OF_RANGE,
                ".memcached.threads",
            ),
            (
                "{memcached: {maxItemSize: 1g}}",
                &OUT_OF_RANGE,
                ".memcached.maxItemSize",
            ),
            (
                "{memcached: {extraArgs: [-m, 128]}}",
                &WRONG_TYPE,
                ".memcached.extraArgs[1]",
            ),
            ("{tolerations: [null]}", &WRONG_TYPE, ".tolerations[0]"),
            (
                "{resources: {limits: {memory: 1GB}}}",
                &WRONG_TYPE,
                ".resources.limits.memory",
            ),
            (
                "{security: {tls: {enabled: true, certificateSecretRef: a}}}",
                &WRONG_TYPE,
                ".security.tls.certificateSecretRef",
            ),
            (
                "{autoscaling: {maxReplicas: 0}}",
                &OUT_OF_RANGE,
                ".autoscaling.maxReplicas",
            ),
            (
                "{autoscaling: {metrics: [{}]}}",
                &REQUIRED_FIELD,
                ".autoscaling.metrics[0].type",
            ),
        ] {
            SPEC.finds(spec, rule, path);
        }
        SPEC.accepts("{replicas: 2.0, image: null, podLabels: {a: null}}");
    }

    #[test]
    fn only_what_is_certain_is_fixed() {
        for (before, after) in [
            ("{replicas: '3'}", "{replicas: 3}"),
            (
                "{monitoring: {enabled: 'true'}}",
                "{monitoring: {enabled: true}}",
            ),
            (
                "{resources: {limits: {cpu: 0.5}}}",
                "{resources: {limits: {cpu: '0.5'}}}",
            ),
            (
                "{memcached: {maxMemoryMb: 256, maxItemSize: 2Mi}}",
                "{memcached: {maxMemoryMB: 256, maxItemSize: 2m}}",
            ),
            (
                "{highAvailability: {antiAffinityPreset: Hard}}",
                "{highAvailability: {antiAffinityPreset: hard}}",
            ),
        ] {
            SPEC.fixes(before, after);
        }
        for unsure in [
            "{replica: 3}",
            "{replicas: '010'}",
            "{Replicas: 2, replicas: 3}",
            "{resources: {limits: {memory: 1GB}}}",
        ] {
            SPEC.fixes(unsure, unsure);
        }
    }
}
