//! A failure: its root cause at a glance, and its whole chain with the frameworks' frames folded.

use leptos::prelude::*;
use logvane_model::{Cause, Failure, Frame};

use super::Icon;
use crate::text::use_lang;

/// Folding fewer frames than this would save no room.
const FOLDED_FRAMES: usize = 2;

/// The deepest cause, the user's own frame, and what to do.
pub fn root_cause(failure: &Failure) -> AnyView {
    let t = use_lang();
    let (class, message) = match failure.headline.split_once(": ") {
        Some((class, message)) if !class.contains(' ') => (format!("{class}: "), message.to_owned()),
        _ => (failure.headline.clone(), String::new()),
    };
    let frame = failure.user_frame.as_ref().map(|frame| format!("at {frame}"));
    let advice = failure.advice.as_ref().map(|advice| t.advice(advice));
    view! {
        <p class="root-cause" title=failure.headline.clone()><strong>{class}</strong>{message}</p>
        {frame.map(|frame| view! { <code class="user-frame">{frame}</code> })}
        {advice.map(|advice| view! { <p class="advice">{Icon::Bulb.view()} {advice}</p> })}
    }
    .into_any()
}

/// Deepest first.
pub fn cause_chain(causes: &[Cause]) -> AnyView {
    view! { <ol class="cause-chain">{causes.iter().rev().map(cause).collect_view()}</ol> }.into_any()
}

/// The chain is drawn only when it is opened, and then stays still for whoever reads it.
pub fn trace_on_request(causes: Signal<Vec<Cause>>) -> AnyView {
    let is_open = RwSignal::new(false);
    let toggled = move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        <details class="trace" hidden=move || causes.read().is_empty() on:toggle=toggled>
            <summary>{Icon::ChevronRight.view()} {use_lang().stack_trace()}</summary>
            {move || is_open.get().then(|| cause_chain(&causes.get_untracked()))}
        </details>
    }
    .into_any()
}

fn cause(cause: &Cause) -> AnyView {
    let message = (!cause.message.is_empty()).then(|| format!(": {}", cause.message));
    let runs = cause.frames.chunk_by(|a, b| a.is_users == b.is_users).map(frames).collect_view();
    view! { <li><p><strong>{cause.class.clone()}</strong>{message}</p> {runs}</li> }.into_any()
}

/// Neighbours that are all the user's, or all not.
fn frames(run: &[Frame]) -> AnyView {
    let text = run.iter().map(|frame| frame.text.as_str()).collect::<Vec<_>>().join("\n");
    let is_users = run.iter().any(|frame| frame.is_users);
    let lines = view! { <pre class:faint=!is_users>{text}</pre> }.into_any();
    if is_users || run.len() < FOLDED_FRAMES {
        return lines;
    }
    let label = use_lang().framework_frames(run.len());
    view! { <details><summary>{Icon::ChevronRight.view()} {label}</summary> {lines}</details> }.into_any()
}
