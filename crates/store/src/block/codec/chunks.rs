//! A body's bytes: a format byte, a checksum, two shared zstd frames, and the chunks that are large
//! enough for a frame of their own. A search unpacks only the chunks that it needs.

use std::{borrow::Cow, cell::RefCell, ops::Range};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;
use zstd::bulk::{Compressor, Decompressor};

use super::UNPACKED_BYTES;
use crate::block::{BLOCK_FORMAT, Damaged, append_to};

/// Level 3 gains under 3% on Flink's logs.
const ZSTD_LEVEL: i32 = 1;
/// Below these sizes a frame of its own costs a chunk more than it saves.
const OWN_FRAME_BYTES: usize = 128;
const OWN_FRAME_TEXT_BYTES: usize = 4096;
/// The format byte and the checksum.
const PREAMBLE_BYTES: usize = 9;

thread_local! {
    // Setting up a context costs more than a small block does.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(Compressor::new(ZSTD_LEVEL).unwrap_or_default());
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Where a chunk lies. The chunks of an area follow each other in the order of their mention.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
enum Area {
    /// The first shared frame, after the layout: templates, dictionaries and other text.
    #[default]
    Words,
    /// The second shared frame: short columns of numbers.
    Small,
    /// After the shared frames, taking this many bytes.
    Own(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Chunk {
    area: Area,
    start: usize,
    len: usize,
}

#[derive(Default)]
pub struct Packer {
    layout: Vec<u8>,
    words: Vec<u8>,
    small: Vec<u8>,
    own: Vec<u8>,
}

impl Packer {
    pub fn put(&mut self, value: &impl Serialize) {
        append_to(&mut self.layout, value);
    }

    /// Text that every search reads.
    pub fn put_words(&mut self, bytes: &[u8]) {
        self.put(&(Area::Words, bytes.len()));
        self.words.extend(bytes);
    }

    pub fn put_text(&mut self, bytes: &[u8]) {
        if bytes.len() < OWN_FRAME_TEXT_BYTES { self.put_words(bytes) } else { self.put_own(bytes) }
    }

    pub fn put_binary(&mut self, bytes: &[u8]) {
        if bytes.len() >= OWN_FRAME_BYTES {
            return self.put_own(bytes);
        }
        self.put(&(Area::Small, bytes.len()));
        self.small.extend(bytes);
    }

    fn put_own(&mut self, bytes: &[u8]) {
        let frame = compress(bytes);
        self.put(&(Area::Own(frame.len()), bytes.len()));
        self.own.extend(&*frame);
    }

    pub fn finish(self) -> Vec<u8> {
        let mut head = Vec::new();
        append_to(&mut head, &self.layout.len());
        head.extend(self.layout);
        head.extend(self.words);
        let frames = [&head, &self.small].map(|bytes| (bytes.len(), compress(bytes)));
        let mut body = vec![BLOCK_FORMAT; PREAMBLE_BYTES];
        append_to(&mut body, &frames.each_ref().map(|(len, frame)| (len, frame.len())));
        body.reserve_exact(frames[0].1.len() + frames[1].1.len() + self.own.len());
        frames.iter().for_each(|(_, frame)| body.extend(&**frame));
        body.extend(self.own);
        let checksum = xxh3_64(&body[PREAMBLE_BYTES..]);
        body[1..PREAMBLE_BYTES].copy_from_slice(&checksum.to_be_bytes());
        body
    }
}

/// A body with its shared frames unpacked.
#[derive(Debug, Default)]
pub struct Packed {
    body: Vec<u8>,
    head: Vec<u8>,
    small: Vec<u8>,
    own_start: usize,
}

impl Packed {
    pub fn open(body: Vec<u8>) -> Result<Self, Damaged> {
        let (checksum, content) =
            body.strip_prefix(&[BLOCK_FORMAT]).and_then(<[u8]>::split_first_chunk).ok_or(Damaged)?;
        if u64::from_be_bytes(*checksum) != xxh3_64(content) {
            return Err(Damaged);
        }
        let ([head, small], mut rest): ([(usize, usize); 2], _) =
            postcard::take_from_bytes(content).or(Err(Damaged))?;
        let mut frame =
            |(len, stored)| Ok(decompress(rest.split_off(..stored).ok_or(Damaged)?, len)?.into_owned());
        let (head, small) = (frame(head)?, frame(small)?);
        Ok(Self { own_start: body.len() - rest.len(), head, small, body })
    }

    pub fn layout(&self) -> Result<Layout<'_>, Damaged> {
        let (layout, words): (&[u8], _) = postcard::take_from_bytes(&self.head).or(Err(Damaged))?;
        let next = [self.head.len() - words.len(), 0, self.own_start];
        Ok(Layout { rest: layout, next, unpacked: 0 })
    }

    pub fn bytes(&self, Chunk { area, start, len }: Chunk) -> Result<Cow<'_, [u8]>, Damaged> {
        let (bytes, stored) = match area {
            Area::Words => (&self.head, len),
            Area::Small => (&self.small, len),
            Area::Own(stored) => (&self.body, stored),
        };
        decompress(bytes.get(start..start + stored).ok_or(Damaged)?, len)
    }

    pub fn text(&self, chunk: Chunk) -> Result<String, Damaged> {
        String::from_utf8(self.bytes(chunk)?.into_owned()).or(Err(Damaged))
    }
}

/// Reads back what a [`Packer`] was given, in the same order.
pub struct Layout<'a> {
    rest: &'a [u8],
    /// Where the next chunk of each area starts.
    next: [usize; 3],
    unpacked: usize,
}

