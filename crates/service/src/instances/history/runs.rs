//! Which deployment of a job id each of its runs is.

use std::collections::BTreeMap;

use logvane_model::Time;
use logvane_store::{Boundary, BoundaryKind};

use super::{Deployment, History, holder_of};

/// The runs that have no deployment yet, each with the time that is nearest to its submission.
type Unplaced<'a> = BTreeMap<&'a str, Time>;

impl History {
    /// A run that Flink has not taken, while another one has the job id, gets none.
    pub(super) fn place_runs(&self, deployments: &mut Vec<Deployment>) {
        let first_heard = self.runs.iter().map(|(run, time)| (run.as_str(), time.unwrap_or(Time::MIN)));
        let mut unplaced = Unplaced::from_iter(first_heard);
        let mut offers = Vec::new();
        for Boundary { time, kind, .. } in &self.boundaries {
            match kind {
                BoundaryKind::Offered { run } if unplaced.contains_key(&**run) => {
                    offers.push((&**run, *time))
                }
                _ => {}
            }
        }
        for deployment in deployments.iter_mut() {
            let mut named = deployment.starts.iter().filter_map(|start| start.seen.as_ref()?.run.as_ref());
            deployment.run = named.find(|run| self.runs.iter().any(|(known, _)| known == *run)).cloned();
        }
        self.place_nearest(&offers, deployments);
        for (run, time) in offers {
            unplaced.insert(run, time);
        }
        remove_placed(&mut unplaced, deployments);

        for Boundary { time, kind, .. } in &self.boundaries {
            if let BoundaryKind::Recovered { run: Some(run) } = kind
                && is_made_up(run)
                && unplaced.remove(&**run).is_some()
            {
                let at = holder_of(deployments, *time);
                deployments[at].recovery_runs.push(run.clone());
            }
        }
        self.place_nearest(&Vec::from_iter(unplaced.clone()), deployments);
        remove_placed(&mut unplaced, deployments);

        let mut left = Vec::from_iter(unplaced);
        left.sort_by_key(|(_, time)| *time);
        for (run, time) in left {
            let at = holder_of(deployments, time);
            if time > deployments[at].from && self.gives_way(&deployments[at], time) {
                let deployment = Deployment { from: time, run: Some(run.into()), ..Deployment::default() };
                deployments.insert(at + 1, deployment);
            }
        }
        join_tries_of_one_run(deployments);
    }

    /// Gives each time's run to the deployment just before or after it, the nearest pairs first.
    fn place_nearest(&self, runs: &[(&str, Time)], deployments: &mut [Deployment]) {
        let mut pairs = Vec::new();
        for (number, (_, time)) in runs.iter().enumerate() {
            let holder = holder_of(deployments, *time);
            let has_next = holder + 1 < deployments.len();
            let is_over = has_next && self.has_ended_by(&deployments[holder], *time);
            for at in (!is_over).then_some(holder).into_iter().chain(has_next.then_some(holder + 1)) {
                let started = deployments[at].started().unwrap_or(deployments[at].from);
                pairs.push((started.millis().abs_diff(time.millis()), number, at));
            }
        }
        pairs.sort_unstable();
        let mut is_placed = vec![false; runs.len()];
        for (_, number, at) in pairs {
            let (deployment, run) = (&mut deployments[at], runs[number].0);
            if !is_placed[number]
                && deployment.is_listed()
                && deployment.run.as_ref().is_none_or(|it| it == run)
            {
                (deployment.run, is_placed[number]) = (Some(run.into()), true);
            }
        }
    }

    /// Whether a run that is first heard of at `time` can be taken for the next deployment.
    fn gives_way(&self, deployment: &Deployment, time: Time) -> bool {
        deployment.starts.is_empty() || self.has_ended_by(deployment, time)
    }

    fn has_ended_by(&self, deployment: &Deployment, time: Time) -> bool {
        let last = deployment.starts.last();
        let by_flink = last.and_then(|start| start.seen.as_ref()?.ended).is_some_and(|ended| ended <= time);
        by_flink || self.has_end_in(last.map_or(deployment.from, |start| start.time)..time)
    }
}

fn remove_placed(unplaced: &mut Unplaced<'_>, deployments: &[Deployment]) {
    for run in deployments.iter().filter_map(|deployment| deployment.run.as_deref()) {
        unplaced.remove(run);
    }
}

/// The jar's own ids are like `run-0102-0915-k7m2xq`. Any other was given, and is the deployment's name.
fn is_made_up(run: &str) -> bool {
    run.strip_prefix("run-").is_some_and(|rest| rest.split('-').map(str::len).eq([4, 4, 6]))
}

/// A run id names one instance. Tries in a row are that one; a try after another deployment goes by its job id.
fn join_tries_of_one_run(deployments: &mut Vec<Deployment>) {
    deployments.dedup_by(|later, earlier| {
        let is_same = later.run.is_some() && later.run == earlier.run;
        if is_same {
            earlier.starts.append(&mut later.starts);
            earlier.recovery_runs.append(&mut later.recovery_runs);
        }
        is_same
    });
    let mut used = std::collections::HashSet::new();
    for deployment in deployments {
        deployment.run.take_if(|run| !used.insert(run.clone()));
    }
}
