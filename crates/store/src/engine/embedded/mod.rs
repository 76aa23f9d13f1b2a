//! The engine that needs no server: keys and heads in fjall, with a keyspace for each day, and bodies
//! in files beside it.
//!
//! fjall's journal keeps its last 64 MB whatever is deleted, and is read at every start. Bodies stay
//! out of it, so that a forgotten line really leaves the disk and a command starts at once.

mod segments;

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use fjall::{Database, Keyspace, KeyspaceCreateOptions, OwnedWriteBatch, PersistMode};
use parking_lot::{Mutex, RwLock};

use self::segments::{Location, Segments};
use super::{Engine, Entry, Row, Space};
use crate::{Result, StoreError, block::append_to};

const MEMTABLE_BYTES: u64 = 8 << 20;
const CACHE_BYTES: u64 = 16 << 20;
/// fjall's lowest setting.
const JOURNAL_BYTES: u64 = 64 << 20;
/// Free space that is left for the index's own upkeep.
const RESERVE_BYTES: u64 = 64 << 20;
/// A file is written anew once deleted bodies are one part in this many of it.
const TOLERATED_WASTE: u64 = 5;
/// So is a day's index, though not for fewer deleted rows than this.
const TOLERATED_TOMBSTONES: usize = 4096;

pub struct Embedded {
    database: Database,
    folder: PathBuf,
    /// Held by whoever changes anything.
    writer: Mutex<HashMap<Space, Deleted>>,
    /// Held for writing while files are removed, so that a reader finds the file that a row names.
    files: RwLock<()>,
}

/// What was deleted from a day and is still on disk.
#[derive(Default)]
struct Deleted {
    body_bytes: u64,
    rows: usize,
}

impl Embedded {
    /// Where in the data folder its files are.
    pub const SUBFOLDER: &str = "store";

    pub fn exists_in(data_folder: &Path) -> bool {
        data_folder.join(Self::SUBFOLDER).is_dir()
    }

    pub fn open(data_folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(data_folder).unwrap_or(data_folder.into()).join(Self::SUBFOLDER);
        let open = || {
            let builder = Database::builder(folder.join("index")).cache_size(CACHE_BYTES);
            builder.max_journaling_size(JOURNAL_BYTES).open()
        };
        // A new journal is a sparse file of 64 MB until it is opened again.
        let opened = if folder.exists() {
            open()
        } else {
            create_private(&folder).and_then(|()| open().map(drop)).and_then(|()| open())
        };
        match opened {
            Ok(database) => Ok(Self { database, folder, writer: Mutex::default(), files: RwLock::default() }),
            Err(fjall::Error::Locked) => Err(StoreError::Locked(data_folder.into())),
            Err(error) => Err(StoreError::Misconfigured(format!(
                "cannot open the store in {}: {}; check the folder, or name another with --data",
                data_folder.display(),
                describe(error)
            ))),
        }
    }

    fn create(&self, space: Space) -> fjall::Result<Keyspace> {
        let options = || KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES);
        self.database.keyspace(&name(space), options)
    }

    fn segments(&self, space: Space) -> Segments {
        Segments(self.folder.join("bodies").join(name(space)))
    }

    fn batch(&self) -> OwnedWriteBatch {
        self.database.batch().durability(Some(PersistMode::SyncData))
    }

    /// Runs `action` on a space, unless nothing was ever written there.
    fn with<T: Default>(&self, space: Space, action: impl FnOnce(Keyspace) -> fjall::Result<T>) -> Result<T> {
        if !self.database.keyspace_exists(&name(space)) {
            return Ok(T::default());
        }
        self.create(space).and_then(action).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: fjall::Error) -> StoreError {
        StoreError::Unavailable(format!("the store in {} failed: {}", self.folder.display(), describe(error)))
    }

    /// After a failed write fjall refuses all others until it is opened again, so none is let fail.
    /// Catalog rows may use half of the reserve, so that sign-ins and removals work on a full disk.
    fn check_room(&self, body_bytes: u64) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.folder)
            .map_err(|error| self.failed(std::io::Error::from(error).into()))?;
        let needed = if body_bytes == 0 { RESERVE_BYTES / 2 } else { RESERVE_BYTES + body_bytes };
        if disk.f_bavail.saturating_mul(disk.f_frsize) < needed {
            return Err(StoreError::Unavailable(format!(
                "the disk of {} is full, so nothing new is stored; free some space, or set --retention",
                self.folder.display()
            )));
        }
        Ok(())
    }

    /// Bodies are durable before the rows that point at them.
    fn write(&self, rows: &[Row], avoid_segment: Option<u32>) -> fjall::Result<()> {
        let mut batch = self.batch();
        for rows in rows.chunk_by(|a, b| a.space == b.space) {
            let (keyspace, segments) = (self.create(rows[0].space)?, self.segments(rows[0].space));
            let bodies: Vec<_> = rows.iter().filter_map(|row| row.body.as_deref()).collect();
            let locations =
                if bodies.is_empty() { Vec::new() } else { segments.append(&bodies, avoid_segment)? };
            let mut locations = locations.into_iter();
            for row in rows {
                let mut value = Vec::new();
                append_to(&mut value, &row.body.as_ref().and_then(|_| locations.next()));
                value.extend(&row.head);
                batch.insert(&keyspace, &row.key, value);
            }
        }
        batch.commit()
    }

    /// Writes anew each file of a day that has deleted bodies: any at all, or else too many.
    fn tidy(&self, space: Space, keyspace: &Keyspace, tolerates_waste: bool) -> fjall::Result<()> {
        let mut live: BTreeMap<u32, Vec<(Location, Row)>> = BTreeMap::new();
        for row in keyspace.iter() {
            let (key, value) = row.into_inner()?;
            if let (Some(location), head) = split(&value) {
                let row = Row { space, key: key.to_vec(), head: head.into(), body: None };
                live.entry(location.segment).or_default().push((location, row));
            }
        }
        let segments = self.segments(space);
        // From the last, so that what is moved goes to a file that has been looked at.
        for (segment, size) in segments.sizes()?.into_iter().rev() {
            let (locations, mut rows): (Vec<_>, Vec<_>) =
                live.remove(&segment).unwrap_or_default().into_iter().unzip();
            let waste = size.saturating_sub(locations.iter().map(|location| u64::from(location.len)).sum());
            if waste > if tolerates_waste { size / TOLERATED_WASTE } else { 0 } {
                let bodies = segments.read(locations.into_iter())?;
                rows.iter_mut().zip(bodies).for_each(|(row, body)| row.body = Some(body));
                self.write(&rows, Some(segment))?;
                let _no_readers = self.files.write();
                segments.remove(segment)?;
            }
        }
        Ok(())
    }
}

