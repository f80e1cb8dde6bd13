//! A listening address, written as for Go's `net.Listen`.

use std::{
    fmt, io,
    net::{Ipv4Addr, Ipv6Addr, TcpListener},
    str::FromStr,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Address {
    Off,
    Everywhere(u16),
    Host(String, u16),
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if matches!(text, "" | "0") {
            return Ok(Self::Off);
        }
        let parts = text
            .rsplit_once(':')
            .and_then(|(host, port)| Some((host, port.parse().ok()?)));
        match parts.ok_or("expected HOST:PORT, :PORT, or 0 for none")? {
            ("", port) => Ok(Self::Everywhere(port)),
            (host, port) => Ok(Self::Host(host.to_owned(), port)),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => write!(formatter, "0"),
            Self::Everywhere(port) => write!(formatter, ":{port}"),
            Self::Host(host, port) => write!(formatter, "{host}:{port}"),
        }
    }
}

impl Address {
    pub(super) fn listen(&self) -> io::Result<Option<TcpListener>> {
        let listener = match *self {
            Self::Off => return Ok(None),
            // An IPv6 socket takes IPv4 too, but a node may have IPv6 switched off.
            Self::Everywhere(port) => TcpListener::bind((Ipv6Addr::UNSPECIFIED, port))
                .or_else(|_| TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)))?,
            Self::Host(..) => TcpListener::bind(self.to_string())?,
        };
        listener.set_nonblocking(true)?;
        Ok(Some(listener))
    }
}
