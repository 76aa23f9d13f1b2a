//! The parser, and reading one whole record.

use logvane_model::limits::RECORD_BYTES;
use memchr::memchr;
use regex::Regex;

use crate::{
    Event, Settings, SettingsError, clean,
    envelope::Envelopes,
    layouts::{Header, Layouts},
    oversize, typeset,
};

/// Room for the mark that ends a cut record.
pub(crate) const CUT_MARK_BYTES: usize = 64;

/// Reads text as events. It keeps only buffers between calls, so no result depends on an earlier one.
pub struct Parser {
    pub(crate) layouts: Layouts,
    pub(crate) line_start: Option<Regex>,
    /// Which JSON objects are taken for a shipper's wrapping. The reader of a source knows.
    pub envelopes: Envelopes,
    /// The header of the record in hand.
    pub(crate) header: Header,
    /// The header of the line after it, while splitting.
    pub(crate) next_header: Header,
    pub(crate) scratch: Scratch,
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub line: String,
    pub record: String,
    pub message: String,
    pub cut: String,
    pub untypeset: String,
}

impl Parser {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        Ok(Self {
            layouts: Layouts::new(settings)?,
            line_start: settings.line_start()?,
            envelopes: Envelopes::Dated,
            header: Header::default(),
            next_header: Header::default(),
            scratch: Scratch::default(),
        })
    }

    /// Reads one whole record, such as a Kafka message. Text that fits no layout becomes the message.
    pub fn parse<'a>(&'a mut self, text: &'a str) -> Event<'a> {
        let mut text = clean::record(text, &mut self.scratch.record);
        if text.len() > RECORD_BYTES {
            self.scratch.cut =
                oversize::shortened_json(text).unwrap_or_else(|| cut_to(text, RECORD_BYTES, '\n'));
            text = &self.scratch.cut;
        }
        let line_length = memchr(b'\n', text.as_bytes()).unwrap_or(text.len());
        self.layouts.read(text, line_length, self.envelopes, &mut self.header);
        if let Some(header_length) = self.layouts.read_typeset(&text[..line_length], &mut self.header) {
            self.scratch.untypeset = typeset::undo(text, header_length);
            text = &self.scratch.untypeset;
        }
        self.header.event(&self.layouts, text, &mut self.scratch.message)
    }
}

/// The start of a `text` that is longer than `most` bytes, then `gap` and a mark that says so.
pub fn cut_to(text: &str, most: usize, gap: char) -> String {
    let (kept, lost) = text.split_at(text.floor_char_boundary(most - CUT_MARK_BYTES));
    format!("{kept}{gap}[cut by Logvane: {} more bytes]", lost.len())
}
