//! What can go wrong with a cluster, and what to do about it.

use reqwest::StatusCode;
use serde::Deserialize;

/// No message holds the URL's user name or password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlinkError {
    #[error("`{url}` is not the URL of a Flink cluster: {problem}; write one such as http://localhost:8081")]
    BadUrl { url: String, problem: String },
    #[error("a cluster's token must be one line of plain text")]
    BadToken,
    #[error(
        "a cluster's CA holds no certificate; give PEM text, which starts with -----BEGIN CERTIFICATE-----"
    )]
    BadAuthority,
    #[error(
        "cannot trust {url} ({cause}); if a private authority signed its certificate, give that with --flink-ca"
    )]
    Untrusted { url: String, cause: String },
    #[error(
        "cannot reach Flink at {url} ({cause}); check that the cluster runs and that this is its REST address"
    )]
    Unreachable { url: String, cause: String },
    #[error("Flink at {url} timed out; check the JobManager's load, and any firewall or proxy in between")]
    TimedOut { url: String },
    #[error(
        "a web page came back from {url} instead of Flink's JSON; check that this is Flink's REST address \
         and needs no sign-in. Behind YARN's proxy, check that the application still runs, or add \
         ?proxyapproved=true to the URL"
    )]
    WebPage { url: String },
    #[error(
        "{url} refused access (HTTP {status}); give the user and password as http://user:password@host, or a token with --flink-token"
    )]
    Denied { url: String, status: u16 },
    #[error(
        "Flink at {url} has no leader at the moment (HTTP 503); wait for a JobManager to start or take over"
    )]
    NoLeader { url: String },
    #[error("Flink at {url} answered HTTP {status}: {message}")]
    Refused { url: String, status: u16, message: String },
    #[error(
        "the reply from {url} is not one of Flink's ({problem}); check that this is Flink's REST address"
    )]
    Unreadable { url: String, problem: String },
}

/// Flink's first line can hold a whole SQL statement.
const MESSAGE_CHARS: usize = 400;

#[derive(Deserialize)]
struct Errors {
    errors: Vec<String>,
}

impl FlinkError {
    /// The cluster answered, and has no such job, TaskManager, file or endpoint.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }

    pub(super) fn from_transport(url: &str, error: reqwest::Error) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self::TimedOut { url: url.into() };
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let (url, cause) = (url.into(), causes.last().map(ToString::to_string).unwrap_or_default());
        if cause.contains("invalid peer certificate") {
            Self::Untrusted { url, cause }
        } else {
            Self::Unreachable { url, cause }
        }
    }

    pub(super) fn from_reply(url: &str, status: StatusCode, body: &[u8]) -> Self {
        let url = url.into();
        let message = serde_json::from_slice(body).ok().and_then(|reply: Errors| first_line(&reply.errors));
        match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Self::Denied { url, status: status.as_u16() },
            _ if is_web_page(body) && !status.is_server_error() => Self::WebPage { url },
            StatusCode::SERVICE_UNAVAILABLE => Self::NoLeader { url },
            _ => {
                let no_reason = || "no reason was given; check the URL and any proxy in between".into();
                Self::Refused { url, status: status.as_u16(), message: message.unwrap_or_else(no_reason) }
            }
        }
    }
}

pub(super) fn is_web_page(body: &[u8]) -> bool {
    body.trim_ascii_start().starts_with(b"<")
}

/// The first line that says something. Flink wraps an unhandled exception in two that do not.
fn first_line(errors: &[String]) -> Option<String> {
    let filler = ["", "Internal server error.", "<Exception on server side:"];
    let mut lines = errors.iter().flat_map(|error| error.lines());
    let line = lines.clone().find(|line| !filler.contains(&line.trim())).or(lines.next())?;
    Some(line.chars().take(MESSAGE_CHARS).collect())
}
