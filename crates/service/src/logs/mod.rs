//! Reading logs: pages, counts, histograms and the live tail, all from one [`Selection`].

mod export;
mod flume_watch;
mod histogram;
mod hits;
mod patterns;
mod progress;
mod scale;
mod selection;
mod tail;
mod turns;
mod values;

use std::sync::Arc;

use logvane_model::{Count, Error, LogFilter, LogPage, Order, PageRequest, RecordId, Result, limits};

pub(crate) use patterns::patterns_of;
pub(crate) use progress::ProgressCache;
pub(crate) use scale::may_have_outliers;
pub use tail::Tail;
pub(crate) use turns::Turns;

pub(crate) use self::selection::Selection;
use crate::{Caller, Core, Right, Service};

impl Service {
    pub async fn logs(&self, caller: &Caller, filter: LogFilter, page: PageRequest) -> Result<LogPage> {
        caller.require(Right::Read)?;
        let limit = page.limit.unwrap_or(PageRequest::DEFAULT_LIMIT);
        if limit == 0 {
            return Err(Error::invalid("`limit` is 0; ask for at least one record, or for a count"));
        }
        check_limit(limit)?;
        self.searching(filter, move |_, selection| selection.read_page(selection.search()?, page)).await
    }

    pub async fn count(&self, caller: &Caller, filter: LogFilter) -> Result<Count> {
        caller.require(Right::Read)?;
        self.searching(filter, |_, selection| selection.count()).await
    }

    /// Every process that has records, by name.
    pub async fn processes(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Right::Read)?;
        self.blocking(|core| Ok(core.store.processes()?.into_iter().collect())).await
    }
}

impl Core {
    pub(crate) fn page(
        self: &Arc<Self>,
        filter: &LogFilter,
        order: Order,
        cursor: Option<RecordId>,
        limit: usize,
    ) -> Result<LogPage> {
        let mut selection = Selection::new(self, filter)?;
        selection.read_page(
            selection.search()?,
            PageRequest { limit: Some(limit), order, cursor, ..PageRequest::default() },
        )
    }
}

fn check_limit(limit: usize) -> Result<()> {
    if limit > limits::PAGE_RECORDS {
        let most = limits::PAGE_RECORDS;
        return Err(Error::invalid(format!("a page has at most {most} records; follow `next` for more")));
    }
    Ok(())
}
