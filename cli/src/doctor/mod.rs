//! `memwarden doctor`: fetches what the core's survey asks for, and prints its report.

mod cluster;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use memwarden_core::diagnose::survey::{Report, Step, Survey};

use crate::{Status, terminal};
use cluster::Cluster;

const CONCURRENT_REQUESTS: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The cache to examine [default: all in the namespace]
    #[arg(value_parser = name)]
    name: Option<String>,

    /// The namespace of the caches [default: the context's]
    #[arg(short, long, value_parser = name)]
    namespace: Option<String>,

    /// Examine the caches of all namespaces
    #[arg(short = 'A', long)]
    all_namespaces: bool,

    /// Also check that the network policies let this pod connect
    #[arg(long, value_name = "NAMESPACE/POD", requires = "name", value_parser = pod)]
    client: Option<(String, String)>,

    /// The operator's namespace [default: search all]
    #[arg(long, value_name = "NAMESPACE", value_parser = name)]
    operator_namespace: Option<String>,

    /// The kubeconfig context to use
    #[arg(long)]
    context: Option<String>,

    /// The kubeconfig to use [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The format of the report
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_valid = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.'));
    let error = "a name has lower-case letters, digits, '-' and '.'";
    is_valid.then(|| text.to_owned()).ok_or(error)
}

fn pod(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, pod) = text.split_once('/').ok_or("expected NAMESPACE/POD")?;
    Ok((name(namespace)?, name(pod)?))
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(examine(args));
    // A name lookup that hangs would otherwise hold up the exit.
    runtime.shutdown_background();
    let (report, namespace) = outcome?;
    let printed = match args.output {
        Format::Text => text::render(&report, namespace.as_deref()),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
    };
    terminal::print(printed.as_bytes())?;
    Ok(match report.problems[..] {
        [] if report.complete => Status::Passed,
        [] => Status::NotExamined,
        _ => Status::Failed,
    })
}

/// Returns the report, and the one namespace that it covers.
async fn examine(args: &Args) -> Result<(Report, Option<String>)> {
    let cluster = Cluster::connect(args.kubeconfig.as_deref(), args.context.clone()).await?;
    let namespace = args
        .namespace
        .as_deref()
        .unwrap_or(cluster.default_namespace());
    let mut survey = Survey::default();
    survey.namespace = (!args.all_namespaces).then(|| namespace.to_owned());
    survey.name = args.name.clone();
    survey.client = args.client.clone();
    survey.operator_namespace = args.operator_namespace.clone();
    // Taken once: what was read early would otherwise seem to age while the rest is read.
    let now = Timestamp::now();
    loop {
        let queries = match survey.step(now)? {
            Step::Ask(queries) => queries,
            Step::Done(report) => return Ok((report, survey.namespace)),
        };
        let answers: Vec<_> = stream::iter(queries)
            .map(async |query| cluster.ask(&query).await.map(|answer| (query, answer)))
            .buffer_unordered(CONCURRENT_REQUESTS)
            .try_collect()
            .await?;
        for (query, answer) in answers {
            survey.answer(query, answer);
        }
    }
}
