//! The files that the collector's paths stand for. Folders are listed again only when one has changed.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{self, Path, PathBuf},
    time::{Duration, Instant},
};

use glob::{MatchOptions, Pattern};
use logvane_model::Time;
use serde::{Deserialize, Serialize};

use super::{CollectError, Result};
use crate::file::{name::unrotated, walk};

/// A file system's clock is coarse, so a second change this soon may leave the same time.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// For the changes that no folder's time shows, such as a permission that was mended.
const LIST_EVERY: Duration = Duration::from_secs(60);
const WILDCARDS: [char; 3] = ['*', '?', '['];

/// A device and an inode on it. It tells files apart only while they are open.
pub type Inode = (u64, u64);

pub fn inode_of(metadata: &Metadata) -> Inode {
    (metadata.dev(), metadata.ino())
}

/// Changes when a file or a folder does.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    pub modified_nanos: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified_nanos =
            metadata.mtime().saturating_mul(1_000_000_000).saturating_add(metadata.mtime_nsec());
        Self { length: metadata.len(), modified_nanos }
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::of(&metadata))
    }

    pub fn age(self) -> Duration {
        Duration::from_millis(Time::now().millis().abs_diff(self.modified_nanos / 1_000_000))
    }
}

pub struct Found {
    pub path: PathBuf,
    /// No path names it, but it is a rotated form of a file that one does.
    pub is_sibling: bool,
}

#[derive(Default)]
pub struct Listing {
    pub files: HashMap<Inode, Found>,
    pub problems: Vec<String>,
    watched: BTreeMap<PathBuf, Option<Stamp>>,
    /// The files whose rotated forms are wanted.
    named: BTreeSet<PathBuf>,
}

struct Root {
    /// All of the path, or the part before its first wildcard.
    start: PathBuf,
    glob: Option<(Pattern, usize)>,
}

pub struct Finder {
    roots: Vec<Root>,
    skipped: Vec<PathBuf>,
    watched: BTreeMap<PathBuf, Option<Stamp>>,
    /// `None` if the next look must list the folders.
    pub listed: Option<Instant>,
}

impl Finder {
    pub fn new(paths: &[PathBuf], skipped: &[PathBuf]) -> Result<Self> {
        let root = |path: &PathBuf| {
            Root::new(path).map_err(|error| {
                CollectError::Path(format!("{} is not a path or a glob: {error}", path.display()))
            })
        };
        let skipped = skipped.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Ok(Self {
            roots: paths.iter().map(root).collect::<Result<_>>()?,
            skipped,
            watched: BTreeMap::new(),
            listed: None,
        })
    }

    pub fn watched(&self) -> usize {
        self.watched.len()
    }

    /// `None` if nothing has come, gone or moved since the last listing.
    pub fn look(&mut self) -> Option<Listing> {
        let is_unchanged = || self.watched.iter().all(|(folder, stamp)| Stamp::at(folder) == *stamp);
        if self.listed.is_some_and(|listed| listed.elapsed() < LIST_EVERY) && is_unchanged() {
            return None;
        }
        let mut listing = Listing::default();
        self.roots.iter().for_each(|root| listing.add_root(root, &self.skipped));
        listing.add_siblings();
        self.watched = std::mem::take(&mut listing.watched);
        self.listed =
            self.watched.values().flatten().all(|stamp| stamp.age() > CLOCK_TICK).then(Instant::now);
        Some(listing)
    }
}

impl Root {
    fn new(given: &Path) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let is_plain = |part: &path::Component| !part.as_os_str().to_string_lossy().contains(WILDCARDS);
        let plain: PathBuf = given.components().take_while(is_plain).collect();
        if plain == given || given.exists() {
            return Ok(Self { start: path::absolute(given)?, glob: None });
        }
        let wild = given.strip_prefix(&plain)?;
        let depth = if wild.iter().any(|part| part == "**") { usize::MAX } else { wild.iter().count() };
        let glob = Some((Pattern::new(&wild.to_string_lossy())?, depth));
        Ok(Self { start: path::absolute(Path::new(".").join(plain))?, glob })
    }
}

impl Listing {
    fn add_root(&mut self, Root { start, glob }: &Root, skipped: &[PathBuf]) {
        let Some((pattern, depth)) = glob else { return self.add_named(start, skipped) };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.watch(start);
        for entry in walk(start, *depth, skipped) {
            match entry {
                Ok(entry)
                    if entry
                        .path()
                        .strip_prefix(start)
                        .is_ok_and(|path| pattern.matches_path_with(path, options)) =>
                {
                    self.add_named(entry.path(), skipped);
                }
                Ok(entry) if entry.file_type().is_dir() && entry.depth() < *depth => self.watch(entry.path()),
                Ok(_) => {}
                Err(error) => self.problems.push(format!("cannot list {}: {error}", start.display())),
            }
        }
    }

    fn add_named(&mut self, path: &Path, skipped: &[PathBuf]) {
        if !path.is_dir() {
            self.named.insert(path.into());
            return self.add_file(path, false);
        }
        if path.canonicalize().is_ok_and(|path| skipped.contains(&path)) {
            return self.problems.push(format!(
                "{} holds Logvane's own files; name the logs in it with a glob",
                path.display()
            ));
        }
        for entry in walk(path, usize::MAX, skipped) {
            match entry {
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => self.watch(entry.path()),
                Ok(entry) if entry.path_is_symlink() && !entry.path().is_file() => {}
                Ok(entry) => self.add_file(entry.path(), false),
                Err(error) => self.problems.push(format!("cannot list all of {}: {error}", path.display())),
            }
        }
    }

    /// A link stands for its target, as Kubernetes makes them, so that the file is read once.
    fn add_file(&mut self, path: &Path, is_sibling: bool) {
        match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_file() => {
                self.files
                    .entry(inode_of(&metadata))
                    .or_insert_with(|| Found { path: path.into(), is_sibling });
            }
            Ok(metadata) if metadata.is_symlink() => {
                if let Ok(target) = path.canonicalize() {
                    self.add_file(&target, is_sibling);
                    self.named.insert(target);
                }
            }
            Err(error) if self.named.contains(path) => {
                self.problems.push(format!("cannot read {}: {error}", path.display()))
            }
            Ok(_) if self.named.contains(path) => {
                self.problems.push(format!("{} is not a file; `logvane import` reads pipes", path.display()))
            }
            _ => {}
        }
    }

    fn add_siblings(&mut self) {
        let named = std::mem::take(&mut self.named);
        for folder in BTreeSet::from_iter(named.iter().filter_map(|path| path.parent())) {
            self.watch(folder);
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (path, log) = (entry.path(), unrotated(&entry.path()));
                // The named file is taken again, since it may have been made after it was looked for.
                if named.contains(&log) || named.contains(&path) {
                    self.add_file(&path, !named.contains(&path));
                }
            }
        }
    }

    fn watch(&mut self, folder: &Path) {
        self.watched.entry(folder.into()).or_insert_with(|| Stamp::at(folder));
    }
}
