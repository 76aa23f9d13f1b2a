//! The graph's pane: a picture with its chains open or folded, or a table.

mod badges;
mod camera;
mod canvas;
mod edge;
mod health;
mod shapes;
mod table;

use leptos::prelude::*;
use logvane_model::{Graph, Health, Hits, Point, Rect};
use logvane_operations as operations;

use self::canvas::Viewport;
pub(super) use self::health::watch_health;
use super::Shown;
use crate::{
    address::Key,
    browser,
    frame::use_jump,
    navigation::use_navigation,
    poll::poll_while,
    text::use_lang,
    widgets::{Icon, icon_button, toggle},
};

const BUTTON_ZOOM: f32 = 1.3;
/// A graph with more nodes than this starts with its chains folded.
const OPEN_NODES: usize = 60;
const FOLDED_PERIOD_MS: u32 = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Presentation {
    Open,
    Folded,
    Table,
}

/// What the parts of the picture draw from.
#[derive(Clone, Copy)]
struct Scene {
    shown: Shown,
    /// The instance's graph, or its folded form.
    drawn: Memo<Graph>,
    /// The id of what is selected or, where that is folded away, of its chain.
    selected: Memo<Option<String>>,
    viewport: Viewport,
    health: RwSignal<Option<Health>>,
    hits: Memo<Option<Hits>>,
}

impl Scene {
    fn selected_frame(self) -> Option<Rect> {
        let (graph, id) = (self.drawn.read(), self.selected.get()?);
        let of_node = graph.nodes.iter().find(|node| node.id == id).map(|node| node.frame);
        of_node.or(graph.chains.iter().find(|chain| chain.id == id).map(|chain| chain.frame))
    }
}

pub(super) fn graph(shown: Shown, health: RwSignal<Option<Health>>, hits: Memo<Option<Hits>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let can_fold = Memo::new(move |_| shown.graph.read().nodes.iter().any(|node| node.chain.is_some()));
    let presentation = Memo::new(move |_| match navigation.address().get(Key::Graph) {
        Some("table") => Presentation::Table,
        Some("folded") if can_fold.get() => Presentation::Folded,
        None if can_fold.get() && shown.graph.read().nodes.len() > OPEN_NODES => Presentation::Folded,
        _ => Presentation::Open,
    });
    let is_folded = move || presentation.get() == Presentation::Folded;
    let folded = poll_while(
        None,
        FOLDED_PERIOD_MS,
        move || is_folded().then(|| shown.id.get_value()),
        operations::folded_graph,
    );
    let drawn =
        Memo::new(
            move |_| if is_folded() { folded.value.get().unwrap_or_default() } else { shown.graph.get() },
        );
    let selected = Memo::new(move |_| {
        let (graph, id) = (shown.graph.read(), shown.selection.read().id()?.to_owned());
        let chain = shapes::chain_of(&id, &graph).cloned();
        chain.filter(|_| is_folded()).or(Some(id))
    });
    let viewport = Viewport::of(drawn);
    let scene = Scene { shown, drawn, selected, viewport, health, hits };

    let is_empty = Memo::new(move |_| shown.graph.with(|it| it.nodes.is_empty() && it.chains.is_empty()));
    let picture = move || {
        viewport.moved.set(None);
        if presentation.get() == Presentation::Table {
            untrack(|| table::table(scene))
        } else {
            untrack(|| canvas::canvas(scene))
        }
    };
    let content = move || match is_empty.get() {
        true => view! { <p class="no-graph">{t.no_graph()}</p> }.into_any(),
        false => (picture, controls(presentation, can_fold, viewport)).into_any(),
    };
    content.into_any()
}

fn controls(presentation: Memo<Presentation>, can_fold: Memo<bool>, viewport: Viewport) -> AnyView {
    let (t, navigation, jump) = (use_lang(), use_navigation(), use_jump());
    let is = move |wanted| Signal::derive(move || presentation.get() == wanted);
    let (is_table, is_folded) = (is(Presentation::Table), is(Presentation::Folded));
    let switch_table =
        move || navigation.set(Key::Graph, if is_table.get_untracked() { "" } else { "table" });
    let switch_fold =
        move |()| navigation.set(Key::Graph, if is_folded.get_untracked() { "open" } else { "folded" });
    browser::on_shortcut("t", switch_table);
    view! {
        <div class="graph-controls">
            <span hidden=is_table>
                {icon_button(Icon::Minus, t.zoom_out(), move || viewport.zoom(1.0 / BUTTON_ZOOM, Point::default()))}
                {icon_button(Icon::Plus, t.zoom_in(), move || viewport.zoom(BUTTON_ZOOM, Point::default()))}
                {icon_button(Icon::Fit, t.zoom_to_fit(), move || viewport.fit())}
            </span>
            <span hidden=move || is_table.get() || !can_fold.get()>
                {toggle(Icon::Fold, t.fold_chains(), is_folded, Callback::new(switch_fold))}
            </span>
            {icon_button(Icon::Search, t.find_node(), move || jump.open())}
            {toggle(Icon::Table, t.show_as_table(), is_table, Callback::new(move |()| switch_table()))}
        </div>
    }
    .into_any()
}
