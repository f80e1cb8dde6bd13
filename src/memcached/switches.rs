//! memcached's flags and `-o` options, and the values that each takes.

use super::{Version, c};
use crate::text;

pub(super) struct Switch {
    /// The letter of a flag.
    pub short: Option<char>,
    pub name: &'static str,
    pub takes: Takes,
    pub since: Version,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Nothing,
    Anything,
    /// Leading digits, in a range. No digits are zero.
    Int(i64, i64),
    /// The same, or no value.
    OptionalInt(i64, i64),
    /// Digits and nothing else, in a range.
    StrictInt(i64, i64),
    /// A leading decimal number above the first bound and up to the second.
    Above(f64, f64),
    Decimal,
    NonEmpty,
    OneOf(&'static [&'static str]),
    /// KiB or bytes, depending on the version.
    ChunkSize,
    /// Leading digits, and a last letter k or m.
    ItemSize,
}

use Takes::{
    Above, Anything, ChunkSize, Decimal, Int, ItemSize, NonEmpty, Nothing, OneOf, OptionalInt,
    StrictInt,
};

const INT_MAX: i64 = i32::MAX as i64;
const ANY_INT: Takes = Int(i64::MIN, INT_MAX);
const POSITIVE: Takes = Int(1, INT_MAX);
const UNSIGNED: Takes = StrictInt(0, i64::MAX);

const fn flag(short: char, name: &'static str, takes: Takes) -> Switch {
    Switch {
        short: Some(short),
        name,
        takes,
        since: Version::OLDEST,
    }
}

const fn option(name: &'static str, takes: Takes) -> Switch {
    Switch {
        short: None,
        name,
        takes,
        since: Version::OLDEST,
    }
}

impl Switch {
    const fn since(self, version: [u16; 3]) -> Switch {
        Switch {
            since: Version(version),
            ..self
        }
    }
}

const TLS: [u16; 3] = [1, 5, 13];
const EXTSTORE: [u16; 3] = [1, 5, 4];

pub(super) static FLAGS: &[Switch] = &[
    flag('m', "memory-limit", POSITIVE),
    flag('c', "conn-limit", POSITIVE),
    flag('t', "threads", POSITIVE),
    flag('I', "max-item-size", ItemSize),
    flag('v', "verbose", Nothing),
    flag('o', "extended", Anything),
    flag('l', "listen", Anything),
    flag('Y', "auth-file", Anything).since([1, 5, 15]),
    flag('Z', "enable-ssl", Nothing).since(TLS),
    flag('h', "help", Nothing),
    flag('V', "version", Nothing),
    flag('i', "license", Nothing),
    flag('d', "daemon", Nothing),
    flag('p', "port", Int(0, 65535)),
    flag('U', "udp-port", Int(0, 65535)),
    flag('s', "unix-socket", Anything),
    flag('a', "unix-mask", Anything),
    flag('S', "enable-sasl", Nothing),
    flag('B', "protocol", OneOf(&["auto", "ascii", "binary"])),
    flag('u', "user", Anything),
    flag('k', "lock-memory", Nothing),
    flag('L', "enable-largepages", Nothing),
    flag('r', "enable-coredumps", Nothing),
    flag('P', "pidfile", Anything),
    flag('e', "memory-file", Anything).since([1, 5, 18]),
    flag('f', "slab-growth-factor", Above(1.0, f64::INFINITY)),
    flag('n', "slab-min-size", POSITIVE),
    flag('R', "max-reqs-per-event", POSITIVE),
    flag('b', "listen-backlog", ANY_INT),
    flag('N', "napi-ids", POSITIVE).since([1, 6, 9]),
    flag('D', "", NonEmpty),
    flag('M', "disable-evictions", Nothing),
    flag('A', "enable-shutdown", Nothing),
    flag('C', "disable-cas", Nothing),
    flag('F', "disable-flush-all", Nothing),
    flag('X', "disable-dumping", Nothing),
    flag('W', "disable-watch", Nothing).since([1, 5, 21]),
];

