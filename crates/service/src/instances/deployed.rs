//! One deployment of a job id, as an instance has it.

use std::ops::Range;

use logvane_flink::Plan;
use logvane_model::{JobState, Result, Time};
use logvane_store::{Boundary, Store};

use super::history::Deployment;
use crate::facts::{JobPlan, JobSettings, Opening, start_key};

#[derive(Clone, Debug)]
pub struct Deployed {
    pub job: String,
    pub cluster: Option<String>,
    /// When lines that name the job id are this deployment's.
    pub span: Range<Time>,
    /// Missing where neither Flink nor the logs have shown it start.
    pub started: Option<Time>,
    /// Its start, if only its log has shown it so far.
    pub unseen_start: Option<Time>,
    /// The time in its id. Missing where that is the job id alone.
    pub id_time: Option<Time>,
    /// The last word of its log: a final state, or suspended.
    pub end: Option<(JobState, Time)>,
    /// The job id has been deployed again.
    pub is_replaced: bool,
    /// No other instance has the job id on its cluster.
    pub is_alone: bool,
    /// Another cluster has the job id too.
    pub is_shared: bool,
}

impl Deployed {
    pub fn has(&self, boundary: &Boundary) -> bool {
        boundary.job == self.job
            && (self.is_alone || self.span.contains(&boundary.time))
            && (!self.is_shared || boundary.cluster == self.cluster)
    }

    /// The id of its instance, unless that has a run.
    pub fn id(&self) -> String {
        self.id_at(self.id_time)
    }

    pub(super) fn id_at(&self, time: Option<Time>) -> String {
        let time = time.map(|time| time.timestamp().strftime("-%Y%m%d-%H%M%S").to_string());
        let cluster = self.cluster.as_ref().filter(|_| self.is_shared).map(|name| format!("@{name}"));
        format!("{}{}{}", self.job, time.unwrap_or_default(), cluster.unwrap_or_default())
    }
}

/// A deployment as a watched cluster has shown it, over all of its JobManagers.
#[derive(Clone, Debug)]
pub struct WatchedJob {
    pub cluster: String,
    pub id: String,
    pub name: String,
    /// What Flink said last, unless the log has a later end.
    pub state: JobState,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// When Flink last confirmed it, as far as the store knows.
    pub seen: Time,
    /// The start time that each of its JobManagers gave it, oldest first.
    pub starts: Vec<Option<Time>>,
    /// Those of them that were recoveries.
    pub failovers: Vec<Time>,
    /// When the events of its job id are its own.
    pub event_times: Range<Time>,
    pub is_replaced: bool,
    /// Version 0.1 saw it, and stored its plan under the job id alone.
    pub is_from_0_1: bool,
}

impl WatchedJob {
    /// `None` if no watched cluster has shown it.
    pub(super) fn of(deployment: &Deployment, event_times: Range<Time>, is_replaced: bool) -> Option<Self> {
        let seen = || deployment.starts.iter().filter_map(|start| start.seen.as_ref());
        let (first, last) = (deployment.starts.first()?, seen().next_back()?);
        let recoveries = deployment.starts.iter().filter(|start| start.opening == Opening::Recovered);
        let logged_end = deployment.end.filter(|_| !last.state.is_final());
        Some(Self {
            cluster: last.cluster.clone(),
            id: last.id.clone(),
            name: last.name.clone(),
            state: logged_end.map_or(last.state, |(state, _)| state),
            started: first.seen.as_ref().map_or(Some(first.time), |seen| seen.started),
            ended: logged_end.map_or(last.ended, |(_, time)| Some(time)),
            seen: last.seen,
            starts: seen().map(|seen| seen.started).collect(),
            failovers: recoveries.filter_map(|start| start.seen.as_ref()?.started).collect(),
            event_times,
            is_replaced,
            is_from_0_1: false,
        })
    }

    /// The newest that is stored.
    pub fn plan(&self, store: &Store) -> Result<Option<Plan>> {
        for started in self.starts.iter().rev().chain(self.is_from_0_1.then_some(&None)) {
            let key = start_key(&self.cluster, &self.id, *started);
            if let Some(JobPlan { plan, .. }) = store.catalog().get(&key)? {
                return Ok(Some(plan));
            }
        }
        Ok(None)
    }

    /// The newest that are stored.
    pub fn settings(&self, store: &Store) -> Result<Option<JobSettings>> {
        for started in self.starts.iter().rev() {
            if let Some(settings) = store.catalog().get(&start_key(&self.cluster, &self.id, *started))? {
                return Ok(Some(settings));
            }
        }
        Ok(None)
    }
}
