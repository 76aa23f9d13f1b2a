//! Tells whether a file was read before: found by a hash of its first line, and confirmed by a hash
//! of all that was read, so that two files with one banner stay two.

use std::{collections::BTreeSet, fs::File, path::Path, sync::Arc};

use logvane_model::{SourceId, Time};
use logvane_parse::{Parser, Settings, Unwrapper};
use logvane_store::{Bookmark, FileCheckpoint, FileLabels, Framing, Point, SourceKind};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    FileError,
    bytes::{Content, START_BYTES, Start, is_binary},
    labels, wrapped,
};

const FIRST_LINE_BYTES: usize = 1024;
/// Less than this can be a banner that many files share.
pub const TELLING_BYTES: u64 = 1024;

/// With no time in it, so can this much.
const BANNER_BYTES: u64 = 16 << 10;

/// The fingerprint of files whose first line was still being written when they were first read.
const UNFINISHED_FIRST_LINE: u64 = 0;

/// How a file relates to a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It ends before the checkpoint does, and agrees with it as far as that can be told.
    Shorter,
    Grown,
    /// The file as it was at an earlier reading.
    OlderCopy,
    Same,
}

/// The fingerprints under which it may be known. Its own is the last.
pub fn fingerprints(start: &Start) -> BTreeSet<u64> {
    let head = &start.bytes[..start.bytes.len().min(FIRST_LINE_BYTES)];
    let first_line = memchr::memchr(b'\n', head).or((head.len() == FIRST_LINE_BYTES).then_some(head.len()));
    first_line.map(|end| xxh3_64(&head[..end])).into_iter().chain([UNFINISHED_FIRST_LINE]).collect()
}

/// Compares a file with each candidate, in one pass.
pub fn compare(file: &Arc<File>, candidates: &[&FileCheckpoint]) -> Vec<Option<Likeness>> {
    let lengths: BTreeSet<u64> =
        candidates.iter().flat_map(|known| &known.hashes).map(|(len, _)| *len).collect();
    let mut content = Content::open(file);
    // One byte more says whether it goes on.
    let lengths = lengths.iter().copied().chain(lengths.last().map(|last| last + 1));
    let hashes: Vec<_> =
        lengths.map_while(|length| content.pass_to(length).then(|| content.so_far())).collect();
    let whole = content.so_far();

    let likeness = |known: &&FileCheckpoint| {
        let last = known.hashes.last()?;
        let reached =
            known.hashes.iter().rfind(|(len, _)| *len <= whole.0).filter(|hash| hashes.contains(hash))?;
        match (reached == last, *reached == whole) {
            (true, true) => Some(Likeness::Same),
            (true, false) => Some(Likeness::Grown),
            (false, true) => Some(Likeness::OlderCopy),
            (false, false) => (reached.0 >= TELLING_BYTES).then_some(Likeness::Shorter),
        }
    };
    candidates.iter().map(likeness).collect()
}

pub fn length_of(checkpoint: &FileCheckpoint) -> u64 {
    checkpoint.hashes.last().map_or(0, |(length, _)| *length)
}

/// The same file with the same sources, before anything of it was read.
pub fn restarted(known: &FileCheckpoint) -> FileCheckpoint {
    let bookmarks =
        known.bookmarks.iter().map(|bookmark| at_start(bookmark.source, known.first_time)).collect();
    FileCheckpoint { bookmarks, is_whole: false, ..known.clone() }
}

fn at_start(source: SourceId, time: Time) -> Bookmark {
    let (resume, progress, carried) = (Point { offset: 0, line: 0, time }, Vec::new(), Vec::new());
    Bookmark { source, resume, from: 0, finished: Some(0), open: None, progress, carried }
}

/// Whether a file's first bytes are its own, and not a banner that each process of a program prints.
pub fn is_telling(start: &Start, length: u64, settings: &Settings) -> bool {
    let bytes = &start.bytes[..start.bytes.len().min(length as usize)];
    let names_a_time =
        |mut parser| look_at_text(&settings.encoding().decode(bytes).0, &mut parser).1.is_some();
    length >= BANNER_BYTES
        || wrapped::first_time(bytes).is_some()
        || Parser::new(settings).is_ok_and(names_a_time)
}

/// A file of which nothing is stored yet.
pub struct NewFile<'a> {
    pub file: &'a File,
    pub start: &'a Start,
    pub path: &'a Path,
    pub labels: FileLabels,
    pub kind: SourceKind,
    pub settings: Settings,
}

impl NewFile<'_> {
    /// `None` while its first line is too short to tell whether it is a container's.
    /// `taken` has the sources that are known to start the same way.
    pub fn claim(self, parser: &mut Parser, taken: &[SourceId]) -> Result<Option<FileCheckpoint>, FileError> {
        let Self { file, start, path, mut labels, kind, settings } = self;
        let is_container = match Unwrapper::default().recognises(&start.bytes) {
            _ if labels::is_container_log(path) && start.bytes.starts_with(&[0]) => true,
            Some(is_container) => is_container,
            None => return Ok(None),
        };
        let (framing, first_time) = if is_container {
            labels::add_container(path, &mut labels);
            (Framing::Container, wrapped::first_time(&start.bytes))
        } else if settings.encoding.is_none() && is_binary(&start.bytes) {
            return Err(FileError::NotText);
        } else {
            look_at_text(&settings.encoding().decode(&start.bytes).0, parser)
        };

        // A collector may not be able to ask which ids are taken, and a banner is the same on every host.
        let is_unique = first_time.is_some() && (is_container || start.hash.0 >= TELLING_BYTES);
        let salt = (!is_unique && !labels.host.is_empty()).then(|| (&labels, Time::now()));
        let mut ids = (0_u64..).map(|attempt| kind.id(&(start.hash, attempt, salt)));
        let source = ids.find(|id| !taken.contains(id)).unwrap_or_default();

        let first_time = first_time.unwrap_or_else(|| modified(file));
        let bookmark = |number: usize| {
            at_start(if number == 0 { source } else { kind.id(&(source.0, number)) }, first_time)
        };
        Ok(Some(FileCheckpoint {
            fingerprint: fingerprints(start).pop_last().unwrap_or_default(),
            source,
            labels,
            framing,
            settings,
            first_time,
            hashes: vec![start.hash],
            is_whole: false,
            bookmarks: (0..if is_container { wrapped::LANES.len() } else { 1 }).map(bookmark).collect(),
        }))
    }
}

/// How its lines end, and the first time that it names.
fn look_at_text(text: &str, parser: &mut Parser) -> (Framing, Option<Time>) {
    let (framing, text) = match ends_lines_in_returns(text) {
        true => (Framing::CarriageReturns, &*text.replace('\r', "\n")),
        false => (Framing::Lines, text),
    };
    let mut first = None;
    parser.split(text, true, |_, event| first = first.or(event.time));
    (framing, first)
}

/// Whether its lines end in CR alone, going by its start.
pub fn ends_lines_in_returns(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(START_BYTES as usize)];
    let lone_returns = start.trim_end().split("\r\n").map(|part| part.trim_end().matches('\r').count());
    start.contains('\r') && lone_returns.sum::<usize>() > start.matches('\n').count()
}

pub fn modified(file: &File) -> Time {
    let age = file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
    Time::now().plus_millis(-age.map_or(0, |age| age.as_millis() as i64))
}
