//! From the paths on the command line to texts.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueHint;
use memwarden_core::Settings;
use memwarden_core::document::{self, Encoding, MAX_INPUT_BYTES};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::terminal;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(clap::Args)]
pub(crate) struct Paths {
    /// YAML or JSON files, folders to search for them, or - for standard input
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct SettingsFile {
    /// Rule severities and guardrails: the policy's settings, or its whole manifest
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    settings: Option<PathBuf>,
}

impl SettingsFile {
    pub(crate) fn load(&self) -> Result<Settings> {
        let Some(path) = &self.settings else {
            return Ok(Settings::default());
        };
        Source::read(path)
            .and_then(|source| Ok(document::settings(&source.text)?))
            .with_context(|| format!("can't use the settings in {}", name_of(path)))
    }
}

pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    pub(crate) encoding: Encoding,
}

/// A file or folder that couldn't be examined, or written.
#[derive(serde::Serialize)]
pub(crate) struct Failure {
    pub(crate) file: String,
    pub(crate) message: String,
}

impl Failure {
    fn new(path: &Path, error: &anyhow::Error) -> Self {
        Self {
            file: name_of(path),
            message: format!("{error:#}"),
        }
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == "-"
}

pub(crate) fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        "<stdin>".into()
    } else {
        path.display().to_string()
    }
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        let bytes = if is_stdin(path) {
            read_within_limit(io::stdin(), 0)?
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            read_within_limit(file, size)?
        };
        let (text, encoding) = document::decode(bytes)?;
        Ok(Self {
            path: path.to_owned(),
            text,
            encoding,
        })
    }
}

/// A pipe has no `size`, and may never end.
fn read_within_limit(reader: impl Read, size: u64) -> Result<Vec<u8>> {
    let limit = MAX_INPUT_BYTES as u64;
    if size <= limit {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        if reader.take(limit + 1).read_to_end(&mut bytes)? <= MAX_INPUT_BYTES {
            return Ok(bytes);
        }
    }
    bail!("the input is larger than the limit of {} MiB", limit >> 20)
}

impl Paths {
    pub(crate) fn has_stdin(&self) -> bool {
        self.paths.iter().any(|path| is_stdin(path))
    }

    /// Does `work` on every file in parallel. Both lists are in the order of the input.
    pub(crate) fn process<T: Send>(
        &self,
        work: impl Fn(Source) -> Result<T> + Sync,
    ) -> (Vec<T>, Vec<Failure>) {
        self.files().into_par_iter().partition_map(|file| {
            let result = file.and_then(|path| {
                Source::read(&path)
                    .and_then(&work)
                    .map_err(|error| Failure::new(&path, &error))
            });
            result.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
        })
    }

    fn files(&self) -> Vec<Result<PathBuf, Failure>> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !is_stdin(path) && path.is_dir() {
                files.extend(search(path));
            } else {
                files.push(Ok(path.clone()));
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| file.as_ref().map_or(true, |path| seen.insert(path.clone())));
        files
    }
}

fn search(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Failure>> {
    // Entries of one folder differ only at the end, and bytes compare faster than components.
    let in_order = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by(in_order)
        .into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry))
        .filter_map(|entry| match entry {
            Ok(entry) => {
                let wanted = entry.file_type().is_file() && is_manifest(entry.path());
                wanted.then(|| Ok(entry.into_path()))
            }
            Err(error) => {
                // A link back up the tree, or a broken link to something else, hides no manifest.
                let path = error
                    .path()
                    .filter(|path| is_manifest(path) || path.is_dir())?;
                Some(Err(Failure::new(path, &anyhow!("{}", error.io_error()?))))
            }
        })
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_passed_over(entry: &DirEntry) -> bool {
    if !entry.file_type().is_dir() {
        return false;
    }
    let name = entry.file_name();
    if name == "templates" && entry.path().with_file_name("Chart.yaml").is_file() {
        terminal::note(&format!(
            "skipped {}, which is part of a Helm chart: use `helm template CHART | memwarden check -`",
            entry.path().display()
        ));
        return true;
    }
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}
