//! Frees the space of deleted rows: the others are logged again, and their old segment is removed.

use std::{cmp::Reverse, ops::Bound};

use super::{
    frame::{Frame, Scan},
    index::Indexed,
    ledger::{Ledger, Segment},
    shelf::{Shelf, day_of},
};
use crate::Result;

/// A segment is written anew once deleted rows are one part in this many of it.
const TOLERATED_WASTE: u64 = 5;
/// The last segment is given longer, since merging is about to delete much of the rest too.
const TOLERATED_WASTE_OF_LAST: u64 = 3;
/// Less than this is not worth the syncs.
const SMALL_WASTE_BYTES: u64 = 1 << 20;
/// The catalog is copied in steps of about this size.
const STEP_BYTES: usize = 4 << 20;

impl Shelf {
    pub fn tidy_wasteful(&self) -> Result<()> {
        self.tidy(|segment, is_last| match is_last {
            true => segment.waste() > SMALL_WASTE_BYTES.max(segment.size / TOLERATED_WASTE_OF_LAST),
            false => segment.waste() >= segment.size / TOLERATED_WASTE,
        })
    }

    /// Removes the segments that `is_due` picks, which is also told whether it is the last.
    /// Other writers have their turn between one and the next.
    pub fn tidy(&self, is_due: impl Fn(&Segment, bool) -> bool) -> Result<()> {
        let ledger = self.ledger.lock();
        let last = ledger.end().0;
        let due = ledger.segments.iter().filter(|(number, segment)| is_due(segment, **number == last));
        // First those that need no room. Then from the last, so that no row is moved twice.
        let mut due = Vec::from_iter(due.map(|(number, it)| (it.waste() < it.size, Reverse(*number))));
        drop(ledger);
        due.sort_unstable();
        for (_, Reverse(number)) in due {
            self.vacate(&mut self.ledger.lock(), number)?;
            self.index.settle()?;
        }
        Ok(())
    }

    /// A damaged body moves as it is, and goes on being reported.
    pub fn vacate(&self, ledger: &mut Ledger, number: u32) -> Result<()> {
        let Some(segment) = ledger.segments.get(&number) else { return Ok(()) };
        let (size, is_used) = (segment.size, segment.waste() < segment.size);
        if number == ledger.end().0 {
            self.start_segment(ledger)?;
        }
        if is_used {
            let bytes = self.on_disk(self.log.read_from((number, 0)))?;
            let mut frames = Vec::new();
            let rows = self.rows_in(number, size, &bytes)?;
            for Indexed { key, location, head } in &rows {
                let body = location.body().map(|at| bytes.get(at.start as usize..at.end as usize));
                if body == Some(None) {
                    self.note_damaged_day(ledger, day_of(key));
                }
                frames.push(Frame { key, head: Some(head), body: body.map(Option::unwrap_or_default) });
            }
            self.write(ledger, &frames)?;
        }
        self.remove_segments(ledger, &[number])
    }

    pub fn note_damaged_day(&self, ledger: &mut Ledger, day: u32) {
        ledger.damaged_days.insert(day);
        self.losses.lock().days.insert(day);
    }

    /// The rows that live in a segment. Its frames name them; if it is damaged, only the whole index does.
    fn rows_in(&self, number: u32, size: u64, bytes: &[u8]) -> Result<Vec<Indexed>> {
        let scan = Scan::of(bytes, number, 0);
        if !scan.gaps.is_empty() || (bytes.len() as u64) < size {
            let is_elsewhere =
                |row: &Result<Indexed>| row.as_ref().is_ok_and(|it| it.location.segment != number);
            return self.index.range(..).filter(|row| !is_elsewhere(row)).collect();
        }
        let mut rows = Vec::new();
        for (frame, location) in scan.frames.into_iter().filter(|(frame, _)| frame.head.is_some()) {
            if let Some((_, head)) = self.index.get(frame.key)?.filter(|(live, _)| *live == location) {
                rows.push(Indexed { key: frame.key.into(), location, head });
            }
        }
        Ok(rows)
    }

    pub fn rewrite_if_wasteful(&self) -> Result<()> {
        let ledger = self.ledger.lock();
        let is_due = ledger.waste() > SMALL_WASTE_BYTES.max(ledger.size() / 2);
        drop(ledger);
        if is_due { self.rewrite() } else { Ok(()) }
    }

    /// Logs all rows of a shelf without bodies anew, and leaves no trace of any other. Its segments go
    /// together, so a deletion is never dropped before the row that it deletes.
    pub fn rewrite(&self) -> Result<()> {
        let mut ledger = self.ledger.lock();
        let old = Vec::from_iter(ledger.segments.keys().copied());
        self.start_segment(&mut ledger)?;
        let mut after = Bound::Unbounded;
        loop {
            let (mut rows, mut bytes) = (Vec::new(), 0);
            for row in self.index.range((after, Bound::Unbounded)) {
                let row = row?;
                bytes += row.location.len as usize;
                rows.push(row);
                if bytes > STEP_BYTES {
                    break;
                }
            }
            let Some(last) = rows.last() else { break };
            after = Bound::Excluded(last.key.to_vec());
            let frames = rows.iter().map(|row| Frame { key: &row.key, head: Some(&row.head), body: None });
            self.write(&mut ledger, &Vec::from_iter(frames))?;
        }
        self.remove_segments(&mut ledger, &old)?;
        *self.losses.lock() = Default::default();
        drop(ledger);
        self.index.compact_all()
    }

    /// The index forgets them first, so that a kill in between does not look like a lost file.
    fn remove_segments(&self, ledger: &mut Ledger, numbers: &[u32]) -> Result<()> {
        ledger.segments.retain(|number, _| !numbers.contains(number));
        self.flush(ledger)?;
        let _no_readers = self.files.write();
        self.on_disk(numbers.iter().try_for_each(|number| self.log.remove(*number)))
    }
}
