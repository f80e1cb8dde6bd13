//! Whether the API server can call the webhooks that guard our resources, whoever serves them.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::{Value, json};

use super::operator::Operators;
use super::query::Resource;
use super::selector::selects;
use super::visit::{Seen, Visit};
use crate::GROUP;
use crate::diagnose::Reason;
use crate::diagnose::secret::certificate;
use crate::diagnose::text::{and_list, shell_word};
use crate::json::{condition, items, name_of, namespace_of, string};

const WHAT: &str = "the admission webhooks";
const CERTIFICATES: Resource = Resource("cert-manager.io/v1", "certificates");

/// The end of a sentence about the webhooks that it affects, and its fix.
type Fault = (String, String);

/// Returns the namespaces and names of the Secrets that an unready Certificate withholds.
pub(super) fn examine<'a>(visit: &mut Visit<'a>, operators: &Operators) -> Vec<(&'a str, &'a str)> {
    let mut withheld = Vec::new();
    let mut faults = BTreeMap::<Fault, Vec<&Value>>::new();
    for plural in [
        "mutatingwebhookconfigurations",
        "validatingwebhookconfigurations",
    ] {
        let query = Resource("admissionregistration.k8s.io/v1", plural).list(None, "");
        for configuration in visit.list(query, WHAT).unwrap_or_default() {
            for webhook in items(&configuration["webhooks"])
                .iter()
                .filter(|w| guards_ours(w))
            {
                // An unready Certificate causes the other two faults, so it is looked at first.
                let fault = unready_certificate(visit, configuration, webhook, &mut withheld)
                    .or_else(|| bad_bundle(visit, webhook))
                    .or_else(|| {
                        no_endpoints(visit, &webhook["clientConfig"]["service"], operators)
                    });
                if let Some(fault) = fault {
                    faults.entry(fault).or_default().push(webhook);
                }
            }
        }
    }
    for ((cause, fix), webhooks) in faults {
        let names = and_list(webhooks.iter().map(|webhook| string(&webhook["name"])));
        let effect = if webhooks
            .iter()
            .all(|webhook| webhook["failurePolicy"] == "Ignore")
        {
            "admitted unchecked"
        } else {
            "refused"
        };
        let message =
            format!("The API server can't call {names}, so changes are {effect}: {cause}");
        visit.problem(Reason::WebhookUnavailable, message, fix);
    }
    withheld
}

fn guards_ours(webhook: &Value) -> bool {
    let mut groups = items(&webhook["rules"])
        .iter()
        .flat_map(|rule| items(&rule["apiGroups"]));
    groups.any(|group| group == GROUP)
}

fn unready_certificate<'a>(
    visit: &mut Visit<'a>,
    configuration: &Value,
    webhook: &Value,
    withheld: &mut Vec<(&'a str, &'a str)>,
) -> Option<Fault> {
    let source =
        string(&configuration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"]);
    let (namespace, name) = source.split_once('/')?;
    let describe = format!(
        "kubectl describe certificate {} -n {}",
        shell_word(name),
        shell_word(namespace)
    );
    match visit.read(CERTIFICATES.get(Some(namespace), name), "the webhooks' Certificate") {
        Seen::Found(certificate) if condition(certificate, "Ready")["status"] != "True" => {
            withheld.push((namespace_of(certificate), string(&certificate["spec"]["secretName"])));
            let said = condition(certificate, "Ready")["message"].as_str();
            Some((
                format!(
                    "the Certificate {source} is not ready ({}).",
                    said.unwrap_or("cert-manager has not looked at it")
                ),
                format!("Check that cert-manager runs and that the issuer is ready: {describe}"),
            ))
        }
        Seen::Absent if string(&webhook["clientConfig"]["caBundle"]).is_empty() => Some((
            format!("there is no CA bundle, since the Certificate {source} doesn't exist."),
            "Install cert-manager and upgrade the chart, or let the chart make its own certificate."
                .to_owned(),
        )),
        _ => None,
    }
}

fn bad_bundle(visit: &Visit, webhook: &Value) -> Option<Fault> {
    let client = &webhook["clientConfig"];
    let bundle = ByteString::deserialize(&client["caBundle"])
        .unwrap_or_default()
        .0;
    // Someone else's webhook behind a URL may well have a certificate that the system trusts.
    let needs_one = client["service"].is_object() || string(&webhook["name"]).ends_with(".kb.io");
    let cause = match certificate::chain(&bundle)
        .iter()
        .map(|c| c.validity.until)
        .max()
    {
        Some(until) if until < visit.now => format!("the CA bundle expired on {until}."),
        None if bundle.is_empty() && needs_one => "there is no CA bundle.".to_owned(),
        _ => return None,
    };
    let fix = "Put the CA that signed the webhook's certificate into clientConfig.caBundle: \
               upgrade the chart, or with cert-manager, check that its cainjector runs.";
    Some((cause, fix.to_owned()))
}

fn no_endpoints(visit: &mut Visit, reference: &Value, operators: &Operators) -> Option<Fault> {
    let (namespace, name) = (
        reference["namespace"].as_str()?,
        reference["name"].as_str()?,
    );
    let query = Resource("v1", "services").get(Some(namespace), name);
    let Some(service) = visit.read(query, "the webhooks' Service").known()? else {
        return Some((
            format!("the Service {namespace}/{name} doesn't exist."),
            "Install the chart again. If the operator was removed, delete the webhook \
             configurations that it left behind."
                .to_owned(),
        ));
    };
    let query = Resource("discovery.k8s.io/v1", "endpointslices").list(
        Some(namespace),
        &format!("kubernetes.io/service-name={}", name_of(service)),
    );
    let slices = visit.list(query, "the webhooks' endpoints")?;
    let mut endpoints = slices.iter().flat_map(|slice| items(&slice["endpoints"]));
    if service["spec"]["type"] == "ExternalName"
        || endpoints.any(|e| e["conditions"]["ready"] != false)
    {
        return None;
    }
    // Then it is only a symptom, and the operator's own problem gets reported.
    let selector = &service["spec"]["selector"];
    let is_operator_down = selector.is_object()
        && !operators
            .deployments
            .iter()
            .any(|operator| operator.is_ready())
        && operators.deployments.iter().any(|operator| {
            namespace_of(operator.0) == namespace
                && selects(&json!({"matchLabels": selector}), operator.template())
        });
    (!is_operator_down).then(|| {
        (
            format!("the Service {namespace}/{name} has no ready endpoints."),
            format!(
                "Check that its selector matches ready pods: kubectl describe service {} -n {}",
                shell_word(name),
                shell_word(namespace),
            ),
        )
    })
}
