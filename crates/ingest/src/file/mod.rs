//! Log files into records, for `import` and the collector alike. A file is known by its content, so reading it again adds only what is
//! new, also after it was renamed or gzipped.

pub(crate) mod bytes;
pub(crate) mod copies;
pub(crate) mod identity;
mod import;
pub(crate) mod labels;
mod lane;
pub(crate) mod name;
pub(crate) mod outlet;
pub(crate) mod reader;
mod tree;
mod wrapped;

use std::io;

use logvane_parse::{Settings, SettingsError};
use logvane_store::{SourceKind, StoreError};

pub use self::{import::Import, name::process_of, tree::walk};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not UTF-8 text; if it is UTF-16 with no byte-order mark, pass --encoding utf-16le")]
    NotText,
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The options that the user gave. Those left out keep the value that a file was first read with.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub layout: Option<String>,
    pub timezone: Option<String>,
    pub encoding: Option<String>,
    pub line_start: Option<String>,
}

impl ReadOptions {
    pub fn settings(&self) -> Result<Settings, SettingsError> {
        Settings::new(self.layout.clone(), self.timezone.as_deref(), self.encoding.as_deref())?
            .with_line_start(self.line_start.clone())
    }

    fn over(&self, pinned: &Settings) -> Result<Settings, SettingsError> {
        let encoding = self.encoding.as_deref().or(pinned.encoding.as_deref());
        let timezone = self.timezone.as_deref().unwrap_or(&pinned.timezone);
        Settings::new(self.layout.clone().or(pinned.layout.clone()), Some(timezone), encoding)?
            .with_line_start(self.line_start.clone().or(pinned.line_start.clone()))
    }
}

pub struct LogFile {
    /// Plain or gzipped. It is read more than once, so a pipe must be copied to a file first.
    pub file: std::fs::File,
    /// Where it came from, for people.
    pub name: String,
    pub process: String,
    pub kind: SourceKind,
    /// The zone of the machine that wrote it, where known. `--timezone` wins over it.
    pub zone: Option<String>,
}
