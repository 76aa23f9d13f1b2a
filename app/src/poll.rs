//! A server's reply that keeps itself fresh.

use leptos::prelude::*;
use logvane_model::{Error, Result};

use crate::{
    browser::{self, Task},
    calls::{self, Reply},
    text::use_lang,
};

/// A slow call is repeated less often, so that a page keeps the server busy a tenth of the time at most.
const REST_PER_CALL_TIME: f64 = 9.0;
const LONGEST_REST_MS: f64 = 120_000.0;
const RETRY_MS: u32 = 3000;
const HIDDEN_CHECK_MS: u32 = 500;

pub struct Polled<T> {
    /// The last good reply. It notifies only when it changes.
    pub value: RwSignal<Option<T>>,
    /// Why the latest call failed.
    pub error: RwSignal<Option<Error>>,
    /// Whether `value` answers the present key, and not one before it.
    pub is_current: RwSignal<bool>,
}

impl<T> Clone for Polled<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Polled<T> {}

/// Calls `fetch` every `period_ms` while the tab is visible, and at once when `key` changes.
pub fn poll<K, T, F>(
    preloaded: Option<Result<T>>,
    period_ms: u32,
    key: impl Fn() -> K + Send + Sync + 'static,
    fetch: fn(K) -> F,
) -> Polled<T>
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: PartialEq + Send + Sync + 'static,
    F: Future<Output = Reply<T>> + 'static,
{
    poll_while(preloaded, period_ms, move || Some(key()), fetch)
}

/// Makes no calls while there is no key.
pub fn poll_while<K, T, F>(
    preloaded: Option<Result<T>>,
    period_ms: u32,
    key: impl Fn() -> Option<K> + Send + Sync + 'static,
    fetch: fn(K) -> F,
) -> Polled<T>
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: PartialEq + Send + Sync + 'static,
    F: Future<Output = Reply<T>> + 'static,
{
    let t = use_lang();
    let polled =
        Polled { value: RwSignal::new(None), error: RwSignal::new(None), is_current: RwSignal::new(false) };
    let mut is_fresh = preloaded.is_some();
    if let Some(outcome) = preloaded {
        polled.accept(outcome);
    }
    let key = Memo::new(move |_| key());
    Effect::new(move || {
        let key = key.get();
        set_if_changed(polled.is_current, is_fresh);
        let Some(key) = key else { return };
        let mut rest_ms = if std::mem::take(&mut is_fresh) { period_ms } else { 0 };
        Task::spawn_until_cleanup(async move {
            loop {
                if rest_ms > 0 {
                    rest(rest_ms).await;
                }
                let (reply, earned_ms) = timed(fetch(key.clone())).await;
                let outcome = calls::outcome(reply, t);
                rest_ms = if outcome.is_ok() { earned_ms.max(period_ms) } else { RETRY_MS };
                polled.accept(outcome);
            }
        });
    });
    polled
}

/// A call's reply, and how long to rest before making that call again.
async fn timed<T>(call: impl Future<Output = T>) -> (T, u32) {
    let started = js_sys::Date::now();
    let reply = call.await;
    (reply, ((js_sys::Date::now() - started) * REST_PER_CALL_TIME).min(LONGEST_REST_MS) as u32)
}

/// Waits this long, and then until the tab is visible.
async fn rest(millis: u32) {
    browser::sleep(millis).await;
    while document().hidden() {
        browser::sleep(HIDDEN_CHECK_MS).await;
    }
}

impl<T: PartialEq + Send + Sync + 'static> Polled<T> {
    fn accept(self, outcome: Result<T>) {
        match outcome {
            Ok(value) => {
                set_if_changed(self.value, Some(value));
                set_if_changed(self.error, None);
                set_if_changed(self.is_current, true);
            }
            Err(error) => set_if_changed(self.error, Some(error)),
        }
    }
}

pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|old| *old != value) == Some(true) {
        signal.set(value);
    }
}
