//! Deploys whose lines name no run, put together from what Flink logs on the thread that runs `main()`.

use std::collections::{BTreeMap, VecDeque};

use logvane_model::Time;
use logvane_parse::LaunchStep;
use logvane_store::Link;

use crate::digest;

/// How soon after a failure Flink names its application.
const NAMING_MILLIS: i64 = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub process: String,
    /// Empty in a layout without it, where launches that overlap cannot be told apart.
    pub thread: String,
    pub began: Option<Time>,
    pub ended: Time,
    /// Missing if it failed.
    pub job: Option<String>,
    /// The application of Flink 2 that it failed in.
    pub application: Option<String>,
}

impl Launch {
    pub fn id(&self) -> String {
        format!("log-{}", digest(&[&self.process, &self.thread, &self.ended.to_string()]))
    }
}

/// A launch that has not ended yet is left out, since nothing could link to it.
pub fn launches_in(links: &[Link]) -> Vec<Launch> {
    let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for link in links {
        if let Link::Launch { process, thread, time, step } = link {
            threads.entry((process, thread)).or_default().push((*time, step));
        }
    }
    let mut launches = Vec::<Launch>::new();
    for ((process, thread), mut steps) in threads {
        let follows_failure = |step: &_| matches!(step, LaunchStep::Refused | LaunchStep::Named { .. });
        steps.sort_by_key(|(time, step)| (*time, **step != LaunchStep::Began, follows_failure(step)));
        let first = launches.len();
        let (mut open, mut replies_due) = (VecDeque::new(), 0_usize);
        for (time, step) in steps {
            let job = match step {
                LaunchStep::Began => {
                    // One thread runs one at a time, so an earlier one ended without a word.
                    if !thread.is_empty() {
                        open.clear();
                    }
                    if open.is_empty() {
                        replies_due = 0;
                    }
                    open.push_back(time);
                    continue;
                }
                LaunchStep::Refused if replies_due > 0 => {
                    replies_due -= 1;
                    continue;
                }
                LaunchStep::Named { application } => {
                    let just_failed = |launch: &&mut Launch| {
                        launch.job.is_none() && time <= launch.ended.plus_millis(NAMING_MILLIS)
                    };
                    if let Some(launch) = launches[first..].last_mut().filter(just_failed) {
                        launch.application.get_or_insert(application.clone());
                    }
                    continue;
                }
                LaunchStep::Submitted { job } => Some(job.clone()),
                LaunchStep::Failed | LaunchStep::Refused => None,
            };
            replies_due += usize::from(*step == LaunchStep::Failed);
            launches.push(Launch {
                process: process.clone(),
                thread: thread.clone(),
                began: open.pop_front(),
                ended: time,
                job,
                application: None,
            });
        }
    }
    launches
}
