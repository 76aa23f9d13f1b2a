//! A cluster's base URL, as users paste it.

use reqwest::Url;

use super::FlinkError;

#[derive(Clone)]
pub(super) struct Address {
    /// With the password and the query, so only for requests.
    secret: Url,
    /// Without them, and without a final slash.
    pub shown: String,
}

impl Address {
    pub fn new(text: &str) -> Result<Self, FlinkError> {
        let text = text.trim();
        let refuse = |problem: &str| FlinkError::BadUrl {
            url: text.rsplit_once('@').map_or(text, |(_, after_password)| after_password).into(),
            problem: problem.into(),
        };
        let whole = if text.contains("://") { text.into() } else { format!("http://{text}") };
        let parsed = Url::parse(&whole);
        let has_torn_password = parsed.as_ref().map_or(text.contains('@'), |url| {
            [Some(url.path()), url.query(), url.fragment()]
                .into_iter()
                .flatten()
                .any(|part| part.contains('@'))
        });
        let hint = if has_torn_password { " (in a password, write / ? # as %2F %3F %23)" } else { "" };
        let mut secret = parsed.map_err(|error| refuse(&format!("{error}{hint}")))?;
        if has_torn_password {
            return Err(refuse(&format!("it has an @ after the host{hint}")));
        }
        if !matches!(secret.scheme(), "http" | "https") {
            return Err(refuse("only http and https work"));
        }
        let path = secret.path().trim_end_matches("/index.html").trim_end_matches('/').to_owned();
        secret.set_path(&path);
        secret.set_fragment(None);
        Ok(Self { shown: format!("{}{path}", secret.origin().ascii_serialization()), secret })
    }

    pub fn is_loopback(&self) -> bool {
        matches!(self.secret.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }

    /// The HTTP client turns the user and password in it into basic authentication.
    pub fn endpoint(&self, segments: &[&str]) -> Result<Url, FlinkError> {
        // These cannot be escaped, and would lead to another endpoint.
        if let Some(segment) = segments.iter().find(|segment| matches!(**segment, "" | "." | "..")) {
            let message = format!("nothing is named `{segment}`");
            return Err(FlinkError::Refused { url: self.shown.clone(), status: 404, message });
        }
        let mut url = self.secret.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Ok(url)
    }

    /// A page of Flink's own UI.
    pub fn page(&self, route: &[&str]) -> String {
        let mut escaped = self.secret.clone();
        if let Ok(mut path) = escaped.path_segments_mut() {
            path.clear().extend(route);
        }
        format!("{}/#{}", self.shown, escaped.path())
    }

    /// Makes a link from the cluster absolute. It goes into a page, so only a web address will do.
    pub fn link(&self, link: &str) -> Option<String> {
        let url = Url::parse(&format!("{}/", self.shown)).ok()?.join(link).ok()?;
        (!link.is_empty() && matches!(url.scheme(), "http" | "https")).then(|| url.into())
    }
}
