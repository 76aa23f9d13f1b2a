//! A container's file: unwraps its lines, and joins the pieces of each stream's lines in its lane.

use std::{borrow::Cow, mem};

use encoding_rs::{Encoding, UTF_8};
use logvane_model::{RecordId, Stdio, Time, limits::RECORD_BYTES};
use logvane_parse::{Unwrapper, cut_to};
use logvane_store::{Bookmark, CarriedLine, CarriedText, Point};
use memchr::memchr;

use super::lane::{Lane, LineStart};

/// The last has the lines that no wrapper fits, which must not join a record of the others.
pub const LANES: [Option<Stdio>; 3] = [Some(Stdio::Stdout), Some(Stdio::Stderr), None];
const DAMAGED: usize = 2;

/// A line of output is ended here, with room for one more piece and a mark within a record.
const JOINED_BYTES: usize = RECORD_BYTES - (256 << 10);
const LINE_BYTES: usize = RECORD_BYTES - 1024;
const JOIN_MARK: &[u8] = b" [cut by Logvane: the rest is in the next record]";
/// A line of the file that is longer has lost its end.
const WRAPPER_BYTES: usize = 4 * RECORD_BYTES;

pub fn first_time(start: &[u8]) -> Option<Time> {
    let (unwrapper, mut content) = (Unwrapper::default(), Vec::new());
    start
        .split(|byte| *byte == b'\n')
        .find_map(|line| unwrapper.read(Unwrapper::trim(line), &mut content)?.time)
}

/// A line of output whose last piece has not come.
#[derive(Default)]
struct Joining {
    start: Option<LineStart>,
    bytes: Vec<u8>,
    /// Pieces before this position were read in an earlier run.
    from: u64,
}

pub struct Wrapped {
    unwrapper: Unwrapper,
    /// Of CRI lines. Docker writes UTF-8 whatever it is given.
    encoding: &'static Encoding,
    /// The first line of the file that has not been unwrapped.
    next: Point,
    /// As much of that line as there is, but for the NULs before it.
    rest: Vec<u8>,
    nuls: u64,
    content: Vec<u8>,
    joining: [Joining; LANES.len()],
}

impl Wrapped {
    pub fn new(lanes: &mut [Lane], encoding: &'static Encoding) -> Self {
        let mut joining = <[Joining; LANES.len()]>::default();
        for (lane, joining) in lanes.iter_mut().zip(&mut joining) {
            joining.from = lane.bookmark.from;
            for CarriedLine { source, position, time, text } in lane.bookmark.carried.clone() {
                let start =
                    LineStart { id: RecordId { time, source, position }, point: lane.bookmark.resume };
                match text {
                    CarriedText::Whole(line) => push_line(lane, start, &line),
                    CarriedText::Unfinished(bytes) => (joining.start, joining.bytes) = (Some(start), bytes),
                }
                lane.settled = None;
            }
        }
        let next = lanes.iter().map(|lane| lane.bookmark.resume).min().unwrap_or_default();
        let (rest, content) = (Vec::new(), Vec::new());
        Self { unwrapper: Unwrapper::default(), encoding, next, rest, nuls: 0, content, joining }
    }

    /// The offset of the first byte that it wants.
    pub fn offset(&self) -> u64 {
        self.next.offset + self.nuls + self.rest.len() as u64
    }

    /// Returns which lanes grew.
    pub fn feed(&mut self, mut chunk: &[u8], lanes: &mut [Lane]) -> [bool; LANES.len()] {
        let mut grew = [false; LANES.len()];
        while let Some(end) = memchr(b'\n', chunk) {
            let line;
            (line, chunk) = chunk.split_at(end + 1);
            if self.rest.is_empty() {
                self.unwrap_line(line, lanes, &mut grew);
            } else {
                self.rest.extend(line);
                self.unwrap_rest(lanes, &mut grew);
            }
        }
        // Truncation under a writer leaves a run of NULs as long as the file was.
        let nuls = if self.rest.is_empty() { chunk.iter().take_while(|byte| **byte == 0).count() } else { 0 };
        self.nuls += nuls as u64;
        self.rest.extend(&chunk[nuls..]);
        if self.rest.len() > WRAPPER_BYTES {
            self.unwrap_rest(lanes, &mut grew);
        }
        grew
    }

    /// Takes the unfinished line of the file as it is.
    pub fn unwrap_rest(&mut self, lanes: &mut [Lane], grew: &mut [bool; LANES.len()]) {
        let line = mem::take(&mut self.rest);
        if !line.is_empty() {
            self.unwrap_line(&line, lanes, grew);
        }
    }

    #[inline]
    fn unwrap_line(&mut self, raw: &[u8], lanes: &mut [Lane], grew: &mut [bool; LANES.len()]) {
        let (point, line) = (self.next, Unwrapper::trim(raw));
        if !self.unwrap(line, point, lanes, grew) {
            let (torn, whole) = line.split_at(Unwrapper::next_start(line).unwrap_or(line.len()));
            self.keep_damaged(torn, point, lanes, grew);
            if !whole.is_empty() && !self.unwrap(whole, point, lanes, grew) {
                self.keep_damaged(whole, point, lanes, grew);
            }
        }
        self.next.offset += mem::take(&mut self.nuls) + raw.len() as u64;
    }

