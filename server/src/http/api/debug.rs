use axum::{Extension, Json, extract::State};
use logvane_model::{Error, Poll, PollReply, Switch, SwitchChange, SwitchRequest};
use logvane_service::{Caller, Service};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    Reply,
    extract::{Body, Params},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfInstance {
    /// A run id or a Flink job id.
    instance: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfNode {
    /// A node's or a chain's id or name. Without one, every switch of the instance.
    node: Option<String>,
}

/// The debug switches that are on
///
/// A platform can obey their `targets` by itself, without the jar.
#[utoipa::path(get, path = "/debug", tag = "debug", params(OfInstance), responses((status = 200, body = Vec<Switch>)))]
pub async fn switches(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(OfInstance { instance }, _): Params<OfInstance>,
) -> Reply<Vec<Switch>> {
    Ok(Json(service.switches(&caller, instance.as_deref()).await?))
}

/// Switch debug output on for a node, a chain or an instance
#[utoipa::path(put, path = "/debug", tag = "debug", request_body = SwitchRequest, responses((status = 200, body = Switch)))]
pub async fn switch_on(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<SwitchRequest>,
) -> Reply<Switch> {
    Ok(Json(service.switch_on(&caller, request).await?))
}

/// Switch it off
#[utoipa::path(delete, path = "/debug", tag = "debug", params(OfInstance, OfNode), responses((status = 200, body = Vec<SwitchChange>)))]
pub async fn switch_off(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(OfInstance { instance }, OfNode { node }): Params<OfInstance, OfNode>,
) -> Reply<Vec<SwitchChange>> {
    let instance = instance.ok_or(Error::invalid("say whose switch to turn off, with `instance`"))?;
    Ok(Json(service.switch_off(&caller, &instance, node.as_deref()).await?))
}

/// Wait for the switches to change, as the jar does
#[utoipa::path(post, path = "/debug/poll", tag = "debug", request_body = Poll, responses((status = 200, body = PollReply)))]
pub async fn poll(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Body(poll): Body<Poll>,
) -> Reply<PollReply> {
    Ok(Json(service.poll_switches(&caller, poll).await?))
}
