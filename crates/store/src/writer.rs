//! Turns the events of one or more sources into batches of blocks.
//!
//! A source's records are appended in the order of their positions, with none left out. After an
//! error, drop the writer and read again from the last commit: the replay adds nothing.

use std::{collections::BTreeMap, mem, sync::Arc};

use foldhash::HashMap;
use logvane_model::{SourceId, Time};
use logvane_parse::{Event, Secrets};

use crate::{
    Batch, BlockBuilder, Contents, FileCheckpoint, LeftOut, OpenRecord, Progress, Result, Source,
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
    fn store(&self, batch: Batch) -> Result<LeftOut>;

    /// The files read before that start the same way.
    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>>;

    /// Removes a source that is about to be read again with other settings.
    fn forget(&self, source: SourceId) -> Result<()>;

    /// Whether it is known to have these records of a file.
    fn holds(&self, _contents: &Contents) -> Result<bool> {
        Ok(false)
    }

    fn secrets(&self) -> Secrets {
        Secrets::Mask
    }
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
    /// Whether it appends what was stored before, to bring back any of it that was lost.
    pub is_rereading: bool,
    pub left_out: LeftOut,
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
            ready: Sealing::new(destination.secrets()),
            ready_bytes: 0,
            facts: Facts::default(),
            notes: Notes::default(),
            progress: HashMap::default(),
            scratch: Vec::new(),
            is_rereading: false,
            left_out: LeftOut::default(),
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
        // No search reaches the last moment.
        let time = time.min(Time::MAX.plus_millis(-1));
        event.within_limits(|event| self.push(source, End { position, revision }, time, event))
    }

    fn push(
        &mut self,
        source: SourceId,
        End { position, revision }: End,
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
        self.hand_over(sealed, Batch::default())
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
        self.commit_with(Vec::new(), checkpoint.into_iter().collect())
    }

    /// Like `commit`, for readers that keep their own progress, so that a source needs only one row.
    pub fn commit_with(&mut self, progress: Vec<Progress>, checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        self.commit_beside(Batch::default(), progress, checkpoints)
    }

    /// Like `commit_with`, and stores another batch in the same write.
    pub fn commit_beside(
        &mut self,
        other: Batch,
        progress: Vec<Progress>,
        checkpoints: Vec<FileCheckpoint>,
    ) -> Result<()> {
        let open = mem::take(&mut self.open);
        self.finish(open.into_values());
        self.facts.progress.extend(progress);
        for Stretch { progress, stored_next } in self.progress.values_mut() {
            if mem::replace(stored_next, progress.next) != progress.next {
                self.facts.progress.push(progress.clone());
            }
        }
        self.facts.checkpoints.extend(checkpoints);
        let sealed = self.ready.finish()?;
        self.hand_over(sealed, other)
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

    fn hand_over(&mut self, blocks: Vec<Block>, other: Batch) -> Result<()> {
        self.ready_bytes = 0;
        let mut facts = mem::take(&mut self.facts);
        facts.links.extend(self.notes.links.drain());
        facts.details.extend(self.notes.details.drain());
        facts.is_reread = self.is_rereading;
        let mut batch = Batch { blocks, facts };
        batch.append(other);
        self.left_out += self.destination.store(batch)?;
        Ok(())
    }
}
