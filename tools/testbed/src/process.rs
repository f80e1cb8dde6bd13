//! Child processes and temporary files that never outlive this process.

use std::fmt;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::thread;

use serde_json::Value;

use crate::eventually;

/// Destructors don't run for statics or after SIGKILL, but the kernel always closes our pipes. One
/// shell waits for that and kills its process group, which every child joins. A second waits for
/// the first, and removes the files.
struct Reaper {
    killer: Child,
    _sweeper: Child,
    root: PathBuf,
}

static REAPER: LazyLock<Reaper> = LazyLock::new(|| {
    // It will hold an administrator's token.
    let private = Permissions::from_mode(0o700);
    let root = tempfile::Builder::new()
        .prefix("testbed-")
        .permissions(private)
        .tempdir();
    let root = root.expect("create a temporary folder").keep();
    let shell = |script: &str, stdin: Stdio, stdout: Stdio| {
        Command::new("sh")
            .args(["-c", script, "testbed-reaper"])
            .arg(&root)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("start sh")
    };
    // The kernel sends SIGHUP to an orphaned group that has a stopped member.
    let kill = "trap '' HUP; read -r _; kill -s KILL 0";
    let mut killer = shell(kill, Stdio::piped(), Stdio::piped());
    let killed = killer.stdout.take().expect("stdout is piped");
    let sweep = r#"read -r _; rm -rf "$1"; sleep 1; rm -rf "$1""#;
    let _sweeper = shell(sweep, killed.into(), Stdio::null());
    Reaper {
        killer,
        _sweeper,
        root,
    }
});

fn spawn(command: &mut Command) -> Child {
    let group = i32::try_from(REAPER.killer.id()).expect("a process id fits in i32");
    match command.process_group(group).spawn() {
        Ok(child) => child,
        Err(error) => panic!("can't start {}: {error}", command.get_program().display()),
    }
}

/// A new empty folder, removed when this process ends.
pub fn scratch_dir() -> PathBuf {
    let folder = tempfile::tempdir_in(&REAPER.root);
    folder.expect("create a temporary folder").keep()
}

pub(crate) fn scratch_file(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = scratch_dir().join(name);
    fs::write(&path, content).expect("write a temporary file");
    path
}

/// A background process with its output in a log. Dropping it kills it.
pub struct Process {
    name: String,
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn spawn(name: &str, command: &mut Command) -> Self {
        Self::spawn_logging_to(scratch_file("log", ""), name, command)
    }

    fn spawn_logging_to(log: PathBuf, name: &str, command: &mut Command) -> Self {
        let open = || File::options().append(true).open(&log).expect("open a log");
        let child = spawn(command.stdin(Stdio::null()).stdout(open()).stderr(open()));
        Self {
            name: name.to_owned(),
            child,
            log,
        }
    }

    /// Kills the process if it still runs, and starts `command` with the same log.
    pub fn respawn(&mut self, command: &mut Command) {
        self.kill();
        *self = Self::spawn_logging_to(self.log.clone(), &self.name, command);
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn log_path(&self) -> &Path {
        &self.log
    }

    /// Standard output and error so far.
    pub fn logs(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends a signal by its name, such as `TERM` or `STOP`.
    #[track_caller]
    pub fn signal(&mut self, signal: &str) {
        self.assert_running();
        let pid = self.pid().to_string();
        Output::of(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &pid]))
            .assert_success();
    }

    /// Sends SIGTERM and waits for the exit.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM");
        self.wait()
    }

    /// Sends SIGKILL and waits for the exit.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        let what = format!("{} to exit", self.name);
        eventually(&what, || self.child.try_wait().ok().flatten())
    }

    /// Waits for `ready`, but fails at once, with the log, if the process exits.
    #[track_caller]
    pub fn wait_until(&mut self, mut ready: impl FnMut() -> bool) {
        eventually(&format!("{} to be ready", self.name), || {
            self.assert_running();
            ready()
        });
    }

    pub(crate) fn log_tail(&self) -> String {
        let logs = self.logs();
        let lines: Vec<_> = logs.lines().collect();
        lines[lines.len().saturating_sub(60)..].join("\n")
    }

    #[track_caller]
    fn assert_running(&mut self) {
        if let Ok(Some(status)) = self.child.try_wait() {
            panic!("{} ended ({status}):\n{}", self.name, self.log_tail());
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// What a finished command printed.
#[derive(Clone, Debug)]
pub struct Output {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        Self::with_stdin(command, "")
    }

    pub fn with_stdin(command: &mut Command, input: &str) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = spawn(command);
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let output = thread::scope(|scope| {
            // A command may exit without reading its input; its status says so.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().expect("read a command's output")
        });
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn success(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert!(self.success(), "the command failed: {self}");
        self
    }

    /// Standard output, parsed.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("the output is not JSON ({error}): {self}"),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "exit code {:?}\n{}{}",
            self.code, self.stdout, self.stderr
        )
    }
}
