//! Turns the events of one or more sources into batches of blocks.
//!
//! A source's records are appended in the order of their positions, with none left out. After an
//! error, drop the writer and read again from the last commit: the replay adds nothing.

use std::{collections::BTreeMap, mem, sync::Arc};

use foldhash::HashMap;
use logvane_model::{SourceId, Time};
use logvane_parse::Event;

use crate::{
    Batch, BlockBuilder, FileCheckpoint, OpenRecord, Progress, Result, Source,
    batch::Facts,
    block::{Block, End, Extent, FULL_BYTES, append_to},
    catalog::Notes,
    sealing::Sealing,
};

/// All unfinished blocks together. Past it the largest are stored as they are.
const OPEN_BYTES: usize = 48 << 20;
/// What an unfinished block takes beside its records.
const BUILDER_BYTES: usize = 1024;
/// Finished blocks are handed over once there is this much of them.
const READY_BYTES: usize = 16 << 20;

/// Where batches go: a store, or a server that has one.
pub trait Destination: Send + Sync {
    /// Returns once the batch is durable.
    fn store(&self, batch: Batch) -> Result<()>;

    /// The files read before that start the same way.
    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>>;

    /// Removes a source that is about to be read again with other settings.
    fn forget(&self, source: SourceId) -> Result<()>;
}

pub struct Writer<'a> {
    destination: &'a dyn Destination,
    /// By source, day and stream, serialised.
    open: HashMap<Box<[u8]>, BlockBuilder>,
    open_bytes: usize,
    ready: Sealing,
    ready_bytes: usize,
    facts: Facts,
    notes: Notes,
    progress: HashMap<SourceId, Stretch>,
    scratch: Vec<u8>,
}

struct Stretch {
    progress: Progress,
    stored_next: u64,
}

impl<'a> Writer<'a> {
    pub fn new(destination: &'a dyn Destination) -> Self {
        Self {
            destination,
            open: HashMap::default(),
            open_bytes: 0,
            ready: Sealing::default(),
            ready_bytes: 0,
            facts: Facts::default(),
            notes: Notes::default(),
            progress: HashMap::default(),
            scratch: Vec::new(),
        }
    }

    /// Says that every record of a source from position `from` on will be appended.
    /// Commit first if this writer has already appended some of that source.
    pub fn begin(&mut self, source: SourceId, from: u64) {
        let progress = Progress { source, from, next: from, days: BTreeMap::new(), revised: 0 };
        self.progress.insert(source, Stretch { progress, stored_next: from });
    }

    /// Records a new source, with the next batch.
    pub fn introduce(&mut self, source: Source) {
        self.facts.sources.push(source);
    }

    pub fn append(&mut self, source: SourceId, position: u64, time: Time, event: &Event<'_>) -> Result<()> {
        self.append_revision(source, position, End::FINAL, time, event)
    }

    /// Appends a source's last record, which a higher revision of it will replace.
    pub fn append_revision(
        &mut self,
        source: SourceId,
        position: u64,
        revision: u64,
        time: Time,
        event: &Event<'_>,
    ) -> Result<()> {
        let stream = event.stream();
        self.scratch.clear();
        append_to(&mut self.scratch, &(source.0, time.day(), &stream));
        let builder = match self.open.get_mut(&self.scratch[..]) {
            Some(builder) => builder,
            None => {
                self.open_bytes += BUILDER_BYTES;
                let builder = BlockBuilder::new(Arc::new(stream.clone().into_owned()), source);
                self.open.entry(self.scratch[..].into()).or_insert(builder)
            }
        };
        let before = builder.bytes();
        let new_origin = builder.push_revision(time, position, revision, event);
        let after = builder.bytes();
        self.open_bytes += after - before;

        self.notes.take_from(event, time, new_origin);
        if let Some(Stretch { progress, .. }) = self.progress.get_mut(&source) {
            progress.next = position + 1;
            progress.days.insert(time.day(), position);
        }

        if after >= FULL_BYTES {
            let full = self.open.remove(&self.scratch[..]);
            self.finish(full);
        }
        if self.open_bytes > OPEN_BYTES {
            self.finish_largest();
        }
        if self.ready_bytes < READY_BYTES {
            return Ok(());
        }
        let sealed = self.ready.take_sealed()?;
        self.hand_over(sealed)
    }

    /// Withdraws a record that is about to be read again: in its longer form it may belong to
    /// another stream or day. Call it before appending anything of that source.
    pub fn withdraw(&mut self, record: &OpenRecord) {
        let (source, mut key) = (record.source, Vec::new());
        append_to(&mut key, &(source.0, record.time.day(), &record.stream));
        let mut builder = BlockBuilder::new(Arc::new(record.stream.clone()), source);
        builder.cover(Extent::of_record(record.time, record.position, record.revision + 1));
        self.open_bytes += BUILDER_BYTES;
        self.open.insert(key.into(), builder);
    }

    /// Makes everything appended so far durable, then the checkpoint that says so.
    pub fn commit(&mut self, checkpoint: Option<FileCheckpoint>) -> Result<()> {
        let open = mem::take(&mut self.open);
        self.finish(open.into_values());
        for Stretch { progress, stored_next } in self.progress.values_mut() {
            if mem::replace(stored_next, progress.next) != progress.next {
                self.facts.progress.push(progress.clone());
            }
        }
        self.facts.checkpoints.extend(checkpoint);
        let sealed = mem::take(&mut self.ready).finish()?;
        self.hand_over(sealed)
    }

    /// Like `commit`, for readers that keep their own progress, so that a source needs only one row.
    pub fn commit_with(&mut self, progress: Vec<Progress>, checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        self.facts.progress.extend(progress);
        self.facts.checkpoints.extend(checkpoints);
        self.commit(None)
    }

    fn finish(&mut self, builders: impl IntoIterator<Item = BlockBuilder>) {
        for builder in builders {
            self.open_bytes -= builder.bytes() + BUILDER_BYTES;
            self.ready_bytes += builder.bytes() + BUILDER_BYTES;
            self.ready.push(builder);
        }
    }

    /// Frees a quarter of the room, which leaves quiet streams time to fill their blocks.
    fn finish_largest(&mut self) {
        let mut sizes: Vec<_> =
            self.open.iter().map(|(key, builder)| (builder.bytes(), key.clone())).collect();
        sizes.sort_unstable();
        while let Some((_, key)) = sizes.pop().filter(|_| self.open_bytes > OPEN_BYTES / 4 * 3) {
            let builder = self.open.remove(&key);
            self.finish(builder);
        }
    }

    fn hand_over(&mut self, blocks: Vec<Block>) -> Result<()> {
        self.ready_bytes = 0;
        let mut facts = mem::take(&mut self.facts);
        facts.links.extend(self.notes.links.drain());
        facts.details.extend(self.notes.details.drain());
        self.destination.store(Batch { blocks, facts })
    }
}
