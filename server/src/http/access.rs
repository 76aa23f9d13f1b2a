//! Who may come in without a token, and who may frame a page.

use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use axum::http::{HeaderMap, HeaderName};
use ipnet::IpNet;
use logvane_model::Role;
use logvane_service::Caller;

use crate::{cli::AccessOptions, site::Framing};

pub struct Access {
    pub needs_token: bool,
    pub framing: Framing,
    proxies: Vec<IpNet>,
    user_header: HeaderName,
    operators: Vec<String>,
}

impl Access {
    pub fn new(options: &AccessOptions, listening_on: IpAddr) -> Result<Self> {
        let mut proxies = Vec::new();
        for text in &options.trusted_proxy {
            let network = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            let Ok(network) = network else {
                bail!("--trusted-proxy `{text}` is not an address; write one such as 10.0.0.7 or 10.0.0.0/8");
            };
            proxies.push(network);
        }
        if proxies.is_empty() && !options.proxy_operator.is_empty() {
            bail!("--proxy-operator names users of a proxy; add --trusted-proxy ADDRESS");
        }
        Ok(Self {
            needs_token: options.require_token || !proxies.is_empty() || !listening_on.is_loopback(),
            framing: Framing::allowing(&options.embed_origin)?,
            proxies,
            user_header: options.proxy_header.parse().context("--proxy-header is not a header's name")?,
            operators: options.proxy_operator.clone(),
        })
    }

    /// The user whom a trusted proxy names. From anyone else the header means nothing.
    pub fn vouched_for(&self, peer: IpAddr, headers: &HeaderMap) -> Option<Caller> {
        if !self.proxies.iter().any(|network| network.contains(&peer.to_canonical())) {
            return None;
        }
        // A proxy that adds to the client's header puts its own last.
        let last = headers.get_all(&self.user_header).iter().next_back()?;
        let name = str::from_utf8(last.as_bytes()).ok()?.trim();
        let is_operator = self.operators.iter().any(|operator| operator == "*" || operator == name);
        (!name.is_empty())
            .then(|| Caller::named(name, if is_operator { Role::Operator } else { Role::Viewer }))
    }
}