impl Engine for Embedded {
    fn put(&self, mut rows: Vec<Row>) -> Result<()> {
        rows.sort_by_key(|row| row.space);
        let _writer = self.writer.lock();
        self.check_room(rows.iter().filter_map(|row| row.body.as_ref()).map(|body| body.len() as u64).sum())?;
        self.write(&rows, None).map_err(|error| self.failed(error))
    }

    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        let _files = self.files.read();
        self.with(space, |keyspace| keyspace.range(keys).map(entry).collect())
    }

    fn scan_back(&self, space: Space, keys: Range<Vec<u8>>, limit: usize) -> Result<Vec<Entry>> {
        let _files = self.files.read();
        self.with(space, |keyspace| keyspace.range(keys).rev().take(limit).map(entry).collect())
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let _files = self.files.read();
        self.with(space, |keyspace| Ok(keyspace.get(key)?.map(|value| split(&value).1.into())))
    }

    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        let _files = self.files.read();
        let mut bodies: Vec<_> = self.with(space, |keyspace| {
            let locations = locate(&keyspace, keys)?;
            let mut bodies = self.segments(space).read(locations.iter().flatten().copied())?.into_iter();
            Ok(locations.iter().map(|location| location.and_then(|_| bodies.next())).collect())
        })?;
        bodies.resize(keys.len(), None);
        Ok(bodies)
    }

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        let mut deleted = self.writer.lock();
        self.with(space, |keyspace| {
            let deleted = deleted.entry(space).or_default();
            deleted.rows += keys.len();
            deleted.body_bytes +=
                locate(&keyspace, &keys)?.iter().flatten().map(|body| u64::from(body.len)).sum::<u64>();
            let mut batch = self.batch();
            keys.into_iter().for_each(|key| batch.remove(&keyspace, key));
            batch.commit()?;
            if deleted.body_bytes > self.segments(space).sizes()?.values().sum::<u64>() / TOLERATED_WASTE {
                deleted.body_bytes = 0;
                self.tidy(space, &keyspace, true)?;
            }
            // Scans step over every deleted row, and fjall compacts only as more is written.
            if deleted.rows > TOLERATED_TOMBSTONES.max(keyspace.approximate_len() / TOLERATED_WASTE as usize)
            {
                deleted.rows = 0;
                keyspace.rotate_memtable_and_wait()?;
                keyspace.major_compact()?;
            }
            Ok(())
        })
    }

    fn drop_day(&self, day: u32, _prefixes: &[Vec<u8>]) -> Result<()> {
        let (_writer, _no_readers, space) = (self.writer.lock(), self.files.write(), Space::Day(day));
        self.with(space, |keyspace| self.database.delete_keyspace(keyspace))?;
        self.segments(space).remove_all().map_err(|error| self.failed(error.into()))
    }

    fn purge(&self, spaces: &[Space]) -> Result<()> {
        let _writer = self.writer.lock();
        spaces.iter().try_for_each(|space| self.with(*space, |keyspace| self.tidy(*space, &keyspace, false)))
    }

    fn is_shared(&self) -> bool {
        false
    }
}

/// Logs can hold personal data, so other users of the machine are kept out.
fn create_private(folder: &Path) -> fjall::Result<()> {
    Ok(std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?)
}

fn name(space: Space) -> String {
    match space {
        Space::Catalog => "catalog".into(),
        Space::Day(day) => format!("day-{day}"),
    }
}

/// A row's value is where its body is, if it has one, and then its head.
fn split(value: &[u8]) -> (Option<Location>, &[u8]) {
    postcard::take_from_bytes(value).unwrap_or_default()
}

fn entry(row: fjall::Guard) -> fjall::Result<Entry> {
    row.into_inner().map(|(key, value)| (key.to_vec(), split(&value).1.into()))
}

fn locate(keyspace: &Keyspace, keys: &[Vec<u8>]) -> fjall::Result<Vec<Option<Location>>> {
    keys.iter().map(|key| Ok(keyspace.get(key)?.and_then(|value| split(&value).0))).collect()
}

fn describe(error: fjall::Error) -> String {
    match error {
        fjall::Error::Io(error) | fjall::Error::Storage(fjall::LsmError::Io(error)) => error.to_string(),
        fjall::Error::Poisoned => "an earlier write failed; check the disk, then restart Logvane".into(),
        other => other.to_string(),
    }
}
