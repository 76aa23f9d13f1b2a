//! One follower's place. It keeps a mark for each source, and offers every record at or past its mark
//! once: from memory where the Kafka tail reaches back that far, and otherwise from the store.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_ingest::Recent;
use logvane_model::{
    Marks, Notice, Order, PageRequest, Result, SourceId, TailMessage, TailRequest, Time, limits,
};
use logvane_store::{FLUME_SOURCE, Hit, Search};

use super::{STORE_POLL, marks, members::Members};
use crate::{
    Core,
    logs::{Selection, flume_watch::FlumeWatch, progress::Durable},
};

/// How often the selection takes in new nodes while Kafka's records arrive.
const RESOLVE_EVERY: Duration = Duration::from_secs(2);

type Positions = BTreeMap<SourceId, Range<u64>>;

pub struct Follower {
    selection: Selection,
    resolved: Instant,
    /// Of the index, at the latest when the selection was resolved.
    fingerprint: u64,
    members: Members,
    marks: Marks,
    flume: Option<FlumeWatch>,
    /// The marks that moved since the last message.
    moved: Marks,
    /// Records in one message.
    most: Option<usize>,
}

/// What one round found.
#[derive(Default)]
pub struct News {
    pub hits: Vec<Hit>,
    pub skipped_until: Option<Time>,
    skipped: u64,
    notices: Vec<Notice>,
}

impl Follower {
    /// With the history, unless it resumes.
    pub fn start(core: &Arc<Core>, request: TailRequest) -> Result<(Self, Option<TailMessage>)> {
        let TailRequest { filter, backlog, resume, most, patience_ms, highlight } = request;
        // Read first, so that the selection knows every stream that has records below the marks.
        let (durable, fingerprint) = (core.durable(Duration::ZERO)?, core.index()?.fingerprint);
        let mut selection = Selection::new(core, &filter)?;
        selection.highlight = highlight;
        let mut flume = FlumeWatch::start(core, &selection, resume.as_ref())?;
        let mut marks = resume.clone().unwrap_or_else(|| marks_at_end(&durable));
        let mut members = Members::start(&selection, &mut marks);
        members.look(&selection, &marks);

        let mut moved = Marks::new();
        let history = if let Some(resume) = resume {
            moved.extend(marks.iter().filter(|(source, _)| !resume.contains_key(source)));
            None
        } else {
            let mut positions = below(&marks::positions_in(&marks));
            positions.insert(FLUME_SOURCE, 0..u64::MAX);
            let search = Search { positions: Some(positions), ..selection.search()? };
            let newest =
                PageRequest { limit: Some(backlog), patience_ms, highlight, ..PageRequest::default() };
            let page = selection.read_page(search, newest)?;
            marks.extend(flume.as_mut().map(|flume| flume.note(page.records.iter().map(|record| record.id))));
            Some(TailMessage::History { page, marks: marks.clone() })
        };
        let (resolved, most) = (Instant::now(), most.map(|most| most.max(1)));
        Ok((Self { selection, resolved, fingerprint, members, marks, flume, moved, most }, history))
    }

