//! Keeps the time in an owner's row the earliest of its records, over restarts and in any order of import.

use std::collections::BTreeMap;

use foldhash::HashMap;
use logvane_model::Time;

use super::{Catalog, Fact, KnownOwner};
use crate::{
    Result,
    engine::{Row, Space, prefix_range},
};

/// Past it, owners' rows are just read again.
const REMEMBERED_OWNERS: usize = 50_000;

/// By the key of an owner's row, the time that it holds.
#[derive(Default)]
pub(crate) struct FirstTimes(HashMap<Vec<u8>, Time>);

impl FirstTimes {
    pub fn is_owner_row(row: &Row) -> bool {
        row.key.strip_prefix(KnownOwner::KIND.as_bytes()).is_some_and(|rest| rest.starts_with(b"/"))
    }

    /// Of each owner's rows the earliest, unless the store is known to have one as early.
    pub fn earliest_of(&self, rows: &[Row]) -> Vec<(Row, Time)> {
        let mut earliest = BTreeMap::<&[u8], (&Row, Time)>::new();
        for row in rows.iter().filter(|row| Self::is_owner_row(row)) {
            let Some(since) = since_in(&row.head) else { continue };
            let known = earliest.get(&row.key[..]).map(|(_, time)| time).or(self.0.get(&row.key));
            if known.is_none_or(|known| since < *known) {
                earliest.insert(&row.key, (row, since));
            }
        }
        earliest.into_values().map(|(row, since)| (row.clone(), since)).collect()
    }

    pub fn remember(&mut self, stored: Self) {
        if self.0.len() > REMEMBERED_OWNERS {
            self.0.clear();
        }
        self.0.extend(stored.0);
    }
}

impl Catalog {
    /// Those owners' rows that are earlier than the stored ones, and what is stored once they are written.
    pub(crate) fn earlier_owner_rows(&self, rows: Vec<(Row, Time)>) -> Result<(Vec<Row>, FirstTimes)> {
        let keys = Vec::from_iter(rows.iter().map(|(row, _)| prefix_range(&row.key)));
        let (mut earlier, mut times) = (Vec::new(), FirstTimes::default());
        for ((row, since), found) in rows.into_iter().zip(self.engine.scan_each(Space::Catalog, &keys)?) {
            let stored = found.first().and_then(|(_, head)| since_in(head)).filter(|stored| *stored <= since);
            times.0.insert(row.key.clone(), stored.unwrap_or(since));
            if stored.is_none() {
                earlier.push(row);
            }
        }
        Ok((earlier, times))
    }
}

fn since_in(head: &[u8]) -> Option<Time> {
    serde_json::from_slice::<KnownOwner>(head).ok().map(|known| known.since)
}
