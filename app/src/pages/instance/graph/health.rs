//! How each chain is doing, along the bottom of its frame.

use leptos::{prelude::*, svg};
use logvane_model::{Chain, ChainHealth, Health};
use logvane_operations as operations;

use crate::{
    address::Key,
    format,
    navigation::use_navigation,
    pages::instance::{Shown, Tab},
    poll::poll_while,
    preferences::use_preferences,
    text::{Lang, use_lang},
    widgets::is_web_address,
};

const PERIOD_MS: u32 = 3000;
/// Flink itself calls back pressure up to here OK.
const NOTABLE_BACK_PRESSURE: f64 = 0.1;
const LINE_HEIGHT: f32 = 16.0;
const DOT_WIDTH: f32 = 11.0;
const LINK_WIDTH: f32 = 16.0;
/// Of a byte of text. A Chinese letter has three, and is narrower than that.
const BYTE_WIDTH: f32 = 5.0;

/// Asking makes the server ask Flink, so it is done only while the graph is on screen.
pub(in crate::pages::instance) fn watch_health(shown: Shown) -> RwSignal<Option<Health>> {
    let preferences = use_preferences();
    let is_visible = move || {
        shown.tab.get() == Tab::Graph
            && preferences.read().graph_share > 0
            && !shown.graph.read().chains.is_empty()
    };
    poll_while(None, PERIOD_MS, move || is_visible().then(|| shown.id.get_value()), operations::health).value
}

pub(super) fn footer(chain: &Chain, health: RwSignal<Option<Health>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let (id, frame) = (StoredValue::new(chain.id.clone()), chain.frame);
    let figures = Memo::new(move |_| health.read().as_ref()?.chains.get(&*id.read_value()).cloned());
    let url = Memo::new(move |_| figures.get()?.flink_url.filter(|url| is_web_address(url)));
    let link_x = frame.width - 2.0 * Chain::PADDING - LINK_WIDTH + 4.0;
    let class = move || match figures.read().as_ref() {
        _ if health.read().as_ref().is_some_and(|it| it.problem.is_some()) => "health old",
        Some(figures) => class_of(figures),
        None => "health",
    };
    let line = move || {
        let figures = figures.get()?;
        Some(view! {
            <g on:click=move |_| navigation.set(Key::Node, &id.read_value())>
                {svg::title().child(in_full(&figures, t))}
                <circle cx="4" cy=LINE_HEIGHT / 2.0 r="3" />
                <text x=DOT_WIDTH y=LINE_HEIGHT / 2.0>{in_short(&figures, link_x - DOT_WIDTH, t)}</text>
            </g>
        })
    };
    let link = move || {
        let arrow = view! {
            <rect x=link_x width=LINK_WIDTH height=LINE_HEIGHT />
            <path d=format!("M{} 11l6-6m-5 0h5v5", link_x + 5.0) />
        };
        let link = svg::a().attr("href", url.get()?).attr("target", "_blank").attr("rel", "noreferrer");
        Some(link.child((svg::title().child(t.open_in_flink()), arrow)))
    };
    let corner =
        format!("translate({} {})", frame.x + Chain::PADDING, frame.y + frame.height - LINE_HEIGHT - 3.0);
    view! { <g class=class transform=corner data-chain=id.get_value()>{line} {link}</g> }.into_any()
}

fn notable_back_pressure(figures: &ChainHealth) -> Option<f64> {
    figures.back_pressure.filter(|share| *share > NOTABLE_BACK_PRESSURE)
}

fn class_of(figures: &ChainHealth) -> &'static str {
    match figures.state.as_str() {
        "RUNNING" if notable_back_pressure(figures).is_some() => "health pressed",
        "RUNNING" => "health good",
        "FAILED" => "health bad",
        "FINISHED" | "CANCELED" => "health",
        _ => "health changing",
    }
}

/// The most telling figures that fit in `width`.
pub(super) fn in_short(figures: &ChainHealth, width: f32, t: Lang) -> String {
    let pressure = notable_back_pressure(figures).map(|share| t.back_pressure(&format::percent(share)));
    let rate = figures.records_per_second.map(|rate| t.per_second(&format::rate(rate)));
    let parts = [
        rate.or_else(|| Some(t.task_state(&figures.state).into())),
        pressure.or_else(|| figures.busy.map(|share| t.busy(&format::percent(share)))),
        figures.state_bytes.filter(|bytes| *bytes > 0).map(format::bytes),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let whole = parts.join(" · ");
    if whole.len() as f32 * BYTE_WIDTH <= width { whole } else { parts[..parts.len().min(2)].join(" · ") }
}

fn in_full(figures: &ChainHealth, t: Lang) -> String {
    let parts = [
        Some(t.task_state(&figures.state).into()),
        figures.records_per_second.map(|rate| t.records_per_second(&format::rate(rate))),
        figures.busy.map(|share| t.busy(&format::percent(share))),
        figures.back_pressure.map(|share| t.back_pressure(&format::percent(share))),
        figures.state_bytes.map(|bytes| t.state_size(&format::bytes(bytes))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn back_pressure_displaces_what_matters_less() {
        let calm = ChainHealth {
            state: "RUNNING".into(),
            records_per_second: Some(4100.0),
            busy: Some(0.12),
            back_pressure: Some(0.02),
            state_bytes: Some(2048),
            flink_url: None,
        };
        assert_eq!(in_short(&calm, 140.0, Lang::English), "4.1k/s · busy 12% · 2 KB");
        let pressed = ChainHealth { back_pressure: Some(0.61), ..calm };
        assert_eq!(in_short(&pressed, 140.0, Lang::English), "4.1k/s · back pressure 61%");
    }
}
