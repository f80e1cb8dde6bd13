//! memcached, started from a rendered pod template as a kubelet would start it.

use std::net::{Ipv6Addr, Shutdown, TcpStream, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use serde_json::Value;
use tempfile::TempDir;
use testbed::{Authority, Output, tool};

use crate::client::pod_address;

pub(crate) const LOGIN: (&str, &str) = ("shop", "opensesame");

/// Runs the calling test again in namespaces of its own, since rendered arguments bind every
/// address on fixed ports. There it has loopback alone, an empty /dev/shm, and isn't root.
pub(crate) fn isolated(test: impl FnOnce()) {
    const MARK: &str = "PROMISE_ISOLATED";
    if env::var_os(MARK).is_some() {
        Output::of(Command::new(tool("ip")).args(["link", "set", "lo", "up"])).assert_success();
        Output::of(Command::new("mount").args(["-t", "tmpfs", "tmpfs", "/dev/shm"]))
            .assert_success();
        UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)).expect("the kernel must have IPv6");
        return test();
    }
    let output = Output::of(
        Command::new(tool("unshare"))
            .args([
                "--user",
                "--net",
                "--mount",
                "--map-user=1000",
                "--map-group=1000",
                "--keep-caps",
            ])
            .arg(env::current_exe().unwrap())
            .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
            .env(MARK, "1"),
    );
    println!("{}{}", output.stdout, output.stderr);
    assert!(
        output.success() && output.stdout.contains("1 passed"),
        "it failed in its namespaces"
    );
}

/// The official image with the version of the memcached that is installed.
pub(crate) fn installed_image() -> String {
    Output::of(Command::new(tool("memcached")).arg("-V"))
        .stdout
        .trim()
        .replace(' ', ":")
}

pub(crate) struct Pod {
    /// `unshare`, whose child is memcached as process 1 of its own namespace.
    runtime: Child,
    files: TempDir,
}

impl Pod {
    /// Returns once memcached takes connections or has exited, or else after `patience`.
    pub(crate) fn start(spec: &Value, patience: Duration) -> Pod {
        // Every open file counts against `-c`, and a container inherits only the standard three.
        close_fds::set_fds_cloexec(3, &[]);

        let files = TempDir::new().unwrap();
        let container = &spec["containers"][0];
        let mut arguments: Vec<String> = serde_json::from_value(container["args"].clone()).unwrap();
        for (mount, volume) in items(&container["volumeMounts"]).zip(items(&spec["volumes"])) {
            assert_eq!(mount["name"], volume["name"]);
            let folder = files.path().join(volume["name"].as_str().unwrap());
            fs::create_dir(&folder).unwrap();
            for item in items(&volume["secret"]["items"]) {
                fs::write(
                    folder.join(item["path"].as_str().unwrap()),
                    secret_value(item["key"].as_str().unwrap()),
                )
                .unwrap();
            }
            for argument in &mut arguments {
                *argument = argument.replace(
                    mount["mountPath"].as_str().unwrap(),
                    folder.to_str().unwrap(),
                );
            }
        }

        let users = [
            &container["securityContext"]["runAsUser"],
            &spec["securityContext"]["runAsUser"],
        ];
        let is_root = users
            .into_iter()
            .find(|user| !user.is_null())
            .is_some_and(|user| user == 0);
        let log = fs::File::create(files.path().join("log")).unwrap();
        let runtime = Command::new(tool("unshare"))
            .args(is_root.then_some("--map-root-user"))
            .args(["--pid", "--kill-child"])
            .arg(tool("memcached"))
            .args(arguments)
            .current_dir(files.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log)
            .spawn()
            .unwrap();

        let (mut pod, started) = (Pod { runtime, files }, Instant::now());
        while pod.is_running() && started.elapsed() < patience && probe(patience).is_err() {
            thread::sleep(Duration::from_millis(2));
        }
        pod
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.runtime.try_wait().unwrap().is_none()
    }

    pub(crate) fn last_words(&self) -> String {
        let log = fs::read(self.files.path().join("log")).unwrap();
        let log = String::from_utf8_lossy(&log);
        log.lines().next_back().unwrap_or_default().to_owned()
    }
}

impl Drop for Pod {
    /// Ends memcached itself and waits for its parent, so that the ports are free on return.
    fn drop(&mut self) {
        let id = self.runtime.id();
        while self.is_running() {
            let children =
                fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
            Output::of(Command::new("sh").args(["-c", "kill -KILL $0", children.trim()]));
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Hangs up and waits for memcached to do the same: by then every port is bound, and the
/// connection is free again. `MEMCACHED_PORT_FILENAME` won't do, since that file's descriptor
/// changes how many clients fit.
fn probe(patience: Duration) -> io::Result<()> {
    let mut socket = TcpStream::connect_timeout(&pod_address(11211), patience)?;
    socket.set_read_timeout(Some(patience))?;
    socket.shutdown(Shutdown::Write)?;
    io::copy(&mut socket, &mut io::sink()).map(drop)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn secret_value(key: &str) -> String {
    thread_local!(static SERVER: testbed::Identity = Authority::shared().issue(&["cache"]));
    match key {
        "password-file" => format!("{}:{}\n", LOGIN.0, LOGIN.1),
        "tls.crt" => SERVER.with(|server| server.cert.clone()),
        "tls.key" => SERVER.with(|server| server.key.clone()),
        "ca.crt" => Authority::shared().pem(),
        other => panic!("no Secret has the key {other}"),
    }
}
