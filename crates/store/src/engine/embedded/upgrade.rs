//! Moves a store of format 1 onto shelves, a file at a time, so that it needs little spare room.
//!
//! The old files wait in a folder of their own, and each goes once its rows are durable. While that
//! folder is there the upgrade is unfinished, and the next start goes on with it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io, mem,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use logvane_model::SourceId;

use super::{
    Embedded,
    files::{Lock, absent_is_none, numbered_files, remove_folder, sync_folder},
    format_1::{BODIES, INDEX, LATER_FORMAT, OldIndex, OldRow, days_with_bodies, name_of},
};
use crate::{
    Catalog, Engine, Result, Rows, StoreError, StreamId,
    block::BlockKey,
    catalog::{ProcessDay, row_of},
    engine::{Row, Space},
    intake::directory_rows,
    repair::{Finding, Report, was_forgotten, whole_blocks_in},
};

const WAITING: &str = "format-1";
const DONE: &str = "format-1.done";
/// Rows are stored about this much at a time.
const STEP_BYTES: usize = 8 << 20;

/// Sets the old files apart, if there are any. Returns false if version 0.1 has them open.
pub fn begin(store: &Path) -> io::Result<bool> {
    let lock = absent_is_none(Lock::take(&store.join(INDEX).join("lock")))?;
    if let Some(None) = lock {
        return Ok(false);
    }
    for name in [BODIES, INDEX] {
        let (from, to) = (store.join(name), store.join(WAITING).join(name));
        if from.exists() && !to.exists() {
            fs::create_dir_all(store.join(WAITING))?;
            fs::rename(from, to)?;
            sync_folder(&store.join(WAITING))?;
        }
    }
    Ok(true)
}

/// Without a report it stops at an index that is damaged.
pub fn finish(engine: Embedded, report: Option<&mut Report>) -> Result<Embedded> {
    let (waiting, done) = (engine.folder.join(WAITING), engine.folder.join(DONE));
    let engine = Arc::new(engine);
    if waiting.exists() {
        tracing::info!("upgrading the store to format 2, which Logvane 0.1 cannot open");
        let index = engine.blocks.on_disk(OldIndex::open(&waiting.join(INDEX), &waiting.join("copy")))?;
        let (catalog, folder) = (Catalog::new(engine.clone()), waiting.clone());
        Upgrade { engine: &engine, catalog, folder, index, report, recovered: 0 }.run()?;
        engine.blocks.on_disk(fs::rename(waiting, &done).and_then(|()| sync_folder(&engine.folder)))?;
    }
    engine.blocks.on_disk(remove_folder(&done))?;
    Ok(Arc::into_inner(engine).expect("the upgrade has let go of it"))
}

struct Upgrade<'a> {
    engine: &'a Embedded,
    catalog: Catalog,
    folder: PathBuf,
    index: OldIndex,
    report: Option<&'a mut Report>,
    /// Blocks whose bodies no row led to.
    recovered: u64,
}

