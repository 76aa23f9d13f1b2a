//! An operation as a route under `/api/v1`: how a server reads its request, how a client writes it,
//! and how OpenAPI describes it.

mod description;
mod incoming;
mod outgoing;
mod parameter;
mod query;
#[cfg(test)]
mod tests;

use logvane_model::Result;

pub use self::{
    description::Description,
    incoming::{Incoming, read_json},
    outgoing::Outgoing,
    parameter::Parameter,
    query::QueryString,
};
use crate::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Put,
    Post,
    Delete,
}

/// An operation that was declared with a route.
pub trait ApiOperation: Operation {
    const METHOD: Method;

    fn read(incoming: &Incoming) -> Result<Self>;

    fn write(&self) -> Result<Outgoing>;

    fn describe() -> Description;
}
