//! Keeps the [`Index`] in memory, so that one instance's page does not pay for all the others.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{Error, Reason, Result};
use parking_lot::Mutex;

use super::{Entry, Index};
use crate::Core;

/// What other servers write to a shared store is seen after this long.
const SHARED_LAG: Duration = Duration::from_secs(2);
/// An index that takes longer than this to load is renewed in the background.
const WORTH_WAITING: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct IndexCache {
    loaded: Mutex<Option<Loaded>>,
    loading: Mutex<()>,
}

#[derive(Clone)]
struct Loaded {
    index: Arc<Index>,
    changes: u64,
    began: Instant,
    took: Duration,
}

impl Core {
    pub(crate) fn index(self: &Arc<Self>) -> Result<Arc<Index>> {
        let loaded = self.index.loaded.lock().clone();
        match loaded {
            Some(loaded) if self.is_current(&loaded, SHARED_LAG) => Ok(loaded.index),
            Some(loaded) if loaded.took > WORTH_WAITING => {
                if !self.index.loading.is_locked() {
                    let core = self.clone();
                    // A failure shows in the store calls of the request itself.
                    self.tasks.spawn_blocking(move || core.fresh_index().map(drop));
                }
                Ok(loaded.index)
            }
            _ => self.fresh_index(),
        }
    }

    /// For a chore that comes round every second: the index as it was a moment ago.
    pub(crate) fn recent_index(&self) -> Result<Arc<Index>> {
        let loaded = self.index.loaded.lock().clone();
        match loaded.filter(|loaded| loaded.began.elapsed() < SHARED_LAG) {
            Some(loaded) => Ok(loaded.index),
            None => self.fresh_index(),
        }
    }

    /// The index with all that was stored before this call.
    pub(crate) fn fresh_index(&self) -> Result<Arc<Index>> {
        let asked = Instant::now();
        let _alone = self.index.loading.lock();
        let loaded = self.index.loaded.lock().clone();
        if let Some(loaded) = loaded.filter(|loaded| self.is_current(loaded, asked.elapsed())) {
            return Ok(loaded.index);
        }
        let (changes, began) = (self.store.catalog().changes(), Instant::now());
        let index = Arc::new(Index::load(&self.store)?);
        *self.index.loaded.lock() =
            Some(Loaded { index: index.clone(), changes, began, took: began.elapsed() });
        Ok(index)
    }

    pub(crate) fn find_instance(self: &Arc<Self>, id: &str) -> Result<(Arc<Index>, Arc<Entry>)> {
        let mut index = self.index()?;
        if index.find(id).is_none() {
            // This also finds a run that the survey of a large Flume table has not reached.
            self.store.directory(&logvane_model::Owner::Run(id.into()))?;
            index = self.fresh_index()?;
        }
        let entry = index.find(id).cloned().ok_or_else(|| {
            let choices: Vec<_> = index
                .entries()
                .filter(|entry| entry.jobs.iter().any(|job| job == id))
                .map(|entry| &*entry.id)
                .collect();
            if choices.is_empty() {
                let message = format!("no instance has the id `{id}`; `logvane instances` lists them");
                return Error::not_found(message).because(Reason::NoSuchInstance).about(id);
            }
            let choices = choices.join(", ");
            let message = format!("several instances have job {id}; choose one of {choices}");
            Error::not_found(message).because(Reason::SeveralInstances).about(choices)
        })?;
        Ok((index, entry))
    }

    fn is_current(&self, loaded: &Loaded, lag: Duration) -> bool {
        loaded.changes == self.store.catalog().changes()
            && (!self.store.is_shared() || loaded.began.elapsed() < lag)
    }
}
