//! The story as the Timeline shows it, with the deploys before it.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use logvane_model::{EarlierDeploy, Milestone, MilestoneKind, Rescaling, Result, Timeline, limits};

use super::{
    Story,
    cards::{Cause, Excerpts},
};
use crate::{
    Caller, Core, Right, Service,
    instances::{Entry, Placement, is_running},
};

/// Cards whose lines are looked up.
const DETAILED: usize = 10;
/// With this many cards, an older outage joins any card that has its cause, and not just its neighbour.
const IN_SEQUENCE: usize = 20;
const EARLIER_DEPLOYS: usize = 3;
const EARLIER_MILESTONES: usize = 8;

impl Service {
    pub async fn timeline(&self, caller: &Caller, id: &str) -> Result<Timeline> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let (index, entry) = core.find_instance(&id)?;
            let placement = Placement::load(&core.store, entry.clone())?;
            let story = core.story(&placement)?;
            let mut timeline = Timeline {
                restart_count: story.restart_count(),
                switches: core.switch_changes(&entry)?,
                milestones: story.newest_milestones(),
                notices: story.notices.clone(),
                ..Timeline::default()
            };
            story.add_checkpoints(&mut timeline);
            story.add_cards(&mut timeline, core, &placement)?;

            // A twin on another cluster is no earlier deploy.
            let mut earlier = Vec::from_iter(index.entries().filter(|other| {
                let is_kin = entry.pipeline.is_some() && other.pipeline == entry.pipeline;
                is_kin && other.started < entry.started && !core.ran_beside(other, &entry)
            }));
            earlier.sort_by_key(|other| Reverse(other.started));
            for other in earlier.into_iter().take(EARLIER_DEPLOYS) {
                let other_placement = Placement::load(&core.store, other.clone())?;
                let other_story = core.story(&other_placement)?;
                if timeline.earlier.is_empty() {
                    let (before, now) =
                        (other_story.parallelisms(&other_placement), story.parallelisms(&placement));
                    add_rescaling(&mut timeline.milestones, &before, &now);
                }
                let mut milestones = other_story.newest_milestones();
                milestones.truncate(EARLIER_MILESTONES);
                let restart_count = other_story.restart_count();
                timeline.earlier.push(EarlierDeploy {
                    instance: core.describe(other),
                    restart_count,
                    milestones,
                });
            }

            timeline.failed_checkpoints.truncate(limits::LISTED_TIMES);
            timeline.unlisted_events = cut(&mut timeline.milestones)
                + cut(&mut timeline.checkpoint_troubles)
                + cut(&mut timeline.switches);
            Ok(timeline)
        })
        .await
    }

    /// How often an instance's tasks were started again.
    pub async fn restart_count(&self, caller: &Caller, id: &str) -> Result<usize> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            Ok(core.story(&Placement::load(&core.store, core.find_instance(&id)?.1)?)?.restart_count())
        })
        .await
    }
}

impl Core {
    /// Whether an older instance still ran when a newer one started.
    fn ran_beside(&self, older: &Entry, newer: &Entry) -> bool {
        let older = self.describe(older);
        is_running(&older) || older.ended > newer.started
    }
}

impl Story {
    fn newest_milestones(&self) -> Vec<Milestone> {
        let mut milestones = Vec::from_iter(self.milestones().cloned());
        milestones.sort_by_key(|milestone| milestone.time);
        milestones.reverse();
        milestones
    }

    fn add_checkpoints(&self, timeline: &mut Timeline) {
        for story in self.jobs.iter().map(|job| &job.story) {
            timeline.checkpoint_troubles.extend_from_slice(&story.checkpoints.troubles);
            timeline
                .failed_checkpoints
                .extend(story.checkpoints.failed.iter().rev().take(limits::LISTED_TIMES).cloned());
        }
        timeline.checkpoint_troubles.sort_by_key(|trouble| Reverse(trouble.first.time));
        timeline.failed_checkpoints.sort_by_key(|checkpoint| Reverse(checkpoint.time));
    }

    fn add_cards(&self, timeline: &mut Timeline, core: &Arc<Core>, placement: &Placement) -> Result<()> {
        let mut outages = Vec::from_iter(self.outages());
        outages.sort_by_key(|(_, outage)| Reverse(outage.time));
        let mut causes = Vec::<Cause>::new();
        for (job, outage) in outages {
            let cause = job.kind_of(outage);
            let joinable = if causes.len() < IN_SEQUENCE { causes.len().saturating_sub(1) } else { 0 };
            let alike = (joinable..causes.len()).rfind(|at| causes[*at] == cause);
            match alike.map(|at| &mut timeline.restarts[at]) {
                Some(later) if later.repeats.len() < limits::LISTED_TIMES => later.repeats.push(outage.time),
                Some(later) => later.unlisted_repeats += 1,
                None if causes.len() == limits::LISTED_RESTARTS => timeline.unlisted_restarts += 1,
                None => {
                    let mut card = job.card(outage, self, &core.store)?;
                    if causes.len() < DETAILED {
                        Excerpts { core, placement }.add_to(&mut card, outage)?;
                    }
                    timeline.restarts.push(card);
                    causes.push(cause);
                }
            }
        }
        Ok(())
    }

    /// Each chain's first and last, by its name. The plan has only the last.
    fn parallelisms(&self, placement: &Placement) -> BTreeMap<String, (u32, u32)> {
        let planned = placement
            .chains()
            .iter()
            .filter_map(|it| Some((it.name.clone(), (it.parallelism?, it.parallelism?))));
        planned.chain(self.jobs.iter().flat_map(|job| job.parallelisms.clone())).collect()
    }
}

/// Notes beside the submission how this deploy's parallelism differs from that of the one before.
fn add_rescaling(
    milestones: &mut Vec<Milestone>,
    before: &BTreeMap<String, (u32, u32)>,
    now: &BTreeMap<String, (u32, u32)>,
) {
    let mut changed = Vec::new();
    for (chain, &(to, _)) in now {
        if let Some(&(_, from)) = before.get(chain).filter(|(_, from)| *from != to) {
            changed.push(Rescaling { chain: chain.clone(), from, to });
        }
    }
    let submitted = milestones.iter().rposition(|milestone| milestone.what == MilestoneKind::Submitted);
    if let Some(at) = submitted.filter(|_| !changed.is_empty()) {
        milestones
            .insert(at, Milestone { time: milestones[at].time, what: MilestoneKind::Rescaled(changed) });
    }
}

/// Keeps the first events, and returns how many it dropped.
fn cut<T>(events: &mut Vec<T>) -> usize {
    events.drain(events.len().min(limits::LISTED_TIMES)..).len()
}
