//! A websocket that sends one request and then only listens.

use std::{cell::Cell, rc::Rc, time::Duration};

use futures::{StreamExt, channel::mpsc};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{MessageEvent, WebSocket};

/// Dropping it closes it.
pub struct Socket {
    socket: WebSocket,
    messages: mpsc::UnboundedReceiver<String>,
    watchdog: IntervalHandle,
    _handlers: [Closure<dyn Fn(JsValue)>; 3],
}

impl Socket {
    /// A connection that is silent for a whole `patience` counts as closed: a dead one may never say so.
    pub fn open(path: &str, request: String, patience: Duration) -> Option<Self> {
        let origin = location().origin().ok()?.replacen("http", "ws", 1);
        let socket = WebSocket::new(&format!("{origin}{path}")).ok()?;
        let (sender, messages) = mpsc::unbounded();
        let heard = Rc::new(Cell::new(false));

        let opened = Closure::<dyn Fn(JsValue)>::new({
            let socket = socket.clone();
            move |_| _ = socket.send_with_str(&request)
        });
        let received = Closure::<dyn Fn(JsValue)>::new({
            let (sender, heard) = (sender.clone(), heard.clone());
            move |event: JsValue| {
                heard.set(true);
                if let Some(text) = event.unchecked_into::<MessageEvent>().data().as_string() {
                    _ = sender.unbounded_send(text);
                }
            }
        });
        let closed = Closure::<dyn Fn(JsValue)>::new({
            let sender = sender.clone();
            move |_| sender.close_channel()
        });
        let check = move || {
            if !heard.replace(false) {
                sender.close_channel();
            }
        };
        let watchdog = set_interval_with_handle(check, patience).ok()?;

        socket.set_onopen(Some(opened.as_ref().unchecked_ref()));
        socket.set_onmessage(Some(received.as_ref().unchecked_ref()));
        socket.set_onclose(Some(closed.as_ref().unchecked_ref()));
        Some(Self { socket, messages, watchdog, _handlers: [opened, received, closed] })
    }

    /// The next message, or nothing once the connection is lost.
    pub async fn receive(&mut self) -> Option<String> {
        self.messages.next().await
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.watchdog.clear();
        self.socket.set_onopen(None);
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        _ = self.socket.close();
    }
}
