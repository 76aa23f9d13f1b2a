//! Pages and counts over one stream of the Flume table, through the same matcher as blocks.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
};

use logvane_model::{Order, Stream, Time};
use logvane_parse::{Event, Parser, Secrets, Settings};

use super::{
    COLUMN, FLUME_SOURCE, FlumeTable,
    key::{RowKey, boundary, whereabouts_of},
};
use crate::{
    BlockBuilder, Destination, Result, Rows, Search, StoreError,
    block::Damaged,
    engine::{Entry, gateway::Scan},
    search::{Best, Pass, Window},
};

const ROWS_PER_SCAN: usize = 4000;

/// Walks one stream's rows in one direction, a scan at a time.
struct Walk<'a> {
    table: &'a FlumeTable,
    stream: Arc<Stream>,
    whereabouts: String,
    order: Order,
    /// When the table answers for this stream: within its scope, and before the change-over.
    answers_for: Range<Time>,
    secrets: Secrets,
    last_key: Option<Vec<u8>>,
    ended: bool,
    parser: Parser,
}

impl Walk<'_> {
    /// The next rows within `times`, which may narrow from call to call.
    fn next(&mut self, times: Range<Time>, limit: usize) -> Result<Option<Rows>> {
        let times = times.start.max(self.answers_for.start)..times.end.min(self.answers_for.end);
        let (low, high) = (boundary(&self.whereabouts, times.start), boundary(&self.whereabouts, times.end));
        let reversed = self.order == Order::Desc;
        let (start, stop) = if reversed { (high, low) } else { (low, high) };
        let start = self.last_key.clone().unwrap_or(start);
        if self.ended || times.is_empty() || (start > stop) != reversed {
            return Ok(None);
        }
        let scan = Scan { column: COLUMN, start, stop, reversed, limit: Some(limit + 1), filter: None };
        let entries = self.table.gateway.scan(&self.table.name, &scan)?;
        self.ended = entries.len() <= limit;
        // A scan starts with the row that the one before ended on.
        let seen = std::mem::replace(&mut self.last_key, entries.last().map(|(key, _)| key.clone()));
        let mut builder = BlockBuilder::new(self.stream.clone(), FLUME_SOURCE);
        for entry in entries.iter().filter(|(key, _)| Some(key) != seen.as_ref()) {
            read_row(&mut self.parser, entry, |key, event| {
                if key.whereabouts == self.whereabouts {
                    builder.push(key.time, key.position(), event);
                }
            });
        }
        builder.finish().treated(self.secrets).map(Some).or(Err(StoreError::Damaged("a Flume row".into())))
    }
}

impl FlumeTable {
    /// Keys sort as text within a millisecond, so reading goes on to the end of the last one needed.
    pub fn page(&self, stream: &Stream, pass: &Pass<'_>, best: &mut Best) -> Result<()> {
        let (search, mut walk) = (pass.search, self.walk(stream, best.order, pass)?);
        let mut limit = (best.limit + 8).min(ROWS_PER_SCAN);
        while let Some(rows) = walk.next(best.times(search), limit)? {
            search.cancel.check()?;
            best.offer(&[(&rows, &matching(search, &rows))]);
            // A short scan is no cause to stop, or a quiet stream could never fill its page.
            if limit == ROWS_PER_SCAN && rows.len() > 0 && !walk.ended {
                let reached =
                    if best.order == Order::Asc { rows.extent.latest } else { rows.extent.earliest };
                best.pause_if_late(search, Time::from_millis(reached));
            }
            limit = (limit * 2).min(ROWS_PER_SCAN);
        }
        Ok(())
    }

    /// Gives `take` the matching rows among the newest `rows_left`, and says whether there are more rows.
    pub(crate) fn visit(
        &self,
        stream: &Stream,
        pass: &Pass<'_>,
        mut rows_left: usize,
        mut take: impl FnMut(&Rows, &[u32]) -> Result<ControlFlow<()>, Damaged>,
    ) -> Result<bool> {
        let (search, mut walk) = (pass.search, self.walk(stream, Order::Desc, pass)?);
        while rows_left > 0 {
            search.cancel.check()?;
            let limit = rows_left.min(ROWS_PER_SCAN);
            let Some(rows) = walk.next(search.times.clone(), limit)? else { return Ok(false) };
            let flow =
                take(&rows, &matching(search, &rows)).or(Err(StoreError::Damaged("a Flume row".into())))?;
            rows_left = if flow.is_break() { 0 } else { rows_left - limit };
        }
        Ok(!walk.ended)
    }

    fn walk(&self, stream: &Stream, order: Order, pass: &Pass<'_>) -> Result<Walk<'_>> {
        let in_scope = pass.search.flume_times(stream);
        Ok(Walk {
            table: self,
            stream: Arc::new(stream.clone()),
            whereabouts: whereabouts_of(stream),
            order,
            answers_for: in_scope.start..in_scope.end.min(pass.change_over.unwrap_or(Time::MAX)),
            secrets: pass.store.secrets(),
            last_key: None,
            ended: false,
            parser: row_parser()?,
        })
    }
}

fn matching(search: &Search, rows: &Rows) -> Vec<u32> {
    // Rows that were never packed cannot be damaged.
    search.select(rows, &Window { times: search.times.clone(), positions: 0..u64::MAX }).unwrap_or_default()
}

/// A row's time comes from its key, so no zone is needed.
pub(super) fn row_parser() -> Result<Parser> {
    Parser::new(&Settings::utc()).map_err(|error| StoreError::Misconfigured(error.to_string()))
}

/// Puts the line together again as log4j wrote it, and parses that.
pub(super) fn read_row(parser: &mut Parser, (key, body): &Entry, take: impl FnOnce(RowKey<'_>, &Event<'_>)) {
    let Some(key) = RowKey::parse(key) else { return };
    let line = format!("{} {}", key.line_start, String::from_utf8_lossy(body));
    take(key, &parser.parse(&line));
}
