//! Tells whether a file was read before: found by a hash of its first line, and confirmed by a hash
//! of all that was read, so that two files with one banner stay two.

use std::collections::BTreeSet;

use logvane_model::{SourceId, Time};
use logvane_parse::Settings;
use logvane_store::{Destination, FileCheckpoint};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    FileError, LogFile,
    bytes::{CHUNK_BYTES, Content, Start},
};

const FIRST_LINE_BYTES: usize = 1024;

/// The fingerprint of files whose first line was still being written when they were first read.
const UNFINISHED_FIRST_LINE: u64 = 0;

pub enum Known {
    Same(FileCheckpoint),
    Grown(FileCheckpoint),
    /// The file as it was at an earlier reading.
    OlderCopy(FileCheckpoint),
    Not,
}

fn fingerprint(start: &Start) -> u64 {
    let head = &start.bytes[..start.bytes.len().min(FIRST_LINE_BYTES)];
    match memchr::memchr(b'\n', head) {
        Some(end) => xxh3_64(&head[..end]),
        None if head.len() == FIRST_LINE_BYTES => xxh3_64(head),
        None => UNFINISHED_FIRST_LINE,
    }
}

/// Also returns the ids of the sources that start the same way.
pub fn recognise(
    destination: &dyn Destination,
    log: &LogFile,
    start: &Start,
) -> Result<(Known, Vec<SourceId>), FileError> {
    let mut candidates = Vec::new();
    for fingerprint in BTreeSet::from([fingerprint(start), UNFINISHED_FIRST_LINE]) {
        candidates.extend(destination.checkpoints(fingerprint)?);
    }
    candidates.retain(|candidate| log.kind.has(candidate.source));
    let ids = candidates.iter().map(|candidate| candidate.source).collect();

    // One pass gives the file's hash at every length that any candidate has, and says if it goes on.
    let lengths: BTreeSet<u64> =
        candidates.iter().flat_map(|known| &known.hashes).map(|(len, _)| *len).collect();
    let (mut content, mut chunk, mut hashes) = (Content::open(&log.file)?, Vec::new(), Vec::new());
    'reading: for length in lengths.iter().copied().chain(lengths.last().map(|last| last + 1)) {
        while content.so_far().0 < length {
            content.read(&mut chunk, CHUNK_BYTES.min(length - content.so_far().0));
            if chunk.is_empty() {
                break 'reading;
            }
        }
        hashes.push(content.so_far());
    }
    let whole = content.so_far();

    if let Some(known) = candidates.iter().find(|known| known.hashes.contains(&whole)) {
        return Ok(match (known.hashes.last() == Some(&whole), known.open.is_some()) {
            (false, _) => (Known::OlderCopy(known.clone()), ids),
            (true, true) => (Known::Same(known.clone()), ids),
            (true, false) => (Known::Grown(known.clone()), ids),
        });
    }
    candidates.retain(|known| known.hashes.last().is_some_and(|last| hashes.contains(last)));
    let longest = candidates.into_iter().max_by_key(|known| known.hashes.last().copied());
    Ok((longest.map_or(Known::Not, Known::Grown), ids))
}

/// The checkpoint of a file of which nothing is stored yet.
pub fn claim(
    log: &LogFile,
    start: &Start,
    taken: &[SourceId],
    settings: Settings,
    first_time: Time,
) -> FileCheckpoint {
    let mut ids = (0_u64..).map(|attempt| log.kind.id(&(start.hash, attempt)));
    FileCheckpoint {
        fingerprint: fingerprint(start),
        source: ids.find(|id| !taken.contains(id)).unwrap_or_default(),
        process: log.process.clone(),
        settings,
        first_time,
        hashes: vec![start.hash],
        open: None,
    }
}
