//! What happened to an instance, newest first, and then to the deploys before it.

mod remark;
mod restart;

use leptos::prelude::*;
use logvane_model::{EarlierDeploy, Restart, Time, Timeline};

use self::remark::Remark;
use super::{Shown, head};
use crate::{
    Address, Page,
    address::Key,
    frame::refresh_problem,
    navigation::use_navigation,
    panel::{Mark, MarkKind},
    text::{Lang, use_lang},
    widgets::{Icon, Tone, banner, empty_state, loading, moment},
};

#[derive(Clone, PartialEq)]
enum Event {
    Restart(Box<Restart>),
    Remark(Remark),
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
                    (it.is_final, it.tries, it.restored, it.other_causes.len()),
                    it.repeat_count(),
                    it.lines_before.last().map(|line| line.time),
                    &it.node
                )
            ),
        ),
        Event::Remark(it) => (*time, format!("{} {}", it.what, it.detail)),
    };
    let draw = move |(time, event): (Time, Event)| match event {
        Event::Restart(it) => {
            view! { <li class="restart">{moment(time)} {restart::card(*it, shown)}</li> }.into_any()
        }
        Event::Remark(it) => it.view(),
    };
    let earlier =
        Memo::new(move |_| polled.value.read().as_ref().map(|it| it.earlier.clone()).unwrap_or_default());
    let unlisted = move || {
        let timeline = polled.value.read();
        let Timeline { unlisted_restarts: restarts, unlisted_events: events, ref notices, .. } =
            *timeline.as_ref()?;
        let restarts = (restarts > 0).then(|| t.unlisted_outages(&t.outages(restarts)));
        let notes = restarts.into_iter().chain((events > 0).then(|| t.unlisted_events(events)));
        let notes = notes.chain(notices.iter().map(|notice| t.notice(notice)));
        Some(notes.map(|note| banner(Tone::Note, "", note)).collect_view())
    };
    view! {
        {refresh_problem(polled.error)}
        <div class="tab-body">
            <div class="page">
                {stand_in}
                <ol class="timeline"><For each=move || events.get().unwrap_or_default() key children=draw /></ol>
                {unlisted}
                {move || earlier.get().into_iter().map(earlier_deploy).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

fn earlier_deploy(EarlierDeploy { instance, restart_count, milestones }: EarlierDeploy) -> AnyView {
    let t = use_lang();
    let to = Address::from(Page::Instance(instance.id.clone())).with(Key::Tab, "timeline");
    view! {
        <section class="earlier-deploy">
            <h2>{t.earlier_deploy()} <a href=use_navigation().href(to)>{head::summary(&instance, restart_count)}</a></h2>
            <ol class="timeline">{milestones.iter().map(|it| Remark::of_milestone(it, t).view()).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn events(timeline: Timeline, t: Lang) -> Vec<(Time, Event)> {
    let milestones = timeline.milestones.iter().map(|it| Remark::of_milestone(it, t));
    let checkpoints = timeline.checkpoint_troubles.iter().flat_map(|it| Remark::of_trouble(it, t));
    let switches = timeline.switches.iter().map(|it| Remark::of_switch(it, t));
    let remarks = milestones.chain(checkpoints).chain(switches).map(|it| (it.time, Event::Remark(it)));
    let restarts = timeline.restarts.into_iter().map(|it| (it.time, Event::Restart(Box::new(it))));
    let mut events: Vec<(Time, Event)> = Vec::new();
    for event in remarks.chain(restarts) {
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
