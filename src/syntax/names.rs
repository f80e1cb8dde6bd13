//! Kubernetes' names, label keys and label values.

use super::{Syntax, ensure};

/// An RFC 1123 label: the name of a namespace or a container.
pub(crate) const LABEL: Syntax = Syntax::new(label);

/// An RFC 1035 label, which also begins with a letter.
pub(crate) const SERVICE_NAME: Syntax = Syntax::new(|text| {
    label(text)?;
    ensure(
        text.starts_with(|first: char| first.is_ascii_lowercase()),
        "must start with a letter",
    )
});

/// An RFC 1123 subdomain: the name of most objects.
pub(crate) const SUBDOMAIN: Syntax = Syntax::new(subdomain);

pub(crate) const SUBDOMAIN_OR_EMPTY: Syntax = Syntax::new(|text| or_empty(text, subdomain));

pub(crate) const LABEL_KEY: Syntax = Syntax::new(label_key);

pub(crate) const LABEL_KEY_OR_EMPTY: Syntax = Syntax::new(|text| or_empty(text, label_key));

pub(crate) const LABEL_VALUE: Syntax = Syntax::new(|text| or_empty(text, label_word));

/// Like a label's key, but its prefix may have capitals.
pub(crate) const ANNOTATION_KEY: Syntax = Syntax::new(|text| label_key(&text.to_ascii_lowercase()));

/// A name that becomes part of a URL's path.
pub(crate) const PATH_SEGMENT: Syntax = Syntax::new(|text| {
    ensure(!matches!(text, "" | "." | ".."), "must be a name")?;
    ensure(!text.contains(['/', '%']), "may not contain '/' or '%'")
});

pub(crate) const API_VERSION: Syntax = Syntax::new(|text| {
    ensure(
        text.matches('/').count() <= 1,
        "must be VERSION or GROUP/VERSION",
    )
});

pub(crate) const SYSCTL: Syntax = Syntax::new(|text| {
    ensure(
        text.len() <= 253
            && text
                .split(['.', '/'])
                .all(|part| is_word(part, is_lower_alphanumeric, b"-_")),
        "must be the name of a kernel parameter, such as net.ipv4.tcp_keepalive_time",
    )
});

pub(crate) const WINDOWS_USER: Syntax = Syntax::new(|text| {
    let (domain, user) = text.split_once('\\').unwrap_or(("", text));
    let is_netbios = domain.chars().count() <= 15
        && !domain.starts_with('.')
        && !domain.contains(['/', ':', '*', '?', '"', '<', '>', '|']);
    let is_dns = domain.len() < 256
        && domain
            .split('.')
            .all(|part| part.len() <= 63 && is_word(part, u8::is_ascii_alphanumeric, b"-"));
    let is_user = user.len() <= 104
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(|letter| r#""/\:;|=,+*?<>@[]"#.contains(letter));
    ensure(
        (is_netbios || is_dns)
            && is_user
            && !text.contains(|letter: char| letter.is_ascii_control()),
        "must be a Windows user name, as USER or DOMAIN\\USER",
    )
});

fn or_empty(text: &str, check: fn(&str) -> Result<(), &'static str>) -> Result<(), &'static str> {
    if text.is_empty() { Ok(()) } else { check(text) }
}

fn label(text: &str) -> Result<(), &'static str> {
    ensure(text.len() <= 63, "must be no more than 63 characters")?;
    ensure(
        is_word(text, is_lower_alphanumeric, b"-"),
        "must consist of lower case letters, digits and '-', and start and end with a letter or digit",
    )
}

fn subdomain(text: &str) -> Result<(), &'static str> {
    ensure(text.len() <= 253, "must be no more than 253 characters")?;
    ensure(
        text.split('.')
            .all(|part| is_word(part, is_lower_alphanumeric, b"-")),
        "must consist of lower case letters, digits, '-' and '.', and start and end with a letter or digit",
    )
}

fn label_key(text: &str) -> Result<(), &'static str> {
    match text.split_once('/') {
        Some((prefix, name)) => {
            ensure(
                subdomain(prefix).is_ok(),
                "must have a lower case DNS name before its '/'",
            )?;
            label_word(name)
        }
        None => label_word(text),
    }
}

fn label_word(text: &str) -> Result<(), &'static str> {
    ensure(text.len() <= 63, "must be no more than 63 characters")?;
    ensure(
        is_word(text, u8::is_ascii_alphanumeric, b"-_."),
        "must consist of letters, digits, '-', '_' and '.', and start and end with a letter or digit",
    )
}

pub(super) fn is_lower_alphanumeric(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Whether `text` starts and ends with a `letter`, and has only those and `inner` in between.
pub(super) fn is_word(text: &str, letter: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(letter)
        && bytes.last().is_some_and(letter)
        && bytes
            .iter()
            .all(|byte| letter(byte) || inner.contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_kubernetes() {
        let long = "a".repeat(64);
        let table: [(&Syntax, &[&str], &[&str]); 7] = [
            (
                &SERVICE_NAME,
                &["a", "cache-1"],
                &["", "1a", "a.b", "A", "a-", &long],
            ),
            (&SUBDOMAIN, &["1a.b-c", &long], &["", "a..b", "a_b", ".a"]),
            (
                &LABEL_KEY,
                &["A_b.c", "example.com/a"],
                &["", "/a", "a/", "a/b/c", "Example.com/a", &long],
            ),
            (&ANNOTATION_KEY, &["Example.com/a"], &["a b"]),
            (&LABEL_VALUE, &["", "v1.2_3"], &["a b", "-a", "é", &long]),
            (
                &SYSCTL,
                &["net.core.somaxconn", "net/ipv4/tcp_rmem"],
                &["", "Net.core", "net..core"],
            ),
            (
                &WINDOWS_USER,
                &["ContainerUser", "NT AUTHORITY\\SYSTEM"],
                &["", "a\\b\\c", "a@b", ". ."],
            ),
        ];
        for (syntax, good, bad) in table {
            assert!(good.iter().all(|text| syntax.accepts(text)), "{good:?}");
            assert!(!bad.iter().any(|text| syntax.accepts(text)), "{bad:?}");
        }
    }
}
