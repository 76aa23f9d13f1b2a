//! The collector: follows files through rotation, and hands each event to an [`Outlet`] once.
//!
//! It works in steps. Each makes what it read durable before it saves how far it has come, and
//! reading is deterministic, so whatever a crash makes it read again adds nothing.

mod admission;
mod finder;
mod followed;
mod kafka;
mod patient;
mod printer;
mod recognition;
mod state;

use std::{
    collections::{BTreeMap, HashSet},
    io,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use logvane_parse::{Parser, Settings, SettingsError};
use logvane_store::{FileCheckpoint, StoreError};

use self::{
    admission::Waiting,
    finder::Finder,
    followed::{Followed, Handover},
    state::State,
};
pub use self::{
    kafka::{KafkaSender, SmallBatches},
    patient::Patient,
    printer::Printer,
};
pub use crate::file::outlet::{Batches, Outlet, Placed};
use crate::file::reader::Tools;

/// Read between two commits, which bounds memory.
const COMMIT_BYTES: usize = 4 << 20;
/// How often files that grew lately are looked at.
const STEP: Duration = Duration::from_millis(250);
/// Each quiet file and folder adds this to the time between looks, which bounds the cost of being idle.
const LOOK_COST: Duration = Duration::from_micros(750);
/// A position that is saved late only costs a replay.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// So that each is given once.
const REMEMBERED_WARNINGS: usize = 10_000;

#[derive(Debug, thiserror::Error)]
pub enum CollectError {
    #[error("{0}")]
    Path(String),
    #[error("cannot keep the collector's state in {}: {cause}; name another folder with --state", folder.display())]
    State { folder: PathBuf, cause: io::Error },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Outlet(#[from] StoreError),
}

type Result<T> = std::result::Result<T, CollectError>;

pub struct Options {
    /// Files, folders and globs.
    pub paths: Vec<PathBuf>,
    /// Folders that hold no logs, such as the store's.
    pub skipped: Vec<PathBuf>,
    /// With none, nothing is remembered.
    pub state: Option<PathBuf>,
    pub host: String,
    /// For new files. A file keeps those that it was first read with.
    pub settings: Settings,
}

/// How long a file must have been quiet.
#[derive(Clone, Copy)]
pub struct Waits {
    /// Before its last event is sent.
    pub event: Duration,
    /// Before a line of a plain file is sent without its end.
    pub line: Duration,
    /// And a line of a running container.
    pub container_line: Duration,
    /// Before it is let go of, once it is deleted or gzipped.
    pub linger: Duration,
}

impl Waits {
    pub const FOLLOWING: Self = Self {
        event: Duration::from_secs(1),
        line: Duration::from_secs(4),
        container_line: Duration::from_secs(4),
        linger: Duration::from_secs(5),
    };
    pub const ONCE: Self = Self {
        event: Duration::ZERO,
        line: Duration::ZERO,
        container_line: Duration::MAX,
        linger: Duration::ZERO,
    };
}

pub struct Collector<'a> {
    options: Options,
    outlet: &'a mut dyn Outlet,
    state: State,
    finder: Finder,
    /// By the number of their entry in the state, which is the order in which they were first read.
    followed: BTreeMap<u64, Followed>,
    waiting: Vec<Waiting>,
    parsers: Parsers,
    chunk: Vec<u8>,
    saved: Instant,
    warned: HashSet<String>,
    has_failed: bool,
}

impl<'a> Collector<'a> {
    pub fn open(mut options: Options, outlet: &'a mut dyn Outlet) -> Result<Self> {
        let state = State::open(options.state.as_deref())?;
        options.skipped.extend(options.state.clone());
        Ok(Self {
            finder: Finder::new(&options.paths, &options.skipped)?,
            options,
            outlet,
            state,
            followed: BTreeMap::new(),
            waiting: Vec::new(),
            parsers: Parsers::default(),
            chunk: Vec::new(),
            saved: Instant::now(),
            warned: HashSet::new(),
            has_failed: false,
        })
    }

    /// Follows the files until `stop` is set.
    pub fn follow(mut self, stop: &AtomicBool) -> Result<()> {
        let mut next_look = Instant::now();
        while !stop.load(Ordering::Relaxed) {
            let looks = Instant::now() >= next_look;
            let is_busy = self.step(Waits::FOLLOWING, looks)?;
            if looks {
                next_look = Instant::now() + LOOK_COST * (self.followed.len() + self.finder.watched()) as u32;
            }
            if !is_busy {
                thread::sleep(STEP);
            }
        }
        self.step(Waits { event: Duration::ZERO, ..Waits::FOLLOWING }, true)?;
        self.save()
    }

    /// Reads the files to their ends. Says whether all could be read.
    pub fn read_once(mut self, stop: &AtomicBool) -> Result<bool> {
        while self.step(Waits::ONCE, true)? && !stop.load(Ordering::Relaxed) {}
        for file in self.followed.values().filter(|file| file.is_at_end && !file.reader.is_whole()) {
            tracing::warn!(
                "the last line of {} has no line feed, so it is left for the next run; \
                 if the file is complete, read it with `logvane import`",
                file.path.display()
            );
        }
        self.save()?;
        Ok(!self.has_failed)
    }

    /// Says whether more can be done at once. With `looks` it also minds new and quiet files.
    pub fn step(&mut self, waits: Waits, looks: bool) -> Result<bool> {
        let is_handing_over = self.followed.values().any(|file| file.handover != Handover::No);
        let mut is_busy = (looks || is_handing_over) && self.admit()?;

        let (mut uncommitted, mut next) = (0, 0);
        while let Some((&number, file)) =
            self.followed.range_mut(next..).find(|(_, file)| file.is_due(waits, looks))
        {
            let parser = self.parsers.get(&self.state.entries[&number].checkpoint.settings)?;
            let tools = &mut Tools { parser, outlet: &mut *self.outlet };
            uncommitted += file.read(COMMIT_BYTES - uncommitted, waits, &mut self.chunk, tools)?;
            is_busy |= !file.is_at_end || file.handover != Handover::No;
            if uncommitted >= COMMIT_BYTES {
                self.commit()?;
                uncommitted = 0;
            }
            next = number + 1;
        }
        self.commit()?;
        self.send_settled()?;
        is_busy |= self.let_go();
        if self.saved.elapsed() >= SAVE_EVERY {
            self.save()?;
        }
        Ok(is_busy)
    }

    fn send_settled(&mut self) -> Result<()> {
        if !self.followed.values().any(|file| file.reader.has_unsent()) {
            return Ok(());
        }
        // A record that may have to be withdrawn must be on record before it is sent.
        if self.outlet.replaces() {
            self.save()?;
        }
        for (number, file) in self.followed.iter_mut().filter(|(_, file)| file.reader.has_unsent()) {
            let parser = self.parsers.get(&self.state.entries[number].checkpoint.settings)?;
            file.reader.send_settled(&mut Tools { parser, outlet: &mut *self.outlet })?;
        }
        self.commit()?;
        if self.outlet.replaces() { Ok(()) } else { self.save() }
    }

    /// Makes all that was handed over durable, and brings the state in memory up to it.
    fn commit(&mut self) -> Result<()> {
        let (mut checkpoints, mut moved) = (Vec::<FileCheckpoint>::new(), Vec::new());
        for (number, Followed { reader, .. }) in &mut self.followed {
            if reader.has_moved || reader.has_unsent() {
                let checkpoint = reader.checkpoint();
                checkpoints.extend(std::mem::take(&mut reader.has_moved).then(|| checkpoint.clone()));
                moved.push((*number, checkpoint));
            }
        }
        if !checkpoints.is_empty() {
            self.outlet.commit(checkpoints)?;
        }
        for (number, checkpoint) in moved {
            self.state.change(number, |entry| entry.checkpoint = checkpoint);
        }
        Ok(())
    }

    /// Closes the files that are done with, and says whether there were any.
    fn let_go(&mut self) -> bool {
        let done: Vec<_> = self.followed.extract_if(.., |_, file| file.is_done).collect();
        for (number, file) in &done {
            let content = &file.reader.content;
            if let Some(error) = &content.failure {
                self.report(format!("cannot read all of {}: {error}", file.path.display()));
            }
            // It is opened again only if it changes.
            let stamp = file.stamp.filter(|_| !content.is_replaced && !file.is_gone);
            self.state.change(*number, |entry| entry.finished = stamp.filter(|_| content.is_gzip()));
            self.waiting.push(Waiting::again(file, stamp));
        }
        !done.is_empty()
    }

    fn save(&mut self) -> Result<()> {
        self.saved = Instant::now();
        self.state.save()
    }

    /// Like `warn`, for something that should have been read.
    fn report(&mut self, problem: String) {
        self.has_failed = true;
        self.warn(problem);
    }

    fn warn(&mut self, warning: String) {
        if self.warned.len() >= REMEMBERED_WARNINGS {
            self.warned.clear();
        }
        if self.warned.insert(warning.clone()) {
            tracing::warn!("{warning}");
        }
    }
}

/// One for each set of settings, since a parser keeps nothing of a file.
#[derive(Default)]
struct Parsers(Vec<(Settings, Parser)>);

impl Parsers {
    fn get(&mut self, settings: &Settings) -> Result<&mut Parser> {
        let index = self.0.iter().position(|(known, _)| known == settings).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push((settings.clone(), Parser::new(settings)?));
        }
        Ok(&mut self.0[index].1)
    }
}
