//! `memwarden default` and `memwarden render`.

use anyhow::Result;
use memwarden_core::document::{self, Output};
use serde_json::{Value, json};

use crate::Status;
use crate::input::{Paths, SettingsFile};
use crate::report::{Examined, Run, text};
use crate::terminal::Stream;

#[derive(clap::Args)]
pub(crate) struct DefaultArgs {
    #[command(flatten)]
    paths: Paths,
    /// As JSON, several resources are one List
    #[arg(short, long, value_enum, default_value_t = Format::Yaml)]
    output: Format,
}

#[derive(clap::Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    paths: Paths,
    /// As JSON, the objects are one List
    #[arg(short, long, value_enum, default_value_t = Format::Yaml)]
    output: Format,
    #[command(flatten)]
    settings: SettingsFile,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub(crate) fn apply_defaults(args: &DefaultArgs) -> Result<Status> {
    print(&args.paths, document::apply_defaults, |objects| {
        match (args.output, objects) {
            (Format::Yaml, _) => document::to_yaml_stream(objects),
            (Format::Json, [object]) => format!("{object:#}\n"),
            (Format::Json, _) => list(objects),
        }
    })
}

pub(crate) fn render(args: &RenderArgs) -> Result<Status> {
    let settings = args.settings.load()?;
    let make = |text: &str| document::render(text, &settings);
    print(&args.paths, make, |objects| match args.output {
        Format::Yaml => document::to_yaml_stream(objects),
        Format::Json => list(objects),
    })
}

fn list(objects: &[Value]) -> String {
    format!(
        "{:#}\n",
        json!({"apiVersion": "v1", "kind": "List", "items": objects})
    )
}

/// Prints all of the objects or, after an error, none: the next in the pipe may be `kubectl apply`.
fn print(
    paths: &Paths,
    make: impl Fn(&str) -> Output + Sync,
    format: impl Fn(&[Value]) -> String,
) -> Result<Status> {
    let (made, failures) = paths.process(|source| {
        let Output {
            objects, report, ..
        } = make(&source.text);
        Ok((objects, Examined::new(source, report)))
    });
    let (objects, files): (Vec<_>, _) = made.into_iter().unzip();
    let run = Run { files, failures };

    Stream::Stderr.write(&text::findings(&run, Stream::Stderr))?;
    let status = run.conclude();
    if status == Status::Passed {
        Stream::Stdout.write(&format(&objects.into_iter().flatten().collect::<Vec<_>>()))?;
    }
    Ok(status)
}
