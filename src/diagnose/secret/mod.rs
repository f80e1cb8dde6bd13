//! Secrets that are missing, incomplete or unusable. No message holds anything of their values.

pub(super) mod certificate;
mod password_file;

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::ByteString;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::problem::Collector;
use super::text::{and_list, shell_word};
use super::{Reason, Snapshot};
use crate::memcached::{CERTIFICATE, CLIENT_CA, PASSWORD_FILE, PRIVATE_KEY};
use crate::{Cache, SecretPurpose, SecretRef};
use certificate::{Certificate, Validity};
use password_file::PasswordFile;

/// An issuer's clock may be ahead of ours.
const CLOCK_SKEW: Duration = Duration::from_mins(5);
/// What a message says of a Secret that memcached starts with all the same.
const FLAWED: &str = "is flawed";

/// The verdict on a Secret's data, which holds nothing of that data.
///
/// It depends on neither a spec nor the time, so it is good until the Secret changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    password_file: Option<PasswordFile>,
    certificate: Option<Result<Validity, Unreadable>>,
    /// Whether it can belong to the certificate.
    key: Option<Result<bool, Unreadable>>,
    /// The one that expires last.
    authority: Option<Result<Validity, Unreadable>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Unreadable;

/// What is wrong with one key's value.
struct Flaw {
    /// Completes a sentence that starts with the key's name.
    text: String,
    fix: &'static str,
    /// Whether memcached exits over it.
    fatal: bool,
}

impl Secret {
    /// Judges a Secret's `data`.
    pub fn new(data: &BTreeMap<String, ByteString>) -> Self {
        let value = |key: &str| data.get(key).map(|value| value.0.as_slice());
        let leaf = value(CERTIFICATE).map(|pem| certificate::chain(pem).into_iter().next());
        let belongs = |key| leaf.iter().flatten().all(|leaf| leaf.may_have(&key));
        let validity = |found: Option<&Certificate>| found.map(|c| c.validity).ok_or(Unreadable);
        Self {
            password_file: value(PASSWORD_FILE).map(PasswordFile::new),
            certificate: leaf.as_ref().map(|leaf| validity(leaf.as_ref())),
            key: value(PRIVATE_KEY).map(|pem| certificate::key(pem).map(belongs).ok_or(Unreadable)),
            authority: value(CLIENT_CA)
                .map(certificate::chain)
                .map(|all| validity(all.iter().max_by_key(|c| c.validity.until))),
        }
    }

    /// Whether a pod that mounts this Secret for that purpose would start and serve.
    pub fn is_usable(&self, cache: &Cache, reference: &SecretRef, now: Timestamp) -> bool {
        let mut out = Collector::new(&Value::Null, now);
        self.examine(cache, reference, &mut out);
        out.finish().problems.is_empty()
    }

    /// Returns whether memcached would exit over what was found.
    fn examine(&self, cache: &Cache, reference: &SecretRef, out: &mut Collector) -> bool {
        let subject = subject(reference);
        let mut missing = Vec::new();
        let mut fatal = false;
        for &key in &reference.keys {
            let verdict = match key {
                PASSWORD_FILE => self.password_file.map(|file| file.flaw(cache)),
                CERTIFICATE => self.certificate.map(|found| certificate_flaw(found, out)),
                PRIVATE_KEY => self.key.map(key_flaw),
                _ => self.authority.map(|found| certificate_flaw(found, out)),
            };
            match verdict {
                None => missing.push(key),
                Some(None) => {}
                Some(Some(flaw)) => {
                    fatal |= flaw.fatal;
                    let verdict = if flaw.fatal { "is unusable" } else { FLAWED };
                    let message = format!("{subject}{verdict}: {key} {}.", flaw.text);
                    out.report(Reason::SecretInvalid, message, flaw.fix);
                }
            }
        }
        if !missing.is_empty() {
            out.report(
                Reason::SecretKeyMissing,
                format!(
                    "{subject}lacks {}, so no new pod can mount it.",
                    and_list(&missing)
                ),
                format!(
                    "Add what is missing: {} --dry-run=client -o yaml | kubectl patch secret {} \
                     -n {} --patch-file=/dev/stdin",
                    create_command(cache, reference, &missing),
                    shell_word(&reference.name),
                    shell_word(cache.namespace()),
                ),
            );
        }
        fatal
    }
}

