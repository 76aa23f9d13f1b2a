//! Runs a pattern's steps over one line, and goes back where a field's end was ambiguous.

use std::ops::Range;

use logvane_model::Level;
use memchr::{memchr, memchr2, memchr3};

use super::{
    Field, Pattern, Role, Step,
    field::{Shape, is_balanced},
};
use crate::{
    attribution::{ID_LENGTH, is_id},
    stack,
    time::{Moment, Stamp, Zone, leading_digits},
};

/// Work allowed for each byte of a line. Going back is paid from it, which keeps matching linear.
const FUEL_PER_BYTE: usize = 64;
const BASE_FUEL: usize = 4096;

/// What a pattern found, as places in the line. It is reused from line to line.
#[derive(Default)]
pub(crate) struct Match {
    pub time: Option<Moment>,
    /// Where the time is written.
    pub time_text: Range<usize>,
    pub level: Option<Level>,
    /// `None` where the message starts on the next line.
    pub message: Option<Range<usize>>,
    pub line_length: usize,
    /// Each field's step and text.
    pub(super) captures: Vec<(usize, Range<usize>)>,
}

impl Pattern {
    /// Whether `line` starts a record. If so, `found` says what is in it.
    pub fn read(&self, line: &str, default_zone: &Zone, found: &mut Match) -> bool {
        if !self.is_selective && (stack::is_trace_line(line) || stack::is_trace_head(line)) {
            return false;
        }
        found.captures.clear();
        (found.level, found.message, found.time_text) = (None, None, 0..0);
        let mut matcher = Matcher {
            steps: &self.steps,
            line,
            found,
            stamp: Stamp::default(),
            fuel: BASE_FUEL + FUEL_PER_BYTE * line.len(),
            may_lack_trailer: self.is_selective,
        };
        if matcher.run(0, 0, 0).is_none() {
            return false;
        }
        found.time = matcher.stamp.time(self.zone.as_ref().unwrap_or(default_zone));
        found.line_length = line.len();
        true
    }
}

struct Matcher<'a> {
    steps: &'a [Step],
    line: &'a str,
    found: &'a mut Match,
    stamp: Stamp,
    fuel: usize,
    /// What follows a message of several lines is not on the first.
    may_lack_trailer: bool,
}

