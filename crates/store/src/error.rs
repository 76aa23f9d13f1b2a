use std::{
    io,
    path::{Path, PathBuf},
};

use logvane_model::{Error, ErrorKind, Reason};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another Logvane process has {} open; stop it, or reach it with --server", .0.display())]
    Locked(PathBuf),
    #[error("this store has format {0}, which only a later Logvane reads; upgrade Logvane")]
    NewerFormat(u32),
    /// Settings that trying again cannot mend.
    #[error("{0}")]
    Misconfigured(String),
    /// Trying again is safe: every write is idempotent.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0} is damaged; stop Logvane and run `logvane repair` on this store")]
    Damaged(String),
    #[error("this is not a batch that this Logvane can read: {0}")]
    BadBatch(&'static str),
    #[error("the search was cancelled")]
    Cancelled,
    /// What a Logvane server answered.
    #[error(transparent)]
    Remote(#[from] Error),
}

impl StoreError {
    pub(crate) fn on_disk(folder: &Path, error: &io::Error) -> Self {
        Self::Unavailable(format!("the store in {} failed: {error}", folder.display()))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let kind = match error {
            StoreError::Remote(error) => return error,
            StoreError::Cancelled => return Self::new(ErrorKind::Unavailable, error.to_string()),
            StoreError::BadBatch(_) => return Self::new(ErrorKind::Invalid, error.to_string()),
            StoreError::Locked(_) | StoreError::Unavailable(_) => ErrorKind::Unavailable,
            StoreError::NewerFormat(_) | StoreError::Misconfigured(_) | StoreError::Damaged(_) => {
                ErrorKind::Internal
            }
        };
        Self::new(kind, error.to_string()).because(Reason::StoreFailed).about(&error)
    }
}