/// Returns whether memcached would exit over what was found.
pub(super) fn examine(snapshot: &Snapshot, out: &mut Collector) -> bool {
    let cache = snapshot.cache;
    let mut fatal = false;
    for reference in cache.secrets() {
        let subject = subject(&reference);
        match snapshot.secrets.get(&*reference.name) {
            Some(Some(secret)) => fatal |= secret.examine(cache, &reference, out),
            Some(None) => out.report(
                Reason::SecretNotFound,
                format!("{subject}doesn't exist in namespace {}.", cache.namespace()),
                format!(
                    "Create it: {}",
                    create_command(cache, &reference, &reference.keys)
                ),
            ),
            None => {
                out.keep_published(Reason::SecretNotFound, &subject);
                out.keep_published(Reason::SecretKeyMissing, &subject);
                out.keep_published(Reason::SecretInvalid, &subject);
                // A crash that the Secret explained before is still explained.
                fatal |=
                    out.has(Reason::SecretInvalid) && !out.was_published(Reason::InvalidArguments);
            }
        }
    }
    fatal
}

/// How each message about this Secret begins.
fn subject(reference: &SecretRef) -> String {
    let purpose = match reference.purpose {
        SecretPurpose::Sasl => "SASL",
        SecretPurpose::Tls => "TLS",
    };
    format!("The {purpose} Secret {} ", reference.name)
}

/// The Secret that a published message is about.
pub(super) fn named_in(message: &str) -> Option<&str> {
    match message.splitn(5, ' ').collect::<Vec<_>>()[..] {
        ["The", _purpose, "Secret", name, _] => Some(name),
        _ => None,
    }
}

/// Whether a published message is about a flaw that memcached starts with.
pub(super) fn lets_memcached_start(message: &str) -> bool {
    (message.split_once(": ")).is_some_and(|(claim, _)| claim.ends_with(FLAWED))
}

fn create_command(cache: &Cache, reference: &SecretRef, keys: &[&str]) -> String {
    format!(
        "kubectl create secret generic {} -n {} --from-file={}",
        shell_word(&reference.name),
        shell_word(cache.namespace()),
        keys.join(" --from-file="),
    )
}

fn certificate_flaw(found: Result<Validity, Unreadable>, out: &mut Collector) -> Option<Flaw> {
    let Ok(Validity { from, until }) = found else {
        return Some(Flaw {
            text: "holds no certificate in PEM form".to_owned(),
            fix: "Store the certificate as PEM text with its line breaks, and \
                  take care not to base64-encode it twice.",
            fatal: true,
        });
    };
    let text = if out.has_passed(until, Duration::ZERO) {
        format!("expired on {until}")
    } else if !out.has_passed(from.checked_sub(CLOCK_SKEW).unwrap_or(from), Duration::ZERO) {
        format!("is not valid before {from}")
    } else {
        return None;
    };
    Some(Flaw {
        text,
        fix: "Put a certificate that is valid now into the Secret. The pods then restart with it.",
        fatal: false,
    })
}

fn key_flaw(found: Result<bool, Unreadable>) -> Option<Flaw> {
    let (text, fix) = match found {
        Ok(true) => return None,
        Ok(false) => (
            "doesn't match the certificate in tls.crt",
            "Store the key together with its own certificate, which must come first in tls.crt.",
        ),
        Err(Unreadable) => (
            "holds no unencrypted private key in PEM form",
            "Store the key as PEM text without a passphrase, and take care not to base64-encode \
             it twice.",
        ),
    };
    let text = text.to_owned();
    Some(Flaw {
        text,
        fix,
        fatal: true,
    })
}
