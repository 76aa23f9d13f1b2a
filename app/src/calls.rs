//! Sends an operation's request to the server, and reads the reply.

use std::sync::OnceLock;

use logvane_model::{Error, Reason, Result};
use logvane_operations::{Operation, call_path};

use crate::{browser, text::Lang};

/// Set once in the browser. A call may outlive the component that made it, and with it any context.
pub static BASE_PATH: OnceLock<String> = OnceLock::new();

/// Dropping the future cancels the request.
pub async fn call<O: Operation>(request: O, t: Lang) -> Result<O::Reply> {
    let reply = send(O::NAME, serde_json::to_string(&request).unwrap_or_default(), t).await?;
    match serde_json::from_slice(&reply) {
        Ok(outcome) => outcome,
        Err(_) => Err(foreign_answer(t)),
    }
}

/// The part that is the same for every operation, so that the WebAssembly has it once.
async fn send(name: &str, json: String, t: Lang) -> Result<Vec<u8>> {
    let url = BASE_PATH.get().cloned().unwrap_or_default() + &call_path(name);
    browser::post_json(&url, &json).await.ok_or_else(|| no_answer(t))
}

/// The guard or a proxy has answered in the service's place, as they do once a session has ended.
fn foreign_answer(t: Lang) -> Error {
    browser::reload_if_signed_out();
    no_answer(t)
}

pub fn no_answer(t: Lang) -> Error {
    Error::unavailable(t.server_unreachable()).because(Reason::NoAnswer)
}
