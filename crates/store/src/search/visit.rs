//! Every hit of a search, a block at a time, for work that needs them all but not in order.

use std::ops::ControlFlow;

use foldhash::HashMap;
use logvane_model::{Notice, SourceId};

use super::{
    Search,
    listing::{Interrupted, Pass, WAVE_BYTES, wave_len},
};
use crate::{Result, Rows, Store, StreamId, block::Damaged};

/// What the reader must know about a visit.
#[derive(Default)]
pub(super) struct Visited {
    /// Reading the Flume table stopped at its limit.
    pub at_least: bool,
    pub notices: Vec<Notice>,
}

impl Store {
    /// Lets `read` see each matching row once, on many threads, and gives its results to `take`
    /// until that breaks. Newer days come first; there is no other order.
    pub(super) fn visit<T: Send>(
        &self,
        search: &Search,
        flume_rows: usize,
        read: impl Fn(&Rows, &[u32]) -> Result<T, Damaged> + Sync,
        mut take: impl FnMut(StreamId, T) -> ControlFlow<()>,
    ) -> Result<Visited> {
        let mut visited = Visited::default();
        for day in self.in_passes(search, |pass| Ok(pass.days(&search.times)))?.into_iter().rev() {
            let mut visited_from = HashMap::default();
            let visit = |pass: &Pass<'_>| {
                pass.visit_day(day, &mut visited_from, &read, &mut take, &mut visited.notices)
            };
            if self.in_passes(search, visit)?.is_break() {
                return Ok(visited);
            }
        }
        let Some(flume) = &self.flume else { return Ok(visited) };
        self.in_passes(search, |pass| {
            let mut flow = ControlFlow::Continue(());
            for stream in pass.flume_streams() {
                visited.at_least |= flume.visit(stream, pass, flume_rows, |rows, selected| {
                    flow = take(StreamId::of(stream), read(rows, selected)?);
                    Ok(flow)
                })?;
                if flow.is_break() {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(visited)
    }
}

impl Pass<'_> {
    /// A series' candidates come from its last position back, so one number says how far it has been
    /// visited, and a pass that starts over after a merge repeats nothing.
    fn visit_day<T: Send>(
        &self,
        day: u32,
        visited_from: &mut HashMap<(StreamId, u32, SourceId), u64>,
        read: &(impl Fn(&Rows, &[u32]) -> Result<T, Damaged> + Sync),
        take: &mut impl FnMut(StreamId, T) -> ControlFlow<()>,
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
            (wave, rest) = rest.split_at(wave_len(rest, WAVE_BYTES));
            let found = self.open(day, wave, |rows, selected, _| {
                (!selected.is_empty()).then(|| read(&rows, &selected)).transpose()
            })?;
            for (candidate, found) in wave.iter().zip(found) {
                visited_from.insert(candidate.block.key.series(), candidate.window.positions.start);
                let found = found.inspect_err(|_| notices.push(candidate.damage())).ok().flatten();
                if found.is_some_and(|found| take(candidate.block.key.stream, found).is_break()) {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
