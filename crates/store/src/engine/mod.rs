//! The ordered key-value store under everything else, and its two implementations.

mod connection;
mod embedded;
pub(crate) mod gateway;
mod hbase;

use std::{collections::BTreeMap, ops::Range};

pub use connection::GatewayOptions;
pub use embedded::Embedded;
pub use gateway::Gateway;
pub use hbase::Hbase;

use crate::Result;

/// A set of keys that are ordered among themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Catalog,
    /// The blocks of one day. Their keys name the day too, so no two days share one.
    Day(u32),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub space: Space,
    pub key: Vec<u8>,
    /// The small part, which scans return.
    pub head: Vec<u8>,
    /// The large part, which is fetched by key.
    pub body: Option<Vec<u8>>,
}

/// A key and its head.
pub type Entry = (Vec<u8>, Vec<u8>);

/// What an engine takes of this machine's disk.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    pub bytes: u64,
    /// The part of them that deleted rows still take.
    pub waste: u64,
    /// How much more fits.
    pub free: u64,
    /// The bytes of each day's blocks.
    pub days: BTreeMap<u32, u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct DiskLimit {
    pub bytes: u64,
    pub today: u32,
}

impl DiskLimit {
    /// The days that may be dropped to make room, in turn: the past, then what a wrong clock dated ahead.
    /// Tomorrow stays, since a zone or a small drift reaches it.
    pub fn droppable_days(self) -> [Range<u32>; 2] {
        [0..self.today, self.today + 2..u32::MAX]
    }

    /// Whether the store is too large and has no day left to drop.
    pub fn is_reached(self, disk: &Disk) -> bool {
        disk.bytes > self.bytes
            && self.droppable_days().into_iter().all(|days| disk.days.range(days).next().is_none())
    }
}

pub trait Engine: Send + Sync {
    /// Stores rows durably, each one whole. After an error any subset of them may be stored.
    fn put(&self, rows: Vec<Row>) -> Result<()>;

    /// As `put`, for blocks that take the place of others, which no limit on its size should stop.
    fn put_merged(&self, rows: Vec<Row>) -> Result<()> {
        self.put(rows)
    }

    /// Stores a row without a body unless its key has one. Of several processes that try at once, one does.
    fn put_if_absent(&self, row: Row) -> Result<()> {
        if self.head(row.space, &row.key)?.is_none() { self.put(vec![row]) } else { Ok(()) }
    }

    /// The rows of a range in key order. It need not be a snapshot.
    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>>;

    /// The last `limit` rows of a range, the last first. Neither end of the range is itself a key.
    fn scan_back(&self, space: Space, keys: Range<Vec<u8>>, limit: usize) -> Result<Vec<Entry>> {
        Ok(self.scan(space, keys)?.into_iter().rev().take(limit).collect())
    }

    /// One list of rows for each range. The ranges are in order, and equal or apart.
    fn scan_each(&self, space: Space, ranges: &[Range<Vec<u8>>]) -> Result<Vec<Vec<Entry>>> {
        ranges.iter().map(|keys| self.scan(space, keys.clone())).collect()
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>>;

    /// One answer for each key, in their order.
    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>>;

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()>;

    /// Removes a whole day. `prefixes` cover all of its keys, for an engine that keeps days together.
    fn drop_day(&self, day: u32, prefixes: &[Vec<u8>]) -> Result<()>;

    /// Has the bytes of deleted rows taken off the disk.
    fn purge(&self, spaces: &[Space]) -> Result<()>;

    /// Whether other processes can change it while it is open.
    fn is_shared(&self) -> bool;

    /// What it knows to be wrong with its files.
    fn damage(&self) -> Option<String> {
        None
    }

    /// Whether some of a day's heads are known to have lost their bodies.
    fn is_damaged(&self, _day: u32) -> bool {
        false
    }

    /// `None` if its files are elsewhere.
    fn disk(&self) -> Result<Option<Disk>> {
        Ok(None)
    }

    /// Has `put` refuse blocks while the limit is reached.
    fn limit_disk(&self, _limit: DiskLimit) {}
}

/// The keys that start with `prefix`, which is not all `0xff`.
pub fn prefix_range(prefix: &[u8]) -> Range<Vec<u8>> {
    let mut end = prefix.to_vec();
    while end.pop_if(|byte| *byte == u8::MAX).is_some() {}
    if let Some(last) = end.last_mut() {
        *last += 1;
    }
    prefix.to_vec()..end
}
