//! One follower's tail. It keeps a mark for each source, and offers every record at or past its mark
//! once: from memory where the Kafka tail reaches back that far, and otherwise from the store.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{
    Error, Marks, Notice, Order, PageRequest, Result, SourceId, TailMessage, TailRequest, Time, limits,
};
use logvane_store::{FLUME_SOURCE, Hit};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::{Selection, check_limit, flume_watch::FlumeWatch, progress::Durable};
use crate::{Caller, Core, Right, Service};

/// How often the store is asked for what other servers and imports have added.
const STORE_POLL: Duration = Duration::from_millis(500);
/// How often the selection takes in new nodes and links.
const RESOLVE_EVERY: Duration = Duration::from_secs(2);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Between the messages of a tail that is for a screen.
const SCREEN_PACE: Duration = Duration::from_millis(100);

pub struct Tail {
    service: Service,
    caller: Caller,
    _seat: OwnedSemaphorePermit,
    follower: Arc<Mutex<Follower>>,
    woken: watch::Receiver<()>,
    history: Option<TailMessage>,
    /// `None` until the first message, which comes at once.
    sent: Option<Instant>,
    pace: Duration,
}

struct Follower {
    selection: Selection,
    resolved: Instant,
    marks: Marks,
    flume: Option<FlumeWatch>,
    /// The marks that moved since the last message.
    moved: Marks,
    /// Records in one message.
    most: Option<usize>,
}

/// What one round found.
#[derive(Default)]
pub(super) struct News {
    pub hits: Vec<Hit>,
    pub skipped_until: Option<Time>,
    skipped: u64,
    notices: Vec<Notice>,
}

impl Service {
    pub async fn tail(&self, caller: &Caller, request: TailRequest) -> Result<Tail> {
        caller.require(Right::Read)?;
        check_limit(request.backlog.max(request.most.unwrap_or(0)))?;
        let (most, pace) = (request.most.map(|most| most.max(1)), request.most.map(|_| SCREEN_PACE));
        let (seat, woken) = (self.0.turns.seat_follower()?, self.0.live.follow());
        let start = move |core: &Arc<Core>| {
            // Read first, so that the selection knows every stream that has records below the marks.
            let durable = core.durable(Duration::ZERO)?;
            let mut selection = Selection::new(core, &request.filter)?;
            selection.highlight = request.highlight;
            let mut flume = FlumeWatch::start(core, &selection, request.resume.as_ref())?;
            let (marks, history) = match request.resume {
                Some(marks) => (marks, None),
                None => {
                    let mut marks: Marks =
                        durable.iter().map(|(source, stored)| (*source, stored.next)).collect();
                    let mut search = selection.search()?;
                    let below = marks.iter().map(|(source, mark)| (*source, 0..*mark));
                    search.positions = Some(below.chain([(FLUME_SOURCE, 0..u64::MAX)]).collect());
                    let TailRequest { backlog, patience_ms, highlight, .. } = request;
                    let newest = PageRequest {
                        limit: Some(backlog),
                        patience_ms,
                        highlight,
                        ..PageRequest::default()
                    };
                    let page = selection.read_page(search, newest)?;
                    marks.extend(
                        flume.as_mut().map(|flume| flume.note(page.records.iter().map(|record| record.id))),
                    );
                    (marks.clone(), Some(TailMessage::History { page, marks }))
                }
            };
            Ok((
                Follower { selection, resolved: Instant::now(), marks, flume, moved: Marks::new(), most },
                history,
            ))
        };
        let (follower, history) = self.blocking(start).await?;
        Ok(Tail {
            service: self.clone(),
            caller: caller.clone(),
            _seat: seat,
            follower: Arc::new(follower.into()),
            woken,
            history,
            sent: None,
            pace: pace.unwrap_or_default(),
        })
    }
}

impl Tail {
    /// Waits for the next message. After an error the tail is over, and its marks still hold.
    /// A call that is cancelled ends the tail too, since it may have moved them.
    pub async fn next(&mut self) -> Result<TailMessage> {
        if let Some(history) = self.history.take() {
            self.sent = Some(Instant::now());
            return Ok(history);
        }
        if let Some(early) = self.sent.and_then(|sent| self.pace.checked_sub(sent.elapsed())) {
            tokio::time::sleep(early).await;
        }
        loop {
            self.service.confirm(&self.caller).await?;
            self.woken.mark_unchanged();
            let (follower, is_heartbeat_due) =
                (self.follower.clone(), self.sent.is_none_or(|sent| sent.elapsed() >= HEARTBEAT));
            let round = move |core: &Arc<Core>| follower.lock().round(core, is_heartbeat_due);
            if let Some(message) = self.service.blocking(round).await? {
                self.sent = Some(Instant::now());
                return Ok(message);
            }
            let woken = tokio::time::timeout(STORE_POLL, self.woken.changed());
            if self.service.0.stopping.run_until_cancelled(woken).await.is_none() {
                return Err(Error::unavailable("the server is stopping; connect again and resume"));
            }
        }
    }
}

