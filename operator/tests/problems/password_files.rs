//! The verdict on a password file, against what the installed memcached does with it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use k8s_openapi::ByteString;
use k8s_openapi::jiff::Timestamp;
use memwarden_core::diagnose::Secret;
use memwarden_core::{Cache, Settings};
use serde_json::json;
use testbed::{Output, Process, eventually, free_port, tool};

/// Whether memcached starts, and lets in everyone whom the file names.
fn works(content: &str) -> bool {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content.as_bytes()).unwrap();
    let port = free_port();
    let mut command = Command::new(tool("memcached"));
    // The user only matters to root, which must name one.
    command.args([
        "-u",
        "root",
        "-l",
        "127.0.0.1",
        "-p",
        &port.to_string(),
        "-Y",
    ]);
    let mut server = Process::spawn("memcached", command.arg(file.path()).stdin(Stdio::null()));
    let connect = || TcpStream::connect(("127.0.0.1", port));
    let has_started = eventually("memcached to listen or exit", || match connect() {
        Ok(_) => Some(true),
        Err(_) => (!server.is_running()).then_some(false),
    });
    let logs_in = |line: &str| {
        let login = line.trim_start_matches('\u{feff}').replacen(':', " ", 1);
        let mut stream = connect().unwrap();
        write!(stream, "set auth 0 0 {}\r\n{login}\r\n", login.len()).unwrap();
        BufReader::new(stream)
            .lines()
            .next()
            .is_some_and(|reply| reply.is_ok_and(|r| r == "STORED"))
    };
    has_started && !content.is_empty() && content.lines().filter(|l| l.contains(':')).all(logs_in)
}

#[test]
fn a_file_is_usable_exactly_if_every_user_can_log_in() {
    let version = Output::of(Command::new(tool("memcached")).arg("-V")).stdout;
    let resource = json!({
        "apiVersion": "memcached.c5c3.io/v1beta1",
        "kind": "Memcached",
        "metadata": {"name": "cache"},
        "spec": {
            "image": version.trim().replace(' ', ":"),
            "security": {"sasl": {"enabled": true, "credentialsSecretRef": {"name": "users"}}},
        },
    });
    let cache = Cache::new(&resource, &Settings::default());
    let users = |count| {
        (0..count)
            .map(|n| format!("user{n}:word\n"))
            .collect::<String>()
    };
    let line = |bytes: usize| format!("a:{}\n", "x".repeat(bytes - 2));
    let short = [
        "",
        "a:word\n",
        "a:word\r\n",
        "a:word\r\nb:word\r\n",
        "a:wo:rd\n",
        "a:word",
        "a:word\nb:word",
        "a:word\n\n",
        "word\n",
        "# users\na:word\n",
        "a b:word\n",
        "a:two words\n",
        "a:\n",
        ":word\n",
        "\u{feff}a:word\n",
    ];
    let long = [
        users(8),
        users(8) + "\n",
        users(9),
        line(254) + "b:word\n",
        line(255),
        line(255) + "b:word\n",
        line(256),
    ];
    for content in short.into_iter().chain(long.iter().map(String::as_str)) {
        let data = [("password-file".to_owned(), ByteString(content.into()))];
        let is_usable =
            Secret::new(&data.into()).is_usable(&cache, &cache.secrets()[0], Timestamp::now());
        assert_eq!(is_usable, works(content), "{content:?}");
    }
}
