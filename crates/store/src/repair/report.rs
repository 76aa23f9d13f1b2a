//! What a repair found, and where it keeps what it replaced.

use std::{
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use logvane_model::{SourceId, Time};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    /// An index was missing or damaged, and was made again.
    IndexRebuilt { folder: PathBuf },
    /// A file was missing or damaged. What was lost with it has findings of its own.
    FileReplaced { file: PathBuf },
    /// Nothing says what these bytes held.
    Unreadable { file: PathBuf, bytes: Option<u64> },
    /// Records of one source and day whose bodies are lost.
    Lost { source: SourceId, name: String, records: u64, from: Time, to: Time },
    /// Rows of the catalog that could not be read.
    LostFacts { rows: u64 },
    /// Rows that lead to blocks were missing, and were written again.
    Relisted { rows: u64 },
    /// Where the replaced files or rows are.
    Kept { place: String },
    /// What the store holds now, and how many records are known to be lost.
    Summary { records: u64, lost: u64 },
}

#[derive(Default)]
pub(crate) struct Report {
    findings: Vec<Finding>,
    store: PathBuf,
    /// Made on first use, and laid out as the store is.
    aside: PathBuf,
}

impl Report {
    pub(super) fn keeping(store: PathBuf, aside: PathBuf) -> Self {
        Self { findings: Vec::new(), store, aside }
    }

    pub fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    pub fn move_aside(&mut self, path: &Path) -> io::Result<()> {
        self.place_for(path)?.map_or(Ok(()), |place| fs::rename(path, place))
    }

    pub fn copy_aside(&mut self, path: &Path) -> io::Result<()> {
        self.place_for(path)?.map_or(Ok(()), |place| fs::copy(path, place).map(drop))
    }

    /// `None` if there is nothing to keep, or it is kept already.
    fn place_for(&mut self, path: &Path) -> io::Result<Option<PathBuf>> {
        let place = self.aside.join(path.strip_prefix(&self.store).map_err(io::Error::other)?);
        if !path.exists() || place.exists() {
            return Ok(None);
        }
        fs::DirBuilder::new().recursive(true).mode(0o700).create(place.parent().unwrap_or(&self.aside))?;
        self.add(Finding::Kept { place: self.aside.display().to_string() });
        Ok(Some(place))
    }

    pub(super) fn into_findings(mut self) -> Vec<Finding> {
        let is_last = |finding: &Finding| matches!(finding, Finding::Kept { .. } | Finding::Summary { .. });
        self.findings.sort_by_key(is_last);
        self.findings
    }
}
