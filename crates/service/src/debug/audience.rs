//! Which processes are told of a switch. While a jar holds any switch, each `debug()` call there costs more.

use logvane_model::Poll;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::instances::Entry;

/// The default is everyone.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Audience {
    /// Set where another cluster has the same job id, so that only the name tells them apart.
    only_on: Option<String>,
    cluster: Option<String>,
    jobs: Vec<String>,
}

impl Audience {
    pub fn of(entry: &Entry, agents: &[Agent]) -> Self {
        // A jar may call its cluster by another name. Then only the jobs that it runs give it away.
        let can_be_found =
            |name: &String| !entry.jobs.is_empty() || agents.iter().any(|agent| agent.poll.cluster == *name);
        Self {
            only_on: entry.cluster.clone().filter(|_| entry.shared_job.is_some()),
            cluster: entry.cluster.clone().filter(can_be_found),
            jobs: entry.jobs.clone(),
        }
    }

    /// One that names no cluster, such as a platform that obeys the switches itself, could be anywhere.
    pub fn includes(&self, poll: &Poll) -> bool {
        match (&self.only_on, &self.cluster) {
            (Some(only), _) => *only == poll.cluster,
            (None, Some(cluster)) => {
                poll.cluster.is_empty()
                    || *cluster == poll.cluster
                    || poll.jobs.iter().any(|job| self.jobs.contains(job))
            }
            (None, None) => true,
        }
    }
}
