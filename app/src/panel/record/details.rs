//! An opened row: the whole text, where to go from it, and every field that is known.

use std::sync::Arc;

use leptos::prelude::*;
use logvane_model::Record;

use super::{
    Origins,
    fields::fields,
    fold::{Weight, clip, weigh},
    json,
    leads::leads,
    marked::marked,
};
use crate::{format, text::use_lang, widgets::copy_button};

/// Laying out megabytes of text stalls the tab, so more than this waits for a click.
const FIRST_BYTES: usize = 64 << 10;

pub fn details(record: Arc<Record>, origins: Signal<Origins>) -> AnyView {
    let t = use_lang();
    let (leads, fields) = (leads(&record), fields(&record, &origins.read_untracked()));
    let record = StoredValue::new(record);
    let size = record.read_value().message.len();
    let shown = RwSignal::new(FIRST_BYTES);
    let texts = move || {
        let whole = record.get_value();
        let text = clip(&whole.message, shown.get());
        let runs = weigh(text).into_iter().map(|(weight, text)| run(weight, text, &whole)).collect_view();
        let json = json::formatted(text)
            .map(|json| boxed("whole-text json", json.clone().into_any(), Box::new(move || json.clone())));
        (boxed("whole-text", runs.into_any(), Box::new(move || record.read_value().message.clone())), json)
    };
    let show_all = move || {
        let label = t.show_all(&format::bytes(size as u64));
        view! { <button type="button" class="button" on:click=move |_| shown.set(size)>{label}</button> }
    };
    view! {
        <div class="details">
            {leads}
            {texts}
            {move || (shown.get() < size).then(show_all)}
            <dl>{fields}</dl>
        </div>
    }
    .into_any()
}

fn boxed(class: &'static str, content: AnyView, copied: Box<dyn Fn() -> String>) -> AnyView {
    view! { <div class=class><pre>{content}</pre> {copy_button(copied)}</div> }.into_any()
}

fn run(weight: Weight, text: &str, record: &Record) -> impl IntoView + use<> {
    let class = match weight {
        Weight::Plain => None,
        Weight::Cause => Some("caused-by"),
        Weight::Framework => Some("faint"),
    };
    view! { <span class=class>{marked(&record.message, text, &record.highlights)}</span> }
}
