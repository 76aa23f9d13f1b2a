//! Reads a file's records from its checkpoint to its end, and moves the checkpoint.

use std::collections::BTreeMap;

use logvane_model::{FileOutcome, Time};
use logvane_parse::{Event, Parser, Settings, Span};
use logvane_store::{FileCheckpoint, OpenRecord, Result, Writer};

use super::bytes::{CHUNK_BYTES, Content, Start};

/// Earlier lengths of a file that are remembered, to recognise an older copy of it.
const REMEMBERED_READINGS: usize = 16;

/// The first time that the file names, which the lines before it take.
pub fn first_time(parser: &mut Parser, settings: &Settings, start: &Start) -> Option<Time> {
    let mut first = None;
    parser.split(&settings.encoding().decode(&start.bytes).0, true, |_, event| first = first.or(event.time));
    first
}

pub struct Reading<'a> {
    checkpoint: FileCheckpoint,
    writer: Writer<'a>,
    /// Where the text in hand starts, in bytes of decoded text and in lines.
    offset: u64,
    line: u64,
    /// The time of the last record, for a next one that has none.
    time: Time,
    /// Records before this position were counted by an earlier reading.
    new_from: u64,
    layouts: BTreeMap<Option<&'static str>, u64>,
}

impl<'a> Reading<'a> {
    pub fn new(mut checkpoint: FileCheckpoint, mut writer: Writer<'a>) -> Self {
        let (offset, line, time, new_from) = match checkpoint.open.take() {
            Some(open) => {
                writer.withdraw(checkpoint.source, &open);
                (open.offset, open.position, open.time_before, open.position + 1)
            }
            None => {
                checkpoint.hashes.clear();
                (0, 0, checkpoint.first_time, 0)
            }
        };
        writer.begin(checkpoint.source, line);
        Self { checkpoint, writer, offset, line, time, new_from, layouts: BTreeMap::new() }
    }

    pub fn run(
        mut self,
        parser: &mut Parser,
        mut content: Content<'_>,
        on_progress: &dyn Fn(u64),
    ) -> Result<FileOutcome> {
        let mut decoder = self.checkpoint.settings.encoding().new_decoder();
        let (mut chunk, mut text) = (Vec::new(), String::new());
        let (mut to_skip, mut had_bad_bytes, mut at_end) = (self.offset as usize, false, false);
        while !at_end {
            content.read(&mut chunk, CHUNK_BYTES);
            at_end = chunk.is_empty();
            text.reserve(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
            // A character that the file's end cuts is no sign of another encoding.
            had_bad_bytes |= decoder.decode_to_string(&chunk, &mut text, at_end).2 && !at_end;
            to_skip -= text.drain(..text.floor_char_boundary(to_skip)).as_str().len();

            // Twice the length leaves a revision free for withdrawing this one.
            let revision = content.so_far().0 * 2;
            let mut stored = Ok(());
            let consumed = parser.split(&text, at_end, |span, event| {
                if stored.is_ok() {
                    stored = self.append(span, event, revision);
                }
            });
            stored?;
            text.drain(..consumed.bytes);
            self.offset += consumed.bytes as u64;
            self.line += consumed.lines;
            on_progress(content.file_position());
        }

        let hashes = &mut self.checkpoint.hashes;
        hashes.push(content.so_far());
        hashes.drain(..hashes.len().saturating_sub(REMEMBERED_READINGS));
        self.writer.commit(Some(self.checkpoint.clone()))?;

        let mut warnings = Vec::new();
        if had_bad_bytes {
            warnings.push(format!(
                "some bytes are not {} and became \u{fffd}; if it has another encoding, \
                 import it again with --encoding, such as --encoding gbk",
                decoder.encoding().name()
            ));
        }
        warnings.extend(content.failure.map(|error| format!("only its first part could be read: {error}")));
        Ok(FileOutcome {
            source: Some(self.checkpoint.source),
            process: self.checkpoint.process,
            records: self.layouts.values().sum(),
            unparsed: self.layouts.get(&None).copied().unwrap_or(0),
            layouts: self
                .layouts
                .iter()
                .filter_map(|(name, count)| Some(((*name)?.into(), *count)))
                .collect(),
            warnings,
        })
    }

    fn append(&mut self, span: Span, event: Event<'_>, revision: u64) -> Result<()> {
        let event = event.in_process(&self.checkpoint.process);
        let (source, position) = (self.checkpoint.source, self.line + span.line);
        let time_before = self.time;
        self.time = event.time.unwrap_or(time_before);
        if position >= self.new_from {
            *self.layouts.entry(event.layout).or_default() += 1;
        }
        if !span.open {
            return self.writer.append(source, position, self.time, &event);
        }
        self.writer.append_revision(source, position, revision, self.time, &event)?;
        let (offset, stream) = (self.offset + span.start as u64, event.stream().into_owned());
        self.checkpoint.open =
            Some(OpenRecord { offset, position, revision, stream, time: self.time, time_before });
        Ok(())
    }
}
