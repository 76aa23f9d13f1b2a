//! Marks the lines of a file that its process also sent, so that each is read once.
//!
//! The sent line stands, since it knows more of where it belongs. The file's stays in its block, so
//! the marks of any stretch of time can be worked out anew, whichever route came first.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use foldhash::HashSet;
use logvane_model::{SourceId, Time};
use serde::{Deserialize, Serialize};

use super::{
    matching::{Author, CONTAINER_DELAY_MILLIS, Line, add_lines, repeats_among},
    processes::{Logged, Overlap},
};
use crate::{
    Destination, Fact, FactKey, FileCheckpoint, Result, Rows, SourceKind, Store, StoreError, StreamId,
    block::{Block, Damaged, Part, hash_of, visible_parts},
    catalog::ProcessOwner,
    engine::Space,
    remove::Removal,
};

/// What marking has found.
pub(super) struct Marks {
    /// Records of the new blocks that are repeats, and were not stored before.
    pub new_repeats: u64,
    /// Stored blocks whose marks have changed.
    blocks: Vec<Block>,
    removal_before: Option<Removal>,
}

/// Says that the files which were pulled before there were marks have them now.
#[derive(Serialize, Deserialize)]
struct PullsMarked {}

impl Fact for PullsMarked {
    const KIND: &'static str = "pulls-marked";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl Store {
    /// Marks the pulled files of a store of format 1, once.
    pub fn mark_earlier_pulls(&self) -> Result<()> {
        if self.catalog.get::<PullsMarked>(&FactKey::ALL)?.is_some() {
            return Ok(());
        }
        let checkpoints = self.catalog.list::<FileCheckpoint>(&FactKey::ALL)?;
        let pulled = Vec::from_iter(checkpoints.iter().filter(|file| SourceKind::Pulled.has(file.source)));
        for file in &pulled {
            let (process, mut days) = (&file.labels.process, Vec::new());
            for owner in self.owners_in(process)? {
                let row = ProcessOwner { process: process.clone(), owner, by_file: true };
                self.catalog.put(&row)?;
                days.extend(file.days().into_iter().map(|day| (row.clone(), day)));
            }
            self.mark_anew(days)?;
        }
        self.catalog.put(&PullsMarked {})
    }

    /// Shows again the lines of files whose sent lines have gone from these owners' days. Call it
    /// while their processes are still listed.
    pub(crate) fn unmark_after_loss(&self, touched: &BTreeSet<(u64, u32)>) -> Result<()> {
        let mut days = Vec::new();
        for row in self.catalog.list::<ProcessOwner>(&FactKey::ALL)?.into_iter().filter(|row| !row.by_file) {
            let owner = hash_of(&row.owner);
            days.extend(touched.range((owner, 0)..=(owner, u32::MAX)).map(|(_, day)| (row.clone(), *day)));
        }
        self.mark_anew(days)
    }

    /// Works out the marks of whole days again, for the files that these processes are or may repeat.
    fn mark_anew(&self, days: Vec<(ProcessOwner, u32)>) -> Result<()> {
        let whole = |day: u32| Time::start_of_day(day)..=Time::start_of_day(day + 1).plus_millis(-1);
        let spans = Vec::from_iter(days.into_iter().map(|(row, day)| (row, whole(day))));
        let _alone = self.intake.marking.write();
        self.store_marks(self.mark_repeats(&self.overlaps_in(&spans)?, &mut [])?)
    }

    pub(super) fn mark_repeats(&self, overlaps: &[Overlap], new: &mut [Block]) -> Result<Marks> {
        let removal_before = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        let mut marks = Marks { new_repeats: 0, blocks: Vec::new(), removal_before };
        for overlap in overlaps {
            self.mark_overlap(overlap, new, &mut marks)?;
        }
        Ok(marks)
    }

    pub(super) fn store_marks(&self, marks: Marks) -> Result<()> {
        let touched = super::days_of(&marks.blocks);
        self.note_changed(touched.iter().copied())?;
        self.store_rewritten(marks.blocks, &marks.removal_before)?;
        self.note_changed(touched)
    }

