//! The `memwarden` command. It reads files and prints answers; the core decides them.

mod check;
mod doctor;
mod explain;
mod fix;
mod input;
mod objects;
mod report;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// A manifest is many small allocations, which take a sixth of the time with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, fixes and renders Memcached resources, and diagnoses a cluster.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 if nothing is wrong but warnings, 1 for errors in what was \
                  examined, 2 if it couldn't be examined."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report what admission would say about manifests
    Check(check::Args),
    /// Apply the safe fixes in place, keeping comments and layout
    Fix(fix::Args),
    /// Print the resources with their defaults filled in
    Default(objects::DefaultArgs),
    /// Print the objects that the operator would create
    Render(objects::RenderArgs),
    /// Find out what is wrong with caches in a live cluster
    Doctor(doctor::Args),
    /// Give a rule's reason and remedy, or list the rules
    Explain(explain::Args),
    /// Print the CustomResourceDefinitions
    Crds,
    /// Print the JSON Schema for editors
    Schema,
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// The exit status. The worst that happened to any input counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Failed = 1,
    NotExamined = 2,
}

fn main() -> ExitCode {
    let matches = command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    run(cli.command).unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        ExitCode::from(Status::NotExamined as u8)
    })
}

/// Under the name `kubectl-memcached`, the help shows the command as people type it.
fn command() -> clap::Command {
    let program = std::env::args_os().next().unwrap_or_default();
    if Path::new(&program)
        .file_stem()
        .is_some_and(|name| name == "kubectl-memcached")
    {
        return Cli::command().bin_name("kubectl memcached");
    }
    Cli::command()
}

fn run(command: Command) -> Result<ExitCode> {
    let print = |text: &[u8]| terminal::print(text).map(|()| Status::Passed);
    let status = match command {
        Command::Check(args) => check::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Default(args) => objects::apply_defaults(&args),
        Command::Render(args) => objects::render(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Explain(args) => print(explain::text(&args)?.as_bytes()),
        Command::Crds => {
            print(memwarden_core::document::to_yaml_stream(&memwarden_core::crds()).as_bytes())
        }
        Command::Schema => print(format!("{:#}\n", memwarden_core::json_schema()).as_bytes()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "memwarden", &mut script);
            print(&script)
        }
    };
    Ok(ExitCode::from(status? as u8))
}
