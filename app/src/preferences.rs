//! How a reader likes the pages. Cookies hold it, so that the server draws it and nothing flashes.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Address, address::Key, browser, text::Lang};

const LANG_COOKIE: &str = "logvane-lang";
const THEME_COOKIE: &str = "logvane-theme";
const GRAPH_SHARE_COOKIE: &str = "logvane-graph";
const UTC_COOKIE: &str = "logvane-utc";
const ONE_LINE_COOKIE: &str = "logvane-one-line";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    pub lang: Lang,
    /// The system's, unless given.
    pub theme: Option<Theme>,
    /// The graph's part of the instance page's height, in percent.
    pub graph_share: u8,
    /// Times are in UTC, and not in the browser's zone.
    pub in_utc: bool,
    /// A long message goes on in the next line.
    pub wraps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    fn named(name: &str) -> Option<Self> {
        [Self::Light, Self::Dark].into_iter().find(|theme| theme.name() == name)
    }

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
            theme: cookie(THEME_COOKIE).and_then(Theme::named),
            in_utc: cookie(UTC_COOKIE).is_some(),
            wraps: cookie(ONE_LINE_COOKIE).is_none(),
            graph_share: graph_share.unwrap_or(Self::DEFAULT_GRAPH_SHARE).min(Self::MAX_GRAPH_SHARE),
        }
    }

    /// A site that embeds a page can match it to its own language and theme.
    pub fn as_asked_in(self, address: &Address) -> Self {
        Self {
            lang: address.get(Key::Lang).and_then(Lang::from_tag).unwrap_or(self.lang),
            theme: address.get(Key::Theme).and_then(Theme::named).or(self.theme),
            ..self
        }
    }
}

pub fn use_preferences() -> RwSignal<Preferences> {
    expect_context()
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

pub fn toggle_utc(base: &str, preferences: RwSignal<Preferences>) {
    let in_utc = !preferences.get_untracked().in_utc;
    preferences.write().in_utc = in_utc;
    browser::set_cookie(base, UTC_COOKIE, in_utc.then_some("1"));
}

pub fn toggle_wrap(base: &str, preferences: RwSignal<Preferences>) {
    let wraps = !preferences.get_untracked().wraps;
    preferences.write().wraps = wraps;
    browser::set_cookie(base, ONE_LINE_COOKIE, (!wraps).then_some("1"));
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
        assert_eq!(
            chosen,
            Preferences { lang: Lang::Chinese, theme: None, graph_share: 80, in_utc: false, wraps: true }
        );
    }
}
