//! Reads a URL's query, and refuses a bad one with the API's own error.

use std::fmt::Display;

use logvane_model::{Error, Result};
use serde::de::DeserializeOwned;

use super::Parameter;

#[derive(Default)]
pub struct QueryString(Vec<(String, String)>);

impl QueryString {
    /// Any name but those `known` is refused, since a misspelt filter would otherwise quietly match everything.
    pub fn parse(text: &str, known: &[String]) -> Result<Self> {
        let mut pairs = Vec::new();
        for (name, value) in form_urlencoded::parse(text.as_bytes()).into_owned() {
            if !known.contains(&name) {
                let known = known.join(", ");
                return Err(Error::invalid(format!("`{name}` is not a parameter here; use {known}")));
            }
            // An empty value is one that was left out.
            if !value.is_empty() {
                pairs.push((name, value));
            }
        }
        Ok(Self(pairs))
    }

    pub fn parameter<T: Parameter>(&self, name: &str) -> Result<T> {
        let mut given = self.0.iter().filter(|(given_name, _)| given_name == name);
        let Some((_, text)) = given.next() else {
            return T::when_left_out().ok_or_else(|| bad_parameter(format!("missing field `{name}`")));
        };
        let value: T::Value = text.parse().map_err(|error| bad_parameter(format!("{name}: {error}")))?;
        if given.next().is_some() {
            return Err(bad_parameter(format!("duplicate field `{name}`")));
        }
        Ok(value.into())
    }

    /// A struct whose fields are parameters.
    pub fn group<T: DeserializeOwned>(&self) -> Result<T> {
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(text.as_bytes()));
        serde_path_to_error::deserialize(pairs).map_err(bad_parameter)
    }
}

fn bad_parameter(reason: impl Display) -> Error {
    Error::invalid(format!("bad parameter {reason}"))
}
