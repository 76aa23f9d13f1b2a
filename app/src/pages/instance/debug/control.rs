//! The toggle in the panel's toolbar, for whatever is selected.

use leptos::prelude::*;
use logvane_model::{JobState, Role, SwitchRequest};

use super::options::options;
use crate::{
    format,
    frame::use_overview,
    pages::instance::{Selection, Shown},
    text::use_lang,
    widgets::{Icon, Menu},
};

pub(in crate::pages::instance) fn control(shown: Shown) -> AnyView {
    let (t, overview, switches) = (use_lang(), use_overview(), shown.switches);
    let node = move || shown.selection.read().id().map(str::to_owned);
    // The narrowest switch that covers the selection: its own, its chain's or the whole instance's.
    let switch = Memo::new(move |_| {
        let (node, graph) = (node(), shown.graph.read());
        let chain =
            graph.nodes.iter().find(|it| Some(&it.id) == node.as_ref()).and_then(|it| it.chain.as_deref());
        [node.as_deref(), chain, None].into_iter().find_map(|place| switches.at(place))
    });
    let is_on = Memo::new(move |_| switch.read().is_some());
    let hindrance = Memo::new(move |_| {
        if overview.value.read().as_ref().is_some_and(|it| it.caller.role != Role::Operator) {
            return Some(t.debug_needs_operator());
        }
        let has_ended = shown.view.read().instance.state.is_some_and(JobState::is_final);
        (has_ended && !is_on.get()).then_some(t.debug_needs_job())
    });
    let hint = move || match (hindrance.get(), switch.get()) {
        (Some(reason), _) => reason.into(),
        (None, Some(wider)) if wider.node != node() => {
            t.switch_off_wider(wider.name.as_deref().unwrap_or(t.whole_instance()))
        }
        (None, Some(own)) => if own.node.is_some() { t.switch_off() } else { t.switch_all_off() }.into(),
        (None, None) => t.debug_on_hint(shown.selection.read().name().unwrap_or(t.whole_instance())),
    };
    let toggle = move |_| match switch.get() {
        Some(switch) => switches.turn_off(switch.node),
        None => switches.turn_on(SwitchRequest { node: node(), ..SwitchRequest::default() }),
    };
    let time_left = move || switch.read().as_ref().map(|it| format::countdown(switches.seconds_left(it)));
    let form = move || match hindrance.get() {
        Some(reason) => view! { <p>{reason}</p> }.into_any(),
        None => options(switches, node(), switch.get_untracked().filter(|it| it.node == node())),
    };
    view! {
        <div class="debug-control" hidden=move || *shown.selection.read() == Selection::Build>
            <button
                type="button"
                class="button"
                role="switch"
                aria-label=t.debug()
                aria-checked=move || is_on.get().to_string()
                disabled=move || hindrance.get().is_some()
                title=hint
                on:click=toggle
            >
                <span class="knob"></span>
                {t.debug()}
                <span class="countdown">{time_left}</span>
            </button>
            <Menu class="end" title=t.debug_options() button=|| Icon::ChevronDown.view()>{form}</Menu>
        </div>
    }
    .into_any()
}
