//! What is pinned on a node or a chain: its counts, its hits and its debug switch.

use leptos::prelude::*;
use logvane_model::{Level, Point};

use crate::{format, text::Lang};

const BADGE_HEIGHT: f32 = 16.0;
const BADGE_GAP: f32 = 3.0;
const BADGE_DIGIT_WIDTH: f32 = 6.2;
/// A badge's sign and padding.
const BADGE_BASE_WIDTH: f32 = 19.0;
pub const DEBUG_WIDTH: f32 = 46.0;
const DEBUG_HEIGHT: f32 = 14.0;

#[derive(Clone, Copy, PartialEq)]
pub enum CountBadge {
    Problems {
        warnings: u64,
        errors: u64,
        at_least: bool,
    },
    /// While there is a search. With `is_last`, the newest hit is here.
    Hits {
        count: u64,
        is_last: bool,
        at_least: bool,
    },
}

impl CountBadge {
    pub fn in_words(self, t: Lang) -> String {
        let exact = |count, at_least| format::or_more(format::grouped(count), at_least);
        match self {
            Self::Problems { warnings, errors, at_least } => {
                t.place_counts(&exact(errors, at_least), &exact(warnings, at_least))
            }
            Self::Hits { count, at_least, .. } => t.found(&t.lines(count, at_least)),
        }
    }

    /// Each kind has its own sign, so that colour is not the only difference. `at` is the middle of their right edge.
    pub fn badges(self, at: Point, t: Lang) -> AnyView {
        let short = |count, at_least| (count > 0).then(|| format::or_more(format::compact(count), at_least));
        let kinds = match self {
            Self::Problems { warnings, errors, at_least } => [
                ("badge error", "M6 5.5l5 5M11 5.5l-5 5", short(errors, at_least)),
                ("badge warning", "M8.5 5l3.2 5.6H5.3z", short(warnings, at_least)),
            ],
            Self::Hits { count, is_last, at_least } => [
                (
                    "badge hits",
                    "M8 4.6a2.7 2.7 0 100 5.4 2.7 2.7 0 000-5.4zM10 9.4l2 2",
                    short(count, at_least),
                ),
                ("badge last", "M6.5 11.5v-7h5l-1.2 1.8 1.2 1.8h-5", is_last.then(|| t.last().into())),
            ],
        };
        let mut right = at.x;
        let badge = |(class, sign, text): (&'static str, &'static str, Option<String>)| {
            let text = text?;
            let columns: usize = text.chars().map(|sign| if sign.is_ascii() { 1 } else { 2 }).sum();
            let width = BADGE_BASE_WIDTH + BADGE_DIGIT_WIDTH * columns as f32;
            let transform = format!("translate({} {})", right - width, at.y - BADGE_HEIGHT / 2.0);
            right -= width + BADGE_GAP;
            Some(view! {
                <g class=class transform=transform>
                    <rect width=width height=BADGE_HEIGHT />
                    <path d=sign />
                    <text x=width / 2.0 + 5.0 y=BADGE_HEIGHT / 2.0>{text}</text>
                </g>
            })
        };
        kinds.into_iter().filter_map(badge).collect_view().into_any()
    }
}

pub fn debug_badge(level: Level, at: Point) -> AnyView {
    view! {
        <g class="debug-mark" transform=format!("translate({} {})", at.x, at.y - DEBUG_HEIGHT / 2.0)>
            <rect width=DEBUG_WIDTH height=DEBUG_HEIGHT />
            <text x=DEBUG_WIDTH / 2.0 y=DEBUG_HEIGHT / 2.0>{level.name()}</text>
        </g>
    }
    .into_any()
}
