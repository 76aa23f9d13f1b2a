//! The ordered key-value store under everything else, and its two implementations.

mod connection;
mod embedded;
pub(crate) mod gateway;
mod hbase;

use std::ops::Range;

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

pub trait Engine: Send + Sync {
    /// Stores rows durably, each one whole. After an error any subset of them may be stored.
    fn put(&self, rows: Vec<Row>) -> Result<()>;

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
