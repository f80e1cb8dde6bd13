//! Where memcached listens, and whom it lets in.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::arguments::source;
use super::{Report, rules};
use crate::memcached::{CLIENT_CA, Listener, TLS_MOUNT, Transport};
use crate::resource::{MEMCACHED_PORT, METRICS_PORT, TLS_PORT};
use crate::view::View;

rules! {
    /// The Service and the probes expect port 11211 on the pod's address. `-p`, `-s`, `-l`, and `-U`
    /// without `-p` all move memcached away from it, and the kubelet then restarts it for ever. Under
    /// TLS, a `-l` in `extraArgs` replaces the operator's two listeners.
    LISTENER = Fatal "listener" {
        summary: "memcached can't listen where clients and probes expect it",
        remedy: "Remove the argument, or keep a listener on *:11211.",
        examples: Spec("{memcached: {extraArgs: [-l, 127.0.0.1]}}", "{memcached: {extraArgs: [-l, 0.0.0.0]}}"),
    }

    /// The Service advertises a port or an address on which your own `-l` leaves nothing listening.
    PORT_NOT_SERVED = Warning "port-not-served" {
        summary: "Some clients will find nothing listening",
        remedy: "Remove -l, or list *:11211, and with TLS *:11212 too.",
        examples: Spec("{memcached: {extraArgs: [-l, '[::]']}}", "{memcached: {extraArgs: [-l, '*']}}"),
    }

    /// Under TLS, your own `-l` replaces the listeners that `allowPlaintext` would have chosen. An entry
    /// is plaintext only if it begins with `notls:`.
    LISTENER_TRANSPORT = Warning "listener-transport" {
        summary: "A listener contradicts the TLS settings",
        remedy: "Remove -l, or give notls: to port 11211 alone, and only with allowPlaintext.",
        examples: Spec(
            "{memcached: {extraArgs: [-l, '*:11211,*:11212']}, security: {tls: {enabled: true, allowPlaintext: true, certificateSecretRef: {name: cache-tls}}}}",
            "{memcached: {extraArgs: [-l, 'notls:*:11211,*:11212']}, security: {tls: {enabled: true, allowPlaintext: true, certificateSecretRef: {name: cache-tls}}}}",
        ),
    }

    /// `enableClientCert` promises that only clients with a certificate from `ca.crt` get in. A lower
    /// `ssl_verify_mode`, another CA, or a `btls:` or `notls:` listener would break that in silence.
    CLIENT_CERT_WEAKENED = Error "client-cert-weakened" {
        summary: "An argument lets in clients without a certificate",
        remedy: "Remove the argument, or switch enableClientCert off.",
        examples: Spec(
            "{memcached: {extraArgs: [-o, ssl_verify_mode=1]},
              security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: cache-tls}}}}",
            "{security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: cache-tls}}}}",
        ),
    }

    /// Anyone can use the plaintext port, so the certificates on the other one keep nobody out.
    PLAINTEXT_BESIDE_CLIENT_CERTS = Warning "plaintext-beside-client-certs" {
        summary: "A plaintext port bypasses client certificates",
        remedy: "Remove allowPlaintext once all clients use TLS.",
        examples: Spec(
            "{security: {tls: {enabled: true, enableClientCert: true, allowPlaintext: true, certificateSecretRef: {name: cache-tls}}}}",
            "{security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: cache-tls}}}}",
        ),
    }

    /// Without a CA, memcached demands certificates and refuses all that a private CA has signed.
    CLIENT_CERT_WITHOUT_CA = Warning "client-cert-without-ca" {
        summary: "Client certificates are demanded, and no CA is given",
        remedy: "Set security.tls.enableClientCert in place of the argument.",
        examples: Spec(
            "{memcached: {extraArgs: [-o, ssl_verify_mode=2]}, security: {tls: {enabled: true, certificateSecretRef: {name: cache-tls}}}}",
            "{security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: cache-tls}}}}",
        ),
    }
}

/// The lowest `ssl_verify_mode` that refuses a client without a certificate.
const REQUIRE_CERTIFICATE: i64 = 2;

