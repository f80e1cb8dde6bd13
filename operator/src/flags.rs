//! The command line, which accepts whatever the Go operator's did.

use std::{env, ffi::OsString, path::PathBuf, time::Duration};

use clap::{ArgAction, Parser};
use tracing::Level;

use crate::{logging::Encoder, server::Address};

/// Runs memcached on Kubernetes from Memcached resources.
///
/// A boolean takes `--flag` or `--flag=false`. An address is `HOST:PORT`, `:PORT` for every
/// interface, or `0` for none.
#[derive(Debug, Parser)]
#[command(version, args_override_self = true)]
#[command(mut_args = go_boolean)]
pub(crate) struct Flags {
    /// The kubeconfig to use [default: $KUBECONFIG, the pod's account, then ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,

    /// Comma-separated namespaces to reconcile [default: all]
    #[arg(long, value_name = "NAMESPACES", value_parser = namespaces)]
    watch_namespaces: Option<Namespaces>,

    /// Rule severities and guardrails, in YAML or JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) settings: Option<PathBuf>,

    /// The longest wait before a failed controller is started again, from 1s to 5m
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = backoff)]
    pub(crate) max_retry_backoff: Duration,

    /// Reconcile only while holding the Lease, so that several replicas can run
    #[arg(long, default_value = "false")]
    pub(crate) leader_elect: bool,

    /// The Lease's namespace [default: the pod's, or the kubeconfig context's]
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    pub(crate) leader_election_namespace: Option<String>,

    /// Where to serve /healthz, /readyz and /operator
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    pub(crate) health_probe_bind_address: Address,

    /// Where to serve /metrics
    #[arg(long, value_name = "ADDRESS", default_value = "0")]
    pub(crate) metrics_bind_address: Address,

    /// Serve metrics over HTTPS, to callers whom Kubernetes allows to get /metrics
    #[arg(long, default_value = "true")]
    pub(crate) metrics_secure: bool,

    /// The folder with the metrics server's tls.crt and tls.key [default: a self-signed pair]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) metrics_cert_path: Option<PathBuf>,

    /// Serve the admission webhooks and the Gatekeeper provider
    #[arg(long, default_value = "true")]
    pub(crate) enable_webhooks: bool,

    /// Where to serve the webhooks
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    pub(crate) webhook_bind_address: Address,

    /// The folder with the webhooks' tls.crt and tls.key
    /// [default: k8s-webhook-server/serving-certs in the temporary directory]
    #[arg(long, value_name = "FOLDER")]
    webhook_cert_path: Option<PathBuf>,

    /// Offer HTTP/2 on the webhook and metrics servers
    #[arg(long, default_value = "false")]
    pub(crate) enable_http2: bool,

    /// error, warn, info, debug, or a verbosity from 1 up [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    zap_log_level: Option<Level>,

    /// The form of the log's lines [default: json]
    #[arg(long, value_name = "ENCODER", ignore_case = true)]
    zap_encoder: Option<Encoder>,

    /// Default to the console encoder and the debug level
    #[arg(long, default_value = "false")]
    zap_devel: bool,

    // These two have no effect. They are accepted so that an existing Deployment starts.
    #[arg(long, hide = true)]
    zap_stacktrace_level: Option<String>,
    #[arg(long, hide = true)]
    zap_time_encoding: Option<String>,
}

/// An alias, since clap takes a plain `Vec` for a flag that repeats.
type Namespaces = Vec<String>;

impl Flags {
    pub(crate) fn from_command_line() -> Self {
        Self::parse_from(env::args_os().map(double_dash))
    }

    /// Sorted and distinct. Empty means all.
    pub(crate) fn namespaces(&self) -> &[String] {
        self.watch_namespaces.as_deref().unwrap_or_default()
    }

    pub(crate) fn webhook_cert_path(&self) -> PathBuf {
        let default = || env::temp_dir().join("k8s-webhook-server/serving-certs");
        self.webhook_cert_path.clone().unwrap_or_else(default)
    }

    pub(crate) fn log_level(&self) -> Level {
        let default = if self.zap_devel {
            Level::DEBUG
        } else {
            Level::INFO
        };
        self.zap_log_level.unwrap_or(default)
    }

    pub(crate) fn log_encoder(&self) -> Encoder {
        let default = if self.zap_devel {
            Encoder::Console
        } else {
            Encoder::Json
        };
        self.zap_encoder.unwrap_or(default)
    }
}

/// Go reads `-flag` as `--flag`.
fn double_dash(argument: OsString) -> OsString {
    match argument.as_encoded_bytes() {
        [b'-', b'a'..=b'z', b'a'..=b'z', ..] => [OsString::from("-"), argument].join("".as_ref()),
        _ => argument,
    }
}