impl Upgrade<'_> {
    fn run(mut self) -> Result<()> {
        let days = self.engine.blocks.on_disk(days_with_bodies(&self.folder.join(BODIES)))?;
        let mut facts = self.rows(Space::Catalog)?;
        // Then it is a store of format 2 that has lost its shelves.
        self.index.is_damaged |= facts.pop_if(|row| row.head == LATER_FORMAT).is_some();
        self.index.is_damaged |= !days.is_empty() && !facts.iter().any(|row| row.key == b"format/");
        self.check_index()?;
        let fact = |OldRow { key, head, .. }| Row { space: Space::Catalog, key, head, body: None };
        self.put(facts.into_iter().map(fact))?;
        for day in BTreeSet::from_iter(days.into_iter().chain(self.index.days())) {
            self.move_day(day)?;
        }
        let index = self.folder.join(INDEX);
        match self.report {
            Some(report) if self.index.is_damaged || self.index.ends_abruptly => {
                self.engine.blocks.on_disk(report.move_aside(&index))?;
                report.add(Finding::IndexRebuilt { folder: index.clone() });
                report.add(Finding::Unreadable { file: index, bytes: None });
            }
            _ if self.recovered > 0 || self.index.ends_abruptly => tracing::warn!(
                "the old index lacked its last writes, and {} blocks of records were recovered from their bodies. That is \
                 usual after a kill; otherwise the newest tokens and runs may be missing, so run `logvane repair`",
                self.recovered
            ),
            _ => {}
        }
        Ok(())
    }

    fn rows(&mut self, space: Space) -> Result<Vec<OldRow>> {
        let rows = self.index.rows(space);
        self.check_index().map(|()| rows)
    }

    fn check_index(&self) -> Result<()> {
        if self.index.is_damaged && self.report.is_none() {
            return Err(StoreError::Damaged(format!("the index in {}", self.folder.display())));
        }
        Ok(())
    }

    fn move_day(&mut self, day: u32) -> Result<()> {
        let (space, shelf) = (Space::Day(day), &self.engine.blocks);
        let folder = self.folder.join(BODIES).join(name_of(space));
        let path = |number: &u32| folder.join(format!("{number:06}"));
        let numbers = shelf.on_disk(numbered_files(&folder, ""))?.into_keys();
        let mut files = BTreeMap::from_iter(numbers.map(|number| (number, Vec::new())));
        for OldRow { key, head, location } in self.rows(space)? {
            if let Some(at) = location {
                let range = at.offset as usize..at.offset as usize + at.len as usize;
                files.entry(at.segment).or_default().push((range, Row { space, key, head, body: None }));
            }
        }
        // An index that has lost its end names places from which bodies have moved since.
        let (mut whole, mut lost) = (WholeBlocks::default(), Vec::new());
        for (number, rows) in &mut files {
            lost.extend(self.take_lost(&path(number), rows, &mut whole)?);
        }
        for (number, rows) in files {
            self.move_file(&path(&number), rows, &mut whole)?;
        }
        lost.retain(|row| BlockKey::from_bytes(&row.key).is_some_and(|key| !whole.hold(&key)));
        if !lost.is_empty() {
            let mut ledger = shelf.ledger.lock();
            shelf.note_damaged_day(&mut ledger, day);
            shelf.flush(&ledger)?;
        }
        self.put(lost.into_iter())
    }

    /// Leaves the rows whose bodies are whole in this file, and returns those that no earlier start moved.
    fn take_lost(&self, file: &Path, rows: &mut Vec<Placed>, whole: &mut WholeBlocks) -> Result<Vec<Row>> {
        let (bytes, mut lost, mut facts) = (self.read(file)?, Vec::new(), BTreeMap::new());
        for (range, row) in mem::take(rows) {
            let body = bytes.get(range.clone()).unwrap_or_default();
            if let Some(block) = Rows::decode(body.into()).ok().filter(|it| it.key().to_bytes() == row.key) {
                whole.add(block.key());
                facts.extend(process_days(&block).into_iter().map(|row| (row.key.clone(), row)));
                rows.push((range, row));
            } else if self.engine.head(row.space, &row.key)?.is_some() {
                BlockKey::from_bytes(&row.key).into_iter().for_each(|key| whole.add(key));
            } else {
                lost.push(Row { body: Some(body.into()), ..row });
            }
        }
        self.catalog.put_missing(facts.into_values())?;
        Ok(lost)
    }

    fn move_file(&mut self, file: &Path, mut rows: Vec<Placed>, whole: &mut WholeBlocks) -> Result<()> {
        let (bytes, shelf) = (self.read(file)?, &self.engine.blocks);
        rows.sort_by_key(|(range, _)| range.start);
        let (mut moved, mut unlisted, mut from) = (Vec::new(), Vec::new(), 0);
        for (range, row) in rows {
            unlisted.extend(bytes.get(from..range.start));
            from = range.end;
            moved.push(Row { body: Some(bytes[range].into()), ..row });
        }
        unlisted.extend(bytes.get(from..));

        let (mut unreadable, mut facts) =
            (unlisted.iter().map(|bytes| bytes.len()).sum::<usize>(), BTreeMap::new());
        for block in unlisted.into_iter().flat_map(whole_blocks_in) {
            unreadable -= block.body.len();
            // A deleted body lingers, but then another block holds its records, or they were forgotten.
            if !whole.hold(&block.key) && !was_forgotten(&self.catalog, &block)? {
                self.recovered += 1;
                whole.add(block.key);
                facts.extend(directory_rows(&block).into_iter().map(|row| (row.key.clone(), row)));
                moved.push(block.into_row());
            }
        }
        if let Some(report) = self.report.as_mut().filter(|_| unreadable > 0) {
            shelf.on_disk(report.copy_aside(file))?;
            report.add(Finding::Unreadable { file: file.into(), bytes: Some(unreadable as u64) });
        }
        self.catalog.put_missing(facts.into_values())?;
        self.put(moved.into_iter())?;
        shelf.on_disk(absent_is_none(fs::remove_file(file))).map(drop)
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        Ok(self.engine.blocks.on_disk(absent_is_none(fs::read(file)))?.unwrap_or_default())
    }

    fn put(&self, rows: impl Iterator<Item = Row>) -> Result<()> {
        let (mut step, mut bytes) = (Vec::new(), 0);
        for row in rows {
            bytes += row.head.len() + row.body.as_ref().map_or(0, Vec::len);
            step.push(row);
            if bytes > STEP_BYTES {
                self.engine.put(mem::take(&mut step))?;
                bytes = 0;
            }
        }
        self.engine.put(step)
    }
}

/// A row, and where in its file its body is.
type Placed = (Range<usize>, Row);

/// The blocks of a day that can be read, by series.
#[derive(Default)]
struct WholeBlocks(BTreeMap<(StreamId, u32, SourceId), Vec<BlockKey>>);

impl WholeBlocks {
    fn add(&mut self, key: BlockKey) {
        self.0.entry(key.series()).or_default().push(key);
    }

    fn hold(&self, key: &BlockKey) -> bool {
        self.0.get(&key.series()).into_iter().flatten().any(|whole| whole.holds(key))
    }
}

/// The rows that format 1 did not write.
fn process_days(block: &Rows) -> Vec<Row> {
    let (owner, day) = (block.key().stream.owner, block.key().day());
    let mut processes =
        BTreeSet::from_iter(block.origins().into_iter().flatten().map(|origin| origin.process));
    processes.remove("");
    processes.into_iter().map(|process| row_of(&ProcessDay { owner, day, process: process.into() })).collect()
}
