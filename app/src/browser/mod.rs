//! The browser's own APIs. These compile on the server too, but may be called only from effects and
//! event handlers, which never run there.

mod fetch;
mod socket;
mod task;

use std::rc::Rc;

use leptos::{
    ev::{self, EventDescriptor},
    prelude::*,
};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{Element, HtmlDocument, HtmlElement, KeyboardEvent, ResizeObserver};

pub use fetch::post_json;
pub use socket::Socket;
pub use task::{Task, sleep};

const YEAR_SECONDS: u32 = 365 * 86_400;

/// Listens for as long as the calling component lives.
pub fn on_window<E>(event: E, handler: impl Fn(E::EventType) + Clone + 'static)
where
    E: EventDescriptor + 'static,
    E::EventType: JsCast,
{
    Effect::new(move || {
        let listener = window_event_listener(event.clone(), handler.clone());
        on_cleanup(move || listener.remove());
    });
}

/// Reports an element's size at first and on every change, until it is dropped.
pub struct SizeWatch {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl SizeWatch {
    pub fn new(elements: &[&Element], changed: impl Fn() + 'static) -> Option<Self> {
        let callback = Closure::<dyn Fn()>::new(changed);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        for element in elements {
            observer.observe(element);
        }
        Some(Self { observer, _callback: callback })
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// Whether a key press is free to act as a shortcut.
pub fn is_shortcut(key: &KeyboardEvent) -> bool {
    let target = key.target().and_then(|target| target.dyn_into::<Element>().ok());
    let is_taken =
        target.is_some_and(|element| matches!(element.closest("input, select, dialog"), Ok(Some(_))));
    !(is_taken || key.ctrl_key() || key.meta_key() || key.alt_key() || key.default_prevented())
}

/// Runs `pressed` for a key that is free to act as a shortcut, for as long as the calling component lives.
pub fn on_shortcut(name: &'static str, pressed: impl Fn() + 'static) {
    listen_for_shortcut(name, Rc::new(pressed));
}

fn listen_for_shortcut(name: &'static str, pressed: Rc<dyn Fn()>) {
    on_window(ev::keydown, move |key| {
        if key.key() == name && is_shortcut(&key) {
            key.prevent_default();
            pressed();
        }
    });
}

pub fn has_selected_text() -> bool {
    window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed())
}

pub fn copy(text: &str) {
    if window().is_secure_context() {
        _ = window().navigator().clipboard().write_text(text);
    } else {
        copy_by_selecting(text);
    }
}

/// Browsers offer the clipboard only to HTTPS and loopback, but still copy a selection anywhere.
fn copy_by_selecting(text: &str) -> Option<()> {
    let holder = document().create_element("pre").ok()?;
    holder.set_class_name("visually-hidden");
    holder.set_text_content(Some(text));
    document().body()?.append_child(&holder).ok()?;
    if let Ok(Some(selection)) = window().get_selection() {
        _ = selection.select_all_children(&holder);
        _ = document().unchecked_into::<HtmlDocument>().exec_command("copy");
    }
    holder.remove();
    Some(())
}

/// The server answers a page with its sign-in form, which leads back here.
pub fn reload_if_signed_out() {
    thread_local! {
        static ANSWERED: Closure<dyn FnMut(JsValue)> = Closure::new(|reply: JsValue| {
            if js_sys::Reflect::get(&reply, &"status".into()).is_ok_and(|status| status == 401) {
                _ = location().reload();
            }
        });
    }
    let request = window().fetch_with_str(&location().href().unwrap_or_default());
    ANSWERED.with(|answered| _ = request.then(answered).catch(answered));
}

pub fn prefers_dark() -> bool {
    window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|query| query.matches())
}

pub fn set_cookie(base: &str, name: &str, value: Option<&str>) {
    let path = if base.is_empty() { "/" } else { base };
    let (value, seconds) = value.map_or(("", 0), |value| (value, YEAR_SECONDS));
    let cookie = format!("{name}={value}; Path={path}; Max-Age={seconds}; SameSite=Lax");
    _ = document().unchecked_into::<HtmlDocument>().set_cookie(&cookie);
}

pub fn set_root_attribute(name: &str, value: Option<&str>) {
    if let Some(root) = document().document_element() {
        _ = match value {
            Some(value) => root.set_attribute(name, value),
            None => root.remove_attribute(name),
        };
    }
}

pub fn set_root_style(property: &str, value: &str) {
    if let Some(root) = document().document_element() {
        set_style(root.unchecked_ref(), property, value);
    }
}

/// The content security policy forbids `style` attributes in markup, but not this.
pub fn set_style(element: &HtmlElement, property: &str, value: &str) {
    _ = HtmlElement::style(element).set_property(property, value);
}

pub fn set_title(title: impl Fn() -> String + 'static) {
    Effect::new(move || document().set_title(&format!("{} · Logvane", title())));
}
