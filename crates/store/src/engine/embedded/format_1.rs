//! Reads the index of format 1: a fjall database, with a keyspace for the catalog and for each day.

use std::{
    fs, io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use fjall::{Database, KeyspaceCreateOptions, PersistMode};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::files::{absent_is_none, create_whole, remove_folder};
use crate::engine::Space;

pub const INDEX: &str = "index";
pub const BODIES: &str = "bodies";
/// The only fact in the index that turns version 0.1 away.
pub const LATER_FORMAT: &[u8] = br#"{"version":2,"id":0}"#;
/// Ends each batch of a journal, after a tag and the checksum of its items.
const TRAILER: &[u8] = b"FJL\x03";
/// A batch starts with this many bytes, and ends with as many.
const BATCH_EDGE_BYTES: usize = 13;

/// Where a body is, among the files of its day.
#[derive(Clone, Copy, Deserialize)]
pub struct Location {
    pub segment: u32,
    pub offset: u64,
    pub len: u32,
}

pub struct OldRow {
    pub key: Vec<u8>,
    pub head: Vec<u8>,
    pub location: Option<Location>,
}

pub struct OldIndex {
    /// `None` if it cannot be opened.
    database: Option<Database>,
    /// Something that it once had cannot be read.
    pub is_damaged: bool,
    /// Its journal ends inside a write: the process was killed, or the file was cut.
    pub ends_abruptly: bool,
}

impl OldIndex {
    /// Works on a copy, since fjall cuts a journal off at the first byte that it cannot read.
    pub fn open(original: &Path, copy: &Path) -> io::Result<Self> {
        let mut index = Self { database: None, is_damaged: false, ends_abruptly: false };
        remove_folder(copy)?;
        let mut journals = Vec::new();
        if original.exists() {
            index.copy(original, copy, &mut journals)?;
            fs::write(copy.join("lock"), [])?;
            fs::write(copy.join("version"), TRAILER)?;
        }
        if !journals.is_empty() {
            let open = || Database::builder(copy).cache_size(1 << 20).open();
            index.database = match catch_unwind(AssertUnwindSafe(open)) {
                Ok(Err(fjall::Error::Io(error))) if error.kind() == io::ErrorKind::StorageFull => {
                    return Err(error);
                }
                opened => opened.ok().and_then(Result::ok),
            };
        }
        let was_cut =
            |(path, len): &(PathBuf, usize)| fs::metadata(path).is_ok_and(|it| it.len() < *len as u64);
        index.is_damaged |= index.database.is_none() || journals.iter().any(was_cut);
        Ok(index)
    }

    fn copy(&mut self, from: &Path, to: &Path, journals: &mut Vec<(PathBuf, usize)>) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() {
                self.copy(&from, &to, journals)?;
            } else if from.extension().is_some_and(|extension| extension == "jnl") {
                let batches = self.whole_batches(&fs::read(from)?);
                fs::write(&to, &batches)?;
                journals.push((to, batches.len()));
            } else {
                fs::copy(from, to)?;
            }
        }
        Ok(())
    }

    /// Leaves out the damaged batches of a journal, so that they do not cost all that follow.
    fn whole_batches(&mut self, journal: &[u8]) -> Vec<u8> {
        let (mut kept, mut starts) = (Vec::new(), vec![0]);
        for end in memchr::memmem::find_iter(journal, TRAILER).map(|at| at + TRAILER.len()) {
            // The trailer's bytes may also be part of a key, so a batch may have begun at an earlier one.
            if let Some(nth) = starts.iter().rposition(|start| is_whole_batch(&journal[*start..end])) {
                kept.extend(&journal[starts[nth]..end]);
                self.is_damaged |= nth > 0;
                starts.clear();
            }
            starts.push(end);
        }
        self.is_damaged |= starts.len() > 1;
        // A journal is made long before it is written, so zeros follow its end.
        let rest = &journal[starts[starts.len() - 1]..];
        self.ends_abruptly |= rest.iter().take(BATCH_EDGE_BYTES).any(|byte| *byte != 0);
        kept
    }

    pub fn days(&self) -> Vec<u32> {
        let names = self.database.iter().flat_map(Database::list_keyspace_names);
        names.filter_map(|name| day_named(&name)).collect()
    }

    /// As many of a space's rows as can be read.
    pub fn rows(&mut self, space: Space) -> Vec<OldRow> {
        let (mut rows, name) = (Vec::new(), name_of(space));
        let Some(database) = self.database.as_ref().filter(|it| it.keyspace_exists(&name)) else {
            return rows;
        };
        let read = || {
            for row in database.keyspace(&name, KeyspaceCreateOptions::default).ok()?.iter() {
                let (key, value) = row.into_inner().ok()?;
                let (location, head) = postcard::take_from_bytes(&value).ok()?;
                rows.push(OldRow { key: key.to_vec(), head: head.into(), location });
            }
            Some(())
        };
        self.is_damaged |= !matches!(catch_unwind(AssertUnwindSafe(read)), Ok(Some(())));
        rows
    }
}

fn is_whole_batch(batch: &[u8]) -> bool {
    let Some(end) = batch.len().checked_sub(BATCH_EDGE_BYTES) else { return false };
    let items = batch.get(BATCH_EDGE_BYTES..end);
    items.is_some_and(|items| batch[end + 1..].starts_with(&xxh3_64(items).to_le_bytes()))
}

/// Of a keyspace, and of a day's folder of bodies.
pub fn name_of(space: Space) -> String {
    match space {
        Space::Catalog => "catalog".into(),
        Space::Day(day) => format!("day-{day}"),
    }
}

fn day_named(name: &str) -> Option<u32> {
    name.strip_prefix("day-")?.parse().ok()
}

pub fn days_with_bodies(folder: &Path) -> io::Result<Vec<u32>> {
    let mut days = Vec::new();
    for entry in absent_is_none(fs::read_dir(folder))?.into_iter().flatten() {
        days.extend(entry?.file_name().to_str().and_then(day_named));
    }
    Ok(days)
}

/// Leaves an index of format 1 that names a later format. Version 0.1 then asks to be upgraded, where
/// it would otherwise show an empty store and write to it.
pub fn turn_away(store: &Path) -> io::Result<()> {
    if store.join(INDEX).join("version").exists() {
        return Ok(());
    }
    let write = |draft: &Path| {
        // A new journal is a sparse file of 64 MB until it is opened again.
        drop(Database::builder(draft).open()?);
        let database = Database::builder(draft).open()?;
        let catalog = database.keyspace(&name_of(Space::Catalog), KeyspaceCreateOptions::default)?;
        catalog.insert("format/", [b"\0", LATER_FORMAT].concat())?;
        database.persist(PersistMode::SyncData)
    };
    create_whole(&store.join(INDEX), |draft| write(draft).map_err(io::Error::other))
}
