//! The files that an import's paths stand for.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use logvane_ingest::{LogFile, process_of, walk};
use logvane_store::{SourceKind, engine::Embedded};

const STANDARD_INPUT: &str = "stdin";

pub struct Input {
    /// `None` for standard input.
    path: Option<PathBuf>,
    pub bytes: u64,
    pub is_in_folder: bool,
}

/// The store itself is left out of a folder.
pub fn find(paths: &[PathBuf], store_folder: Option<PathBuf>) -> Result<Vec<Input>> {
    let store_folder = store_folder.and_then(|folder| folder.join(Embedded::SUBFOLDER).canonicalize().ok());
    let mut inputs = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            inputs.push(Input { path: None, bytes: 0, is_in_folder: false });
            continue;
        }
        let metadata = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        if !metadata.is_dir() {
            inputs.push(Input { path: Some(path.clone()), bytes: metadata.len(), is_in_folder: false });
            continue;
        }
        let before = inputs.len();
        for entry in walk(path, usize::MAX, store_folder.as_slice()) {
            let path = entry.with_context(|| format!("cannot list all of {}", path.display()))?.into_path();
            // This follows a link to a file, as Kubernetes makes them.
            if let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
                inputs.push(Input { path: Some(path), bytes: metadata.len(), is_in_folder: true });
            }
        }
        if inputs.len() == before {
            bail!("{} holds no files", path.display());
        }
    }
    Ok(inputs)
}

impl Input {
    pub fn shown(&self) -> String {
        self.path.as_ref().map_or(STANDARD_INPUT.into(), |path| path.display().to_string())
    }

    pub fn open(&self) -> io::Result<LogFile> {
        let (file, path) = match &self.path {
            None => (copy_of(io::stdin().lock())?, PathBuf::from(STANDARD_INPUT)),
            Some(path) => {
                let file = File::open(path)?;
                (if file.metadata()?.is_file() { file } else { copy_of(file)? }, path::absolute(path)?)
            }
        };
        let (name, process) = (path.display().to_string(), process_of(&path));
        Ok(LogFile { file, name, process, kind: SourceKind::File, zone: None })
    }
}

/// Telling what is new takes two readings, and a pipe gives one.
fn copy_of(mut pipe: impl Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    Ok(copy)
}
