//! Log files into the store. A file is known by its content, so reading it again adds only what is
//! new, also after it was renamed or gzipped.

mod bytes;
mod identity;
mod name;
mod records;

use std::io;

use logvane_model::{FileOutcome, Time};
use logvane_parse::{Parser, Settings, SettingsError};
use logvane_store::{Destination, FileCheckpoint, Source, SourceKind, StoreError, Writer};

pub use name::process_of;

use self::{
    bytes::{Content, Start},
    identity::Known,
    records::Reading,
};

/// Below this share of records in a known layout, the user is told.
const FITTING_SHARE: f64 = 0.5;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not UTF-8 text; if it is UTF-16 with no byte-order mark, pass --encoding utf-16le")]
    NotText,
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The options that the user gave. Those left out keep the value that a file was first read with.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub layout: Option<String>,
    pub timezone: Option<String>,
    pub encoding: Option<String>,
}

impl ReadOptions {
    pub fn settings(&self) -> Result<Settings, SettingsError> {
        Settings::new(self.layout.clone(), self.timezone.as_deref(), self.encoding.as_deref())
    }

    fn over(&self, pinned: &Settings) -> Result<Settings, SettingsError> {
        let encoding = self.encoding.as_deref().or(pinned.encoding.as_deref());
        let timezone = self.timezone.as_deref().unwrap_or(&pinned.timezone);
        Settings::new(self.layout.clone().or(pinned.layout.clone()), Some(timezone), encoding)
    }
}

pub struct LogFile {
    /// Plain or gzipped. It is read more than once, so a pipe must be copied to a file first.
    pub file: std::fs::File,
    /// Where it came from, for people.
    pub name: String,
    pub process: String,
    pub kind: SourceKind,
    /// The zone of the machine that wrote it, where known. `--timezone` wins over it.
    pub zone: Option<String>,
}

pub struct Import<'a> {
    pub destination: &'a dyn Destination,
    pub options: &'a ReadOptions,
    /// Told how many of the file's bytes have been read.
    pub on_progress: &'a dyn Fn(u64),
}

impl Import<'_> {
    pub fn read(&self, log: &LogFile) -> Result<FileOutcome, FileError> {
        let start = Start::of(&log.file)?;
        let nothing_new = |checkpoint: &FileCheckpoint| FileOutcome {
            source: Some(checkpoint.source),
            process: checkpoint.process.clone(),
            ..FileOutcome::default()
        };
        if start.bytes.is_empty() {
            return Ok(FileOutcome { process: log.process.clone(), ..FileOutcome::default() });
        }
        let (known, taken_ids) = identity::recognise(self.destination, log, &start)?;
        let settings = match &known {
            Known::Same(checkpoint) | Known::Grown(checkpoint) => self.options.over(&checkpoint.settings)?,
            Known::OlderCopy(checkpoint) => return Ok(nothing_new(checkpoint)),
            Known::Not => {
                let timezone = self.options.timezone.clone().or(log.zone.clone());
                ReadOptions { timezone, ..self.options.clone() }.settings()?
            }
        };
        if settings.encoding.is_none() && start.is_binary() {
            return Err(FileError::NotText);
        }

        let mut parser = Parser::new(&settings)?;
        let mut writer = Writer::new(self.destination);
        let mut warnings = Vec::new();
        let checkpoint = match known {
            Known::Same(checkpoint) if checkpoint.settings == settings => {
                return Ok(nothing_new(&checkpoint));
            }
            Known::Grown(checkpoint) if checkpoint.settings == settings => checkpoint,
            _ => {
                // The file holds all that its source does, so replacing the source loses nothing.
                if let Known::Same(old) | Known::Grown(old) = known {
                    self.destination.forget(old.source)?;
                    warnings
                        .push("it was read before with other options; those records were replaced".into());
                }
                let first_time = records::first_time(&mut parser, &settings, &start).unwrap_or(modified(log));
                let checkpoint = identity::claim(log, &start, &taken_ids, settings, first_time);
                writer.introduce(Source {
                    id: checkpoint.source,
                    name: log.name.clone(),
                    first_seen: Time::now(),
                });
                // Stored before any block, so that a second try after a crash finds the same source.
                writer.commit(Some(checkpoint.clone()))?;
                checkpoint
            }
        };

        let mut outcome =
            Reading::new(checkpoint, writer).run(&mut parser, Content::open(&log.file)?, self.on_progress)?;
        if outcome.unparsed as f64 > outcome.records as f64 * (1.0 - FITTING_SHARE) {
            warnings.push(format!(
                "{} of {} records fit no layout and were kept as plain lines; \
                 if log4j or logback wrote it, import it again with --layout PATTERN",
                outcome.unparsed, outcome.records
            ));
        }
        outcome.warnings.extend(warnings);
        Ok(outcome)
    }
}

fn modified(log: &LogFile) -> Time {
    let age =
        log.file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
    Time::now().plus_millis(-age.map_or(0, |age| age.as_millis() as i64))
}
