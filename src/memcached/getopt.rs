//! Arguments as `getopt_long` and `getsubopt` read them.

use super::switches::{FLAGS, OPTIONS, Switch, Takes};
use super::{Version, c};
use crate::text::{closest, did_you_mean, quoted};

/// One use of a flag or of an `-o` option.
pub(crate) struct Setting {
    /// The flag's long name, or the option's.
    pub name: &'static str,
    short: Option<char>,
    /// `None` if there is none, or if memcached refuses it.
    value: Option<String>,
    /// The item of `extraArgs` that holds the value. `None` for the operator's own arguments.
    pub item: Option<usize>,
}

impl Setting {
    pub(crate) fn text(&self) -> Option<&str> {
        self.value.as_deref()
    }

    pub(crate) fn int(&self) -> Option<i64> {
        self.text().map(c::atoi)
    }

    /// `-m`, or `hashpower`.
    pub(crate) fn label(&self) -> String {
        self.short
            .map_or_else(|| self.name.to_owned(), |letter| format!("-{letter}"))
    }
}

pub(crate) struct Fault {
    pub kind: FaultKind,
    pub item: Option<usize>,
    pub detail: String,
    /// The switch whose value is at fault.
    switch: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// This version has no such flag or option, and exits.
    Unknown,
    /// No version could have a flag or an option that is spelled so.
    Malformed,
    /// A value is missing or refused, and memcached exits.
    BadValue,
    /// memcached starts, and passes over this text.
    Ignored,
}

#[derive(Default)]
pub(super) struct CommandLine {
    pub settings: Vec<Setting>,
    pub faults: Vec<Fault>,
}

/// Where memcached would stop at the first fault, this reads on to find them all. `origin` maps
/// a position in `arguments` to the item of `extraArgs` that it is.
pub(super) fn parse(
    arguments: &[String],
    version: Version,
    origin: fn(usize) -> Option<usize>,
) -> CommandLine {
    let mut parser = Parser {
        arguments,
        position: 0,
        version,
        origin,
        line: CommandLine::default(),
    };
    while let Some(argument) = arguments.get(parser.position) {
        if argument == "--" {
            if parser.position + 1 < arguments.len() {
                parser.fault(
                    FaultKind::Ignored,
                    "memcached ignores everything after \"--\"".to_owned(),
                );
            }
            break;
        } else if let Some(long) = argument.strip_prefix("--") {
            parser.long_flag(long);
        } else if let Some(cluster) = argument
            .strip_prefix('-')
            .filter(|cluster| !cluster.is_empty())
        {
            parser.short_flags(cluster);
        } else if !parser.may_await_value() {
            parser.fault(
                FaultKind::Ignored,
                format!(
                    "memcached ignores {}, which follows no flag that takes a value",
                    quoted(argument)
                ),
            );
        }
        parser.position += 1;
    }
    parser.line
}

struct Parser<'a> {
    arguments: &'a [String],
    position: usize,
    version: Version,
    origin: fn(usize) -> Option<usize>,
    line: CommandLine,
}

impl<'a> Parser<'a> {
    fn fault(&mut self, kind: FaultKind, detail: String) {
        self.line.faults.push(Fault {
            kind,
            item: (self.origin)(self.position),
            detail,
            switch: "",
        });
    }

    /// Whether the last fault was a flag that a newer release may have, with a value in the next item.
    fn may_await_value(&self) -> bool {
        let previous = self.position.checked_sub(1).and_then(self.origin);
        let is_unknown = |fault: &Fault| fault.kind == FaultKind::Unknown && fault.item == previous;
        !self.version.is_known() && self.line.faults.last().is_some_and(is_unknown)
    }

    /// The release about which we can say what it lacks.
    fn known_release(&self) -> String {
        let caveat = if self.version.is_known() {
            ""
        } else {
            ", the newest that Memwarden knows,"
        };
        format!("memcached {}{caveat}", self.version.min(Version::NEWEST))
    }

    fn short_flags(&mut self, cluster: &'a str) {
        for (offset, letter) in cluster.char_indices() {
            let Some(switch) = FLAGS.iter().find(|flag| flag.short == Some(letter)) else {
                if !letter.is_ascii_alphanumeric() {
                    let detail = format!(
                        "memcached takes {} for a flag; give each argument an item of its own",
                        quoted(&letter.to_string())
                    );
                    return self.fault(FaultKind::Malformed, detail);
                }
                return self.fault(
                    FaultKind::Unknown,
                    format!("{} has no flag \"-{letter}\"", self.known_release()),
                );
            };
            if switch.takes.needs_value() {
                let attached = &cluster[offset + 1..];
                return self.flag(switch, Some(attached).filter(|value| !value.is_empty()));
            }
            self.flag(switch, None);
        }
    }

