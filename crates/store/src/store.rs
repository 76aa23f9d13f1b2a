//! The handle on one store: opening it, and reading its directory.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, RandomState},
    path::Path,
    sync::Arc,
};

use logvane_model::{Owner, Time};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    Catalog, Directory, Engine, Fact, FactKey, KnownOwner, Link, OwnerScope, Result, StoreError,
    catalog::{DayOwner, Detail, OwnerDetail, ProcessOwner, row_of},
    engine::{Disk, DiskLimit, Embedded, Gateway, Hbase, Space},
    expire::ListedSources,
    flume::FlumeTable,
    intake::Intake,
    search::DigestCache,
};

/// The layout of keys and catalog rows.
const FORMAT: u32 = 1;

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
    pub(crate) intake: Intake,
    pub(crate) digests: DigestCache,
    pub(crate) listed_sources: Mutex<ListedSources>,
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
        let mut format = catalog.get::<Format>(&FactKey::ALL)?;
        if format.is_none() {
            // Of servers that first start at once, all take the id of the quickest.
            let id = RandomState::new().hash_one(Time::now());
            engine.put_if_absent(row_of(&Format { version: FORMAT, id }))?;
            format = catalog.get(&FactKey::ALL)?;
        }
        let format = format.ok_or_else(|| {
            StoreError::Unavailable(
                "the store did not keep its first row; check its clock, and try again".into(),
            )
        })?;
        if format.version > FORMAT {
            return Err(StoreError::NewerFormat(format.version));
        }
        Ok(Self {
            id: format.id,
            engine,
            catalog,
            flume: None,
            unmerged: Mutex::default(),
            intake: Intake::default(),
            digests: DigestCache::default(),
            listed_sources: Mutex::default(),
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

    /// What is known to be wrong with its files. It does not wait for the engine.
    pub fn damage(&self) -> Option<String> {
        self.engine.damage()
    }

    /// `None` on HBase.
    pub fn disk(&self) -> Result<Option<Disk>> {
        self.engine.disk()
    }

    /// Takes off the disk what has been deleted.
    pub fn clear_waste(&self) -> Result<()> {
        let days = self.days()?.into_iter().map(Space::Day);
        self.engine.purge(&Vec::from_iter(days.chain([Space::Catalog])))
    }

    /// New records are refused while the limit is reached.
    pub fn limit_disk(&self, limit: DiskLimit) {
        self.engine.limit_disk(limit);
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
        let rows = self.catalog.list::<ProcessOwner>(&FactKey::of(&process))?;
        let mut owners = Vec::from_iter(rows.into_iter().map(|row| row.owner));
        // An owner has a row for each route.
        owners.dedup();
        Ok(owners)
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
}
