//! What the testbed takes from the machine: programs and ports.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};

/// The root of the repository.
pub fn workspace() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package
        .ancestors()
        .nth(2)
        .expect("tools/testbed is two levels deep")
}

/// Finds a program in the workspace's `.tools/bin` or on `PATH`.
#[track_caller]
pub fn tool(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = std::iter::once(workspace().join(".tools/bin"))
        .chain(env::split_paths(&path))
        .map(|folder| folder.join(name))
        .find(|candidate| candidate.is_file());
    match found {
        Some(program) => program,
        None => panic!("{name} is neither in .tools/bin nor on PATH: run `cargo xtask setup`"),
    }
}

/// A loopback TCP port that no other testbed, in this process or another, will hand out.
pub fn free_port() -> u16 {
    for _ in 0..1000 {
        // Below the ephemeral range, where an outgoing connection could take the port first.
        let port = fastrand::u16(15_000..30_000);
        // The UDP port of the same number is the lock, held until this process ends.
        if let Ok(lock) = UdpSocket::bind(loopback(port))
            && TcpListener::bind(loopback(port)).is_ok()
        {
            std::mem::forget(lock);
            return port;
        }
    }
    panic!("found no free port on loopback");
}

pub(crate) fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
