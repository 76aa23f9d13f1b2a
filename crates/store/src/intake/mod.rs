//! Storing batches: every way in ends here.

mod contents;
mod directory;
mod matching;
mod processes;
mod repeats;
mod rereading;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::AddAssign,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use logvane_model::SourceId;
use logvane_parse::Secrets;
use parking_lot::{Mutex, RwLock};

pub use self::contents::{Beginning, Contents};
pub(crate) use self::directory::directory_rows;
use self::{directory::WrittenRows, processes::Processes};
use crate::{
    Batch, Catalog, Destination, FactKey, FileCheckpoint, Result, Store, StoreError, batch::Facts,
    block::Block, catalog::row_of, engine::Row, search::LateWrite,
};

#[derive(Default)]
pub(crate) struct Intake {
    secrets: Secrets,
    first_kept_day: AtomicU32,
    written: Mutex<WrittenRows>,
    processes: Mutex<Processes>,
    /// Held alone while repeats are marked, and shared by all else that stores blocks.
    pub marking: RwLock<()>,
}

/// The records of a batch that add nothing to what can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    /// Their day is one that the store no longer keeps.
    pub expired: u64,
    /// They are a file's, and its process sent them too.
    pub repeated: u64,
    /// They were read again, and had not been lost.
    pub known: u64,
}

impl AddAssign for LeftOut {
    fn add_assign(&mut self, other: Self) {
        self.expired += other.expired;
        self.repeated += other.repeated;
        self.known += other.known;
    }
}

impl LeftOut {
    pub fn total(self) -> u64 {
        self.expired + self.repeated + self.known
    }
}

impl Store {
    /// Secrets are masked unless this says otherwise.
    pub fn with_secrets(mut self, secrets: Secrets) -> Self {
        self.intake.secrets = secrets;
        self.catalog = Arc::new(Catalog::new(self.engine.clone()).with_secrets(secrets));
        self
    }

    /// Records of earlier days are counted and not stored, since they would be dropped at once.
    pub fn first_kept_day(&self) -> u32 {
        self.intake.first_kept_day.load(Ordering::Relaxed)
    }

    pub fn keep_from(&self, day: u32) {
        self.intake.first_kept_day.store(day, Ordering::Relaxed);
    }

    /// Whether none of a batch can turn out to be known or repeated, so that it can join another.
    pub fn adds_all_of(&self, batch: &Batch) -> Result<bool> {
        Ok(!batch.facts.is_reread && self.overlaps_of(&batch.blocks)?.is_empty())
    }

    /// Stores blocks after the rows that lead to them.
    fn store_blocks(&self, blocks: Vec<Block>, facts: &Facts) -> Result<()> {
        let mut directory: Vec<Row> = blocks.iter().flat_map(directory_rows).collect();
        directory.extend(facts.links.iter().map(|link| self.catalog.row_of(link)));
        directory.extend(facts.details.iter().map(row_of));
        directory.extend(facts.sources.iter().map(row_of));
        self.write_directory(&directory)?;

        let touched = days_of(&blocks);
        // Before the blocks, since a kill can come between.
        self.note_changed(touched.iter().copied())?;
        if !blocks.is_empty() {
            self.engine.put(blocks.into_iter().map(Block::into_row).collect())?;
        }
        if self.removal_happened()? {
            self.write_directory(&directory)?;
        }
        self.unmerged.lock().extend(touched);
        Ok(())
    }

    /// Of two rows with one key, an engine might keep either.
    fn store_progress(&self, facts: &Facts, touched: BTreeSet<(u64, u32)>) -> Result<()> {
        let rows = facts.progress.iter().map(row_of).chain(facts.checkpoints.iter().map(row_of));
        // Again, since a digest may have been made while the blocks were on their way.
        let rows = rows.chain(LateWrite::rows(touched));
        let latest: BTreeMap<_, _> = rows.map(|row| (row.key.clone(), row)).collect();
        self.catalog.put_rows(latest.into_values().collect(), false)
    }
}

impl Destination for Store {
    fn store(&self, mut batch: Batch) -> Result<LeftOut> {
        let mut left_out =
            LeftOut { expired: batch.drop_days_before(self.first_kept_day()), ..LeftOut::default() };
        let Batch { blocks, mut facts } = batch;
        let masked = blocks.into_iter().map(|block| block.treated(self.secrets()));
        let mut blocks =
            masked.collect::<Result<Vec<_>, _>>().or(Err(StoreError::Damaged("a new block".into())))?;

        let shared = self.intake.marking.read();
        let overlaps = self.overlaps_of(&blocks)?;
        if facts.is_reread {
            left_out.known = self.keep_only_lost(&mut blocks, &mut facts)?;
        }
        let touched = days_of(&blocks);
        if overlaps.is_empty() {
            self.store_blocks(blocks, &facts)?;
        } else {
            drop(shared);
            let _alone = self.intake.marking.write();
            let marks = self.mark_repeats(&overlaps, &mut blocks)?;
            left_out.repeated = marks.new_repeats;
            // A file's line is hidden only once the line that it repeats is durable.
            self.store_blocks(blocks, &facts)?;
            self.store_marks(marks)?;
        }
        self.store_progress(&facts, touched)?;
        Ok(left_out)
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.catalog.list(&FactKey::ALL.number(fingerprint))
    }

    fn forget(&self, source: SourceId) -> Result<()> {
        self.forget_source(source)
    }

    fn holds(&self, contents: &Contents) -> Result<bool> {
        self.has_contents(contents)
    }

    fn secrets(&self) -> Secrets {
        self.intake.secrets
    }
}

/// The owners and days that blocks belong to.
fn days_of(blocks: &[Block]) -> BTreeSet<(u64, u32)> {
    blocks.iter().map(|block| (block.key.stream.owner, block.key.day())).collect()
}