impl Matcher<'_> {
    /// Matches the steps from `step` on against the line from `at` on. The last value began at `value_start`.
    fn run(&mut self, mut step: usize, mut at: usize, mut value_start: usize) -> Option<()> {
        let (steps, line) = (self.steps, self.line.as_bytes());
        self.spend(steps.len())?;
        while let Some(current) = steps.get(step) {
            let rest = &line[at..];
            step += 1;
            at += match current {
                Step::Literal(text) => {
                    let is_there = rest.len() >= text.len() && text.iter().zip(rest).all(|(a, b)| a == b);
                    is_there.then_some(text.len())?
                }
                Step::Spaces(expected) => {
                    let (exact, all) = self.spaces(*expected, step, at)?;
                    // Extra spaces may stand around a field that is empty.
                    let is_before_field = matches!(steps.get(step), Some(Step::Field(_) | Step::Indent(_)));
                    if all > exact && is_before_field && self.attempt(step, at + exact, at) {
                        return Some(());
                    }
                    all
                }
                Step::Indent(width) => leading_spaces(rest, *width),
                Step::Fill(width) => {
                    let value = self.line.get(value_start..at).unwrap_or_default();
                    let used = if value.is_ascii() { value.len() } else { value.encode_utf16().count() };
                    leading_spaces(rest, width.saturating_sub(used))
                }
                Step::Date(format) => {
                    let length = format.read(rest, &mut self.stamp)?;
                    (value_start, self.found.time_text) = (at, at..at + length);
                    length
                }
                Step::Level(names) => {
                    let (length, level) = read_level(names, rest)?;
                    (value_start, self.found.level) = (at, Some(level));
                    length
                }
                Step::Field(field) => {
                    let Some(length) = evident_length(field, rest) else {
                        return self.open_field(field, step, at);
                    };
                    self.spend(length)?;
                    field.accepts(&rest[..length]).then_some(())?;
                    self.found.captures.push((step - 1, at..at + length));
                    value_start = at;
                    length
                }
                Step::Optional(length) => {
                    if self.attempt(step, at, value_start) {
                        return Some(());
                    }
                    step += length;
                    0
                }
                Step::Message => return self.message(step, at),
                Step::Newline | Step::Exception => 0,
            };
        }
        line[at..].trim_ascii_end().is_empty().then_some(())
    }

    /// Like `run`, but a failure leaves nothing behind.
    fn attempt(&mut self, step: usize, at: usize, value_start: usize) -> bool {
        let (captures, level) = (self.found.captures.len(), self.found.level);
        let matched = self.run(step, at, value_start).is_some();
        if !matched {
            self.found.captures.truncate(captures);
            self.found.level = level;
        }
        matched
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(work);
        (self.fuel > 0).then_some(())
    }

    /// How many of the expected spaces are there, and how many may be passed.
    #[inline]
    fn spaces(&mut self, expected: usize, next: usize, at: usize) -> Option<(usize, usize)> {
        let line = self.line.as_bytes();
        let exact = leading_spaces(&line[at..], expected);
        if exact == 0 {
            // Padding may have taken the space, and editors trim it from the end of a line.
            return (at == line.len() || line[..at].ends_with(b" ")).then_some((0, 0));
        }
        if matches!(self.steps.get(next), Some(Step::Message)) {
            return Some((exact, exact));
        }
        let extra = leading_spaces(&line[at + exact..], usize::MAX);
        self.spend(extra)?;
        Some((exact, exact + extra))
    }

    /// Tries each possible end of a field, nearest first.
    fn open_field(&mut self, field: &Field, next: usize, start: usize) -> Option<()> {
        let rest = &self.line.as_bytes()[start..];
        let room = if field.shape == Shape::Text { rest } else { &rest[..word_length(rest)] };
        self.spend(room.len() / 16)?;
        let passes: &[_] = if field.prefers_balance { &[Some(true), Some(false)] } else { &[None] };
        for wanted_balance in passes {
            let mut from = 0;
            while from <= room.len() {
                let value = &room[..from + next_stop(field, &room[from..])];
                let end = start + value.len();
                from = value.len() + 1;
                let scans_value = field.prefers_balance || field.role != Role::Thread;
                self.spend(if scans_value { 1 + value.len() / 4 } else { 1 })?;
                let fits = self.line.is_char_boundary(end)
                    && field.accepts(value)
                    && wanted_balance.is_none_or(|wanted| is_balanced(value) == wanted);
                if fits {
                    self.found.captures.push((next - 1, start..end));
                    if self.attempt(next, end, start) {
                        return Some(());
                    }
                    self.found.captures.pop();
                }
            }
        }
        None
    }

    /// The message takes all that the steps after it can spare.
    fn message(&mut self, next: usize, start: usize) -> Option<()> {
        let line = self.line;
        let end = match self.steps.get(next) {
            None => line.len(),
            // With nothing between them, the field cannot be told from the message.
            Some(Step::Field(_)) => line.len(),
            Some(following) => {
                let owns_spaces = matches!(following, Step::Spaces(_));
                let can_end = |end: &usize| {
                    line.is_char_boundary(*end)
                        && !(owns_spaces && *end > start && line[..*end].ends_with(' '))
                };
                let mut ends = (start..line.len()).rev().chain([line.len()]).filter(can_end);
                ends.find(|end| self.attempt(next, *end, *end))
                    .or(self.may_lack_trailer.then_some(line.len()))?
            }
        };
        self.found.message = Some(start..end);
        self.line.is_char_boundary(start).then_some(())
    }
}

#[inline]
fn leading_spaces(text: &[u8], most: usize) -> usize {
    text.iter().take(most).take_while(|byte| **byte == b' ').count()
}

#[inline]
fn word_length(text: &[u8]) -> usize {
    memchr2(b' ', b'\t', text).unwrap_or(text.len())
}

#[inline]
fn read_level(names: &[(String, Level)], text: &[u8]) -> Option<(usize, Level)> {
    let is_there = |name: &[u8]| text.get(..name.len()).is_some_and(|head| head.eq_ignore_ascii_case(name));
    names.iter().find(|(name, _)| is_there(name.as_bytes())).map(|(name, level)| (name.len(), *level))
}

/// The length of a field that has only one possible end.
#[inline]
fn evident_length(field: &Field, text: &[u8]) -> Option<usize> {
    match (field.shape, text) {
        (Shape::Number, [b'?', ..]) => Some(1),
        (Shape::Number, [b'-', b'0'..=b'9', ..]) => Some(1 + leading_digits(&text[1..])),
        (Shape::Number, _) => Some(leading_digits(text)),
        (Shape::JobId, _) => Some(if text.get(..ID_LENGTH).is_some_and(is_id) { ID_LENGTH } else { 0 }),
        (Shape::Text, _) => None,
        _ => field.stops.as_ref().is_some_and(Vec::is_empty).then(|| word_length(text)),
    }
}

/// The first place in `text` at which the field can end.
#[inline]
fn next_stop(field: &Field, text: &[u8]) -> usize {
    let stop = match field.stops.as_deref() {
        Some([]) => None,
        Some([a]) => memchr(*a, text),
        Some([a, b]) => memchr2(*a, *b, text),
        Some([a, b, c]) => memchr3(*a, *b, *c, text),
        _ => Some(0),
    };
    stop.unwrap_or(text.len())
}
