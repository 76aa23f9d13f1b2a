//! Keeps the window filled, from history on demand and from the tail as records arrive.

mod history;
mod tail;
mod window;

use leptos::prelude::*;
use logvane_model::{Error, LogFilter, Marks, Notice, PageRequest, RecordId, Searched, Time};

pub use self::{
    tail::Connection,
    window::{Side, Window},
};
use crate::{
    address::Key,
    browser::{self, Task},
    navigation::{Navigation, use_navigation},
    poll::set_if_changed,
    text::{Lang, use_lang},
};

const PAGE_RECORDS: usize = PageRequest::DEFAULT_LIMIT;
/// A search that takes longer shows what it has found so far.
const FIRST_PATIENCE_MS: u32 = 200;
const EXPIRE_EVERY_MS: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Feed {
    pub filter: Memo<LogFilter>,
    pub window: RwSignal<Window>,
    /// Whether anything of this filter's first page has arrived.
    pub loaded: RwSignal<bool>,
    /// Whether all of it has. Counts wait for that, since they read at least as much.
    filled: RwSignal<bool>,
    /// How far a long search has come, while it runs and once it is stopped.
    pub searched: RwSignal<Option<(Side, Searched)>>,
    pub stopped: RwSignal<bool>,
    /// Why the latest page did not arrive, or why the tail gave up.
    pub error: RwSignal<Option<Error>>,
    pub connection: RwSignal<Connection>,
    /// Whether the list stays at its newest row.
    pub following: RwSignal<bool>,
    /// Records that arrived since the reader stopped following.
    pub unseen: RwSignal<u64>,
    pub notices: RwSignal<Vec<Notice>>,
    /// The tail left out at least this many records, which history fills in.
    pub skipped: RwSignal<Option<u64>>,
    /// The record that the URL names.
    pub line: Memo<Option<RecordId>>,
    /// A passing word to the reader.
    pub remark: RwSignal<Option<&'static str>>,
    /// What the tail had passed when it last skipped. History may not have all of that yet.
    unstored: StoredValue<Marks>,
    paging: StoredValue<Option<Task>>,
    tailing: StoredValue<Option<Task>>,
    navigation: Navigation,
    t: Lang,
}

impl Feed {
    pub fn new(filter: Memo<LogFilter>, stopped: RwSignal<bool>) -> Self {
        let navigation = use_navigation();
        let feed = Self {
            filter,
            window: RwSignal::default(),
            loaded: RwSignal::new(false),
            filled: RwSignal::new(false),
            searched: RwSignal::new(None),
            stopped,
            error: RwSignal::new(None),
            connection: RwSignal::new(Connection::Connecting),
            following: RwSignal::new(true),
            unseen: RwSignal::new(0),
            notices: RwSignal::default(),
            skipped: RwSignal::new(None),
            line: Memo::new(move |_| navigation.address().get(Key::Line)?.parse().ok()),
            remark: RwSignal::new(None),
            unstored: StoredValue::default(),
            paging: StoredValue::new(None),
            tailing: StoredValue::new(None),
            navigation,
            t: use_lang(),
        };
        Effect::new(move |before: Option<LogFilter>| {
            let filter = filter.get();
            match feed.line.get() {
                _ if before.as_ref() != Some(&filter) => feed.restart(),
                None => feed.follow(),
                Some(line) if feed.window.read_untracked().position_of(line).is_some() => feed.pause(),
                Some(_) => feed.restart(),
            }
            filter
        });
        Effect::new(move || {
            if let Some(span) = filter.get().since.and_then(|since| Time::span_from_user(since.trim()).ok()) {
                Task::spawn_until_cleanup(feed.keep_to_the_last(span));
            }
        });
        feed
    }

    /// A range such as "the last 5 minutes" moves on. A reader who has paused keeps what they are reading.
    async fn keep_to_the_last(self, millis: i64) {
        loop {
            browser::sleep(EXPIRE_EVERY_MS).await;
            let start = now().plus_millis(-millis);
            if self.following.get_untracked() && self.window.read_untracked().reaches_before(start) {
                self.window.write().expire_before(start);
            }
        }
    }

    /// Forgets everything first: no row may stay under a filter that it does not pass.
    pub fn restart(self) {
        let line = self.line.get_untracked();
        self.window.set(Window::default());
        self.loaded.set(false);
        self.filled.set(false);
        self.error.set(None);
        self.notices.set(Vec::new());
        self.skipped.set(None);
        self.remark.set(None);
        self.following.set(line.is_none());
        self.load_from(line);
    }

    /// The filter, once counting its records would hold up no rows.
    pub fn filter_to_count(self) -> Option<LogFilter> {
        self.filled.get().then(|| self.filter.get())
    }

    pub fn pause(self) {
        set_if_changed(self.following, false);
    }

    pub fn follow(self) {
        set_if_changed(self.following, true);
        set_if_changed(self.unseen, 0);
        set_if_changed(self.remark, None);
        if self.line.get_untracked().is_some() {
            self.navigation.replace(self.navigation.address_untracked().with(Key::Line, ""));
        } else if self.window.read_untracked().cursor(Side::Newer).is_some() || !self.loaded.get_untracked() {
            self.load_from(None);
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

fn now() -> Time {
    Time::from_millis(js_sys::Date::now() as i64)
}
