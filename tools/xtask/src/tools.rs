//! Finds the programs that the tasks need, and installs the missing ones.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{Run, command, make_way, root, search_path, step};

pub(crate) const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Programs that come in one package.
pub(crate) struct Tool {
    programs: &'static [&'static str],
    source: Source,
    /// Other names that the first program goes by.
    aliases: &'static [&'static str],
    /// The oldest major version of the first program that will do, and the argument that prints it.
    oldest: Option<(u32, &'static str)>,
}

enum Source {
    /// A package of conda-forge, installed into `.tools/`.
    Conda(&'static str),
    /// A Debian package, for what conda-forge lacks.
    Apt(&'static str),
}

const ETCD: Tool = Tool::new(&["etcd"], Source::Conda("etcd"));
const KUBERNETES: Tool = Tool::new(
    &[
        "kube-apiserver",
        "kube-controller-manager",
        "kube-scheduler",
    ],
    Source::Conda("kubernetes-server=1.34"),
);
const KUBECTL: Tool = Tool::new(&["kubectl"], Source::Conda("kubernetes-client=1.34"));
const HELM: Tool = Tool {
    oldest: Some((4, "version")),
    ..Tool::new(&["helm"], Source::Conda("kubernetes-helm>=4"))
};
const MEMCACHED: Tool = Tool::new(&["memcached"], Source::Apt("memcached"));
pub(crate) const IP: Tool = Tool::new(&["ip"], Source::Apt("iproute2"));
pub(crate) const UNSHARE: Tool = Tool::new(&["unshare", "nsenter"], Source::Apt("util-linux"));
pub(crate) const WASM_OPT: Tool = Tool {
    oldest: Some((121, "--version")),
    ..Tool::new(&["wasm-opt"], Source::Conda("binaryen>=121"))
};
pub(crate) const NODE: Tool = Tool {
    oldest: Some((20, "--version")),
    ..Tool::new(&["node", "npm", "npx"], Source::Conda("nodejs>=20"))
};
pub(crate) const CHROMIUM: Tool = Tool {
    aliases: &["google-chrome", "google-chrome-stable", "chromium-browser"],
    ..Tool::new(&["chromium"], Source::Apt("chromium"))
};

pub(crate) const CONTROL_PLANE: &[Tool] = &[ETCD, KUBERNETES, KUBECTL, HELM];

/// What may need the user's help comes first, so that they hear of it before any download.
pub(crate) const ALL: &[Tool] = &[
    MEMCACHED, CHROMIUM, IP, UNSHARE, WASM_OPT, NODE, ETCD, KUBERNETES, KUBECTL, HELM,
];

/// Makes each tool's programs available, by their usual names, to [`command`].
pub(crate) fn need(tools: &[Tool]) -> Result<()> {
    let mut debian = Vec::new();
    let mut conda = Vec::new();
    for tool in tools {
        if tool.is_installed() || tool.link_alias()? {
            continue;
        }
        match tool.source {
            Source::Apt(package) => debian.push(package),
            Source::Conda(package) => conda.push((tool.programs, package)),
        }
    }
    if !debian.is_empty() {
        apt_install(&debian)?;
    }
    for (programs, package) in conda {
        conda_create(programs[0], &[package])?;
        for program in programs {
            let relative = format!("../{}/bin/{program}", programs[0]);
            link(Path::new(&relative), program)?;
        }
    }
    Ok(())
}

/// The folder of a `rustc` that can compile to wasm: the user's own if there is one.
///
/// Changing the user's rustup is not our business, and `rustup target add` hangs when offline.
pub(crate) fn wasm_toolchain() -> Result<PathBuf> {
    let ours = root().join(".tools/rust/bin");
    let mut candidates = search_path().into_iter().chain([ours.clone()]);
    if let Some(folder) = candidates.find(|folder| compiles_wasm(&folder.join("rustc"))) {
        return Ok(folder);
    }
    conda_create(
        "rust",
        &["rust=1.96.0", &format!("rust-std-{WASM_TARGET}=1.96.0")],
    )
    .with_context(|| format!("Rust lacks the wasm target (`rustup target add {WASM_TARGET}`)"))?;
    Ok(ours)
}

impl Tool {
    const fn new(programs: &'static [&'static str], source: Source) -> Self {
        Self {
            programs,
            source,
            aliases: &[],
            oldest: None,
        }
    }

    fn is_installed(&self) -> bool {
        let recent = |(oldest, argument)| {
            let version = command(self.programs[0]).arg(argument).read();
            version.ok().and_then(|text| major_version(&text)) >= Some(oldest)
        };
        self.programs.iter().all(|name| find(name).is_some()) && self.oldest.is_none_or(recent)
    }

    /// Gives the program its usual name, if it is installed under another.
    fn link_alias(&self) -> Result<bool> {
        match self.aliases.iter().find_map(|alias| find(alias)) {
            Some(program) => link(&program, self.programs[0]).map(|()| true),
            None => Ok(false),
        }
    }
}

fn find(program: &str) -> Option<PathBuf> {
    let executable = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let folders = search_path().into_iter();
    folders.map(|folder| folder.join(program)).find(executable)
}

fn link(program: &Path, name: &str) -> Result<()> {
    let link = root().join(".tools/bin").join(name);
    make_way(&link)?;
    symlink(program, &link).with_context(|| format!("can't write {}", link.display()))
}

fn major_version(text: &str) -> Option<u32> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.find(|digits| !digits.is_empty())?.parse().ok()
}

fn compiles_wasm(rustc: &Path) -> bool {
    command(rustc)
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .read()
        .is_ok_and(|libraries| Path::new(&libraries).is_dir())
}

fn conda_create(name: &str, packages: &[&str]) -> Result<()> {
    let Some(manager) = ["micromamba", "mamba", "conda"].into_iter().find_map(find) else {
        bail!(
            "{name} is missing or too old. Put it on PATH, or install micromamba, mamba or \
             conda, with which this task fetches {} into .tools/",
            packages.join(" and ")
        );
    };
    step(&format!("Installing {name} into .tools/"));
    let prefix = root().join(".tools").join(name);
    // An interrupted attempt may have left half an environment.
    make_way(&prefix)?;
    command(manager)
        .args(["create", "--yes", "--quiet", "--override-channels"])
        .args(["--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args(packages)
        .run()
}

fn apt_install(packages: &[&str]) -> Result<()> {
    let names = packages.join(" ");
    let is_root = command("id").arg("-u").read().is_ok_and(|id| id == "0");
    ensure!(
        is_root && find("apt-get").is_some(),
        "this task needs programs that only your system's package manager has. \
         On Debian: sudo apt-get install {names}"
    );
    step(&format!("Installing {names} with apt"));
    command("apt-get").args(["update", "--quiet"]).run()?;
    command("apt-get")
        .env("DEBIAN_FRONTEND", "noninteractive")
        .args(["install", "--yes", "--quiet", "--no-install-recommends"])
        .args(packages)
        .run()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_major_version() {
        for (text, major) in [
            ("v20.20.2", Some(20)),
            ("wasm-opt version 121 (version_121)", Some(121)),
            (r#"version.BuildInfo{Version:"v3.19.0"}"#, Some(3)),
            ("unknown", None),
        ] {
            assert_eq!(major_version(text), major, "{text}");
        }
    }
}
