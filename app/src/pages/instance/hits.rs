//! What the search finds on each node, whichever node is selected.

use leptos::prelude::*;
use logvane_model::{Hits, LogFilter, query};
use logvane_operations as operations;

use crate::poll::poll_while;

const PERIOD_MS: u32 = 3000;

/// Missing while there is no search, or one that only leaves lines out.
pub fn watch(filter: Memo<LogFilter>, stopped: RwSignal<bool>) -> Memo<Option<Hits>> {
    let seeks = |filter: &LogFilter| {
        query::parse(filter.q.as_deref().unwrap_or_default()).is_ok_and(|search| search.seeks())
    };
    let search =
        move || Some(LogFilter { node: None, ..filter.get() }).filter(|it| seeks(it) && !stopped.get());
    let hits = poll_while(None, PERIOD_MS, search, operations::hits);
    Memo::new(move |_| hits.value.get().filter(|_| hits.is_current.get()))
}