    #[inline]
    fn unwrap(
        &mut self,
        line: &[u8],
        point: Point,
        lanes: &mut [Lane],
        grew: &mut [bool; LANES.len()],
    ) -> bool {
        let mut content = mem::take(&mut self.content);
        let wrapper = self.unwrapper.read(line, &mut content);
        if let Some(wrapper) = wrapper {
            self.next.time = wrapper.time.unwrap_or(self.next.time);
            if line.starts_with(b"{") {
                self.encoding = UTF_8;
            }
            let (index, mut rest) = (usize::from(wrapper.stdio == Stdio::Stderr), &content[..]);
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |end| end + 1));
                grew[index] |= self.add_piece(index, piece, point, &mut lanes[index]);
            }
        }
        self.content = content;
        wrapper.is_some()
    }

    fn keep_damaged(
        &mut self,
        line: &[u8],
        point: Point,
        lanes: &mut [Lane],
        grew: &mut [bool; LANES.len()],
    ) {
        let piece = Vec::from_iter(line.iter().copied().filter(|byte| *byte != 0).chain([b'\n']));
        grew[DAMAGED] |= self.add_piece(DAMAGED, &piece, point, &mut lanes[DAMAGED]);
    }

    /// Says no to a piece that was read before.
    #[inline]
    fn add_piece(&mut self, index: usize, piece: &[u8], point: Point, lane: &mut Lane) -> bool {
        let joining = &mut self.joining[index];
        let id = RecordId { time: self.next.time, source: lane.bookmark.source, position: self.next.line };
        self.next.line += 1;
        if id.position < joining.from {
            return false;
        }
        let start = joining.start.take().unwrap_or(LineStart { id, point });
        match piece.strip_suffix(b"\n") {
            Some(line) if joining.bytes.is_empty() => push_line(lane, start, &decoded(line, self.encoding)),
            None if joining.bytes.len() + piece.len() <= JOINED_BYTES => {
                joining.bytes.extend(piece);
                joining.start = Some(start);
            }
            end => {
                let mut line = mem::take(&mut joining.bytes);
                line.extend(end.unwrap_or(piece));
                line.extend(if end.is_none() { JOIN_MARK } else { b"" });
                push_line(lane, start, &decoded(&line, self.encoding));
            }
        }
        true
    }

    /// A lane's line whose last piece has not come.
    pub fn unfinished(&self, index: usize) -> Option<(LineStart, Cow<'_, str>)> {
        let Joining { start, bytes, .. } = &self.joining[index];
        start.map(|start| (start, decoded(bytes, self.encoding)))
    }

    pub fn has_torn_line(&self) -> bool {
        !self.rest.is_empty()
    }

    pub fn bookmark(&self, index: usize, lane: &Lane) -> Bookmark {
        let (resume, from) = match lane.starts.first().or(self.joining[index].start.as_ref()) {
            Some(start) if start.id.source == lane.bookmark.source => (start.point, start.id.position),
            Some(carried) => (carried.point, 0),
            None => (self.next, self.next.line.max(self.joining[index].from)),
        };
        Bookmark { resume, from, ..lane.bookmark.clone() }
    }

    /// Moves what a lane holds to the bookmark of the file that follows this one.
    pub fn carry(&mut self, index: usize, lane: &mut Lane, next: &mut Bookmark) {
        let (text, joining) = (mem::take(&mut lane.text), &mut self.joining[index]);
        let whole = text.split_terminator('\n').map(|line| CarriedText::Whole(line.into()));
        let texts = whole.chain([CarriedText::Unfinished(mem::take(&mut joining.bytes))]);
        let line = |(LineStart { id, .. }, text)| CarriedLine {
            source: id.source,
            position: id.position,
            time: id.time,
            text,
        };
        next.carried = lane.starts.drain(..).chain(joining.start.take()).zip(texts).map(line).collect();
        next.open = lane.bookmark.open.take();
        let is_carried = |source| next.carried.iter().any(|line| line.source == source);
        next.progress =
            lane.bookmark.progress.extract_if(.., |progress| is_carried(progress.source)).collect();
        lane.bookmark.carried.clear();
    }
}

#[inline]
fn decoded<'a>(line: &'a [u8], encoding: &'static Encoding) -> Cow<'a, str> {
    let line = encoding.decode_without_bom_handling(line).0;
    if line.len() > LINE_BYTES { cut_to(&line, LINE_BYTES, ' ').into() } else { line }
}

#[inline]
fn push_line(lane: &mut Lane, start: LineStart, line: &str) {
    lane.starts.push(start);
    lane.text.push_str(line);
    lane.text.push('\n');
}
