//! A folder of manifests to run the binary in.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_memwarden");

/// A resource whose `spec` is on line 5.
pub(crate) fn manifest(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: {name}\nspec: {spec}\n"
    )
}

pub(crate) const TOO_LITTLE_MEMORY: &str = "\n  resources:\n    limits:\n      memory: 64Mi";
pub(crate) const LITTLE_HEADROOM: &str =
    "{memcached: {maxMemoryMB: 4096}, resources: {limits: {memory: 4128Mi}}}";

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.pipe("", arguments)
    }

    pub(crate) fn pipe(&self, input: &str, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments), input)
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command, input: &str) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, part: &str) -> Self {
        assert!(
            self.stdout.contains(part),
            "{part:?} is not in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub(crate) fn says(self, part: &str) -> Self {
        assert!(
            self.stderr.contains(part),
            "{part:?} is not in:\n{}",
            self.stderr
        );
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stdout)
    }

    /// One key of each result in the JSON of `check`.
    pub(crate) fn each(&self, key: &str) -> Vec<Value> {
        self.json()["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result[key].clone())
            .collect()
    }
}
