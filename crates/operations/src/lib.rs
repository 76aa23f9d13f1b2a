//! Each thing that a page, the API or a command can ask for, declared once.
//!
//! A declaration in `topics/` gives a function that makes a request, such as [`count()`]. The
//! dashboard and the commands send that request, and the server makes its routes and its OpenAPI
//! document by visiting every declaration.

#[cfg(feature = "server")]
pub mod api;
mod declare;
mod topics;

#[cfg(feature = "server")]
use logvane_model::Result;
#[cfg(feature = "server")]
use logvane_service::{Caller, Service};
use serde::{Serialize, de::DeserializeOwned};

#[cfg(feature = "server")]
pub use topics::visit_all;
pub use topics::{clusters::*, debug::*, failures::*, instances::*, logs::*, setup::*, sources::*};

/// A request, with its arguments.
pub trait Operation: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;

    type Reply: Serialize + DeserializeOwned + Send + 'static;

    /// Checks the caller's right, then asks the service. Every way in ends here.
    #[cfg(feature = "server")]
    fn answer(self, service: &Service, caller: &Caller) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// Is shown the declarations, by [`visit_all`].
#[cfg(feature = "server")]
pub trait Visitor {
    /// Called for every operation.
    fn operation<O: Operation>(&mut self) {}

    /// Called as well for one that the API offers.
    fn api_operation<O: api::ApiOperation>(&mut self, _path: &'static str) {}
}

/// Where the dashboard posts the operation of this name, under the base path. The request is JSON,
/// and so is the reply: `{"Ok": ...}` or `{"Err": ...}`.
pub fn call_path(name: &str) -> String {
    format!("/call/{}", name.replace('_', "-"))
}
