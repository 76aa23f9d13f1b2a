//! The parser, and reading one whole record.

use logvane_model::limits::RECORD_BYTES;
use memchr::memchr;

use crate::{
    Event, Settings, SettingsError, clean,
    layouts::{Header, Layouts},
};

/// Room for the mark that ends a cut record.
const CUT_MARK_BYTES: usize = 64;

/// Reads text as events. It keeps only buffers between calls, so no result depends on an earlier one.
pub struct Parser {
    pub(crate) layouts: Layouts,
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
    cut: String,
}

impl Parser {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        Ok(Self {
            layouts: Layouts::new(settings)?,
            header: Header::default(),
            next_header: Header::default(),
            scratch: Scratch::default(),
        })
    }

    /// Reads one whole record, such as a Kafka message. Text that fits no layout becomes the message.
    pub fn parse<'a>(&'a mut self, text: &'a str) -> Event<'a> {
        let mut text = clean::record(text, &mut self.scratch.record);
        if text.len() > RECORD_BYTES {
            let (kept, lost) = text.split_at(text.floor_char_boundary(RECORD_BYTES - CUT_MARK_BYTES));
            self.scratch.cut = format!("{kept}\n[cut by Logvane: {} more bytes]", lost.len());
            text = &self.scratch.cut;
        }
        let line_length = memchr(b'\n', text.as_bytes()).unwrap_or(text.len());
        self.layouts.read(text, line_length, &mut self.header);
        self.header.event(&self.layouts, text, &mut self.scratch.message)
    }
}
