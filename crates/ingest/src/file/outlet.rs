//! Where the records of files go.

use std::collections::BTreeMap;

use logvane_model::RecordId;
use logvane_parse::Event;
use logvane_store::{Contents, Destination, FileCheckpoint, OpenRecord, Result, Source, Writer};

/// One record of a file.
pub struct Placed<'a> {
    pub id: RecordId,
    /// Set while it may still grow.
    pub revision: Option<u64>,
    /// The length of its message when it was last handed over, if it was.
    pub earlier_length: Option<usize>,
    pub event: Event<'a>,
}

pub trait Outlet {
    fn append(&mut self, record: Placed<'_>) -> Result<()>;

    /// Makes what was appended durable, and then these checkpoints.
    fn commit(&mut self, checkpoints: Vec<FileCheckpoint>) -> Result<()>;

    /// Whether a record that is handed over again takes the place of the earlier one.
    fn replaces(&self) -> bool;

    fn introduce(&mut self, _source: Source) {}

    /// Takes back a record that is about to be read again.
    fn withdraw(&mut self, _record: &OpenRecord) {}

    /// The files that it knows to start the same way.
    fn checkpoints(&self, _fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        Ok(Vec::new())
    }

    /// Whether it is known to have these records of a file.
    fn holds(&self, _contents: &Contents) -> Result<bool> {
        Ok(false)
    }
}

/// Records as batches of blocks.
pub struct Batches<'a> {
    destination: &'a dyn Destination,
    pub(super) writer: Writer<'a>,
    /// Counts the records that no earlier reading had.
    pub(super) layouts: BTreeMap<Option<&'static str>, u64>,
}

impl<'a> Batches<'a> {
    pub fn new(destination: &'a dyn Destination) -> Self {
        Self { destination, writer: Writer::new(destination), layouts: BTreeMap::new() }
    }
}

impl Outlet for Batches<'_> {
    #[inline]
    fn append(&mut self, Placed { id, revision, earlier_length, event }: Placed<'_>) -> Result<()> {
        if earlier_length.is_none() {
            *self.layouts.entry(event.layout).or_default() += 1;
        }
        match revision {
            Some(revision) => self.writer.append_revision(id.source, id.position, revision, id.time, &event),
            None => self.writer.append(id.source, id.position, id.time, &event),
        }
    }

    fn commit(&mut self, mut checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        let mut progress = Vec::new();
        for bookmark in checkpoints.iter_mut().flat_map(|checkpoint| &mut checkpoint.bookmarks) {
            progress.extend(bookmark.progress.iter().cloned());
            // Log text stays out of the catalog, which does not expire. Without the carried lines,
            // another reader must leave the record that they began alone.
            bookmark.carried.clear();
            bookmark.open.take_if(|open| open.source != bookmark.source);
            bookmark.progress.retain(|progress| progress.source == bookmark.source);
        }
        self.writer.commit_with(progress, checkpoints)
    }

    fn replaces(&self) -> bool {
        true
    }

    fn introduce(&mut self, source: Source) {
        self.writer.introduce(source);
    }

    fn withdraw(&mut self, record: &OpenRecord) {
        self.writer.withdraw(record);
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.destination.checkpoints(fingerprint)
    }

    fn holds(&self, contents: &Contents) -> Result<bool> {
        self.destination.holds(contents)
    }
}
