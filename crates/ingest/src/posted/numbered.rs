//! Lines that their sender numbers. A number that is used again must be for the same line.

use std::{collections::BTreeSet, ops::Range};

use logvane_model::{Error, SourceId, Stored, Time, limits};
use logvane_parse::secrets::mask;
use logvane_store::{FactKey, Progress, Result, Source, SourceKind};

use super::{Numbering, Round, stretch_from};

impl Round<'_> {
    pub(super) fn add_numbered(
        &mut self,
        numbering: &Numbering,
        text: &str,
        reply: &mut Stored,
    ) -> Result<()> {
        let Numbering { source: sender, position: first } = numbering;
        let (catalog, id) = (self.store.catalog(), SourceKind::Pushed.id(sender));
        let (key, positions) = (FactKey::ALL.number(id.0), *first..first + text.lines().count() as u64);
        let stretches: Vec<Progress> = catalog.list(&key)?;
        self.check_resend(numbering, id, &stretches, &positions, text)?;

        // Blocks are never merged across a hole, since its lines may still come.
        let mut stretch = match stretches
            .iter()
            .rfind(|stretch| (stretch.from..=stretch.next).contains(first))
        {
            Some(stretch) => stretch.clone(),
            None if stretches.len() <= limits::NUMBERING_HOLES => stretch_from(id, *first),
            None => {
                let most = limits::NUMBERING_HOLES;
                return Err(Error::invalid(format!(
                    "source `{sender}` has left over {most} holes in its numbers; `position` counts lines, from 0"
                ))
                .into());
            }
        };
        let now = Time::now();
        let source = catalog.get(&key)?.unwrap_or_else(|| Source {
            id,
            name: format!("http:{sender}"),
            first_seen: now,
        });
        for (position, line) in
            positions.clone().zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
        {
            let event = self.parser.parse(line).in_process(sender);
            // A resend must give a line with no time the same one.
            let time = event.time.map_or(source.first_seen, |_| event.time_near(now));
            self.lines.append(&mut stretch, position, time, &event, reply)?;
        }
        stretch.next = stretch.next.max(positions.end);
        self.lines.writer.introduce(source);
        self.numbered.push(stretch);
        Ok(())
    }

    fn check_resend(
        &mut self,
        Numbering { source: sender, .. }: &Numbering,
        id: SourceId,
        stretches: &[Progress],
        positions: &Range<u64>,
        text: &str,
    ) -> Result<()> {
        let overlapping =
            stretches.iter().filter(|stretch| stretch.from < positions.end && positions.start < stretch.next);
        let days =
            overlapping.flat_map(|stretch| &stretch.days).filter(|(_, last)| **last >= positions.start);
        let days = BTreeSet::from_iter(days.map(|(day, _)| *day));
        if days.is_empty() {
            return Ok(());
        }
        let stored = self.store.lines_of(id, &days, positions.clone())?;
        for (position, line) in positions.clone().zip(text.lines()) {
            let Some((stream, record)) = stored.get(&position) else { continue };
            let event = self.parser.parse(line).in_process(sender);
            let is_same_time =
                event.time.is_none() || [event.time, event.later_time].contains(&Some(record.time));
            let is_same_place = event.within_limits(|event| event.stream().into_owned() == **stream);
            if !(is_same_time
                && is_same_place
                && event.site.level == record.level
                && mask(event.message) == record.message)
            {
                return Err(Error::invalid(format!(
                    "source `{sender}` has another line at position {position}, so nothing was stored; \
                     give each series of lines a `source` of its own, or leave out `position`"
                ))
                .into());
            }
        }
        Ok(())
    }
}