pub(super) fn check(cache: &View, report: &mut Report) {
    let features = cache.server.features;
    if features.client_certs && features.plaintext {
        let field = cache.spec.at("security.tls.allowPlaintext");
        let detail = format!(
            "port {MEMCACHED_PORT} lets in clients without a certificate; remove this once all use TLS"
        );
        report
            .warn(&PLAINTEXT_BESIDE_CLIENT_CERTS, &field, &detail)
            .offer_to_remove();
    }
    // The operator's own arguments are sound, so only these can make a difference.
    let is_relevant = |name: &str| {
        matches!(
            name,
            "listen" | "port" | "udp-port" | "unix-socket" | "ssl_verify_mode" | "ssl_ca_cert"
        )
    };
    if cache
        .server
        .settings
        .iter()
        .any(|setting| setting.item.is_some() && is_relevant(setting.name))
    {
        check_sockets(cache, report);
        check_client_certificates(cache, report);
        check_transports(cache, report);
    }
}

fn check_transports(cache: &View, report: &mut Report) {
    let features = cache.server.features;
    for listener in cache
        .server
        .sound_listeners()
        .filter(|listener| features.tls && listener.is_public())
    {
        let should_be_plain = features.plaintext && listener.port == i64::from(MEMCACHED_PORT);
        let detail = match listener.transport {
            // Beside client certificates, that is an error of its own.
            Transport::Plaintext
                if should_be_plain || (features.client_certs && !features.plaintext) =>
            {
                continue;
            }
            Transport::Plaintext => format!(
                "port {} serves plaintext although TLS is enabled; remove notls:",
                listener.port
            ),
            _ if should_be_plain => format!(
                "port {MEMCACHED_PORT} serves TLS in spite of allowPlaintext; write notls:*:{MEMCACHED_PORT}"
            ),
            _ => continue,
        };
        report.warn(
            &LISTENER_TRANSPORT,
            &source(cache, &[listener.source]),
            &detail,
        );
        return;
    }
}

fn check_sockets(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let mut refuse = |setting, detail: &str| {
        report.invalid(&LISTENER, &source(cache, &[setting]), detail);
    };
    if let Some(socket) = server.last("unix-socket") {
        return refuse(Some(socket), "-s closes every TCP port");
    }
    if server.int("port") == Some(0) {
        return refuse(server.last("port"), "-p 0 closes every TCP port");
    }

    let mut bound = Bound::default();
    let mut is_sound = true;
    for listener in server.listeners() {
        let (setting, detail) = match listener {
            Ok(listener)
                if server.features.exporter && listener.port == i64::from(METRICS_PORT) =>
            {
                (
                    listener.source,
                    format!("port {METRICS_PORT} is the exporter's"),
                )
            }
            Ok(listener) if !bound.bind(&listener) => (
                listener.source,
                format!("port {} is bound twice", listener.port),
            ),
            Ok(_) => continue,
            Err((setting, detail)) => (Some(setting), detail),
        };
        refuse(setting, &detail);
        is_sound = false;
    }

    let culprit = server
        .last("listen")
        .filter(|listen| listen.item.is_some())
        .or(server.last("port"))
        .or(server.udp());
    let serves = |port: u16, address: IpAddr| bound.0.contains(&(port.into(), address));
    let (v4, v6) = ([0u8; 4].into(), [0u8; 16].into());
    let gap = match () {
        () if !is_sound => return,
        () if !serves(MEMCACHED_PORT, v4) && !serves(MEMCACHED_PORT, v6) => {
            return refuse(
                culprit,
                &format!("nothing would listen on port {MEMCACHED_PORT} of the pod's address"),
            );
        }
        () if !serves(MEMCACHED_PORT, v4) => "memcached won't listen on IPv4; use *".to_owned(),
        () if server.features.tls && !serves(TLS_PORT, v4) && !serves(TLS_PORT, v6) => {
            format!("nothing listens on the Service's port {TLS_PORT}; add *:{TLS_PORT}")
        }
        () => return,
    };
    report.warn(&PORT_NOT_SERVED, &source(cache, &[culprit]), &gap);
}

/// The ports and addresses that are taken.
#[derive(Default)]
struct Bound(BTreeSet<(i64, IpAddr)>);

impl Bound {
    /// memcached is content if one of a listener's sockets binds.
    fn bind(&mut self, listener: &Listener) -> bool {
        let mut any = false;
        for address in listener.sockets() {
            let (lowest, highest) = match address {
                IpAddr::V4(_) => ([0u8; 4].into(), [u8::MAX; 4].into()),
                IpAddr::V6(_) => ([0u8; 16].into(), [u8::MAX; 16].into()),
            };
            let first = self
                .0
                .range((listener.port, lowest)..=(listener.port, highest))
                .next();
            let overlaps =
                first.is_some_and(|(_, other)| other.is_unspecified() || address.is_unspecified());
            // Port 0 asks the kernel for a free one.
            any |= listener.port == 0 || (!overlaps && self.0.insert((listener.port, address)));
        }
        any
    }
}

