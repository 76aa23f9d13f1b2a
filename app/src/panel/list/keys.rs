//! Reading from the keyboard: a current row that moves, opens, and jumps to errors and warnings.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

use super::scroller::Scroller;
use crate::{
    browser::{self, Task},
    panel::{
        feed::{Feed, Side},
        record::RowContext,
    },
    text::use_lang,
};

/// Sets up the keys that work anywhere, and returns the handler of those that need the list's focus.
pub fn listen(feed: Feed, scroller: Scroller, rows: RowContext) -> impl Fn(KeyboardEvent) {
    let t = use_lang();
    let focus = move || _ = scroller.viewport.get_untracked().map(|list| list.focus());
    let step = move |side: Side| {
        let window = feed.window.read_untracked();
        let at = match rows.current.get_untracked().and_then(|id| window.position_of(id)) {
            Some(at) if side == Side::Older => Some(at.saturating_sub(1)),
            Some(at) => Some(at + 1),
            None => scroller.last_in_view(),
        };
        if let Some(record) = at.and_then(|at| window.records().get(at)) {
            rows.opened.run(record.id);
        }
        focus();
    };
    browser::on_shortcut("j", move || step(Side::Newer));
    browser::on_shortcut("k", move || step(Side::Older));
    browser::on_shortcut("End", move || feed.follow());

    let seeking = StoredValue::new(None);
    let (error, warning) = (("level:>=error", t.no_further_error()), ("level:warn", t.no_further_warning()));
    for (key, side, (term, none)) in [
        ("e", Side::Newer, error),
        ("E", Side::Older, error),
        ("w", Side::Newer, warning),
        ("W", Side::Older, warning),
    ] {
        browser::on_shortcut(key, move || {
            seeking.set_value(Some(Task::spawn(feed.seek(term, side, rows.current.get_untracked(), none))));
            focus();
        });
    }

    move |key: KeyboardEvent| {
        let is_on_the_list = event_target::<Element>(&key).matches(".log").unwrap_or(false);
        match (key.key().as_str(), rows.current.get_untracked()) {
            _ if !browser::is_shortcut(&key) => return,
            ("ArrowDown", _) => step(Side::Newer),
            ("ArrowUp", _) => step(Side::Older),
            ("Enter", Some(id)) if is_on_the_list => rows.toggle(id),
            ("Escape", _) if !rows.open.read_untracked().is_empty() => {
                rows.open.write().clear();
                focus();
            }
            _ => return,
        }
        key.prevent_default();
    }
}
