use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use logvane_model::{ClusterCheck, Recipe, RecipeRequest, Token, TokenRequest};
use logvane_service::{Caller, Service};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    Failure, Reply,
    extract::{Body, Params},
};

/// How each cluster is connected, and its next step
#[utoipa::path(get, path = "/setup", tag = "setup", responses((status = 200, body = Vec<ClusterCheck>)))]
pub async fn checkup(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<ClusterCheck>> {
    Ok(Json(service.checkup(&caller).await?))
}

/// Ready settings for Flink
#[utoipa::path(get, path = "/setup/settings", tag = "setup", params(RecipeRequest), responses((status = 200, body = Recipe)))]
pub async fn recipe(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(request, _): Params<RecipeRequest>,
) -> Reply<Recipe> {
    Ok(Json(service.recipe(&caller, request).await?))
}

/// The tokens, without their secrets
#[utoipa::path(get, path = "/tokens", tag = "setup", responses((status = 200, body = Vec<Token>)))]
pub async fn tokens(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<Token>> {
    Ok(Json(service.tokens(&caller).await?))
}

/// Make a token
#[utoipa::path(post, path = "/tokens", tag = "setup", request_body = TokenRequest, responses((status = 200, body = Token)))]
pub async fn create_token(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<TokenRequest>,
) -> Reply<Token> {
    Ok(Json(service.create_token(&caller, request).await?))
}

/// Revoke a token, with its sessions
#[utoipa::path(delete, path = "/tokens/{name}", tag = "setup", params(("name" = String, Path)), responses((status = 204, description = "It is revoked")))]
pub async fn revoke_token(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Result<StatusCode, Failure> {
    service.revoke_token(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Named {
    name: String,
}

/// Revoke a token whose name no path can hold, such as `..`
#[utoipa::path(delete, path = "/tokens", tag = "setup", params(Named), responses((status = 204, description = "It is revoked")))]
pub async fn revoke_named_token(
    service: State<Service>,
    caller: Extension<Caller>,
    Params(Named { name }, _): Params<Named>,
) -> Result<StatusCode, Failure> {
    revoke_token(service, caller, Path(name)).await
}
