//! Sizes and counts that memcached needs to fit together: items, slabs, threads and connections.

use super::arguments::{conflict, ignored, source};
use super::{Report, rules};
use crate::memcached::{KIB, Listener, MIB, Server, Setting, Version, atof, strict_int};
use crate::view::View;

rules! {
    /// memcached keeps large items in chunks of 512k, and exits unless the largest item is a whole
    /// number of chunks, at most half of the cache, and at most 1024m.
    ITEM_SIZE = Fatal "item-size" {
        summary: "memcached refuses the largest item's size",
        remedy: "Use a multiple of 512k, up to half of maxMemoryMB.",
        examples: Spec("{memcached: {maxItemSize: 256k}}", "{memcached: {maxItemSize: 512k}}"),
    }

    /// `maxConnections` is really a limit on open files. Each thread takes five (four before 1.6.22),
    /// and the process and its listeners about ten. With none left, memcached exits or refuses
    /// every client.
    CONNECTIONS = Fatal "connections" {
        summary: "The threads use up all connections",
        remedy: "Raise maxConnections, or lower threads.",
        examples: Spec("{memcached: {maxConnections: 100, threads: 32}}", "{memcached: {maxConnections: 1024, threads: 32}}"),
    }
}

const OVERRIDDEN: &str = "Change or remove this argument, which overrides the field. -m counts MiB, and -c connections, without a unit.";

pub(super) fn check(cache: &View, report: &mut Report) {
    check_item_size(cache, report);
    check_connections(cache, report);
    check_hash_table(cache, report);
    check_slabs(cache, report);
}

/// A size in memcached's own spelling.
fn size(bytes: i64) -> String {
    match bytes {
        _ if bytes % MIB == 0 => format!("{}m", bytes / MIB),
        _ if bytes % KIB == 0 => format!("{}k", bytes / KIB),
        _ => format!("{bytes} bytes"),
    }
}

fn check_item_size(cache: &View, report: &mut Report) {
    const LARGEST: i64 = 1024 * MIB;
    let server = &cache.server;
    let Some(item) = server.item_size() else {
        return;
    };
    let (setting, (chunk, chunk_setting)) = (server.last("max-item-size"), server.chunk_size());
    // With 64 bytes memcached starts, and crashes at the first large item.
    if chunk < 128 || MIB % chunk != 0 {
        return conflict(
            cache,
            &[chunk_setting],
            "slab_chunk_max must be at least 128 bytes, and divide the 1m of a slab page",
            report,
        );
    }

    let half = server.cache_size().map_or(LARGEST, |memory| memory / 2);
    let (other, detail) = if !(KIB..=LARGEST).contains(&item) {
        (
            None,
            format!(
                "the item size must be from {} to {}, in k or m",
                size(chunk.max(KIB)),
                size(LARGEST)
            ),
        )
    } else if item > half {
        (
            server.last("memory-limit"),
            format!(
                "the item size {} exceeds {}, half of the cache",
                size(item),
                size(half)
            ),
        )
    } else if item % chunk != 0 {
        (
            chunk_setting,
            format!(
                "the item size {} must be a multiple of the chunk size {}",
                size(item),
                size(chunk)
            ),
        )
    } else {
        if server.written_item_size() != Some(item) {
            ignored(
                &source(cache, &[setting]),
                &format!(
                    "the size overflows 32 bits, and memcached reads {}",
                    size(item)
                ),
                report,
            );
        }
        return;
    };
    let field = source(cache, &[setting, other]);
    let finding = report.invalid(&ITEM_SIZE, &field, &detail);
    if [setting, other]
        .iter()
        .flatten()
        .any(|setting| setting.item.is_some())
    {
        finding.help(OVERRIDDEN.to_owned());
        return;
    }
    let nearest = ((item + chunk - 1) / chunk).min(half.min(LARGEST) / chunk) * chunk;
    if nearest >= KIB {
        finding.offer(size(nearest).into());
    }
}

