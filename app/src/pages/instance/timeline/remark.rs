//! A line of the timeline that needs no card.

use leptos::prelude::*;
use logvane_model::{CheckpointTrouble, JobState, Milestone, MilestoneKind, Rescaling, SwitchChange, Time};

use crate::{text::Lang, widgets::moment};

/// Chains that a rescale names.
const NAMED_CHAINS: usize = 3;

#[derive(Clone, PartialEq)]
pub(super) struct Remark {
    pub time: Time,
    class: &'static str,
    pub what: String,
    /// Why, where or by whom.
    pub detail: String,
}

impl Remark {
    pub fn of_milestone(Milestone { time, what }: &Milestone, t: Lang) -> Self {
        let (class, what, detail) = match what {
            MilestoneKind::Submitted => ("milestone", t.job_submitted().into(), None),
            MilestoneKind::Running => ("good", t.all_running().into(), None),
            MilestoneKind::Restored { is_savepoint: true, path, .. } => {
                ("milestone", t.restored_savepoint().into(), path.clone())
            }
            MilestoneKind::Restored { checkpoint, path, .. } => {
                ("milestone", t.restored_checkpoint(*checkpoint), path.clone())
            }
            MilestoneKind::Savepoint { path } => ("milestone", t.savepoint_taken().into(), path.clone()),
            MilestoneKind::Rescaled(chains) => {
                ("milestone", t.rescaled().into(), Some(rescalings(chains, t)))
            }
            MilestoneKind::Ended(state) => (
                if *state == JobState::Failed { "bad" } else { "milestone" },
                t.job_state(*state).into(),
                None,
            ),
        };
        Self { time: *time, class, what, detail: detail.unwrap_or_default() }
    }

    /// Its end, if it has one, and its start.
    pub fn of_trouble(trouble: &CheckpointTrouble, t: Lang) -> impl Iterator<Item = Self> {
        let CheckpointTrouble { first, last, count, recovered } = trouble;
        let what = match count {
            1 => t.checkpoint_failed(first.id),
            _ => t.checkpoints_failed(*count, first.id, last.id),
        };
        let end = recovered.map(|it| Self {
            time: it.time,
            class: "good",
            what: t.checkpoint_recovered(it.id),
            detail: t.after_span(&t.duration(it.time.millis() - first.time.millis())),
        });
        end.into_iter().chain([Self {
            time: first.time,
            class: "checkpoint",
            what,
            detail: last.reason.clone(),
        }])
    }

    pub fn of_switch(change: &SwitchChange, t: Lang) -> Self {
        Self {
            time: change.time,
            class: "switch",
            what: t.switch_change(change),
            detail: t.switched_by(&change.by),
        }
    }

    pub fn view(self) -> AnyView {
        view! { <li class=self.class>{moment(self.time)} <p>{self.what} <span class="muted">{self.detail}</span></p></li> }
            .into_any()
    }
}

fn rescalings(chains: &[Rescaling], t: Lang) -> String {
    if let [first, _, ..] = chains
        && chains.iter().all(|it| (it.from, it.to) == (first.from, first.to))
    {
        return t.chains_rescaled(chains.len(), first.from, first.to);
    }
    let named = chains.iter().take(NAMED_CHAINS).map(|it| t.chain_rescaled(&it.chain, it.from, it.to));
    let others = (chains.len() > NAMED_CHAINS).then(|| t.more_places(chains.len() - NAMED_CHAINS));
    Vec::from_iter(named.chain(others)).join(" · ")
}
