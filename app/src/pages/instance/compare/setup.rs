//! What was deployed differently, with the two values side by side.

use leptos::prelude::*;
use logvane_model::{Comparison, SetupChange, SetupKind};

use super::{FIRST_CHANGES, column_name};
use crate::text::use_lang;

pub(super) fn changes(
    Comparison { instances, setup, .. }: &Comparison,
    opened: RwSignal<Vec<String>>,
) -> Option<AnyView> {
    let t = use_lang();
    if setup.changes.is_empty() {
        return None;
    }
    let column = |side: usize| {
        view! { <th scope="col" title=instances[side].instance.id.clone()>{column_name(instances, side)}</th> }
    };
    let groups = setup.changes.chunk_by(|a, b| a.kind == b.kind).map(|changes| group(changes, opened));
    let groups = groups.collect_view();
    let unlisted =
        (setup.unlisted > 0).then(|| view! { <p class="faint">{t.lesser_changes(setup.unlisted)}</p> });
    let table = view! {
        <div class="card setup-changes">
            <table>
                <thead><tr><th scope="col">{t.setup_changed()}</th>{[0, 1].map(column)}</tr></thead>
                {groups}
            </table>
        </div>
        {unlisted}
    };
    Some(table.into_any())
}

/// Says what no listed change means.
pub(super) fn caveat(Comparison { setup, .. }: &Comparison) -> Option<AnyView> {
    let t = use_lang();
    let text = match (setup.has_settings, setup.has_plans) {
        (true, true) => setup.changes.is_empty().then(|| t.same_setup())?,
        (false, true) => t.settings_unknown(),
        (true, false) => t.plan_unknown(),
        (false, false) => t.setup_unknown(),
    };
    Some(view! { <p class="faint">{text}</p> }.into_any())
}

fn group(changes: &[SetupChange], opened: RwSignal<Vec<String>>) -> AnyView {
    let t = use_lang();
    let kind = match changes[0].kind {
        SetupKind::Operator => t.setup_operators(),
        SetupKind::Connection => t.setup_connections(),
        SetupKind::Parallelism => t.setup_parallelism(),
        SetupKind::Setting => t.setup_settings(),
    };
    let is_open = opened.read().iter().any(|name| name == kind);
    let (drawn, folded) =
        changes.split_at(changes.len().min(if is_open { usize::MAX } else { FIRST_CHANGES }));
    let rest = (!folded.is_empty()).then(|| {
        let (text, open) = (t.more_changes(folded.len()), move |_| opened.write().push(kind.into()));
        view! { <tr><td class="muted" colspan="3"><button type="button" class="link" on:click=open>{text}</button></td></tr> }
    });
    view! {
        <tbody>
            <tr><th scope="rowgroup" colspan="3">{kind}</th></tr>
            {drawn.iter().map(row).collect_view()}
            {rest}
        </tbody>
    }
    .into_any()
}

fn row(SetupChange { kind, name, values }: &SetupChange) -> AnyView {
    let t = use_lang();
    let (missing, blank) = match kind {
        SetupKind::Setting => (t.setup_not_set(), t.setup_empty()),
        _ => (t.setup_absent(), t.setup_present()),
    };
    let cell = |side: usize| match values[side].as_deref() {
        None => view! { <td class="faint">{missing}</td> }.into_any(),
        Some("") => view! { <td>{blank}</td> }.into_any(),
        Some(value) => {
            let other = values[1 - side].as_deref().unwrap_or_default();
            let [before, own, after] = around_difference(value, other).map(str::to_owned);
            let is_partial = !before.is_empty() || !after.is_empty();
            view! { <td><code class:partial=is_partial>{before}<span>{own}</span>{after}</code></td> }
                .into_any()
        }
    };
    view! { <tr class="change"><th scope="row"><code>{name.clone()}</code></th>{[0, 1].map(cell)}</tr> }
        .into_any()
}

/// The words that both start with, those that differ, and those that both end with.
fn around_difference<'a>(value: &'a str, other: &str) -> [&'a str; 3] {
    let is_gap = |letter: char| !letter.is_alphanumeric();
    let same_bytes = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
    };
    let before =
        value[..same_bytes(&mut value.chars().zip(other.chars()))].trim_end_matches(|it| !is_gap(it));
    let (rest, other) = (&value[before.len()..], &other[before.len()..]);
    let same_end = same_bytes(&mut rest.chars().rev().zip(other.chars().rev()));
    let after = rest[rest.len() - same_end..].trim_start_matches(|it| !is_gap(it));
    [before, &rest[..rest.len() - after.len()], after]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_are_marked_as_different() {
        assert_eq!(around_difference("where=[a > 105])", "where=[a > 195])"), ["where=[a > ", "105", "])"]);
        assert_eq!(around_difference("城市=上海", "城市=上饶"), ["城市=", "上海", ""]);
        assert_eq!(around_difference("4", ""), ["", "4", ""]);
    }
}
