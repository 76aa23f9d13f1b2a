//! The files of one shelf's log: numbered segments, and a mark of how far they are durable.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::xxh3_64;

use super::files::{absent_is_none, numbered_files, open_to_write, sync_folder};

const MARK: &str = "durable";

/// A segment's number, and an offset in it.
pub type Position = (u32, u64);

/// The caller lets only one thread at a time change it.
pub struct Log {
    pub folder: PathBuf,
    /// Each segment is written twice, since the index does not have the newest rows on disk.
    pub has_copies: bool,
}

impl Log {
    pub fn path(&self, segment: u32) -> PathBuf {
        self.folder.join(format!("{segment:06}"))
    }

    pub fn copy_path(&self, segment: u32) -> PathBuf {
        self.path(segment).with_extension("copy")
    }

    /// Each file's size, by its number.
    pub fn sizes(&self) -> io::Result<BTreeMap<u32, u64>> {
        numbered_files(&self.folder, "")
    }

    /// Writes durably, with one sync.
    pub fn append(&self, (segment, offset): Position, bytes: &[u8]) -> io::Result<()> {
        let file = open_to_write(&self.path(segment))?;
        let write = || {
            file.write_all_at(bytes, offset)?;
            file.sync_data()?;
            if offset == 0 {
                sync_folder(&self.folder)?;
            }
            if self.has_copies {
                open_to_write(&self.copy_path(segment))?.write_all_at(bytes, offset)?;
            }
            self.set_mark((segment, offset + bytes.len() as u64))
        };
        // What this cannot cut off lies past the mark, and the next write covers it.
        write().inspect_err(|_| drop(file.set_len(offset)))
    }

    /// The mark tells a write that a kill cut short from a log that has lost its end. It needs no
    /// sync: it is written after the bytes that it speaks of, so a power cut only leaves it behind.
    pub fn set_mark(&self, (segment, offset): Position) -> io::Result<()> {
        let position = [&segment.to_be_bytes()[..], &offset.to_be_bytes()].concat();
        let bytes = [&position[..], &xxh3_64(&position).to_be_bytes()].concat();
        open_to_write(&self.folder.join(MARK))?.write_all_at(&bytes, 0)
    }

    /// `None` if it is gone or damaged.
    pub fn mark(&self) -> io::Result<Option<Position>> {
        let bytes = absent_is_none(fs::read(self.folder.join(MARK)))?.unwrap_or_default();
        let read = || {
            let (segment, rest) = bytes.split_first_chunk()?;
            let (offset, checksum) = rest.split_first_chunk()?;
            (checksum.starts_with(&xxh3_64(&bytes[..12]).to_be_bytes()))
                .then(|| (u32::from_be_bytes(*segment), u64::from_be_bytes(*offset)))
        };
        Ok(read())
    }

    /// All that follows a position in its segment.
    pub fn read_from(&self, (segment, offset): Position) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(mut file) = absent_is_none(File::open(self.path(segment)))? {
            file.seek(SeekFrom::Start(offset))?;
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// A body whose file is gone or cut short comes back empty, which its checksum then reports.
    pub fn read_bodies(&self, places: Vec<Option<(u32, Range<u64>)>>) -> io::Result<Vec<Option<Vec<u8>>>> {
        let mut files = BTreeMap::new();
        let mut read = |(segment, range): (u32, Range<u64>)| {
            let file = match files.entry(segment) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(slot) => slot.insert(absent_is_none(File::open(self.path(segment)))?),
            };
            let mut body = vec![0; (range.end - range.start) as usize];
            match file.as_ref().map(|file| file.read_exact_at(&mut body, range.start)) {
                Some(Ok(())) => Ok(body),
                Some(Err(error)) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
                _ => Ok(Vec::new()),
            }
        };
        places.into_iter().map(|place| place.map(&mut read).transpose()).collect()
    }

    /// Makes a segment end here, durably.
    pub fn cut(&self, (segment, offset): Position) -> io::Result<()> {
        let file = open_to_write(&self.path(segment))?;
        file.set_len(offset)?;
        file.sync_data()
    }

    /// Makes a segment's copy anew if its length differs, as after a kill between the two writes.
    pub fn renew_copy(&self, segment: u32) -> io::Result<()> {
        let (original, copy) = (self.path(segment), self.copy_path(segment));
        let len = |path: &Path| fs::metadata(path).map_or(0, |metadata| metadata.len());
        if self.has_copies && len(&original) > len(&copy) {
            fs::copy(original, copy)?;
        }
        Ok(())
    }

    /// The copy goes first, so that none is left without its segment.
    pub fn remove(&self, segment: u32) -> io::Result<()> {
        absent_is_none(fs::remove_file(self.copy_path(segment)))?;
        absent_is_none(fs::remove_file(self.path(segment))).map(drop)
    }
}
