//! The first line picks the version and the features, and each further line is an argument.

#![no_main]

use serde_json::json;

const TAGS: [&str; 4] = ["1.6", "1.5.22", "1.6.18", "9.9.9"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let mode = lines
        .next()
        .and_then(|line| line.bytes().next())
        .unwrap_or(0);
    let arguments: Vec<_> = lines.map(|line| json!(line)).collect();
    let secret = json!({"name": "secret"});
    let spec = json!({
        "image": format!("memcached:{}", TAGS[usize::from(mode & 3)]),
        "memcached": {"extraArgs": arguments},
        "resources": {"limits": {"memory": "1Gi"}},
        "monitoring": {"enabled": mode & 4 != 0},
        "security": {
            "tls": {"enabled": mode & 8 != 0, "certificateSecretRef": secret, "enableClientCert": mode & 16 != 0},
            "sasl": {"enabled": mode & 32 != 0, "credentialsSecretRef": secret},
        },
    });
    if let Some(container) = memwarden_fuzz::container(spec) {
        assert!(
            container["args"]
                .as_array()
                .is_some_and(|all| all.ends_with(&arguments))
        );
        assert!(
            !text
                .split('\n')
                .skip(1)
                .any(|argument| argument.contains('\0')),
            "no process can be given a NUL"
        );
    }
});
