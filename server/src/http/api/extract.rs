//! Extractors that refuse bad input with the API's own error.

use axum::{
    body::{Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Request},
    http::{header, request::Parts},
};
use logvane_model::{Error, limits};
use logvane_operations::api::{QueryString, read_json};
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use super::ErrorReply;

/// One or two groups of query parameters, and no others.
pub struct Params<A, B = NoMore>(pub A, pub B);

#[derive(Deserialize, IntoParams)]
pub struct NoMore {}

impl<A, B, S> FromRequestParts<S> for Params<A, B>
where
    A: DeserializeOwned + IntoParams,
    B: DeserializeOwned + IntoParams,
    S: Sync,
{
    type Rejection = ErrorReply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ErrorReply> {
        let parameters = [A::into_params(|| None), B::into_params(|| None)].concat();
        let known: Vec<_> = parameters.into_iter().map(|parameter| parameter.name).collect();
        let query = QueryString::parse(parts.uri.query().unwrap_or_default(), &known)?;
        Ok(Self(query.group()?, query.group()?))
    }
}

/// A JSON body, whatever its content type says.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = ErrorReply;

    async fn from_request(request: Request, _: &S) -> Result<Self, ErrorReply> {
        Ok(Self(read_json(&read_body(request).await?)?))
    }
}

pub async fn read_body(request: Request) -> Result<Bytes, Error> {
    let most = limits::REQUEST_BYTES;
    let too_large =
        Error::too_large(format!("the body is cut short or over {} MiB; send less at a time", most >> 20));
    let declared =
        request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if declared.is_some_and(|length: usize| length > most) {
        return Err(too_large);
    }
    to_bytes(request.into_body(), most).await.or(Err(too_large))
}
