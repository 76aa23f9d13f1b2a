//! A shelf's keys in order, each with its head and its place in the log.
//!
//! It has no journal: what it has not flushed is read from the log again at the next start.

use std::{
    fs, io,
    ops::RangeBounds,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use lsm_tree::{
    AbstractTree, AnyTree, Cache, Config, DescriptorTable, Guard, SeqNo, SequenceNumberCounter, Slice,
    compaction::Leveled,
};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

use super::{frame::Location, ledger::Ledger};
use crate::{Result, StoreError, block::append_to};

const MEMTABLE_BYTES: u64 = 4 << 20;
const CACHE_BYTES: u64 = 8 << 20;
const OPEN_TABLES: usize = 64;
/// Small, so that no single compaction holds up a writer for long.
const TABLE_BYTES: u64 = 8 << 20;
/// Scans step over every deleted row, so all is compacted once they are one part in this many.
const TOLERATED_SHARE: u64 = 5;
/// Though not for fewer than this.
const TOLERATED_DELETIONS: u64 = 4096;
/// Sorts after every row. Being in the tree, the ledger is flushed in one step with the rows.
const LEDGER_KEY: &[u8] = &[0xff; 5];
/// Nothing reads a snapshot, so reads take the newest version and compactions keep no other.
const NEWEST: SeqNo = SeqNo::MAX;

pub struct Index {
    tree: AnyTree,
    folder: PathBuf,
    sequence: SequenceNumberCounter,
    unflushed_deletions: AtomicU64,
    has_new_table: AtomicBool,
    is_damaged: AtomicBool,
    compacting: Mutex<()>,
}

pub struct Indexed {
    pub key: Slice,
    pub location: Location,
    pub head: Vec<u8>,
}

impl Index {
    pub fn create(folder: &Path) -> Result<Self> {
        let index = Self::load(folder)?;
        index.flush(&Ledger::default())?;
        Ok(index)
    }

    pub fn open(folder: &Path) -> Result<(Self, Ledger)> {
        check_manifest(folder).map_err(|error| failure(folder, error.into()))?;
        // The library asserts on some bytes that no checksum covers.
        let index = catch_unwind(AssertUnwindSafe(|| Self::load(folder))).map_err(|_| damaged(folder))??;
        let stored = index.checked(index.tree.get(LEDGER_KEY, NEWEST))?;
        let ledger = stored.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        Ok((index, ledger.ok_or_else(|| damaged(folder))?))
    }

    fn load(folder: &Path) -> Result<Self> {
        let sequence = SequenceNumberCounter::default();
        let tree = Config::new(folder, sequence.clone(), SequenceNumberCounter::default())
            .use_cache(Arc::new(Cache::with_capacity_bytes(CACHE_BYTES)))
            .use_descriptor_table(Some(Arc::new(DescriptorTable::new(OPEN_TABLES))))
            .open()
            .map_err(|error| failure(folder, error))?;
        sequence.fetch_max(tree.get_highest_seqno().map_or(0, |highest| highest + 1));
        Ok(Self {
            tree,
            folder: folder.into(),
            sequence,
            unflushed_deletions: 0.into(),
            has_new_table: false.into(),
            is_damaged: false.into(),
            compacting: Mutex::default(),
        })
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<(Location, Vec<u8>)>> {
        self.checked(self.tree.get(key, NEWEST))?.map(|value| self.split(&value)).transpose()
    }

    pub fn range(&self, keys: impl RangeBounds<Vec<u8>>) -> impl DoubleEndedIterator<Item = Result<Indexed>> {
        self.tree.range(keys, NEWEST, None).filter_map(|row| match self.checked(row.into_inner()) {
            Ok((key, _)) if *key == *LEDGER_KEY => None,
            Ok((key, value)) => {
                Some(self.split(&value).map(|(location, head)| Indexed { key, location, head }))
            }
            Err(error) => Some(Err(error)),
        })
    }

    /// Reads all of it, filters included.
    pub fn is_whole(&self) -> bool {
        let is_found = |row: Result<Indexed>| row.is_ok_and(|row| matches!(self.get(&row.key), Ok(Some(_))));
        catch_unwind(AssertUnwindSafe(|| self.range(..).all(is_found))).unwrap_or(false)
    }

    pub fn insert(&self, key: &[u8], location: Location, head: &[u8]) {
        let mut value = Vec::with_capacity(head.len() + 24);
        append_to(&mut value, &location);
        value.extend(head);
        self.tree.insert(key, value, self.sequence.next());
    }

    pub fn remove(&self, key: &[u8]) {
        self.tree.remove(key, self.sequence.next());
        self.unflushed_deletions.fetch_add(1, Relaxed);
    }

    pub fn wants_flush(&self) -> bool {
        self.tree.active_memtable().size() > MEMTABLE_BYTES
            || self.is_cluttered(self.unflushed_deletions.load(Relaxed))
    }

    /// Makes the rows durable, with the ledger that says how much of the log they answer for.
    pub fn flush(&self, ledger: &Ledger) -> Result<()> {
        let mut value = Vec::new();
        append_to(&mut value, ledger);
        self.tree.insert(LEDGER_KEY, value, self.sequence.next());
        self.checked(self.tree.flush_active_memtable(NEWEST))?;
        self.unflushed_deletions.store(0, Relaxed);
        self.has_new_table.store(true, Relaxed);
        Ok(())
    }

    /// Does the compaction that is due, unless another thread is at it. Writers need not wait for it.
    pub fn settle(&self) -> Result<()> {
        let Some(_compacting) = self.compacting.try_lock() else { return Ok(()) };
        if !self.has_new_table.swap(false, Relaxed) {
            return Ok(());
        }
        if self.is_cluttered(self.tree.tombstone_count()) {
            return self.checked(self.tree.major_compact(TABLE_BYTES, NEWEST));
        }
        // Each call does one step, and a step can make another due.
        let strategy = Arc::new(Leveled::default().with_table_target_size(TABLE_BYTES));
        (0..3).try_for_each(|_| self.checked(self.tree.compact(strategy.clone(), NEWEST)))
    }

    /// Takes deleted and overwritten rows out of its files.
    pub fn compact_all(&self) -> Result<()> {
        let _compacting = self.compacting.lock();
        self.checked(self.tree.major_compact(TABLE_BYTES, NEWEST))
    }

    pub fn bytes(&self) -> u64 {
        self.tree.disk_space()
    }

    /// Names it, once a read has met damage.
    pub fn damage(&self) -> Option<String> {
        self.is_damaged.load(Relaxed).then(|| format!("{} is damaged", self.folder.display()))
    }

    fn is_cluttered(&self, deletions: u64) -> bool {
        deletions > TOLERATED_DELETIONS && deletions > self.tree.approximate_len() as u64 / TOLERATED_SHARE
    }

    fn split(&self, value: &[u8]) -> Result<(Location, Vec<u8>)> {
        let (location, head) = postcard::take_from_bytes(value).map_err(|_| damaged(&self.folder))?;
        Ok((location, head.into()))
    }

    fn checked<T>(&self, result: lsm_tree::Result<T>) -> Result<T> {
        let result = result.map_err(|error| failure(&self.folder, error));
        if matches!(result, Err(StoreError::Damaged(_))) {
            self.is_damaged.store(true, Relaxed);
        }
        result
    }
}

/// The library stores this checksum but never looks at it, and takes a missing manifest for a new tree.
fn check_manifest(folder: &Path) -> io::Result<()> {
    let current = fs::read(folder.join("current"))?;
    let (number, checksum) = current.split_first_chunk().ok_or(io::ErrorKind::InvalidData)?;
    let manifest = fs::read(folder.join(format!("v{}", u64::from_le_bytes(*number))))?;
    match checksum.starts_with(&xxh3_128(&manifest).to_le_bytes()) {
        true => Ok(()),
        false => Err(io::ErrorKind::InvalidData.into()),
    }
}

/// An error of the system, such as too many open files, passes. Any other comes from the bytes.
fn failure(folder: &Path, error: lsm_tree::Error) -> StoreError {
    use io::ErrorKind::{InvalidInput, NotFound};
    match error {
        lsm_tree::Error::Io(error)
            if error.raw_os_error().is_some() && !matches!(error.kind(), NotFound | InvalidInput) =>
        {
            StoreError::on_disk(folder, &error)
        }
        _ => damaged(folder),
    }
}

fn damaged(folder: &Path) -> StoreError {
    StoreError::Damaged(format!("the index in {}", folder.display()))
}
