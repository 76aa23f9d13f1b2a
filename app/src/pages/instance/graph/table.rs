//! The graph as a table, which can be sorted by its counts.

use leptos::prelude::*;

use super::{Scene, health::in_short};
use crate::{
    address::Key, format, navigation::use_navigation, pages::instance::places::NodeOrChain, text::use_lang,
    widgets::Icon,
};

/// The column of the search's hits, which is there only during a search.
const HITS: usize = 3;

#[derive(Clone, PartialEq)]
struct Row {
    id: String,
    name: String,
    about: String,
    class: &'static str,
    load: String,
    counts: [u64; 4],
}

pub(super) fn table(scene: Scene) -> AnyView {
    let t = use_lang();
    let has_hits = Memo::new(move |_| scene.hits.read().is_some());
    let chosen = RwSignal::new(None);
    let sorted_by =
        Memo::new(move |_| chosen.get().filter(|column| *column != HITS).or(has_hits.get().then_some(HITS)));
    let rows = Memo::new(move |_| {
        let mut rows: Vec<_> = NodeOrChain::all(&scene.shown.graph.read())
            .into_iter()
            .map(|place| row_of(place, scene))
            .collect();
        if let Some(column) = sorted_by.get() {
            rows.sort_by_key(|row| u64::MAX - row.counts[column]);
        }
        rows
    });
    let heading = move |(column, label): (usize, &'static str)| {
        let is_sorted = move || sorted_by.get() == Some(column);
        view! {
            <th scope="col" class="number" hidden=move || column == HITS && !has_hits.get() aria-sort=move || is_sorted().then_some("descending")>
                <button type="button" on:click=move |_| chosen.set((!is_sorted()).then_some(column))>
                    {Icon::ArrowDown.view()}
                    {label}
                </button>
            </th>
        }
    };
    let body = move || {
        let columns = if has_hits.get() { HITS + 1 } else { HITS };
        rows.get().into_iter().map(|row| draw(row, columns, scene)).collect_view()
    };
    view! {
        <div class="node-table" class:sorted=move || sorted_by.get().is_some()>
            <table>
                <thead>
                    <tr>
                        <th scope="col">{t.node()}</th>
                        <th scope="col">{t.load()}</th>
                        {[t.line_count(), t.warnings(), t.errors(), t.hits()].into_iter().enumerate().map(heading).collect_view()}
                    </tr>
                </thead>
                <tbody>{body}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row_of(place: NodeOrChain<'_>, scene: Scene) -> Row {
    let id = place.id();
    let levels =
        scene.shown.counts.read().as_ref().and_then(|it| it.places.get(id).copied()).unwrap_or_default();
    let hits = scene.hits.read().as_ref().and_then(|it| it.places.get(id).copied()).unwrap_or(0);
    let health =
        scene.health.read().as_ref().and_then(|it| Some(in_short(it.chains.get(id)?, f32::MAX, use_lang())));
    let (class, description, parallelism) = match place {
        NodeOrChain::Chain(chain) => ("of-chain", None, chain.parallelism),
        NodeOrChain::Node(node) => {
            (if node.chain.is_some() { "in-chain" } else { "" }, node.description.as_deref(), None)
        }
    };
    let load = parallelism.map(|count| format!("×{count}")).into_iter().chain(health);
    Row {
        id: id.into(),
        name: place.name().into(),
        about: [place.name()].into_iter().chain(description).collect::<Vec<_>>().join("\n"),
        class,
        load: load.collect::<Vec<_>>().join(" · "),
        counts: [levels.total(), levels.warn, levels.errors(), hits],
    }
}

fn draw(Row { id, name, about, class, load, counts }: Row, columns: usize, scene: Scene) -> AnyView {
    let at_least = scene.shown.counts.read_untracked().as_ref().is_some_and(|it| it.at_least);
    let cell = |(count, class): (u64, &'static str)| {
        let text = format::or_more(format::grouped(count), at_least);
        view! { <td class="number"><span class=if count == 0 { "faint" } else { class }>{text}</span></td> }
    };
    let cells = counts.into_iter().zip(["muted", "tag warning", "tag error", "tag rising"]).take(columns);
    let icon = if class == "of-chain" { Icon::Chain } else { Icon::Node };
    let is_selected = scene.selected.read().as_ref() == Some(&id);
    view! {
        <tr class=class aria-current=is_selected.then_some("true")>
            <td><a href=use_navigation().href_with(Key::Node, &id) title=about>{icon.view()} <span class="clip">{name}</span></a></td>
            <td class="muted">{load}</td>
            {cells.map(cell).collect_view()}
        </tr>
    }
    .into_any()
}
