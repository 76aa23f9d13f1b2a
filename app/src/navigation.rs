//! Keeps the current [`Address`] and the browser's history in step.

use leptos::{ev, prelude::*};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, MouseEvent};

use crate::{
    address::{Address, EMBED, Key, Page},
    browser,
};

#[derive(Clone, Copy)]
pub struct Navigation {
    base: StoredValue<String>,
    address: RwSignal<Address>,
    /// Where the reader came in. A site that embeds a page gives its language and theme there.
    first: StoredValue<Address>,
    /// The page is in another site's frame.
    pub is_embedded: bool,
}

pub fn use_navigation() -> Navigation {
    expect_context()
}

impl Navigation {
    pub fn provide(base: String, url: &str) -> Self {
        let address = RwSignal::new(Address::parse(&base, url));
        let is_embedded = Address::is_embedded(&base, url);
        let first = StoredValue::new(address.get_untracked());
        let navigation = Self { base: StoredValue::new(base), address, first, is_embedded };
        provide_context(navigation);
        browser::on_window(ev::click, move |click| navigation.follow_link(&click));
        browser::on_window(ev::popstate, move |_| {
            let location = location();
            let url = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
            address.set(Address::parse(&navigation.base(), &url));
        });
        navigation
    }

    pub fn base(self) -> String {
        self.base.get_value()
    }

    pub fn address(self) -> Address {
        self.address.get()
    }

    pub fn address_untracked(self) -> Address {
        self.address.get_untracked()
    }

    pub fn value(self, key: Key) -> Memo<Option<String>> {
        Memo::new(move |_| self.address.read().get(key).map(str::to_owned))
    }

    pub fn href(self, to: impl Into<Address>) -> String {
        self.href_of(to.into())
    }

    fn href_of(self, mut to: Address) -> String {
        if !(self.is_embedded && to.page.can_be_embedded()) {
            return to.href(&self.base());
        }
        for key in [Key::Lang, Key::Theme] {
            to = to.with(key, self.first.read_value().get(key).unwrap_or_default());
        }
        to.href(&(self.base() + EMBED))
    }

    /// A whole URL, to pass on.
    pub fn link_to(self, to: &Address) -> String {
        location().origin().unwrap_or_default() + &to.href(&self.base())
    }

    /// A link to this page with one parameter changed.
    pub fn href_with(self, key: Key, value: &str) -> String {
        self.href(self.address().with(key, value))
    }

    /// Changes one parameter, as a step that Back undoes.
    pub fn set(self, key: Key, value: &str) {
        self.push(self.address_untracked().with(key, value));
    }

    pub fn push(self, to: Address) {
        if self.is_embedded && !to.page.can_be_embedded() {
            _ = window().open_with_url_and_target_and_features(&self.href(to), "_blank", "noopener");
        } else if *self.address.read_untracked() != to {
            let href = self.href(to.clone());
            _ = window().history().and_then(|past| past.push_state_with_url(&JsValue::NULL, "", Some(&href)));
            self.address.set(to);
        }
    }

    pub fn replace(self, to: Address) {
        let href = self.href(to.clone());
        _ = window().history().and_then(|past| past.replace_state_with_url(&JsValue::NULL, "", Some(&href)));
        self.address.set(to);
    }

    /// A plain click on a link to one of our pages needs no page load.
    fn follow_link(self, click: &MouseEvent) {
        let modified = click.meta_key() || click.ctrl_key() || click.shift_key() || click.alt_key();
        if modified || click.button() != 0 || click.default_prevented() {
            return;
        }
        let link = || {
            let link = click.target()?.dyn_into::<Element>().ok()?.closest("a:not([target])").ok()??;
            Some(Address::parse(&self.base(), &link.get_attribute("href")?))
        };
        if let Some(to) = link().filter(|to| to.page != Page::NotFound) {
            click.prevent_default();
            self.push(to);
        }
    }
}
