//! Decides which rows are drawn, and keeps the reader's place while rows come, go and change height.
//!
//! The drawn rows float over a canvas as tall as the whole window. Only [`Scroller::settle`] moves
//! anything, so any scroll position that it did not leave behind is the reader's doing.

use std::sync::Arc;

use leptos::{html::Div, prelude::*, task::spawn_local};
use logvane_model::{Record, RecordId};
use web_sys::Element;

use super::layout::Layout;
use crate::{
    browser::set_style,
    panel::feed::{Feed, Side},
};

/// Drawn beyond each edge of the screen, so that quick scrolling finds rows ready.
const OVERSCAN: f64 = 300.0;
/// The next page is asked for this far from the window's edge.
const LOAD_AHEAD: f64 = 800.0;
/// Browsers round scroll positions.
const SLACK: i32 = 2;

#[derive(Clone, Copy, Default)]
struct ScrollPosition {
    top: i32,
    /// The greatest `top`. It shrinks when the panel grows, and takes `top` with it.
    bottom: i32,
}

impl ScrollPosition {
    fn of(viewport: &Element) -> Self {
        let bottom = viewport.scroll_height() - viewport.client_height();
        // Safari reports its bounce past the end.
        Self { top: viewport.scroll_top().min(bottom), bottom }
    }
}

#[derive(Clone, Copy)]
pub struct Scroller {
    pub viewport: NodeRef<Div>,
    pub canvas: NodeRef<Div>,
    pub rows: NodeRef<Div>,
    pub drawn: RwSignal<Vec<Arc<Record>>>,
    feed: Feed,
    layout: StoredValue<Layout>,
    left_at: StoredValue<ScrollPosition>,
    /// Whether `layout` reaches the newest row. The window can be a page ahead of it.
    has_newest: StoredValue<bool>,
    frame_requested: StoredValue<bool>,
    /// A row, and whether it belongs in the middle of the screen.
    to_reveal: StoredValue<Option<(RecordId, bool)>>,
}

impl Scroller {
    pub fn new(feed: Feed) -> Self {
        Self {
            viewport: NodeRef::new(),
            canvas: NodeRef::new(),
            rows: NodeRef::new(),
            drawn: RwSignal::default(),
            feed,
            layout: StoredValue::default(),
            left_at: StoredValue::default(),
            has_newest: StoredValue::default(),
            frame_requested: StoredValue::new(false),
            to_reveal: StoredValue::new(None),
        }
    }

    /// Brings a row into view, and stops following so that it stays there.
    pub fn reveal(self, id: RecordId, in_the_middle: bool) {
        self.feed.pause();
        self.to_reveal.set_value(Some((id, in_the_middle)));
        self.settle_soon();
    }

    /// Its place in the window.
    pub fn last_in_view(self) -> Option<usize> {
        let viewport = self.viewport.get_untracked()?;
        let top = f64::from(viewport.scroll_top());
        self.layout.read_value().between(top, top + f64::from(viewport.client_height())).next_back()
    }

    /// However much arrives, the list is settled once a frame.
    pub fn settle_soon(self) {
        if self.frame_requested.try_update_value(|requested| std::mem::replace(requested, true))
            == Some(false)
        {
            request_animation_frame(move || {
                self.frame_requested.try_set_value(false);
                self.settle();
            });
        }
    }

    pub fn settle(self) {
        let element = |node: NodeRef<Div>| node.try_get_untracked().flatten();
        let (Some(viewport), Some(canvas), Some(rows)) =
            (element(self.viewport), element(self.canvas), element(self.rows))
        else {
            return;
        };
        self.heed_reader(&viewport);

        let measured = measure(&rows);
        let window = self.feed.window.read_untracked();
        let layout =
            self.layout.read_value().next(window.records().iter().map(|record| record.id), &measured);
        let (scrolled, screen) = (f64::from(viewport.scroll_top()), f64::from(viewport.client_height()));
        let mut wanted = match self.feed.following.get_untracked() {
            true => layout.height(),
            false => self.layout.read_value().carry(scrolled, &layout),
        };
        if let Some((id, in_the_middle)) = self.to_reveal.get_value() {
            wanted = layout.showing(
                id,
                if in_the_middle { layout.top_of(id) - screen / 2.0 } else { wanted },
                screen,
            );
            // Until it is drawn, the heights around it are guesses.
            if window.position_of(id).is_none() || measured.iter().any(|(drawn, _)| *drawn == id) {
                self.to_reveal.set_value(None);
            }
        }
        set_style(&canvas, "height", &pixels(layout.height()));
        if (wanted - scrolled).abs() >= 1.0 {
            viewport.set_scroll_top(wanted.round() as i32);
        }
        self.left_at.set_value(ScrollPosition::of(&viewport));

        let top = f64::from(viewport.scroll_top());
        let drawn = window.records()[layout.between(top - OVERSCAN, top + screen + OVERSCAN)].to_vec();
        self.has_newest.set_value(window.cursor(Side::Newer).is_none());
        drop(window);
        set_style(&rows, "top", &pixels(drawn.first().map_or(0.0, |first| layout.top_of(first.id))));
        if top < LOAD_AHEAD {
            self.feed.load(Side::Older);
        }
        if top + screen > layout.height() - LOAD_AHEAD {
            self.feed.load(Side::Newer);
        }
        self.layout.set_value(layout);
        self.draw(drawn);
    }

    /// Scrolling up pauses; reaching the newest row follows again.
    fn heed_reader(self, viewport: &Element) {
        let (now, before) = (ScrollPosition::of(viewport), self.left_at.get_value());
        let is_at_bottom = now.bottom - now.top <= SLACK;
        if now.top < before.top && (now.bottom == before.bottom || !is_at_bottom) {
            self.feed.pause();
        } else if now.top > before.top && is_at_bottom && self.has_newest.get_value() {
            self.feed.follow();
        }
    }

    fn draw(self, records: Vec<Arc<Record>>) {
        let is_same =
            self.drawn.with_untracked(|old| old.iter().map(version_of).eq(records.iter().map(version_of)));
        if !is_same {
            self.drawn.set(records);
            // This runs after the rows are in the document and before they are painted.
            spawn_local(async move { self.settle() });
        }
    }
}

/// A file's last record can grow, and is then drawn anew.
pub fn version_of(record: &Arc<Record>) -> (RecordId, usize) {
    (record.id, record.message.len())
}

fn measure(rows: &Element) -> Vec<(RecordId, f64)> {
    let rows = std::iter::successors(rows.first_element_child(), Element::next_element_sibling);
    let measured = |row: Element| {
        Some((row.get_attribute("data-id")?.parse().ok()?, row.get_bounding_client_rect().height()))
    };
    rows.filter_map(measured).collect()
}

fn pixels(length: f64) -> String {
    format!("{}px", length.round() as i32)
}
