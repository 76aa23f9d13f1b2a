//! Small facts beside the blocks: one row for each, written blindly and never read to be changed.

mod boundaries;
mod directory;
mod files;
mod first_times;
mod notes;
mod process_day;
mod sources;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use logvane_parse::{Secrets, secrets::mask_json};
use serde::{Serialize, de::DeserializeOwned};

pub use boundaries::{Boundary, BoundaryKind};
pub(crate) use directory::{DayOwner, Detail, OwnerDetail, ProcessOwner};
pub use directory::{Directory, KnownOwner, Link};
pub use files::{Bookmark, CarriedLine, CarriedText, FileCheckpoint, FileLabels, Framing, OpenRecord, Point};
pub(crate) use first_times::FirstTimes;
pub(crate) use notes::Notes;
pub(crate) use process_day::ProcessDay;
pub use sources::{Pin, Progress, Source, SourceKind};

use crate::{
    Engine, Result, StoreError,
    block::hash_of,
    engine::{Row, Space, prefix_range},
};

/// A kind of catalog row. Its value is its JSON, so a later version can add fields with defaults.
pub trait Fact: Serialize + DeserializeOwned {
    /// Starts every key of this kind.
    const KIND: &'static str;

    /// Whether readers that keep these in memory should load them again after a write.
    const CACHED: bool = false;

    /// Whether it quotes Flink or a user's job, and so is masked as it is written and as it is read.
    const HAS_FLINKS_TEXT: bool = false;

    /// What the fact is about. A fact with the same key replaces it.
    fn key(&self) -> FactKey;
}

/// The parts of a key, eight bytes each. The first few of them select a group of facts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FactKey(Vec<u8>);

impl FactKey {
    /// Selects every fact of a kind.
    pub const ALL: Self = Self(Vec::new());

    pub fn of(part: &impl Serialize) -> Self {
        Self::ALL.and(part)
    }

    /// Adds a hash of `part`, so that no text is too long or can run into the next.
    pub fn and(self, part: &impl Serialize) -> Self {
        self.number(hash_of(part))
    }

    /// Adds a part that sorts.
    pub fn number(mut self, number: u64) -> Self {
        self.0.extend(number.to_be_bytes());
        self
    }

    fn bytes<F: Fact>(&self) -> Vec<u8> {
        [F::KIND.as_bytes(), b"/", &self.0].concat()
    }
}

pub struct Catalog {
    engine: Arc<dyn Engine>,
    changes: AtomicU64,
    secrets: Secrets,
}

impl Catalog {
    pub(crate) fn new(engine: Arc<dyn Engine>) -> Self {
        Self { engine, changes: AtomicU64::new(0), secrets: Secrets::Mask }
    }

    pub(crate) fn with_secrets(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    pub fn put<F: Fact>(&self, fact: &F) -> Result<()> {
        self.put_rows(vec![self.row_of(fact)], F::CACHED)
    }

    pub fn get<F: Fact>(&self, key: &FactKey) -> Result<Option<F>> {
        self.engine.head(Space::Catalog, &key.bytes::<F>())?.map(|value| self.decode(&value)).transpose()
    }

    /// The facts whose keys start with `group`, in key order.
    pub fn list<F: Fact>(&self, group: &FactKey) -> Result<Vec<F>> {
        let entries = self.engine.scan(Space::Catalog, prefix_range(&group.bytes::<F>()))?;
        entries.iter().map(|(_, value)| self.decode(value)).collect()
    }

    /// The facts of a kind from a key on.
    pub(crate) fn list_from<F: Fact>(&self, first: &FactKey) -> Result<Vec<F>> {
        let keys = first.bytes::<F>()..prefix_range(&FactKey::ALL.bytes::<F>()).end;
        self.engine.scan(Space::Catalog, keys)?.iter().map(|(_, value)| self.decode(value)).collect()
    }

    /// Removes for good the facts of a group that `doomed` picks, and returns them.
    pub fn remove<F: Fact>(&self, group: &FactKey, doomed: impl Fn(&F) -> bool) -> Result<Vec<F>> {
        let (mut keys, mut facts) = (Vec::new(), Vec::new());
        for (key, value) in self.engine.scan(Space::Catalog, prefix_range(&group.bytes::<F>()))? {
            let fact = self.decode(&value)?;
            if doomed(&fact) {
                keys.push(key);
                facts.push(fact);
            }
        }
        self.remove_keys(keys)?;
        Ok(facts)
    }

    /// Removes facts of any kinds with one write.
    pub(crate) fn remove_keys(&self, keys: Vec<Vec<u8>>) -> Result<()> {
        if !keys.is_empty() {
            self.engine.delete(Space::Catalog, keys)?;
            self.note_change();
        }
        Ok(())
    }

    /// Stores the rows whose keys have none, and says how many those are.
    pub(crate) fn put_missing(&self, rows: impl IntoIterator<Item = Row>) -> Result<usize> {
        let mut missing = Vec::new();
        for row in rows {
            if self.engine.head(Space::Catalog, &row.key)?.is_none() {
                missing.push(row);
            }
        }
        let count = missing.len();
        self.put_rows(missing, true).map(|()| count)
    }

    /// Grows whenever this process changes a [`Fact::CACHED`] fact.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    pub(crate) fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::Release);
    }

    pub(crate) fn put_rows(&self, rows: Vec<Row>, cached: bool) -> Result<()> {
        if !rows.is_empty() {
            self.engine.put(rows)?;
            if cached {
                self.note_change();
            }
        }
        Ok(())
    }

    pub(crate) fn row_of<F: Fact>(&self, fact: &F) -> Row {
        let row = row_of(fact);
        Row { head: self.masked::<F>(&row.head).unwrap_or(row.head), ..row }
    }

    fn decode<F: Fact>(&self, value: &[u8]) -> Result<F> {
        serde_json::from_slice(self.masked::<F>(value).as_deref().unwrap_or(value))
            .map_err(|_| StoreError::Damaged(format!("a `{}` row of the catalog", F::KIND)))
    }

    fn masked<F: Fact>(&self, json: &[u8]) -> Option<Vec<u8>> {
        (F::HAS_FLINKS_TEXT && self.secrets == Secrets::Mask).then(|| mask_json(json)).flatten()
    }
}

pub(crate) fn row_of<F: Fact>(fact: &F) -> Row {
    let head = serde_json::to_vec(fact).expect("a fact is plain data with text keys");
    Row { space: Space::Catalog, key: key_of(fact), head, body: None }
}

pub(crate) fn key_of<F: Fact>(fact: &F) -> Vec<u8> {
    fact.key().bytes::<F>()
}
