//! Where a reader goes from one record: to the lines around it, after an id in it, or to a link.

use leptos::prelude::*;
use logvane_model::{Record, query};

use super::fold::fold;
use crate::{
    Address, Page, address::Key, navigation::use_navigation, panel::selected_text::tracing, text::use_lang,
    widgets::labelled_copy_button,
};

const LISTED_IDS: usize = 5;
/// A shorter number is more likely an amount, and is found everywhere.
const ID_BYTES: std::ops::RangeInclusive<usize> = 4..=64;

pub fn leads(record: &Record) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let instance = record.instance.clone().map(|id| Address::from(Page::Instance(id)));
    let process = record.process.as_ref().map(|name| Address::from(Page::Explore).with(Key::Process, name));
    let at_line = |page: Address| page.with(Key::Line, &record.id.to_string());
    let subtask = || {
        let place = record.chain.as_ref().or(record.node.as_ref())?;
        Some(instance.clone()?.with(Key::Node, place).with(Key::Subtask, &record.subtask?.to_string()))
    };
    let widest = instance.clone().unwrap_or(Page::Explore.into());
    let scopes = [
        (t.same_subtask(), subtask()),
        (t.same_process(), process.clone()),
        (if instance.is_some() { t.same_instance() } else { t.all_processes() }, Some(widest.clone())),
    ];
    let link = |label: &str, to: Address| view! { <a class="button clip" href=navigation.href(to)>{label.to_owned()}</a> };
    let around: Vec<_> =
        scopes.into_iter().filter_map(|(label, page)| Some(link(label, at_line(page?)))).collect();
    let ids: Vec<_> = ids_in(fold(&record.message).headline)
        .into_iter()
        .map(|id| link(id, tracing(widest.clone(), id)))
        .collect();

    let on_node = instance.map(|page| page.with(Key::Node, record.node.as_deref().unwrap_or_default()));
    let permalink = at_line(on_node.or(process).unwrap_or(widest));
    view! {
        <div class="leads">
            <span>{t.lines_around()}</span>
            {around}
            <span hidden=ids.is_empty()>{t.follow_id()}</span>
            {ids}
            {labelled_copy_button(t.copy_link(), Box::new(move || navigation.link_to(&permalink)))}
        </div>
    }
    .into_any()
}

fn ids_in(line: &str) -> Vec<&str> {
    let mut ids = Vec::new();
    for word in query::whole_values(line) {
        if ID_BYTES.contains(&word.len())
            && word.contains(|sign: char| sign.is_ascii_digit())
            && !ids.contains(&word)
        {
            ids.push(word);
        }
    }
    ids.truncate(LISTED_IDS);
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_long_words_with_a_digit() {
        assert_eq!(ids_in("订单E-100116 of user=8841, try 3 of E-100116: failed"), ["E-100116", "8841"]);
        assert_eq!(ids_in("eu.77-a from 10.0.0.1."), ["eu.77-a", "10.0.0.1"]);
    }
}
