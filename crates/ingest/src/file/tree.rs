//! Which of the things in a folder can be logs.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::labels::{DOCKER_CONFIG, DOCKER_LOG};

/// The folder and what is in it, down to `depth`. Left out are hidden and temporary files, the
/// `skipped` folders, and all of a Docker container's folder but its log: the rest holds secrets.
pub fn walk(
    folder: &Path,
    depth: usize,
    skipped: &[PathBuf],
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_dockers_own =
            || !name.contains(DOCKER_LOG) && entry.path().with_file_name(DOCKER_CONFIG).exists();
        let is_skipped = |folder: &PathBuf| {
            folder.file_name() == Some(entry.file_name())
                && entry.path().canonicalize().is_ok_and(|path| path == *folder)
        };
        let is_left_out = || name.starts_with('.') || name.ends_with(".tmp") || is_dockers_own();
        entry.depth() == 0 || !(is_left_out() || skipped.iter().any(is_skipped))
    })
}
