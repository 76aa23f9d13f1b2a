//! Reads one file from its checkpoint on, for as long as it grows.
//!
//! Only the next record shows that one has ended. So the last is held, until the caller settles it:
//! then it is handed over as it stands, and again if it grows.

use std::{
    fs::File,
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use encoding_rs::Decoder;
use logvane_store::{FileCheckpoint, Framing, Result};

pub use super::lane::{Reach, Tools};
use super::{
    bytes::{CHUNK_BYTES, Content},
    identity::length_of,
    lane::{Lane, Last},
    wrapped::{LANES, Wrapped},
};

/// Earlier lengths of a file that are remembered, to recognise an older copy of it.
const REMEMBERED_READINGS: usize = 16;

enum Decoding {
    /// `to_skip` counts the decoded bytes that were read in an earlier run.
    Text {
        decoder: Decoder,
        to_skip: usize,
    },
    Container(Box<Wrapped>),
}

pub struct Reader {
    pub content: Content,
    /// Its bookmarks are in the lanes.
    checkpoint: FileCheckpoint,
    decoding: Decoding,
    lanes: Vec<Lane>,
    /// The lanes whose last record is noted but not handed over.
    unsent: Vec<(usize, Reach)>,
    pub had_bad_bytes: bool,
    /// Its checkpoint has moved, or it has handed something over. The caller clears it.
    pub has_moved: bool,
}

impl Reader {
    pub fn new(file: &Arc<File>, mut checkpoint: FileCheckpoint) -> Self {
        let (mut content, encoding) = (Content::open(file), checkpoint.settings.encoding());
        let is_container = checkpoint.framing == Framing::Container;
        let lane = |(bookmark, stdio): (_, Option<_>)| Lane::new(bookmark, stdio.filter(|_| is_container));
        let mut lanes: Vec<_> =
            mem::take(&mut checkpoint.bookmarks).into_iter().zip(LANES).map(lane).collect();
        let decoding = if is_container && lanes.len() == LANES.len() {
            let wrapped = Wrapped::new(&mut lanes, encoding);
            content.pass_to(wrapped.offset());
            Decoding::Container(wrapped.into())
        } else {
            let to_skip = lanes.first().map_or(0, |lane| lane.bookmark.resume.offset as usize);
            Decoding::Text { decoder: encoding.new_decoder(), to_skip }
        };
        Self {
            content,
            checkpoint,
            decoding,
            lanes,
            unsent: Vec::new(),
            had_bad_bytes: false,
            has_moved: false,
        }
    }

    /// Reads one chunk into `chunk`, which is left empty at the end of the file.
    pub fn read(&mut self, chunk: &mut Vec<u8>, tools: &mut Tools<'_>) -> Result<()> {
        self.content.read(chunk, CHUNK_BYTES);
        if chunk.is_empty() {
            return Ok(());
        }
        self.has_moved = true;
        self.feed(Some(chunk), tools)
    }

    /// Says that nothing more will come, so that bytes which are waiting for more are taken as they are.
    pub fn end(&mut self, tools: &mut Tools<'_>) -> Result<()> {
        self.feed(None, tools)
    }

    fn feed(&mut self, chunk: Option<&[u8]>, tools: &mut Tools<'_>) -> Result<()> {
        let mut grew = [false; LANES.len()];
        match (&mut self.decoding, &mut self.lanes[..], chunk) {
            (Decoding::Container(wrapped), lanes, Some(chunk)) => grew = wrapped.feed(chunk, lanes),
            (Decoding::Container(wrapped), lanes, None) => wrapped.unwrap_rest(lanes, &mut grew),
            (Decoding::Text { decoder, to_skip }, [Lane { text, .. }, ..], _) => {
                let (bytes, before) = (chunk.unwrap_or_default(), text.len());
                text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                // A character that the file's end cuts is no sign of another encoding.
                self.had_bad_bytes |=
                    decoder.decode_to_string(bytes, text, chunk.is_none()).2 && chunk.is_some();
                if chunk.is_none() {
                    *decoder = decoder.encoding().new_decoder_without_bom_handling();
                }
                *to_skip -= text.drain(..text.floor_char_boundary(*to_skip)).as_str().len();
                if self.checkpoint.framing == Framing::CarriageReturns {
                    *text = text.replace('\r', "\n");
                }
                grew[0] = text.len() > before;
            }
            (Decoding::Text { .. }, [], _) => {}
        }
        for (lane, _) in self.lanes.iter_mut().zip(grew).filter(|(_, grew)| *grew) {
            (lane.grown, lane.settled, self.has_moved) = (Instant::now(), None, true);
            lane.split(lane.text.len(), Last::Hold, &self.checkpoint.labels, tools)?;
        }
        Ok(())
    }

    /// Notes the last record of each lane, as far as `reach` allows for one that has been quiet that long.
    /// Call it at the end of the file, and `send_settled` after it.
    pub fn settle(&mut self, reach: impl Fn(Duration) -> Option<Reach>, tools: &mut Tools<'_>) -> Result<()> {
        for index in 0..self.lanes.len() {
            let lane = &self.lanes[index];
            let Some(mut reach) = reach(lane.grown.elapsed()).filter(|reach| Some(*reach) > lane.settled)
            else {
                continue;
            };
            // What was handed over is never made shorter.
            let was_sent_unfinished = lane.bookmark.open.as_ref().is_some_and(|open| open.is_unfinished);
            if was_sent_unfinished || !self.has_unfinished(index) {
                reach = Reach::Everything;
            }
            // Twice the length leaves a revision free for withdrawing this one.
            let note = Last::Note(self.content.so_far().0 * 2);
            self.has_moved |= self.split_last(index, reach, note, tools)? || was_sent_unfinished;
            self.lanes[index].settled = Some(reach);
            self.unsent.push((index, reach));
        }
        Ok(())
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn send_settled(&mut self, tools: &mut Tools<'_>) -> Result<()> {
        for (index, reach) in mem::take(&mut self.unsent) {
            self.split_last(index, reach, Last::Send, tools)?;
            self.has_moved = true;
        }
        Ok(())
    }

    fn split_last(&mut self, index: usize, reach: Reach, last: Last, tools: &mut Tools<'_>) -> Result<bool> {
        let (lane, labels) = (&mut self.lanes[index], &self.checkpoint.labels);
        match (&self.decoding, reach) {
            (_, Reach::WholeLines) => {
                lane.split(lane.text.rfind('\n').map_or(0, |end| end + 1), last, labels, tools)
            }
            (Decoding::Container(wrapped), _) if let Some((start, line)) = wrapped.unfinished(index) => {
                lane.text.push_str(&line);
                lane.starts.push(start);
                let outcome = lane.split(lane.text.len(), last, labels, tools);
                lane.text.truncate(lane.text.len().saturating_sub(line.len()));
                lane.starts.pop();
                outcome
            }
            _ => lane.split(lane.text.len(), last, labels, tools),
        }
    }

    fn has_unfinished(&self, index: usize) -> bool {
        match &self.decoding {
            Decoding::Container(wrapped) => wrapped.unfinished(index).is_some(),
            Decoding::Text { .. } => {
                self.lanes[index].text.chars().next_back().is_some_and(|last| last != '\n')
            }
        }
    }

    /// Whether no lane holds anything that has not been noted.
    pub fn is_settled(&self) -> bool {
        self.lanes.iter().all(|lane| lane.settled == Some(Reach::Everything))
    }

    /// Whether all that was read has been handed over.
    pub fn is_whole(&self) -> bool {
        let is_torn = matches!(&self.decoding, Decoding::Container(wrapped) if wrapped.has_torn_line());
        self.is_settled()
            && !self.has_unsent()
            && !is_torn
            && self.content.so_far().0 >= length_of(&self.checkpoint)
    }

    pub fn is_container(&self) -> bool {
        self.checkpoint.framing == Framing::Container
    }

    /// Whether a container's file had lines that no wrapper fits.
    pub fn has_damaged_lines(&self) -> bool {
        self.is_container() && self.lanes.last().is_some_and(|lane| !lane.text.is_empty())
    }

    /// Lets the next file of a container go on with the records that this one ends in.
    pub fn carry_to(&mut self, next: &mut FileCheckpoint) {
        let Decoding::Container(wrapped) = &mut self.decoding else { return };
        for (index, (lane, bookmark)) in self.lanes.iter_mut().zip(&mut next.bookmarks).enumerate() {
            wrapped.carry(index, lane, bookmark);
            lane.settled = Some(Reach::Everything);
        }
        self.has_moved = true;
    }

    /// Gives back the room that a busy moment took, since thousands of readers can be open.
    pub fn shrink(&mut self) {
        for lane in &mut self.lanes {
            lane.text.shrink_to_fit();
            lane.starts.shrink_to_fit();
        }
    }

    /// Where reading goes on, once all that was handed over is durable.
    pub fn checkpoint(&mut self) -> FileCheckpoint {
        if self.content.so_far().0 > length_of(&self.checkpoint) {
            let hashes = &mut self.checkpoint.hashes;
            hashes.push(self.content.so_far());
            hashes.drain(..hashes.len().saturating_sub(REMEMBERED_READINGS));
        }
        let bookmark = |(index, lane): (usize, &Lane)| match &self.decoding {
            Decoding::Container(wrapped) => wrapped.bookmark(index, lane),
            Decoding::Text { .. } => lane.bookmark.clone(),
        };
        let bookmarks = self.lanes.iter().enumerate().map(bookmark).collect();
        FileCheckpoint { bookmarks, is_whole: self.is_whole(), ..self.checkpoint.clone() }
    }
}
