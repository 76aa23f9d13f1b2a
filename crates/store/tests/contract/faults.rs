//! Wraps a real engine, to fail or interleave its calls at a chosen moment.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use logvane_store::{
    Engine, Result, StoreError,
    engine::{Entry, Row, Space},
};
use parking_lot::Mutex;

type Hook = Mutex<Option<Box<dyn FnOnce() + Send>>>;

pub struct Faulty {
    inner: Arc<dyn Engine>,
    /// After this many good writes, one stores only the rows whose bit is set, and fails.
    pub half_write: Mutex<Option<(usize, u64)>>,
    pub before_bodies: Hook,
    pub before_block_write: Hook,
    pub blocks_listed: AtomicUsize,
}

impl Faulty {
    pub fn around(inner: Arc<dyn Engine>) -> Arc<Self> {
        Arc::new(Self {
            inner,
            half_write: Mutex::default(),
            before_bodies: Hook::default(),
            before_block_write: Hook::default(),
            blocks_listed: AtomicUsize::default(),
        })
    }

    fn note_listed(&self, space: Space, entries: &[Entry]) {
        self.blocks_listed
            .fetch_add(if space == Space::Catalog { 0 } else { entries.len() }, Ordering::Relaxed);
    }
}

fn run(hook: &Hook) {
    let action = hook.lock().take();
    action.into_iter().for_each(|action| action());
}

impl Engine for Faulty {
    fn put(&self, rows: Vec<Row>) -> Result<()> {
        if rows.iter().any(|row| row.body.is_some()) {
            run(&self.before_block_write);
        }
        let planned = self.half_write.lock().take();
        let Some((0, bits)) = planned else {
            *self.half_write.lock() = planned.map(|(good, bits)| (good - 1, bits));
            return self.inner.put(rows);
        };
        let stored = rows.into_iter().enumerate().filter(|(index, _)| bits >> (index % 64) & 1 == 1);
        self.inner.put(stored.map(|(_, row)| row).collect())?;
        Err(StoreError::Unavailable("a region server went away".into()))
    }

    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        run(&self.before_bodies);
        self.inner.bodies(space, keys)
    }

    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        self.inner.scan(space, keys).inspect(|entries| self.note_listed(space, entries))
    }

    fn scan_back(&self, space: Space, keys: Range<Vec<u8>>, limit: usize) -> Result<Vec<Entry>> {
        self.inner.scan_back(space, keys, limit).inspect(|entries| self.note_listed(space, entries))
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.inner.head(space, key)
    }

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        self.inner.delete(space, keys)
    }

    fn drop_day(&self, day: u32, prefixes: &[Vec<u8>]) -> Result<()> {
        self.inner.drop_day(day, prefixes)
    }

    fn purge(&self, spaces: &[Space]) -> Result<()> {
        self.inner.purge(spaces)
    }

    fn is_shared(&self) -> bool {
        self.inner.is_shared()
    }
}
