//! Image references, as the kubelet and container runtimes read them.

use super::names::{is_lower_alphanumeric, is_word};
use super::{Syntax, ensure, is_digits};

pub(crate) const REFERENCE: Syntax = Syntax::new(|text| Image::parse(text).map(drop));

/// The start of an image's full name: a registry, and perhaps a path in it.
pub(crate) const PREFIX: Syntax = Syntax::new(|text| {
    let mut parts = text.trim_end_matches('/').split('/');
    ensure(
        parts
            .next()
            .is_some_and(|host| names_a_host(host) && is_registry(host))
            && parts.all(is_path_component),
        "must be a registry with an optional path, such as registry.example:5000 or docker.io/library",
    )
});

const DOCKER_HUB: &str = "docker.io";
const OLD_DOCKER_HUB: &str = "index.docker.io";

/// `[REGISTRY/]REPOSITORY[:TAG][@DIGEST]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Image<'a> {
    registry: &'a str,
    repository: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, &'static str> {
        ensure(!text.is_empty(), "must name an image")?;
        ensure(
            !text.contains(char::is_whitespace),
            "must not contain white space",
        )?;
        ensure(!text.contains("://"), "must not have a URL scheme")?;
        ensure(
            !is_hex(text, 64),
            "must be a reference, and not an image id",
        )?;

        let (rest, digest) = text
            .split_once('@')
            .map_or((text, None), |(rest, digest)| (rest, Some(digest)));
        let (name, tag) = match rest.rsplit_once(':') {
            Some((name, tag)) if !tag.contains(['/', ']']) => (name, Some(tag)),
            _ => (rest, None),
        };
        let (registry, repository) = match name.split_once('/') {
            Some((OLD_DOCKER_HUB, repository)) => (DOCKER_HUB, repository),
            Some((host, repository)) if names_a_host(host) => (host, repository),
            _ => (DOCKER_HUB, name),
        };

        ensure(
            is_registry(registry),
            "must have a host name and an optional port as its registry",
        )?;
        ensure(
            repository.len() <= 255 && repository.split('/').all(is_path_component),
            "must have a repository of lower case letters and digits, joined by '/', '.', '_' or '-'",
        )?;
        ensure(
            tag.is_none_or(is_tag),
            "must have a tag of 1 to 128 letters, digits, '_', '.' and '-'",
        )?;
        ensure(
            digest.is_none_or(is_digest),
            "must have a digest of sha256: and 64 lower case hex digits",
        )?;
        Ok(Image {
            registry,
            repository,
            tag,
            digest,
        })
    }

    /// The name with what a runtime would fill in: `docker.io/library/memcached`.
    fn full_name(&self) -> String {
        let library = if self.registry == DOCKER_HUB && !self.repository.contains('/') {
            "library/"
        } else {
            ""
        };
        format!("{}/{library}{}", self.registry, self.repository)
    }

    /// Whether the name begins with a [`PREFIX`], in any spelling that Docker Hub takes.
    pub(crate) fn is_under(&self, prefix: &str) -> bool {
        let prefix = format!("{}/", prefix.trim_end_matches('/'));
        let prefix = match prefix.split_once('/') {
            Some((OLD_DOCKER_HUB, path)) => format!("{DOCKER_HUB}/{path}"),
            _ => prefix,
        };
        let name = self.full_name() + "/";
        let official = name.strip_prefix("docker.io/library/");
        name.starts_with(&prefix)
            || official.is_some_and(|short| prefix == format!("{DOCKER_HUB}/{short}"))
    }

    /// Whether this is Docker's official memcached image, whose files and users we know.
    pub(crate) fn is_official(&self) -> bool {
        (self.registry == DOCKER_HUB && self.repository == "memcached")
            || self
                .repository
                .strip_suffix("library/memcached")
                .is_some_and(|mirror| mirror.is_empty() || mirror.ends_with('/'))
    }

    /// The value of the version label, if the tag says what runs and can be a label's value.
    pub(crate) fn version_label(&self) -> Option<&'a str> {
        self.tag
            .filter(|tag| self.digest.is_none() && super::names::LABEL_VALUE.accepts(tag))
    }
}

/// Whether the first part of a name is a registry, and not a user on Docker Hub.
fn names_a_host(part: &str) -> bool {
    part == "localhost"
        || part.contains(|letter: char| matches!(letter, '.' | ':') || letter.is_ascii_uppercase())
}

fn is_registry(text: &str) -> bool {
    let host = match text.rsplit_once(':') {
        Some((host, port)) if is_digits(port) => host,
        _ => text,
    };
    match host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
    {
        Some(address) => {
            !address.is_empty()
                && address
                    .bytes()
                    .all(|byte| byte.is_ascii_hexdigit() || byte == b':')
        }
        None => host
            .split('.')
            .all(|part| is_word(part, u8::is_ascii_alphanumeric, b"-")),
    }
}

fn is_path_component(text: &str) -> bool {
    let is_separator =
        |run: &[u8]| matches!(run, b"." | b"_" | b"__") || run.iter().all(|&byte| byte == b'-');
    is_word(text, is_lower_alphanumeric, b"._-")
        && text
            .as_bytes()
            .split(is_lower_alphanumeric)
            .all(is_separator)
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn is_digest(text: &str) -> bool {
    match text.split_once(':') {
        Some(("sha256", hex)) => is_hex(hex, 64),
        Some(("sha384", hex)) => is_hex(hex, 96),
        Some(("sha512", hex)) => is_hex(hex, 128),
        _ => false,
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_taken_apart() {
        let pinned = format!("memcached:1.6@sha256:{}", "ab".repeat(32));
        for (text, name, label) in [
            ("memcached", "docker.io/library/memcached", None),
            (
                "index.docker.io/bitnami/memcached:1.6.18",
                "docker.io/bitnami/memcached",
                Some("1.6.18"),
            ),
            (
                "registry.example:5000/memcached",
                "registry.example:5000/memcached",
                None,
            ),
            ("localhost/a__b/c--d:_x", "localhost/a__b/c--d", None),
            ("[::1]:5000/memcached:1", "[::1]:5000/memcached", Some("1")),
            (&pinned, "docker.io/library/memcached", None),
        ] {
            let image = Image::parse(text).unwrap();
            assert_eq!(
                (image.full_name().as_str(), image.version_label()),
                (name, label)
            );
        }
    }

    #[test]
    fn what_the_kubelet_refuses_is_refused() {
        for text in [
            "",
            "memcached ",
            "Memcached",
            "memcached:",
            "memcached:1:6",
            "memcached:-1",
            "a..b",
            "a//b",
            "/a",
            "https://a.example/b",
            "a.example:port/b",
            "memcached@sha256:abc",
            "memcached@",
            "é",
        ] {
            assert!(Image::parse(text).is_err(), "{text:?}");
        }
    }
}
