//! What the first page is drawn from. Both sides draw from the same value, so they cannot disagree.

use logvane_model::{Deploy, DeployList, InstanceView, Overview, PipelineList, Result, Time};
use serde::{Deserialize, Serialize};

use crate::Preferences;

#[derive(Clone, Serialize, Deserialize)]
pub struct Boot {
    /// Empty, or like `/tools/logvane`.
    pub base: String,
    /// The request's path and query.
    pub url: String,
    pub preferences: Preferences,
    pub now: Time,
    pub preloaded: Preloaded,
}

impl Boot {
    /// The element that carries this to the browser, as JSON.
    pub const ELEMENT_ID: &str = "boot";
}

/// Replies that the server had in time. A page asks for whatever it does not find here.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Preloaded {
    pub overview: Option<Result<Overview>>,
    pub pipelines: Option<Result<PipelineList>>,
    pub instance: Option<Result<InstanceView>>,
    pub deploys: Option<Result<DeployList>>,
    pub deploy: Option<Result<Deploy>>,
}

/// Takes a reply out, so that a later visit to the page does not start from an old one.
pub fn take_preloaded<T>(pick: impl FnOnce(&mut Preloaded) -> &mut Option<T>) -> Option<T> {
    use leptos::prelude::*;

    use_context::<StoredValue<Preloaded>>()?.try_update_value(|preloaded| pick(preloaded).take())?
}
