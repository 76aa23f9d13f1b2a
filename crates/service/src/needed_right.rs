//! Lets an operation's declaration name the right that it needs.

use logvane_model::Result;

use crate::caller::{Caller, Right};

#[derive(Clone, Copy)]
pub struct NeededRight(Right);

impl NeededRight {
    pub const READ: Self = Self(Right::Read);
    pub const READ_SWITCHES: Self = Self(Right::ReadSwitches);
    pub const SEND: Self = Self(Right::Send);
    pub const OPERATE: Self = Self(Right::Operate);

    pub fn check(self, caller: &Caller) -> Result<()> {
        caller.require(self.0)
    }
}
