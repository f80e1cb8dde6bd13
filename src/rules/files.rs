//! Arguments that name files: certificates, passwords and storage.

use super::arguments::{ARGUMENT_VALUE, conflict, ignored, source};
use super::security_context::effective;
use super::{Report, rules};
use crate::memcached::{
    CERTIFICATE, CLIENT_CA, MIB, PASSWORD_FILE, PRIVATE_KEY, SASL_MOUNT, Setting, TLS_MOUNT,
    Version, atoi, selects_ciphers,
};
use crate::text;
use crate::view::View;

rules! {
    /// A cache's pod mounts its Secrets and nothing else. It can write only to /tmp, /var/tmp and
    /// /dev/shm, and with a read-only root file system only to the last. For an image other than the
    /// official one, which may have more, this is only a warning.
    ARGUMENT_FILE = Error "argument-file" {
        summary: "An argument needs a file that the pod doesn't have",
        remedy: "Use security.tls and security.sasl for certificates and passwords, and keep storage where the message says.",
        examples: Spec(
            "{memcached: {extraArgs: [-o, 'ext_path=/data/extstore:1g']}}",
            "{memcached: {extraArgs: [-o, 'ext_path=/tmp/extstore:1g']}}",
        ),
    }

    /// Container runtimes give a pod 64Mi of /dev/shm, and a cache can't mount more. memcached starts,
    /// and fails once the file has grown that far.
    SHARED_MEMORY = Warning "shared-memory" {
        summary: "A file will outgrow /dev/shm",
        remedy: "Keep the file in /tmp, or make it smaller.",
        examples: Spec("{memcached: {maxMemoryMB: 128, extraArgs: [-e, /dev/shm/cache]}}", "{memcached: {maxMemoryMB: 128, extraArgs: [-e, /tmp/cache]}}"),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    if cache
        .server
        .settings
        .iter()
        .all(|setting| setting.item.is_none())
    {
        return;
    }
    check_tls(cache, report);
    check_logins(cache, report);
    check_extstore(cache, report);
    if let Some(setting) = cache.server.last("memory-file") {
        check_writable(
            cache,
            setting,
            setting.text(),
            cache.server.int("memory-limit"),
            report,
        );
    }
}

/// Checks that the option `name` names one of the `mounted` files, or else one that an image may have.
fn check_readable(cache: &View, name: &'static str, mounted: &[String], report: &mut Report) {
    let Some((setting, path)) = cache
        .server
        .last(name)
        .and_then(|setting| Some((setting, setting.text()?)))
    else {
        return;
    };
    if !mounted.iter().any(|file| file == path) {
        let is_ours = [TLS_MOUNT, SASL_MOUNT]
            .iter()
            .any(|mount| path.starts_with(mount.directory));
        let detail = format!("the pod has no such file for {}", setting.label());
        report
            .invalid(&ARGUMENT_FILE, &source(cache, &[Some(setting)]), &detail)
            .proven_if(is_ours || cache.server.is_official());
    }
}

fn check_tls(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let Some(switch) = server.last("enable-ssl") else {
        return;
    };
    if !server.has("ssl_chain_cert") || !server.has("ssl_key") {
        return conflict(
            cache,
            &[Some(switch)],
            "-Z needs a certificate and its key; security.tls provides them",
            report,
        );
    }
    let files = |keys: &[&str]| -> Vec<_> {
        server
            .features
            .tls_keys()
            .iter()
            .filter(|key| keys.contains(key))
            .map(|key| TLS_MOUNT.file(key))
            .collect()
    };
    check_readable(cache, "ssl_chain_cert", &files(&[CERTIFICATE]), report);
    check_readable(cache, "ssl_key", &files(&[PRIVATE_KEY]), report);
    check_readable(
        cache,
        "ssl_ca_cert",
        &files(&[CLIENT_CA, CERTIFICATE]),
        report,
    );

    const PEM: i64 = 1;
    if server.features.tls
        && server
            .int("ssl_keyformat")
            .is_some_and(|format| format != PEM)
    {
        conflict(
            cache,
            &[server.last("ssl_keyformat")],
            "a TLS Secret's key is PEM, which is ssl_keyformat=1",
            report,
        );
    }
    // memcached multiplies these KiB in 32 bits.
    if server
        .int("ssl_wbuf_size")
        .is_some_and(|size| size % (1 << 22) == 0)
    {
        conflict(
            cache,
            &[server.last("ssl_wbuf_size")],
            "TLS needs a write buffer of at least 1 KiB and below 4 GiB",
            report,
        );
    }
    let ciphers = server.last("ssl_ciphers");
    if ciphers
        .and_then(Setting::text)
        .is_some_and(|list| !selects_ciphers(list))
    {
        report.invalid(
            &ARGUMENT_VALUE,
            &source(cache, &[ciphers]),
            "ssl_ciphers must select one of OpenSSL's TLS 1.2 ciphers",
        );
    }
}

fn check_logins(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let passwords = server.features.sasl.then(|| SASL_MOUNT.file(PASSWORD_FILE));
    check_readable(cache, "auth-file", passwords.as_slice(), report);
    if server.last("proxy_config").and_then(Setting::text) != Some("routelib") {
        check_readable(cache, "proxy_config", &[], report);
    } else {
        check_readable(cache, "proxy_arg", &[], report);
    }
    let Some(sasl) = server.last("enable-sasl") else {
        return;
    };
    let item = source(cache, &[Some(sasl)]);
    if server.has("auth-file") {
        // The official image starts, since it is built with a password database of its own.
        let detail = "-S does nothing beside the login of -Y, and stops builds such as Debian's";
        ignored(&item, detail, report);
    } else {
        let detail =
            "-S needs a SASL database, and the pod has none; security.sasl provides a login";
        report
            .invalid(&ARGUMENT_FILE, &item, detail)
            .proven_if(server.is_official());
    }
}

/// `size` is how far the file grows, in MiB.
fn check_writable(
    cache: &View,
    setting: &Setting,
    path: Option<&str>,
    size: Option<i64>,
    report: &mut Report,
) {
    let Some(path) = path else { return };
    let security = cache.spec.get("security");
    let is_read_only = security
        .at("containerSecurityContext.readOnlyRootFilesystem")
        .is_true();
    let (directory, name) = path.rsplit_once('/').unwrap_or_default();
    let writable: &[&str] = if is_read_only {
        &["/dev/shm"]
    } else {
        &["/tmp", "/var/tmp", "/dev/shm"]
    };
    if matches!(name, "" | "." | "..") || !writable.contains(&directory) {
        let is_root = effective(&security, "runAsUser").int() == Some(0);
        let detail = format!(
            "the file of {} must be directly in {}",
            setting.label(),
            writable.join(" or ")
        );
        let finding = report.invalid(&ARGUMENT_FILE, &source(cache, &[Some(setting)]), &detail);
        finding.proven_if(is_read_only || (cache.server.is_official() && !is_root));
    } else if let Some(size @ 65..) = size.filter(|_| directory == "/dev/shm") {
        let detail =
            format!("the file grows to {size}Mi, and a pod's /dev/shm has 64Mi; keep it in /tmp");
        report.warn(&SHARED_MEMORY, &source(cache, &[Some(setting)]), &detail);
    }
}

fn check_extstore(cache: &View, report: &mut Report) {
    const MOST_PAGES: i64 = 65534;
    let server = &cache.server;
    let Some(store) = server.last("ext_path") else {
        return;
    };
    let (page, buffer) = (
        server.int("ext_page_size").unwrap_or(64),
        server.int("ext_wbuf_size").unwrap_or(4),
    );
    let sizes = [
        server.last("ext_wbuf_size"),
        server.last("ext_page_size"),
        Some(store),
    ];
    if page <= 0 || buffer <= 0 || buffer % 2 != 0 || page % buffer != 0 || page >= 4096 {
        return conflict(
            cache,
            &sizes,
            "ext_wbuf_size must be even, and divide an ext_page_size below 4096",
            report,
        );
    }
    if server.item_size().is_some_and(|item| item > buffer * MIB) {
        conflict(
            cache,
            &sizes,
            &format!("ext_wbuf_size ({buffer} MiB) must hold the largest item"),
            report,
        );
    }

    if server.int("ext_threads") == Some(0) {
        let detail = "ext_path needs at least one of ext_threads";
        conflict(cache, &[server.last("ext_threads")], detail, report);
    }

    let order_matters = server.version < Version::EXT_OPTIONS_IN_ANY_ORDER;
    let mut after_path = server
        .settings
        .iter()
        .skip_while(|setting| setting.name != "ext_path");
    if let Some(late) = after_path
        .find(|setting| setting.name == "ext_page_size")
        .filter(|_| order_matters)
    {
        let detail = format!(
            "in memcached {}, ext_page_size must come before ext_path",
            server.version
        );
        conflict(cache, &[Some(late)], &detail, report);
    }

    let fewest = i64::from(server.version >= Version::EXT_PATH_NEEDS_A_PAGE);
    let buckets: &[&str] = if server.version < Version::EXT_BUCKETS {
        &["default"]
    } else {
        &[
            "default",
            "compact",
            "lowttl",
            "chunked",
            "coldcompact",
            "old",
        ]
    };
    for setting in server.all("ext_path") {
        let Some(value) = setting.text() else {
            continue;
        };
        let mut parts = value.split(':').filter(|part| !part.is_empty());
        let (path, size) = (parts.next(), parts.next().map(mebibytes));
        check_writable(cache, setting, path, size, report);
        let pages = size.map(|size| size / page);
        if !pages.is_some_and(|pages| (fewest..=MOST_PAGES).contains(&pages)) {
            let detail = format!(
                "ext_path takes FILE:SIZE, with a size in m, g or t of 1 to {MOST_PAGES} pages of {page}m"
            );
            report.invalid(&ARGUMENT_VALUE, &source(cache, &[Some(setting)]), &detail);
        } else if parts.next().is_some_and(|name| !buckets.contains(&name)) {
            let detail = format!(
                "in memcached {}, the bucket of ext_path can be {}",
                server.version,
                text::quoted_list(buckets)
            );
            report.invalid(&ARGUMENT_VALUE, &source(cache, &[Some(setting)]), &detail);
        }
        if path.is_some() && path == server.last("memory-file").and_then(Setting::text) {
            conflict(
                cache,
                &[Some(setting)],
                "ext_path and -e need a file each",
                report,
            );
        }
    }
}

/// Zero without a unit.
fn mebibytes(size: &str) -> i64 {
    let unit = size.bytes().last().and_then(|unit| {
        b"mgtp"
            .iter()
            .position(|&known| known == unit.to_ascii_lowercase())
    });
    unit.map_or(0, |power| atoi(size) << (10 * power))
}

#[cfg(test)]
mod tests {
    use super::super::arguments::{ARGUMENT_CONFLICT, IGNORED_ARGUMENT};
    use super::*;
    use crate::Severity;
    use crate::testing::trial;

    const AT: &str = "spec.memcached.extraArgs";

    #[test]
    fn files_must_be_in_the_pod() {
        let plain = trial("{memcached: {extraArgs: $}}", AT);
        plain.accepts("[-e/dev/shm/cache, '-oext_path=/tmp/a:64m,ext_wbuf_size=8']");
        for (argument, rule) in [
            ("-Z", &ARGUMENT_CONFLICT),
            ("-S", &ARGUMENT_FILE),
            ("-Y/etc/memcached/sasl/password-file", &ARGUMENT_FILE),
            ("-e/cache", &ARGUMENT_FILE),
            ("-e/tmp/.", &ARGUMENT_FILE),
            ("-oext_path=/tmp/a:1g:hot", &ARGUMENT_VALUE),
            ("-oext_path=/tmp/a:1g,ext_threads=0", &ARGUMENT_CONFLICT),
            ("-oext_path=/tmp/a", &ARGUMENT_VALUE),
            ("-oext_path=/tmp/a:1Gi", &ARGUMENT_VALUE),
            ("-oext_path=/tmp/a:1g,ext_wbuf_size=6", &ARGUMENT_CONFLICT),
        ] {
            plain.finds(&format!("['{argument}']"), rule, "[0]");
        }

        plain.accepts("['-oext_path=/tmp/a:1g:compact']");
        plain.finds(
            "[-e/tmp/a, '-oext_path=/tmp/a:1g']",
            &ARGUMENT_CONFLICT,
            "[1]",
        );

        let tls = trial(
            "{memcached: {extraArgs: [-o, $]}, security: {tls: {enabled: true, certificateSecretRef: {name: a}}}}",
            AT,
        );
        tls.accepts("'ssl_ciphers=HIGH:!aNULL'");
        tls.finds("ssl_key=/etc/memcached/tls/tls.crt", &ARGUMENT_FILE, "[1]");
        tls.finds(
            "ssl_ca_cert=/etc/memcached/tls/ca.crt",
            &ARGUMENT_FILE,
            "[1]",
        );
        tls.finds("ssl_wbuf_size=0", &ARGUMENT_CONFLICT, "[1]");
        tls.finds("ssl_wbuf_size=4194304", &ARGUMENT_CONFLICT, "[1]");
        tls.finds("ssl_ciphers=strong", &ARGUMENT_VALUE, "[1]");
    }

    #[test]
    fn true_sasl_beside_our_login_is_a_warning() {
        let spec = "{memcached: {extraArgs: $}, security: {sasl: {enabled: true, credentialsSecretRef: {name: a}}}}";
        trial(spec, AT).finds("[-S]", &IGNORED_ARGUMENT, "[0]");
    }

    #[test]
    fn old_releases_have_one_bucket_and_want_the_page_size_first() {
        let old = trial("{image: 'memcached:1.6.18', memcached: {extraArgs: $}}", AT);
        old.accepts("[-oext_page_size=16, '-oext_path=/tmp/a:1g']");
        old.finds("['-oext_path=/tmp/a:1g:compact']", &ARGUMENT_VALUE, "[0]");
        old.finds(
            "['-oext_path=/tmp/a:1g', -oext_page_size=16]",
            &ARGUMENT_CONFLICT,
            "[1]",
        );
    }

    #[test]
    fn another_image_may_have_more_files() {
        let custom = trial(
            "{image: registry.example/cache, memcached: {extraArgs: $}}",
            AT,
        );
        assert_eq!(
            custom
                .finds("[-Y/etc/users]", &ARGUMENT_FILE, "[0]")
                .severity,
            Severity::Warning
        );
    }
}
