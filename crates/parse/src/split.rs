//! Cuts a file's text into records.
//!
//! Each decision uses only the lines since the start of the record in hand. That is why neither the
//! size of the chunks nor the record at which reading began can change the result.

use std::mem;

use logvane_model::limits::RECORD_BYTES;
use memchr::memchr;

use crate::{Event, Parser, clean, layouts::Kind, stack};

/// Where a record starts in the text that was split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// In bytes.
    pub start: usize,
    /// Counted from 0. Each piece of a line that is longer than a record counts as a line.
    pub line: u64,
    /// The text ended inside it, so it may still grow.
    pub open: bool,
}

/// The text that is done with. The rest must be passed again, with whatever follows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Consumed {
    pub bytes: usize,
    pub lines: u64,
}

/// The record whose end has not been seen.
struct Pending {
    start: Consumed,
    /// The end of its last line that is not blank.
    end: usize,
    /// Whether its bytes can be used as they are.
    is_clean: bool,
    has_trace: bool,
}

struct Line<'a> {
    /// Without the newline.
    raw: &'a str,
    /// `None` where the text ends before the line does.
    next: Option<usize>,
}

impl Parser {
    /// Emits each finished record of `text`, which must start at a record's start.
    ///
    /// With `at_end` the last record is emitted too, as open, and is still not consumed.
    pub fn split(&mut self, text: &str, at_end: bool, mut emit: impl FnMut(Span, Event<'_>)) -> Consumed {
        let mut pending: Option<Pending> = None;
        let mut here = Consumed::default();
        while here.bytes < text.len() {
            let line = line_at(text, here.bytes);
            if line.next.is_none() && !at_end {
                break;
            }
            self.add_line(text, line.raw, here, &mut pending, &mut emit);
            let Some(next) = line.next else { break };
            here = Consumed { bytes: next, lines: here.lines + 1 };
        }
        let Some(last) = pending else { return here };
        if at_end {
            self.emit(text, &last, true, &mut emit);
        }
        last.start
    }

    fn add_line(
        &mut self,
        text: &str,
        raw: &str,
        start: Consumed,
        pending: &mut Option<Pending>,
        emit: &mut impl FnMut(Span, Event<'_>),
    ) {
        let end = start.bytes + raw.len();
        if let Some(full) = pending.take_if(|record| end - record.start.bytes > RECORD_BYTES) {
            self.emit(text, &full, false, emit);
        }
        let mut line = clean::trim_line(raw);
        if clean::has_codes(line) {
            self.scratch.line.clear();
            clean::push_line(raw, &mut self.scratch.line);
            line = &self.scratch.line;
        }
        if clean::is_blank(line) {
            return;
        }
        self.layouts.read(line, line.len(), &mut self.next_header);
        let is_clean = line.len() == raw.len();
        let is_plain = matches!(self.next_header.kind, Kind::Plain);
        let is_trace_line = || stack::is_trace_line(line);
        if let Some(record) = pending.as_mut().filter(|_| is_plain) {
            let continues = match self.header.kind {
                Kind::Pattern(_) | Kind::Dated(..) => true,
                Kind::Json(_) | Kind::Jar(_) => false,
                // A second trace is a second event.
                Kind::Plain => is_trace_line() || (!record.has_trace && stack::is_trace_head(line)),
            };
            if continues {
                // Blank lines in between were not looked at, and may need cleaning.
                record.is_clean &= is_clean && start.bytes == record.end + 1;
                (record.end, record.has_trace) = (end, true);
                return;
            }
        }
        let has_trace = is_plain && (is_trace_line() || stack::is_trace_head(line));
        if let Some(finished) = pending.replace(Pending { start, end, is_clean, has_trace }) {
            self.emit(text, &finished, false, emit);
        }
        mem::swap(&mut self.header, &mut self.next_header);
    }

    fn emit(&mut self, text: &str, record: &Pending, open: bool, emit: &mut impl FnMut(Span, Event<'_>)) {
        let mut text = &text[record.start.bytes..record.end];
        if !record.is_clean {
            text = clean::record(text, &mut self.scratch.record);
        }
        let span = Span { start: record.start.bytes, line: record.start.lines, open };
        emit(span, self.header.event(&self.layouts, text, &mut self.scratch.message));
    }
}

/// The line at `start`, or as much of it as one record can hold.
#[inline]
fn line_at(text: &str, start: usize) -> Line<'_> {
    let rest = &text[start..];
    match memchr(b'\n', &rest.as_bytes()[..rest.len().min(RECORD_BYTES + 1)]) {
        Some(length) => Line { raw: &rest[..length], next: Some(start + length + 1) },
        None if rest.len() > RECORD_BYTES => {
            let length = rest.floor_char_boundary(RECORD_BYTES);
            Line { raw: &rest[..length], next: Some(start + length) }
        }
        None => Line { raw: rest, next: None },
    }
}
