//! Keeps costly answers for a while, since pages ask for them again every few seconds.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::Result;
use parking_lot::Mutex;

/// An answer that takes less than this is worked out anew each time.
const CHEAP: Duration = Duration::from_millis(50);
/// Another is kept this many times as long as it took, so that it takes a small share of the time.
const KEPT_FOR_TIMES: u32 = 20;

pub struct Kept<K, V>(Mutex<HashMap<K, (Instant, Arc<V>)>>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V> Kept<K, V> {
    pub fn get_or(&self, key: &K, work_out: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let began = Instant::now();
        let mut kept = self.0.lock();
        kept.retain(|_, (until, _)| began < *until);
        if let Some((_, answer)) = kept.get(key) {
            return Ok(answer.clone());
        }
        drop(kept);
        let answer = Arc::new(work_out()?);
        if began.elapsed() > CHEAP {
            self.0
                .lock()
                .insert(key.clone(), (Instant::now() + began.elapsed() * KEPT_FOR_TIMES, answer.clone()));
        }
        Ok(answer)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
