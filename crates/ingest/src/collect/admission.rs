//! Keeps the files that are in sight and not being read, and has each judged when it is due.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io, mem,
    path::Path,
    sync::Arc,
    time::Instant,
};

use super::{
    Collector, Result,
    finder::{Found, Inode, Listing, Stamp, inode_of},
    followed::{Followed, Handover},
    recognition::{Opened, Verdict},
};
use crate::file::{
    bytes::Start,
    identity::fingerprints,
    name::{age_order, is_rotated, unrotated},
};

/// A file that is in sight and not being read.
pub struct Waiting {
    inode: Inode,
    found: Found,
    /// It is left alone for as long as it has this stamp.
    passed: Option<Stamp>,
}

impl Waiting {
    pub fn again(file: &Followed, passed: Option<Stamp>) -> Self {
        Self { inode: file.inode, found: Found { path: file.path.clone(), is_sibling: false }, passed }
    }
}

impl Collector<'_> {
    /// Says whether any file was taken on.
    pub(super) fn admit(&mut self) -> Result<bool> {
        if let Some(listing) = self.finder.look() {
            self.take_listing(listing);
        }
        let before = self.followed.len();
        let mut due: Vec<_> = self
            .waiting
            .extract_if(.., |file| file.passed.is_none() || Stamp::at(&file.found.path) != file.passed)
            .collect();
        if !due.is_empty() {
            // Known logs go first, so that none loses its place to a twin, and each log's oldest file.
            let known: HashSet<_> = self.state.entries.values().map(|entry| Path::new(&entry.log)).collect();
            due.sort_by_cached_key(|file| {
                (!known.contains(unrotated(&file.found.path).as_path()), age_order(&file.found.path))
            });
            let (mut starts, mut longest) = (HashMap::new(), HashMap::new());
            let mut unknown = self.judge(due, |this, opened, _| {
                let (start, length) = (fingerprints(&opened.start).pop_last(), opened.stamp.length);
                starts.insert(opened.inode, (start, length));
                longest.entry(start).and_modify(|most| *most = length.max(*most)).or_insert(length);
                Ok(this.adopt(opened))
            })?;
            // A file that may be a copy goes after its original. Rotated ones are known by their names.
            unknown.sort_by_cached_key(|file| {
                let is_shorter =
                    starts.get(&file.inode).is_some_and(|(start, length)| *length < longest[start]);
                (is_shorter && !is_rotated(&file.found.path), age_order(&file.found.path))
            });
            let mut held_up = HashSet::new();
            self.judge(unknown, |this, opened, found| this.take_new(opened, found, &mut held_up))?;
        }
        for file in self.followed.values_mut().filter(|file| file.handover == Handover::Ready) {
            file.handover = Handover::No;
        }
        // A new source must be on record before any of it is sent.
        let has_new = self.followed.len() > before;
        if has_new {
            self.commit()?;
            self.save()?;
        }
        Ok(has_new)
    }

    fn take_listing(&mut self, Listing { mut files, problems, .. }: Listing) {
        problems.into_iter().for_each(|problem| self.report(problem));
        self.state
            .keep(|number, entry| self.followed.contains_key(&number) || files.contains_key(&entry.inode));
        for file in self.followed.values_mut() {
            let found = files.remove(&file.inode);
            if found.is_none() && !file.is_gone {
                file.changed = Instant::now();
            }
            file.is_gone = found.is_none();
            file.path = found.map_or_else(|| mem::take(&mut file.path), |found| found.path);
        }
        let finished = self.state.entries.values().filter_map(|entry| Some((entry.inode, entry.finished?)));
        let passed = self.waiting.iter().filter_map(|file| Some((file.inode, file.passed?)));
        let passed: HashMap<_, _> = finished.chain(passed).collect();
        let waiting = |(inode, found)| Waiting { inode, found, passed: passed.get(&inode).copied() };
        self.waiting = files.into_iter().map(waiting).collect();
    }

    /// Returns the files that are unknown.
    fn judge(
        &mut self,
        files: Vec<Waiting>,
        mut verdict: impl FnMut(&mut Self, &Opened<'_>, &Found) -> Result<Verdict>,
    ) -> Result<Vec<Waiting>> {
        let mut unknown = Vec::new();
        for file in files {
            let verdict = match open(&file) {
                Ok(Some(opened)) if opened.start.bytes.is_empty() => Verdict::Pass(opened.stamp),
                Ok(Some(opened)) => verdict(self, &opened, &file.found)?,
                Ok(None) => {
                    self.finder.listed = None;
                    continue;
                }
                Err(error) => {
                    self.report(format!("cannot read {}: {error}", file.found.path.display()));
                    Verdict::Later
                }
            };
            match verdict {
                Verdict::Follow => {}
                Verdict::Pass(stamp) => self.waiting.push(Waiting { passed: Some(stamp), ..file }),
                Verdict::Later => self.waiting.push(Waiting { passed: None, ..file }),
                Verdict::Unknown => unknown.push(file),
            }
        }
        Ok(unknown)
    }
}

/// `None` if it has moved since it was listed.
fn open(Waiting { inode, found, .. }: &Waiting) -> io::Result<Option<Opened<'_>>> {
    let file = match File::open(&found.path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => Arc::new(file?),
    };
    let metadata = file.metadata()?;
    if inode_of(&metadata) != *inode {
        return Ok(None);
    }
    let start = match Start::of(&file) {
        // A gzip file that has no content yet.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Start { bytes: Vec::new(), hash: (0, 0) }
        }
        start => start?,
    };
    Ok(Some(Opened { file, inode: *inode, path: &found.path, stamp: Stamp::of(&metadata), start }))
}
