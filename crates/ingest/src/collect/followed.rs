//! One open file: when it is read, when its last event is sent, and when it is done with.

use std::{
    fs::File,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_store::{FileCheckpoint, Result};

use super::{
    Waits,
    finder::{Inode, Stamp},
};
use crate::file::{
    name::is_rotated,
    reader::{Reach, Reader, Tools},
};

/// A file that grew within this time is looked at in every step.
const LIVELY_FOR: Duration = Duration::from_secs(30);

/// Before a container's next file takes over its last records, it is read to its end once more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    No,
    Asked,
    Ready,
}

pub struct Followed {
    pub file: Arc<File>,
    pub inode: Inode,
    /// Where it was last seen.
    pub path: PathBuf,
    pub reader: Reader,
    /// As it was before it was last read to its end.
    pub stamp: Option<Stamp>,
    pub is_at_end: bool,
    /// It was deleted, or moved out of sight. Its writer may still have it open.
    pub is_gone: bool,
    pub is_done: bool,
    pub handover: Handover,
    /// When it last grew or moved.
    pub changed: Instant,
}

impl Followed {
    pub fn new(file: Arc<File>, inode: Inode, path: PathBuf, checkpoint: FileCheckpoint) -> Self {
        Self {
            reader: Reader::new(&file, checkpoint),
            file,
            inode,
            path,
            stamp: None,
            is_at_end: false,
            is_gone: false,
            is_done: false,
            handover: Handover::No,
            changed: Instant::now(),
        }
    }

    pub fn is_due(&self, waits: Waits, looks: bool) -> bool {
        let is_lively = || self.stamp.is_some_and(|stamp| stamp.age() < LIVELY_FOR);
        !self.is_at_end
            || self.handover == Handover::Asked
            || !self.reader.is_settled()
            || self.has_lingered(waits)
            || ((looks || is_lively()) && self.stamp_now() != self.stamp)
    }

    /// Reads about `most` bytes, and returns how many. At the end it settles what has waited enough.
    pub fn read(
        &mut self,
        most: usize,
        waits: Waits,
        chunk: &mut Vec<u8>,
        tools: &mut Tools<'_>,
    ) -> Result<usize> {
        let (stamp, mut read) = (self.stamp_now(), 0);
        self.is_at_end = false;
        while !self.is_at_end && read < most {
            self.reader.read(chunk, tools)?;
            self.is_at_end = chunk.is_empty();
            read += chunk.len();
        }
        if read > 0 {
            self.changed = Instant::now();
        }
        if self.is_at_end {
            self.stamp = stamp;
            self.settle(waits, tools)?;
        }
        self.reader.shrink();
        Ok(read)
    }

    fn settle(&mut self, waits: Waits, tools: &mut Tools<'_>) -> Result<()> {
        if self.reader.content.is_replaced {
            self.handover = Handover::No;
        } else if self.handover != Handover::No {
            self.handover = Handover::Ready;
            return if self.is_over() { self.reader.end(tools) } else { Ok(()) };
        }
        let content = &self.reader.content;
        self.is_done = content.is_replaced || content.failure.is_some() || self.has_lingered(waits);
        if self.is_done {
            // A file that was truncated or failed may be read on in a copy, with its last line whole.
            if !content.is_replaced && content.failure.is_none() {
                self.reader.end(tools)?;
            }
            return self.reader.settle(|_| Some(Reach::Everything), tools);
        }
        let is_running = self.reader.is_container() && !is_rotated(&self.path);
        let line_wait = if is_running { waits.container_line } else { waits.line };
        let reach = |quiet: Duration| match quiet {
            _ if quiet >= line_wait => Some(Reach::Everything),
            _ => (quiet >= waits.event).then_some(Reach::WholeLines),
        };
        self.reader.settle(reach, tools)
    }

    /// Whether its log has gone on to another file.
    pub fn is_over(&self) -> bool {
        self.is_gone || is_rotated(&self.path)
    }

    fn has_lingered(&self, waits: Waits) -> bool {
        (self.is_gone || self.reader.content.is_gzip()) && self.changed.elapsed() >= waits.linger
    }

    fn stamp_now(&self) -> Option<Stamp> {
        self.file.metadata().ok().map(|metadata| Stamp::of(&metadata))
    }
}
