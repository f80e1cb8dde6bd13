//! The dates and the public key of a certificate, and the public half of a private key.
//!
//! Nothing is verified here, so there is no cryptography: private keys repeat their public half.
//! An Ed25519 key usually doesn't, and then only its algorithm is compared.

use k8s_openapi::jiff::Timestamp;
use k8s_openapi::jiff::civil::DateTime;
use k8s_openapi::jiff::tz::Offset;
use yasna::Tag;
use yasna::tags::TAG_UTCTIME;

const RSA: &[u64] = &[1, 2, 840, 113549, 1, 1, 1];
const RSA_PSS: &[u64] = &[1, 2, 840, 113549, 1, 1, 10];
const ELLIPTIC_CURVE: &[u64] = &[1, 2, 840, 10045, 2, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::diagnose) struct Validity {
    pub(super) from: Timestamp,
    pub(in crate::diagnose) until: Timestamp,
}

pub(in crate::diagnose) struct Certificate {
    pub(in crate::diagnose) validity: Validity,
    key: PublicKey,
}

pub(super) struct PublicKey {
    algorithm: Vec<u64>,
    /// An RSA modulus or a curve point's x, if known.
    identity: Option<Vec<u8>>,
}

impl Certificate {
    fn from_der(der: &[u8]) -> Option<Self> {
        let mut fields = sequence(sequence(der)?.first()?)?;
        if tag(fields.first()?) == Some(Tag::context(0)) {
            fields.remove(0);
        }
        let [_serial, _signature, _issuer, validity, _subject, key, ..] = &fields[..] else {
            return None;
        };
        let [from, until] = &sequence(validity)?[..] else {
            return None;
        };
        let [algorithm, key] = &sequence(key)?[..] else {
            return None;
        };
        let (algorithm, key) = (identifier(algorithm)?, bits(key)?);
        let identity = match &algorithm[..] {
            RSA | RSA_PSS => sequence(&key)?.into_iter().next(),
            ELLIPTIC_CURVE => x_of(&key),
            _ => None,
        };
        Some(Self {
            validity: Validity {
                from: date(from)?,
                until: date(until)?,
            },
            key: PublicKey {
                algorithm,
                identity,
            },
        })
    }

    /// False only if the key is certainly another.
    pub(super) fn may_have(&self, key: &PublicKey) -> bool {
        let identities = self.key.identity.as_ref().zip(key.identity.as_ref());
        self.key.algorithm == key.algorithm && identities.is_none_or(|(a, b)| a == b)
    }
}

/// The certificates in PEM text, or none if one of them is damaged.
pub(in crate::diagnose) fn chain(text: &[u8]) -> Vec<Certificate> {
    let blocks = blocks(text);
    let blocks = blocks
        .iter()
        .filter(|block| block.tag().ends_with("CERTIFICATE"));
    let chain: Option<_> = blocks
        .map(|b| Certificate::from_der(b.contents()))
        .collect();
    chain.unwrap_or_default()
}

/// The public half of the first private key in PEM text, unless it is encrypted or damaged.
pub(super) fn key(text: &[u8]) -> Option<PublicKey> {
    let blocks = blocks(text);
    let block = blocks.iter().find(|b| b.tag().ends_with("PRIVATE KEY"))?;
    let (algorithm, der) = match block.tag() {
        "RSA PRIVATE KEY" => (RSA.to_vec(), block.contents().to_vec()),
        "EC PRIVATE KEY" => (ELLIPTIC_CURVE.to_vec(), block.contents().to_vec()),
        "PRIVATE KEY" => {
            let [_version, algorithm, key, ..] = &sequence(block.contents())?[..] else {
                return None;
            };
            let key = yasna::parse_ber(key, |reader| reader.read_bytes()).ok()?;
            (identifier(algorithm)?, key)
        }
        _ => return None,
    };
    let identity = match &algorithm[..] {
        RSA | RSA_PSS => Some(sequence(&der)?.into_iter().nth(1)?),
        ELLIPTIC_CURVE => sequence(&der)?
            .iter()
            .find(|field| tag(field) == Some(Tag::context(1)))
            .and_then(|field| yasna::parse_ber(field, |reader| reader.read_tagged_der()).ok())
            .and_then(|field| x_of(&bits(field.value())?)),
        _ => None,
    };
    Some(PublicKey {
        algorithm,
        identity,
    })
}

/// OpenSSL is stricter than the parser about text that YAML has folded or indented.
fn blocks(text: &[u8]) -> Vec<pem::Pem> {
    let mut lines = text.split(|byte| *byte == b'\n');
    if !lines.any(|line| line.starts_with(b"-----END ")) {
        return Vec::new();
    }
    pem::parse_many(text).unwrap_or_default()
}

/// A sequence's members, each still encoded. Bytes after it are ignored, as OpenSSL ignores them.
fn sequence(der: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut members = None;
    let _ = yasna::parse_ber(der, |reader| {
        members = Some(reader.collect_sequence_of(|member| member.read_der())?);
        Ok(())
    });
    members
}

fn tag(der: &[u8]) -> Option<Tag> {
    let value = yasna::parse_ber(der, |reader| reader.read_tagged_der());
    Some(value.ok()?.tag())
}

fn identifier(algorithm: &[u8]) -> Option<Vec<u64>> {
    let oid = yasna::parse_ber(sequence(algorithm)?.first()?, |reader| reader.read_oid());
    Some(oid.ok()?.components().clone())
}

fn bits(der: &[u8]) -> Option<Vec<u8>> {
    let value = yasna::parse_ber(der, |reader| reader.read_tagged_der()).ok()?;
    let (_unused_bits, bytes) = value.value().split_first()?;
    Some(bytes.to_vec())
}

/// A point may be written with its y or without, so only x can be compared.
fn x_of(point: &[u8]) -> Option<Vec<u8>> {
    match point.split_first()? {
        (2 | 3, x) => Some(x.to_vec()),
        (_, both) => Some(both[..both.len() / 2].to_vec()),
    }
}

fn date(der: &[u8]) -> Option<Timestamp> {
    let value = yasna::parse_ber(der, |reader| reader.read_tagged_der()).ok()?;
    let text = str::from_utf8(value.value()).ok()?;
    let century = match value.tag() {
        TAG_UTCTIME if text < "50" => "20",
        TAG_UTCTIME => "19",
        _ => "",
    };
    let date = DateTime::strptime("%Y%m%d%H%M%SZ", format!("{century}{text}")).ok()?;
    // The last day of 9999 stands for never, and is just beyond what a timestamp holds.
    Some(Offset::UTC.to_timestamp(date).unwrap_or(Timestamp::MAX))
}
