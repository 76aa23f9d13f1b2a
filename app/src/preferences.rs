//! How a reader likes the pages. Cookies hold it, so that the server draws it and nothing flashes.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{browser, text::Lang};

const LANG_COOKIE: &str = "logvane-lang";
const THEME_COOKIE: &str = "logvane-theme";
const GRAPH_SHARE_COOKIE: &str = "logvane-graph";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    pub lang: Lang,
    /// The system's, unless given.
    pub theme: Option<Theme>,
    /// The graph's part of the instance page's height, in percent.
    pub graph_share: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

impl Preferences {
    pub const DEFAULT_GRAPH_SHARE: u8 = 38;
    pub const MAX_GRAPH_SHARE: u8 = 80;

    pub fn from_headers(cookies: &str, accept_language: &str) -> Self {
        let cookie = |name: &str| {
            cookies.split(';').find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
        };
        let lang = cookie(LANG_COOKIE).and_then(Lang::from_tag);
        let graph_share = cookie(GRAPH_SHARE_COOKIE).and_then(|share| share.parse::<u8>().ok());
        Self {
            lang: lang.unwrap_or_else(|| Lang::negotiate(accept_language)),
            theme: [Theme::Light, Theme::Dark].into_iter().find(|it| cookie(THEME_COOKIE) == Some(it.name())),
            graph_share: graph_share.unwrap_or(Self::DEFAULT_GRAPH_SHARE).min(Self::MAX_GRAPH_SHARE),
        }
    }
}

/// Reloads the page: its state is in the URL, and text that never changes needs no reactive code.
pub fn choose_lang(base: &str, lang: Lang) {
    browser::set_cookie(base, LANG_COOKIE, Some(lang.tag()));
    _ = location().reload();
}

/// Choosing what the system uses goes back to following the system.
pub fn toggle_theme(base: &str, preferences: RwSignal<Preferences>) {
    let system = if browser::prefers_dark() { Theme::Dark } else { Theme::Light };
    let other = match preferences.get_untracked().theme.unwrap_or(system) {
        Theme::Light => Theme::Dark,
        Theme::Dark => Theme::Light,
    };
    let theme = (other != system).then_some(other);
    preferences.write().theme = theme;
    browser::set_root_attribute("data-theme", theme.map(Theme::name));
    browser::set_cookie(base, THEME_COOKIE, theme.map(Theme::name));
}

pub fn choose_graph_share(base: &str, preferences: RwSignal<Preferences>, share: u8) {
    let share = share.min(Preferences::MAX_GRAPH_SHARE);
    preferences.write().graph_share = share;
    browser::set_root_style("--graph-share", &format!("{share}%"));
    browser::set_cookie(base, GRAPH_SHARE_COOKIE, Some(&share.to_string()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cookies_win_over_the_browsers_language() {
        let chosen = Preferences::from_headers("a=b; logvane-lang=en; logvane-theme=dark", "zh-CN");
        assert_eq!((chosen.lang, chosen.theme), (Lang::English, Some(Theme::Dark)));
    }

    #[test]
    fn bad_cookies_fall_back() {
        let chosen = Preferences::from_headers("logvane-lang=x; logvane-theme=x; logvane-graph=250", "zh");
        assert_eq!(chosen, Preferences { lang: Lang::Chinese, theme: None, graph_share: 80 });
    }
}