pub(super) static OPTIONS: &[Switch] = &[
    option("ssl_chain_cert", Anything).since(TLS),
    option("ssl_key", Anything).since(TLS),
    option("ssl_ca_cert", Anything).since(TLS),
    option("ssl_verify_mode", StrictInt(0, 3)).since(TLS),
    option("ssl_keyformat", StrictInt(i64::MIN, INT_MAX)).since(TLS),
    option("ssl_ciphers", Anything).since(TLS),
    option("ssl_wbuf_size", UNSIGNED).since(TLS),
    option("ssl_session_cache", Nothing).since([1, 6, 3]),
    option("ssl_min_version", StrictInt(0, 3)).since([1, 6, 11]),
    option("ssl_kernel_tls", Nothing).since([1, 6, 16]),
    option("modern", Nothing),
    option("no_modern", Nothing).since([1, 5, 0]),
    option("maxconns_fast", Nothing),
    option("no_maxconns_fast", Nothing).since([1, 5, 0]),
    option("hashpower", Int(12, 32)),
    option("no_hashexpand", Nothing).since([1, 5, 3]),
    option("hash_algorithm", OneOf(&["jenkins", "murmur3", "xxh3"])),
    option("slab_reassign", Nothing),
    option("no_slab_reassign", Nothing).since([1, 5, 0]),
    option("slab_automove", OptionalInt(0, 2)),
    option("no_slab_automove", Nothing).since([1, 5, 0]),
    option("slab_automove_ratio", Above(0.0, 1.0)),
    option("slab_automove_window", Int(3, 1800)),
    option("slab_automove_freeratio", Decimal).since(EXTSTORE),
    option("slab_sizes", NonEmpty),
    option("slab_chunk_max", ChunkSize),
    option("no_chunked_items", Nothing).since([1, 5, 0]),
    option("tail_repair_time", Int(10, INT_MAX)),
    option("lru_crawler", Nothing),
    option("no_lru_crawler", Nothing).since([1, 5, 0]),
    option("lru_crawler_sleep", Int(0, 1_000_000)),
    option("lru_crawler_tocrawl", UNSIGNED),
    option("lru_maintainer", Nothing),
    option("no_lru_maintainer", Nothing).since([1, 5, 0]),
    option("hot_lru_pct", Int(1, 79)),
    option("warm_lru_pct", Int(1, 79)),
    option("hot_max_factor", Above(0.0, f64::INFINITY)),
    option("warm_max_factor", Above(0.0, f64::INFINITY)),
    option("temporary_ttl", ANY_INT),
    option("idle_timeout", ANY_INT),
    option("watcher_logbuf_size", UNSIGNED),
    option("worker_logbuf_size", UNSIGNED),
    option("read_buf_mem_limit", UNSIGNED).since([1, 6, 0]),
    option("resp_obj_mem_limit", Nothing).since([1, 6, 0]),
    option("track_sizes", Nothing),
    option("inline_ascii_resp", Nothing).since([1, 5, 0]),
    option("no_inline_ascii_resp", Nothing),
    option("drop_privileges", Nothing).since([1, 5, 9]),
    option("no_drop_privileges", Nothing).since([1, 5, 1]),
    option("ext_path", NonEmpty).since(EXTSTORE),
    option("ext_page_size", UNSIGNED).since(EXTSTORE),
    option("ext_wbuf_size", UNSIGNED).since(EXTSTORE),
    option("ext_threads", UNSIGNED).since(EXTSTORE),
    option("ext_io_depth", UNSIGNED).since(EXTSTORE),
    option("ext_item_size", UNSIGNED).since(EXTSTORE),
    option("ext_item_age", UNSIGNED).since(EXTSTORE),
    option("ext_low_ttl", UNSIGNED).since(EXTSTORE),
    option("ext_recache_rate", UNSIGNED).since(EXTSTORE),
    option("ext_compact_under", UNSIGNED).since(EXTSTORE),
    option("ext_drop_under", UNSIGNED).since(EXTSTORE),
    option("ext_max_sleep", UNSIGNED).since([1, 6, 15]),
    option("ext_max_frag", Decimal).since(EXTSTORE),
    option("ext_drop_unread", Nothing).since(EXTSTORE),
    option("proxy_config", Anything).since([1, 6, 13]),
    option("proxy_uring", Nothing).since([1, 6, 14]),
    option("proxy_memprofile", Nothing).since([1, 6, 22]),
    option("proxy_arg", Anything).since([1, 6, 26]),
];

pub(super) fn exists(name: &str) -> bool {
    FLAGS
        .iter()
        .chain(OPTIONS)
        .any(|switch| switch.name == name)
}

impl Takes {
    pub(super) fn needs_value(self) -> bool {
        !matches!(self, Nothing | OptionalInt(..))
    }

    /// The end of `value` that memcached doesn't read, or what the value must be.
    pub(super) fn read(self, value: &str, version: Version) -> Result<&str, String> {
        let in_range = |number: Option<i64>, min, max| match (min, max) {
            _ if number.is_some_and(|number| (min..=max).contains(&number)) => {
                Ok(c::strtol(value).1)
            }
            _ if c::strtol(value).0 == Some(i64::MAX) => Err("a smaller number".to_owned()),
            (i64::MIN, _) => Err("a whole number".to_owned()),
            (_, INT_MAX..) => Err(format!("a whole number of at least {min}")),
            _ => Err(format!("a whole number from {min} to {max}")),
        };
        match self {
            Nothing | Anything => Ok(""),
            ItemSize => Ok(c::strtol(value.strip_suffix(['k', 'K', 'm', 'M']).unwrap_or(value)).1),
            Int(min, max) | OptionalInt(min, max) => in_range(Some(c::atoi(value)), min, max),
            StrictInt(min, max) => in_range(c::strict_int(value), min, max),
            ChunkSize if version < Version::CHUNK_IN_KIB => {
                StrictInt(1, INT_MAX).read(value, version)
            }
            ChunkSize => StrictInt(1, 1024)
                .read(value, version)
                .map_err(|range| range + ", in KiB"),
            Above(min, max) => match c::strtod(value) {
                (Some(number), rest) if number > min && number <= max => Ok(rest),
                _ if max.is_finite() => Err(format!(
                    "a number above {} and at most {}",
                    min as i64, max as i64
                )),
                _ => Err(format!("a number above {}", min as i64)),
            },
            Decimal => match c::strtod(value) {
                (Some(_), rest) if rest.is_empty() || rest.starts_with(' ') => Ok(rest),
                _ => Err("a decimal number".to_owned()),
            },
            NonEmpty if value.is_empty() => Err("a value".to_owned()),
            NonEmpty => Ok(""),
            OneOf(words) if words.contains(&value) => Ok(""),
            OneOf(words) => Err(format!("one of {}", text::quoted_list(words))),
        }
    }
}
