//! Ways to tell the reader something: a strip across the page, or a statement in an empty space.

use leptos::prelude::*;
use logvane_model::Error;

use super::Icon;
use crate::text::use_lang;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Note,
    Warning,
    Error,
}

pub fn banner(tone: Tone, heading: &'static str, detail: impl IntoAny) -> AnyView {
    strip(tone, heading, detail.into_any())
}

fn strip(tone: Tone, heading: &'static str, detail: AnyView) -> AnyView {
    let (class, role, icon) = match tone {
        Tone::Note => ("banner", "status", Icon::Info),
        Tone::Warning => ("banner warning", "status", Icon::Warning),
        Tone::Error => ("banner error", "alert", Icon::Warning),
    };
    view! {
        <div class=class role=role>
            {icon.view()}
            <div class="banner-text">
                {(!heading.is_empty()).then(|| view! { <strong>{heading}</strong> })}
                {detail}
            </div>
        </div>
    }
    .into_any()
}

pub fn error_banner(error: Error) -> AnyView {
    let t = use_lang();
    banner(Tone::Error, t.error_kind(error.kind), t.error(&error))
}

/// Says why there is nothing to show; `next` is what to do about it.
pub fn empty_state(
    icon: Icon,
    heading: impl Into<String>,
    detail: impl Into<String>,
    next: impl IntoAny,
) -> AnyView {
    statement(icon, heading.into(), detail.into(), next.into_any())
}

fn statement(icon: Icon, heading: String, detail: String, next: AnyView) -> AnyView {
    view! {
        <div class="empty">
            <div class="empty-icon">{icon.view()}</div>
            <h2>{heading}</h2>
            {(!detail.is_empty()).then(|| view! { <p>{detail}</p> })}
            <div class="empty-next">{next}</div>
        </div>
    }
    .into_any()
}

pub fn error_state(error: Error, next: impl IntoAny) -> AnyView {
    let t = use_lang();
    empty_state(Icon::Warning, t.error_kind(error.kind), t.error(&error), next)
}

pub fn loading() -> AnyView {
    view! { <div class="loading" role="status">{use_lang().loading()}</div> }.into_any()
}
