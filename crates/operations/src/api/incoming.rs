//! An HTTP request that a server has received, from which an operation takes its arguments.

use std::collections::HashMap;

use logvane_model::{Error, Result};
use serde::de::DeserializeOwned;

use super::{Parameter, QueryString};

pub struct Incoming<'a> {
    /// What stood for each `{name}` of the route's path.
    pub path: HashMap<String, String>,
    pub query: QueryString,
    pub body: &'a [u8],
}

impl Incoming<'_> {
    pub(crate) fn path(&self, name: &str) -> Result<String> {
        let value = self.path.get(name).cloned();
        value.ok_or_else(|| Error::internal(format!("the route's path has no `{name}`")))
    }

    pub(crate) fn query<T: Parameter>(&self, name: &str) -> Result<T> {
        self.query.parameter(name)
    }

    pub(crate) fn query_group<T: DeserializeOwned>(&self, _name: &str) -> Result<T> {
        self.query.group()
    }

    pub(crate) fn body<T: DeserializeOwned>(&self, _name: &str) -> Result<T> {
        read_json(self.body)
    }
}

/// Reads a body, which may start with a byte order mark.
pub fn read_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(json)
        .map_err(|error| Error::invalid(format!("the body is not the JSON that this route takes: {error}")))
}
