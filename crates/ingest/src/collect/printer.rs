//! Records as JSON lines, in the form of `logvane_model::Record`, written without building one.

use std::io::{self, Write};

use logvane_model::{Owner, Place, RecordId, SourceId, Time};
use logvane_parse::{Event, Secrets, secrets::mask_field};
use logvane_store::{FileCheckpoint, Result, StoreError};

use super::{Outlet, Placed};

const BUFFER_BYTES: usize = 128 << 10;

pub struct Printer<W> {
    out: W,
    secrets: Secrets,
    buffer: Vec<u8>,
    /// The last source and second, as text. Neighbouring records share them.
    source: (SourceId, String),
    second: (i64, String),
    /// What `out` failed with.
    pub failure: Option<io::Error>,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, secrets: Secrets) -> Self {
        let source = (SourceId::default(), SourceId::default().to_string());
        Self { out, secrets, buffer: Vec::new(), source, second: (-1, String::new()), failure: None }
    }

    fn print(&mut self, RecordId { time, source, position }: RecordId, event: &Event<'_>) {
        if self.source.0 != source {
            self.source = (source, source.to_string());
        }
        let (second, milli) = (time.millis() / 1000, time.millis() % 1000);
        if self.second.0 != second {
            let text = Time::from_millis(second * 1000).to_string();
            self.second = (second, text.split(['.', 'Z']).next().unwrap_or_default().into());
        }
        let (out, mut digits) = (&mut self.buffer, itoa::Buffer::new());
        push(out, [r#"{"id":""#, digits.format(time.millis()), "-", &self.source.1, "-"]);
        push(out, [digits.format(position), r#"","time":""#, &self.second.1, "."]);
        push(out, [&digits.format(1000 + milli)[1..], "Z\""]);

        let (Event { site, origin, .. }, masks) = (event, self.secrets == Secrets::Mask);
        let (instance, node, chain) = match (event.owner, event.place) {
            (Some(Owner::Run(run)), Place::Node(node)) => (run, node, ""),
            (_, Place::Task(chain)) => ("", "", chain),
            _ => ("", "", ""),
        };
        text(out, "level", site.level.map_or("", |level| level.name()));
        text(out, "instance", instance);
        text(out, "job", origin.job);
        text(out, "chain", &self.secrets.treat(chain));
        text(out, "node", node);
        number(out, "subtask", origin.subtask);
        number(out, "attempt", origin.attempt);
        text(out, "process", origin.process);
        text(out, "host", origin.host);
        text(out, "container", origin.container);
        text(out, "stream", origin.stdio.map_or("", |stdio| stdio.name()));
        text(out, "thread", &self.secrets.treat(origin.thread));
        text(out, "logger", site.logger);
        number(out, "line", site.line);
        for (index, (key, value)) in origin.mdc.iter().enumerate() {
            push(out, [if index == 0 { r#","mdc":{"# } else { "," }]);
            quote(out, key);
            out.push(b':');
            quote(out, &if masks { mask_field(key, value) } else { (*value).into() });
        }
        push(out, [if origin.mdc.is_empty() { "" } else { "}" }, r#","message":"#]);
        quote(out, &self.secrets.treat(event.message));
        push(out, ["}\n"]);
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.out.write_all(&self.buffer).and_then(|()| self.out.flush());
        self.buffer.clear();
        written
            .map_err(|error| StoreError::Unavailable(format!("cannot print: {}", self.failure.insert(error))))
    }
}

impl<W: Write> Outlet for Printer<W> {
    fn append(&mut self, record: Placed<'_>) -> Result<()> {
        if record.earlier_length != Some(record.event.message.len()) {
            self.print(record.id, &record.event);
        }
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn commit(&mut self, _checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        self.flush()
    }

    fn replaces(&self) -> bool {
        false
    }
}

#[inline(always)]
fn push<const N: usize>(out: &mut Vec<u8>, parts: [&str; N]) {
    for part in parts {
        out.extend_from_slice(part.as_bytes());
    }
}

#[inline(always)]
fn text(out: &mut Vec<u8>, key: &str, value: &str) {
    if !value.is_empty() {
        push(out, [",\"", key, "\":"]);
        quote(out, value);
    }
}

#[inline(always)]
fn number(out: &mut Vec<u8>, key: &str, value: Option<u32>) {
    if let Some(value) = value {
        push(out, [",\"", key, "\":", itoa::Buffer::new().format(value)]);
    }
}

#[inline]
fn quote(out: &mut Vec<u8>, value: &str) {
    // With no early exit the compiler checks many bytes at once.
    let needs_escapes =
        value.bytes().fold(false, |needs, byte| needs | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
    if needs_escapes {
        serde_json::to_writer(out, value).expect("a vector takes any text");
    } else {
        push(out, ["\"", value, "\""]);
    }
}
