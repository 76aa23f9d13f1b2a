//! A row as a log holds it: a marker, a checksum, the key, the head, and then the body.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::block::append_to;

/// Starts every frame, so that reading can go on after a damaged one.
const MARKER: &[u8] = b"\xf5LV2";

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub key: &'a [u8],
    /// `None` deletes the row.
    pub head: Option<&'a [u8]>,
    pub body: Option<&'a [u8]>,
}

/// The key, the head, and the body's length and checksum.
type Header<'a> = (&'a [u8], Option<&'a [u8]>, Option<(u32, u64)>);

/// Where a frame is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub segment: u32,
    pub offset: u64,
    pub len: u32,
    pub body_len: Option<u32>,
}

impl Location {
    pub fn end(self) -> u64 {
        self.offset + u64::from(self.len)
    }

    pub fn body(self) -> Option<Range<u64>> {
        self.body_len.map(|len| self.end() - u64::from(len)..self.end())
    }
}

impl<'a> Frame<'a> {
    pub fn deleting(key: &'a [u8]) -> Self {
        Self { key, head: None, body: None }
    }

    /// Appends it to `bytes`, which will be written to a segment at `start`.
    pub fn encode(&self, bytes: &mut Vec<u8>, segment: u32, start: u64) -> Location {
        let (before, offset) = (bytes.len(), start + bytes.len() as u64);
        let body = self.body.map(|body| (body.len() as u32, xxh3_64(body)));
        let mut header = Vec::new();
        append_to(&mut header, &(self.key, self.head, body));
        bytes.extend(MARKER);
        bytes.extend(checksum(&header, segment, offset));
        bytes.extend(header);
        bytes.extend(self.body.unwrap_or_default());
        Location { segment, offset, len: (bytes.len() - before) as u32, body_len: body.map(|(len, _)| len) }
    }

    /// Also says whether its body is whole.
    fn decode(bytes: &'a [u8], segment: u32, offset: u64) -> Option<(Self, Location, bool)> {
        let (expected, content) = bytes.strip_prefix(MARKER)?.split_first_chunk()?;
        let ((key, head, declared), mut rest): (Header<'_>, _) = postcard::take_from_bytes(content).ok()?;
        if *expected != checksum(&content[..content.len() - rest.len()], segment, offset) {
            return None;
        }
        let (body_len, body_checksum) = declared.unzip();
        let body = match body_len {
            Some(len) => Some(rest.split_off(..len as usize)?),
            None => None,
        };
        let location = Location { segment, offset, len: (bytes.len() - rest.len()) as u32, body_len };
        Some((Self { key, head, body }, location, body.map(xxh3_64) == body_checksum))
    }
}

/// It covers the place too, so that a copy of a frame inside a logged line is not taken for one.
fn checksum(header: &[u8], segment: u32, offset: u64) -> [u8; 8] {
    xxh3_64_with_seed(header, u64::from(segment) << 32 ^ offset).to_be_bytes()
}

/// What a stretch of a segment holds.
#[derive(Default)]
pub struct Scan<'a> {
    pub frames: Vec<(Frame<'a>, Location)>,
    /// Where no frame could be read, as indexes into the scanned bytes.
    pub gaps: Vec<Range<usize>>,
    /// The offset of the first gap, or frame with a damaged body.
    pub first_fault: Option<u64>,
}

impl<'a> Scan<'a> {
    pub fn of(bytes: &'a [u8], segment: u32, start: u64) -> Self {
        let (mut scan, mut at) = (Self::default(), 0);
        while at < bytes.len() {
            let offset = start + at as u64;
            let decoded = Frame::decode(&bytes[at..], segment, offset);
            if decoded.is_none_or(|(_, _, is_whole)| !is_whole) {
                scan.first_fault.get_or_insert(offset);
            }
            if let Some((frame, location, _)) = decoded {
                scan.frames.push((frame, location));
                at += location.len as usize;
                continue;
            }
            let next = memchr::memmem::find(&bytes[at + 1..], MARKER).map_or(bytes.len(), |by| at + 1 + by);
            match scan.gaps.last_mut().filter(|gap| gap.end == at) {
                Some(gap) => gap.end = next,
                None => scan.gaps.push(at..next),
            }
            at = next;
        }
        scan
    }
}