fn check_connections(cache: &View, report: &mut Report) {
    let server = &cache.server;
    let (Some(connections), Some(threads)) = (server.int("conn-limit"), server.int("threads"))
    else {
        return;
    };
    let needed = fewest_connections(server, threads);
    if connections < needed {
        let field = source(cache, &[server.last("conn-limit"), server.last("threads")]);
        let detail = format!(
            "{threads} threads need at least {needed} connections to serve one client, and there are {connections}"
        );
        let finding = report.invalid(&CONNECTIONS, &field, &detail);
        if field.text().is_some() {
            finding.help(OVERRIDDEN.to_owned());
        }
    }
}

/// Measured on a kernel with IPv6, where `*` is two sockets.
fn fewest_connections(server: &Server, threads: i64) -> i64 {
    let listeners: Vec<_> = server.sound_listeners().collect();
    let sockets = listeners.iter().flat_map(Listener::sockets).count() as i64;
    // One UDP socket is duplicated for every thread, and each of a list is not.
    let copies = if listeners.len() > 1 { 1 } else { threads };
    let udp = if server.udp().is_some() {
        sockets * copies
    } else {
        0
    };
    let files = server.all("ext_path").count() as i64 + i64::from(server.has("memory-file"));
    let reserved = if server.version >= Version::FIVE_FILES_A_THREAD {
        5 * threads + 8
    } else {
        (4 * threads + 8).max(5 * threads + 2)
    };
    reserved + sockets + udp + files
}

fn check_hash_table(cache: &View, report: &mut Report) {
    const DEFAULT_POWER: i64 = 16;
    let server = &cache.server;
    let lock_power = match server.int("threads") {
        None => return,
        Some(..=2) => 10,
        Some(3) => 11,
        Some(4) => 12,
        Some(5..=10) => 13,
        Some(11..=20) => 14,
        Some(_) => 15,
    };
    if server.int("hashpower").unwrap_or(DEFAULT_POWER) <= lock_power {
        let detail = format!("with this many threads, hashpower must be above {lock_power}");
        conflict(cache, &[server.last("hashpower")], &detail, report);
    }
}

const MOST_SLAB_CLASSES: usize = 62;

fn check_slabs(cache: &View, report: &mut Report) {
    let server = &cache.server;
    // A missing `break` made old releases take that option's value for the slab sizes as well.
    let falls_through = server.version < Version::WORKER_LOGBUF_STANDS_ALONE;
    let lists = |setting: &&Setting| {
        setting.name == "slab_sizes" || (falls_through && setting.name == "worker_logbuf_size")
    };
    let explicit = server.settings.iter().rfind(lists);
    let preallocation = server
        .last("enable-largepages")
        .or(server.last("memory-file"));
    if explicit.is_none() && preallocation.is_none() {
        return;
    }

    let (smallest, chunk) = (
        server.int("slab-min-size").unwrap_or(48),
        server.chunk_size().0,
    );
    let classes = match explicit.and_then(|setting| Some((setting, setting.text()?))) {
        None => grown_classes(server, smallest, chunk),
        Some((setting, list)) => match listed_classes(list, smallest, chunk) {
            Some(classes) => classes,
            None => {
                let detail = format!(
                    "memcached {} reads {} as up to {MOST_SLAB_CLASSES} slab sizes from {smallest} to {chunk}, each more than 8 above the last",
                    server.version,
                    setting.label()
                );
                return conflict(cache, &[explicit], &detail, report);
            }
        },
    };
    // One more class holds the chunks of large items.
    let needed = classes as i64 + 1;
    if let Some(flag) = preallocation.filter(|_| {
        server
            .int("memory-limit")
            .is_some_and(|memory| memory < needed)
    }) {
        let detail = format!(
            "{} needs a cache of {needed} MiB, one for each slab class",
            flag.label()
        );
        conflict(cache, &[preallocation], &detail, report);
    }
}

/// The number of sizes in `100-200-400`, if memcached takes them.
fn listed_classes(list: &str, smallest: i64, chunk: i64) -> Option<usize> {
    let (mut last, mut count) = (0, 0);
    for size in list.split('-').filter(|size| !size.is_empty()) {
        last = strict_int(size).filter(|size| (smallest.max(last + 9)..=chunk).contains(size))?;
        count += 1;
    }
    (count <= MOST_SLAB_CLASSES).then_some(count)
}

