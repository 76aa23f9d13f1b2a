//! A file's content, gunzipped if need be, in chunks and with a running hash.

use std::{
    fs::File,
    io::{self, Read},
    os::unix::fs::FileExt,
    sync::Arc,
};

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use xxhash_rust::xxh3::Xxh3Default;

pub const CHUNK_BYTES: u64 = 256 << 10;
pub const START_BYTES: u64 = 1 << 20;
/// How much of each end of what was read is compared with the file, to notice a rewrite.
const EDGE_BYTES: usize = 256;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Reads without the handle's own position, which several readers would share.
struct Cursor {
    file: Arc<File>,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, self.offset).inspect(|length| self.offset += *length as u64)
    }
}

enum Bytes {
    Plain { cursor: Cursor, head: Vec<u8>, tail: Vec<u8> },
    Gzip(Box<MultiGzDecoder<Cursor>>),
}

pub struct Content {
    bytes: Bytes,
    hasher: Xxh3Default,
    len: u64,
    /// Why it ended early, as a gzip file does that is still being written.
    pub failure: Option<io::Error>,
    /// The file no longer holds what was read: it was truncated, and perhaps written again.
    pub is_replaced: bool,
}

impl Content {
    pub fn open(file: &Arc<File>) -> Self {
        let cursor = Cursor { file: file.clone(), offset: 0 };
        let bytes = match holds(file, 0, &GZIP_MAGIC) {
            true => Bytes::Gzip(Box::new(MultiGzDecoder::new(cursor))),
            false => Bytes::Plain { cursor, head: Vec::new(), tail: Vec::new() },
        };
        Self { bytes, hasher: Xxh3Default::new(), len: 0, failure: None, is_replaced: false }
    }

    pub fn is_gzip(&self) -> bool {
        matches!(self.bytes, Bytes::Gzip(_))
    }

    /// Fills `chunk` with up to `most` bytes, and with none only at the end.
    pub fn read(&mut self, chunk: &mut Vec<u8>, most: u64) {
        chunk.clear();
        match &mut self.bytes {
            _ if self.failure.is_some() || self.is_replaced => {}
            Bytes::Gzip(decoder) => self.failure = decoder.take(most).read_to_end(chunk).err(),
            Bytes::Plain { cursor, head, tail } => {
                self.failure = cursor.take(most).read_to_end(chunk).err();
                // Checked after reading, so that no byte of a new content passes for more of the old.
                self.is_replaced =
                    !holds(&cursor.file, 0, head) || !holds(&cursor.file, self.len - tail.len() as u64, tail);
                if self.is_replaced {
                    chunk.clear();
                }
                head.extend(chunk.iter().take(EDGE_BYTES - head.len()));
                tail.extend(&chunk[chunk.len().saturating_sub(EDGE_BYTES)..]);
                tail.drain(..tail.len().saturating_sub(EDGE_BYTES));
            }
        }
        self.hasher.update(chunk);
        self.len += chunk.len() as u64;
    }

    /// Reads on until `length` bytes have been read. Says no if it ends first.
    pub fn pass_to(&mut self, length: u64) -> bool {
        let mut chunk = Vec::new();
        while self.len < length {
            self.read(&mut chunk, CHUNK_BYTES.min(length - self.len));
            if chunk.is_empty() {
                return false;
            }
        }
        true
    }

    /// The length and hash of what has been read.
    pub fn so_far(&self) -> (u64, u64) {
        (self.len, self.hasher.digest())
    }

    /// How far the file itself has been read.
    pub fn file_position(&self) -> u64 {
        match &self.bytes {
            Bytes::Plain { cursor, .. } => cursor.offset,
            Bytes::Gzip(decoder) => decoder.get_ref().offset,
        }
    }
}

fn holds(file: &File, offset: u64, expected: &[u8]) -> bool {
    let found = &mut [0; EDGE_BYTES][..expected.len()];
    file.read_exact_at(found, offset).is_ok() && found == expected
}

/// The first part of a file's content.
pub struct Start {
    pub bytes: Vec<u8>,
    pub hash: (u64, u64),
}

impl Start {
    pub fn of(file: &Arc<File>) -> io::Result<Self> {
        let (mut content, mut bytes) = (Content::open(file), Vec::new());
        content.read(&mut bytes, START_BYTES);
        match content.failure.take() {
            Some(failure) if bytes.is_empty() => Err(failure),
            _ => Ok(Self { bytes, hash: content.so_far() }),
        }
    }
}

/// A log can have a run of NULs where it was truncated, but not one after another.
pub fn is_binary(start: &[u8]) -> bool {
    let sample = &start[..start.len().min(4096)];
    let runs_of_nuls = sample.windows(2).filter(|pair| pair[0] != 0 && pair[1] == 0).count();
    runs_of_nuls > 8 && Encoding::for_bom(sample).is_none()
}
