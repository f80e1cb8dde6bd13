//! Which memcached an image holds, as far as its tag tells.

use std::fmt;

use crate::syntax::split_digits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub [u16; 3]);

impl Version {
    /// The newest release that the model was checked against.
    pub(crate) const NEWEST: Version = Version([1, 6, 45]);
    /// A tag below this numbers somebody's own image, and not memcached.
    pub(crate) const OLDEST: Version = Version([1, 4, 0]);

    pub(crate) const EXT_PATH_NEEDS_A_PAGE: Version = Version([1, 6, 21]);
    pub(crate) const FIVE_FILES_A_THREAD: Version = Version([1, 6, 22]);
    pub(crate) const CHUNK_IN_KIB: Version = Version([1, 6, 24]);
    pub(crate) const EXT_BUCKETS: Version = Version([1, 6, 25]);
    pub(crate) const LISTENER_TLS_MODES: Version = Version([1, 6, 30]);
    pub(crate) const TRIMS_VALUES: Version = Version([1, 6, 32]);
    pub(crate) const EXT_OPTIONS_IN_ANY_ORDER: Version = Version([1, 6, 40]);
    pub(crate) const WORKER_LOGBUF_STANDS_ALONE: Version = Version([1, 6, 40]);

    /// A floating or unreadable tag means the newest that we know.
    pub(crate) fn of_tag(tag: Option<&str>) -> Version {
        let mut rest = tag.map_or("", |tag| tag.strip_prefix('v').unwrap_or(tag));
        let mut next = || {
            let (digits, after) = split_digits(rest);
            rest = after.strip_prefix('.').unwrap_or_default();
            digits.parse::<u16>().ok()
        };
        let version = match (next(), next(), next()) {
            (Some(major @ ..=9), Some(minor), Some(patch)) => Version([major, minor, patch]),
            // `1.7` floats too, but is known to be past everything in `1.6`.
            (Some(major @ ..=9), Some(minor), None) => {
                Version([major, minor, 0]).max(Version::NEWEST)
            }
            _ => Version::NEWEST,
        };
        if version < Version::OLDEST {
            Version::NEWEST
        } else {
            version
        }
    }

    pub(crate) fn is_known(self) -> bool {
        self <= Version::NEWEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_read_or_taken_for_the_newest() {
        for (tag, version) in [
            ("1.6.18", [1, 6, 18]),
            ("v1.6.21-alpine3.18", [1, 6, 21]),
            ("1.6.99-debian-12-r0", [1, 6, 99]),
            ("1.7-alpine", [1, 7, 0]),
        ] {
            assert_eq!(Version::of_tag(Some(tag)), Version(version), "{tag}");
        }
        for tag in [
            "1.6",
            "1",
            "1.6-alpine3.18",
            "latest",
            "2024.01.02",
            "0.3.1",
            "1.6.999999",
        ] {
            assert_eq!(Version::of_tag(Some(tag)), Version::NEWEST, "{tag}");
        }
    }
}
