//! Collects records into the columns of one block.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;
use logvane_model::{SourceId, Stream, Time};
use logvane_parse::{Event, Origin, Site};
use serde::Serialize;

use super::{Damaged, End, Extent, Rows, append_to, rows::Dictionary};

pub struct BlockBuilder {
    rows: Rows,
    text: String,
    sites: Interner,
    origins: Interner,
}

#[derive(Default)]
struct Interner(HashMap<Box<[u8]>, u32>);

impl Interner {
    /// Adds a row to a column, and says whether its value is new there.
    fn push(&mut self, column: &mut Dictionary, value: &impl Serialize) -> bool {
        let start = column.values.len();
        append_to(&mut column.values, value);
        let known = self.0.get(&column.values[start..]).copied();
        column.indexes.push(known.unwrap_or(column.len));
        if known.is_some() {
            column.values.truncate(start);
        } else {
            self.0.insert(column.values[start..].into(), column.len);
            column.len += 1;
        }
        known.is_none()
    }
}

impl BlockBuilder {
    pub fn new(stream: Arc<Stream>, source: SourceId) -> Self {
        let rows = Rows {
            stream,
            source,
            extent: Extent::EMPTY,
            times: Vec::new(),
            positions: Vec::new(),
            sites: Dictionary::default(),
            origins: Dictionary::default(),
            ends: Vec::new(),
            text: Default::default(),
            packed_text: Vec::new(),
        };
        Self { rows, text: String::new(), sites: Interner::default(), origins: Interner::default() }
    }

    /// Adds a record, and says whether its origin is new in this block.
    pub fn push(&mut self, time: Time, position: u64, event: &Event<'_>) -> bool {
        self.push_revision(time, position, End::FINAL, event)
    }

    pub(crate) fn push_revision(
        &mut self,
        time: Time,
        position: u64,
        revision: u64,
        event: &Event<'_>,
    ) -> bool {
        self.cover(Extent::of_record(time, position, revision));
        self.push_row(time, position, &event.site, &event.origin, event.message)
    }

    /// Copies the records of another block that lie within `positions`.
    pub(crate) fn append(&mut self, other: &Rows, positions: &Range<u64>) -> Result<(), Damaged> {
        let (sites, origins, text) = (other.sites()?, other.origins()?, other.text()?);
        self.cover(other.extent);
        for row in 0..other.len() {
            let id = other.id(row);
            if positions.contains(&id.position) {
                let (site, origin) = (&sites[other.site_of(row)], &origins[other.origin_of(row)]);
                self.push_row(id.time, id.position, site, origin, &text[other.span(row)]);
            }
        }
        Ok(())
    }

    pub(crate) fn cover(&mut self, extent: Extent) {
        self.rows.extent.cover(extent);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.rows.bytes()
    }

    pub fn finish(self) -> Rows {
        Rows { text: Ok(self.text).into(), ..self.rows }
    }

    fn push_row(
        &mut self,
        time: Time,
        position: u64,
        site: &Site<'_>,
        origin: &Origin<'_>,
        message: &str,
    ) -> bool {
        self.rows.times.push(time.millis());
        self.rows.positions.push(position);
        self.text.push_str(message);
        self.rows.ends.push(self.text.len() as u32);
        self.sites.push(&mut self.rows.sites, site);
        self.origins.push(&mut self.rows.origins, origin)
    }
}
