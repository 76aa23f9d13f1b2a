//! What one log event says, borrowed from its text.
//!
//! Empty text means "not known". [`Site`] and [`Origin`] are stored as they serialise, so changing
//! their fields needs a new block format.

use logvane_model::{Level, Owner, Place, Stdio, Stream, Time};
use serde::{Deserialize, Serialize};

use crate::time::Moment;

/// Threads can write their lines this far out of order.
const DISORDER_MILLIS: i64 = 10_000;
/// Half of the smallest clock change.
const SENDING_MILLIS: i64 = 15 * 60_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event<'a> {
    /// The name of the layout that read it; `None` for a line that fits nothing.
    pub layout: Option<&'static str>,
    pub time: Option<Time>,
    /// The other time that it can mean, in an hour that a clock change repeats.
    pub later_time: Option<Time>,
    /// `None` where the event names no run, job or execution graph.
    pub owner: Option<Owner<&'a str>>,
    pub place: Place<&'a str>,
    /// The name of the chain whose thread logged it.
    pub task: &'a str,
    /// The run id that the jar knows it by, which a job's own `where` need not agree with.
    pub run: &'a str,
    /// The cluster that the jar named.
    pub cluster: &'a str,
    pub site: Site<'a>,
    pub origin: Origin<'a>,
    /// The whole text, stack trace included, without the last newline.
    pub message: &'a str,
    pub claim: Option<Claim<'a>>,
}

impl<'a> Event<'a> {
    /// Sets the process, unless the text has named it.
    pub fn in_process(mut self, process: &'a str) -> Self {
        if self.origin.process.is_empty() {
            self.origin.process = process;
        }
        self
    }

    pub(crate) fn at(mut self, moment: Option<Moment>) -> Self {
        (self.time, self.later_time) = (moment.map(|it| it.time), moment.and_then(|it| it.later));
        self
    }

    /// Its time, given that of the record before it in a file. Times that go back show a clock change.
    #[inline]
    pub fn time_after(&self, previous: Time) -> Time {
        match (self.time, self.later_time) {
            (Some(time), Some(later)) if time.plus_millis(DISORDER_MILLIS) < previous => later,
            (time, _) => time.unwrap_or(previous),
        }
    }

    /// Its time, given when it was sent.
    pub fn time_near(&self, sent: Time) -> Time {
        let was_just_logged = |later: &Time| (sent.millis() - later.millis()).abs() < SENDING_MILLIS;
        self.later_time.filter(was_just_logged).or(self.time).unwrap_or(sent)
    }

    pub fn stream(&self) -> Stream<&'a str> {
        let owner = self.owner.unwrap_or(Owner::Process(self.origin.process));
        Stream { owner, place: self.place }
    }
}

/// The statement that logged an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site<'a> {
    pub level: Option<Level>,
    pub logger: &'a str,
    pub line: Option<u32>,
}

/// Where that statement was running. The reader of a source fills in what the text does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin<'a> {
    pub process: &'a str,
    pub host: &'a str,
    pub container: &'a str,
    pub stdio: Option<Stdio>,
    pub job: &'a str,
    pub thread: &'a str,
    /// Counted from 0.
    pub subtask: Option<u32>,
    pub attempt: Option<u32>,
    /// The keys that have no field of their own.
    #[serde(borrow)]
    pub mdc: Vec<(&'a str, &'a str)>,
}

/// What one of Flink's own lines says about how ids belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim<'a> {
    /// `Job <id> is submitted.`, logged under node 0 of the event's run.
    Submitted {
        job: &'a str,
    },
    /// `Created execution graph G for job J`.
    GraphOfJob {
        graph: &'a str,
        job: &'a str,
    },
    JobName {
        job: &'a str,
        name: &'a str,
    },
    /// The name of the chain that the event is placed on by vertex id, and the execution graph it is in.
    VertexName {
        graph: &'a str,
        vertex: &'a str,
        name: &'a str,
        /// The allocation id of the slot that a TaskManager deploys it into.
        slot: Option<&'a str>,
    },
    /// `Receive slot request S for job J`, by which a TaskManager's log alone tells whose its tasks are.
    SlotOfJob {
        slot: &'a str,
        job: &'a str,
    },
}
