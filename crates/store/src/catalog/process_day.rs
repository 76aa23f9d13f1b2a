//! On which days a process logged, so that it can leave the directory with the last of them.

use serde::{Deserialize, Serialize};

use super::{Fact, FactKey};

/// Version 0.1 wrote none of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProcessDay {
    /// The owner's hash.
    pub owner: u64,
    pub day: u32,
    pub process: String,
}

impl Fact for ProcessDay {
    const KIND: &'static str = "process-day";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.owner).and(&self.process).number(self.day.into())
    }
}
