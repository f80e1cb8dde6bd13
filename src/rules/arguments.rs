//! The single items of `extraArgs`, and flags that exclude each other.

use serde_json::Value;

use super::{Report, rules};
use crate::memcached::{Fault, FaultKind, Setting, Version, reads_cleanly};
use crate::resource::MEMCACHED_PORT;
use crate::schema::Node;
use crate::view::View;
use crate::{Edit, Finding};

rules! {
    /// memcached exits at a flag or an `-o` option that it doesn't have. Its version is read from the
    /// image's tag, and a floating tag means the newest release that Memwarden knows. With a tag
    /// newer than that, this is only a warning.
    UNKNOWN_ARGUMENT = Error "unknown-argument" {
        summary: "memcached doesn't know a flag or an option",
        remedy: "Correct or remove the argument. `memcached -h` lists what your image takes.",
        examples: Spec("{memcached: {extraArgs: [-o, lru_crawlr]}}", "{memcached: {extraArgs: [-o, lru_crawler]}}"),
    }

    /// memcached exits when a value is missing or out of range. It reads only the leading digits of
    /// most numbers, so `-m=128` is zero.
    ARGUMENT_VALUE = Error "argument-value" {
        summary: "An argument's value is missing or refused",
        remedy: "Give the flag a value that the message allows, in the next item.",
        examples: Spec("{memcached: {extraArgs: [-R]}}", "{memcached: {extraArgs: [-R, '40']}}"),
    }

    /// After `-h`, `-V` or `-i` memcached prints and exits. After `-d` its first process exits, and
    /// the container ends with it.
    ARGUMENT_EXITS = Fatal "argument-exits" {
        summary: "A flag ends the container's process",
        remedy: "Remove the flag.",
        examples: Spec("{memcached: {extraArgs: [-d, -M]}}", "{memcached: {extraArgs: [-M]}}"),
    }

    /// Each of these arguments is valid alone, and memcached exits when it is given them together.
    ARGUMENT_CONFLICT = Fatal "argument-conflict" {
        summary: "Arguments contradict each other",
        remedy: "Change or remove one of the arguments that the message names.",
        examples: Spec(
            "{memcached: {extraArgs: [-o, 'hot_lru_pct=50']}}",
            "{memcached: {extraArgs: [-o, 'hot_lru_pct=50,warm_lru_pct=30']}}",
        ),
    }

    /// memcached passes over bare words, whatever follows `--`, text after a number, and options of a
    /// feature that is off. It runs, but not as the manifest suggests.
    IGNORED_ARGUMENT = Warning "ignored-argument" {
        summary: "memcached ignores an argument, or part of one",
        remedy: "Give each flag and each value an item of its own, and remove what has no effect.",
        examples: Spec("{memcached: {extraArgs: ['-m 128 -c 99']}}", "{memcached: {extraArgs: [-m, '128', -c, '99']}}"),
    }
}

/// The place in the resource from which one of `settings` comes, preferring `extraArgs`, since
/// the operator's own arguments agree with each other.
pub(super) fn source<'a>(cache: &View<'a>, settings: &[Option<&Setting>]) -> Node<'a> {
    let mut settings = settings.iter().flatten();
    if let Some(item) = settings.clone().find_map(|setting| setting.item) {
        return cache.spec.at("memcached.extraArgs").item(item);
    }
    cache
        .spec
        .at(match settings.next().map(|setting| setting.name) {
            Some("memory-limit") => "memcached.maxMemoryMB",
            Some("conn-limit") => "memcached.maxConnections",
            Some("threads") => "memcached.threads",
            Some("max-item-size") => "memcached.maxItemSize",
            _ => "memcached",
        })
}

