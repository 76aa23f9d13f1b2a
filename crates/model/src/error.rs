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
    /// The cause, for those who put it in their own words, as pages do in the reader's language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// What the reason is about, such as the name that was not found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Box<str>>,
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

/// The causes that a page can meet in ordinary use. Each has its words in `app/src/text/errors.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoSuchInstance,
    /// A job id stands for several. The subject lists their ids.
    SeveralInstances,
    NoSuchNode,
    SeveralNodes,
    NoSuchPipeline,
    NoSuchCluster,
    NoSuchFile,
    /// The cluster is a History Server.
    NoProcesses,
    BadTime,
    BackwardsTimes,
    BadLevel,
    /// The subject is the greatest length that a list can have.
    ListTooLong,
    /// The subject is the role that would do.
    NeedsRole,
    /// The subject is the number of the last one.
    NoSuchSubtask,
    /// A logger was given without its package. The subject is a full name.
    ShortLogger,
    JobEnded,
    /// A switch cannot tell the jar what it is for.
    NoFlinkIds,
    SessionEnded,
    Busy,
    Stopping,
    /// Logvane's own server does not answer a page.
    NoAnswer,
    /// The subject is what the attempt to reach it gave.
    FlinkFailed,
    /// The subject is what the attempt to reach it gave.
    StoreFailed,
    /// A fault in Logvane, which its log describes.
    OwnFault,
    /// One that a later Logvane added.
    #[serde(other)]
    Other,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), query: None, reason: None, subject: None }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn about(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string().into()), ..self }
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
        let plain = Self::invalid(error.to_string());
        Self { query: Some(error), ..plain }
    }
}
