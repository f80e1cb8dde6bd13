//! A model of memcached's command line: the arguments that a resource yields, and what the server
//! makes of them.

mod c;
mod ciphers;
mod getopt;
mod listen;
mod switches;
mod version;

pub(crate) use self::c::{atof, atoi, strict_int};
pub(crate) use self::ciphers::selects_ciphers;
pub(crate) use self::getopt::{Fault, FaultKind, Setting};
pub(crate) use self::listen::{Listener, Transport};
pub(crate) use self::version::Version;
use crate::resource::{EXPORTER_LOOPBACK_PORT, MEMCACHED_PORT, TLS_PORT};
use crate::schema::Node;
use crate::syntax::image::Image;

pub(crate) const KIB: i64 = 1024;
pub(crate) const MIB: i64 = 1024 * KIB;

/// Where a Secret's keys appear as files.
pub(crate) struct Mount {
    pub volume: &'static str,
    pub directory: &'static str,
}

pub(crate) const SASL_MOUNT: Mount = Mount {
    volume: "sasl-credentials",
    directory: "/etc/memcached/sasl",
};
pub(crate) const TLS_MOUNT: Mount = Mount {
    volume: "tls-certificates",
    directory: "/etc/memcached/tls",
};

pub(crate) const PASSWORD_FILE: &str = "password-file";
pub(crate) const CERTIFICATE: &str = "tls.crt";
pub(crate) const PRIVATE_KEY: &str = "tls.key";
pub(crate) const CLIENT_CA: &str = "ca.crt";

impl Mount {
    pub(crate) fn file(&self, key: &str) -> String {
        format!("{}/{key}", self.directory)
    }
}

/// The switches of a resource that shape its pods.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub sasl: bool,
    pub tls: bool,
    pub client_certs: bool,
    pub plaintext: bool,
    pub exporter: bool,
}

/// The memcached process of a resource.
pub(crate) struct Server<'a> {
    pub image: Option<Image<'a>>,
    pub version: Version,
    pub features: Features,
    pub arguments: Vec<String>,
    /// What the arguments set, in order.
    pub settings: Vec<Setting>,
    /// The arguments that memcached refuses or passes over.
    pub faults: Vec<Fault>,
}

impl<'a> Server<'a> {
    /// A malformed field is left off the command line, so that nothing is concluded from it.
    pub(crate) fn of(spec: &Node<'a>) -> Self {
        let image = spec
            .get("image")
            .raw_text()
            .and_then(|text| Image::parse(text).ok());
        let version = Version::of_tag(image.and_then(|image| image.tag));
        let (config, security) = (spec.get("memcached"), spec.get("security"));
        let tls = security.get("tls");
        let features = Features {
            sasl: security.get("sasl").is_enabled(),
            tls: tls.is_enabled(),
            client_certs: tls.is_enabled() && tls.get("enableClientCert").is_true(),
            plaintext: tls.is_enabled() && tls.get("allowPlaintext").is_true(),
            exporter: spec.get("monitoring").is_enabled(),
        };

        // A number in the list has its own finding, and is read here as its author meant it.
        let as_text = |item: Node| {
            item.raw_text()
                .map(str::to_owned)
                .or_else(|| item.raw().map(ToString::to_string))
        };
        let extra: Vec<String> = config
            .get("extraArgs")
            .items()
            .filter_map(as_text)
            .collect();
        let theirs = getopt::parse(&extra, version, Some);
        let own_listener = theirs
            .settings
            .iter()
            .any(|setting| setting.name == "listen");

        let mut arguments = managed_arguments(&config, features, own_listener);
        let mut line = getopt::parse(&arguments, version, |_| None);
        arguments.extend(extra);
        line.settings.extend(theirs.settings);
        line.faults.extend(theirs.faults);
        Server {
            image,
            version,
            features,
            arguments,
            settings: line.settings,
            faults: line.faults,
        }
    }

