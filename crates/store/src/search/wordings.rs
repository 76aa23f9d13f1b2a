//! Counts records by their level and wording. A block's templates give most wordings, with no message rebuilt.

use std::{
    ops::{AddAssign, ControlFlow, Range},
    sync::Arc,
};

use foldhash::HashMap;
use logvane_model::{Level, LevelCounts, Notice, SPARKLINE_STEPS, Time, limits};
use logvane_parse::wording::wording_of;

use super::Search;
use crate::{
    Result, Rows, Store, StreamId,
    block::{Damaged, PLAIN},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub levels: LevelCounts,
    pub sparkline: [u64; SPARKLINE_STEPS],
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.levels += other.levels;
        self.sparkline.iter_mut().zip(other.sparkline).for_each(|(count, more)| *count += more);
    }
}

/// The same words count apart in each stream and at each level.
type Speaker = (StreamId, Option<Level>);

#[derive(Debug, Default)]
pub struct Wordings {
    pub usages: HashMap<(Speaker, Arc<str>), Usage>,
    /// The records whose wordings came after the limit was reached.
    pub ungrouped: u64,
    /// Reading the Flume table stopped at its limit.
    pub at_least: bool,
    pub notices: Vec<Notice>,
}

impl Store {
    /// Sparklines cover `span`, and a record outside it counts at its nearest end.
    pub fn wordings(&self, search: &Search, span: &Range<Time>, flume_rows: usize) -> Result<Wordings> {
        let mut all = Wordings::default();
        let read = |rows: &Rows, selected: &[u32]| wordings_in(rows, selected, span);
        let visited = self.visit(search, flume_rows, read, |stream, found| {
            for (level, wording, usage) in found {
                let key = ((stream, level), wording);
                if all.usages.len() < limits::WORDINGS || all.usages.contains_key(&key) {
                    *all.usages.entry(key).or_default() += usage;
                } else {
                    all.ungrouped += usage.levels.total();
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(Wordings { at_least: visited.at_least, notices: visited.notices, ..all })
    }
}

type Counted = (Option<Level>, Arc<str>, Usage);

fn wordings_in(rows: &Rows, selected: &[u32], span: &Range<Time>) -> Result<Vec<Counted>, Damaged> {
    let (sites, shape_of, times) = (rows.sites()?, rows.shape_of()?, rows.times()?);
    let (start, length) =
        (span.start.millis() as u64, (span.end.millis() - span.start.millis()).max(1) as u64);
    let step_millis = length.div_ceil(SPARKLINE_STEPS as u64);
    let (mut of_shapes, mut of_plain) = (vec![Usage::default(); rows.shapes.len()], HashMap::default());
    let mut messages = None;
    for row in selected {
        let shape = shape_of[*row as usize] as usize;
        let usage: &mut Usage = match rows.shapes[shape].template {
            PLAIN => {
                let messages = match &mut messages {
                    Some(messages) => messages,
                    None => messages.insert(rows.messages()?),
                };
                of_plain.entry((sites[shape].level, wording_of(messages.get(*row)?))).or_default()
            }
            _ => &mut of_shapes[shape],
        };
        *usage.levels.of_mut(sites[shape].level) += 1;
        let step = times[*row as usize].saturating_sub(start) / step_millis;
        usage.sparkline[(step as usize).min(SPARKLINE_STEPS - 1)] += 1;
    }
    let plain = of_plain.into_iter().map(|((level, wording), usage)| (level, wording.into(), usage));
    let mut counted: Vec<Counted> = plain.collect();
    for (shape, usage) in of_shapes.into_iter().enumerate().filter(|(_, usage)| usage.levels.total() > 0) {
        let template = &rows.templates()[rows.shapes[shape].template as usize - 1];
        counted.push((sites[shape].level, template.wording().into(), usage));
    }
    Ok(counted)
}
