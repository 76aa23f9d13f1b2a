//! Reads the table that a Flume agent fills, a row for each line, in place. It is written to only on request.

mod key;
mod read;
mod survey;
mod write;

use std::sync::Arc;

use logvane_model::{SourceId, Time};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::write::FlumeRows;
use crate::{Fact, FactKey, Result, Store, StoreError, engine::Gateway};

/// The table's keys name no partition, so all of its rows count as one source.
pub const FLUME_SOURCE: SourceId = SourceId(0);

const FAMILY: &str = "logInfo";
const COLUMN: &str = "logInfo:body";

/// Flume may be this far behind when Logvane first reads the topic, and still lose nothing by stopping.
const FLUME_LAG_MILLIS: i64 = 10 * 60_000;

pub(crate) struct FlumeTable {
    gateway: Arc<Gateway>,
    name: String,
    survey: Mutex<survey::Survey>,
    /// Held while the whole table is surveyed.
    surveying: Mutex<()>,
}

impl FlumeTable {
    pub fn open(gateway: Arc<Gateway>, name: &str) -> Result<Self> {
        let problem = match gateway.families(name)? {
            Some(families) if families.iter().any(|family| family == FAMILY) => {
                return Ok(Self {
                    gateway,
                    name: name.into(),
                    survey: Mutex::default(),
                    surveying: Mutex::new(()),
                });
            }
            Some(_) => format!("HBase table {name} has no column family {FAMILY}, so Flume did not write it"),
            None => format!("HBase has no table {name}"),
        };
        Err(StoreError::Misconfigured(format!("{problem}; check --flume-table NAMESPACE:NAME")))
    }
}

/// Blocks hold all that Kafka delivered from this moment on. The Flume table answers for earlier
/// times, so that a line that both have is shown once.
#[derive(Serialize, Deserialize)]
struct ChangeOver {
    moment: Time,
}

impl Fact for ChangeOver {
    const KIND: &'static str = "change-over";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl Store {
    /// Notes that Kafka is being read from its earliest offsets, unless that was noted before.
    pub fn begin_change_over(&self) -> Result<()> {
        match self.change_over()? {
            Some(_) => Ok(()),
            None => self.catalog.put(&ChangeOver { moment: Time::now().plus_millis(-FLUME_LAG_MILLIS) }),
        }
    }

    pub(crate) fn change_over(&self) -> Result<Option<Time>> {
        Ok(self.catalog.get::<ChangeOver>(&FactKey::ALL)?.map(|change_over| change_over.moment))
    }
}
