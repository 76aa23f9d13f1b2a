//! Writes the rows that lead to blocks, each once.

use std::collections::BTreeMap;

use foldhash::HashSet;
use logvane_model::Time;

use crate::{
    KnownOwner, Result, SourceKind, Store,
    block::{Block, hash_of},
    catalog::{DayOwner, Detail, FirstTimes, OwnerDetail, ProcessDay, ProcessOwner, row_of},
    engine::Row,
    remove::Removal,
};

/// Directory rows that are remembered as written. Past it they are just written again.
const REMEMBERED_ROWS: usize = 200_000;

/// The directory rows that need not be written again, unless something was removed since.
#[derive(Default)]
pub(super) struct WrittenRows {
    keys: HashSet<Vec<u8>>,
    first_times: FirstTimes,
    last_removal: Option<Removal>,
}

impl Store {
    /// Writes the directory rows that this process has not written since the last removal.
    pub(super) fn write_directory(&self, rows: &[Row]) -> Result<()> {
        let mut new = BTreeMap::new();
        let written = self.intake.written.lock();
        for row in
            rows.iter().filter(|row| !written.keys.contains(&row.key) && !FirstTimes::is_owner_row(row))
        {
            new.entry(row.key.clone()).or_insert_with(|| row.clone());
        }
        let owners = written.first_times.earliest_of(rows);
        drop(written);
        let (owners, first_times) = self.catalog.earlier_owner_rows(owners)?;
        let (keys, rows): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        self.catalog.put_rows(rows.into_iter().chain(owners).collect(), true)?;
        let mut written = self.intake.written.lock();
        written.first_times.remember(first_times);
        if written.keys.len() > REMEMBERED_ROWS {
            written.keys.clear();
        }
        written.keys.extend(keys);
        Ok(())
    }

    /// Whether anything was removed since the last call, which may have taken directory rows with it.
    pub(super) fn removal_happened(&self) -> Result<bool> {
        let last_removal = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        let mut written = self.intake.written.lock();
        let happened = written.last_removal != last_removal;
        if happened {
            *written = WrittenRows { last_removal, ..WrittenRows::default() };
            self.intake.processes.lock().outdate();
        }
        Ok(happened)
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
    for row in process_rows(block) {
        rows.push(row_of(&ProcessDay { owner: hash_of(owner), day, process: row.process.clone() }));
        rows.extend([row_of(&row), detail(Detail::Process(row.process))]);
    }
    rows
}

pub(super) fn process_rows(block: &Block) -> impl Iterator<Item = ProcessOwner> {
    let (owner, by_file) = (&block.stream.owner, SourceKind::is_file(block.key.source));
    block.processes.iter().map(move |process| ProcessOwner {
        process: process.clone(),
        owner: owner.clone(),
        by_file,
    })
}
