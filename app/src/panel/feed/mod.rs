//! Keeps the window filled, from history on demand and from the tail as records arrive.

mod tail;
mod window;

use leptos::prelude::*;
use logvane_model::{Error, ErrorKind, LogFilter, LogPage, Notice, Order, PageRequest, RecordId, Result};

pub use self::{
    tail::Connection,
    window::{Side, Window},
};
use crate::{
    browser::{self, Task},
    calls,
    navigation::{Navigation, use_navigation},
    poll::set_if_changed,
    text::{Lang, use_lang},
};

const PAGE_RECORDS: usize = PageRequest::DEFAULT_LIMIT;
const RETRY_MS: u32 = 3000;

#[derive(Clone, Copy)]
pub struct Feed {
    pub filter: Memo<LogFilter>,
    pub window: RwSignal<Window>,
    /// Whether this filter's first page has arrived.
    pub loaded: RwSignal<bool>,
    /// Why the latest page did not arrive, or why the tail gave up.
    pub error: RwSignal<Option<Error>>,
    pub connection: RwSignal<Connection>,
    /// Whether the list stays at its newest row.
    pub following: RwSignal<bool>,
    /// Records that arrived since the reader stopped following.
    pub unseen: RwSignal<u64>,
    pub notices: RwSignal<Vec<Notice>>,
    /// The tail left out a stretch, which history fills in.
    pub skipped: RwSignal<bool>,
    paging: StoredValue<Option<Task>>,
    tailing: StoredValue<Option<Task>>,
    navigation: Navigation,
    t: Lang,
}

impl Feed {
    pub fn new(filter: Memo<LogFilter>) -> Self {
        let feed = Self {
            filter,
            window: RwSignal::default(),
            loaded: RwSignal::new(false),
            error: RwSignal::new(None),
            connection: RwSignal::new(Connection::Connecting),
            following: RwSignal::new(true),
            unseen: RwSignal::new(0),
            notices: RwSignal::default(),
            skipped: RwSignal::new(false),
            paging: StoredValue::new(None),
            tailing: StoredValue::new(None),
            navigation: use_navigation(),
            t: use_lang(),
        };
        Effect::new(move || {
            filter.track();
            feed.restart();
        });
        feed
    }

    /// Forgets everything first: no row may stay under a filter that it does not pass.
    pub fn restart(self) {
        self.window.set(Window::default());
        self.loaded.set(false);
        self.error.set(None);
        self.notices.set(Vec::new());
        self.skipped.set(false);
        self.following.set(true);
        self.load_newest();
    }

    pub fn pause(self) {
        set_if_changed(self.following, false);
    }

    pub fn follow(self) {
        set_if_changed(self.following, true);
        set_if_changed(self.unseen, 0);
        if self.window.read_untracked().cursor(Side::Newer).is_some() {
            self.load_newest();
        }
    }

    /// Asks for the next page on one side, unless there is none or another is on its way.
    pub fn load(self, side: Side) {
        let Some(cursor) = self.window.read_untracked().cursor(side) else { return };
        if self.paging.read_value().is_some() {
            return;
        }
        self.page(side, Some(cursor), move |page| {
            self.window.write().extend(side, cursor, page);
            // What the tail sent while the window was elsewhere may not be in history yet.
            if side == Side::Newer && self.window.read_untracked().cursor(side).is_none() {
                self.start_tail();
            }
        });
    }

    fn load_newest(self) {
        self.tailing.set_value(None);
        self.unseen.set(0);
        self.page(Side::Older, None, move |page| {
            self.window.set(Window::new(page));
            self.loaded.set(true);
            self.start_tail();
        });
    }

    fn page(self, side: Side, cursor: Option<RecordId>, arrived: impl FnOnce(LogPage) + 'static) {
        self.paging.set_value(Some(Task::spawn(async move {
            // After a failure the task stays in its slot, so that scrolling does not ask again.
            if let Ok(page) = self.fetch(side, cursor).await {
                self.note(&page.notices);
                self.paging.set_value(None);
                arrived(page);
            }
        })));
    }

    /// Keeps asking for as long as asking again could help.
    async fn fetch(self, side: Side, cursor: Option<RecordId>) -> Result<LogPage> {
        let order = if side == Side::Older { Order::Desc } else { Order::Asc };
        let request = PageRequest { limit: Some(PAGE_RECORDS), order, cursor };
        loop {
            let outcome = calls::outcome(calls::logs(self.filter.get_untracked(), request).await, self.t);
            set_if_changed(self.error, outcome.as_ref().err().cloned());
            match outcome {
                Err(error) if error.kind == ErrorKind::Unavailable => browser::sleep(RETRY_MS).await,
                outcome => return outcome,
            }
        }
    }

    fn note(self, notices: &[Notice]) {
        for notice in notices {
            if !self.notices.read_untracked().contains(notice) {
                self.notices.write().push(notice.clone());
            }
        }
    }
}
