//! Address ranges, as a NetworkPolicy takes them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Repair, Syntax, ensure, is_digits};

pub(crate) const CIDR: Syntax = Syntax {
    repair: |text| {
        let bits = if address(text)?.is_ipv4() { 32 } else { 128 };
        Some(Repair::Guess(format!("{text}/{bits}")))
    },
    ..Syntax::new(|text| {
        ensure(
            Cidr::parse(text).is_some(),
            "must be a CIDR, such as 10.9.8.0/24 or 2001:db8::/64",
        )
    })
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cidr {
    address: IpAddr,
    prefix: u32,
}

impl Cidr {
    pub(crate) fn parse(text: &str) -> Option<Cidr> {
        let (host, prefix) = text
            .split_once('/')
            .filter(|(_, prefix)| is_digits(prefix))?;
        let (address, prefix) = (address(host)?, prefix.parse().ok()?);
        (prefix <= bits(address).1).then_some(Cidr { address, prefix })
    }

    /// To Kubernetes, what lies in `::ffff:0:0/96` is IPv4.
    pub(crate) fn contains(self, address: IpAddr) -> bool {
        let free_bits = bits(self.address).1 - self.prefix;
        let network = if free_bits <= Ipv4Addr::BITS {
            self.address.to_canonical()
        } else {
            self.address
        };
        let ((network, width), (other, other_width)) =
            (bits(network), bits(address.to_canonical()));
        width == other_width && (network ^ other).checked_shr(free_bits).unwrap_or(0) == 0
    }

    pub(crate) fn strictly_contains(self, other: Cidr) -> bool {
        other.prefix > self.prefix && self.contains(other.address)
    }
}

fn bits(address: IpAddr) -> (u128, u32) {
    match address {
        IpAddr::V4(address) => (address.to_bits().into(), Ipv4Addr::BITS),
        IpAddr::V6(address) => (address.to_bits(), Ipv6Addr::BITS),
    }
}

/// Unlike the standard library, Kubernetes reads leading zeros in an IPv4 address, as decimal.
fn address(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok().map(IpAddr::V6);
    }
    let octet = |part: &str| part.parse().ok().filter(|_| is_digits(part));
    let octets: Vec<u8> = text.split('.').map(octet).collect::<Option<_>>()?;
    <[u8; 4]>::try_from(octets).ok().map(IpAddr::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_parse_and_nest() {
        for bad in [
            "10.0.0.1",
            "10.0.0.0/33",
            "10.0.0/8",
            "256.0.0.0/8",
            "10.0.0.0/+8",
            "::/129",
            "fe80::1%a/64",
        ] {
            assert_eq!(Cidr::parse(bad), None, "{bad}");
        }
        for (outer, inner, nested) in [
            ("010.0.0.1/8", "10.1.0.0/16", true),
            ("::/0", "2001:db8::/32", true),
            ("10.0.0.0/8", "10.0.0.0/8", false),
            ("10.0.0.0/8", "11.0.0.0/16", false),
            ("0.0.0.0/0", "::/1", false),
            ("::/0", "::ffff:1.2.3.0/120", false),
            ("::ffff:1.2.0.0/112", "::ffff:1.2.3.0/120", true),
        ] {
            assert_eq!(
                Cidr::parse(outer)
                    .unwrap()
                    .strictly_contains(Cidr::parse(inner).unwrap()),
                nested,
                "{inner}"
            );
        }
    }
}
