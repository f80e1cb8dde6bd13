//! Why the operator cannot work, in words that are safe to show.
//!
//! The client library's own messages quote what it failed to parse, which may be a Secret or a
//! kubeconfig. So none of its errors is ever printed: they all pass through here.

use std::{error::Error, io, iter};

use kube::{client::AuthError, core::Status};

/// The reason that `/operator` and the log give.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Failure(String);

impl Failure {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    /// A request to `verb` the `resource` failed.
    pub(crate) fn api(verb: &str, resource: &str, error: &kube::Error) -> Self {
        let cause = match error {
            // What was asked for is beside the point when nothing gets through.
            _ if Unreachable::within(error).is_some() => return Self(describe(error)),
            kube::Error::Api(status) if status.code == 404 && matches!(verb, "list" | "watch") => {
                "missing kind; is its CRD installed?".into()
            }
            _ => describe(error),
        };
        Self(format!("cannot {verb} {resource}: {cause}"))
    }
}

/// The cause of a failed request, for a log, an event or a status.
pub(crate) fn describe(error: &kube::Error) -> String {
    use kube::Error::*;
    if let Some(unreachable) = Unreachable::within(error) {
        return unreachable.to_string();
    }
    if let Some(error) = causes(error).find_map(|cause| cause.downcast_ref()) {
        return describe_credentials(error);
    }
    match error {
        Api(status) => describe_status(status),
        SerdeError(_) | FromUtf8(_) => "the API server's answer could not be read".into(),
        HyperError(_) | ReadEvents(_) | Service(_) => {
            format!(
                "the connection to the API server broke: {}",
                root_cause(error)
            )
        }
        RustlsTls(_) | InferKubeconfig(_) => {
            "the kubeconfig's certificates or key are not usable".into()
        }
        _ => "the request could not be made".into(),
    }
}

fn describe_status(status: &Status) -> String {
    match status.code {
        401 => "unauthorized: the API server rejects the operator's credentials".into(),
        // The library puts a body that is not a Status, such as a proxy's page, in the message.
        code if status.message.is_empty() || status.reason == "Failed to parse error data" => {
            let name = axum::http::StatusCode::from_u16(code)
                .ok()
                .and_then(|code| code.canonical_reason());
            format!(
                "the API server answered {code} {}",
                name.unwrap_or("without a reason")
            )
        }
        _ => status.message.clone(),
    }
}

fn describe_credentials(error: &AuthError) -> String {
    match error {
        AuthError::ReadTokenFile(error, _) => format!("cannot read the token file: {error}"),
        AuthError::AuthExecStart(error) => format!("cannot run the credential plugin: {error}"),
        AuthError::AuthExecRun { out, .. } => {
            format!("the credential plugin failed: {}", out.status)
        }
        _ => "the kubeconfig's credentials are not usable".into(),
    }
}

/// A request that got no answer from the API server.
#[derive(Debug, thiserror::Error)]
#[error("API server at {address}: {cause}")]
pub(crate) struct Unreachable {
    address: String,
    cause: String,
}

impl Unreachable {
    pub(crate) fn new(address: &str, error: &(dyn Error + 'static)) -> Self {
        let kind = causes(error)
            .find_map(|cause| cause.downcast_ref())
            .map(io::Error::kind);
        let cause = match kind {
            // The connector has no type for this case.
            _ if causes(error).any(|cause| cause.to_string().starts_with("dns error")) => {
                format!("DNS failure: {}", root_cause(error))
            }
            Some(io::ErrorKind::ConnectionRefused) => "connection refused".into(),
            Some(io::ErrorKind::TimedOut) => "connection timeout".into(),
            _ => root_cause(error),
        };
        Self {
            address: address.to_owned(),
            cause,
        }
    }

    pub(crate) fn silent(address: &str, waited: std::time::Duration) -> Self {
        Self {
            address: address.to_owned(),
            cause: format!("timeout, no answer within {waited:?}"),
        }
    }

    pub(crate) fn within(error: &kube::Error) -> Option<&Self> {
        causes(error).find_map(|cause| cause.downcast_ref())
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(code: u16, reason: &str, message: &str) -> kube::Error {
        kube::Error::Api(Status::failure(message, reason).with_code(code).boxed())
    }

    fn unanswered(error: io::Error) -> kube::Error {
        kube::Error::Service(Unreachable::new("https://api:6443", &error).into())
    }

    #[test]
    fn each_cause_has_its_words_and_quotes_no_body() {
        let unparsed = serde_json::from_str::<u8>(r#""MARKER""#).unwrap_err();
        for (error, expected) in [
            (
                answer(403, "Forbidden", "pods is forbidden"),
                "cannot list pods: pods is forbidden",
            ),
            (
                answer(404, "NotFound", ""),
                "cannot list pods: missing kind; is its CRD installed?",
            ),
            (
                answer(502, "Failed to parse error data", "<p>Bearer MARKER"),
                "cannot list pods: the API server answered 502 Bad Gateway",
            ),
            (
                kube::Error::SerdeError(unparsed),
                "cannot list pods: the API server's answer could not be read",
            ),
            (
                kube::Error::Auth(AuthError::AuthExec("MARKER".into())),
                "cannot list pods: the kubeconfig's credentials are not usable",
            ),
            (
                unanswered(io::ErrorKind::ConnectionRefused.into()),
                "API server at https://api:6443: connection refused",
            ),
            (
                unanswered(io::ErrorKind::TimedOut.into()),
                "API server at https://api:6443: connection timeout",
            ),
        ] {
            assert_eq!(Failure::api("list", "pods", &error).to_string(), expected);
        }
    }
}
