//! Marks that stand for no source. A client hands all marks back when it resumes, so they carry the
//! rest of a tail's state. Their top bytes are ones that no kind of source has.

use logvane_model::{Marks, Owner, Place, SourceId};
use logvane_store::FLUME_SOURCE;
use xxhash_rust::xxh3::xxh3_64;

const MEMBER: u64 = 0xf0;
const REVISIONS: u64 = 0xf1;

/// Without it, marks say nothing of what the selection held.
pub const MEMBERS_ARE_MARKED: SourceId = SourceId(0xf2 << 56);

/// Set once every earlier record of this part of the selection has been offered.
pub fn of_member(owner: &Owner, place: Option<&Place>) -> SourceId {
    mark(MEMBER, format!("{owner:?}{place:?}").as_bytes())
}

pub fn is_member(mark: SourceId) -> bool {
    mark.0 >> 56 == MEMBER
}

/// Counts the times that a source's last record has grown.
pub fn of_revisions(source: SourceId) -> SourceId {
    mark(REVISIONS, &source.0.to_be_bytes())
}

/// Only the marks that are positions in a source.
pub fn positions_in(marks: &Marks) -> Marks {
    let mut positions = marks.clone();
    positions.retain(|source, _| *source != FLUME_SOURCE && source.0 >> 56 < MEMBER);
    positions
}

fn mark(kind: u64, identity: &[u8]) -> SourceId {
    SourceId(kind << 56 | xxh3_64(identity) >> 8)
}
