//! Chains and nodes, with their counts.

use leptos::prelude::*;
use logvane_model::{Chain, Graph, Hits, Node, Point, Rect};
use web_sys::{Element, FocusEvent, KeyboardEvent};

use super::{
    Scene,
    badges::{CountBadge, DEBUG_WIDTH, debug_badge},
    camera::middle,
    edge::edge,
};
use crate::{address::Key, navigation::use_navigation, text::use_lang};

pub(super) fn draw(scene: Scene) -> AnyView {
    let graph = scene.drawn.read();
    let chains = graph.chains.iter().map(|it| chain(it, scene)).collect_view();
    let is_chain = |id: &String| graph.chains.iter().any(|chain| chain.id == *id);
    let edges = graph.edges.iter().map(|it| edge(it, is_chain(&it.from))).collect_view();
    let nodes = graph.nodes.iter().map(|it| node(it, scene)).collect_view();
    (chains, edges, nodes).into_any()
}

/// What chains and nodes have in common: a frame that can be selected.
struct Shape {
    class: &'static str,
    id: String,
    name: String,
    description: Option<String>,
    frame: Rect,
    label: AnyView,
    /// The middle of the badges' right edge, from the frame's corner.
    badges_at: Point,
    /// The middle of the debug mark's left edge.
    debug_at: Point,
}

fn chain(chain: &Chain, scene: Scene) -> AnyView {
    let t = use_lang();
    let is_closed = !scene.drawn.read().nodes.iter().any(|node| node.chain.as_ref() == Some(&chain.id));
    let name = if is_closed { &chain.label } else { t.chain() };
    let label = chain.parallelism.map_or(name.into(), |parallelism| format!("{name} ×{parallelism}"));
    let y = Chain::HEADER_HEIGHT / 2.0;
    let shape = Shape {
        class: if is_closed { "chain closed" } else { "chain" },
        id: chain.id.clone(),
        name: chain.name.clone(),
        description: None,
        frame: chain.frame,
        label: view! { <text class="label" x=Chain::PADDING + 1.0 y=y>{label}</text> }.into_any(),
        badges_at: Point { x: chain.frame.width - Chain::PADDING, y },
        debug_at: Point { x: Chain::PADDING, y: -2.0 },
    };
    selectable(shape, scene)
}

fn node(node: &Node, scene: Scene) -> AnyView {
    let Point { x, y } = middle(Rect { x: 0.0, y: 0.0, ..node.frame });
    let shape = Shape {
        class: "node",
        id: node.id.clone(),
        name: node.name.clone(),
        description: node.description.clone(),
        frame: node.frame,
        label: view! { <text class="label" x=x y=y>{node.label.clone()}</text> }.into_any(),
        badges_at: Point { x: node.frame.width - 4.0, y: node.frame.height },
        debug_at: Point { x: node.frame.width - DEBUG_WIDTH - 4.0, y: 0.0 },
    };
    selectable(shape, scene)
}

fn selectable(shape: Shape, scene: Scene) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let Shape { class, id, name, description, frame, label, badges_at, debug_at } = shape;
    let id = StoredValue::new(id);
    let Scene { shown, viewport, .. } = scene;
    let counts = Memo::new(move |_| {
        let id = id.read_value();
        if let Some(Hits { places, last, at_least, .. }) = &*scene.hits.read() {
            let is_last = last.as_ref().is_some_and(|last| {
                *last == *id || (class == "chain closed" && chain_of(last, &shown.graph.read()) == Some(&id))
            });
            return Some(CountBadge::Hits { count: *places.get(&*id)?, is_last, at_least: *at_least });
        }
        let counts = shown.counts.read();
        let (levels, at_least) =
            counts.as_ref().and_then(|all| Some((all.places.get(&*id)?, all.at_least)))?;
        Some(CountBadge::Problems { warnings: levels.warn, errors: levels.errors(), at_least })
    });
    let hit =
        Memo::new(move |_| has_hits(&id.read_value(), scene.hits.read().as_ref()?, &shown.graph.read()));
    // A switch on the whole instance is marked on each chain, or on each node where there are none.
    let is_outermost = class != "node" || shown.graph.read_untracked().chains.is_empty();
    let debug_level = Memo::new(move |_| {
        let own = shown.switches.level_at(Some(&id.read_value()));
        own.or_else(|| shown.switches.level_at(None).filter(|_| is_outermost))
    });
    let is_selected = move || scene.selected.read().as_ref() == Some(&*id.read_value());
    let select = move || navigation.set(Key::Node, &id.read_value());
    let on_key = move |key: KeyboardEvent| {
        if matches!(key.key().as_str(), "Enter" | " ") {
            key.prevent_default();
            select();
        }
    };
    let on_focus = move |focus: FocusEvent| {
        if event_target::<Element>(&focus).matches(":focus-visible").unwrap_or(false) {
            viewport.reveal(frame);
        }
    };
    let about = [Some(name.clone()), description].into_iter().flatten().collect::<Vec<_>>().join("\n");
    let tooltip = move || match counts.get() {
        Some(it) => format!("{about}\n{}", it.in_words(t)),
        None => about.clone(),
    };
    view! {
        <g
            class=class
            role="button"
            tabindex="0"
            aria-label=name
            aria-pressed=move || is_selected().to_string()
            data-hit=move || hit.get().map(|has| has.to_string())
            data-id=id.get_value()
            transform=format!("translate({} {})", frame.x, frame.y)
            on:click=move |_| select()
            on:keydown=on_key
            on:focus=on_focus
        >
            {leptos::svg::title().child(tooltip)}
            <rect class="frame" width=frame.width height=frame.height />
            {label}
            {move || counts.get().map(|counts| counts.badges(badges_at, t))}
            {move || debug_level.get().map(|level| debug_badge(level, debug_at))}
        </g>
    }
    .into_any()
}

pub(super) fn chain_of<'a>(node: &str, graph: &'a Graph) -> Option<&'a String> {
    graph.nodes.iter().find(|it| it.id == node)?.chain.as_ref()
}

/// Not known for a node whose chain has hits, if none of those names a node.
fn has_hits(id: &str, hits: &Hits, graph: &Graph) -> Option<bool> {
    let is_hit = |id: &str| hits.places.contains_key(id);
    let is_unclear = |chain: &String| {
        is_hit(chain)
            && !graph.nodes.iter().any(|node| node.chain.as_ref() == Some(chain) && is_hit(&node.id))
    };
    (!chain_of(id, graph).is_some_and(is_unclear)).then(|| is_hit(id))
}
