//! The instance page's tabs, with their counts.

use leptos::prelude::*;
use logvane_model::BUILD_NODE;

use super::Shown;
use crate::{Address, address::Key, format, navigation::use_navigation, text::use_lang};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tab {
    Graph,
    Problems,
    Timeline,
    Compare,
    BuildLog,
}

impl Tab {
    pub fn of(address: &Address) -> Self {
        match (address.get(Key::Tab), address.get(Key::Node)) {
            (Some("problems"), _) => Self::Problems,
            (Some("timeline"), _) => Self::Timeline,
            (Some("compare"), _) => Self::Compare,
            (_, Some(BUILD_NODE)) => Self::BuildLog,
            _ => Self::Graph,
        }
    }

    /// The selection and the filters are kept for the way back.
    fn opened_from(self, address: Address) -> Address {
        match self {
            Self::Problems => address.with(Key::Tab, "problems"),
            Self::Timeline => address.with(Key::Tab, "timeline"),
            Self::Compare => address.with(Key::Tab, "compare"),
            Self::BuildLog => address.with(Key::Tab, "").with(Key::Node, BUILD_NODE),
            Self::Graph if address.get(Key::Node) == Some(BUILD_NODE) => {
                address.without(&[Key::Tab, Key::Node])
            }
            Self::Graph => address.with(Key::Tab, ""),
        }
    }
}

pub(super) fn tabs(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let link = move |(tab, label): (Tab, &'static str)| {
        let count = Memo::new(move |_| count_of(tab, shown).filter(|count| *count > 0));
        let class = if tab == Tab::BuildLog { "tag error" } else { "tag" };
        view! {
            <a
                href=move || navigation.href(tab.opened_from(navigation.address()))
                aria-current=move || (shown.tab.get() == tab).then_some("page")
            >
                {label}
                {move || count.get().map(|count| view! { <span class=class>{format::compact(count)}</span> })}
            </a>
        }
    };
    let tabs = [
        (Tab::Graph, t.graph()),
        (Tab::Problems, t.problems()),
        (Tab::Timeline, t.timeline()),
        (Tab::Compare, t.compare()),
        (Tab::BuildLog, t.build_log()),
    ];
    view! { <nav class="tabs" aria-label=t.instance()>{tabs.into_iter().map(link).collect_view()}</nav> }
        .into_any()
}

fn count_of(tab: Tab, shown: Shown) -> Option<u64> {
    match tab {
        Tab::Graph | Tab::Compare => None,
        Tab::Problems => Some(shown.problems.value.read().as_ref()?.problems.len() as u64),
        Tab::Timeline => Some(shown.timeline.value.read().as_ref()?.restart_count as u64),
        Tab::BuildLog => Some(shown.counts.read().as_ref()?.places.get(BUILD_NODE)?.errors()),
    }
}
