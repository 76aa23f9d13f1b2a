//! Extractors that refuse bad input with the API's own error.

use axum::{
    body::{Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{header, request::Parts},
};
use logvane_model::{Error, limits};
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use super::Failure;

/// One or two groups of query parameters. Any other name is refused, since a misspelt filter would
/// otherwise quietly match everything.
pub struct Params<A, B = NoMore>(pub A, pub B);

#[derive(Deserialize, IntoParams)]
pub struct NoMore {}

impl<A, B, S> FromRequestParts<S> for Params<A, B>
where
    A: DeserializeOwned + IntoParams,
    B: DeserializeOwned + IntoParams,
    S: Sync,
{
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let Query(mut pairs): Query<Vec<(String, String)>> = read(&parts.uri)?;
        let known: Vec<_> = [A::into_params(|| None), B::into_params(|| None)].concat();
        let known: Vec<_> = known.iter().map(|parameter| parameter.name.as_str()).collect();
        if let Some((name, _)) = pairs.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            return Err(Error::invalid(format!(
                "`{name}` is not a parameter here; use {}",
                known.join(", ")
            ))
            .into());
        }
        // An empty value is one that was left out.
        pairs.retain(|(_, value)| !value.is_empty());
        let uri = serde_urlencoded::to_string(pairs).ok().and_then(|query| format!("/?{query}").parse().ok());
        let uri = uri.ok_or(Error::too_large("the query is too long; shorten it"))?;
        Ok(Self(read(&uri)?.0, read(&uri)?.0))
    }
}

fn read<T: DeserializeOwned>(uri: &axum::http::Uri) -> Result<Query<T>, Error> {
    Query::try_from_uri(uri).map_err(|rejection| {
        let reason = std::error::Error::source(&rejection).map_or(rejection.body_text(), ToString::to_string);
        Error::invalid(format!("bad parameter {reason}"))
    })
}

/// A JSON body, whatever its content type says.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        let bytes = body_within(request, limits::REQUEST_BYTES).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let value = serde_json::from_slice(json);
        Ok(Self(value.map_err(|error| {
            Error::invalid(format!("the body is not the JSON that this route takes: {error}"))
        })?))
    }
}

async fn body_within(request: Request, most: usize) -> Result<Bytes, Error> {
    let too_large =
        Error::too_large(format!("the body is cut short or over {} MiB; send less at a time", most >> 20));
    let declared =
        request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if declared.is_some_and(|length: usize| length > most) {
        return Err(too_large);
    }
    to_bytes(request.into_body(), most).await.or(Err(too_large))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Only count what would be removed.
    #[serde(default)]
    pub dry_run: bool,
}
