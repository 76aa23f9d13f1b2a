//! Decides what a file that has come into sight is: one that was read before, a copy of one that
//! is being read, or a new one.

use std::{
    collections::HashSet,
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use logvane_store::{FileCheckpoint, FileLabels, Framing, SourceKind};

use super::{
    Collector, Result,
    finder::{Found, Inode, Stamp},
    followed::{Followed, Handover},
    state::Entry,
};
use crate::file::{
    FileError,
    bytes::{CHUNK_BYTES, Content, Start},
    copies,
    identity::{self, Likeness, NewFile, is_telling, length_of},
    labels::is_container_log,
    name::{is_rotated, process_of, unrotated},
};

/// A gzip file that has not been finished in this time never will be, and is read as far as it goes.
const GZIP_WAIT: Duration = Duration::from_secs(60);

pub struct Opened<'a> {
    pub file: Arc<File>,
    pub inode: Inode,
    pub path: &'a Path,
    pub stamp: Stamp,
    pub start: Start,
}

pub enum Verdict {
    Follow,
    /// Not until it changes.
    Pass(Stamp),
    /// Not until other files do.
    Later,
    /// It is none of the files in the state.
    Unknown,
}

impl Collector<'_> {
    /// Goes on with a file of the state, if this is one.
    pub(super) fn adopt(&mut self, opened: &Opened<'_>) -> Verdict {
        if is_being_gzipped(opened) {
            return Verdict::Later;
        }
        let (log, is_rotated) = (unrotated(opened.path), is_rotated(opened.path));
        let fingerprints = identity::fingerprints(&opened.start);
        let is_related =
            |entry: &Entry| entry.inode == opened.inode || is_named_after(&log, Path::new(&entry.log));
        let (numbers, entries): (Vec<u64>, Vec<&Entry>) = (self.state.entries.iter())
            .filter(|(_, entry)| fingerprints.contains(&entry.checkpoint.fingerprint) && is_related(entry))
            .unzip();
        let likenesses =
            identity::compare(&opened.file, &Vec::from_iter(entries.iter().map(|entry| &entry.checkpoint)));

        let (mut best, mut verdict) = (None, Verdict::Unknown);
        for ((number, entry), likeness) in numbers.into_iter().zip(entries).zip(likenesses) {
            let is_own_log = Path::new(&entry.log) == log;
            match (self.followed.get(&number), likeness) {
                (None, Some(Likeness::Same | Likeness::Grown)) => {
                    best = best.max(Some((
                        is_own_log,
                        length_of(&entry.checkpoint),
                        entry.inode == opened.inode,
                        number,
                    )));
                }
                (None, Some(Likeness::OlderCopy | Likeness::Shorter)) if is_rotated && is_own_log => {
                    verdict = Verdict::Pass(opened.stamp);
                }
                // It takes over once the file that it was copied from is done with.
                (Some(original), _) if is_own_log => {
                    let is_copy = is_rotated && likeness.is_some();
                    if is_copy
                        || (original.is_gone && matches!(likeness, Some(Likeness::Same | Likeness::Grown)))
                    {
                        verdict = Verdict::Later;
                    }
                }
                _ => {}
            }
        }
        let Some((.., number)) = best else { return verdict };
        self.follow_entry(number, opened);
        Verdict::Follow
    }

    /// `held_up` has the logs of which an older file is still waiting.
    pub(super) fn take_new(
        &mut self,
        opened: &Opened<'_>,
        found: &Found,
        held_up: &mut HashSet<PathBuf>,
    ) -> Result<Verdict> {
        // The history of a file that was named alone is not asked for; what rotated since is.
        if found.is_sibling && opened.stamp.modified_nanos < self.state.since_nanos {
            return Ok(Verdict::Pass(opened.stamp));
        }
        let log = unrotated(opened.path);
        if held_up.contains(&log) || (log != opened.path && is_copy_of(&log, &opened.start)) {
            return Ok(Verdict::Later);
        }
        // An earlier file of this round may be its original.
        match self.adopt(opened) {
            Verdict::Unknown => {}
            verdict => return Ok(verdict),
        }
        if let Some(verdict) = self.as_copy_of_followed(opened) {
            return Ok(verdict);
        }
        let Some((mut checkpoint, is_new)) = self.checkpoint_of(opened)? else {
            return Ok(Verdict::Pass(opened.stamp));
        };
        if let Some(before) = self.predecessor(&log, &checkpoint).filter(|_| is_new) {
            if before.handover != Handover::Ready {
                before.handover = Handover::Asked;
                held_up.insert(log);
                return Ok(Verdict::Later);
            }
            if before.is_over() {
                before.reader.carry_to(&mut checkpoint);
            }
        }
        let log = log.to_string_lossy().into();
        let number = self.state.add(Entry {
            checkpoint,
            inode: opened.inode,
            log,
            finished: None,
            missing_since: None,
        });
        self.follow_entry(number, opened);
        Ok(Verdict::Follow)
    }

    /// A copy under a name that rotation does not give has nothing new, once its original is read that far.
    fn as_copy_of_followed(&self, opened: &Opened<'_>) -> Option<Verdict> {
        let fingerprints = identity::fingerprints(&opened.start);
        let alike = self.followed.iter().filter(|(number, original)| {
            let known = &self.state.entries[*number].checkpoint;
            // Each container has a file of its own, and so has each process that printed a banner.
            let is_own = || {
                is_named_after(opened.path, &original.path) && opened.path.parent() == original.path.parent()
                    || is_telling(&opened.start, opened.start.hash.0, &known.settings)
            };
            fingerprints.contains(&known.fingerprint) && !is_container_log(opened.path) && is_own()
        });
        alike.into_iter().find_map(|(_, original)| {
            let length = length_as_start_of(&opened.file, &original.file)?;
            Some(if length <= original.reader.content.so_far().0 {
                Verdict::Pass(opened.stamp)
            } else {
                Verdict::Later
            })
        })
    }

    /// The checkpoint that an import or a collector that lost its state left at the destination, or
    /// else a new one, with `true`. `None` for a file that cannot be read as it is, or has nothing new.
    fn checkpoint_of(
        &mut self,
        Opened { file, path, start, .. }: &Opened<'_>,
    ) -> Result<Option<(FileCheckpoint, bool)>> {
        let mut stored = Vec::new();
        for fingerprint in identity::fingerprints(start) {
            stored.extend(self.outlet.checkpoints(fingerprint)?);
        }
        let own = Vec::from_iter(self.state.entries.values().map(|entry| entry.checkpoint.source));
        let (host, kind) = (self.options.host.clone(), SourceKind::File);
        let is_free = |known: &&FileCheckpoint| {
            let FileLabels { name, host: reader, .. } = &known.labels;
            let was_read_here = *reader == host && unrotated(Path::new(name)) == unrotated(path);
            (reader.is_empty() || was_read_here) && !own.contains(&known.source)
        };
        let free: Vec<_> = stored.iter().filter(is_free).collect();
        let alike = identity::compare(file, &free).into_iter().zip(free);
        let alike = alike.filter(|(likeness, _)| matches!(likeness, Some(Likeness::Same | Likeness::Grown)));
        if let Some((_, known)) = alike.max_by_key(|(_, known)| length_of(known)) {
            let labels = FileLabels { host, ..known.labels.clone() };
            return Ok(Some((FileCheckpoint { labels, ..known.clone() }, false)));
        }
        let is_own = |known: &&FileCheckpoint| {
            !is_container_log(path) && is_telling(start, start.hash.0, &known.settings)
        };
        match copies::original_of(file, stored.iter().filter(is_own), |contents| self.outlet.holds(contents))
        {
            Ok(Some(_)) => return Ok(None),
            Err(FileError::Store(error)) => return Err(error.into()),
            Ok(None) | Err(_) => {}
        }

        let labels = FileLabels {
            name: path.display().to_string(),
            process: process_of(path),
            host,
            ..FileLabels::default()
        };
        let new = NewFile { file, start, path, labels, kind, settings: self.options.settings.clone() };
        let taken = Vec::from_iter(stored.iter().map(|known| known.source).chain(own));
        match new.claim(self.parsers.get(&self.options.settings)?, &taken) {
            Ok(checkpoint) => Ok(checkpoint.map(|checkpoint| (checkpoint, true))),
            Err(error) => {
                self.warn(format!("skipped {}: {error}", path.display()));
                Ok(None)
            }
        }
    }

    /// The container's file before this one, if it is still open.
    fn predecessor(&mut self, log: &Path, next: &FileCheckpoint) -> Option<&mut Followed> {
        let (number, entry) = self.state.entries.iter().rfind(|(_, entry)| Path::new(&entry.log) == log)?;
        let FileCheckpoint { framing, first_time, .. } = entry.checkpoint;
        let file = self.followed.get_mut(number)?;
        ([framing, next.framing] == [Framing::Container; 2] && first_time <= next.first_time).then_some(file)
    }

    fn follow_entry(&mut self, number: u64, opened: &Opened<'_>) {
        self.state.change(number, |entry| {
            (entry.inode, entry.finished, entry.missing_since) = (opened.inode, None, None);
            entry.log = unrotated(opened.path).to_string_lossy().into();
            let file = Followed::new(
                opened.file.clone(),
                opened.inode,
                opened.path.into(),
                entry.checkpoint.clone(),
            );
            self.followed.insert(number, file);
        });
    }
}