    fn mark_overlap(&self, overlap: &Overlap, new: &mut [Block], marks: &mut Marks) -> Result<()> {
        let widened = |millis: i64| {
            overlap.times.start().plus_millis(-millis)..=overlap.times.end().plus_millis(millis)
        };
        // Lines near the edge of what is read may lack their match, so their marks stay as they are.
        let (decided, read) = (widened(CONTAINER_DELAY_MILLIS), widened(2 * CONTAINER_DELAY_MILLIS));

        let file_parts = self.parts_of(&overlap.files, true, &read, new)?;
        let files = self.lines_in(&file_parts, &overlap.files, &read, new)?;
        if files.is_empty() {
            return Ok(());
        }
        let sent_parts = self.parts_of(&overlap.senders, false, &read, new)?;
        let repeats = repeats_among(&files, self.lines_in(&sent_parts, &overlap.senders, &read, new)?);

        let stored_parts = self.parts_of(&overlap.files, true, &read, &[])?;
        for part in file_parts {
            let (key, is_new) = (part.block.key, new.iter().position(|block| block.key == part.block.key));
            // A block of several processes may have been marked for another just now.
            let Some(rows) = self.open_part(&part, if is_new.is_some() { new } else { &marks.blocks })?
            else {
                continue;
            };
            let damaged = |Damaged| StoreError::Damaged("a block that repeats lines".into());
            let flags = flags_of(&rows, &overlap.files, &decided, &repeats).map_err(damaged)?;
            let newly_marked = (0..rows.len()).filter(|row| flags[*row as usize] && !rows.is_repeat(*row));
            let positions = rows.positions().map_err(damaged)?;
            let was_stored = |row: &u32| {
                let holds = |stored: &Part| stored.positions.contains(&positions[*row as usize]);
                stored_parts.iter().any(|stored| stored.block.key.series() == key.series() && holds(stored))
            };
            if (0..rows.len()).all(|row| flags[row as usize] == rows.is_repeat(row)) {
                continue;
            }
            let count = newly_marked.filter(|row| is_new.is_some() && !was_stored(row)).count();
            marks.new_repeats += count as u64;
            let mut block = Block::with_repeats(&rows, flags).map_err(damaged)?;
            match is_new {
                Some(index) => new[index] = block,
                None => {
                    block.summary.merged = part.block.summary.is_some_and(|summary| summary.merged);
                    marks.blocks.retain(|earlier| earlier.key != key);
                    marks.blocks.push(block);
                }
            }
        }
        Ok(())
    }

    /// The parts of one route that these processes' owners have within `times`, stored or new.
    fn parts_of(
        &self,
        logged: &Logged,
        by_file: bool,
        times: &RangeInclusive<Time>,
        new: &[Block],
    ) -> Result<Vec<Part>> {
        let owners = BTreeSet::from_iter(logged.values().flatten());
        let hashes = BTreeSet::from_iter(owners.iter().map(hash_of));
        let mut blocks = Vec::from_iter(new.iter().map(Block::listed));
        for owner in owners {
            let directory = self.directory(owner)?;
            for day in directory.days.range(times.start().day()..=times.end().day()) {
                for place in &directory.places {
                    let stream = StreamId { owner: hash_of(owner), place: hash_of(place) };
                    blocks.extend(self.list_blocks(*day, stream.keys(*day, *times.start()))?);
                }
            }
        }
        blocks.retain(|block| {
            let key = block.key;
            hashes.contains(&key.stream.owner)
                && SourceKind::is_file(key.source) == by_file
                && key.latest >= *times.start()
        });
        let mut parts = visible_parts(blocks);
        parts.retain(|part| part.block.earliest() <= *times.end());
        Ok(parts)
    }

    fn lines_in(
        &self,
        parts: &[Part],
        logged: &Logged,
        times: &RangeInclusive<Time>,
        new: &[Block],
    ) -> Result<BTreeMap<Author, Vec<Line>>> {
        let mut lines = BTreeMap::new();
        for part in parts {
            // What cannot be read repeats nothing.
            if let Some(rows) = self.open_part(part, new)? {
                let _ = rows
                    .treated(self.secrets())
                    .and_then(|rows| add_lines(&rows, part, logged, times, &mut lines));
            }
        }
        Ok(lines)
    }

    /// From `at_hand` if it is there, and else from the store. `None` if it is damaged or gone.
    pub(super) fn open_part(&self, part: &Part, at_hand: &[Block]) -> Result<Option<Rows>> {
        let key = part.block.key;
        let body = match at_hand.iter().find(|block| block.key == key) {
            Some(block) => Some(block.body.clone()),
            None => self.engine.bodies(Space::Day(key.day()), &[key.to_bytes()])?.pop().flatten(),
        };
        Ok(body.and_then(|body| Rows::decode(body).ok()).filter(|rows| rows.key() == key))
    }
}

/// For each row, whether it is a repeat.
fn flags_of(
    rows: &Rows,
    files: &Logged,
    decided: &RangeInclusive<Time>,
    repeats: &HashSet<(SourceId, u64)>,
) -> Result<Vec<bool>, Damaged> {
    let (origins, origin_of, id_of) = (rows.origins()?, rows.origin_of()?, rows.ids()?);
    let flag = |row: u32| {
        let (id, process) = (id_of(row), origins[origin_of[row as usize] as usize].process);
        match decided.contains(&id.time) && files.contains_key(process) {
            true => repeats.contains(&(id.source, id.position)),
            false => rows.is_repeat(row),
        }
    };
    Ok((0..rows.len()).map(flag).collect())
}
