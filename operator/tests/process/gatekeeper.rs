use serde_json::{Value, json};

use crate::support::*;

const API_VERSION: &str = "externaldata.gatekeeper.sh/v1beta1";

fn request(keys: &[String]) -> String {
    json!({"apiVersion": API_VERSION, "kind": "ProviderRequest", "request": {"keys": keys}})
        .to_string()
}

#[test]
fn each_key_is_echoed_with_its_verdict() {
    let operator = detached().start();
    let keys = [
        // Gatekeeper finds an answer by the key's exact text.
        format!(
            "{:#}",
            json!({"object": cache("fine", json!({})), "oldObject": null})
        ),
        json!({"object": starved_cache()}).to_string(),
        json!({"object": starved_cache(), "oldObject": starved_cache()}).to_string(),
        starved_cache().to_string(),
        "not JSON".into(),
    ];
    let answer = operator.post("/gatekeeper", request(&keys)).json();
    assert_eq!(
        (&answer["apiVersion"], &answer["kind"]),
        (&json!(API_VERSION), &json!("ProviderResponse"))
    );
    assert_eq!(answer["response"]["idempotent"], true);
    assert_eq!(answer["response"]["systemError"], Value::Null);

    let items = answer["response"]["items"].as_array().unwrap();
    assert_eq!(
        items
            .iter()
            .map(|item| item["key"].as_str().unwrap())
            .collect::<Vec<_>>(),
        keys
    );
    assert_eq!(
        items[0]["value"],
        json!({"allowed": true, "errors": [], "warnings": []})
    );
    assert_eq!(items[1]["value"]["allowed"], false);
    assert_eq!(items[1]["value"]["errors"], json!([TOO_LITTLE_MEMORY]));
    assert_eq!(items[2]["value"]["allowed"], true);
    assert!(
        items[2]["value"]["warnings"]
            .to_string()
            .contains("memory limit must be at least")
    );
    for item in &items[3..] {
        assert!(
            item["value"].is_null() && item["error"].as_str().unwrap().contains("oldObject"),
            "{item}"
        );
    }
}

#[test]
fn a_bad_request_is_a_system_error() {
    let operator = detached().start();
    for (body, words) in [
        ("[".to_owned(), "not a ProviderRequest"),
        (request(&vec![String::new(); 1001]), "more than 1000 keys"),
        (request(&["x".repeat(5 << 20)]), "larger than 4 MiB"),
    ] {
        let answer = operator.post("/gatekeeper", body).json();
        assert!(
            answer["response"]["systemError"]
                .as_str()
                .unwrap()
                .contains(words),
            "{answer}"
        );
    }
}
