//! HTTP requests that end with whatever waits for them.

use js_sys::Uint8Array;
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, RequestInit, Response};

/// The reply's body whatever its status, or nothing if none came.
pub async fn post_json(url: &str, json: &str) -> Option<Vec<u8>> {
    let mut under_way = AbortOnDrop(Some(AbortController::new().ok()?));
    let headers = Headers::new().ok()?;
    headers.set("content-type", "application/json").ok()?;
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(&json.into());
    request.set_signal(under_way.0.as_ref().map(AbortController::signal).as_ref());

    let reply = JsFuture::from(window().fetch_with_str_and_init(url, &request)).await.ok()?;
    let body = JsFuture::from(reply.unchecked_into::<Response>().array_buffer().ok()?).await.ok()?;
    under_way.0 = None;
    Some(Uint8Array::new(&body).to_vec())
}

struct AbortOnDrop(Option<AbortController>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if let Some(controller) = &self.0 {
            controller.abort();
        }
    }
}
