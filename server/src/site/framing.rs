//! Whose pages may hold ours in a frame.

use anyhow::{Context, Result};
use logvane_app::Address;
use reqwest::Url;

const NOBODY: &str = "'none'";

/// The sources of a `frame-ancestors` directive.
#[derive(Clone)]
pub struct Framing(String);

impl Framing {
    pub fn allowing(origins: &[String]) -> Result<Self> {
        let origins: Vec<_> = origins.iter().map(|text| checked(text.trim())).collect::<Result<_>>()?;
        Ok(Self(if origins.is_empty() { NOBODY.into() } else { origins.join(" ") }))
    }

    /// Only the embedded view of a page may be framed.
    pub fn ancestors_of(&self, base: &str, url: &str) -> &str {
        if Address::is_embedded(base, url) { &self.0 } else { NOBODY }
    }
}

fn checked(text: &str) -> Result<String> {
    let is_bare = |url: &Url| {
        let is_plain_host = url
            .host_str()
            .is_some_and(|host| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c)));
        matches!(url.scheme(), "http" | "https")
            && is_plain_host
            && url.as_str() == format!("{}/", url.origin().ascii_serialization())
    };
    let url = Url::parse(text).ok().filter(is_bare);
    url.map(|url| url.origin().ascii_serialization())
        .context("--embed-origin takes a scheme, a host and maybe a port, with no path or wildcard; write one such as https://platform.example.com")
}
