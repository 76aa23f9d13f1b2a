//! The handle on one store: opening it, storing batches, and reading its directory.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, RandomState},
    path::Path,
    sync::Arc,
};

use foldhash::HashSet;
use logvane_model::{Owner, SourceId, Time};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Catalog, Destination, Directory, Engine, Fact, FactKey, FileCheckpoint, KnownOwner, Link,
    OwnerScope, Result, SourceKind, StoreError,
    block::{Block, hash_of},
    catalog::{DayOwner, Detail, OwnerDetail, ProcessOwner, row_of},
    engine::{Embedded, Gateway, Hbase, Row},
    flume::FlumeTable,
    remove::Removal,
};

/// The layout of keys and catalog rows.
const FORMAT: u32 = 1;

/// Directory rows that are remembered as written. Past it they are just written again.
const REMEMBERED_ROWS: usize = 200_000;

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
    /// Tells this store from every other.
    id: u64,
}

impl Fact for Format {
    const KIND: &'static str = "format";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

pub struct Store {
    id: u64,
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) flume: Option<Arc<FlumeTable>>,
    /// The owners and days that may have blocks to merge.
    pub(crate) unmerged: Mutex<BTreeSet<(u64, u32)>>,
    written: Mutex<WrittenRows>,
}

/// The directory rows that need not be written again, unless something was removed since.
#[derive(Default)]
struct WrittenRows {
    keys: HashSet<Vec<u8>>,
    last_removal: Option<Removal>,
}

impl Store {
    pub fn embedded(folder: &Path) -> Result<Self> {
        Self::on(Arc::new(Embedded::open(folder)?))
    }

    /// Keeps blocks in `table`, which it creates, and also reads `flume_table`, which it never changes.
    pub fn hbase(address: &str, table: &str, flume_table: Option<&str>) -> Result<Self> {
        Self::through(Gateway::new(address), table, flume_table)
    }

    pub fn through(gateway: Gateway, table: &str, flume_table: Option<&str>) -> Result<Self> {
        let gateway = Arc::new(gateway);
        let flume = flume_table.map(|name| FlumeTable::open(gateway.clone(), name)).transpose()?;
        let store = Self::on(Arc::new(Hbase::open(gateway, table)?))?;
        Ok(Self { flume: flume.map(Arc::new), ..store })
    }

    pub fn on(engine: Arc<dyn Engine>) -> Result<Self> {
        let catalog = Arc::new(Catalog::new(engine.clone()));
        let format = match catalog.get::<Format>(&FactKey::ALL)? {
            Some(format) if format.version > FORMAT => return Err(StoreError::NewerFormat(format.version)),
            Some(format) => format,
            None => {
                let format = Format { version: FORMAT, id: RandomState::new().hash_one(Time::now()) };
                catalog.put(&format)?;
                format
            }
        };
        Ok(Self {
            id: format.id,
            engine,
            catalog,
            flume: None,
            unmerged: Mutex::default(),
            written: Mutex::default(),
        })
    }

    /// Tells this store from every other.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Whether other processes can change it while it is open.
    pub fn is_shared(&self) -> bool {
        self.engine.is_shared()
    }

    /// Every owner with records, and every link between ids. A large Flume table's runs are added
    /// as they are found.
    pub fn owners_and_links(&self) -> Result<(Vec<KnownOwner>, Vec<Link>)> {
        let (mut owners, mut links) = (self.catalog.list(&FactKey::ALL)?, self.catalog.list(&FactKey::ALL)?);
        if let Some(flume) = &self.flume {
            flume.keep_surveyed(&self.catalog)?;
            flume.add_known(&mut owners, &mut links);
        }
        Ok((owners, links))
    }

    pub fn directory(&self, owner: &Owner) -> Result<Directory> {
        let details = self.catalog.list::<OwnerDetail>(&FactKey::of(owner))?;
        let mut directory = Directory::new(owner.clone(), details.into_iter().map(|row| row.detail));
        if let Some(flume) = &self.flume {
            flume.add_places(&mut directory, &self.catalog)?;
        }
        Ok(directory)
    }

    pub fn processes(&self) -> Result<BTreeSet<String>> {
        Ok(self.catalog.list::<ProcessOwner>(&FactKey::ALL)?.into_iter().map(|row| row.process).collect())
    }

    /// The owners that a process logged for.
    pub fn owners_in(&self, process: &str) -> Result<Vec<Owner>> {
        Ok(self
            .catalog
            .list::<ProcessOwner>(&FactKey::of(&process))?
            .into_iter()
            .map(|row| row.owner)
            .collect())
    }

    /// The scope of a search over all records.
    pub fn everything(&self) -> Result<Vec<OwnerScope>> {
        let mut directories = BTreeMap::new();
        for DayOwner { day, owner } in self.catalog.list(&FactKey::ALL)? {
            let entry =
                directories.entry(owner).or_insert_with_key(|owner| Directory::new(owner.clone(), []));
            entry.add(Detail::Day(day));
        }
        if let Some(flume) = &self.flume {
            flume.add_all_places(&mut directories, &self.catalog)?;
        }
        Ok(directories.values().map(OwnerScope::whole).collect())
    }

    /// Writes the directory rows that this process has not written since the last removal.
    fn write_directory(&self, rows: &[Row]) -> Result<()> {
        let mut new = BTreeMap::new();
        let written = self.written.lock();
        for row in rows.iter().filter(|row| !written.keys.contains(&row.key)) {
            new.entry(row.key.clone()).or_insert_with(|| row.clone());
        }
        drop(written);
        let (keys, rows): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        self.catalog.put_rows(rows, true)?;
        let mut written = self.written.lock();
        if written.keys.len() > REMEMBERED_ROWS {
            written.keys.clear();
        }
        written.keys.extend(keys);
        Ok(())
    }

    /// Whether anything was removed since the last call, which may have taken directory rows with it.
    fn removal_happened(&self) -> Result<bool> {
        let last_removal = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        let mut written = self.written.lock();
        let happened = written.last_removal != last_removal;
        if happened {
            *written = WrittenRows { keys: HashSet::default(), last_removal };
        }
        Ok(happened)
    }
}

impl Destination for Store {
    fn store(&self, Batch { blocks, facts }: Batch) -> Result<()> {
        let mut directory: Vec<Row> = blocks.iter().flat_map(directory_rows).collect();
        directory.extend(facts.links.iter().map(row_of));
        directory.extend(facts.details.iter().map(row_of));
        directory.extend(facts.sources.iter().map(row_of));
        self.write_directory(&directory)?;

        let touched: Vec<_> = blocks.iter().map(|block| (block.key.stream.owner, block.key.day())).collect();
        if !blocks.is_empty() {
            self.engine.put(blocks.into_iter().map(Block::into_row).collect())?;
        }
        if self.removal_happened()? {
            self.write_directory(&directory)?;
        }

        let durable = facts.progress.iter().map(row_of).chain(facts.checkpoints.iter().map(row_of));
        self.catalog.put_rows(durable.collect(), false)?;
        self.unmerged.lock().extend(touched);
        Ok(())
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.catalog.list(&FactKey::ALL.number(fingerprint))
    }

    fn forget(&self, source: SourceId) -> Result<()> {
        self.forget_source(source)
    }
}

fn directory_rows(block: &Block) -> Vec<Row> {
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
    for process in &block.processes {
        rows.push(row_of(&ProcessOwner { process: process.clone(), owner: owner.clone() }));
        rows.push(detail(Detail::Process(process.clone())));
    }
    rows
}
