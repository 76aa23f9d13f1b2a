//! The stored half of the feed: pages on either side of the window, each in as many steps as its search takes.

use leptos::prelude::*;
use logvane_model::{ErrorKind, LogFilter, LogPage, Order, PageRequest, RecordId, Result, query};
use logvane_operations as operations;

use super::{FIRST_PATIENCE_MS, Feed, PAGE_RECORDS, Side, Window};
use crate::{
    address::Key,
    browser::{self, Task},
    calls,
    poll::set_if_changed,
};

/// Each step opens some blocks again, so later steps are longer.
const LONGEST_PATIENCE_MS: u32 = 1000;
const RETRY_MS: u32 = 3000;

impl Side {
    const fn order(self) -> Order {
        match self {
            Self::Older => Order::Desc,
            Self::Newer => Order::Asc,
        }
    }
}

impl Feed {
    /// Asks for the next page on one side, unless there is none or another is on its way.
    pub fn load(self, side: Side) {
        let cursor = self.window.read_untracked().cursor(side);
        if cursor.is_some() && self.paging.read_value().is_none() && !self.stopped.get_untracked() {
            self.start_paging(self.fill(side, cursor));
        }
    }

    pub fn stop_searching(self) {
        self.paging.set_value(None);
        self.stopped.set(true);
    }

    pub fn search_on(self, side: Side) {
        self.stopped.set(false);
        self.load(side);
    }

    /// Goes to the nearest record on one side of `from` that also matches `term`, or else makes a remark.
    pub async fn seek(self, term: &str, side: Side, from: Option<RecordId>, none: &'static str) {
        let filter = self.filter.get_untracked();
        let q = Some(query::narrowed(filter.q.as_deref().unwrap_or_default(), term));
        let order = from.map_or(Order::Desc, |_| side.order());
        let request = PageRequest { limit: Some(1), order, cursor: from, ..PageRequest::default() };
        let Ok(page) = self.ask(LogFilter { q, ..filter }, request).await else { return };
        self.remark.set(page.records.is_empty().then_some(none));
        if let Some(record) = page.records.first() {
            self.navigation
                .replace(self.navigation.address_untracked().with(Key::Line, &record.id.to_string()));
        }
    }

    /// Starts anew around a line, or at the newest.
    pub(super) fn load_from(self, line: Option<RecordId>) {
        self.tailing.set_value(None);
        self.unseen.set(0);
        self.searched.set(None);
        set_if_changed(self.stopped, false);
        self.unstored.write_value().clear();
        match line {
            Some(line) => self.start_paging(self.fill_around(line)),
            None => self.start_paging(self.fill(Side::Older, None)),
        }
    }

    fn start_paging(self, work: impl Future<Output = Result<()>> + 'static) {
        self.paging.set_value(Some(Task::spawn(async move {
            let outcome = work.await;
            set_if_changed(self.searched, None);
            // After a failure the task stays in its slot, so that scrolling does not ask again.
            if outcome.is_ok() {
                set_if_changed(self.filled, true);
                self.paging.set_value(None);
            }
        })));
    }

    /// With no cursor, it replaces the window by the newest page.
    async fn fill(self, side: Side, mut cursor: Option<RecordId>) -> Result<()> {
        let (mut found, mut patience_ms) = (0, FIRST_PATIENCE_MS);
        loop {
            let page = self.page(side, cursor, patience_ms).await?;
            found += page.records.len();
            let searched = page.searched.filter(|_| found < PAGE_RECORDS);
            match cursor {
                Some(cursor) => self.window.write().extend(side, cursor, page),
                None => self.window.set(Window::new(page)),
            }
            set_if_changed(self.loaded, true);
            let next = self.window.read_untracked().cursor(side);
            // What the tail sent while the window was elsewhere may not be in history yet.
            if cursor.is_none() || (side == Side::Newer && next.is_none()) {
                self.start_tail();
            }
            let Some(searched) = searched.filter(|_| next.is_some()) else { return Ok(()) };
            self.searched.set(Some((side, searched)));
            (cursor, patience_ms) = (next, (patience_ms * 2).min(LONGEST_PATIENCE_MS));
        }
    }

    async fn fill_around(self, line: RecordId) -> Result<()> {
        let mut window = Window::at(line);
        for side in [Side::Older, Side::Newer] {
            let cursor = window.cursor(side).unwrap_or(line);
            window.extend(side, cursor, self.page(side, Some(cursor), LONGEST_PATIENCE_MS).await?);
        }
        self.remark.set(window.position_of(line).is_none().then(|| self.t.line_missing()));
        let reaches_the_newest = window.cursor(Side::Newer).is_none();
        self.window.set(window);
        self.loaded.set(true);
        if reaches_the_newest {
            self.start_tail();
        }
        Ok(())
    }

    async fn page(self, side: Side, cursor: Option<RecordId>, patience_ms: u32) -> Result<LogPage> {
        let (limit, patience_ms) = (Some(PAGE_RECORDS), Some(patience_ms));
        let request = PageRequest { limit, order: side.order(), cursor, patience_ms, highlight: true };
        let page = self.ask(self.filter.get_untracked(), request).await?;
        self.note(&page.notices);
        Ok(page)
    }

    /// Keeps asking for as long as asking again could help.
    async fn ask(self, filter: LogFilter, request: PageRequest) -> Result<LogPage> {
        let unstored = std::mem::take(&mut *self.unstored.write_value());
        loop {
            let logs = operations::logs_once_stored(filter.clone(), request, unstored.clone());
            let outcome = calls::call(logs, self.t).await;
            set_if_changed(self.error, outcome.as_ref().err().cloned());
            match outcome {
                Err(error) if error.kind == ErrorKind::Unavailable => browser::sleep(RETRY_MS).await,
                outcome => return outcome,
            }
        }
    }
}
