//! Opens a shelf whatever has happened to its files, and leaves it sound.

use std::fs;

use super::{
    files::{absent_is_none, numbered_files},
    frame::{Frame, Scan},
    index::Index,
    key_in,
    ledger::Ledger,
    log::Log,
    shelf::{INDEX, Shelf},
};
use crate::{
    Result, StoreError,
    block::Block,
    engine::Row,
    repair::{Finding, Report, whole_blocks_in},
};

/// No frame of a block takes more than this beside its key, head and body.
const FRAMING_BYTES: usize = 40;

impl Shelf {
    /// Rows whose bodies are lost stay, for the caller to name and delete.
    pub fn mend(log: Log, report: &mut Report) -> Result<Self> {
        let on_disk = |error| StoreError::on_disk(&log.folder, &error);
        if !log.folder.exists() {
            report.add(Finding::Unreadable { file: log.folder.clone(), bytes: None });
            fs::create_dir(&log.folder).map_err(on_disk)?;
        }
        restore_from_copies(&log, report).map_err(on_disk)?;
        let folder = log.folder.join(INDEX);
        let (index, ledger) = match Index::open(&folder) {
            Ok((index, ledger)) if index.is_whole() => (index, ledger),
            Err(error @ StoreError::Unavailable(_)) => return Err(error),
            damaged => {
                drop(damaged);
                report.move_aside(&folder).map_err(on_disk)?;
                report.add(Finding::IndexRebuilt { folder: folder.clone() });
                (Index::create(&folder)?, Ledger::default())
            }
        };
        let shelf = Self::of(log, index, ledger);
        let mut ledger = shelf.ledger.lock();
        shelf.index_the_rest(&mut ledger, report)?;
        for number in Vec::from_iter(ledger.segments.keys().copied()) {
            shelf.mend_segment(&mut ledger, number, report)?;
        }
        drop(ledger);
        Ok(shelf)
    }

    /// Reads every frame that the index does not answer for, and names the bytes that hold none.
    fn index_the_rest(&self, ledger: &mut Ledger, report: &mut Report) -> Result<()> {
        let (mut sizes, mark) = (self.on_disk(self.log.sizes())?, self.on_disk(self.log.mark())?);
        self.remove_leftovers(ledger, &sizes)?;
        let (first, indexed) = ledger.end();
        sizes.extend(mark.map(|(number, _)| (number, 0)));
        for number in sizes.split_off(&first).into_keys() {
            let from = if number == first { indexed } else { 0 };
            let bytes = self.on_disk(self.log.read_from((number, from)))?;
            let mut scan = Scan::of(&bytes, number, from);
            let durable = mark.filter(|(marked, _)| *marked == number).map(|(_, offset)| offset);
            let mut end = from + bytes.len() as u64;
            if let Some(fault) = scan.first_fault.filter(|fault| durable.is_some_and(|it| it <= *fault)) {
                // It was cut short by a kill, and never acknowledged.
                self.on_disk(self.log.cut((number, fault)))?;
                (end, scan) = (fault, Scan::of(&bytes[..(fault - from) as usize], number, from));
            }
            let mut unreadable = durable.unwrap_or(0).saturating_sub(end);
            ledger.extend_to((number, end + unreadable));
            for gap in &scan.gaps {
                let rows = whole_blocks_in(&bytes[gap.clone()]).into_iter().map(Block::into_row);
                let framed = |row: Row| {
                    FRAMING_BYTES + row.key.len() + row.head.len() + row.body.map_or(0, |it| it.len())
                };
                unreadable += gap.len().saturating_sub(rows.map(framed).sum()) as u64;
            }
            if unreadable > 0 {
                report.add(Finding::Unreadable { file: self.log.path(number), bytes: Some(unreadable) });
            }
            scan.frames.iter().try_for_each(|(frame, location)| self.apply(ledger, frame, *location))?;
            self.flush(ledger)?;
            self.index.settle()?;
        }
        // Nothing is appended to a file that may be short.
        self.start_segment(ledger)
    }

    fn mend_segment(&self, ledger: &mut Ledger, number: u32, report: &mut Report) -> Result<()> {
        let (bytes, file) = (self.on_disk(self.log.read_from((number, 0)))?, self.log.path(number));
        let scan = Scan::of(&bytes, number, 0);
        if scan.first_fault.is_none() && bytes.len() as u64 >= ledger.segments[&number].size {
            return Ok(());
        }
        self.on_disk(report.copy_aside(&file))?;
        report.add(Finding::FileReplaced { file });
        // A body says which row it is, so it outlives its frame. Of two under one key, the later counts.
        for gap in scan.gaps {
            for row in whole_blocks_in(&bytes[gap.clone()]).into_iter().map(Block::into_row) {
                let key = key_in(row.space, &row.key);
                if self
                    .index
                    .get(&key)?
                    .is_none_or(|(at, _)| (at.segment, at.offset) < (number, gap.start as u64))
                {
                    self.write(
                        ledger,
                        &[Frame { key: &key, head: Some(&row.head), body: row.body.as_deref() }],
                    )?;
                }
            }
        }
        self.vacate(ledger, number)
    }
}

/// A copy that reads whole is what its segment began with.
fn restore_from_copies(log: &Log, report: &mut Report) -> std::io::Result<()> {
    for number in numbered_files(&log.folder, ".copy")?.into_keys() {
        let (copy, file) = (fs::read(log.copy_path(number))?, log.path(number));
        let original = absent_is_none(fs::read(&file))?.unwrap_or_default();
        if !original.starts_with(&copy) && Scan::of(&copy, number, 0).first_fault.is_none() {
            report.copy_aside(&file)?;
            fs::write(&file, [&copy, original.get(copy.len()..).unwrap_or_default()].concat())?;
            report.add(Finding::FileReplaced { file });
        }
    }
    Ok(())
}
