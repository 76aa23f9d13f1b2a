//! A record's fields. Each leads to its own page, or can narrow the search.

use leptos::prelude::*;
use logvane_model::{Level, Record, query};

use super::Origins;
use crate::{
    Address, Page,
    address::Key,
    clock::LocalTime,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, icon_link},
};

pub fn fields(record: &Record, origins: &Origins) -> Vec<AnyView> {
    let t = use_lang();
    let local = LocalTime::of(record.time);
    let time = format!("{}.{:03} {}", local.date_and_time(), local.millis, local.zone());
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let node = record.node.as_ref().map(|id| match origins {
        Origins::Nodes(names) | Origins::Places(names) => names.get(id).unwrap_or(id).clone(),
        _ => id.clone(),
    });
    let instance = record.instance.clone().map(|id| Address::from(Page::Instance(id)));
    let on_instance = |place: &Option<String>| Some(instance.clone()?.with(Key::Node, place.as_ref()?));
    let process = record.process.as_ref().map(|name| Address::from(Page::Explore).with(Key::Process, name));
    // Its label, its value, its name in a search, and its page.
    let known = [
        (t.field_time(), Some(time), "", None),
        (t.field_level(), record.level.map(|level| Level::name(level).into()), "level", None),
        (t.field_logger(), record.logger.clone(), "logger", None),
        (t.field_line(), number(record.line), "", None),
        (t.field_thread(), record.thread.clone(), "thread", None),
        (t.field_instance(), record.instance.clone(), "", instance.clone()),
        (t.field_cluster(), record.cluster.clone(), "", None),
        (t.field_job(), record.job.clone(), "", None),
        (t.field_chain(), record.chain.clone(), "", on_instance(&record.chain)),
        (t.field_node(), node, "", on_instance(&record.node)),
        (t.field_subtask(), number(record.subtask), "subtask", None),
        (t.field_attempt(), number(record.attempt), "attempt", None),
        (t.field_process(), record.process.clone(), "process", process),
        (t.field_host(), record.host.clone(), "host", None),
        (t.field_container(), record.container.clone(), "container", None),
        (t.field_stream(), record.stream.map(|stream| stream.name().into()), "stream", None),
    ];
    let known =
        known.into_iter().filter_map(|(label, value, name, page)| Some(field(label, value?, name, page)));
    let mdc = record.mdc.iter().map(|(key, value)| {
        let name = format!("mdc.{key}");
        let can_be_searched =
            !value.is_empty() && !key.contains(|sign: char| sign.is_whitespace() || sign == ':');
        field(&name, value.clone(), if can_be_searched { &name } else { "" }, None)
    });
    known.chain(mdc).collect()
}

fn field(label: &str, value: String, name: &str, page: Option<Address>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let term = query::field_term(name, &value);
    let narrowed =
        |term: &str| navigation.href(navigation.address_untracked().with(Key::Tab, "").narrowed(term));
    let filters = (!name.is_empty()).then(|| {
        let include = icon_link(Icon::Plus, t.include(), narrowed(&term));
        view! { <span class="narrow">{include} {icon_link(Icon::Minus, t.exclude(), narrowed(&format!("-{term}")))}</span> }
    });
    let value = match page {
        Some(to) => view! { <a class="link" href=navigation.href(to)>{value}</a> }.into_any(),
        None => value.into_any(),
    };
    view! { <div><dt>{label.to_owned()}</dt><dd>{value} {filters}</dd></div> }.into_any()
}
