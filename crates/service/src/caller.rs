//! Who is calling, and what they may do.

use std::borrow::Cow;

use logvane_model::{Error, ErrorKind, Identity, Reason, Result, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub(crate) name: Cow<'static, str>,
    pub(crate) role: Role,
    /// The hash of the token or session that they came with, which can be revoked under them.
    pub(crate) credential: Option<String>,
    pub(crate) has_session: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    Read,
    ReadSwitches,
    Send,
    Operate,
}

impl Caller {
    /// Someone on this machine: a command, or a request to a server that needs no tokens.
    pub const LOCAL: Self =
        Self { name: Cow::Borrowed("local"), role: Role::Operator, credential: None, has_session: false };

    /// Someone whom a trusted proxy vouches for.
    pub fn named(name: &str, role: Role) -> Self {
        Self { name: name.to_owned().into(), role, ..Self::LOCAL }
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity { name: self.name.to_string(), role: self.role, has_session: self.has_session }
    }

    pub(crate) fn require(&self, right: Right) -> Result<()> {
        let (article, needed) = match (self.role, right) {
            (Role::Operator, _) | (_, Right::ReadSwitches) => return Ok(()),
            (Role::Viewer, Right::Read) | (Role::Agent, Right::Send) => return Ok(()),
            (_, Right::Read) => ("a", Role::Viewer.name()),
            (_, Right::Send) => ("an", Role::Agent.name()),
            (_, Right::Operate) => ("an", Role::Operator.name()),
        };
        let (name, role) = (&self.name, self.role.name());
        let message = format!("this needs the rights of {article} {needed}, and {name} has the role {role}");
        Err(Error::new(ErrorKind::Forbidden, message).because(Reason::NeedsRole).about(needed))
    }
}