pub(super) fn conflict(
    cache: &View,
    settings: &[Option<&Setting>],
    detail: &str,
    report: &mut Report,
) {
    report.invalid(&ARGUMENT_CONFLICT, &source(cache, settings), detail);
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let (server, list) = (&cache.server, cache.spec.at("memcached.extraArgs"));
    // All that an old image lacks of the operator's own arguments comes down to its age.
    if let Some(fault) = server.faults.iter().find(|fault| fault.item.is_none()) {
        report
            .invalid(&UNKNOWN_ARGUMENT, &cache.spec.get("image"), &fault.detail)
            .help("Use a newer image.".to_owned());
    }
    if list.len() == 0 {
        return;
    }

    let mut has_split = false;
    for fault in &server.faults {
        let Some(item) = fault.item.map(|index| list.item(index)) else {
            continue;
        };
        let finding = match fault.kind {
            FaultKind::Unknown => report
                .invalid(&UNKNOWN_ARGUMENT, &item, &fault.detail)
                .proven_if(server.version.is_known()),
            FaultKind::Malformed => report.invalid(&UNKNOWN_ARGUMENT, &item, &fault.detail),
            FaultKind::BadValue => report.invalid(&ARGUMENT_VALUE, &item, &fault.detail),
            FaultKind::Ignored => ignored(&item, &fault.detail, report),
        };
        // That fix holds a copy of the list, so one is enough.
        has_split = has_split || respell(&list, fault, server.version, finding);
    }
    for item in list.items() {
        const LONGEST: usize = 128 * 1024;
        if item
            .text()
            .is_some_and(|text| text.contains('\0') || text.len() >= LONGEST)
        {
            report.invalid(
                &ARGUMENT_VALUE,
                &item,
                "Linux can't pass an argument of 128KiB, or one with a NUL",
            );
        }
    }
    for setting in server
        .settings
        .iter()
        .filter(|setting| matches!(setting.name, "daemon" | "help" | "version" | "license"))
    {
        let item = source(cache, &[Some(setting)]);
        let finding = report.invalid(
            &ARGUMENT_EXITS,
            &item,
            &format!("{} makes the container exit", setting.label()),
        );
        if item
            .text()
            .is_some_and(|text| text.starts_with("--") || text == setting.label())
        {
            // With a value behind it, `-i 2m` is more likely a slip for `-I 2m`.
            let next = setting.item.and_then(|index| list.item(index + 1).text());
            finding.fix(
                next.is_none_or(|next| next.starts_with('-')),
                "Remove the flag".to_owned(),
                Edit::Remove { path: item.path() },
            );
        }
    }
    check_idle_options(cache, report);
    check_protocols(cache, report);
    check_lru(cache, report);
}

pub(super) fn ignored<'r>(item: &Node, detail: &str, report: &'r mut Report) -> &'r mut Finding {
    report.warn(
        &IGNORED_ARGUMENT,
        item,
        &format!("{detail}; correct or remove it"),
    )
}

/// Adds the spelling that says what the faulty item plainly means. Says if that splits the item.
fn respell(list: &Node, fault: &Fault, version: Version, finding: &mut Finding) -> bool {
    let Some((index, text)) = fault
        .item
        .and_then(|index| Some((index, list.item(index).text()?)))
    else {
        return false;
    };
    let words: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
    let joined = match words.as_slice() {
        [flag, value] if flag.starts_with("--") => format!("{flag}={value}"),
        [flag, value] if flag.len() == 2 => format!("{flag}{value}"),
        [word] if word.get(2..3) == Some("=") => word.replacen('=', "", 1),
        [word] => word.clone(),
        _ => String::new(),
    };
    let is_flag = text.starts_with('-');
    let options = text.replace(", ", ",");
    if !is_flag && options != text && reads_cleanly(&["-o".to_owned(), options.clone()], version) {
        finding.correct_to(options.into());
    }
    let has_one_flag = words.iter().filter(|word| word.starts_with('-')).count() == 1;
    if is_flag
        && has_one_flag
        && joined != text
        && reads_cleanly(std::slice::from_ref(&joined), version)
    {
        finding.correct_to(joined.into());
    } else if is_flag && words.len() > 1 && reads_cleanly(&words, version) {
        let mut items = list
            .raw()
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default();
        items.splice(index..=index, words.into_iter().map(Value::from));
        finding.fix(
            false,
            "Split it into items".to_owned(),
            Edit::Set {
                path: list.path(),
                value: items.into(),
            },
        );
        return true;
    }
    false
}

fn check_idle_options(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let (tls, extstore, socket) = (
        server.has("enable-ssl"),
        server.has("ext_path"),
        server.has("unix-socket"),
    );
    let port = server
        .int("port")
        .filter(|&port| port != 0 && port != i64::from(MEMCACHED_PORT));
    if port.is_some_and(|port| {
        server
            .sound_listeners()
            .all(|listener| listener.port != port)
    }) {
        ignored(
            &source(cache, &[server.last("port")]),
            "-p does nothing, since every listener names its own port",
            report,
        );
    }
    for setting in &server.settings {
        let needs = match setting.name {
            name if name.starts_with("ssl_") && !tls => "TLS",
            name if name.starts_with("ext_") && !extstore => "ext_path",
            "unix-mask" if !socket => "-s",
            _ => continue,
        };
        ignored(
            &source(cache, &[Some(setting)]),
            &format!("{} does nothing without {needs}", setting.label()),
            report,
        );
    }
}

