//! What happened to an instance, newest first: restarts, failed checkpoints and debug switches.

mod restart;

use leptos::prelude::*;
use logvane_model::{Restart, Time, Timeline};

use super::Shown;
use crate::{
    frame::refresh_problem,
    panel::{Mark, MarkKind},
    text::{Lang, use_lang},
    widgets::{Icon, Tone, banner, empty_state, loading, moment},
};

#[derive(Clone, PartialEq)]
enum Event {
    Restart(Box<Restart>),
    /// Its class, what happened, and why or by whom.
    Remark(&'static str, String, String),
}

pub(super) fn timeline(shown: Shown) -> AnyView {
    let (t, polled) = (use_lang(), shown.timeline);
    let events = Memo::new(move |_| polled.value.get().map(|timeline| events(timeline, t)));
    let stand_in = move || match events.read().as_deref() {
        None => polled.error.read().is_none().then(loading),
        Some([]) => Some(empty_state(Icon::Clock, t.quiet_timeline(), t.quiet_timeline_detail(), ())),
        Some(_) => None,
    };
    // A card is drawn anew only when more is known of it, so that what the reader has opened stays open.
    let key = |(time, event): &(Time, Event)| match event {
        Event::Restart(it) => (
            *time,
            format!(
                "{:?}",
                (
                    it.recovery_ms,
                    it.followers,
                    it.is_final,
                    it.repeat_count(),
                    it.lines_before.last().map(|line| line.time),
                    &it.node
                )
            ),
        ),
        Event::Remark(_, what, _) => (*time, what.clone()),
    };
    let draw = move |(time, event): (Time, Event)| {
        let (class, content) = match event {
            Event::Restart(it) => ("restart", restart::card(*it, shown)),
            Event::Remark(class, what, detail) => {
                (class, view! { <p>{what} <span class="muted">{detail}</span></p> }.into_any())
            }
        };
        view! { <li class=class>{moment(time)} {content}</li> }
    };
    let unlisted = move || {
        let (restarts, events) =
            polled.value.read().as_ref().map(|it| (it.unlisted_restarts, it.unlisted_events))?;
        let restarts = (restarts > 0).then(|| t.unlisted_restarts(&t.restarts(restarts)));
        let notes = restarts.into_iter().chain((events > 0).then(|| t.unlisted_events(events)));
        Some(notes.map(|note| banner(Tone::Note, "", note)).collect_view())
    };
    view! {
        {refresh_problem(polled.error)}
        <div class="tab-body">
            <div class="page">
                {stand_in}
                <ol class="timeline"><For each=move || events.get().unwrap_or_default() key children=draw /></ol>
                {unlisted}
            </div>
        </div>
    }
    .into_any()
}

fn events(timeline: Timeline, t: Lang) -> Vec<(Time, Event)> {
    let restarts = timeline.restarts.into_iter().map(|it| (it.time, Event::Restart(Box::new(it))));
    let checkpoints = (timeline.failed_checkpoints.into_iter())
        .map(|it| (it.time, Event::Remark("checkpoint", t.checkpoint_failed(it.id), it.reason)));
    let switches = (timeline.switches.iter())
        .map(|it| (it.time, Event::Remark("switch", t.switch_change(it), t.switched_by(&it.by))));
    let mut events: Vec<(Time, Event)> = Vec::new();
    for event in restarts.chain(checkpoints).chain(switches) {
        events.insert(events.partition_point(|(time, _)| *time >= event.0), event);
    }
    events
}

/// The same events, for the histogram.
pub fn marks(timeline: &Timeline, t: Lang) -> Vec<Mark> {
    let mark = |kind, time, label| Mark { time, kind, label };
    let restarts = timeline.restarts.iter().flat_map(|restart| {
        let label = format!("{}: {}", restart::title(restart, t), restart.failure.headline);
        restart
            .repeats
            .iter()
            .chain([&restart.time])
            .map(move |time| mark(MarkKind::Restart, *time, label.clone()))
    });
    let checkpoints = (timeline.failed_checkpoints.iter())
        .map(|it| mark(MarkKind::FailedCheckpoint, it.time, t.checkpoint_failed(it.id)));
    let switches = timeline.switches.iter().map(|it| mark(MarkKind::Switch, it.time, t.switch_change(it)));
    switches.chain(checkpoints).chain(restarts).collect()
}
