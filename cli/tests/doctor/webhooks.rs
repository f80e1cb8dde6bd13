//! Webhooks that the API server can't call.

use serde_json::json;
use testbed::Authority;

use crate::{BED, Case, OPERATOR, OPERATOR_NAMESPACE, alone, follow, object, text};

const KIND: &str = "ValidatingWebhookConfiguration";

#[test]
fn webhook_unavailable() {
    let _turn = alone();
    let (case, home) = (Case::new("webhook"), BED.cluster.within(OPERATOR_NAMESPACE));
    let of_kind = |kind| {
        BED.chart
            .iter()
            .find(|object| object["kind"] == kind)
            .unwrap()
    };
    let mut configuration = of_kind(KIND).clone();
    for webhook in configuration["webhooks"].as_array_mut().unwrap() {
        // Nothing is behind the Service's made-up addresses, so nothing may be sent there.
        webhook["objectSelector"] = json!({"matchLabels": {"never": "set"}});
    }
    let register = |bundle: Option<String>, annotations| {
        let mut configuration = configuration.clone();
        configuration["metadata"]["annotations"] = annotations;
        for webhook in configuration["webhooks"].as_array_mut().unwrap() {
            webhook["clientConfig"]["caBundle"] = json!(bundle.clone().unwrap_or_default());
        }
        BED.cluster.upsert(&configuration);
    };
    let bundle = || Some(Authority::shared().bundle());

    register(None, json!({}));
    case.sees("WebhookUnavailable", "there is no CA bundle");
    let injected =
        json!({"cert-manager.io/inject-ca-from": format!("{OPERATOR_NAMESPACE}/serving")});
    register(None, injected.clone());
    case.sees("WebhookUnavailable", "serving doesn't exist");
    home.create(&object(
        "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving},
          status: {conditions: [{type: Ready, status: 'False', message: no issuer}]}}",
    ));
    case.sees("WebhookUnavailable", "serving is not ready (no issuer)");
    home.patch(
        "Certificate",
        "serving",
        &json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}}),
    );
    register(bundle(), injected);
    case.is_well();

    let service = text(&configuration["webhooks"][0]["clientConfig"]["service"]["name"]);
    home.patch(
        "Service",
        service,
        &json!({"spec": {"selector": {"typo": "yes"}}}),
    );
    case.sees("WebhookUnavailable", "has no ready endpoints");
    home.patch(
        "Service",
        service,
        &json!({"spec": {"selector": {"typo": null}}}),
    );
    case.is_well();

    // A stopped operator has no endpoints either, and is the cause.
    home.patch("Deployment", OPERATOR, &json!({"spec": {"replicas": 0}}));
    testbed::eventually("the operator's pods to go", || {
        home.list("Pod", "").is_empty()
    });
    follow(&case.sees("OperatorNotRunning", "scaled to 0"));
    case.is_well();
    BED.cluster
        .delete(KIND, text(&configuration["metadata"]["name"]));
}
