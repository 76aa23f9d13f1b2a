//! Storing batches: every way in ends here.

use std::collections::BTreeMap;

use foldhash::HashSet;
use logvane_model::{SourceId, Time};
use parking_lot::Mutex;

use crate::{
    Batch, Destination, FactKey, FileCheckpoint, KnownOwner, Result, SourceKind, Store,
    block::{Block, hash_of},
    catalog::{DayOwner, Detail, OwnerDetail, ProcessOwner, row_of},
    engine::Row,
    remove::Removal,
};

/// Directory rows that are remembered as written. Past it they are just written again.
const REMEMBERED_ROWS: usize = 200_000;

#[derive(Default)]
pub(crate) struct Intake {
    written: Mutex<WrittenRows>,
}

/// The directory rows that need not be written again, unless something was removed since.
#[derive(Default)]
struct WrittenRows {
    keys: HashSet<Vec<u8>>,
    last_removal: Option<Removal>,
}

impl Store {
    /// Writes the directory rows that this process has not written since the last removal.
    fn write_directory(&self, rows: &[Row]) -> Result<()> {
        let mut new = BTreeMap::new();
        let written = self.intake.written.lock();
        for row in rows.iter().filter(|row| !written.keys.contains(&row.key)) {
            new.entry(row.key.clone()).or_insert_with(|| row.clone());
        }
        drop(written);
        let (keys, rows): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        self.catalog.put_rows(rows, true)?;
        let mut written = self.intake.written.lock();
        if written.keys.len() > REMEMBERED_ROWS {
            written.keys.clear();
        }
        written.keys.extend(keys);
        Ok(())
    }

    /// Whether anything was removed since the last call, which may have taken directory rows with it.
    fn removal_happened(&self) -> Result<bool> {
        let last_removal = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        let mut written = self.intake.written.lock();
        let happened = written.last_removal != last_removal;
        if happened {
            *written = WrittenRows { keys: HashSet::default(), last_removal };
        }
        Ok(happened)
    }
}

impl Destination for Store {
    fn store(&self, Batch { blocks, facts }: Batch) -> Result<()> {
        let mut directory: Vec<Row> = blocks.iter().flat_map(directory_rows).collect();
        directory.extend(facts.links.iter().map(row_of));
        directory.extend(facts.details.iter().map(row_of));
        directory.extend(facts.sources.iter().map(row_of));
        self.write_directory(&directory)?;

        let touched: Vec<_> = blocks.iter().map(|block| (block.key.stream.owner, block.key.day())).collect();
        if !blocks.is_empty() {
            self.engine.put(blocks.into_iter().map(Block::into_row).collect())?;
        }
        if self.removal_happened()? {
            self.write_directory(&directory)?;
        }

        let durable = facts.progress.iter().map(row_of).chain(facts.checkpoints.iter().map(row_of));
        self.catalog.put_rows(durable.collect(), false)?;
        self.unmerged.lock().extend(touched);
        Ok(())
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.catalog.list(&FactKey::ALL.number(fingerprint))
    }

    fn forget(&self, source: SourceId) -> Result<()> {
        self.forget_source(source)
    }
}

pub(crate) fn directory_rows(block: &Block) -> Vec<Row> {
    let (owner, day) = (&block.stream.owner, block.key.day());
    let detail = |detail| row_of(&OwnerDetail { owner: hash_of(owner), detail });
    let mut rows = vec![
        row_of(&KnownOwner { owner: owner.clone(), since: Time::from_millis(block.summary.earliest) }),
        row_of(&DayOwner { day, owner: owner.clone() }),
        detail(Detail::Day(day)),
        detail(Detail::Place(block.stream.place.clone())),
    ];
    if !SourceKind::Pulled.has(block.key.source) {
        rows.push(detail(Detail::Delivered));
    }
    for process in &block.processes {
        rows.push(row_of(&ProcessOwner { process: process.clone(), owner: owner.clone() }));
        rows.push(detail(Detail::Process(process.clone())));
    }
    rows
}
