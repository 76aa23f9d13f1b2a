//! An HTTP request that a client is about to send, into which an operation puts its arguments.

use std::fmt::Display;

use logvane_model::{Error, Result};
use serde::Serialize;

use super::Parameter;

pub struct Outgoing {
    /// The segments after `/api/v1`, not yet escaped.
    pub path: Vec<String>,
    /// Not yet escaped.
    pub query: Vec<(String, String)>,
    pub json_body: Option<String>,
    /// The segments as they were declared. A value that looks like `{name}` must not be taken for one.
    declared_path: Vec<&'static str>,
}

impl Outgoing {
    pub(crate) fn to(path: &'static str) -> Self {
        let declared_path: Vec<_> = path.trim_start_matches('/').split('/').collect();
        let path = declared_path.iter().map(|segment| segment.to_string()).collect();
        Self { path, query: Vec::new(), json_body: None, declared_path }
    }

    pub(crate) fn path(mut self, name: &str, value: &str) -> Result<Self> {
        let placeholder = format!("{{{name}}}");
        let Some(at) = self.declared_path.iter().position(|segment| *segment == placeholder) else {
            return Err(Error::internal(format!("the route's path has no `{name}`")));
        };
        self.path[at] = value.into();
        Ok(self)
    }

    pub(crate) fn query(mut self, name: &str, parameter: &impl Parameter) -> Result<Self> {
        if let Some(value) = parameter.value() {
            self.query.push((name.into(), value.to_string()));
        }
        Ok(self)
    }

    pub(crate) fn query_group(mut self, name: &str, group: &impl Serialize) -> Result<Self> {
        let text = serde_urlencoded::to_string(group).map_err(|error| cannot_write(name, error))?;
        self.query.extend(form_urlencoded::parse(text.as_bytes()).into_owned());
        Ok(self)
    }

    pub(crate) fn body(mut self, name: &str, value: &impl Serialize) -> Result<Self> {
        self.json_body = Some(serde_json::to_string(value).map_err(|error| cannot_write(name, error))?);
        Ok(self)
    }
}

fn cannot_write(name: &str, error: impl Display) -> Error {
    Error::internal(format!("cannot put `{name}` in a request: {error}"))
}
