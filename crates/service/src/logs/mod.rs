//! Reading logs: pages, counts, histograms and the live tail, all from one [`Selection`].

mod histogram;
mod progress;
mod selection;
mod tail;

use logvane_model::{Count, Error, LogFilter, LogPage, PageRequest, Result, limits};

pub(crate) use progress::ProgressCache;
pub use tail::Tail;

use self::selection::Selection;
use crate::{Caller, Right, Service};

impl Service {
    pub async fn logs(&self, caller: &Caller, filter: LogFilter, page: PageRequest) -> Result<LogPage> {
        caller.require(Right::Read)?;
        let limit = page.limit.unwrap_or(PageRequest::DEFAULT_LIMIT);
        if limit == 0 {
            return Err(Error::invalid("`limit` is 0; ask for at least one record, or for a count"));
        }
        check_limit(limit)?;
        self.blocking(move |core| {
            let mut selection = Selection::new(core, &filter)?;
            let found = core.store.page(&selection.search()?, page.order, page.cursor, limit)?;
            selection.page(found)
        })
        .await
    }

    pub async fn count(&self, caller: &Caller, filter: LogFilter) -> Result<Count> {
        caller.require(Right::Read)?;
        self.blocking(move |core| {
            let selection = Selection::new(core, &filter)?;
            let tally = core.store.tally(&selection.search()?, None, limits::FLUME_COUNT_ROWS)?;
            Ok(Count {
                count: tally.total().total(),
                at_least: tally.at_least,
                notices: selection.notices(tally.notices),
            })
        })
        .await
    }

    /// Every process that has records, by name.
    pub async fn processes(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Right::Read)?;
        self.blocking(|core| Ok(core.store.processes()?.into_iter().collect())).await
    }
}

fn check_limit(limit: usize) -> Result<()> {
    if limit > limits::PAGE_RECORDS {
        let most = limits::PAGE_RECORDS;
        return Err(Error::invalid(format!("a page has at most {most} records; follow `next` for more")));
    }
    Ok(())
}
