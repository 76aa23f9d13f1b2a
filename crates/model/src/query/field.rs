//! The `name:value` terms.

use super::{Comparison, Expr, Fault, NumberField, Pattern, Regex, TextField};
use crate::Level;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    Level,
    Number(NumberField),
    Text(TextField),
    Exception,
    Has,
    Wording,
    Whole,
}

/// A term's text, as it was written.
pub(super) enum Value {
    Bare(String),
    Quoted(String),
    Regex(Regex),
}

impl Field {
    /// Any other name is plain text, so that a pasted `Foo.java:42` works.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(key) = name.strip_prefix("mdc.").filter(|key| !key.is_empty()) {
            return Some(Self::Text(TextField::Mdc(key.into())));
        }
        Some(match name {
            "level" => Self::Level,
            "subtask" => Self::Number(NumberField::Subtask),
            "attempt" => Self::Number(NumberField::Attempt),
            "logger" => Self::Text(TextField::Logger),
            "thread" => Self::Text(TextField::Thread),
            "process" => Self::Text(TextField::Process),
            "host" => Self::Text(TextField::Host),
            "container" => Self::Text(TextField::Container),
            "stream" => Self::Text(TextField::Stream),
            "exception" => Self::Exception,
            "has" => Self::Has,
            "pattern" => Self::Wording,
            "whole" => Self::Whole,
            _ => return None,
        })
    }

    pub(super) fn with(self, value: Value) -> Result<Expr, Fault> {
        let text = match &value {
            Value::Bare(text) if text.is_empty() => return Err(Fault::MissingValue),
            Value::Bare(text) | Value::Quoted(text) => text.as_str(),
            Value::Regex(_) => "",
        };
        let (comparison, bound) = split_comparison(text);
        match self {
            Self::Level => {
                Level::from_name(bound).map(|level| Expr::Level(comparison, level)).ok_or(Fault::BadLevel)
            }
            Self::Number(field) => {
                bound.parse().map(|number| Expr::Number(field, comparison, number)).or(Err(Fault::BadNumber))
            }
            Self::Has => (text == "stack").then_some(Expr::HasStack).ok_or(Fault::BadHas),
            Self::Wording => Ok(Expr::Wording(text.into())),
            Self::Whole => match value {
                // Here it is a path, such as `/tmp/`.
                Value::Regex(regex) => Ok(Expr::Whole(format!("/{}/", regex.source))),
                _ if text.is_empty() => Err(Fault::MissingValue),
                _ => Ok(Expr::Whole(text.into())),
            },
            Self::Text(field) => Ok(Expr::Field(field, value.into())),
            Self::Exception => Ok(Expr::Exception(value.into())),
        }
    }
}

impl From<Value> for Pattern {
    fn from(value: Value) -> Self {
        match value {
            Value::Bare(text) if text.contains('*') => {
                Self::Wildcard(text.split('*').map(Into::into).collect())
            }
            Value::Bare(text) | Value::Quoted(text) => Self::Plain(text),
            Value::Regex(regex) => Self::Regex(regex),
        }
    }
}

fn split_comparison(text: &str) -> (Comparison, &str) {
    let signs = [
        (">=", Comparison::AtLeast),
        ("<=", Comparison::AtMost),
        (">", Comparison::Above),
        ("<", Comparison::Below),
        ("=", Comparison::Equal),
    ];
    signs
        .into_iter()
        .find_map(|(sign, comparison)| Some((comparison, text.strip_prefix(sign)?)))
        .unwrap_or((Comparison::Equal, text))
}
