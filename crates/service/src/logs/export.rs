//! Every record that a filter selects, a page at a time.

use futures::{Stream, stream};
use logvane_model::{LogFilter, LogPage, Order, PageRequest, RecordId, Result, limits};

use super::Selection;
use crate::{Caller, Right, Service};

/// What is left to read.
struct Rest {
    filter: LogFilter,
    cursor: Option<RecordId>,
}

impl Service {
    /// Oldest first, up to the newest record that was stored when it began.
    pub fn all_logs(&self, caller: Caller, filter: LogFilter) -> impl Stream<Item = Result<LogPage>> + use<> {
        let start = (self.clone(), caller, Some(Rest { filter, cursor: None }));
        stream::try_unfold(start, async |(service, caller, rest)| {
            let Some(Rest { mut filter, cursor }) = rest else { return Ok(None) };
            caller.require(Right::Read)?;
            service.confirm(&caller).await?;
            if cursor.is_none() {
                filter = service
                    .reading(filter.clone(), false, |_, selection| with_fixed_times(filter, selection))
                    .await?;
            }
            let request = PageRequest {
                limit: Some(limits::PAGE_RECORDS),
                order: Order::Asc,
                cursor,
                ..PageRequest::default()
            };
            let page = service.logs(&caller, filter.clone(), request).await?;
            let rest = page.next.map(|next| Rest { filter, cursor: Some(next) });
            Ok(Some((page, (service, caller, rest))))
        })
    }
}

/// Otherwise `15m` would move from page to page, and a busy job's export would never end.
fn with_fixed_times(filter: LogFilter, selection: &Selection) -> Result<LogFilter> {
    let search = selection.search()?;
    // One row of each stream in a Flume table is its newest.
    let end = selection.span(&search, 1)?.end;
    Ok(LogFilter { since: Some(search.times.start.to_string()), until: Some(end.to_string()), ..filter })
}
