//! A file's content, gunzipped if need be, in chunks and with a running hash.

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use xxhash_rust::xxh3::Xxh3Default;

pub const CHUNK_BYTES: u64 = 1 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub struct Content<'a> {
    file: &'a File,
    reader: Box<dyn Read + 'a>,
    hasher: Xxh3Default,
    len: u64,
    /// Why it ended early, as a gzip file does that is still being written.
    pub failure: Option<io::Error>,
}

impl<'a> Content<'a> {
    pub fn open(mut file: &'a File) -> io::Result<Self> {
        let mut magic = Vec::new();
        file.rewind()?;
        file.take(2).read_to_end(&mut magic)?;
        file.rewind()?;
        let reader: Box<dyn Read> =
            if magic == GZIP_MAGIC { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        Ok(Self { file, reader, hasher: Xxh3Default::new(), len: 0, failure: None })
    }

    /// Fills `chunk` with up to `most` bytes, and with none only at the end.
    pub fn read(&mut self, chunk: &mut Vec<u8>, most: u64) {
        chunk.clear();
        if self.failure.is_none() {
            self.failure = self.reader.by_ref().take(most).read_to_end(chunk).err();
        }
        self.hasher.update(chunk);
        self.len += chunk.len() as u64;
    }

    /// The length and hash of what has been read.
    pub fn so_far(&self) -> (u64, u64) {
        (self.len, self.hasher.digest())
    }

    /// How far the file itself has been read.
    pub fn file_position(&mut self) -> u64 {
        self.file.stream_position().unwrap_or(0)
    }
}

/// The first chunk of a file's content.
pub struct Start {
    pub bytes: Vec<u8>,
    pub hash: (u64, u64),
}

impl Start {
    pub fn of(file: &File) -> io::Result<Self> {
        let (mut content, mut bytes) = (Content::open(file)?, Vec::new());
        content.read(&mut bytes, CHUNK_BYTES);
        match content.failure.take() {
            Some(failure) if bytes.is_empty() => Err(failure),
            _ => Ok(Self { bytes, hash: content.so_far() }),
        }
    }

    /// A log can have a run of NULs where it was truncated, but not one after another.
    pub fn is_binary(&self) -> bool {
        let sample = &self.bytes[..self.bytes.len().min(4096)];
        let runs_of_nuls = sample.windows(2).filter(|pair| pair[0] != 0 && pair[1] == 0).count();
        runs_of_nuls > 8 && Encoding::for_bom(sample).is_none()
    }
}
