//! Tells whether a file is only the start of one that was read before, by asking the store for the
//! records that it would give.

use std::{fs::File, sync::Arc};

use logvane_parse::{Event, Parser};
use logvane_store::{Beginning, Contents, FileCheckpoint, Result};

use super::{
    FileError,
    bytes::Content,
    identity::{length_of, restarted},
    outlet::{Outlet, Placed},
    reader::{Reach, Reader, Tools},
};

/// The first of `candidates` that has every line of the file.
pub fn original_of<'a>(
    file: &Arc<File>,
    candidates: impl IntoIterator<Item = &'a FileCheckpoint>,
    holds: impl Fn(&Contents) -> Result<bool>,
) -> Result<Option<&'a FileCheckpoint>, FileError> {
    for known in candidates {
        if let Some(expected) = contents_if_copy(file, known)?
            && expected.iter().try_fold(true, |all, contents| Ok::<_, FileError>(all && holds(contents)?))?
        {
            return Ok(Some(known));
        }
    }
    Ok(None)
}

/// What each of its sources must begin with. `None` if the file is the longer one.
fn contents_if_copy(file: &Arc<File>, known: &FileCheckpoint) -> Result<Option<Vec<Contents>>, FileError> {
    // Unpacking is much cheaper than parsing, and many files share a banner.
    if Content::open(file).pass_to(length_of(known)) {
        return Ok(None);
    }
    let lane = |source| Contents { beginning: Some(Beginning::default()), ..Contents::of(known, source, 0) };
    let mut outlet =
        Digests { lanes: known.bookmarks.iter().map(|mark| lane(mark.source)).collect(), is_cut: false };
    let (mut parser, mut reader) = (Parser::new(&known.settings)?, Reader::new(file, restarted(known)));
    let mut chunk = vec![0];
    while !chunk.is_empty() {
        outlet.is_cut = chunk.last() != Some(&b'\n');
        reader.read(&mut chunk, &mut Tools { parser: &mut parser, outlet: &mut outlet })?;
    }
    let tools = &mut Tools { parser: &mut parser, outlet: &mut outlet };
    reader.settle(|_| Some(Reach::Everything), tools)?;
    reader.send_settled(tools)?;
    outlet.lanes.retain(|lane| lane.beginning != Some(Beginning::default()));
    Ok(Some(outlet.lanes).filter(|lanes| !lanes.is_empty() && reader.content.failure.is_none()))
}

struct Digests {
    lanes: Vec<Contents>,
    /// The file ends inside a line.
    is_cut: bool,
}

impl Outlet for Digests {
    fn append(&mut self, Placed { id, revision, event, .. }: Placed<'_>) -> Result<()> {
        let lane = self.lanes.iter_mut().find(|lane| lane.source == id.source);
        let Some(Contents { records, beginning: Some(beginning), .. }) = lane else { return Ok(()) };
        match (revision, event.message.rsplit_once('\n')) {
            (None, _) => {
                beginning.add(id.position, id.time, event.message);
                *records += 1;
            }
            // What is left of a header that was cut reads as one more line, or as a record with no layout.
            (Some(_), Some((whole_lines, _))) if self.is_cut => beginning.end_with(id.position, whole_lines),
            (Some(_), None) if self.is_cut && event.layout.is_none() && is_cut_header(&event) => {}
            (Some(_), _) => beginning.end_with(id.position, event.message),
        }
        Ok(())
    }

    fn commit(&mut self, _checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        Ok(())
    }

    fn replaces(&self) -> bool {
        true
    }
}

fn is_cut_header(event: &Event<'_>) -> bool {
    event.time.is_some() || event.message.starts_with('{')
}
