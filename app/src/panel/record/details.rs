//! An opened row: the whole text, and every field that is known.

use std::sync::Arc;

use leptos::prelude::*;
use logvane_model::Record;

use super::{
    Origins,
    fold::{Weight, clip, weigh},
};
use crate::{
    Address, Page, address::Key, clock::LocalTime, format, navigation::use_navigation, text::use_lang,
    widgets::copy_button,
};

/// Laying out megabytes of text stalls the tab, so more than this waits for a click.
const FIRST_BYTES: usize = 64 << 10;

pub fn details(record: Arc<Record>, origins: Signal<Origins>) -> AnyView {
    let t = use_lang();
    let fields = fields(&record, &origins.read_untracked());
    let record = StoredValue::new(record);
    let size = record.read_value().message.len();
    let shown = RwSignal::new(FIRST_BYTES);
    let text =
        move || weigh(clip(&record.read_value().message, shown.get())).into_iter().map(run).collect_view();
    let show_all = move || {
        let label = t.show_all(&format::bytes(size as u64));
        view! { <button type="button" class="button" on:click=move |_| shown.set(size)>{label}</button> }
    };
    view! {
        <div class="details">
            <div class="whole-text">
                <pre>{text}</pre>
                {copy_button(move || record.read_value().message.clone())}
            </div>
            {move || (shown.get() < size).then(show_all)}
            <dl>{fields}</dl>
        </div>
    }
    .into_any()
}

fn run((weight, text): (Weight, String)) -> impl IntoView {
    let class = match weight {
        Weight::Plain => None,
        Weight::Cause => Some("caused-by"),
        Weight::Framework => Some("faint"),
    };
    view! { <span class=class>{text}</span> }
}

fn fields(record: &Record, origins: &Origins) -> Vec<AnyView> {
    let t = use_lang();
    let local = LocalTime::of(record.time);
    let time = format!("{}.{:03} {}", local.date_and_time(), local.millis, local.zone());
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let logger = record.logger.as_ref().map(|logger| match record.line {
        Some(line) => format!("{logger}:{line}"),
        None => logger.clone(),
    });
    let node = record.node.as_ref().map(|id| match origins {
        Origins::Nodes(names) | Origins::Places(names) => names.get(id).unwrap_or(id).clone(),
        _ => id.clone(),
    });
    let instance = record.instance.clone().map(|id| Address::from(Page::Instance(id)));
    let on_instance = |place: &Option<String>| Some(instance.clone()?.with(Key::Node, place.as_ref()?));
    let process = record.process.as_ref().map(|name| Address::from(Page::Explore).with(Key::Process, name));
    let known = [
        (t.field_time(), Some(time), None),
        (t.field_logger(), logger, None),
        (t.field_thread(), record.thread.clone(), None),
        (t.field_instance(), record.instance.clone(), instance.clone()),
        (t.field_cluster(), record.cluster.clone(), None),
        (t.field_job(), record.job.clone(), None),
        (t.field_chain(), record.chain.clone(), on_instance(&record.chain)),
        (t.field_node(), node, on_instance(&record.node)),
        (t.field_subtask(), number(record.subtask), None),
        (t.field_attempt(), number(record.attempt), None),
        (t.field_process(), record.process.clone(), process),
        (t.field_host(), record.host.clone(), None),
        (t.field_container(), record.container.clone(), None),
        (t.field_stream(), record.stream.map(|stream| stream.name().into()), None),
    ];
    let known = known.into_iter().filter_map(|(name, value, link)| Some(field(name.into(), value?, link)));
    known
        .chain(record.mdc.iter().map(|(key, value)| field(format!("mdc.{key}"), value.clone(), None)))
        .collect()
}

fn field(name: String, value: String, link: Option<Address>) -> AnyView {
    let value = match link {
        Some(to) => view! { <a class="link" href=use_navigation().href(to)>{value}</a> }.into_any(),
        None => value.into_any(),
    };
    view! { <div><dt>{name}</dt><dd>{value}</dd></div> }.into_any()
}