/// Lets a switch take a value after `=`, spelled as Go's `strconv.ParseBool` reads it.
fn go_boolean(argument: clap::Arg) -> clap::Arg {
    if !matches!(argument.get_action(), ArgAction::SetTrue) {
        return argument;
    }
    argument
        .action(ArgAction::Set)
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_parser(|text: &str| match text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
            _ => Err("expected true or false"),
        })
}

fn namespaces(text: &str) -> Result<Namespaces, String> {
    let names = text
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let mut names = names.map(namespace).collect::<Result<Vec<_>, _>>()?;
    names.sort();
    names.dedup();
    Ok(names)
}

fn namespace(name: &str) -> Result<String, String> {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    if (1..=63).contains(&name.len()) && name.bytes().all(allowed) && name.trim_matches('-') == name
    {
        Ok(name.to_owned())
    } else {
        Err(format!("{name:?} is not the name of a namespace"))
    }
}

fn backoff(text: &str) -> Result<Duration, &'static str> {
    let allowed = Duration::from_secs(1)..=Duration::from_secs(300);
    text.parse::<kube::core::Duration>()
        .ok()
        .filter(|duration| !duration.is_negative())
        .map(Duration::from)
        .filter(|duration| allowed.contains(duration))
        .ok_or("expected a duration from 1s to 5m, such as 30s")
}

fn level(text: &str) -> Result<Level, &'static str> {
    match (text.to_ascii_lowercase().as_str(), text.parse::<u32>()) {
        ("error" | "panic", _) => Ok(Level::ERROR),
        ("warn", _) => Ok(Level::WARN),
        ("info", _) => Ok(Level::INFO),
        ("debug", _) | (_, Ok(1)) => Ok(Level::DEBUG),
        (_, Ok(2..)) => Ok(Level::TRACE),
        _ => Err("expected error, warn, info, debug, or a verbosity from 1 up"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Flags, clap::Error> {
        let arguments = ["operator"].into_iter().chain(line.split_terminator('|'));
        Flags::try_parse_from(arguments.map(OsString::from).map(double_dash))
    }

    #[test]
    fn defaults_are_the_go_operators() {
        let flags = parse("").unwrap();
        assert_eq!(flags.metrics_bind_address, Address::Off);
        assert_eq!(flags.health_probe_bind_address, Address::Everywhere(8081));
        assert_eq!(flags.webhook_bind_address, Address::Everywhere(9443));
        assert!(flags.metrics_secure && flags.enable_webhooks);
        assert!(!flags.leader_elect && !flags.enable_http2);
        assert!(flags.namespaces().is_empty());
        assert_eq!(flags.max_retry_backoff, Duration::from_secs(15));
    }

    #[test]
    fn booleans_are_spelled_as_in_go() {
        for (line, expected) in [
            ("--leader-elect", true),
            ("-leader-elect", true),
            ("--leader-elect=1", true),
            ("--leader-elect=false", false),
            ("-leader-elect=F", false),
            ("--leader-elect|--leader-elect=false", false),
        ] {
            assert_eq!(parse(line).unwrap().leader_elect, expected, "{line}");
        }
    }

    #[test]
    fn namespaces_are_trimmed_sorted_and_distinct() {
        let flags = parse("--watch-namespaces| b, a,,b ").unwrap();
        assert_eq!(flags.namespaces(), ["a", "b"]);
        assert!(
            parse("--watch-namespaces=")
                .unwrap()
                .namespaces()
                .is_empty()
        );
    }

    #[test]
    fn development_mode_only_changes_defaults() {
        for (line, level, encoder) in [
            ("", Level::INFO, Encoder::Json),
            ("--zap-devel", Level::DEBUG, Encoder::Console),
            (
                "--zap-devel|--zap-encoder=json|--zap-log-level=error",
                Level::ERROR,
                Encoder::Json,
            ),
            (
                "--zap-log-level=10|--zap-time-encoding=iso8601",
                Level::TRACE,
                Encoder::Json,
            ),
        ] {
            let flags = parse(line).unwrap();
            assert_eq!(
                (flags.log_level(), flags.log_encoder()),
                (level, encoder),
                "{line}"
            );
        }
    }

    #[test]
    fn a_bad_value_says_what_was_expected() {
        for (line, expected) in [
            ("--leader-elect=yes", "true or false"),
            ("--max-retry-backoff=301s", "from 1s to 5m"),
            ("--max-retry-backoff=0s", "from 1s to 5m"),
            ("--max-retry-backoff=-5s", "from 1s to 5m"),
            ("--max-retry-backoff=15", "from 1s to 5m"),
            (
                "--max-retry-backoff=99999999999999999999999999h",
                "from 1s to 5m",
            ),
            ("--watch-namespaces=a,B/c", r#""B/c" is not the name"#),
            ("--metrics-bind-address=8443", "HOST:PORT"),
            ("--metrics-bind-address=:70000", "HOST:PORT"),
            ("--zap-log-level=loud", "verbosity"),
        ] {
            let error = parse(line).unwrap_err().to_string();
            assert!(error.contains(expected), "{line}: {error}");
        }
    }
}
