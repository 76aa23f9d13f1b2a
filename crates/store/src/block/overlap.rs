//! The rule that keeps each record once, though blocks are written blindly and can overlap.
//!
//! A block holds every record of its series within its range. So where ranges overlap, either block
//! will do, and the one that ends later is read: it has the later revision of a record that grew.

use std::{cmp::Reverse, ops::Range};

use super::Listed;

/// The part of a block that no other block answers for.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub block: Listed,
    pub positions: Range<u64>,
}

/// Parts come out series by series, each from its last position back to its first.
pub(crate) fn visible_parts(mut blocks: Vec<Listed>) -> Vec<Part> {
    blocks.sort_unstable_by_key(|block| (block.key.series(), Reverse(block.key.end), block.key.first));
    let mut parts = Vec::with_capacity(blocks.len());
    for series in blocks.chunk_by(|a, b| a.key.series() == b.key.series()) {
        let mut answered_from = u64::MAX;
        for block in series {
            let positions = block.key.first..answered_from.min(block.key.end.position.saturating_add(1));
            if !positions.is_empty() {
                answered_from = positions.start;
                parts.push(Part { block: block.clone(), positions });
            }
        }
    }
    parts
}
