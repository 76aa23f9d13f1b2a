//! The engine that needs no server: fjall, with a keyspace for each day so that one can be dropped.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use fjall::{Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use parking_lot::RwLock;

use super::{Engine, Entry, Row, Space, tagged};
use crate::{Result, StoreError};

// Heads lie together, apart from bodies, so that a scan reads few disk blocks.
const HEAD: u8 = b'h';
const BODY: u8 = b'b';

const MEMTABLE_BYTES: u64 = 16 << 20;
const CACHE_BYTES: u64 = 32 << 20;
/// fjall's lowest setting. Journals are read at every start.
const JOURNAL_BYTES: u64 = 64 << 20;

pub struct Embedded {
    database: Database,
    path: PathBuf,
    /// Held for writing while a day is dropped, so that no write lands in a keyspace on its way out.
    days: RwLock<()>,
}

impl Embedded {
    /// Where in the data folder its files are.
    pub const SUBFOLDER: &str = "store";

    pub fn exists_in(folder: &Path) -> bool {
        folder.join(Self::SUBFOLDER).is_dir()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let opened = Database::builder(folder.join(Self::SUBFOLDER))
            .cache_size(CACHE_BYTES)
            .max_journaling_size(JOURNAL_BYTES)
            .open();
        match opened {
            Ok(database) => Ok(Self { database, path: folder.into(), days: RwLock::default() }),
            Err(fjall::Error::Locked) => Err(StoreError::Locked(folder.into())),
            Err(error) => Err(StoreError::Misconfigured(format!(
                "cannot open the store in {}: {}; check the folder, or name another with --data",
                folder.display(),
                describe(error)
            ))),
        }
    }

    fn create(&self, space: Space) -> fjall::Result<Keyspace> {
        let options = || KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES);
        self.database.keyspace(&name(space), options)
    }

    /// Runs `action` on a space, unless nothing was ever written there.
    fn with<T: Default>(&self, space: Space, action: impl FnOnce(Keyspace) -> fjall::Result<T>) -> Result<T> {
        let _days = self.days.read();
        if !self.database.keyspace_exists(&name(space)) {
            return Ok(T::default());
        }
        self.create(space).and_then(action).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: fjall::Error) -> StoreError {
        StoreError::Unavailable(format!("the store in {} failed: {}", self.path.display(), describe(error)))
    }
}

impl Engine for Embedded {
    fn put(&self, rows: Vec<Row>) -> Result<()> {
        let _days = self.days.read();
        let mut batch = self.database.batch().durability(Some(PersistMode::SyncData));
        for row in rows {
            let keyspace = self.create(row.space).map_err(|error| self.failed(error))?;
            batch.insert(&keyspace, tagged(HEAD, &row.key), row.head);
            if let Some(body) = row.body {
                batch.insert(&keyspace, tagged(BODY, &row.key), body);
            }
        }
        batch.commit().map_err(|error| self.failed(error))
    }

    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        self.with(space, |keyspace| {
            let rows = keyspace.range(tagged(HEAD, &keys.start)..tagged(HEAD, &keys.end));
            rows.map(|row| row.into_inner().map(|(key, head)| (key[1..].to_vec(), head.to_vec()))).collect()
        })
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.with(space, |keyspace| Ok(keyspace.get(tagged(HEAD, key))?.map(|head| head.to_vec())))
    }

    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        let mut bodies: Vec<_> = self.with(space, |keyspace| {
            keys.iter().map(|key| Ok(keyspace.get(tagged(BODY, key))?.map(|body| body.to_vec()))).collect()
        })?;
        bodies.resize(keys.len(), None);
        Ok(bodies)
    }

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        self.with(space, |keyspace| {
            let mut batch = self.database.batch().durability(Some(PersistMode::SyncData));
            for key in keys {
                batch.remove(&keyspace, tagged(HEAD, &key));
                batch.remove(&keyspace, tagged(BODY, &key));
            }
            batch.commit()
        })
    }

    fn drop_day(&self, day: u32, _prefixes: &[Vec<u8>]) -> Result<()> {
        let _days = self.days.write();
        let space = Space::Day(day);
        if !self.database.keyspace_exists(&name(space)) {
            return Ok(());
        }
        let dropped = self.create(space).and_then(|keyspace| self.database.delete_keyspace(keyspace));
        dropped.map_err(|error| self.failed(error))
    }

    fn purge(&self, spaces: &[Space]) -> Result<()> {
        spaces.iter().try_for_each(|space| {
            self.with(*space, |keyspace| {
                keyspace.rotate_memtable_and_wait()?;
                keyspace.major_compact()
            })
        })
    }

    fn is_shared(&self) -> bool {
        false
    }
}

fn name(space: Space) -> String {
    match space {
        Space::Catalog => "catalog".into(),
        Space::Day(day) => format!("day-{day}"),
    }
}

fn describe(error: fjall::Error) -> String {
    match error {
        fjall::Error::Io(error) | fjall::Error::Storage(fjall::LsmError::Io(error)) => error.to_string(),
        fjall::Error::Poisoned => "an earlier write failed; check the disk, then restart Logvane".into(),
        other => other.to_string(),
    }
}
