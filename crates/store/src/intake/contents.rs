//! Questions about what is stored of a source, which its progress alone cannot answer.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use logvane_model::{Record, SourceId, Stream, Time};
use logvane_parse::{Secrets, secrets::mask};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    FactKey, FileCheckpoint, Result, Rows, Store,
    block::{Damaged, Part, hash_of, visible_parts},
    catalog::DayOwner,
};

/// What the reader of a file expects a store to have of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    pub source: SourceId,
    pub process: String,
    pub days: BTreeSet<u32>,
    /// At least this many, none of them marked as a repeat; or exactly this many in the beginning.
    pub records: u64,
    pub beginning: Option<Beginning>,
}

/// A source's first records, by their times and their masked messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beginning {
    /// The first position that is not in the digest.
    next: u64,
    digest: u64,
    /// The record there may be cut short. This is its message's length and hash.
    last: Option<(usize, u64)>,
}

impl Beginning {
    pub fn add(&mut self, position: u64, time: Time, message: &str) {
        let hash =
            xxh3_64_with_seed(mask(message).as_bytes(), position ^ (time.millis() as u64).rotate_left(32));
        (self.digest, self.next) = (self.digest.wrapping_add(hash), self.next.max(position + 1));
    }

    pub fn end_with(&mut self, position: u64, start_of_message: &str) {
        let start = mask(start_of_message);
        (self.next, self.last) = (position, Some((start.len(), xxh3_64(start.as_bytes()))));
    }
}

impl Contents {
    /// All that was read of a file.
    pub fn of(file: &FileCheckpoint, source: SourceId, records: u64) -> Self {
        Self { source, process: file.labels.process.clone(), days: file.days(), records, beginning: None }
    }
}

impl Store {
    pub(super) fn has_contents(&self, wanted: &Contents) -> Result<bool> {
        let (mut records, mut found) = (0, Beginning::default());
        for part in self.parts_of_source(wanted.source, &wanted.process, &wanted.days)? {
            if wanted.beginning.as_ref().is_some_and(|beginning| part.positions.start > beginning.next) {
                continue;
            }
            let Some(rows) = self.open_part(&part, &[])? else { return Ok(false) };
            let counted = match &wanted.beginning {
                Some(beginning) => read_beginning(&rows, &part, beginning, &mut found),
                // What its marks stand on may be gone, and reading it again looks.
                None if !rows.repeats.is_empty() => return Ok(false),
                None => rows
                    .positions()
                    .map(|all| all.iter().filter(|at| part.positions.contains(at)).count() as u64),
            };
            let Ok(counted) = counted else { return Ok(false) };
            records += counted;
        }
        Ok(match &wanted.beginning {
            Some(beginning) => {
                (records, found.digest, found.last) == (wanted.records, beginning.digest, beginning.last)
            }
            None => records >= wanted.records,
        })
    }

    /// The records that a source has on these days and at these positions, masked.
    pub fn lines_of(
        &self,
        source: SourceId,
        days: &BTreeSet<u32>,
        positions: Range<u64>,
    ) -> Result<BTreeMap<u64, (Arc<Stream>, Record)>> {
        let mut found = BTreeMap::new();
        for part in self.parts_of_source(source, "", days)? {
            if part.positions.start >= positions.end || part.positions.end <= positions.start {
                continue;
            }
            let Some(Ok(rows)) = self.open_part(&part, &[])?.map(|rows| rows.treated(Secrets::Mask)) else {
                continue;
            };
            for record in rows.records(0..rows.len()).unwrap_or_default() {
                let position = record.id.position;
                if positions.contains(&position) && part.positions.contains(&position) {
                    found.insert(position, (rows.stream.clone(), record));
                }
            }
        }
        Ok(found)
    }

    /// Its process narrows the search, unless its lines name others.
    fn parts_of_source(&self, source: SourceId, process: &str, days: &BTreeSet<u32>) -> Result<Vec<Part>> {
        let (of_process, mut blocks) = (self.owners_in(process)?, Vec::new());
        for day in days {
            let mut owners = of_process.clone();
            if owners.is_empty() {
                let listed = self.catalog.list::<DayOwner>(&FactKey::ALL.number((*day).into()))?;
                owners.extend(listed.into_iter().map(|row| row.owner));
            }
            for owner in owners {
                let listed = self.list_owner_blocks(hash_of(&owner), *day)?;
                blocks.extend(listed.into_iter().filter(|block| block.key.source == source));
            }
        }
        Ok(visible_parts(blocks))
    }
}

/// Adds the rows that lie in `wanted` to `found`, and counts those that are in its digest.
fn read_beginning(
    rows: &Rows,
    part: &Part,
    wanted: &Beginning,
    found: &mut Beginning,
) -> Result<u64, Damaged> {
    let (id_of, mut messages, mut records) = (rows.ids()?, rows.messages()?, 0);
    for row in (0..rows.len()).filter(|row| part.positions.contains(&id_of(*row).position)) {
        let id = id_of(row);
        if id.position < wanted.next {
            found.add(id.position, id.time, messages.get(row)?);
            records += 1;
        } else if let Some((length, _)) = wanted.last.filter(|_| id.position == wanted.next) {
            let message = mask(messages.get(row)?);
            found.last = message.as_bytes().get(..length).map(|start| (length, xxh3_64(start)));
        }
    }
    Ok(records)
}
