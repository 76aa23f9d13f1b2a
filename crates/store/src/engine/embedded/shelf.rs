//! A log of rows and its index. The log is the truth, and the index can be made again from it.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::Path,
};

use parking_lot::{Mutex, RwLock};

use super::{
    files::create_whole,
    frame::{Frame, Location, Scan},
    index::Index,
    ledger::Ledger,
    log::{Log, Position},
};
use crate::{Result, StoreError};

/// Freeing space copies about this much at a time, and a start after a kill reads at most this again.
const SEGMENT_BYTES: u64 = 32 << 20;
pub const INDEX: &str = "index";

pub struct Shelf {
    pub log: Log,
    pub index: Index,
    /// Held by whoever changes anything.
    pub ledger: Mutex<Ledger>,
    /// How much of the log the index has on disk.
    flushed: Mutex<Position>,
    /// Held for writing while a file is removed, so that a reader finds the file that a row names.
    pub files: RwLock<()>,
    pub losses: Mutex<Losses>,
}

/// What is known to be gone, though the shelf opens.
#[derive(Default)]
pub struct Losses {
    pub days: BTreeSet<u32>,
    pub first_file: Option<u32>,
}

/// Every key starts with its day.
pub fn day_of(key: &[u8]) -> u32 {
    key.first_chunk().map_or(0, |day| u32::from_be_bytes(*day))
}

impl Shelf {
    pub fn create(folder: &Path) -> io::Result<()> {
        create_whole(folder, |draft| {
            Index::create(&draft.join(INDEX)).map_err(io::Error::other)?;
            Log { folder: draft.into(), has_copies: false }.set_mark((0, 0))
        })
    }

    /// Fails, and changes nothing, where going on would lose rows that a repair can save.
    pub fn open(log: Log) -> Result<Self> {
        let (index, ledger) = Index::open(&log.folder.join(INDEX))?;
        let shelf = Self::of(log, index, ledger);
        shelf.catch_up(&mut shelf.ledger.lock())?;
        Ok(shelf)
    }

    pub fn of(log: Log, index: Index, ledger: Ledger) -> Self {
        let losses = Losses { days: ledger.damaged_days.clone(), first_file: None }.into();
        Self {
            log,
            index,
            flushed: ledger.end().into(),
            ledger: ledger.into(),
            files: RwLock::default(),
            losses,
        }
    }

    /// Reads what was logged after the index was last flushed, all of which is in one segment.
    fn catch_up(&self, ledger: &mut Ledger) -> Result<()> {
        let (sizes, mark) = (self.on_disk(self.log.sizes())?, self.on_disk(self.log.mark())?);
        let (last, from) = ledger.end();
        if sizes.range(last + 1..).next().is_some() {
            return Err(StoreError::Damaged(format!("the index in {}", self.log.folder.display())));
        }
        let tail = self.on_disk(self.log.read_from((last, from)))?;
        let (scan, end) = (Scan::of(&tail, last, from), from + tail.len() as u64);
        let whole = scan.first_fault.unwrap_or(end);
        if (last, whole) < mark.unwrap_or((last, end)) {
            return Err(StoreError::Damaged(self.log.path(last).display().to_string()));
        }
        if whole < end {
            tracing::info!(
                "left out a write of {} bytes that was cut short and never acknowledged",
                end - whole
            );
        }
        // What lies past the mark may not have been synced, and is about to count as stored.
        if whole < end || whole > from && mark != Some((last, whole)) {
            self.on_disk(self.log.cut((last, whole)).and_then(|()| self.log.set_mark((last, whole))))?;
        }
        ledger.extend_to((last, whole));
        for (frame, location) in scan.frames.iter().filter(|(_, location)| location.offset < whole) {
            self.apply(ledger, frame, *location)?;
        }
        self.remove_leftovers(ledger, &sizes)?;
        self.note_losses(ledger, &sizes);
        if sizes.get(&last).copied().unwrap_or(0) < whole {
            return self.start_segment(ledger);
        }
        // Reading must work on a disk that is full.
        let _ = self.log.renew_copy(last);
        Ok(())
    }