fn check_protocols(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let (login, sasl, protocol) = (
        server.last("auth-file"),
        server.last("enable-sasl"),
        server.last("protocol"),
    );
    for (demand, needed) in [(login, "ascii"), (sasl, "binary")] {
        if let (Some(demand), Some(chosen)) = (demand, protocol.and_then(Setting::text))
            && chosen != needed
        {
            conflict(
                cache,
                &[protocol],
                &format!(
                    "the login of {} works only with -B {needed}",
                    demand.label()
                ),
                report,
            );
        }
    }
    if let Some(udp) = server.udp()
        && let Some(other) = login.or(sasl).or(server.last("ext_path"))
    {
        conflict(
            cache,
            &[Some(udp)],
            &format!("UDP can't be used with {}", other.label()),
            report,
        );
    }
    if let (Some(ids), Some(threads)) = (server.int("napi-ids"), server.int("threads"))
        && ids > threads
    {
        conflict(
            cache,
            &[server.last("napi-ids")],
            &format!("-N may not exceed the {threads} threads"),
            report,
        );
    }
}

fn check_lru(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let share = |name, default| server.last(name).map_or(Some(default), Setting::int);
    if let (Some(hot), Some(warm)) = (share("hot_lru_pct", 20), share("warm_lru_pct", 40))
        && hot + warm > 80
    {
        let detail =
            format!("hot_lru_pct ({hot}) and warm_lru_pct ({warm}) may add up to 80 at most");
        conflict(
            cache,
            &[server.last("hot_lru_pct"), server.last("warm_lru_pct")],
            &detail,
            report,
        );
    }
    let mut switches = server.settings.iter().map(|setting| setting.name);
    let maintainer = switches
        .rfind(|&name| matches!(name, "lru_maintainer" | "no_lru_maintainer" | "no_modern"));
    if let (Some(ttl), Some(off @ ("no_lru_maintainer" | "no_modern"))) =
        (server.last("temporary_ttl"), maintainer)
    {
        conflict(
            cache,
            &[Some(ttl)],
            &format!("temporary_ttl needs the LRU maintainer, which {off} stops"),
            report,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Severity;
    use crate::testing::{Trial, trial};

    const AT: &str = "spec.memcached.extraArgs";
    const NEW: Trial = trial("{memcached: {extraArgs: $}}", AT);
    const OLD: Trial = trial("{image: 'memcached:1.6.18', memcached: {extraArgs: $}}", AT);

    #[test]
    fn findings_point_at_the_item() {
        NEW.accepts("[-m 128, '--extended=modern,track_sizes', -I 5m, -vv, -u 11211, -U, '0']");
        for (arguments, rule, item) in [
            ("[-v, -x]", &UNKNOWN_ARGUMENT, "[1]"),
            ("[-B, text]", &ARGUMENT_VALUE, "[1]"),
            (r#"[-P, "a\0b"]"#, &ARGUMENT_VALUE, "[1]"),
            (
                "[-oread_buf_mem_limit=99999999999999999999]",
                &ARGUMENT_VALUE,
                "[0]",
            ),
            ("[-vd]", &ARGUMENT_EXITS, "[0]"),
            ("[--vers]", &ARGUMENT_EXITS, "[0]"),
            ("[-N5]", &ARGUMENT_CONFLICT, "[0]"),
            (
                "[-o, temporary_ttl=5, -o, no_modern]",
                &ARGUMENT_CONFLICT,
                "[1]",
            ),
            ("[-o, ssl_session_cache]", &IGNORED_ARGUMENT, "[1]"),
            ("[memcached]", &IGNORED_ARGUMENT, "[0]"),
        ] {
            NEW.finds(arguments, rule, item);
        }
    }

    #[test]
    fn an_image_newer_than_we_know_may_have_new_flags() {
        let future = trial("{image: 'memcached:1.6.99', memcached: {extraArgs: $}}", AT);
        assert_eq!(
            future
                .finds("[--new-flag, value]", &UNKNOWN_ARGUMENT, "[0]")
                .severity,
            Severity::Warning
        );
        assert_eq!(
            NEW.finds("[--new-flag]", &UNKNOWN_ARGUMENT, "[0]").severity,
            Severity::Error
        );
    }

    #[test]
    fn an_image_from_before_tls_is_told_so_once() {
        let image = trial(
            "{image: $, security: {tls: {enabled: true, certificateSecretRef: {name: a}}}}",
            "spec.image",
        );
        image.finds("'memcached:1.5.6'", &UNKNOWN_ARGUMENT, "");
    }

    #[test]
    fn spellings_with_one_reading_are_fixed() {
        OLD.fixes(
            "[-o modern, --conn-limit 99, -m=128, '-M ']",
            "[-omodern, --conn-limit=99, -m128, -M]",
        );
        NEW.fixes("[-v, -d]", "[-v]");
        NEW.fixes("[-i, 2m]", "[-i, 2m]");
        NEW.fixes("[-o, 'modern, track_sizes']", "[-o, 'modern,track_sizes']");
        NEW.fixes(
            "[-vd, -m 128 -c 99, -o, lru_crawlr]",
            "[-vd, -m 128 -c 99, -o, lru_crawlr]",
        );
    }
}