fn is_being_gzipped(opened: &Opened<'_>) -> bool {
    let mut content = Content::open(&opened.file);
    if content.is_gzip() && opened.stamp.age() < GZIP_WAIT {
        content.pass_to(u64::MAX);
    }
    content.failure.is_some()
}

/// A copy that is still being made, or whose original has not been read, matches no checkpoint.
fn is_copy_of(original: &Path, start: &Start) -> bool {
    let original = File::open(original).and_then(|file| Start::of(&file.into()));
    original.is_ok_and(|original| original.bytes.starts_with(&start.bytes))
}

/// As `tm.log` and `tm.log.bak` are after `tm.log`.
fn is_named_after(path: &Path, original: &Path) -> bool {
    let [name, original] =
        [path, original].map(|path| path.file_name().unwrap_or_default().as_encoded_bytes());
    name.starts_with(original)
}

/// The length of `copy`, if all of it is the start of `original`.
fn length_as_start_of(copy: &Arc<File>, original: &Arc<File>) -> Option<u64> {
    let ([mut copy, mut original], mut copied, mut expected) =
        ([copy, original].map(Content::open), Vec::new(), Vec::new());
    loop {
        copy.read(&mut copied, CHUNK_BYTES);
        original.read(&mut expected, copied.len() as u64);
        if copied != expected || copied.is_empty() {
            return (copied.is_empty() && copy.failure.is_none()).then(|| copy.so_far().0);
        }
    }
}
