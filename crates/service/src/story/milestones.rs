//! A job's milestones, each once, though its logs and REST both tell of them.

use std::mem::discriminant;

use logvane_model::{Milestone, MilestoneKind, Rescaling, Time};

use super::event::SAME_HAPPENING_MILLIS;

/// Oldest first.
#[derive(Default)]
pub struct Milestones(pub Vec<Milestone>);

impl Milestones {
    pub fn note_once(&mut self, time: Time, what: MilestoneKind) {
        if !self.0.iter().any(|known| discriminant(&known.what) == discriminant(&what)) {
            self.0.push(Milestone { time, what });
        }
    }

    /// The log has no path, and REST has one.
    pub fn note_savepoint(&mut self, time: Time, path: Option<String>) {
        for recent in self.recent(time) {
            if let MilestoneKind::Savepoint { path: known } = recent
                && known.is_some() != path.is_some()
            {
                *known = known.take().or(path);
                return;
            }
        }
        self.0.push(Milestone { time, what: MilestoneKind::Savepoint { path } });
    }

    pub fn note_rescaling(&mut self, time: Time, rescaling: Rescaling) {
        for recent in self.recent(time) {
            if let MilestoneKind::Rescaled(chains) = recent {
                if !chains.contains(&rescaling) {
                    chains.push(rescaling);
                }
                return;
            }
        }
        self.0.push(Milestone { time, what: MilestoneKind::Rescaled(vec![rescaling]) });
    }

    fn recent(&mut self, now: Time) -> impl Iterator<Item = &mut MilestoneKind> {
        let newest_first = self.0.iter_mut().rev();
        newest_first
            .take_while(move |it| now <= it.time.plus_millis(SAME_HAPPENING_MILLIS))
            .map(|it| &mut it.what)
    }
}
