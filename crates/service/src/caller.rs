//! Who is calling, and what they may do.

use logvane_model::{Error, ErrorKind, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads.
    Viewer,
    /// Sends logs.
    Agent,
    /// Does everything.
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    Read,
    Send,
    Operate,
}

impl Caller {
    /// Someone on this machine: a command, or a request to a server that listens on loopback.
    pub const LOCAL: Self = Self { role: Role::Operator };

    pub(crate) fn require(&self, right: Right) -> Result<()> {
        let needed = match (self.role, right) {
            (Role::Operator, _) | (Role::Viewer, Right::Read) | (Role::Agent, Right::Send) => return Ok(()),
            (_, Right::Read) => "a viewer",
            (_, Right::Send) => "an agent",
            (_, Right::Operate) => "an operator",
        };
        Err(Error::new(ErrorKind::Forbidden, format!("this needs the rights of {needed}")))
    }
}
