//! One day's bodies, one after another in a few large files.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::FileExt,
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

/// Freeing the space of deleted bodies copies at most about this much at a time.
const SEGMENT_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub segment: u32,
    pub offset: u64,
    pub len: u32,
}

/// The caller lets only one thread at a time change a day's files.
pub struct Segments(pub PathBuf);

impl Segments {
    /// Each segment's size, by its number.
    pub fn sizes(&self) -> io::Result<BTreeMap<u32, u64>> {
        let mut sizes = BTreeMap::new();
        for entry in absent_is_empty(fs::read_dir(&self.0))?.into_iter().flatten() {
            let entry = entry?;
            if let Some(number) = entry.file_name().to_str().and_then(|name| name.parse().ok()) {
                sizes.insert(number, entry.metadata()?.len());
            }
        }
        Ok(sizes)
    }

    /// Appends durably to the last segment, unless that is full or is the one to avoid.
    pub fn append(&self, bodies: &[&[u8]], avoid: Option<u32>) -> io::Result<Vec<Location>> {
        let (segment, mut offset) = match self.sizes()?.pop_last() {
            Some((last, size)) if size < SEGMENT_BYTES && Some(last) != avoid => (last, size),
            last => (last.map_or(0, |(number, _)| number + 1), 0),
        };
        fs::create_dir_all(&self.0)?;
        let mut file = File::options().create(true).append(true).open(self.path(segment))?;
        file.write_all(&bodies.concat())?;
        file.sync_data()?;
        if offset == 0 {
            // A new file is durable only once the folders that lead to it are.
            self.0.ancestors().take(3).try_for_each(|folder| File::open(folder)?.sync_all())?;
        }
        let locate = |body: &&[u8]| {
            offset += body.len() as u64;
            Location { segment, offset: offset - body.len() as u64, len: body.len() as u32 }
        };
        Ok(bodies.iter().map(locate).collect())
    }

    /// A body whose file is gone or cut short comes back empty, which its checksum then reports.
    pub fn read(&self, locations: impl Iterator<Item = Location>) -> io::Result<Vec<Vec<u8>>> {
        let mut files = BTreeMap::new();
        let read = |Location { segment, offset, len }| {
            let file = match files.entry(segment) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(slot) => slot.insert(absent_is_empty(File::open(self.path(segment)))?),
            };
            let mut body = vec![0; len as usize];
            match file.as_ref().map(|file| file.read_exact_at(&mut body, offset)) {
                Some(Ok(())) => Ok(body),
                Some(Err(error)) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
                _ => Ok(Vec::new()),
            }
        };
        locations.map(read).collect()
    }

    pub fn remove(&self, segment: u32) -> io::Result<()> {
        fs::remove_file(self.path(segment))
    }

    pub fn remove_all(&self) -> io::Result<()> {
        absent_is_empty(fs::remove_dir_all(&self.0)).map(drop)
    }

    fn path(&self, segment: u32) -> PathBuf {
        self.0.join(format!("{segment:06}"))
    }
}

fn absent_is_empty<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