/// The number of sizes that the growth factor yields.
fn grown_classes(server: &Server, smallest: i64, chunk: i64) -> usize {
    const ITEM_HEADER: i64 = 48;
    let factor = server
        .last("slab-growth-factor")
        .and_then(Setting::text)
        .map_or(1.25, atof);
    let next = |&size: &i64| {
        let aligned = (size + 7) / 8 * 8;
        Some((aligned as f64 * factor).min(MIB as f64) as i64)
    };
    let sizes = std::iter::successors(Some(ITEM_HEADER + smallest), next).take(MOST_SLAB_CLASSES);
    sizes
        .take_while(|&size| (size as f64) < chunk as f64 / factor)
        .count()
}

#[cfg(test)]
mod tests {
    use super::super::arguments::{ARGUMENT_CONFLICT, IGNORED_ARGUMENT};
    use super::*;
    use crate::testing::{Trial, trial};

    const NEW: Trial = trial("{memcached: $}", "spec.memcached");
    const OLD: Trial = trial(
        "{image: 'memcached:1.6.18', memcached: $}",
        "spec.memcached",
    );

    #[test]
    fn item_sizes_are_judged_as_memcached_reads_them() {
        for good in [
            "{maxItemSize: 1536k}",
            "{maxMemoryMB: 4096, maxItemSize: 1024m}",
            "{maxItemSize: 256k, extraArgs: [-I, '1048576']}",
            "{maxItemSize: 256k, extraArgs: [-o, slab_chunk_max=256]}",
            "{maxItemSize: 1536k, extraArgs: [-o, no_modern]}",
        ] {
            NEW.accepts(good);
        }
        NEW.finds("{maxItemSize: 4097m}", &IGNORED_ARGUMENT, ".maxItemSize");
        for (bad, path) in [
            ("{maxItemSize: 0m}", ".maxItemSize"),
            ("{maxItemSize: 600k}", ".maxItemSize"),
            ("{maxMemoryMB: 8192, maxItemSize: 2048m}", ".maxItemSize"),
            ("{maxItemSize: 99999999999999999999m}", ".maxItemSize"),
            ("{extraArgs: [-I, '1000']}", ".extraArgs[1]"),
            ("{maxItemSize: 8m, extraArgs: [-m15]}", ".extraArgs[0]"),
            (
                "{maxItemSize: 512k, extraArgs: [-o, no_modern]}",
                ".extraArgs[1]",
            ),
        ] {
            NEW.finds(bad, &ITEM_SIZE, path);
        }
    }

    #[test]
    fn one_client_must_fit() {
        for (trial, fewest) in [(NEW, 30), (OLD, 26)] {
            trial.accepts(&format!("{{maxConnections: {fewest}}}"));
            trial.finds(
                &format!("{{maxConnections: {}}}", fewest - 1),
                &CONNECTIONS,
                ".maxConnections",
            );
        }
        NEW.finds("{extraArgs: [-t, '300']}", &CONNECTIONS, ".extraArgs[1]");
    }

    #[test]
    fn slabs_and_the_hash_table_must_fit() {
        OLD.accepts("{extraArgs: [-oslab_chunk_max=64, -oslab_chunk_max=1024]}");
        OLD.finds(
            "{extraArgs: [-oslab_chunk_max=64]}",
            &ARGUMENT_CONFLICT,
            ".extraArgs[0]",
        );
        NEW.accepts("{extraArgs: [-oworker_logbuf_size=32]}");
        OLD.finds(
            "{extraArgs: [-oworker_logbuf_size=32]}",
            &ARGUMENT_CONFLICT,
            ".extraArgs[0]",
        );
        NEW.finds(
            "{maxMemoryMB: 16, extraArgs: [-e/dev/shm/a]}",
            &ARGUMENT_CONFLICT,
            ".extraArgs[0]",
        );
        NEW.accepts("{maxMemoryMB: 39, extraArgs: [-L, -o, hashpower=13]}");
        for option in [
            "hashpower=12",
            "slab_chunk_max=3",
            "slab_sizes=100-104",
            "slab_sizes=100-1000000",
        ] {
            NEW.finds(
                &format!("{{extraArgs: [-o{option}]}}"),
                &ARGUMENT_CONFLICT,
                ".extraArgs[0]",
            );
        }
        NEW.finds(
            "{maxMemoryMB: 38, extraArgs: [-L]}",
            &ARGUMENT_CONFLICT,
            ".extraArgs[0]",
        );
    }
}
