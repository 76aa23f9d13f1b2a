//! The one error that crosses from the service to pages, the API and the CLI.

use serde::{Deserialize, Serialize};

use crate::query::QueryError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// What went wrong and what to do about it.
    #[serde(rename = "error")]
    pub message: String,
    /// Where the search is wrong, if that is the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<QueryError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Invalid,
    NotFound,
    Forbidden,
    TooLarge,
    /// The store, Kafka or a cluster cannot be reached; the same call may work later.
    Unavailable,
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), query: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        Self { kind: ErrorKind::Invalid, message: error.to_string(), query: Some(error) }
    }
}
