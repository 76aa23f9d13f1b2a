//! What the search finds on each node, whichever node is selected.

use leptos::prelude::*;
use logvane_model::{Hits, LogFilter};

use crate::{calls, poll::poll_while};

const PERIOD_MS: u32 = 3000;

/// Missing while there is no search.
pub fn watch(filter: Memo<LogFilter>, stopped: RwSignal<bool>) -> Memo<Option<Hits>> {
    let search =
        move || Some(LogFilter { node: None, ..filter.get() }).filter(|it| it.q.is_some() && !stopped.get());
    let hits = poll_while(None, PERIOD_MS, search, calls::hits);
    Memo::new(move |_| hits.value.get().filter(|_| hits.is_current.get()))
}
