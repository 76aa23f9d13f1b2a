//! Where a job's deployments begin and end, as its logs say.

use logvane_model::{JobState, Owner, Time};
use logvane_parse::{LaunchStep, Lifecycle, job_named_in};
use serde::{Deserialize, Serialize};

use super::{Fact, Link};
use crate::{LoggedEvent, OwnerScope, Result, Store};

/// Every line that is a boundary starts with one of these, and few others do.
const STARTS: [&str; 4] = ["Job ", "Submitting job ", "Recovered ", "Successfully submitted job "];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Boundary {
    pub job: String,
    /// Only the jar names one.
    pub cluster: Option<String>,
    pub time: Time,
    pub kind: BoundaryKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BoundaryKind {
    /// This run's `main()` handed the job to Flink, which may still refuse it.
    Offered { run: String },
    /// Flink took a new submission.
    Submitted { name: Option<String> },
    /// A JobManager took the job over. It runs `main()` again, for which the jar may make up a `run`.
    Recovered { run: Option<String> },
    /// A final state, or suspended.
    Ended(JobState),
    /// The deployment that began then was removed. The others keep their ids and their spans.
    Forgotten { had_job_id: bool },
}

/// One record, as far as a boundary depends on it.
pub(super) struct Line<'a> {
    pub owner: Owner<&'a str>,
    /// Empty if not known.
    pub cluster: &'a str,
    pub time: Time,
    pub logger: &'a str,
    pub message: &'a str,
}

impl Line<'_> {
    /// None for nearly every line.
    pub fn links(&self) -> Vec<Link> {
        let Some(boundary) = self.boundary() else { return Vec::new() };
        let mut links = Vec::new();
        if let BoundaryKind::Recovered { run: Some(run) } = &boundary.kind {
            links.push(Link::RunJob { run: run.clone(), job: boundary.job.clone() });
        }
        links.push(Link::Boundary(boundary));
        links
    }

    fn boundary(&self) -> Option<Boundary> {
        let Self { owner, time, logger, message, .. } = *self;
        if !STARTS.iter().any(|start| message.starts_with(start)) {
            return None;
        }
        let (job, name) = job_named_in(logger, message)?;
        let kind = match (Lifecycle::of(logger, message), owner) {
            (Some(Lifecycle::Submitted), _) => BoundaryKind::Submitted { name: name.map(Into::into) },
            (Some(Lifecycle::Recovered), _) => BoundaryKind::Recovered { run: None },
            (Some(Lifecycle::State(state)), _) if state.is_final() || state == JobState::Suspended => {
                BoundaryKind::Ended(state)
            }
            (None, Owner::Run(run)) if message.trim_end().ends_with(" recovered successfully.") => {
                BoundaryKind::Recovered { run: Some(run.into()) }
            }
            (None, Owner::Run(run))
                if matches!(LaunchStep::of(logger, message)?, LaunchStep::Submitted { .. }) =>
            {
                BoundaryKind::Offered { run: run.into() }
            }
            _ => return None,
        };
        let cluster = (!self.cluster.is_empty()).then(|| self.cluster.into());
        Some(Boundary { job: job.into(), cluster, time, kind })
    }
}

impl Store {
    /// Notes a job's submissions, recoveries and ends from its blocks, since version 0.1 and its collectors
    /// noted none.
    pub fn note_older_boundaries(&self, owner: &Owner, scope: &OwnerScope) -> Result<()> {
        if !matches!(owner, Owner::Job { .. }) {
            return Ok(());
        }
        for logged in self.events(scope, 0)?.digest.iter().flat_map(|events| &events.logged) {
            let may_be_one = match logged.event {
                LoggedEvent::Submitted | LoggedEvent::Recovered => true,
                LoggedEvent::State(state) => state.is_final() || state == JobState::Suspended,
                _ => false,
            };
            if may_be_one && let Some(line) = self.record(logged.stream, logged.id())? {
                self.note_boundary(owner, line.time, &line.logger.unwrap_or_default(), &line.message)?;
            }
        }
        Ok(())
    }

    /// Any other line costs next to nothing, and one that is known writes nothing.
    pub fn note_boundary(&self, owner: &Owner, time: Time, logger: &str, message: &str) -> Result<()> {
        let (owner, cluster) = match owner {
            Owner::Run(run) => (Owner::Run(run.as_str()), None),
            Owner::Job { id, cluster } => (Owner::Job { id: id.as_str(), cluster: None }, cluster.as_deref()),
            // A line that names a job belongs to that job, or to a run.
            Owner::Graph(_) | Owner::Process(_) => return Ok(()),
        };
        for link in (Line { owner, cluster: cluster.unwrap_or_default(), time, logger, message }).links() {
            if self.catalog.get::<Link>(&link.key())?.is_none() {
                self.catalog.put(&link)?;
            }
        }
        Ok(())
    }
}
