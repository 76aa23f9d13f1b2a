//! Every hit of a search, a block at a time, for work that needs them all but not in order.

use std::ops::ControlFlow;

use foldhash::HashMap;
use logvane_model::{Notice, SourceId};

use super::{
    Hit, Search, hits,
    listing::{Interrupted, Pass, wave_len},
};
use crate::{Result, Store, StreamId};

/// Records take several times the room of the blocks that they come from.
const VISIT_BYTES: u64 = 4 << 20;

impl Store {
    /// Gives `take` each matching record once, until it breaks, and returns what the reader must know.
    ///
    /// Each call has some hits of one stream. Newer days come first; there is no other order.
    pub fn visit(
        &self,
        search: &Search,
        mut take: impl FnMut(Vec<Hit>) -> ControlFlow<()>,
    ) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for day in self.in_passes(search, |pass| Ok(pass.days(&search.times)))?.into_iter().rev() {
            let mut visited_from = HashMap::default();
            let visit = |pass: &Pass<'_>| pass.visit_day(day, &mut visited_from, &mut take, &mut notices);
            if self.in_passes(search, visit)?.is_break() {
                return Ok(notices);
            }
        }
        let Some(flume) = &self.flume else { return Ok(notices) };
        self.in_passes(search, |pass| {
            for stream in pass.flume_streams() {
                if flume.visit(stream, search, pass.change_over, &mut take)?.is_break() {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(notices)
    }
}

impl Pass<'_> {
    /// A series' candidates come from its last position back, so one number says how far it has been
    /// visited, and a pass that starts over after a merge repeats nothing.
    fn visit_day(
        &self,
        day: u32,
        visited_from: &mut HashMap<(StreamId, u32, SourceId), u64>,
        take: &mut impl FnMut(Vec<Hit>) -> ControlFlow<()>,
        notices: &mut Vec<Notice>,
    ) -> Result<ControlFlow<()>, Interrupted> {
        let mut candidates = self.candidates(day, &self.search.times)?;
        candidates.retain_mut(|candidate| {
            let positions = &mut candidate.window.positions;
            let visited = visited_from.get(&candidate.block.key.series());
            positions.end = positions.end.min(visited.copied().unwrap_or(u64::MAX));
            positions.start < positions.end
        });
        let mut rest = &candidates[..];
        while !rest.is_empty() {
            let wave;
            (wave, rest) = rest.split_at(wave_len(rest, VISIT_BYTES));
            let found = self.open(day, wave, |rows, selected, _| hits(&rows, selected))?;
            for (candidate, found) in wave.iter().zip(found) {
                visited_from.insert(candidate.block.key.series(), candidate.window.positions.start);
                let hits = found.inspect_err(|_| notices.push(candidate.damage())).unwrap_or_default();
                if !hits.is_empty() && take(hits).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
