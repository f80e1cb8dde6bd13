//! Paths in the checkout, and running programs from it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask is two folders below the root")
}

pub(crate) fn dist() -> PathBuf {
    root().join("dist")
}

/// Cargo's target folder. It can be configured in several ways, but this program was built in it.
pub(crate) fn target() -> PathBuf {
    env::current_exe()
        .ok()
        .and_then(|xtask| Some(xtask.parent()?.parent()?.to_owned()))
        .unwrap_or_else(|| root().join("target"))
}

/// The folders in which programs are looked up: what we installed, then the user's `PATH`.
pub(crate) fn search_path() -> Vec<PathBuf> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let mut folders = vec![root().join(".tools/bin")];
    folders.extend(env::split_paths(&inherited));
    folders
}

pub(crate) fn join_path(folders: Vec<PathBuf>) -> OsString {
    env::join_paths(folders).expect("the path of the checkout must not contain a colon")
}

pub(crate) fn step(title: &str) {
    eprintln!("\n==> {title}");
}

/// A command that runs in the root of the checkout and finds the tools that we installed.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(root())
        .env("PATH", join_path(search_path()));
    // `cargo run` describes xtask's own package in these. Some build scripts watch them, and
    // would start over whenever one switches between `cargo` and `cargo xtask`.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The Cargo that runs xtask, with `args` split at blanks.
pub(crate) fn cargo(args: &str) -> Command {
    let mut cargo = command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(args.split_whitespace());
    cargo
}

/// Copies a file and creates its folder. It can replace a program that is running.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    make_way(to)?;
    fs::copy(from, to)
        .with_context(|| format!("can't copy {} to {}", from.display(), to.display()))?;
    Ok(())
}

/// Removes whatever is at `path`, and creates the folder that it would be in.
pub(crate) fn make_way(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(old) if old.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => path.parent().map_or(Ok(()), fs::create_dir_all),
    }
    .with_context(|| format!("can't write {}", path.display()))
}

/// Ways to run a command whose errors name it.
pub(crate) trait Run {
    /// Runs to a successful end, with its output on ours.
    fn run(&mut self) -> Result<()>;

    /// Runs to a successful end, and returns its standard output without surrounding blanks.
    fn read(&mut self) -> Result<String>;

    /// Replaces this process, so that Ctrl-C returns to the prompt only after the command has
    /// cleaned up.
    fn hand_over(&mut self) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", line(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| cannot_start(self))?;
        ensure!(
            output.status.success(),
            "`{}` failed: {}",
            line(self),
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn hand_over(&mut self) -> Result<()> {
        Err(self.exec()).with_context(|| cannot_start(self))
    }
}

fn cannot_start(command: &Command) -> String {
    format!("can't start {}", command.get_program().display())
}

fn line(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    let words = program.into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
    words.join(" ")
}
