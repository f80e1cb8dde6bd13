//! Certificates and keys in each of their forms, and what a Secret's state does to other problems.

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use yasna::models::ObjectIdentifier;

use super::{NOW, cache, reasons};
use crate::diagnose::{Diagnosis, Pod, Secret, Snapshot, diagnose};

const RSA: &[u64] = &[1, 2, 840, 113549, 1, 1, 1];
const EC: &[u64] = &[1, 2, 840, 10045, 2, 1];
const ED25519: &[u64] = &[1, 3, 101, 112];
const ALWAYS: [&str; 2] = ["990101000000Z", "99991231235959Z"];

fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [
        &[tag, 0x81, content.len().try_into().unwrap()],
        &content[..],
    ]
    .concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    der(0x30, parts)
}

fn number(value: u8) -> Vec<u8> {
    vec![2, 1, value]
}

fn algorithm(oid: &[u64]) -> Vec<u8> {
    sequence(&[&yasna::encode_der(&ObjectIdentifier::from_slice(oid))])
}

fn text(label: &str, der: Vec<u8>) -> Vec<u8> {
    pem::encode(&pem::Pem::new(label, der)).into_bytes()
}

/// Nothing is verified, so tiny numbers make a certificate as good as a real one.
fn certificate(oid: &[u64], key: &[u8], dates: [&str; 2]) -> Vec<u8> {
    let [from, until] =
        dates.map(|d| der(if d.len() == 13 { 0x17 } else { 0x18 }, &[d.as_bytes()]));
    let (version, none) = (der(0xa0, &[&number(2)]), sequence(&[]));
    let key = sequence(&[&algorithm(oid), &der(3, &[&[0], key])]);
    let body = sequence(&[
        &version,
        &number(1),
        &none,
        &none,
        &sequence(&[&from, &until]),
        &none,
        &key,
    ]);
    text("CERTIFICATE", sequence(&[&body]))
}

fn pkcs8(oid: &[u64], key: &[u8]) -> Vec<u8> {
    text(
        "PRIVATE KEY",
        sequence(&[&number(0), &algorithm(oid), &der(4, &[key])]),
    )
}

fn secret(data: &[(&str, &[u8])]) -> Secret {
    let data = data
        .iter()
        .map(|(key, value)| (key.to_string(), ByteString(value.to_vec())));
    Secret::new(&data.collect())
}

fn judge_tls(data: &[(&str, &[u8])]) -> Diagnosis {
    let tls = json!({"enabled": true, "certificateSecretRef": {"name": "tls"}});
    let (cache, secret) = (cache(json!({"security": {"tls": tls}})), secret(data));
    let mut snapshot = Snapshot::new(&cache);
    snapshot.secrets.insert("tls", Some(&secret));
    diagnose(&snapshot, NOW)
}

#[test]
fn a_key_is_compared_with_its_certificate() {
    let rsa_certificate = certificate(RSA, &sequence(&[&number(33), &number(3)]), ALWAYS);
    let rsa = |modulus| sequence(&[&number(0), &number(modulus), &number(3)]);
    let ec_certificate = certificate(EC, &[4, 7, 8], ALWAYS);
    let ec = |point: &[u8]| {
        sequence(&[
            &number(1),
            &der(4, &[&[9]]),
            &der(0xa1, &[&der(3, &[&[0], point])]),
        ])
    };
    let with_parameters = [
        text("EC PARAMETERS", vec![5, 0]),
        text("EC PRIVATE KEY", ec(&[4, 7, 8])),
    ]
    .concat();
    let folded = rsa_certificate
        .iter()
        .map(|&byte| if byte == b'\n' { b' ' } else { byte });
    let folded = folded.collect();
    let leaf_last = [&ec_certificate[..], &rsa_certificate].concat();
    for (certificate, key, flaw) in [
        (&rsa_certificate, text("RSA PRIVATE KEY", rsa(33)), None),
        (&rsa_certificate, pkcs8(RSA, &rsa(33)), None),
        (
            &rsa_certificate,
            pkcs8(RSA, &rsa(35)),
            Some("doesn't match"),
        ),
        (
            &rsa_certificate,
            pkcs8(ED25519, &[4, 0]),
            Some("doesn't match"),
        ),
        (
            &rsa_certificate,
            text("ENCRYPTED PRIVATE KEY", rsa(33)),
            Some("no unencrypted"),
        ),
        (&rsa_certificate, Vec::new(), Some("no unencrypted")),
        (&folded, pkcs8(RSA, &rsa(33)), Some("no certificate")),
        (&leaf_last, pkcs8(RSA, &rsa(33)), Some("doesn't match")),
        (&ec_certificate, with_parameters, None),
        (&ec_certificate, pkcs8(EC, &ec(&[2, 7])), None),
        (
            &ec_certificate,
            pkcs8(EC, &ec(&[4, 6, 8])),
            Some("doesn't match"),
        ),
        (
            &certificate(ED25519, &[1], ALWAYS),
            pkcs8(ED25519, &[4, 0]),
            None,
        ),
        (
            &b"LS0tLS1CRUdJTg==".to_vec(),
            pkcs8(RSA, &rsa(33)),
            Some("no certificate"),
        ),
    ] {
        let problems = judge_tls(&[("tls.crt", certificate), ("tls.key", &key)]).problems;
        assert_eq!(
            problems.len(),
            flaw.iter().count(),
            "{flaw:?}: {problems:?}"
        );
        assert!(
            flaw.is_none_or(|flaw| problems[0].message.contains(flaw)),
            "{problems:?}"
        );
    }
}

