//! A file that is read again from its start brings back what damage or retention took, and no more.

use foldhash::HashSet;

use crate::{
    Result, Rows, Store,
    batch::Facts,
    block::{Block, hash_of, visible_parts},
    engine::Space,
    remove::Removal,
};

impl Store {
    /// Drops the blocks that are stored whole or were forgotten. Returns how many records were not lost.
    pub(super) fn keep_only_lost(&self, blocks: &mut Vec<Block>, facts: &mut Facts) -> Result<u64> {
        let owners = blocks.iter().map(|block| block.key.stream.owner);
        let linked = facts.links.iter().map(|link| hash_of(&link.owner()));
        let mut forgotten = HashSet::default();
        for owner in HashSet::from_iter(owners.chain(linked).chain(facts.details.iter().map(|row| row.owner)))
        {
            forgotten.extend(Removal::last_of(&self.catalog, owner)?.map(|_| owner));
        }
        facts.links.retain(|link| !forgotten.contains(&hash_of(&link.owner())));
        facts.details.retain(|row| !forgotten.contains(&row.owner));

        let (mut known, mut lost) = (0, Vec::new());
        for block in blocks.drain(..) {
            let records = block.summary.counts.total();
            let found =
                if forgotten.contains(&block.key.stream.owner) { records } else { self.stored_of(&block)? };
            known += found;
            lost.extend((found < records).then_some(block));
        }
        *blocks = lost;
        Ok(known)
    }

    /// How many of a block's records can be read. Damaged blocks in its range go, since they would hide it.
    fn stored_of(&self, block: &Block) -> Result<u64> {
        let (key, day) = (block.key, block.key.day());
        let rows = Rows::decode(block.body.clone()).ok();
        let wanted = rows.as_ref().and_then(|rows| rows.positions().ok()).unwrap_or_default();
        let mut listed = self.list_blocks(day, key.stream.keys(day, *block.times().start()))?;
        listed.retain(|other| other.key.source == key.source);
        let (mut found, mut damaged) = (0, Vec::new());
        for part in visible_parts(listed) {
            if part.positions.start > key.end.position || part.positions.end <= key.first {
                continue;
            }
            match self.open_part(&part, &[])?.as_ref().map(Rows::positions) {
                Some(Ok(stored)) => {
                    let is_wanted =
                        |at: &&u64| part.positions.contains(at) && wanted.binary_search(at).is_ok();
                    found += stored.iter().filter(is_wanted).count() as u64;
                }
                _ => damaged.push(part.block.key.to_bytes()),
            }
        }
        if !damaged.is_empty() {
            self.engine.delete(Space::Day(day), damaged)?;
        }
        Ok(found)
    }
}
