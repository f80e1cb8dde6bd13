//! `memwarden fix`.

use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use memwarden_core::Settings;
use memwarden_core::document::{self, Applied, Fixed};
use similar::TextDiff;

use crate::input::{Paths, SettingsFile, Source, is_stdin, name_of};
use crate::report::{Examined, Run, text};
use crate::terminal::{self, Stream, count, printable};
use crate::{Status, check};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Print the changes as a unified diff, and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    settings: SettingsFile,
}

struct Change {
    file: String,
    applied: Vec<Applied>,
    /// The diff, or the new text of standard input.
    output: Vec<u8>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let settings = args.settings.load()?;
    let (done, failures) = args
        .paths
        .process(|source| fix(source, &settings, args.diff));
    let (changes, files): (Vec<Change>, _) = done.into_iter().unzip();
    let run = Run { files, failures };

    let mut log = String::new();
    for Change {
        file,
        applied,
        output,
    } in &changes
    {
        terminal::print(output)?;
        for Applied {
            rule, path, title, ..
        } in applied
        {
            log += &printable(&format!("{file}: {path}: {title} [{rule}]"));
            log += "\n";
        }
    }
    let fixes = count(
        changes.iter().map(|change| change.applied.len()).sum(),
        "fix",
    );
    let files = count(
        changes
            .iter()
            .filter(|change| !change.applied.is_empty())
            .count(),
        "file",
    );
    let stream = if args.diff || args.paths.has_stdin() {
        Stream::Stderr
    } else {
        Stream::Stdout
    };
    let outcome = match (log.is_empty(), args.diff) {
        (true, _) => "No safe fix applies.".to_owned(),
        (false, true) => format!("Would apply {fixes} to {files}."),
        (false, false) => format!("Applied {fixes} to {files}."),
    };
    let remaining = if args.diff {
        String::new()
    } else {
        text::findings(&run, stream)
    };
    stream.write(&format!(
        "{remaining}{log}{outcome}\n{}",
        text::summary(&run)
    ))?;
    if !args.diff && run.fixable() > 0 {
        let held = count(run.fixable(), "fix");
        terminal::note(&format!(
            "held back {held} that would add an error or lose a value"
        ));
    }
    Ok(run.conclude())
}

/// The verdict is on the file as it is afterwards, so with `only_diff` on the unchanged one.
fn fix(mut source: Source, settings: &Settings, only_diff: bool) -> Result<(Change, Examined)> {
    let Fixed { text, applied, .. } = document::fix(&source.text, settings);
    let mut change = Change {
        file: name_of(&source.path),
        applied,
        output: Vec::new(),
    };
    if only_diff {
        change.output = diff(&change.file, &source.text, &text).into_bytes();
    } else {
        if is_stdin(&source.path) {
            change.output = source.encoding.encode(&text);
        } else if text != source.text {
            replace(&source.path, &source.encoding.encode(&text))
                .context("can't write the fixes")?;
        }
        source.text = text;
    }
    let report = check::in_parallel(&source.text, settings);
    Ok((change, Examined::new(source, report)))
}

fn diff(file: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    // After the timeout the diff is still right, only no longer the shortest.
    let lines = TextDiff::configure()
        .timeout(Duration::from_secs(5))
        .diff_lines(old, new);
    let file = printable(file);
    let diff = lines.unified_diff().header(&file, &file).to_string();
    if std::io::stdout().is_terminal() {
        return diff
            .lines()
            .map(|line| printable(line).into_owned() + "\n")
            .collect();
    }
    diff
}

/// Replaces a file in one step, so that no reader or crash meets half of it.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(path.is_file(), "it is not a regular file");
    // A symbolic link stays, and the file that it points to changes.
    let path = fs::canonicalize(path)?;
    // A rename would also get past a file that is write-protected.
    let old = File::options().write(true).open(&path)?.metadata()?;

    let folder = path.parent().context("it is in no folder")?;
    let mut new = tempfile::Builder::new()
        .prefix(".memwarden-")
        .tempfile_in(folder)?;
    new.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For others, the group is all that can be kept.
        _ = fchown(&new, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&new, None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}
