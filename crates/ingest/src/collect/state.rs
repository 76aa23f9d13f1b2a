//! How far the collector has read each file, kept in one file that is replaced whole.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use logvane_model::Time;
use logvane_store::FileCheckpoint;
use serde::{Deserialize, Serialize};

use super::{
    CollectError, Result,
    finder::{Inode, Stamp},
};

const POSITIONS: &str = "positions.json";
const LOCK: &str = "lock";
/// A file that is out of sight for this long is forgotten.
const KEPT_MILLIS: i64 = 86_400_000;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub checkpoint: FileCheckpoint,
    /// A hint only: inodes are used again.
    pub inode: Inode,
    /// Its path without what rotation adds.
    pub log: String,
    /// Of a gzipped file that was read to its end, which need not be opened again.
    pub finished: Option<Stamp>,
    pub missing_since: Option<Time>,
}

pub struct State {
    pub entries: BTreeMap<u64, Entry>,
    /// When this state was begun, by the file system's clock.
    pub since_nanos: i64,
    /// Locked for as long as this lives.
    folder: Option<(PathBuf, File)>,
    is_saved: bool,
}

impl State {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let since_nanos = Time::now().millis().saturating_mul(1_000_000);
        let empty = Self { entries: BTreeMap::new(), since_nanos, folder: None, is_saved: true };
        let Some(folder) = folder else { return Ok(empty) };
        empty.load(folder).map_err(|cause| CollectError::State { folder: folder.into(), cause })
    }

    fn load(mut self, folder: &Path) -> io::Result<Self> {
        // It can hold a few lines of the logs.
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let lock = File::options().append(true).create(true).open(folder.join(LOCK))?;
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => io::Error::other("another collector is using it"),
            fs::TryLockError::Error(error) => error,
        })?;
        self.since_nanos = Stamp::of(&lock.metadata()?).modified_nanos;
        match fs::read(folder.join(POSITIONS)) {
            Ok(saved) => {
                self.entries = serde_json::from_slice(&saved).map_err(|error| {
                    io::Error::other(format!(
                        "{POSITIONS} is damaged ({error}); remove it to read all files anew"
                    ))
                })?;
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        Ok(Self { folder: Some((folder.into(), lock)), ..self })
    }

    /// Returns its number, which is higher than any other.
    pub fn add(&mut self, entry: Entry) -> u64 {
        let number = self.entries.last_key_value().map_or(0, |(last, _)| last + 1);
        self.entries.insert(number, entry);
        self.is_saved = false;
        number
    }

    pub fn change(&mut self, number: u64, change: impl FnOnce(&mut Entry)) {
        self.entries.get_mut(&number).map(change);
        self.is_saved = false;
    }

    /// Notes which files are in sight, and forgets those that have not been for long.
    pub fn keep(&mut self, is_in_sight: impl Fn(u64, &Entry) -> bool) {
        let now = Time::now();
        self.entries.retain(|number, entry| {
            let missing_since = (!is_in_sight(*number, entry)).then(|| entry.missing_since.unwrap_or(now));
            self.is_saved &= entry.missing_since == missing_since;
            entry.missing_since = missing_since;
            missing_since.is_none_or(|since| since.plus_millis(KEPT_MILLIS) > now)
        });
    }

    pub fn save(&mut self) -> Result<()> {
        if let Some((folder, _)) = self.folder.as_ref().filter(|_| !self.is_saved) {
            self.write(folder).map_err(|cause| CollectError::State { folder: folder.clone(), cause })?;
        }
        self.is_saved = true;
        Ok(())
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let draft = folder.join(POSITIONS).with_extension("tmp");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec(&self.entries)?)?;
        file.sync_all()?;
        fs::rename(draft, folder.join(POSITIONS))?;
        File::open(folder)?.sync_all()
    }
}