    pub fn round(&mut self, core: &Arc<Core>, must_answer: bool) -> Result<Option<TailMessage>> {
        let recent = core.live.since(&self.marks);
        // While the store is down, the sources that memory holds go on.
        let (durable, is_store_up) = match core.durable(STORE_POLL) {
            Ok(durable) => (durable, true),
            Err(error) if recent.is_empty() => return Err(error),
            Err(_) => (Arc::default(), false),
        };
        let behind = self.behind(&durable, &recent);
        if !behind.is_empty() {
            self.resolve(core)?;
        } else if is_store_up && let Err(error) = self.resolve_if_stale(core, &recent) {
            tracing::debug!("a tail keeps its selection as it was: {error}");
        }

        let mut news = News::default();
        if let Some(flume) = &mut self.flume {
            // This resolves the selection too.
            self.moved.extend(flume.look(core, &mut self.selection, &mut news)?);
            self.members.look(&self.selection, &self.marks);
        }
        if !behind.is_empty() {
            self.add_stored(core, self.search_within(&behind, &durable)?, &mut news)?;
        }
        self.add_recent(&recent, &mut news);
        for (source, new) in &recent {
            self.move_mark(*source, new.next);
        }
        for (source, positions) in behind {
            self.move_mark(source, positions.end);
            self.move_mark(marks::of_revisions(source), durable[&source].revised);
        }
        // Last, since whatever joins while they are fetched has been passed over up to the new marks.
        if is_store_up {
            self.add_latecomers(core, &durable, &mut news)?;
        }

        news.keep_newest(self.most.unwrap_or(usize::MAX));
        let records = self.selection.records(news.hits)?;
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

    fn move_mark(&mut self, source: SourceId, to: u64) {
        if self.mark(source) != to {
            self.marks.insert(source, to);
            self.moved.insert(source, to);
        }
    }

    /// What the store has that is neither offered yet nor in memory.
    fn behind(&self, durable: &Durable, recent: &BTreeMap<SourceId, Recent>) -> Positions {
        let mut behind = Positions::new();
        for (source, stored) in durable.iter().filter(|(source, _)| !recent.contains_key(source)) {
            // Of the records that were offered, only the last can have grown.
            let has_grown = stored.revised > 0 && stored.revised > self.mark(marks::of_revisions(*source));
            let from = self.mark(*source).saturating_sub(has_grown.into());
            if from < stored.next {
                behind.insert(*source, from..stored.next);
            }
        }
        behind
    }

    fn resolve(&mut self, core: &Arc<Core>) -> Result<()> {
        (self.resolved, self.fingerprint) = (Instant::now(), core.index()?.fingerprint);
        self.selection.resolve()?;
        self.members.look(&self.selection, &self.marks);
        Ok(())
    }

    fn resolve_if_stale(&mut self, core: &Arc<Core>, recent: &BTreeMap<SourceId, Recent>) -> Result<()> {
        let has_lines = recent.values().any(|source| !source.chunks.is_empty());
        let is_stale = (has_lines && self.resolved.elapsed() >= RESOLVE_EVERY)
            || core.index()?.fingerprint != self.fingerprint;
        if is_stale { self.resolve(core) } else { Ok(()) }
    }

    fn search_within(&self, positions: &Positions, durable: &Durable) -> Result<Search> {
        let days_with_news = positions.iter().flat_map(|(source, positions)| {
            durable[source].days.iter().filter(|(_, last)| **last >= positions.start).map(|(day, _)| *day)
        });
        let mut search = self.selection.search()?;
        search.times.start =
            search.times.start.max(days_with_news.min().map_or(Time::MIN, Time::start_of_day));
        search.positions = Some(positions.clone());
        Ok(search)
    }

    /// Adds the newest page of a search, and counts the rest as skipped.
    fn add_stored(&self, core: &Core, search: Search, news: &mut News) -> Result<()> {
        let found = core.store.page(&search, Order::Desc, None, self.most.unwrap_or(limits::PAGE_RECORDS))?;
        if found.more {
            let matching = core.store.tally(&search, None, 0)?.total().total();
            news.skipped += matching.saturating_sub(found.hits.len() as u64);
            news.skipped_until = news.skipped_until.max(found.hits.last().map(|hit| hit.record.time));
        }
        news.hits.extend(found.hits);
        news.notices.extend(found.notices);
        Ok(())
    }

    fn add_recent(&mut self, recent: &BTreeMap<SourceId, Recent>, news: &mut News) {
        let mut search = self.selection.search_in(Vec::new());
        search.positions =
            Some(recent.iter().map(|(source, new)| (*source, self.mark(*source)..new.next)).collect());
        let mut streams = Vec::new();
        for rows in recent.values().flat_map(|source| &source.chunks).flat_map(|chunk| &chunk.streams) {
            if self.selection.includes(rows.stream()) {
                news.hits
                    .extend(search.hits_in(rows).into_iter().filter(|hit| self.selection.includes_hit(hit)));
                streams.push(rows.stream());
            }
        }
        self.members.meet(&self.selection, &streams, &self.marks);
    }

    fn add_latecomers(&mut self, core: &Arc<Core>, durable: &Durable, news: &mut News) -> Result<()> {
        while let Some(late) = self.members.take_due(durable) {
            // Their streams may have reached the store only now.
            self.resolve(core)?;
            let mut search = self.selection.search_in(late.scope(&self.selection));
            search.positions = Some(below(&late.passed));
            self.add_stored(core, search, news)?;
            self.moved.extend(late.marks());
        }
        Ok(())
    }
}

impl News {
    /// Puts the hits in order, each once, and skips all but the newest.
    fn keep_newest(&mut self, most: usize) {
        self.hits.sort_unstable_by_key(|hit| hit.record.id);
        self.hits.dedup_by_key(|hit| hit.record.id);
        for hit in self.hits.drain(..self.hits.len().saturating_sub(most)) {
            self.skipped += 1;
            self.skipped_until = self.skipped_until.max(Some(hit.record.time));
        }
    }
}

fn marks_at_end(durable: &Durable) -> Marks {
    let mut marks = Marks::new();
    for (source, stored) in durable {
        marks.insert(*source, stored.next);
        if stored.revised > 0 {
            marks.insert(marks::of_revisions(*source), stored.revised);
        }
    }
    marks
}

fn below(marks: &Marks) -> Positions {
    marks.iter().map(|(source, mark)| (*source, 0..*mark)).collect()
}