    /// Finishes the removals that a kill came between.
    pub fn remove_leftovers(&self, ledger: &Ledger, sizes: &BTreeMap<u32, u64>) -> Result<()> {
        let older = sizes.range(..ledger.end().0).map(|(number, _)| *number);
        let mut leftovers = older.filter(|number| !ledger.segments.contains_key(number));
        self.on_disk(leftovers.try_for_each(|number| self.log.remove(number)))
    }

    fn note_losses(&self, ledger: &Ledger, sizes: &BTreeMap<u32, u64>) {
        let mut losses = self.losses.lock();
        for (number, segment) in &ledger.segments {
            if sizes.get(number).copied().unwrap_or(0) < segment.size {
                losses.days.extend(segment.live_days().map(|(day, _)| day));
                losses.first_file.get_or_insert(*number);
            }
        }
    }

    /// What is wrong with it, as far as is known.
    pub fn damage(&self) -> Option<String> {
        let losses = self.losses.lock();
        let lost = (!losses.days.is_empty()).then(|| match losses.first_file {
            Some(number) => format!("{} is missing or cut short", self.log.path(number).display()),
            None => format!("some bytes in {} are lost", self.log.folder.display()),
        });
        self.index.damage().or(lost)
    }

    /// Makes the frames durable, then visible.
    pub fn write(&self, ledger: &mut Ledger, frames: &[Frame<'_>]) -> Result<()> {
        if frames.is_empty() {
            return Ok(());
        }
        if ledger.end().1 >= SEGMENT_BYTES {
            self.start_segment(ledger)?;
        } else if self.index.wants_flush() {
            self.flush(ledger)?;
        }
        let (segment, start) = ledger.end();
        let mut bytes =
            Vec::with_capacity(frames.iter().filter_map(|frame| frame.body).map(<[u8]>::len).sum());
        let locations = Vec::from_iter(frames.iter().map(|frame| frame.encode(&mut bytes, segment, start)));
        self.on_disk(self.log.append((segment, start), &bytes))?;
        ledger.extend_to((segment, start + bytes.len() as u64));
        frames.iter().zip(locations).try_for_each(|(frame, location)| self.apply(ledger, frame, location))
    }

    pub fn apply(&self, ledger: &mut Ledger, frame: &Frame<'_>, location: Location) -> Result<()> {
        let (day, earlier) = (day_of(frame.key), self.index.get(frame.key)?);
        if let Some((earlier, _)) = earlier {
            ledger.retire(day, earlier);
        }
        match frame.head {
            Some(head) => {
                self.index.insert(frame.key, location, head);
                ledger.add(day, location);
            }
            None if earlier.is_some() => self.index.remove(frame.key),
            None => {}
        }
        Ok(())
    }

    /// The index learns of a segment before it is written, so the loss of any file shows.
    pub fn start_segment(&self, ledger: &mut Ledger) -> Result<()> {
        let next = ledger.end().0 + 1;
        ledger.extend_to((next, 0));
        self.flush(ledger).inspect_err(|_| drop(ledger.segments.remove(&next)))?;
        self.on_disk(self.log.set_mark((next, 0)))
    }

    pub fn flush(&self, ledger: &Ledger) -> Result<()> {
        self.index.flush(ledger)?;
        *self.flushed.lock() = ledger.end();
        Ok(())
    }

    pub fn bodies(&self, keys: impl Iterator<Item = Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>> {
        let _files = self.files.read();
        let place = |(location, _): (Location, _)| Some((location.segment, location.body()?));
        let places = keys.map(|key| Ok(self.index.get(&key)?.and_then(place))).collect::<Result<_>>()?;
        self.on_disk(self.log.read_bodies(places))
    }

    pub fn bytes(&self) -> u64 {
        self.ledger.lock().size() * if self.log.has_copies { 2 } else { 1 } + self.index.bytes()
    }

    pub fn on_disk<T>(&self, result: io::Result<T>) -> Result<T> {
        result.map_err(|error| StoreError::on_disk(&self.log.folder, &error))
    }
}

impl Drop for Shelf {
    /// Spares the next start the reading of the log, which is all that a failure here costs.
    fn drop(&mut self) {
        let ledger = self.ledger.lock();
        let is_sound = self.index.damage().is_none() && !std::thread::panicking();
        if is_sound && ledger.end() != *self.flushed.lock() {
            let _ = self.flush(&ledger).and_then(|()| self.index.settle());
        }
    }
}