fn check_client_certificates(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let mode = server.last("ssl_verify_mode");
    let is_demanded = server
        .int("ssl_verify_mode")
        .map(|mode| mode >= REQUIRE_CERTIFICATE);
    if !server.features.client_certs {
        let mutual = server
            .sound_listeners()
            .find(|listener| listener.transport == Transport::MutualTls);
        let demand = mode
            .filter(|_| is_demanded == Some(true))
            .or(mutual.and_then(|listener| listener.source));
        if demand.is_some() && server.features.tls && !server.has("ssl_ca_cert") {
            let detail = "memcached will refuse the certificates of a private CA; set enableClientCert instead";
            report.warn(&CLIENT_CERT_WITHOUT_CA, &source(cache, &[demand]), detail);
        }
        return;
    }

    let mut refuse = |setting, detail| {
        report.invalid(&CLIENT_CERT_WEAKENED, &source(cache, &[setting]), detail);
    };
    if is_demanded == Some(false) {
        refuse(mode, "enableClientCert needs ssl_verify_mode 2 or 3");
    }
    let authority = server.last("ssl_ca_cert");
    if authority
        .and_then(|setting| setting.text())
        .is_some_and(|path| path != TLS_MOUNT.file(CLIENT_CA))
    {
        refuse(
            authority,
            "enableClientCert trusts the Secret's ca.crt alone",
        );
    }
    let is_open = |listener: &Listener| match listener.transport {
        Transport::Plaintext => !server.features.plaintext,
        transport => transport == Transport::ServerTls,
    };
    if let Some(open) = server
        .sound_listeners()
        .find(|listener| listener.is_public() && is_open(listener))
    {
        refuse(
            open.source,
            "this listener asks no client for a certificate",
        );
    } else if let Some(udp) = server.udp().filter(|_| !server.features.plaintext) {
        refuse(
            Some(udp),
            "UDP has no TLS, and asks no client for a certificate",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Trial, trial};

    const AT: &str = "spec.memcached.extraArgs";
    const PLAIN: Trial = trial("{memcached: {extraArgs: $}}", AT);
    const MUTUAL: Trial = trial(
        "{memcached: {extraArgs: $}, monitoring: {enabled: true},
          security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: a}}}}",
        AT,
    );

    #[test]
    fn port_11211_stays_reachable() {
        for good in [
            "[-p11211, -U11211]",
            "[-U5000, -p11211]",
            "['-l0.0.0.0,[::]', '-l127.0.0.1:99']",
        ] {
            PLAIN.accepts(good);
        }
        for bad in [
            "-p0",
            "-p11311",
            "-U5000",
            "-s/tmp/a",
            "-l10.0.0.1",
            "-l$(POD_IP)",
            "-l*,127.0.0.1",
            "-lnotls:*",
            "-l*:x",
        ] {
            PLAIN.finds(&format!("['{bad}']"), &LISTENER, "[0]");
        }
    }

    #[test]
    fn under_tls_the_users_listeners_replace_ours() {
        MUTUAL.finds("[-p1]", &super::super::arguments::IGNORED_ARGUMENT, "[0]");
        MUTUAL.accepts("['-lmtls:*,*:11212,notls:127.0.0.1:99', -ossl_verify_mode=3]");
        MUTUAL.finds("[-l0.0.0.0]", &PORT_NOT_SERVED, "[0]");
        MUTUAL.finds("['-l*,*:11212,*:9150']", &LISTENER, "[0]");
        MUTUAL.finds("['-l*,*:11212,0.0.0.0:11213']", &LISTENER, "[0]");
    }

    #[test]
    fn nothing_may_weaken_client_certificates() {
        for weaker in [
            "-ossl_verify_mode=0",
            "-lnotls:*,*:11212",
            "-l*,btls:*:11212",
            "-ossl_ca_cert=/etc/memcached/tls/tls.crt",
        ] {
            MUTUAL.finds(&format!("['{weaker}']"), &CLIENT_CERT_WEAKENED, "[0]");
        }
    }
}