    fn long_flag(&mut self, text: &'a str) {
        let (name, value) = split_value(text);
        let version = self.version;
        let mut matches = FLAGS
            .iter()
            .filter(|flag| flag.since <= version && flag.name.starts_with(name));
        let exact = FLAGS
            .iter()
            .find(|flag| flag.name == name && !name.is_empty());
        let switch = match (exact, matches.next(), matches.next()) {
            (Some(switch), ..) | (None, Some(switch), None) => switch,
            (None, Some(first), Some(second)) => {
                let detail = format!(
                    "it is short for both --{} and --{}",
                    first.name, second.name
                );
                return self.fault(FaultKind::Malformed, detail);
            }
            (None, None, _) => return self.unknown("flag", "--", name, FLAGS),
        };
        match value {
            Some(_) if switch.name == "verbose" => {
                self.fault(
                    FaultKind::Ignored,
                    "memcached ignores the value; each -v adds one level".to_owned(),
                );
            }
            Some(_) if !switch.takes.needs_value() => {
                self.fault(
                    FaultKind::BadValue,
                    format!("--{} takes no value", switch.name),
                );
            }
            _ => self.flag(switch, value),
        }
    }

    fn unknown(&mut self, noun: &str, prefix: &str, name: &str, known: &[Switch]) {
        let names: Vec<_> = known.iter().map(|switch| switch.name).collect();
        let hint = match name.split_whitespace().next() {
            Some(word) if name.starts_with(' ') && names.contains(&word) => {
                "; it takes the blank for part of the name".to_owned()
            }
            Some(word) if names.contains(&word) => {
                "; give each argument an item of its own".to_owned()
            }
            _ => did_you_mean(
                closest(name, &names)
                    .map(|guess| format!("{prefix}{guess}"))
                    .as_deref(),
            ),
        };
        let is_name = !name.is_empty() && !name.contains(char::is_whitespace);
        let kind = if is_name {
            FaultKind::Unknown
        } else {
            FaultKind::Malformed
        };
        let name = quoted(&format!("{prefix}{name}"));
        self.fault(
            kind,
            format!("{} has no {noun} {name}{hint}", self.known_release()),
        );
    }

    fn flag(&mut self, switch: &'static Switch, attached: Option<&'a str>) {
        let mut value = attached;
        if switch.takes.needs_value() && value.is_none() && self.position + 1 < self.arguments.len()
        {
            self.position += 1;
            let next = &self.arguments[self.position];
            value = Some(next);
            let is_flag = next.strip_prefix('-').is_some_and(|rest| {
                rest.starts_with(|first: char| first == '-' || first.is_ascii_alphabetic())
            });
            if is_flag && matches!(switch.name, "user" | "pidfile" | "") {
                self.fault(
                    FaultKind::Ignored,
                    format!(
                        "memcached takes {} for the value of the flag before it",
                        quoted(next)
                    ),
                );
            }
        }
        if self.version >= Version::TRIMS_VALUES {
            value = value.map(c::trim_start);
        }
        match value {
            Some(options) if switch.name == "extended" => {
                options
                    .split_terminator(',')
                    .for_each(|option| self.option(option));
            }
            _ => self.set(switch, value),
        }
    }

    fn option(&mut self, text: &str) {
        let (name, value) = split_value(text);
        match OPTIONS.iter().find(|option| option.name == name) {
            Some(switch) => self.set(switch, value),
            None => self.unknown("option", "", name, OPTIONS),
        }
    }

    fn set(&mut self, switch: &'static Switch, value: Option<&str>) {
        let item = (self.origin)(self.position);
        let mut setting = Setting {
            name: switch.name,
            short: switch.short,
            value: None,
            item,
        };
        if switch.since > self.version {
            let detail = format!(
                "{} needs memcached {}, and the image has {}",
                setting.label(),
                switch.since,
                self.version
            );
            return self.fault(FaultKind::Unknown, detail);
        }
        // memcached checks these only after the last argument, so a later use makes up for a bad one.
        if matches!(switch.name, "memory-limit" | "port" | "udp-port")
            && self
                .line
                .settings
                .iter()
                .rev()
                .find(|earlier| earlier.name == switch.name)
                .is_some_and(|earlier| earlier.value.is_none())
            && let Some(fault) = self
                .line
                .faults
                .iter_mut()
                .rfind(|fault| fault.switch == switch.name)
        {
            fault.kind = FaultKind::Ignored;
        }
        let sound_so_far = self.line.faults.len();
        match value.map(|value| (value, switch.takes.read(value, self.version))) {
            None if switch.takes.needs_value() => {
                self.fault(
                    FaultKind::BadValue,
                    format!("{} needs a value", setting.label()),
                );
            }
            None => {}
            Some((value, Err(expected))) => {
                self.fault(
                    FaultKind::BadValue,
                    format!(
                        "{} takes {expected}, not {}",
                        setting.label(),
                        quoted(value)
                    ),
                );
            }
            Some((value, Ok(unread))) => {
                let unread = if switch.takes == Takes::Nothing {
                    value
                } else {
                    unread.trim()
                };
                if !unread.is_empty() {
                    let mut detail = format!(
                        "memcached ignores {} in the value of {}",
                        quoted(unread),
                        setting.label()
                    );
                    if switch.name == "memory-limit" {
                        detail += &format!(", and makes the cache {} MiB", c::atoi(value));
                    }
                    self.fault(FaultKind::Ignored, detail);
                }
                setting.value = Some(value.to_owned());
            }
        }
        self.line.faults[sound_so_far..]
            .iter_mut()
            .for_each(|fault| fault.switch = switch.name);
        self.line.settings.push(setting);
    }
}

