//! The last moments of every source that is tailed, in memory, shared by all who follow the logs.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{Marks, SourceId, Stream, Time};
use logvane_parse::{Event, Secrets};
use logvane_store::{BlockBuilder, Rows};
use parking_lot::Mutex;
use tokio::sync::watch;

// A follower that falls further behind than these catches up from the store.
const KEPT_BYTES: usize = 32 << 20;
const KEPT_FOR: Duration = Duration::from_secs(60);

/// Every record of one source within a range of positions, by stream.
pub struct Chunk {
    pub positions: Range<u64>,
    pub streams: Vec<Rows>,
}

/// What memory holds of one source for one follower.
pub struct Recent {
    /// Oldest first. The first may start before the follower's mark.
    pub chunks: Vec<Arc<Chunk>>,
    pub next: u64,
}

#[derive(Default)]
pub struct Live {
    secrets: Secrets,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    rings: HashMap<SourceId, Ring>,
    /// Every chunk's source, size and arrival, oldest first.
    arrivals: VecDeque<(SourceId, usize, Instant)>,
    bytes: usize,
}

struct Ring {
    positions: Range<u64>,
    chunks: VecDeque<Arc<Chunk>>,
}

impl Live {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }

    /// Wakes its holder whenever there may be new records, here or in the store.
    pub fn follow(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn wake_followers(&self) {
        self.changed.send_replace(());
    }

    /// The sources of which memory holds all that came after their mark.
    pub fn since(&self, marks: &Marks) -> BTreeMap<SourceId, Recent> {
        let state = self.state.lock();
        let recent = state.rings.iter().filter_map(|(source, ring)| {
            let mark = marks.get(source).copied().unwrap_or(0);
            let first_new = ring.chunks.partition_point(|chunk| chunk.positions.end <= mark);
            (ring.positions.start <= mark).then(|| {
                let chunks = ring.chunks.range(first_new..).cloned().collect();
                (*source, Recent { chunks, next: ring.positions.end.max(mark) })
            })
        });
        recent.collect()
    }

    pub(crate) fn has_followers(&self) -> bool {
        self.changed.receiver_count() > 0
    }

    /// Says that every record of these sources will be published from the given positions on.
    pub(crate) fn restart(&self, sources: impl IntoIterator<Item = (SourceId, u64)>) {
        let ring = |(source, from)| (source, Ring { positions: from..from, chunks: VecDeque::new() });
        *self.state.lock() = State { rings: sources.into_iter().map(ring).collect(), ..State::default() };
    }

    pub(crate) fn publish(&self, gathered: Gathered) {
        let Gathered { source, next, streams } = gathered;
        // Rows that were never packed cannot be damaged.
        let streams: Vec<_> =
            streams.into_values().flat_map(|builder| builder.finish().treated(self.secrets)).collect();
        let bytes = streams.iter().map(Rows::bytes).sum();
        let state = &mut *self.state.lock();
        let Some(ring) = state.rings.get_mut(&source) else { return };
        ring.chunks.push_back(Arc::new(Chunk { positions: ring.positions.end..next, streams }));
        ring.positions.end = next;
        state.bytes += bytes;
        state.arrivals.push_back((source, bytes, Instant::now()));
        while let Some((source, bytes, _)) = state
            .arrivals
            .pop_front_if(|(.., arrived)| state.bytes > KEPT_BYTES || arrived.elapsed() > KEPT_FOR)
        {
            state.bytes -= bytes;
            if let Some(ring) = state.rings.get_mut(&source) {
                ring.positions.start =
                    ring.chunks.pop_front().map_or(ring.positions.end, |old| old.positions.end);
            }
        }
    }
}

/// One source's records on their way to becoming a chunk.
pub(crate) struct Gathered {
    source: SourceId,
    next: u64,
    streams: HashMap<Stream, BlockBuilder>,
}

impl Gathered {
    pub fn new(source: SourceId) -> Self {
        Self { source, next: 0, streams: HashMap::new() }
    }

    pub fn push(&mut self, position: u64, time: Time, event: &Event<'_>) {
        let builder = self.streams.entry(event.stream().into_owned());
        let builder =
            builder.or_insert_with_key(|stream| BlockBuilder::new(Arc::new(stream.clone()), self.source));
        builder.push(time, position, event);
        self.next = position + 1;
    }
}
