//! The text of one source of a file, from its first record that may still grow, and the records in it.

use std::{collections::BTreeMap, time::Instant};

use logvane_model::{RecordId, Stdio, Time};
use logvane_parse::{Envelopes, Event, Parser};
use logvane_store::{Bookmark, FileLabels, OpenRecord, Point, Progress, Result, Source};

use super::outlet::{Outlet, Placed};

/// What a reader borrows while it works.
pub struct Tools<'a> {
    pub parser: &'a mut Parser,
    pub outlet: &'a mut dyn Outlet,
}

/// Where a line of a container's output began.
#[derive(Clone, Copy)]
pub struct LineStart {
    pub id: RecordId,
    /// The line of the file that holds its first piece.
    pub point: Point,
}

/// What to do with the last record of the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Hold,
    /// Note it in the bookmark, with at least this revision.
    Note(u64),
    /// Hand over the one that was noted.
    Send,
}

/// How much of the text is taken for the last record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    WholeLines,
    Everything,
}

pub struct Lane {
    pub bookmark: Bookmark,
    stdio: Option<Stdio>,
    pub text: String,
    /// One for each line of `text`. Empty for a plain file, whose lines follow each other.
    pub starts: Vec<LineStart>,
    pub grown: Instant,
    /// How much of what it holds has been noted.
    pub settled: Option<Reach>,
    is_withdrawn: bool,
    /// What `earlier_length` was for the record that was noted.
    length_before: Option<usize>,
}

impl Lane {
    pub fn new(bookmark: Bookmark, stdio: Option<Stdio>) -> Self {
        let (text, starts, grown) = (String::new(), Vec::new(), Instant::now());
        Self {
            bookmark,
            stdio,
            text,
            starts,
            grown,
            settled: Some(Reach::Everything),
            is_withdrawn: false,
            length_before: None,
        }
    }

    /// Hands over the finished records in the first `length` bytes of the text, and drops them.
    /// Says whether there were any.
    pub fn split(
        &mut self,
        length: usize,
        last: Last,
        labels: &FileLabels,
        tools: &mut Tools<'_>,
    ) -> Result<bool> {
        let Self { bookmark, stdio, text, starts, is_withdrawn, length_before, .. } = self;
        // In its longer form it may belong to another stream or day.
        if let Some(open) =
            bookmark.open.as_ref().filter(|open| open.is_unfinished && !*is_withdrawn && last != Last::Send)
        {
            tools.outlet.withdraw(open);
            *is_withdrawn = true;
        }
        let (mut outcome, text_in_hand) = (Ok(()), &text[..length]);
        tools.parser.envelopes = if starts.is_empty() { Envelopes::Dated } else { Envelopes::None };
        let consumed = tools.parser.split(text_in_hand, last != Last::Hold, |span, event| {
            let id = starts.get(span.line as usize).map_or_else(
                || RecordId {
                    time: event.time_after(bookmark.resume.time),
                    source: bookmark.source,
                    position: bookmark.from + span.line,
                },
                |start| start.id,
            );
            let earlier = bookmark
                .open
                .as_ref()
                .filter(|open| (open.source, open.position) == (id.source, id.position));
            let mut record = Placed {
                id,
                revision: None,
                earlier_length: earlier.map(|open| open.length),
                event: labelled(event, labels, *stdio),
            };
            match (span.open, last) {
                (true, Last::Note(revision)) => {
                    let is_unfinished = !text_in_hand.ends_with('\n');
                    bookmark.open =
                        Some(open_record(&record, revision, bookmark.open.as_ref(), is_unfinished));
                    *length_before = record.earlier_length;
                    *is_withdrawn = false;
                    return;
                }
                (true, _) => {
                    record.revision = bookmark.open.as_ref().map(|open| open.revision);
                    record.earlier_length = *length_before;
                }
                (false, _) => {
                    (bookmark.open, bookmark.resume.time) = (None, id.time);
                    bookmark.finished =
                        bookmark.finished.map(|count| count + u64::from(id.source == bookmark.source));
                }
            }
            if outcome.is_ok() {
                advance(&mut bookmark.progress, &record, labels, tools.outlet);
                outcome = tools.outlet.append(record);
            }
        });
        outcome?;
        text.drain(..consumed.bytes);
        let lines = consumed.lines as usize;
        starts.drain(..lines.min(starts.len()));
        bookmark.carried.drain(..lines.min(bookmark.carried.len()));
        bookmark.from += consumed.lines;
        bookmark.resume.offset += consumed.bytes as u64;
        Ok(lines > 0)
    }
}

#[inline]
fn labelled<'a>(event: Event<'a>, labels: &'a FileLabels, stdio: Option<Stdio>) -> Event<'a> {
    let mut event = event.in_process(&labels.process);
    if event.origin.host.is_empty() {
        event.origin.host = &labels.host;
    }
    (event.origin.container, event.origin.stdio) = (&labels.container, stdio);
    event.origin.mdc.extend(labels.mdc.iter().map(|(key, value)| (key.as_str(), value.as_str())));
    event
}

fn open_record(
    record: &Placed<'_>,
    revision: u64,
    before: Option<&OpenRecord>,
    is_unfinished: bool,
) -> OpenRecord {
    let RecordId { time, source, position } = record.id;
    // The revision in between is that of its withdrawal.
    let revision = before.map_or(revision, |before| revision.max(before.revision + 2));
    let (stream, length) = (record.event.stream().into_owned(), record.event.message.len());
    OpenRecord { source, position, revision, stream, time, length, is_unfinished }
}

/// A source is read from its start and with no holes, so one stretch covers all that is stored of it.
#[inline]
fn advance(stretches: &mut Vec<Progress>, record: &Placed<'_>, labels: &FileLabels, outlet: &mut dyn Outlet) {
    let id = record.id;
    let index = stretches.iter().position(|stretch| stretch.source == id.source).unwrap_or_else(|| {
        outlet.introduce(Source { id: id.source, name: labels.name.clone(), first_seen: Time::now() });
        stretches.push(Progress { source: id.source, from: 0, next: 0, days: BTreeMap::new(), revised: 0 });
        stretches.len() - 1
    });
    if record.earlier_length.is_some_and(|length| length != record.event.message.len()) {
        stretches[index].revised += 1;
    }
    stretches[index].next = id.position + 1;
    stretches[index].days.insert(id.time.day(), id.position);
}
