//! For each source, the stretches of positions in which no block is still to come.

use std::ops::Range;

use foldhash::HashMap;
use logvane_model::SourceId;
use serde::{Deserialize, Serialize};

use crate::{Catalog, Fact, FactKey, Progress, Result, block::BlockKey};

/// The positions of a block that a repair found lost. Reading the source again may bring it back.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hole {
    pub source: SourceId,
    pub positions: Range<u64>,
}

impl Fact for Hole {
    const KIND: &'static str = "hole";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.source.0).number(self.positions.start).number(self.positions.end)
    }
}

pub(crate) struct Stretches(HashMap<SourceId, Vec<Range<u64>>>);

impl Stretches {
    pub fn read(catalog: &Catalog) -> Result<Self> {
        let mut stretches: HashMap<_, Vec<Range<u64>>> = HashMap::default();
        for Progress { source, from, next, .. } in catalog.list(&FactKey::ALL)? {
            let known = stretches.entry(source).or_default();
            match known.last_mut().filter(|last| from <= last.end) {
                Some(last) => last.end = last.end.max(next),
                None => known.push(from..next),
            }
        }
        for Hole { source, positions } in catalog.list(&FactKey::ALL)? {
            if let Some(known) = stretches.get_mut(&source) {
                let sides = |it: &Range<u64>| {
                    [it.start..it.end.min(positions.start), it.start.max(positions.end)..it.end]
                };
                *known = known.iter().flat_map(sides).filter(|side| !side.is_empty()).collect();
            }
        }
        Ok(Self(stretches))
    }

    pub fn sources(&self) -> impl Iterator<Item = SourceId> {
        self.0.keys().copied()
    }

    /// Whether one stretch holds both of these blocks of one source.
    pub fn has_together(&self, a: &BlockKey, b: &BlockKey) -> bool {
        let ends = [a.first, a.end.position, b.first, b.end.position];
        self.0.get(&a.source).into_iter().flatten().any(|stretch| ends.iter().all(|at| stretch.contains(at)))
    }
}
