//! Reads a file to its end, once.

use std::{path::Path, sync::Arc};

use logvane_model::{FileOutcome, SourceId};
use logvane_parse::Parser;
use logvane_store::{Destination, FileCheckpoint, FileLabels};

use super::{
    FileError, LogFile, ReadOptions,
    bytes::Start,
    identity::{self, Likeness, NewFile, TELLING_BYTES, length_of},
    name::is_rotated,
    outlet::{Batches, Outlet},
    reader::{Reach, Reader, Tools},
};

/// Below this share of records in a known layout, the user is told.
const FITTING_SHARE: f64 = 0.5;
const UNFINISHED: &str = "its last line is unfinished, and is left for the next run";

pub struct Import<'a> {
    pub destination: &'a dyn Destination,
    pub options: &'a ReadOptions,
    /// Told how many of the file's bytes have been read.
    pub on_progress: &'a dyn Fn(u64),
}

impl Import<'_> {
    pub fn read(&self, log: &LogFile) -> Result<FileOutcome, FileError> {
        let file = Arc::new(log.file.try_clone()?);
        let start = Start::of(&file)?;
        let mut outcome = FileOutcome { process: log.process.clone(), ..FileOutcome::default() };
        if start.bytes.is_empty() {
            return Ok(outcome);
        }
        let mut candidates = Vec::new();
        for fingerprint in identity::fingerprints(&start) {
            candidates.extend(self.destination.checkpoints(fingerprint)?);
        }
        candidates.retain(|candidate| log.kind.has(candidate.source));
        let known = recognise(&file, log, &candidates);
        let settings = match known {
            Some((Likeness::OlderCopy, known)) => return Ok(outcome_of(known)),
            Some((_, known)) => self.options.over(&known.settings)?,
            None => {
                let timezone = self.options.timezone.clone().or(log.zone.clone());
                ReadOptions { timezone, ..self.options.clone() }.settings()?
            }
        };

        let mut parser = Parser::new(&settings)?;
        let mut outlet = Batches::new(self.destination);
        let checkpoint = match known.filter(|(_, known)| known.settings == settings) {
            Some((Likeness::Same, known)) if known.is_whole => return Ok(outcome_of(known)),
            Some((_, known)) => known.clone(),
            None => {
                let labels = FileLabels {
                    name: log.name.clone(),
                    process: log.process.clone(),
                    ..FileLabels::default()
                };
                let (path, kind) = (Path::new(&log.name), log.kind);
                let taken: Vec<SourceId> = candidates.iter().map(|candidate| candidate.source).collect();
                let new = NewFile { file: &file, start: &start, path, labels, kind, settings };
                let Some(checkpoint) = new.claim(&mut parser, &taken)? else {
                    outcome.warnings.push(UNFINISHED.into());
                    return Ok(outcome);
                };
                // The file holds all that its sources do, so replacing them loses nothing.
                if let Some((_, old)) = known {
                    let used = old
                        .bookmarks
                        .iter()
                        .filter(|mark| mark.source == old.source || !mark.progress.is_empty());
                    used.rev().try_for_each(|bookmark| self.destination.forget(bookmark.source))?;
                    outcome
                        .warnings
                        .push("it was read before with other options; those records were replaced".into());
                }
                // Stored before any block, so that a second try after a crash finds the same source.
                outlet.commit(vec![checkpoint.clone()])?;
                checkpoint
            }
        };

        let mut outcome = FileOutcome { warnings: outcome.warnings, ..outcome_of(&checkpoint) };
        let encoding = checkpoint.settings.encoding().name();
        let mut reader = Reader::new(&file, checkpoint);
        self.read_to_end(log, &mut reader, &mut Tools { parser: &mut parser, outlet: &mut outlet })?;
        outcome.records = outlet.layouts.values().sum();
        outcome.unparsed = outlet.layouts.get(&None).copied().unwrap_or(0);
        outcome.layouts =
            outlet.layouts.iter().filter_map(|(name, count)| Some(((*name)?.into(), *count))).collect();
        outcome.warnings.extend(warnings(&reader, &outcome, encoding));
        Ok(outcome)
    }

    fn read_to_end(
        &self,
        log: &LogFile,
        reader: &mut Reader,
        tools: &mut Tools<'_>,
    ) -> Result<(), FileError> {
        let mut chunk = Vec::new();
        loop {
            reader.read(&mut chunk, tools)?;
            (self.on_progress)(reader.content.file_position());
            if chunk.is_empty() {
                break;
            }
        }
        let is_over = is_rotated(Path::new(&log.name)) && reader.content.failure.is_none();
        let reach = if reader.is_container() && !is_over { Reach::WholeLines } else { Reach::Everything };
        if reach == Reach::Everything {
            reader.end(tools)?;
        }
        reader.settle(|_| Some(reach), tools)?;
        reader.send_settled(tools)?;
        Ok(tools.outlet.commit(vec![reader.checkpoint()])?)
    }
}

fn recognise<'a>(
    file: &Arc<std::fs::File>,
    log: &LogFile,
    candidates: &'a [FileCheckpoint],
) -> Option<(Likeness, &'a FileCheckpoint)> {
    // A collector is still adding to its source, so a shared banner must not be enough to join it.
    let is_sure = |known: &&FileCheckpoint| {
        known.labels.host.is_empty()
            || length_of(known) >= TELLING_BYTES
            || known.labels.name == log.name
            || is_rotated(Path::new(&log.name))
    };
    let candidates: Vec<_> = candidates.iter().filter(is_sure).collect();
    let likenesses = identity::compare(file, &candidates).into_iter().zip(candidates);
    let alike = likenesses
        .filter_map(|(likeness, known)| Some((likeness.filter(|it| *it > Likeness::Shorter)?, known)));
    alike.max_by_key(|(likeness, known)| (*likeness, length_of(known)))
}

fn outcome_of(checkpoint: &FileCheckpoint) -> FileOutcome {
    FileOutcome {
        source: Some(checkpoint.source),
        process: checkpoint.labels.process.clone(),
        ..FileOutcome::default()
    }
}

fn warnings(reader: &Reader, outcome: &FileOutcome, encoding: &str) -> Vec<String> {
    let bad_bytes = reader.had_bad_bytes.then(|| {
        format!(
            "some bytes are not {encoding} and became \u{fffd}; if it has another encoding, \
             import it again with --encoding, such as --encoding gbk"
        )
    });
    let failure =
        reader.content.failure.as_ref().map(|error| format!("only its first part could be read: {error}"));
    let damaged = reader
        .has_damaged_lines()
        .then(|| "some lines are neither Docker's nor CRI's, and were kept as they are".into());
    let unfinished = (reader.is_container() && !reader.is_whole()).then(|| UNFINISHED.into());
    let unparsed = (outcome.unparsed as f64 > outcome.records as f64 * (1.0 - FITTING_SHARE)).then(|| {
        format!(
            "{} of {} records fit no layout and were kept as plain lines; \
             if log4j or logback wrote it, import it again with --layout PATTERN",
            outcome.unparsed, outcome.records
        )
    });
    [bad_bytes, failure, damaged, unfinished, unparsed].into_iter().flatten().collect()
}
