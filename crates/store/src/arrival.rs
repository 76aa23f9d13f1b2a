//! How records are arriving: by which way, and how late.

use logvane_model::Time;

use crate::{Directory, Result, Store, block::hash_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    pub logged: Time,
    /// Not known once its block has been merged.
    pub stored: Option<Time>,
}

impl Store {
    /// Whether new lines come through the Flume table, since Kafka has never been read here.
    pub fn flume_table_is_live(&self) -> Result<bool> {
        Ok(self.flume.is_some() && self.change_over()?.is_none())
    }

    pub fn last_arrival(&self, directory: &Directory) -> Result<Option<Arrival>> {
        let Some(day) = directory.days.last() else { return Ok(None) };
        let arrivals =
            self.list_owner_blocks(hash_of(&directory.owner), *day)?.into_iter().map(|block| Arrival {
                logged: block.key.latest,
                stored: block
                    .summary
                    .filter(|summary| !summary.merged)
                    .map(|summary| Time::from_millis(summary.written)),
            });
        Ok(arrivals.max())
    }
}
