//! A server's reply that keeps itself fresh.

use std::pin::pin;

use futures::{
    FutureExt,
    future::{Either, LocalBoxFuture, select},
};
use leptos::prelude::*;
use logvane_model::{Error, Result};
use logvane_operations::Operation;

use crate::{
    browser::{self, Task},
    calls,
    text::{Lang, use_lang},
};

/// A slow call is repeated less often, so that a page does not keep the server busy.
const REST_PER_CALL_TIME: u32 = 9;
/// However slow a call is, what it shows must not grow much older than this.
const LONGEST_REST_MS: u32 = 30_000;
const LATE_MS: u32 = 5000;
/// A call is given up after this long, since a dead connection may never say so.
const FIRST_PATIENCE_MS: u32 = 30_000;
const LONGEST_PATIENCE_MS: u32 = 480_000;
const RETRY_MS: u32 = 3000;
const HIDDEN_CHECK_MS: u32 = 500;

pub struct Polled<T> {
    /// The last good reply. It notifies only when it changes.
    pub value: RwSignal<Option<T>>,
    /// Why the latest call failed.
    pub error: RwSignal<Option<Error>>,
    /// Whether `value` answers the present key, and not one before it.
    pub is_current: RwSignal<bool>,
    /// Whether the call that is under way has been so for long.
    pub is_late: RwSignal<bool>,
}

impl<T> Clone for Polled<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Polled<T> {}

/// Sends the key's `request` every `period_ms` while the tab is visible, and at once when `key` changes.
pub fn poll<K, T, O>(
    preloaded: Option<Result<T>>,
    period_ms: u32,
    key: impl Fn() -> K + Send + Sync + 'static,
    request: fn(K) -> O,
) -> Polled<T>
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: PartialEq + Send + Sync + 'static,
    O: Operation<Reply = T>,
{
    poll_while(preloaded, period_ms, move || Some(key()), request)
}

/// Makes no calls while there is no key.
pub fn poll_while<K, T, O>(
    preloaded: Option<Result<T>>,
    period_ms: u32,
    key: impl Fn() -> Option<K> + Send + Sync + 'static,
    request: fn(K) -> O,
) -> Polled<T>
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: PartialEq + Send + Sync + 'static,
    O: Operation<Reply = T>,
{
    let t = use_lang();
    let polled = Polled {
        value: RwSignal::new(None),
        error: RwSignal::new(None),
        is_current: RwSignal::new(false),
        is_late: RwSignal::new(false),
    };
    let mut is_fresh = preloaded.is_some();
    if let Some(outcome) = preloaded {
        polled.accept(outcome);
    }
    let key = Memo::new(move |_| key());
    Effect::new(move || {
        let key = key.get();
        set_if_changed(polled.is_current, is_fresh);
        set_if_changed(polled.is_late, false);
        let Some(key) = key else { return };
        let call = move || {
            calls::call(request(key.clone()), t).map(move |outcome| polled.accept(outcome)).boxed_local()
        };
        let poller =
            Poller { call: Box::new(call), error: polled.error, is_late: polled.is_late, period_ms, t };
        Task::spawn_until_cleanup(poller.run(std::mem::take(&mut is_fresh)));
    });
    polled
}

/// The part that is the same for every type of reply, so that the WebAssembly has it once.
struct Poller {
    /// Makes one call, and takes in its outcome.
    call: Box<dyn Fn() -> LocalBoxFuture<'static, ()>>,
    error: RwSignal<Option<Error>>,
    is_late: RwSignal<bool>,
    period_ms: u32,
    t: Lang,
}

impl Poller {
    async fn run(self, is_fresh: bool) {
        if is_fresh {
            rest(self.period_ms).await;
        }
        let mut pace = Pace::default();
        loop {
            let started = js_sys::Date::now();
            self.call_within(pace.patience_ms()).await;
            pace.note((js_sys::Date::now() - started) as u32);
            let has_failed = self.error.try_with_untracked(Option::is_some) == Some(true);
            rest(if has_failed { RETRY_MS } else { pace.rest_ms().max(self.period_ms) }).await;
        }
    }

    async fn call_within(&self, patience_ms: u32) {
        let give_up = async {
            browser::sleep(LATE_MS).await;
            set_if_changed(self.is_late, true);
            browser::sleep(patience_ms - LATE_MS).await;
        };
        if let Either::Right(_) = select((self.call)(), pin!(give_up)).await {
            set_if_changed(self.error, Some(calls::no_answer(self.t)));
        }
        set_if_changed(self.is_late, false);
    }
}

/// How long the last two calls took, in milliseconds.
#[derive(Default)]
struct Pace {
    last: u32,
    before: u32,
}

impl Pace {
    fn note(&mut self, took_ms: u32) {
        (self.before, self.last) = (self.last, took_ms);
    }

    /// One slow call may have met a pause of the server. Only two in a row show that the question is hard.
    fn rest_ms(&self) -> u32 {
        self.last.min(self.before).saturating_mul(REST_PER_CALL_TIME).min(LONGEST_REST_MS)
    }

    /// It doubles after a call that was given up, so that a hard question is answered in the end.
    fn patience_ms(&self) -> u32 {
        self.last.saturating_mul(2).clamp(FIRST_PATIENCE_MS, LONGEST_PATIENCE_MS)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn after(calls: &[u32]) -> Pace {
        let mut pace = Pace::default();
        calls.iter().for_each(|took_ms| pace.note(*took_ms));
        pace
    }

    #[test]
    fn a_pause_of_the_server_earns_no_rest_and_a_hard_question_a_bounded_one() {
        assert_eq!(after(&[20, 19_000]).rest_ms(), 180);
        assert_eq!(after(&[19_000, 20]).rest_ms(), 180);
        assert_eq!(after(&[1000, 1200]).rest_ms(), 9000);
        assert_eq!(after(&[u32::MAX, u32::MAX]).rest_ms(), LONGEST_REST_MS);
    }

    #[test]
    fn patience_grows_with_a_call_that_was_given_up() {
        assert_eq!(after(&[]).patience_ms(), FIRST_PATIENCE_MS);
        assert_eq!(after(&[FIRST_PATIENCE_MS]).patience_ms(), 2 * FIRST_PATIENCE_MS);
        assert_eq!(after(&[u32::MAX]).patience_ms(), LONGEST_PATIENCE_MS);
    }
}
