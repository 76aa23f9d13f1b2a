//! What a tail's selection has held so far, so that it can fetch the earlier lines of whatever joins it
//! late: a run that is registered after it has logged, or a chain whose plan arrives after its lines.

use std::{collections::HashSet, time::Instant};

use logvane_model::{Marks, Owner, Place, SourceId, Stream};
use logvane_store::{OwnerScope, SourceKind};

use super::marks::{self, MEMBERS_ARE_MARKED};
use crate::{
    instances::Target,
    logs::{
        Selection,
        progress::{Durable, STORING_TAKES},
    },
};

/// A member is an owner where whole instances are selected, and otherwise a stream. Each is known by its mark.
pub struct Members {
    known: HashSet<SourceId>,
    late: Vec<Latecomers>,
}

/// Members whose records below some marks were passed over.
pub struct Latecomers {
    members: HashSet<SourceId>,
    pub passed: Marks,
    noticed: Instant,
}

impl Members {
    /// Adds its own marks to those of a new tail, or reads them from those of one that resumes.
    pub fn start(selection: &Selection, marks: &mut Marks) -> Self {
        if marks.insert(MEMBERS_ARE_MARKED, 1).is_none() {
            marks.extend(stored_members(selection).into_iter().map(|member| (member, 1)));
        }
        Self {
            known: marks.keys().copied().filter(|mark| marks::is_member(*mark)).collect(),
            late: Vec::new(),
        }
    }

    /// Call it when the selection may have changed, before `passed` moves on.
    pub fn look(&mut self, selection: &Selection, passed: &Marks) {
        self.admit(stored_members(selection), passed);
    }

    /// The same for selected streams that are in memory, and perhaps not in the store yet.
    pub fn meet(&mut self, selection: &Selection, streams: &[&Stream], passed: &Marks) {
        let Some((_, target)) = selection.each_target().next() else { return };
        self.admit(
            streams.iter().map(|stream| member(target, &stream.owner, &stream.place)).collect(),
            passed,
        );
    }

    /// The first latecomers, once the store has all that was passed. The Kafka tail is ahead of it.
    pub fn take_due(&mut self, durable: &Durable) -> Option<Latecomers> {
        let is_stored = |(source, mark): (&SourceId, &u64)| {
            !SourceKind::Kafka.has(*source) || durable.get(source).map_or(0, |stored| stored.next) >= *mark
        };
        let late = self.late.first()?;
        (late.passed.iter().all(is_stored) || late.noticed.elapsed() > STORING_TAKES)
            .then(|| self.late.remove(0))
    }

    fn admit(&mut self, mut members: HashSet<SourceId>, passed: &Marks) {
        members.retain(|member| self.known.insert(*member));
        if !members.is_empty() {
            self.late.push(Latecomers {
                members,
                passed: marks::positions_in(passed),
                noticed: Instant::now(),
            });
        }
    }
}

impl Latecomers {
    /// For the client, once their lines are sent.
    pub fn marks(&self) -> Marks {
        self.members.iter().map(|member| (*member, 1)).collect()
    }

    pub fn scope(&self, selection: &Selection) -> Vec<OwnerScope> {
        let mut scope = Vec::new();
        for (placement, target) in selection.each_target() {
            for directory in &placement.directories {
                let is_late = |place: &Place| {
                    self.members.contains(&member(target, &directory.owner, place))
                        && placement.includes(target, &directory.owner, place)
                };
                if directory.places.iter().any(is_late) {
                    let span = placement.entry.span_of(&directory.owner);
                    scope.push(OwnerScope::of(directory, is_late).within(span));
                }
            }
        }
        scope
    }
}

/// None for a selection of everything, which nothing can join.
fn stored_members(selection: &Selection) -> HashSet<SourceId> {
    let mut members = HashSet::new();
    for (placement, target) in selection.each_target() {
        for directory in &placement.directories {
            let owner = &directory.owner;
            let places = directory.places.iter().filter(|place| placement.includes(target, owner, place));
            members.extend(places.map(|place| member(target, owner, place)));
        }
    }
    members
}

fn member(target: &Target, owner: &Owner, place: &Place) -> SourceId {
    marks::of_member(owner, Some(place).filter(|_| *target != Target::Instance))
}
