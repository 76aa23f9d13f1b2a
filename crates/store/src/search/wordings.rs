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

impl Wordings {
    pub(super) fn add(&mut self, stream: StreamId, level: Option<Level>, wording: Arc<str>, usage: Usage) {
        let key = ((stream, level), wording);
        if self.usages.len() < limits::WORDINGS || self.usages.contains_key(&key) {
            *self.usages.entry(key).or_default() += usage;
        } else {
            self.ungrouped += usage.levels.total();
        }
    }
}

impl Store {
    /// Sparklines cover `span`, and a record outside it counts at its nearest end.
    pub fn wordings(&self, search: &Search, span: &Range<Time>, flume_rows: usize) -> Result<Wordings> {
        let (mut all, mut rest) = (Wordings::default(), search.clone());
        for scope in &mut rest.scope {
            self.add_past_wordings(scope, search, span, &mut all)?;
        }
        let (start, length) =
            (span.start.millis() as u64, (span.end.millis() - span.start.millis()).max(1) as u64);
        let step_millis = length.div_ceil(SPARKLINE_STEPS as u64);
        let count = |usage: &mut Usage, level, time: u64| {
            *usage.levels.of_mut(level) += 1;
            usage.sparkline
                [((time.saturating_sub(start) / step_millis) as usize).min(SPARKLINE_STEPS - 1)] += 1;
        };
        let read = |rows: &Rows, selected: &[u32]| by_wording(rows, selected, count);
        let visited = self.visit(&rest, flume_rows, read, |stream, found| {
            found.into_iter().for_each(|(level, wording, usage)| all.add(stream, level, wording, usage));
            ControlFlow::Continue(())
        })?;
        Ok(Wordings { at_least: visited.at_least, notices: visited.notices, ..all })
    }
}

type Counted<T> = (Option<Level>, Arc<str>, T);

/// Lets `count` see each row's level and time, with the tally of its wording.
pub(super) fn by_wording<T: Clone + Default>(
    rows: &Rows,
    selected: &[u32],
    count: impl Fn(&mut T, Option<Level>, u64),
) -> Result<Vec<Counted<T>>, Damaged> {
    let (sites, shape_of, times) = (rows.sites()?, rows.shape_of()?, rows.times()?);
    let (mut of_shapes, mut of_plain) = (vec![None; rows.shapes.len()], HashMap::default());
    let mut messages = None;
    for row in selected {
        let shape = shape_of[*row as usize] as usize;
        let tally: &mut T = match rows.shapes[shape].template {
            PLAIN => {
                let messages = match &mut messages {
                    Some(messages) => messages,
                    None => messages.insert(rows.messages()?),
                };
                of_plain.entry((sites[shape].level, wording_of(messages.get(*row)?))).or_default()
            }
            _ => of_shapes[shape].get_or_insert_default(),
        };
        count(tally, sites[shape].level, times[*row as usize]);
    }
    let plain = of_plain.into_iter().map(|((level, wording), tally)| (level, wording.into(), tally));
    let mut counted: Vec<Counted<T>> = plain.collect();
    for (shape, tally) in of_shapes.into_iter().enumerate() {
        let Some(tally) = tally else { continue };
        let template = &rows.templates()[rows.shapes[shape].template as usize - 1];
        counted.push((sites[shape].level, template.wording().into(), tally));
    }
    Ok(counted)
}