impl<'a> Layout<'a> {
    pub fn take<T: Deserialize<'a>>(&mut self) -> Result<T, Damaged> {
        let value;
        (value, self.rest) = postcard::take_from_bytes(self.rest).or(Err(Damaged))?;
        Ok(value)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// A size or a count, which is then safe to add and to allocate.
    pub fn take_within(&mut self, bounds: Range<usize>) -> Result<usize, Damaged> {
        Some(self.take()?).filter(|number| bounds.contains(number)).ok_or(Damaged)
    }

    pub fn take_chunk(&mut self) -> Result<Chunk, Damaged> {
        let area = self.take()?;
        let len = self.take_within(0..UNPACKED_BYTES - self.unpacked)?;
        self.unpacked += len;
        let (next, stored) = match area {
            Area::Words => (&mut self.next[0], len),
            Area::Small => (&mut self.next[1], len),
            Area::Own(stored) if stored <= len => (&mut self.next[2], stored),
            Area::Own(_) => return Err(Damaged),
        };
        *next += stored;
        Ok(Chunk { area, start: *next - stored, len })
    }
}

/// Bytes that do not shrink stay as they are, which their unchanged length tells.
fn compress(bytes: &[u8]) -> Cow<'_, [u8]> {
    let frame = COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(bytes));
    frame.ok().filter(|frame| frame.len() < bytes.len()).map_or(bytes.into(), Cow::Owned)
}

fn decompress(frame: &[u8], len: usize) -> Result<Cow<'_, [u8]>, Damaged> {
    if frame.len() == len {
        return Ok(frame.into());
    }
    let bytes = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, len.min(UNPACKED_BYTES)));
    bytes.ok().filter(|bytes| bytes.len() == len).map(Cow::Owned).ok_or(Damaged)
}

/// Changes what a body holds and mends its checksum, as a faulty sender might.
#[cfg(test)]
pub fn altered(body: Vec<u8>, alter: impl FnOnce([&mut Vec<u8>; 4])) -> Vec<u8> {
    let Packed { body, head, small, own_start } = Packed::open(body).unwrap();
    let (layout, words): (Vec<u8>, _) = postcard::take_from_bytes(&head).unwrap();
    let mut packer = Packer { layout, words: words.into(), small, own: body[own_start..].into() };
    alter([&mut packer.layout, &mut packer.words, &mut packer.small, &mut packer.own]);
    packer.finish()
}
