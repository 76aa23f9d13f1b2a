//! The engine that needs no server: one shelf for the blocks of all days, and one for the catalog.
//!
//! A shelf is a log and an index of it, so a write costs one sync however many days it touches.

mod files;
mod format_1;
mod frame;
mod index;
mod ledger;
mod log;
mod mend;
mod shelf;
mod tidy;
mod upgrade;

use std::{
    fs::DirBuilder,
    io,
    ops::Range,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use logvane_model::StoreWarnings;
use parking_lot::Mutex;

use self::{files::Lock, frame::Frame, index::Indexed, log::Log, shelf::Shelf};
use super::{Disk, DiskLimit, Engine, Entry, Row, Space};
use crate::{Result, StoreError, repair::Report};

const BLOCKS: &str = "blocks";
const CATALOG: &str = "catalog";
/// Free space that is left for deleting rows and freeing theirs.
const RESERVE_BYTES: u64 = 64 << 20;
/// A day is dropped this many rows at a time.
const DROP_ROWS: usize = 16_384;

pub struct Embedded {
    folder: PathBuf,
    blocks: Shelf,
    catalog: Shelf,
    limit: Mutex<Option<DiskLimit>>,
    /// Last, so that it is held until the shelves have closed.
    _lock: Lock,
}

impl Embedded {
    /// Where in the data folder its files are.
    pub const SUBFOLDER: &str = "store";

    pub fn exists_in(data_folder: &Path) -> bool {
        data_folder.join(Self::SUBFOLDER).is_dir()
    }

    pub fn open(data_folder: &Path) -> Result<Self> {
        let engine = Self::load(data_folder, None)?;
        if let Some(damage) = engine.damage() {
            tracing::warn!("{damage}, so some records cannot be read; stop Logvane and run `logvane repair`");
        }
        Ok(engine)
    }

    /// With a report, it mends what it would otherwise refuse.
    pub(crate) fn load(data_folder: &Path, mut report: Option<&mut Report>) -> Result<Self> {
        let folder = std::path::absolute(data_folder).unwrap_or(data_folder.into()).join(Self::SUBFOLDER);
        let Some(lock) = prepare(&folder).map_err(|error| {
            StoreError::Misconfigured(format!(
                "cannot open the store in {}: {error}; check the folder, or name another with --data",
                data_folder.display()
            ))
        })?
        else {
            return Err(StoreError::Locked(data_folder.into()));
        };
        let mut open = |name, has_copies| {
            let log = Log { folder: folder.join(name), has_copies };
            match &mut report {
                Some(report) => Shelf::mend(log, report),
                None => Shelf::open(log),
            }
        };
        let (blocks, catalog) = (open(BLOCKS, false)?, open(CATALOG, true)?);
        upgrade::finish(Self { folder, blocks, catalog, limit: Mutex::default(), _lock: lock }, report)
    }

    /// Says that no row leads to a lost body any more, and makes the catalog's copies anew.
    pub(crate) fn end_repair(&self) -> Result<()> {
        let mut ledger = self.blocks.ledger.lock();
        ledger.damaged_days.clear();
        *self.blocks.losses.lock() = Default::default();
        self.blocks.flush(&ledger)?;
        self.catalog.rewrite()
    }

    fn shelf(&self, space: Space) -> &Shelf {
        if space == Space::Catalog { &self.catalog } else { &self.blocks }
    }

    fn entries(&self, space: Space, keys: Range<Vec<u8>>) -> impl DoubleEndedIterator<Item = Result<Entry>> {
        let rows = self.shelf(space).index.range(key_in(space, &keys.start)..key_in(space, &keys.end));
        rows.map(|row| row.map(|Indexed { key, head, .. }| (key[size_of::<u32>()..].to_vec(), head)))
    }

    fn free_bytes(&self) -> Result<u64> {
        let disk = self.blocks.on_disk(rustix::fs::statvfs(&self.folder).map_err(Into::into))?;
        Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// Catalog rows may use half of the reserve, so that sign-ins and removals work on a full disk.
    fn check_room(&self, body_bytes: u64) -> Result<()> {
        let needed = if body_bytes == 0 { RESERVE_BYTES / 2 } else { RESERVE_BYTES + body_bytes };
        if self.free_bytes()? < needed {
            return Err(StoreError::Unavailable(format!(
                "the disk of {} is full, so nothing new is stored; free some space, or set --max-disk or --retention",
                self.folder.display()
            )));
        }
        Ok(())
    }

    fn check_limit(&self) -> Result<()> {
        let Some(limit) = *self.limit.lock() else { return Ok(()) };
        if self.blocks.bytes() + self.catalog.bytes() > limit.bytes
            && self.disk()?.is_some_and(|disk| limit.is_reached(&disk))
        {
            return Err(StoreError::Unavailable(StoreWarnings::AT_MAX_DISK.into()));
        }
        Ok(())
    }

    fn write(&self, space: Space, frames: &[Frame<'_>]) -> Result<()> {
        let shelf = self.shelf(space);
        if space == Space::Catalog {
            shelf.rewrite_if_wasteful()?;
        }
        shelf.write(&mut shelf.ledger.lock(), frames)?;
        shelf.index.settle()
    }

    fn delete_keys(&self, space: Space, keys: &[Vec<u8>]) -> Result<()> {
        self.write(space, &Vec::from_iter(keys.iter().map(|key| Frame::deleting(key))))
    }
}

impl Engine for Embedded {
    fn put(&self, rows: Vec<Row>) -> Result<()> {
        if rows.iter().any(|row| row.body.is_some()) {
            self.check_limit()?;
        }
        self.put_merged(rows)
    }

    fn put_merged(&self, rows: Vec<Row>) -> Result<()> {
        self.check_room(rows.iter().filter_map(|row| row.body.as_ref()).map(|body| body.len() as u64).sum())?;
        let keys = Vec::from_iter(rows.iter().map(|row| key_in(row.space, &row.key)));
        let (mut facts, mut blocks) = (Vec::new(), Vec::new());
        for (row, key) in rows.iter().zip(&keys) {
            let frames = if row.space == Space::Catalog { &mut facts } else { &mut blocks };
            frames.push(Frame { key, head: Some(&row.head), body: row.body.as_deref() });
        }
        let writes = [(Space::Day(0), blocks), (Space::Catalog, facts)];
        writes
            .iter()
            .filter(|(_, frames)| !frames.is_empty())
            .try_for_each(|(space, frames)| self.write(*space, frames))
    }

    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        self.entries(space, keys).collect()
    }

    fn scan_back(&self, space: Space, keys: Range<Vec<u8>>, limit: usize) -> Result<Vec<Entry>> {
        self.entries(space, keys).rev().take(limit).collect()
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.shelf(space).index.get(&key_in(space, key))?.map(|(_, head)| head))
    }

    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        self.shelf(space).bodies(keys.iter().map(|key| key_in(space, key)))
    }

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        self.delete_keys(space, &Vec::from_iter(keys.iter().map(|key| key_in(space, key))))?;
        if space == Space::Catalog { Ok(()) } else { self.blocks.tidy_wasteful() }
    }

    fn drop_day(&self, day: u32, _prefixes: &[Vec<u8>]) -> Result<()> {
        let (mut from, end) = (key_in(Space::Day(day), &[]), key_in(Space::Day(day + 1), &[]));
        loop {
            let rows = self.blocks.index.range(from..end.clone()).take(DROP_ROWS);
            let keys: Vec<_> = rows.map(|row| Ok(row?.key.to_vec())).collect::<Result<_>>()?;
            let Some(last) = keys.last() else { break };
            from = last.clone();
            self.delete_keys(Space::Day(day), &keys)?;
            // Deleting takes room too, which a full disk must get back at once.
            self.blocks.tidy(|segment, is_last| !is_last && segment.waste() == segment.size)?;
        }
        self.blocks.ledger.lock().damaged_days.remove(&day);
        self.blocks.losses.lock().days.remove(&day);
        Ok(())
    }

    fn purge(&self, spaces: &[Space]) -> Result<()> {
        let spaces = std::collections::HashSet::<&Space>::from_iter(spaces);
        self.blocks.tidy(|segment, _| {
            segment.days.iter().any(|(day, share)| share.has_dead && spaces.contains(&Space::Day(*day)))
        })?;
        if spaces.contains(&Space::Catalog) { self.catalog.rewrite() } else { Ok(()) }
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn damage(&self) -> Option<String> {
        self.blocks.damage().or_else(|| self.catalog.damage())
    }

    fn is_damaged(&self, day: u32) -> bool {
        self.blocks.losses.lock().days.contains(&day)
    }

    fn disk(&self) -> Result<Option<Disk>> {
        let bytes = self.blocks.bytes() + self.catalog.bytes();
        let free = self.free_bytes()?.saturating_sub(RESERVE_BYTES);
        let catalog_waste = 2 * self.catalog.ledger.lock().waste();
        let ledger = self.blocks.ledger.lock();
        Ok(Some(Disk { bytes, waste: ledger.waste() + catalog_waste, free, days: ledger.days() }))
    }

    fn limit_disk(&self, limit: DiskLimit) {
        *self.limit.lock() = Some(limit);
    }
}

/// Takes the lock, unless another process has it, and makes what a new store lacks.
fn prepare(folder: &Path) -> io::Result<Option<Lock>> {
    // Logs can hold personal data, so other users of the machine are kept out.
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let Some(lock) = Lock::take(folder)? else { return Ok(None) };
    let blocks = Log { folder: folder.join(BLOCKS), has_copies: false };
    if !folder.join(CATALOG).exists() && blocks.sizes()?.is_empty() {
        if !upgrade::begin(folder)? {
            return Ok(None);
        }
        Shelf::create(&blocks.folder)?;
        Shelf::create(&folder.join(CATALOG))?;
    }
    format_1::turn_away(folder)?;
    Ok(Some(lock))
}

/// A row's key on its shelf.
fn key_in(space: Space, key: &[u8]) -> Vec<u8> {
    let day = match space {
        Space::Catalog => 0,
        Space::Day(day) => day,
    };
    [&day.to_be_bytes(), key].concat()
}