fn split_value(text: &str) -> (&str, Option<&str>) {
    text.split_once('=')
        .map_or((text, None), |(name, value)| (name, Some(value)))
}

#[cfg(test)]
mod tests {
    use super::FaultKind::{BadValue, Ignored, Malformed, Unknown};
    use super::*;

    const OLD: Version = Version([1, 6, 18]);

    fn read(arguments: &[&str], version: Version) -> CommandLine {
        parse(
            &arguments
                .iter()
                .map(|&argument| argument.to_owned())
                .collect::<Vec<_>>(),
            version,
            Some,
        )
    }

    #[test]
    fn every_spelling_of_a_flag_sets_it() {
        let spellings: [&[&str]; 8] = [
            &["-m", "128"],
            &["-m 128"],
            &["-vm128"],
            &["--memory-limit=128"],
            &["--memory-l", "128"],
            &["-m", "64", "foo", "-m128"],
            &["-m 128 -c 99"],
            &["-m128", "--", "-m256"],
        ];
        for arguments in spellings {
            let line = read(arguments, OLD);
            let memory = line
                .settings
                .iter()
                .rfind(|setting| setting.name == "memory-limit");
            assert_eq!(memory.and_then(Setting::int), Some(128), "{arguments:?}");
        }
    }

    #[test]
    fn faults_depend_on_the_version() {
        let table: [(&[&str], _, _); 27] = [
            (&["-o modern"], Some(Malformed), None),
            (&["-m0", "-m128"], Some(Ignored), Some(Ignored)),
            (&["-I", "1.5m"], Some(Ignored), Some(Ignored)),
            (&["-u", "-v"], Some(Ignored), Some(Ignored)),
            (&["-B ascii"], Some(BadValue), None),
            (&["-o", "slab_chunk_max=262144"], None, Some(BadValue)),
            (&["-o", "proxy_arg=x"], Some(Unknown), None),
            (&["-omodern,", "--ext=modern", "-o", ""], None, None),
            (
                &["--c=99", "--t=2", "--max-i=2m", "-o", "slab_automove"],
                None,
                None,
            ),
            (&["--extended modern"], Some(Malformed), Some(Malformed)),
            (&["--mem=1"], Some(Malformed), Some(Malformed)),
            (&["--=1"], Some(Malformed), Some(Malformed)),
            (&["-v -v"], Some(Malformed), Some(Malformed)),
            (&["-é"], Some(Malformed), Some(Malformed)),
            (
                &["-o", "modern, track_sizes"],
                Some(Malformed),
                Some(Malformed),
            ),
            (
                &["-o", "modern,,track_sizes"],
                Some(Malformed),
                Some(Malformed),
            ),
            (&["-o=modern"], Some(Malformed), Some(Malformed)),
            (&["-m=128"], Some(BadValue), Some(BadValue)),
            (&["-R"], Some(BadValue), Some(BadValue)),
            (&["-o"], Some(BadValue), Some(BadValue)),
            (&["--disable-cas=1"], Some(BadValue), Some(BadValue)),
            (&["-f", "1.0"], Some(BadValue), Some(BadValue)),
            (&["-o", "hashpower"], Some(BadValue), Some(BadValue)),
            (&["-v", "2"], Some(Ignored), Some(Ignored)),
            (&["--verbose=3"], Some(Ignored), Some(Ignored)),
            (&["-m 128 -c 99"], Some(Ignored), Some(Ignored)),
            (&["--", "-d"], Some(Ignored), Some(Ignored)),
        ];
        for (arguments, old, new) in table {
            let fault = |version| {
                read(arguments, version)
                    .faults
                    .first()
                    .map(|fault| fault.kind)
            };
            assert_eq!(
                (fault(OLD), fault(Version::NEWEST)),
                (old, new),
                "{arguments:?}"
            );
        }
    }
}