impl Follower {
    fn round(&mut self, core: &Arc<Core>, must_answer: bool) -> Result<Option<TailMessage>> {
        let recent = core.live.since(&self.marks);
        // While the store is down, the sources that memory holds go on.
        let durable = core
            .durable(STORE_POLL)
            .or_else(|error| recent.first_key_value().map(|_| Arc::default()).ok_or(error))?;
        let behind: BTreeMap<_, _> = (durable.iter().filter(|(source, _)| !recent.contains_key(source)))
            .map(|(source, stored)| (*source, self.mark(*source)..stored.next))
            .filter(|(_, positions)| !positions.is_empty())
            .collect();

        if !behind.is_empty() {
            self.selection.resolve()?;
        } else if self.resolved.elapsed() >= RESOLVE_EVERY
            && recent.values().any(|source| !source.chunks.is_empty())
        {
            self.resolved = Instant::now();
            if let Err(error) = self.selection.resolve() {
                tracing::debug!("a tail keeps its selection as it was: {error}");
            }
        }

        let mut news =
            if behind.is_empty() { News::default() } else { self.catch_up(core, &behind, &durable)? };
        let mut search = self.selection.search_in(Vec::new());
        search.positions =
            Some(recent.iter().map(|(source, new)| (*source, self.mark(*source)..new.next)).collect());
        for rows in recent.values().flat_map(|source| &source.chunks).flat_map(|chunk| &chunk.streams) {
            if self.selection.includes(rows.stream()) {
                news.hits.extend(search.hits_in(rows));
            }
        }
        if let Some(flume) = &mut self.flume {
            self.moved.extend(flume.look(core, &mut self.selection, &mut news)?);
        }
        news.hits.sort_unstable_by_key(|hit| hit.record.id);
        for hit in news.hits.drain(..news.hits.len().saturating_sub(self.most.unwrap_or(usize::MAX))) {
            news.skipped += 1;
            news.skipped_until = news.skipped_until.max(Some(hit.record.time));
        }
        let records = self.selection.records(news.hits)?;

        let reached = recent.iter().map(|(source, new)| (*source, new.next));
        for (source, next) in reached.chain(behind.iter().map(|(source, positions)| (*source, positions.end)))
        {
            if self.marks.insert(source, next) != Some(next) {
                self.moved.insert(source, next);
            }
        }
        let News { skipped_until, skipped, notices, .. } = news;
        let has_news = !records.is_empty() || !notices.is_empty();
        Ok((has_news || must_answer).then(|| TailMessage::Records {
            records,
            marks: std::mem::take(&mut self.moved),
            skipped_until,
            skipped: (skipped > 0).then_some(skipped),
            notices,
        }))
    }

    fn mark(&self, source: SourceId) -> u64 {
        self.marks.get(&source).copied().unwrap_or(0)
    }

    /// The newest page of what the store has within these positions.
    fn catch_up(
        &self,
        core: &Core,
        behind: &BTreeMap<SourceId, Range<u64>>,
        durable: &Durable,
    ) -> Result<News> {
        let days_with_news = behind.iter().flat_map(|(source, positions)| {
            durable[source].days.iter().filter(|(_, last)| **last >= positions.start).map(|(day, _)| *day)
        });
        let mut search = self.selection.search()?;
        search.times.start =
            search.times.start.max(days_with_news.min().map_or(Time::MIN, Time::start_of_day));
        search.positions = Some(behind.clone());
        let found = core.store.page(&search, Order::Desc, None, self.most.unwrap_or(limits::PAGE_RECORDS))?;
        let skipped_until = found.hits.last().filter(|_| found.more).map(|hit| hit.record.time);
        let matching = if found.more { core.store.tally(&search, None, 0)?.total().total() } else { 0 };
        let skipped = matching.saturating_sub(found.hits.len() as u64);
        Ok(News { hits: found.hits, skipped_until, skipped, notices: found.notices })
    }
}
