//! Chains and nodes, with their counts.

use leptos::prelude::*;
use logvane_model::{Chain, Level, LevelCounts, Node, Point, Rect};
use web_sys::{Element, FocusEvent, KeyboardEvent};

use super::{Shown, Viewport, camera::middle, edge::edge};
use crate::{address::Key, format, navigation::use_navigation, text::use_lang};

const BADGE_HEIGHT: f32 = 16.0;
const BADGE_GAP: f32 = 3.0;
const BADGE_DIGIT_WIDTH: f32 = 6.2;
/// A badge's sign and padding.
const BADGE_BASE_WIDTH: f32 = 19.0;
const DEBUG_WIDTH: f32 = 46.0;
const DEBUG_HEIGHT: f32 = 14.0;

pub(super) fn draw(shown: Shown, viewport: Viewport) -> AnyView {
    let graph = shown.graph.read();
    let chains = graph.chains.iter().map(|it| chain(it, shown, viewport)).collect_view();
    let edges = graph.edges.iter().map(edge).collect_view();
    let nodes = graph.nodes.iter().map(|it| node(it, shown, viewport)).collect_view();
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

fn chain(chain: &Chain, shown: Shown, viewport: Viewport) -> AnyView {
    let t = use_lang();
    let label = match chain.parallelism {
        Some(parallelism) => format!("{} ×{parallelism}", t.chain()),
        None => t.chain().into(),
    };
    let y = Chain::HEADER_HEIGHT / 2.0;
    let shape = Shape {
        class: "chain",
        id: chain.id.clone(),
        name: chain.name.clone(),
        description: None,
        frame: chain.frame,
        label: view! { <text class="label" x=Chain::PADDING + 1.0 y=y>{label}</text> }.into_any(),
        badges_at: Point { x: chain.frame.width - Chain::PADDING, y },
        debug_at: Point { x: Chain::PADDING, y: -2.0 },
    };
    selectable(shape, shown, viewport)
}

fn node(node: &Node, shown: Shown, viewport: Viewport) -> AnyView {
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
    selectable(shape, shown, viewport)
}

fn selectable(shape: Shape, shown: Shown, viewport: Viewport) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let Shape { class, id, name, description, frame, label, badges_at, debug_at } = shape;
    let id = StoredValue::new(id);
    let counts = Memo::new(move |_| {
        let counts = shown.counts.read();
        let counts = counts.as_ref()?;
        let LevelCounts { warn, error, fatal, .. } = *counts.places.get(&*id.read_value())?;
        Some(Problems { warnings: warn, errors: error + fatal, at_least: counts.at_least })
    });
    // A switch on the whole instance is marked on each chain, or on each node where there are none.
    let is_outermost = class == "chain" || shown.graph.read_untracked().chains.is_empty();
    let debug_level = Memo::new(move |_| {
        let own = shown.switches.level_at(Some(&id.read_value()));
        own.or_else(|| shown.switches.level_at(None).filter(|_| is_outermost))
    });
    let is_selected = move || shown.selection.read().id() == Some(&id.read_value());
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
        Some(it) => format!("{about}\n{}", t.place_counts(&it.exact(it.errors), &it.exact(it.warnings))),
        None => about.clone(),
    };
    view! {
        <g
            class=class
            role="button"
            tabindex="0"
            aria-label=name
            aria-pressed=move || is_selected().to_string()
            data-id=id.get_value()
            transform=format!("translate({} {})", frame.x, frame.y)
            on:click=move |_| select()
            on:keydown=on_key
            on:focus=on_focus
        >
            {leptos::svg::title().child(tooltip)}
            <rect class="frame" width=frame.width height=frame.height />
            {label}
            {move || counts.get().map(|problems| badges(problems, badges_at))}
            {move || debug_level.get().map(|level| debug_mark(level, debug_at))}
        </g>
    }
    .into_any()
}

fn debug_mark(level: Level, at: Point) -> AnyView {
    view! {
        <g class="debug-mark" transform=format!("translate({} {})", at.x, at.y - DEBUG_HEIGHT / 2.0)>
            <rect width=DEBUG_WIDTH height=DEBUG_HEIGHT />
            <text x=DEBUG_WIDTH / 2.0 y=DEBUG_HEIGHT / 2.0>{level.name()}</text>
        </g>
    }
    .into_any()
}

#[derive(Clone, Copy, PartialEq)]
struct Problems {
    warnings: u64,
    errors: u64,
    at_least: bool,
}

impl Problems {
    fn exact(self, count: u64) -> String {
        format::or_more(format::grouped(count), self.at_least)
    }
}

/// Each has its own sign, so that colour is not the only difference.
fn badges(problems: Problems, at: Point) -> AnyView {
    let kinds = [
        ("badge error", "M6 5.5l5 5M11 5.5l-5 5", problems.errors),
        ("badge warning", "M8.5 5l3.2 5.6H5.3z", problems.warnings),
    ];
    let mut right = at.x;
    let badge = |(class, sign, count): (&'static str, &'static str, u64)| {
        let text = format::or_more(format::compact(count), problems.at_least);
        let width = BADGE_BASE_WIDTH + BADGE_DIGIT_WIDTH * text.len() as f32;
        let transform = format!("translate({} {})", right - width, at.y - BADGE_HEIGHT / 2.0);
        right -= width + BADGE_GAP;
        view! {
            <g class=class transform=transform>
                <rect width=width height=BADGE_HEIGHT />
                <path d=sign />
                <text x=width / 2.0 + 5.0 y=BADGE_HEIGHT / 2.0>{text}</text>
            </g>
        }
    };
    kinds.into_iter().filter(|(_, _, count)| *count > 0).map(badge).collect_view().into_any()
}
