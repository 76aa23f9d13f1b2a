//! An owner's records of a span of time, as one deployment of a job id has them: listing and removing them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use logvane_model::{Owner, Time};

use crate::{
    BlockBuilder, Directory, FactKey, Result, Rows, Search, Store, StreamId,
    block::{Block, Listed, hash_of},
    catalog::ProcessDay,
    engine::Space,
    remove::OwnerDays,
};

impl Store {
    /// The directory with only the days and places that have blocks in `times`, and those days' processes.
    pub fn directory_within(&self, owner: &Owner, times: &Range<Time>) -> Result<Directory> {
        let mut directory = self.directory(owner)?;
        if *times == Search::ALL_TIME {
            return Ok(directory);
        }
        directory.days.retain(|day| days_of(times).contains(day));

        let stream = |place| StreamId { owner: hash_of(owner), place: hash_of(place) };
        let mut unseen =
            BTreeMap::from_iter(directory.places.iter().map(|place| (stream(place), place.clone())));
        // Nearly every place logs on the first day, which leaves only empty ranges for the others.
        for day in &directory.days {
            let keys = Vec::from_iter(unseen.keys().map(|stream| stream.keys(*day, times.start)));
            let entries = self.engine.scan_each(Space::Day(*day), &keys)?.into_iter().flatten();
            for block in entries.filter_map(Listed::from_entry).filter(|block| reaches_into(block, times)) {
                unseen.remove(&block.key.stream);
            }
        }
        let unseen = BTreeSet::from_iter(unseen.into_values());
        directory.places.retain(|place| !unseen.contains(place) || directory.flume_places.contains(place));

        let mut logged = self.catalog.list::<ProcessDay>(&FactKey::of(owner))?;
        logged.retain(|row| directory.days.contains(&row.day));
        // Version 0.1 did not say who logged on which day.
        if directory.days.is_subset(&logged.iter().map(|row| row.day).collect()) {
            directory.processes = logged.into_iter().map(|row| row.process).collect();
        }
        Ok(directory)
    }

    /// Removes an owner's records of these times. A block that also has others is written anew
    /// without them, under the key that it had.
    pub fn forget_span(&self, owner: &Owner, times: &Range<Time>) -> Result<()> {
        let all_days = self.directory(owner)?.days;
        let days = BTreeSet::from_iter(all_days.range(days_of(times)).copied());
        let sweep = || {
            self.note_changed(days.iter().map(|day| (hash_of(owner), *day)))?;
            days.iter().try_for_each(|day| self.cut_out(owner, *day, times))?;
            self.delete_digests(owner, &all_days)
        };
        sweep()?;
        let mut left_empty = BTreeSet::new();
        for day in &days {
            if self.list_owner_blocks(hash_of(owner), *day)?.is_empty() {
                left_empty.insert(*day);
            }
        }
        self.unlist_days(&OwnerDays::from([(owner.clone(), left_empty)]))?;
        self.unlist_unused(owner)?;
        self.mark_removals([hash_of(owner)])?;
        sweep()?;
        self.engine.purge(&Vec::from_iter(all_days.iter().copied().map(Space::Day).chain([Space::Catalog])))
    }

    fn cut_out(&self, owner: &Owner, day: u32, times: &Range<Time>) -> Result<()> {
        // Merging and marking write what they have read, which would bring the records back.
        let _alone = self.intake.marking.write();
        let mut doomed = Vec::new();
        for block in self.list_owner_blocks(hash_of(owner), day)? {
            if times.contains(&block.earliest()) && times.contains(&block.key.latest) {
                doomed.push(block.key);
            } else if reaches_into(&block, times) {
                let body = self.engine.bodies(Space::Day(day), &[block.key.to_bytes()])?.pop().flatten();
                match body.and_then(|body| rest_of(&block, body, times)) {
                    Some(rest) => self.engine.put(vec![rest.into_row()])?,
                    // Nobody can read its other records, but its bytes may still hold those that must go.
                    None => doomed.push(block.key),
                }
            }
        }
        self.delete_keys(doomed)
    }
}

/// The block without its records of these times. `None` if it is damaged.
fn rest_of(block: &Listed, body: Vec<u8>, times: &Range<Time>) -> Option<Block> {
    let rows = Rows::decode(body).ok().filter(|rows| rows.key() == block.key)?;
    let mut builder = BlockBuilder::new(rows.stream.clone(), rows.source);
    builder.append_where(&rows, |id| !times.contains(&id.time)).ok()?;
    let mut rest = Block::seal(builder).ok()?;
    rest.summary.merged = block.summary.is_some_and(|summary| summary.merged);
    Some(rest)
}

fn reaches_into(block: &Listed, times: &Range<Time>) -> bool {
    block.earliest() < times.end && block.key.latest >= times.start
}

fn days_of(times: &Range<Time>) -> Range<u32> {
    times.start.day()..times.end.plus_millis(-1).day() + 1
}
