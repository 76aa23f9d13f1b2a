//! Small steps on files and folders.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io,
    path::Path,
};

pub fn absent_is_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn open_to_write(path: &Path) -> io::Result<File> {
    File::options().create(true).write(true).truncate(false).open(path)
}

/// A new or renamed file is durable only once its folder is.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

pub fn remove_folder(folder: &Path) -> io::Result<()> {
    absent_is_none(fs::remove_dir_all(folder)).map(drop)
}

/// Fills a folder under another name, so that it appears whole or not at all.
pub fn create_whole(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let draft = folder.with_extension("new");
    remove_folder(&draft)?;
    fs::create_dir_all(&draft)?;
    fill(&draft)?;
    remove_folder(folder)?;
    fs::rename(draft, folder)?;
    folder.parent().map_or(Ok(()), sync_folder)
}

/// The sizes of the files whose names are a number and then `suffix`.
pub fn numbered_files(folder: &Path, suffix: &str) -> io::Result<BTreeMap<u32, u64>> {
    let mut sizes = BTreeMap::new();
    for entry in absent_is_none(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        if let Some(number) =
            entry.file_name().to_str().and_then(|name| name.strip_suffix(suffix)?.parse().ok())
        {
            sizes.insert(number, entry.metadata()?.len());
        }
    }
    Ok(sizes)
}

/// Keeps other processes from a file or a folder while it lives.
pub struct Lock(File);

impl Lock {
    /// `None` if another has it.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        let file = File::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not do while a child that is being started shares the descriptor.
        let _ = self.0.unlock();
    }
}
