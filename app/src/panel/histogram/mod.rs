//! Lines over time, by level, with events marked. Dragging across it sets the time filter.

mod scale;

use leptos::{html, prelude::*};
use logvane_model::{Bucket, Notice, Time};
use logvane_operations as operations;
use web_sys::PointerEvent;

use self::scale::TimeAxis;
use super::feed::Feed;
use crate::{
    address::Key,
    clock::LocalTime,
    format,
    navigation::use_navigation,
    poll::{poll_while, set_if_changed},
    text::{Lang, use_lang},
    widgets::moment,
};

const PERIOD_MS: u32 = 3000;
const BARS: usize = 160;

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub time: Time,
    pub kind: MarkKind,
    pub label: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MarkKind {
    Restart,
    FailedCheckpoint,
    Switch,
}

pub fn histogram(feed: Feed, marks: Signal<Vec<Mark>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let polled = poll_while(
        None,
        PERIOD_MS,
        move || feed.filter_to_count(),
        |filter| operations::histogram(filter, Some(BARS)),
    );
    let histogram =
        Memo::new(move |_| polled.value.get().filter(|_| polled.is_current.get()).unwrap_or_default());
    let span = Memo::new(move |_| TimeAxis::of(&histogram.read()));

    let plot = NodeRef::<html::Div>::new();
    // The bar under the pointer, and the one where a drag began.
    let (pointed, grabbed) = (RwSignal::new(None::<usize>), RwSignal::new(None::<usize>));
    let covered = move || {
        let (here, there) = (pointed.get()?, grabbed.get().or(pointed.get())?);
        Some((here.min(there), here.max(there) + 1))
    };
    let point = move |pointer: PointerEvent| {
        let bar = plot.get_untracked().zip(span.get_untracked()).map(|(plot, span)| {
            let area = plot.get_bounding_client_rect();
            span.bar_at((f64::from(pointer.client_x()) - area.left()) / area.width())
        });
        set_if_changed(pointed, bar);
    };
    let grab = move |pointer: PointerEvent| {
        if pointer.button() == 0 {
            plot.get_untracked().map(|plot| plot.set_pointer_capture(pointer.pointer_id()));
            point(pointer);
            grabbed.set(pointed.get_untracked());
        }
    };
    let forget = move |_: PointerEvent| {
        grabbed.set(None);
        pointed.set(None);
    };
    let zoom = move |pointer: PointerEvent| {
        let chosen = grabbed.get_untracked().and(untrack(covered)).zip(span.get_untracked());
        forget(pointer);
        if let Some(((first, end), span)) = chosen {
            let to = navigation.address_untracked().with(Key::Since, &span.edge(first).to_string());
            navigation.push(to.with(Key::Until, &span.edge(end).to_string()));
        }
    };

    let bars = move || {
        let layers = scale::CLASSES.into_iter().zip(scale::layers(&histogram.read().buckets));
        layers.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()
    };
    let cover = move || {
        covered().map(|(first, end)| view! { <rect class="cover" x=first width=end - first height="100%" /> })
    };
    let drawn_marks = move || {
        let span = span.get()?;
        Some(
            marks
                .read()
                .iter()
                .filter_map(|it| Some(mark(it.kind, span.percent_at(it.time)?)))
                .collect_view(),
        )
    };
    let caption = move || {
        let (span, histogram) = (span.get()?, histogram.read());
        let chosen =
            covered().and_then(|(first, end)| Some((histogram.buckets.get(first..end)?, first, end)));
        Some(match chosen {
            Some((buckets, first, end)) => {
                readout(buckets, span.edge(first)..span.edge(end), &marks.read(), t)
            }
            None => t.per_bar(&t.duration(span.step_ms)),
        })
    };
    // The panel shows the other notices, which come with its lines too.
    let outliers = move || {
        let histogram = histogram.read();
        let notices = histogram.notices.iter().filter(|it| matches!(it, Notice::Outliers { .. }));
        Vec::from_iter(notices.map(|notice| view! { <p class="outliers">{t.notice(notice)}</p> }))
    };
    view! {
        <div class="histogram">
            <div
                class="plot"
                role="img"
                aria-label=t.histogram()
                node_ref=plot
                on:pointermove=point
                on:pointerdown=grab
                on:pointerup=zoom
                on:pointerleave=forget
                on:pointercancel=forget
            >
                <svg
                    class="bars"
                    viewBox=move || format!("0 0 {} {}", span.get().map_or(1, |it| it.bars), scale::HEIGHT)
                    preserveAspectRatio="none"
                >
                    {bars}
                    {cover}
                </svg>
                <svg class="marks">{drawn_marks}</svg>
            </div>
            <div class="axis" class:pointed=move || pointed.read().is_some()>
                {move || span.get().map(|span| moment(span.start))}
                <span class="clip">{caption}</span>
                {move || span.get().map(|span| moment(span.edge(span.bars)))}
            </div>
            {outliers}
        </div>
    }
    .into_any()
}

/// Each kind has its own sign, so that colour is not the only difference.
fn mark(kind: MarkKind, percent: f32) -> AnyView {
    let (class, sign) = match kind {
        MarkKind::Restart => ("mark restart", "M-4 0h8L0 7zM0 7v40"),
        MarkKind::FailedCheckpoint => ("mark checkpoint", "M0 0l3.5 3.5L0 7l-3.5-3.5zM0 7v40"),
        MarkKind::Switch => ("mark switch", "M-2.5 1h5v5h-5zM0 6v40"),
    };
    view! { <svg class=class x=format!("{percent}%")><path d=sign /></svg> }.into_any()
}

fn readout(buckets: &[Bucket], times: std::ops::Range<Time>, marks: &[Mark], t: Lang) -> String {
    let sum = |part: fn(&Bucket) -> u64| buckets.iter().map(part).sum::<u64>();
    let local = |time| LocalTime::of(time).date_and_time();
    let mut parts = vec![
        format::time_range(&local(times.start), &local(times.end)),
        t.lines(sum(|it| it.count), false),
        t.place_counts(
            &format::grouped(sum(|it| it.levels.errors())),
            &format::grouped(sum(|it| it.levels.warn)),
        ),
    ];
    parts.extend(marks.iter().filter(|mark| times.contains(&mark.time)).map(|mark| mark.label.clone()));
    parts.dedup();
    parts.join(" · ")
}