#[test]
fn a_certificate_is_judged_again_when_its_time_comes() {
    assert_eq!(NOW.to_string(), "2027-01-15T08:00:00Z");
    for (dates, flaw, recheck) in [
        (
            ["260101000000Z", "270115075959Z"],
            Some("expired on 2027-01-15T07:59:59Z"),
            None,
        ),
        (["260101000000Z", "270115080100Z"], None, Some(60)),
        (["270115080100Z", "20600101000000Z"], None, Some(86_400)),
        (
            ["270115090000Z", "20600101000000Z"],
            Some("not valid before"),
            Some(3300),
        ),
    ] {
        let (certificate, key) = (certificate(ED25519, &[1], dates), pkcs8(ED25519, &[4, 0]));
        let diagnosis = judge_tls(&[("tls.crt", &certificate), ("tls.key", &key)]);
        assert_eq!(diagnosis.problems.len(), flaw.iter().count(), "{dates:?}");
        assert!(flaw.is_none_or(|flaw| diagnosis.problems[0].message.contains(flaw)));
        assert_eq!(
            diagnosis.recheck_after.map(|delay| delay.as_secs()),
            recheck
        );
    }
}

#[test]
fn damaged_certificates_and_keys_are_problems_and_never_panics() {
    let mut rng = fastrand::Rng::with_seed(7);
    let point = der(0xa1, &[&der(3, &[&[0, 4, 7, 8]])]);
    let whole = [
        certificate(EC, &[4, 7, 8], ALWAYS),
        pkcs8(EC, &sequence(&[&number(1), &point])),
    ];
    let mut refused = 0;
    for _ in 0..2000 {
        let [certificate, key] = whole.each_ref().map(|whole| {
            let block = pem::parse(whole).unwrap();
            let mut bytes = block.contents().to_vec();
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
            text(block.tag(), bytes)
        });
        let diagnosis = judge_tls(&[("tls.crt", &certificate), ("tls.key", &key)]);
        refused += usize::from(reasons(&diagnosis).contains(&"SecretInvalid"));
    }
    assert!(refused > 1000, "{refused}");
}

fn judge_sasl(image: &str, file: Option<&str>, pods: &[Pod], published: &Value) -> Diagnosis {
    let sasl = json!({"enabled": true, "credentialsSecretRef": {"name": "users"}});
    let cache = cache(json!({"image": image, "security": {"sasl": sasl}}));
    let secret = file.map(|file| secret(&[("password-file", file.as_bytes())]));
    let mut snapshot = Snapshot::new(&cache);
    snapshot
        .secrets
        .extend(secret.as_ref().map(|secret| ("users", Some(secret))));
    snapshot.pods = pods.iter().collect();
    snapshot.published = published;
    diagnose(&snapshot, NOW)
}

#[test]
fn some_password_files_fail_only_on_an_old_memcached() {
    for file in ["app:hunter2", "app:hunter2\r\n", "app:hunter 2\n", "app:\n"] {
        let old = judge_sasl("memcached:1.6.18", Some(file), &[], &Value::Null);
        assert_eq!(reasons(&old), ["SecretInvalid"], "{file}");
        assert!(!format!("{old:?}").contains("hunter"));
        assert_eq!(
            judge_sasl("memcached:1.6", Some(file), &[], &Value::Null).problems,
            []
        );
    }
}

#[test]
fn a_bad_secret_explains_a_crash_even_while_it_cannot_be_read() {
    let pods = [Pod::new(&json!({
        "metadata": {"ownerReferences": [{"kind": "ReplicaSet", "name": "cache-1", "controller": true}]},
        "status": {"containerStatuses": [{"name": "memcached", "state": {"terminated": {"exitCode": 64}}}]},
    }))];
    let judge = |file, published| judge_sasl("memcached:1.6", file, &pods, published);
    assert_eq!(
        reasons(&judge(Some("app:hunter2\n"), &Value::Null)),
        ["InvalidArguments"]
    );
    let explained = judge(Some("app:hunter2\n\n"), &Value::Null);
    assert_eq!(reasons(&explained), ["SecretInvalid"]);
    assert_eq!(judge(None, &json!(explained.problems)), explained);
}
