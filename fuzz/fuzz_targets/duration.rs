//! Two lines, read as Prometheus durations in a cache and as Go durations in a health check.

#![no_main]

use memwarden_core::{HealthCheck, Settings};
use memwarden_fuzz::{admitted, container};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (first, second) = text.split_once('\n').unwrap_or((text, text));
    let monitor = json!({"interval": first, "scrapeTimeout": second});
    if container(json!({"monitoring": {"enabled": true, "serviceMonitor": monitor}})).is_some() {
        assert!(
            first
                .bytes()
                .chain(second.bytes())
                .all(|byte| byte.is_ascii_alphanumeric())
        );
    }

    let conditions = json!([{"type": "Ready", "status": "False", "timeout": first}]);
    let spec = json!({"memcachedName": "cache", "unhealthyConditions": conditions, "podStartupTimeout": second});
    if let Some(object) = admitted("MemcachedHealthCheck", spec) {
        assert!(HealthCheck::new(&object, &Settings::default()).is_ok());
    }
});
