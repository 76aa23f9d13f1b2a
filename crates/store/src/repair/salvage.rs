//! Finds whole bodies among bytes that have no framing, or have lost it.
//!
//! A body does not say how long it is, but it starts with a checksum of all the rest. So it ends where
//! that checksum fits.

use std::iter;

use xxhash_rust::xxh3::Xxh3;

use crate::block::Block;

const FORMAT: u8 = 1;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// No body is larger, packed or not.
const LARGEST_BYTES: usize = 32 << 20;
/// No head frame is smaller: it names a source, and two times.
const SMALLEST_HEAD_BYTES: usize = 24;
/// Other bytes can look like a start, so a body may reach past this many.
const FALSE_STARTS: usize = 64;
/// Each byte is tried as an end only this far past the shared frames.
const SEARCHED_BYTES: usize = 8 << 20;

/// Bytes that look like the start of a body.
struct Start {
    at: usize,
    checksum: u64,
    /// Where the checksummed bytes begin.
    content: usize,
    /// Where its shared frames end.
    earliest_end: usize,
}

pub(crate) fn whole_blocks_in(bytes: &[u8]) -> Vec<Block> {
    let starts = Vec::from_iter(memchr::memchr_iter(FORMAT, bytes).filter_map(|at| Start::at(bytes, at)));
    let (mut blocks, mut taken) = (Vec::new(), 0);
    for start in &starts {
        if start.at < taken {
            continue;
        }
        let later = &starts[starts.partition_point(|later| later.at < start.earliest_end)..];
        let likely_ends = || later.iter().map(|later| later.at).chain([bytes.len()]);
        // If the next body's start is damaged, nothing marks the end of this one.
        let last_end = likely_ends().nth(2).unwrap_or(bytes.len()).min(start.earliest_end + SEARCHED_BYTES);
        let end = start
            .end_among(bytes, iter::once(start.earliest_end).chain(likely_ends().take(FALSE_STARTS)))
            .or_else(|| start.end_among(bytes, start.earliest_end..=last_end));
        if let Some(end) = end {
            blocks.extend(Block::from_body(bytes[start.at..end].into()).ok());
            taken = end;
        }
    }
    blocks
}

impl Start {
    fn at(bytes: &[u8], at: usize) -> Option<Self> {
        let (checksum, content) = bytes[at + 1..].split_first_chunk()?;
        let (frames, mut rest): ([(usize, usize); 2], _) = postcard::take_from_bytes(content).ok()?;
        for (len, stored) in frames {
            let frame = rest.split_off(..stored)?;
            if len > LARGEST_BYTES || !(stored == len || stored < len && frame.starts_with(ZSTD_MAGIC)) {
                return None;
            }
        }
        (frames[0].0 >= SMALLEST_HEAD_BYTES).then(|| Self {
            at,
            checksum: u64::from_be_bytes(*checksum),
            content: bytes.len() - content.len(),
            earliest_end: bytes.len() - rest.len(),
        })
    }

    /// The ends come in order.
    fn end_among(&self, bytes: &[u8], ends: impl Iterator<Item = usize>) -> Option<usize> {
        let (mut hash, mut hashed) = (Xxh3::new(), self.content);
        for end in ends.take_while(|end| end - self.at <= LARGEST_BYTES) {
            hash.update(&bytes[hashed..end]);
            hashed = end;
            if hash.digest() == self.checksum {
                return Some(end);
            }
        }
        None
    }
}