    /// Every use of a flag, by its long name, or of an `-o` option.
    pub(crate) fn all(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Setting> {
        debug_assert!(switches::exists(name), "memcached has no switch {name}");
        self.settings
            .iter()
            .filter(move |setting| setting.name == name)
    }

    /// The use that takes effect.
    pub(crate) fn last(&self, name: &'static str) -> Option<&Setting> {
        self.all(name).next_back()
    }

    pub(crate) fn int(&self, name: &'static str) -> Option<i64> {
        self.last(name)?.int()
    }

    pub(crate) fn has(&self, name: &'static str) -> bool {
        self.last(name).is_some()
    }

    /// Whether we know the image's users and files.
    pub(crate) fn is_official(&self) -> bool {
        self.image.is_some_and(|image| image.is_official())
    }

    /// The memory for items, in bytes.
    pub(crate) fn cache_size(&self) -> Option<i64> {
        Some(self.int("memory-limit")? * MIB)
    }

    /// The largest item in bytes, wrapped at 32 bits as memcached wraps it.
    pub(crate) fn item_size(&self) -> Option<i64> {
        self.written_item_size().map(|size| i64::from(size as i32))
    }

    pub(crate) fn written_item_size(&self) -> Option<i64> {
        let text = self.last("max-item-size")?.text()?;
        let scale = match text.bytes().last() {
            Some(b'k' | b'K') => KIB,
            Some(b'm' | b'M') => MIB,
            _ => 1,
        };
        Some(atoi(text) * scale)
    }

    /// The size of the pieces in which large items are kept, and the option that chose it.
    pub(crate) fn chunk_size(&self) -> (i64, Option<&Setting>) {
        let standard = (MIB / 2, None);
        let unit = if self.version >= Version::CHUNK_IN_KIB {
            KIB
        } else {
            1
        };
        let (mut chunk, mut explicit) = (standard, false);
        for setting in &self.settings {
            match (setting.name, setting.int()) {
                ("slab_chunk_max", Some(size)) => {
                    (chunk, explicit) = ((size * unit, Some(setting)), true)
                }
                ("no_chunked_items", _) => chunk = (MIB, Some(setting)),
                ("no_modern", _) if !explicit => chunk = (MIB, Some(setting)),
                _ => {}
            }
        }
        if !explicit && self.item_size().is_some_and(|size| size > MIB) {
            standard
        } else {
            chunk
        }
    }

    /// `-U`, unless it switches UDP off.
    pub(crate) fn udp(&self) -> Option<&Setting> {
        self.last("udp-port").filter(|udp| udp.int() != Some(0))
    }
}

impl Features {
    /// The keys of the TLS Secret that are mounted.
    pub(crate) fn tls_keys(self) -> &'static [&'static str] {
        match (self.tls, self.client_certs) {
            (false, _) => &[],
            (true, false) => &[CERTIFICATE, PRIVATE_KEY],
            (true, true) => &[CERTIFICATE, PRIVATE_KEY, CLIENT_CA],
        }
    }
}

/// Whether memcached takes all of `arguments`, judged alone.
pub(crate) fn reads_cleanly(arguments: &[String], version: Version) -> bool {
    getopt::parse(arguments, version, Some).faults.is_empty()
}

/// Where the exporter reads a cache with TLS.
pub(crate) fn exporter_address() -> String {
    format!("127.0.0.1:{EXPORTER_LOOPBACK_PORT}")
}

/// The arguments before `extraArgs`. Their order is the Go operator's: another would restart every pod.
fn managed_arguments(config: &Node, features: Features, own_listener: bool) -> Vec<String> {
    let mut arguments = Vec::with_capacity(20);
    let mut push = |flag: &str, value: Option<String>| {
        arguments.push(flag.to_owned());
        arguments.extend(value);
    };
    for (flag, field) in [
        ("-m", "maxMemoryMB"),
        ("-c", "maxConnections"),
        ("-t", "threads"),
    ] {
        if let Some(number) = config.get(field).int() {
            push(flag, Some(number.to_string()));
        }
    }
    if let Some(size) = config.get("maxItemSize").text() {
        push("-I", Some(size.to_owned()));
    }
    match config.get("verbosity").int() {
        Some(1) => push("-v", None),
        Some(2) => push("-vv", None),
        _ => {}
    }
    if features.sasl {
        push("-Y", Some(SASL_MOUNT.file(PASSWORD_FILE)));
    }
    if features.tls {
        push("-Z", None);
        push(
            "-o",
            Some(format!("ssl_chain_cert={}", TLS_MOUNT.file(CERTIFICATE))),
        );
        push(
            "-o",
            Some(format!("ssl_key={}", TLS_MOUNT.file(PRIVATE_KEY))),
        );
        if features.client_certs {
            push(
                "-o",
                Some(format!("ssl_ca_cert={}", TLS_MOUNT.file(CLIENT_CA))),
            );
            // With a CA alone, memcached never asks a client for its certificate.
            push("-o", Some("ssl_verify_mode=2".to_owned()));
        }
        // `-l` accumulates, and a port can be bound once, so the user's listeners replace ours.
        let first = if features.plaintext { "notls:" } else { "" };
        let public = (!own_listener).then(|| format!("{first}*:{MEMCACHED_PORT},*:{TLS_PORT}"));
        let for_exporter = features
            .exporter
            .then(|| format!("notls:{}", exporter_address()));
        let listeners: Vec<_> = public.into_iter().chain(for_exporter).collect();
        if !listeners.is_empty() {
            push("-l", Some(listeners.join(",")));
        }
    }
    arguments
}
