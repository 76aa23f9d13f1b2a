//! Cuts a file's text into records.
//!
//! Each decision uses only the lines since the start of the record in hand. That is why neither the
//! size of the chunks nor the record at which reading began can change the result.

use std::mem;

use logvane_model::limits::RECORD_BYTES;
use memchr::memchr;

use crate::{
    Event, Parser, clean,
    continuation::{Within, starts_go_crash},
    layouts::Kind,
    parser::CUT_MARK_BYTES,
    typeset,
};

/// The text of one record, which leaves room for the mark.
const TEXT_BYTES: usize = RECORD_BYTES - CUT_MARK_BYTES;
const CUT_MARK: &str = "\n[cut by Logvane: the rest is in the next record]";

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
    /// The length of its header, if that was typeset.
    typeset: Option<usize>,
    /// Its first line fits `--line-start`.
    is_started_by_hand: bool,
    within: Within,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Whole,
    Open,
    Cut,
}

struct Line<'a> {
    /// Without the newline.
    raw: &'a str,
    /// `None` where the text ends before the line does.
    next: Option<usize>,
    /// It is only as much of the line as one record can hold.
    is_cut: bool,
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
            if let Some(full) = pending.take_if(|_| line.is_cut) {
                self.emit(text, &full, Ending::Cut, &mut emit);
            }
            let Some(next) = line.next else { break };
            here = Consumed { bytes: next, lines: here.lines + 1 };
        }
        let Some(last) = pending else { return here };
        if at_end {
            self.emit(text, &last, Ending::Open, &mut emit);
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
        let is_too_long = |record: &Pending| end - record.start.bytes > TEXT_BYTES;
        let mut line = clean::trim_line(raw);
        if clean::has_codes(line) {
            self.scratch.line.clear();
            clean::push_line(raw, &mut self.scratch.line);
            line = &self.scratch.line;
        }
        if clean::is_blank(line) {
            if let Some(full) = pending.take_if(|record| is_too_long(record)) {
                self.emit(text, &full, Ending::Whole, emit);
            }
            return;
        }
        self.layouts.read(line, line.len(), self.envelopes, &mut self.next_header);
        let typeset = self.layouts.read_typeset(line, &mut self.next_header);
        let is_clean = line.len() == raw.len();
        let is_started_by_hand = self.line_start.as_ref().is_some_and(|rule| rule.is_match(line));
        let mut ending = Ending::Whole;
        if let Some(record) = pending.as_mut().filter(|_| !is_started_by_hand)
            && let Some(within) = self.continued(record, &text[record.start.bytes..record.end], line)
        {
            if !is_too_long(record) {
                // Blank lines in between were not looked at, and may need cleaning.
                record.is_clean &= is_clean && start.bytes == record.end + 1;
                (record.end, record.within) = (end, within);
                return;
            }
            ending = Ending::Cut;
        }
        let is_plain = matches!(self.next_header.kind, Kind::Plain);
        let within = if is_plain { Within::first_line(line) } else { Within::Text };
        let next = Pending { start, end, is_clean, typeset, is_started_by_hand, within };
        if let Some(finished) = pending.replace(next) {
            self.emit(text, &finished, ending, emit);
        }
        mem::swap(&mut self.header, &mut self.next_header);
    }

    /// `None` if `line`, whose header is the next one, starts a record.
    #[inline]
    fn continued(&self, record: &Pending, so_far: &str, line: &str) -> Option<Within> {
        let continues = match (&self.header.kind, &self.next_header.kind) {
            (Kind::Json(_) | Kind::Jar(_) | Kind::Envelope(_), _) => false,
            _ if record.is_started_by_hand => true,
            (Kind::Pattern(_), Kind::Plain | Kind::Marked(_)) => true,
            // A message can quote one.
            (Kind::Pattern(_) | Kind::Dated(..) | Kind::Marked(_), Kind::Envelope(_)) => true,
            (Kind::Dated(..), Kind::Marked(_)) => !(so_far.starts_with('[') && line.starts_with('[')),
            (Kind::Dated(..) | Kind::Marked(_), Kind::Plain) => !starts_go_crash(line),
            (Kind::Plain, Kind::Plain) => return record.within.next_line(line, so_far),
            _ => false,
        };
        continues.then_some(record.within)
    }

    fn emit(&mut self, text: &str, record: &Pending, ending: Ending, emit: &mut impl FnMut(Span, Event<'_>)) {
        let mut text = &text[record.start.bytes..record.end];
        if !record.is_clean {
            text = clean::record(text, &mut self.scratch.record);
        }
        if let Some(header_length) = record.typeset {
            self.scratch.untypeset = typeset::undo(text, header_length);
            text = &self.scratch.untypeset;
        }
        if ending == Ending::Cut {
            self.scratch.cut = [text, CUT_MARK].concat();
            text = &self.scratch.cut;
        }
        let span = Span { start: record.start.bytes, line: record.start.lines, open: ending == Ending::Open };
        emit(span, self.header.event(&self.layouts, text, &mut self.scratch.message));
    }
}

/// The line at `start`, or as much of it as one record can hold.
#[inline]
fn line_at(text: &str, start: usize) -> Line<'_> {
    let rest = &text[start..];
    match memchr(b'\n', &rest.as_bytes()[..rest.len().min(TEXT_BYTES + 1)]) {
        Some(length) => Line { raw: &rest[..length], next: Some(start + length + 1), is_cut: false },
        None if rest.len() > TEXT_BYTES => {
            let length = rest.floor_char_boundary(TEXT_BYTES);
            Line { raw: &rest[..length], next: Some(start + length), is_cut: true }
        }
        None => Line { raw: rest, next: None, is_cut: false },
    }
}
