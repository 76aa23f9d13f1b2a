//! Each time that a JobManager took a job up, once, whether its log or its REST API tells of it.

use std::collections::BTreeMap;

use logvane_model::Time;
use logvane_store::{Boundary, BoundaryKind};

use super::History;
use crate::facts::{Opening, SeenJob};

/// Flink dates a start this long after it logged it at most: the job is first written to, or read from, HA storage.
const SETUP_MILLIS: i64 = 120_000;
/// Two accounts of one moment differ by no more, also in a layout without milliseconds.
const SAME_MOMENT_MILLIS: i64 = 2000;
/// Time zones differ by multiples of the first, up to the second.
const ZONE_STEP_MILLIS: i64 = 15 * 60_000;
const ZONES_MILLIS: i64 = 14 * 3_600_000;

pub struct Start {
    /// By the log if that has it, since spans divide lines.
    pub time: Time,
    /// The log knows, where REST can only suggest.
    pub opening: Opening,
    pub is_logged: bool,
    /// The job's name in the log.
    pub name: Option<String>,
    pub seen: Option<SeenJob>,
}

impl History {
    /// Oldest first.
    pub(super) fn starts(&self) -> Vec<Start> {
        let (mut starts, mut unmatched) = (self.logged_starts(), Vec::new());
        for seen in self.best_sightings() {
            let time = seen.started.unwrap_or(Time::MIN);
            let next = starts.partition_point(|start| start.time <= time.plus_millis(SAME_MOMENT_MILLIS));
            let is_its = |logged: &&mut Start| {
                logged.seen.is_none() && follows(logged.time, time) && !self.has_end_in(logged.time..time)
            };
            match starts[..next].last_mut().filter(is_its) {
                Some(logged) => logged.seen = Some(seen),
                None => unmatched.push((time, seen)),
            }
        }
        // Only now, since a job that is deployed on the hour looks like one in another zone.
        for (time, seen) in unmatched {
            match starts.iter_mut().find(|it| it.seen.is_none() && differ_by_zone(it.time, time)) {
                Some(logged) => logged.seen = Some(seen),
                None => {
                    let opening = seen.opening.unwrap_or(Opening::Submitted);
                    starts.push(Start { time, opening, is_logged: false, name: None, seen: Some(seen) });
                }
            }
        }
        starts.sort_by_key(|start| start.time);
        starts
    }

    fn logged_starts(&self) -> Vec<Start> {
        let mut starts = Vec::<Start>::new();
        for Boundary { time, kind, .. } in &self.boundaries {
            let (opening, name) = match kind {
                BoundaryKind::Submitted { name } => (Opening::Submitted, name.clone()),
                BoundaryKind::Recovered { .. } => (Opening::Recovered, None),
                _ => continue,
            };
            // One line can come by two routes, and a recovery has several.
            let is_repeat = |last: &Start| {
                last.opening == opening
                    && *time < last.time.plus_millis(SAME_MOMENT_MILLIS)
                    && !self.has_end_in(last.time..*time)
            };
            let is_of_main = matches!(kind, BoundaryKind::Recovered { run: Some(_) });
            let echoes = |last: &Start| is_of_main && last.opening == opening && follows(last.time, *time);
            if !starts.last().is_some_and(|last| is_repeat(last) || echoes(last)) {
                starts.push(Start { time: *time, opening, is_logged: true, name, seen: None });
            }
        }
        starts
    }

    /// One for each start, oldest first. A final state holds, whatever a stale server wrote after it.
    fn best_sightings(&self) -> impl Iterator<Item = SeenJob> {
        let mut best = BTreeMap::<_, &SeenJob>::new();
        let rank = |seen: &SeenJob| (seen.state.is_final(), seen.seen);
        for seen in &self.sightings {
            let known = best.entry(seen.started).or_insert(seen);
            if rank(known) < rank(seen) {
                *known = seen;
            }
        }
        if best.len() > 1 {
            best.remove(&None);
        }
        best.into_values().cloned()
    }
}

/// Whether Flink would give this time to a start that it logged then.
pub fn follows(logged: Time, time: Time) -> bool {
    (-SAME_MOMENT_MILLIS..=SETUP_MILLIS).contains(&(time.millis() - logged.millis()))
}

/// A log that is read in the wrong zone must not make two deployments of one.
pub fn differ_by_zone(logged: Time, started: Time) -> bool {
    let apart = started.millis() - logged.millis();
    (ZONE_STEP_MILLIS - SAME_MOMENT_MILLIS..=ZONES_MILLIS + SAME_MOMENT_MILLIS).contains(&apart.abs())
        && apart.rem_euclid(ZONE_STEP_MILLIS) < SAME_MOMENT_MILLIS
}
