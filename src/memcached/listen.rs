//! The TCP sockets that `-p` and `-l` open.

use std::net::IpAddr;

use super::{Server, Setting, Version, c};
use crate::resource::MEMCACHED_PORT;
use crate::text::quoted;

/// One entry of `-l`: `[notls:|btls:|mtls:][proto[...]:][tag[...]:]host[:port]`.
pub(crate) struct Listener<'s> {
    pub host: Host,
    pub port: i64,
    pub transport: Transport,
    pub binary_only: bool,
    /// The argument that decided where it listens.
    pub source: Option<&'s Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    /// `*`: every address of each family that the kernel has.
    Any,
    /// An unspecified or a loopback address. No other is sure to be the pod's.
    Address(IpAddr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transport {
    Plaintext,
    /// Client certificates as `ssl_verify_mode` says.
    Tls,
    /// `btls:`, which never asks for one.
    ServerTls,
    /// `mtls:`, which always does.
    MutualTls,
}

impl Listener<'_> {
    /// Whether other pods can connect.
    pub(crate) fn is_public(&self) -> bool {
        !matches!(self.host, Host::Address(address) if address.is_loopback())
    }

    /// The addresses that it binds on a kernel with IPv6.
    pub(crate) fn sockets(&self) -> impl Iterator<Item = IpAddr> + use<> {
        let (first, second) = match self.host {
            Host::Any => ([0u8; 4].into(), Some([0u8; 16].into())),
            Host::Address(address) => (address, None),
        };
        [first].into_iter().chain(second)
    }
}

impl Server<'_> {
    /// The listeners in the order of binding, or for each entry that can't be bound, why.
    pub(crate) fn listeners(&self) -> Vec<Result<Listener<'_>, (&Setting, String)>> {
        // Without `-p`, a UDP port moves the TCP port along with it.
        let source = self.last("port").or(self.udp());
        let port = source
            .and_then(Setting::int)
            .unwrap_or(MEMCACHED_PORT.into());
        let transport = if self.has("enable-ssl") {
            Transport::Tls
        } else {
            Transport::Plaintext
        };
        let binary_only = self.last("protocol").and_then(Setting::text) == Some("binary");
        let standard = Listener {
            host: Host::Any,
            port,
            transport,
            binary_only,
            source,
        };
        if !self.has("listen") {
            return vec![Ok(standard)];
        }

        let (mut listeners, mut seen) = (Vec::new(), String::new());
        for setting in self.all("listen") {
            // memcached drops a value that is a substring of the earlier ones.
            let Some(value) = setting.text().filter(|value| !seen.contains(value)) else {
                continue;
            };
            seen.extend([value, ","]);
            for entry in value.split([',', ';']).filter(|entry| !entry.is_empty()) {
                let listener = self.listener(
                    entry,
                    Listener {
                        source: Some(setting),
                        ..standard
                    },
                );
                listeners.push(listener.map_err(|detail| (setting, detail)));
            }
        }
        listeners
    }

    /// The listeners that can be bound.
    pub(crate) fn sound_listeners(&self) -> impl Iterator<Item = Listener<'_>> {
        self.listeners().into_iter().flatten()
    }

    fn listener<'s>(
        &self,
        mut entry: &str,
        mut listener: Listener<'s>,
    ) -> Result<Listener<'s>, String> {
        let modes = [
            ("notls:", Transport::Plaintext),
            ("btls:", Transport::ServerTls),
            ("mtls:", Transport::MutualTls),
        ];
        if let Some((prefix, transport)) = modes
            .into_iter()
            .find(|(prefix, _)| entry.starts_with(prefix))
        {
            if listener.transport == Transport::Plaintext {
                return Err(format!("{prefix} needs TLS to be enabled"));
            }
            if transport != Transport::Plaintext && self.version < Version::LISTENER_TLS_MODES {
                return Err(format!(
                    "{prefix} needs memcached {}",
                    Version::LISTENER_TLS_MODES
                ));
            }
            (entry, listener.transport) = (&entry[prefix.len()..], transport);
        }
        if let Some((protocol, rest)) = entry
            .strip_prefix("proto[")
            .and_then(|rest| rest.split_once("]:"))
        {
            match protocol {
                "binary" if self.has("auth-file") => {
                    return Err("a login needs the text protocol".to_owned());
                }
                "proxy" if !self.has("proxy_config") => {
                    return Err("proto[proxy] needs proxy_config".to_owned());
                }
                "ascii" | "negotiating" | "binary" => listener.binary_only = protocol == "binary",
                _ => {}
            }
            entry = rest;
        }
        let tag = [("tag[", "]:"), ("tag_", "_:")]
            .into_iter()
            .find_map(|(open, close)| entry.strip_prefix(open)?.split_once(close));
        if let Some((tag, rest)) = tag {
            if !(1..=8).contains(&tag.len()) {
                return Err("a listener's tag has 1 to 8 characters".to_owned());
            }
            entry = rest;
        }

        let (host, port) = match entry
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
        {
            Some((host, rest)) => (host, rest.strip_prefix(':')),
            None => match entry.split_once(':') {
                Some((host, port)) if !port.contains(':') => (host, Some(port)),
                _ => (entry, None),
            },
        };
        if let Some(port) = port {
            let number = c::strict_int(port).filter(|number| (0..=65535).contains(number));
            listener.port = number.ok_or_else(|| format!("{} is not a port", quoted(port)))?;
        }
        listener.host = match (host, host.parse::<IpAddr>()) {
            ("*", _) => Host::Any,
            ("0", _) => Host::Address([0, 0, 0, 0].into()),
            ("localhost", _) => Host::Address([127, 0, 0, 1].into()),
            (_, Ok(address)) if address.is_unspecified() || address.is_loopback() => {
                Host::Address(address)
            }
            _ => {
                return Err(format!(
                    "{} is not an address that every pod has, so memcached can't bind it",
                    quoted(host)
                ));
            }
        };
        Ok(listener)
    }
}
