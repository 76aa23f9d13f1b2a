//! Collects records into the columns of one block.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use logvane_model::{RecordId, SourceId, Stream, Time};
use logvane_parse::{Event, Origin, Site, Trace, secrets::RULES};
use serde::Serialize;

use super::{
    Damaged, End, Extent, Rows, append_to,
    codec::Packed,
    messages::{PLAIN, PlainText},
    rows::{Dictionary, Lazy, ROW_BYTES, Shape},
};

/// Until a block is sealed, every site has a shape for each of these.
const TRACES: [Trace; 3] = [Trace::None, Trace::Cause, Trace::Stack];

pub struct BlockBuilder {
    stream: Arc<Stream>,
    source: SourceId,
    extent: Extent,
    times: Vec<u64>,
    positions: Vec<u64>,
    shape_of: Vec<u32>,
    origin_of: Vec<u32>,
    messages: PlainText,
    sites: Interner,
    origins: Interner,
    masked_by: u8,
    /// It ends with the last row that is one.
    repeats: Vec<bool>,
}

#[derive(Default)]
struct Interner {
    dictionary: Dictionary,
    indexes: HashMap<Box<[u8]>, u32>,
}

impl Interner {
    fn index_of(&mut self, value: &impl Serialize) -> u32 {
        let Dictionary { values, len } = &mut self.dictionary;
        let start = values.len();
        append_to(values, value);
        if let Some(known) = self.indexes.get(&values[start..]) {
            values.truncate(start);
            return *known;
        }
        self.indexes.insert(values[start..].into(), *len);
        *len += 1;
        *len - 1
    }
}

impl BlockBuilder {
    pub fn new(stream: Arc<Stream>, source: SourceId) -> Self {
        Self {
            stream,
            source,
            extent: Extent::EMPTY,
            times: Vec::new(),
            positions: Vec::new(),
            shape_of: Vec::new(),
            origin_of: Vec::new(),
            messages: PlainText::default(),
            sites: Interner::default(),
            origins: Interner::default(),
            masked_by: RULES,
            repeats: Vec::new(),
        }
    }

    pub(super) fn copy_of(rows: &Rows) -> Result<Self, Damaged> {
        let mut copy = Self::new(rows.stream.clone(), rows.source);
        copy.append(rows, &(0..u64::MAX))?;
        Ok(copy)
    }

    /// Adds a record, and says whether its origin is new in this block.
    pub fn push(&mut self, time: Time, position: u64, event: &Event<'_>) -> bool {
        event.within_limits(|event| self.push_revision(time, position, End::FINAL, event))
    }

    pub(crate) fn push_revision(
        &mut self,
        time: Time,
        position: u64,
        revision: u64,
        event: &Event<'_>,
    ) -> bool {
        self.cover(Extent::of_record(time, position, revision));
        self.masked_by = 0;
        let known_origins = self.origins.dictionary.len;
        self.push_row(time, position, &event.site, &event.origin, event.message);
        self.origins.dictionary.len > known_origins
    }

    /// Copies the records of another block that lie within `positions`.
    pub(crate) fn append(&mut self, other: &Rows, positions: &Range<u64>) -> Result<(), Damaged> {
        self.append_where(other, |id| positions.contains(&id.position))
    }

    /// Copies some records of another block, and answers for all of its range.
    pub(crate) fn append_where(
        &mut self,
        other: &Rows,
        is_kept: impl Fn(RecordId) -> bool,
    ) -> Result<(), Damaged> {
        let (sites, shape_of) = (other.sites()?, other.shape_of()?);
        let (origins, origin_of) = (other.origins()?, other.origin_of()?);
        let (id_of, mut messages) = (other.ids()?, other.messages()?);
        self.cover(other.extent);
        self.masked_by = self.masked_by.min(other.masked_by);
        for row in 0..other.len() {
            let id = id_of(row);
            if is_kept(id) {
                let site = &sites[shape_of[row as usize] as usize];
                let origin = &origins[origin_of[row as usize] as usize];
                if other.is_repeat(row) {
                    self.repeats.resize(self.times.len(), false);
                    self.repeats.push(true);
                }
                self.push_row(id.time, id.position, site, origin, messages.get(row)?);
            }
        }
        Ok(())
    }

    pub(crate) fn cover(&mut self, extent: Extent) {
        self.extent.cover(extent);
    }

    pub(crate) fn bytes(&self) -> usize {
        let dictionaries = self.sites.dictionary.values.len() + self.origins.dictionary.values.len();
        self.messages.text.len() + dictionaries + self.times.len() * ROW_BYTES
    }

    pub fn finish(mut self) -> Rows {
        if !self.repeats.is_empty() {
            self.repeats.resize(self.times.len(), false);
        }
        let shapes_of_site = |site| TRACES.map(|trace| Shape { site, trace, template: PLAIN });
        Rows {
            stream: self.stream,
            source: self.source,
            extent: self.extent,
            len: self.times.len() as u32,
            text_bytes: self.messages.text.len(),
            shapes: (0..self.sites.dictionary.len).flat_map(shapes_of_site).collect(),
            sites: self.sites.dictionary,
            origins: self.origins.dictionary,
            templates: Vec::new(),
            plain_rows: self.times.len(),
            shape_of: Lazy::ready(self.shape_of),
            origin_of: Lazy::ready(self.origin_of),
            times: Lazy::ready(self.times),
            positions: Lazy::ready(self.positions),
            plain: Lazy::ready(self.messages),
            ordinals: OnceLock::new(),
            packed: Packed::default(),
            masked_by: self.masked_by,
            repeats: self.repeats,
        }
    }

    fn push_row(&mut self, time: Time, position: u64, site: &Site<'_>, origin: &Origin<'_>, message: &str) {
        self.times.push(time.millis() as u64);
        self.positions.push(position);
        self.messages.text.push_str(message);
        self.messages.ends.push(self.messages.text.len() as u32);
        self.shape_of.push(self.sites.index_of(site) * TRACES.len() as u32 + Trace::of(message) as u32);
        self.origin_of.push(self.origins.index_of(origin));
    }
}
