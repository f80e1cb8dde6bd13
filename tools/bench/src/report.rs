//! The figures as a Markdown table, below what they were measured with.

use std::fmt;
use std::fs;
use std::process::Command;

use crate::Options;

pub(crate) struct Report {
    setup: Vec<String>,
    rows: Vec<String>,
}

/// One quantity, for Memwarden and, if it was given, for the peer.
pub(crate) struct Figure {
    pub(crate) ours: f64,
    pub(crate) peer: Option<f64>,
    pub(crate) unit: &'static str,
}

/// What a figure should be. The factors are ours divided by the peer's.
pub(crate) enum Target {
    AtMost(f64),
    PeerTimesAtMost(f64),
    PeerTimesAtLeast(f64),
}

impl Figure {
    /// From a measurement of Memwarden, and then perhaps one of the peer.
    pub(crate) fn new(values: impl IntoIterator<Item = f64>, unit: &'static str) -> Self {
        let mut values = values.into_iter();
        Self {
            ours: values.next().expect("Memwarden is always measured"),
            peer: values.next(),
            unit,
        }
    }
}

impl Report {
    pub(crate) fn new(options: &Options) -> Self {
        let cpu = proc_field("/proc/cpuinfo", "model name").unwrap_or("an unknown CPU".into());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let memory = proc_mebibytes("/proc/meminfo", "MemTotal").unwrap_or_default() / 1024.0;
        let mut report = Self {
            setup: vec![format!("{cores} cores of {cpu}, {memory:.0} GiB of memory")],
            rows: Vec::new(),
        };
        report.note_output("", Command::new("uname").arg("-srm"));
        report.note_output("", Command::new("rustc").arg("--version"));
        report.note_output(
            concat!("Memwarden ", env!("CARGO_PKG_VERSION"), " at "),
            Command::new("git").args(["describe", "--always", "--dirty"]),
        );
        if options.small || cfg!(debug_assertions) {
            report.note("A small or unoptimized run, whose figures mean nothing".into());
        }
        report
    }

    pub(crate) fn note(&mut self, line: String) {
        if !self.setup.contains(&line) {
            self.setup.push(line);
        }
    }

    /// Notes what a command prints, such as its version, if it runs.
    pub(crate) fn note_output(&mut self, prefix: &str, command: &mut Command) {
        if let Some(output) = command.output().ok().filter(|out| out.status.success()) {
            let text = String::from_utf8_lossy(&output.stdout);
            self.note(format!("{prefix}{}", text.trim()));
        }
    }

    pub(crate) fn add(&mut self, work: &str, figure: Figure, target: Target) {
        let Figure { ours, peer, unit } = figure;
        let ratio = peer.map(|peer| ours / peer);
        let (target, met) = match target {
            Target::AtMost(most) => (format!("at most {most} {unit}"), Some(ours <= most)),
            Target::PeerTimesAtMost(most) => (
                format!("at most {} × the peer", rounded(most)),
                ratio.map(|ratio| ratio <= most),
            ),
            Target::PeerTimesAtLeast(least) => (
                format!("at least {} × the peer", rounded(least)),
                ratio.map(|ratio| ratio >= least),
            ),
        };
        let cell = |value| format!("{} {unit}", rounded(value));
        let row = format!(
            "| {work} | {} | {} | {target} | {}{} |",
            cell(ours),
            peer.map(cell).unwrap_or_default(),
            met.map_or("", |met| if met { "yes" } else { "**no**" }),
            ratio.map_or(String::new(), |ratio| format!(" ({} ×)", rounded(ratio))),
        );
        eprintln!("{row}");
        self.rows.push(row);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.setup {
            writeln!(f, "- {line}")?;
        }
        writeln!(f, "\n| Work | Memwarden | Peer | Target | Met |")?;
        writeln!(f, "|---|--:|--:|---|---|")?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

/// About three significant digits, and no trailing zeros.
fn rounded(value: f64) -> f64 {
    let scale = match value.abs() {
        100.0.. => 1.0,
        10.0.. => 10.0,
        0.1.. => 100.0,
        _ => 1000.0,
    };
    (value * scale).round() / scale
}

fn proc_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = fields.find(|(key, _)| key.trim() == name)?;
    Some(value.trim().to_owned())
}

pub(crate) fn proc_mebibytes(file: &str, name: &str) -> Option<f64> {
    let kibibytes: f64 = proc_field(file, name)?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes / 1024.0)
}
