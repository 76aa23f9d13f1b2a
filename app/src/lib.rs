//! Logvane's dashboard. The server renders a page from its [`Boot`] data, and the browser draws
//! it again from the same data and takes over.

#![recursion_limit = "256"]

mod address;
mod boot;
mod browser;
mod calls;
mod clock;
#[cfg(feature = "ssr")]
mod document;
mod format;
mod frame;
mod navigation;
mod pages;
mod panel;
mod poll;
mod preferences;
mod root;
#[cfg(feature = "ssr")]
mod sign_in;
mod text;
mod widgets;

pub use address::{Address, Page};
pub use boot::{Boot, Preloaded};
#[cfg(feature = "ssr")]
pub use document::{AssetUrls, render};
pub use preferences::Preferences;
pub use root::App;
#[cfg(feature = "ssr")]
pub use sign_in::SignInPage;

/// The browser's entry point. It draws the page anew and drops the server's copy, before the next
/// paint. Hydrating that copy would make the WebAssembly a fifth larger.
#[cfg(feature = "browser")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn start() -> Result<(), wasm_bindgen::JsError> {
    use leptos::prelude::*;

    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    let json = document().get_element_by_id(Boot::ELEMENT_ID).and_then(|script| script.text_content());
    // From bytes, as calls read: reading from text would put every reply's code in twice.
    let boot: Boot = serde_json::from_slice(json.unwrap_or_default().as_bytes())?;
    _ = calls::BASE_PATH.set(boot.base.clone());
    document().body().inspect(|body| body.set_text_content(None));
    leptos::mount::mount_to_body(move || view! { <App boot /> });
    browser::set_root_attribute("data-started", Some(""));
    Ok(())
}
