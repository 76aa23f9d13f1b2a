//! A job's checkpoints and savepoints, and what it was restored from.

use std::collections::BTreeMap;

use logvane_model::{FailedCheckpoint, GoodCheckpoint, Time};
use serde_json::Value;

use super::{
    Client, FlinkError,
    replies::time,
    runtime::{items, text},
};

/// The few that Flink still lists, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoints {
    pub completed: Vec<GoodCheckpoint>,
    pub failed: Vec<FailedCheckpoint>,
    /// Each one that completed straight after a failed one.
    pub first_after_failures: Vec<GoodCheckpoint>,
    /// When each completed, and where it is.
    pub savepoints: Vec<(Time, String)>,
    /// Only the latest is listed.
    pub restore: Option<Restore>,
    /// Their numbers are higher than this JobManager has counted, so it started from some state.
    pub continue_numbering: bool,
    /// The usual time from one to the next, once there are two.
    pub interval_millis: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restore {
    pub time: Time,
    pub checkpoint: u64,
    pub is_savepoint: bool,
    pub path: Option<String>,
    /// It is this JobManager's only restore, and from a checkpoint that it does not list as its own.
    pub seems_inherited: bool,
}

impl Client {
    /// A job without checkpointing has none.
    pub async fn checkpoints(&self, job: &str) -> Result<Checkpoints, FlinkError> {
        Ok(Checkpoints::from_reply(&self.get_if_there(&["jobs", job, "checkpoints"]).await?))
    }
}

impl Checkpoints {
    fn from_reply(reply: &Value) -> Self {
        let (history, latest) = (by_id(items(&reply["history"])), &reply["latest"]);
        let mut listed = by_id(["completed", "failed", "savepoint"].iter().map(|kind| &latest[kind]));
        listed.extend(&history);

        let mut checkpoints = Self { interval_millis: usual_interval(&history), ..Self::default() };
        let (newest, counted) = (history.keys().next_back(), reply["counts"]["total"].as_u64());
        checkpoints.continue_numbering =
            newest.zip(counted).is_some_and(|(newest, counted)| *newest > counted);
        let mut follows_failure = false;
        for (&id, entry) in &listed {
            if let Some(time) = time(entry["failure_timestamp"].as_i64()) {
                checkpoints.failed.push(FailedCheckpoint {
                    id,
                    time,
                    reason: text(&entry["failure_message"]),
                });
                // The latest failure stays listed when those that followed it are long gone.
                follows_failure = history.contains_key(&id) || listed.contains_key(&(id + 1));
            } else if entry["status"] == "COMPLETED"
                && let Some(time) = time(entry["latest_ack_timestamp"].as_i64())
            {
                checkpoints.completed.push(GoodCheckpoint { id, time });
                if std::mem::take(&mut follows_failure) {
                    checkpoints.first_after_failures.push(GoodCheckpoint { id, time });
                }
                if entry["is_savepoint"] == true {
                    checkpoints.savepoints.push((time, text(&entry["external_path"])));
                }
            }
        }

        let restored = &latest["restored"];
        if let Some((checkpoint, time)) =
            restored["id"].as_u64().zip(time(restored["restore_timestamp"].as_i64()))
        {
            checkpoints.restore = Some(Restore {
                time,
                checkpoint,
                is_savepoint: restored["is_savepoint"] == true,
                path: restored["external_path"].as_str().map(Into::into),
                seems_inherited: reply["counts"]["restored"] == 1
                    && history.keys().all(|id| *id > checkpoint),
            });
        }
        checkpoints
    }
}

fn by_id<'a>(entries: impl Iterator<Item = &'a Value>) -> BTreeMap<u64, &'a Value> {
    entries.filter_map(|entry| Some((entry["id"].as_u64()?, entry))).collect()
}

/// The median, which neither a savepoint nor a restart moves.
fn usual_interval(history: &BTreeMap<u64, &Value>) -> Option<i64> {
    let triggered = Vec::from_iter(history.values().filter_map(|entry| entry["trigger_timestamp"].as_i64()));
    let mut gaps = Vec::from_iter(triggered.windows(2).map(|pair| pair[1].saturating_sub(pair[0])));
    gaps.sort_unstable();
    gaps.get(gaps.len().checked_sub(1)? / 2).copied()
}
