//! Reads a file to its end, once.

use std::{fs::File, path::Path, sync::Arc};

use logvane_model::{FileOutcome, SourceId, Time};
use logvane_parse::Parser;
use logvane_store::{Contents, Destination, FileCheckpoint, FileLabels, Framing, SourceKind};

use super::{
    FileError, LogFile, ReadOptions,
    bytes::Start,
    copies,
    identity::{self, Likeness, NewFile, TELLING_BYTES, is_telling, length_of, restarted},
    name::{is_rotated, unrotated},
    outlet::{Batches, Outlet},
    reader::{Reach, Reader, Tools},
};

/// Below this share of records in a known layout, the user is told.
const FITTING_SHARE: f64 = 0.5;
const UNFINISHED: &str = "its last line is unfinished, and is left until the file has been quiet for a minute; import it again then";
const QUIET_MILLIS: i64 = 60_000;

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
        let known = recognise(&file, &start, log, &candidates);
        if known.is_none() {
            let is_own = |known: &&FileCheckpoint| {
                !is_another_process(known, log) && is_telling(&start, start.hash.0, &known.settings)
            };
            let holds = |contents: &Contents| self.destination.holds(contents);
            if let Some(original) = copies::original_of(&file, candidates.iter().filter(is_own), holds)? {
                return Ok(outcome_of(original));
            }
        }
        let settings = match known {
            Some((Likeness::OlderCopy, known)) => return Ok(outcome_of(known)),
            Some((_, known)) => self.options.over(&known.settings)?,
            None => {
                let timezone = self.options.timezone.clone().or(log.zone.clone());
                ReadOptions { timezone, ..self.options.clone() }.settings()?
            }
        };

        let checkpoint = match known.filter(|(_, known)| known.settings == settings) {
            Some((likeness, known)) => {
                let (is_intact, mut outcome, mut known) =
                    (self.is_intact(known)?, outcome_of(known), known.clone());
                if likeness != Likeness::Same || !known.is_whole {
                    known = self.read_on(log, &file, known, false, &mut outcome)?;
                }
                if !is_intact {
                    self.read_on(log, &file, restarted(&known), true, &mut outcome)?;
                }
                return Ok(outcome);
            }
            None => {
                let mut parser = Parser::new(&settings)?;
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
                Batches::new(self.destination).commit(vec![checkpoint.clone()])?;
                checkpoint
            }
        };

        let mut outcome = FileOutcome { warnings: outcome.warnings, ..outcome_of(&checkpoint) };
        self.read_on(log, &file, checkpoint, false, &mut outcome)?;
        Ok(outcome)
    }

    /// Whether the store still has all that was read of it. Damage or retention may have taken some.
    fn is_intact(&self, known: &FileCheckpoint) -> Result<bool, FileError> {
        for bookmark in known.bookmarks.iter().filter(|bookmark| !bookmark.progress.is_empty()) {
            // Read again by itself, a container's file would repeat the record that its predecessor began.
            let uncounted = if known.framing == Framing::Container { 1 } else { u64::MAX };
            let records =
                bookmark.finished.map_or(uncounted, |count| count + u64::from(bookmark.open.is_some()));
            if !self.destination.holds(&Contents::of(known, bookmark.source, records))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Reads from a checkpoint to the end, adds what was new to `outcome`, and returns the next checkpoint.
    fn read_on(
        &self,
        log: &LogFile,
        file: &Arc<File>,
        checkpoint: FileCheckpoint,
        is_rereading: bool,
        outcome: &mut FileOutcome,
    ) -> Result<FileCheckpoint, FileError> {
        let (mut parser, encoding) =
            (Parser::new(&checkpoint.settings)?, checkpoint.settings.encoding().name());
        let (mut reader, mut outlet) = (Reader::new(file, checkpoint), Batches::new(self.destination));
        outlet.writer.is_rereading = is_rereading;
        self.read_to_end(log, &mut reader, &mut Tools { parser: &mut parser, outlet: &mut outlet })?;

        let (read, left_out) = (outlet.layouts.values().sum::<u64>(), outlet.writer.left_out);
        let added = read.saturating_sub(left_out.total());
        outcome.records += added;
        outcome
            .warnings
            .extend(expiry_warning(left_out.expired).filter(|warning| !outcome.warnings.contains(warning)));
        if is_rereading {
            outcome.warnings.extend(
                (added > 0).then(|| format!("{added} of its records had left the store, and are back")),
            );
        } else {
            outcome.unparsed = outlet.layouts.remove(&None).unwrap_or(0);
            outcome.layouts =
                outlet.layouts.iter().filter_map(|(name, count)| Some(((*name)?.into(), *count))).collect();
            outcome.warnings.extend(warnings(&reader, outcome.unparsed, read, encoding));
        }
        Ok(reader.checkpoint())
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
        let is_quiet = identity::modified(&log.file) < Time::now().plus_millis(-QUIET_MILLIS);
        let is_over = (is_rotated(Path::new(&log.name)) || (is_quiet && reader.is_container()))
            && reader.content.failure.is_none();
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
    file: &Arc<File>,
    start: &Start,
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
    let candidates: Vec<_> =
        candidates.iter().filter(is_sure).filter(|known| !is_another_process(known, log)).collect();
    let likenesses = identity::compare(file, &candidates).into_iter().zip(candidates);
    let alike = likenesses
        .filter_map(|(likeness, known)| Some((likeness.filter(|it| *it > Likeness::Shorter)?, known)));
    // Under another name, a banner and what goes on from it are another process's file.
    let was_renamed = |known: &FileCheckpoint| !Path::new(&known.labels.name).exists();
    let is_own = |(likeness, known): &(Likeness, &FileCheckpoint)| {
        let is_same_log = unrotated(Path::new(&known.labels.name)) == unrotated(Path::new(&log.name));
        is_same_log
            || (*likeness != Likeness::Grown && log.kind != SourceKind::Pulled && was_renamed(known))
            || is_telling(start, length_of(known), &known.settings)
    };
    alike.filter(is_own).max_by_key(|(likeness, known)| (*likeness, length_of(known)))
}

/// Flink says whose a pulled file is, however alike two are. The cluster may have been renamed.
fn is_another_process(known: &FileCheckpoint, log: &LogFile) -> bool {
    let [own, other] =
        [&known.labels.process, &log.process].map(|name| name.split_once('/').map(|(_, process)| process));
    log.kind == SourceKind::Pulled && SourceKind::Pulled.has(known.source) && own != other
}

fn expiry_warning(records: u64) -> Option<String> {
    (records > 0).then(|| {
        format!(
            "{records} of its records are older than the server's --retention or --max-disk keeps, and were not stored; \
             import it into a store of its own with --data"
        )
    })
}

fn outcome_of(checkpoint: &FileCheckpoint) -> FileOutcome {
    FileOutcome {
        source: Some(checkpoint.source),
        process: checkpoint.labels.process.clone(),
        ..FileOutcome::default()
    }
}

fn warnings(reader: &Reader, unparsed: u64, records: u64, encoding: &str) -> Vec<String> {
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
    let unparsed = (unparsed as f64 > records as f64 * (1.0 - FITTING_SHARE)).then(|| {
        format!(
            "{unparsed} of {records} records fit no layout and were kept as plain lines; \
             if log4j or logback wrote it, import it again with --layout PATTERN"
        )
    });
    [bad_bytes, failure, damaged, unfinished, unparsed].into_iter().flatten().collect()
}
