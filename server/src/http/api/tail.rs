use std::time::Duration;

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket, rejection::WebSocketUpgradeRejection},
    },
    http::header,
    response::{IntoResponse, Response},
};
use futures::{SinkExt, StreamExt, stream::SplitSink};
use logvane_model::{Error, LogFilter, Result, TailMessage, TailRequest, limits};
use logvane_service::{Caller, Service};

use super::{ErrorReply, extract::Params};
use crate::http::capacity::Capacity;

/// How long a client has to say what it wants.
const REQUEST_WAIT: Duration = Duration::from_secs(10);

/// Follow matching records over a websocket
///
/// Send one `TailRequest` as JSON text, or put the filter in the URL to get new records only.
/// Then read `TailMessage`s. A client that takes nothing more for 30 seconds is dropped, and can resume.
#[utoipa::path(get, path = "/tail", tag = "logs", params(LogFilter), responses((status = 101, description = "The websocket is open")))]
pub async fn tail(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Extension(capacity): Extension<Capacity>,
    Params(filter, _): Params<LogFilter>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ErrorReply> {
    let upgrade =
        upgrade.or(Err(Error::invalid("this route is a websocket; use /logs for a page of records")))?;
    let permit = match capacity.admit_tail() {
        Ok(permit) => permit,
        // Left open, refused connections would take the room that is kept for others.
        Err(full) => return Ok(([(header::CONNECTION, "close")], ErrorReply(full)).into_response()),
    };
    let in_url = (filter != LogFilter::default()).then(|| TailRequest { filter, ..TailRequest::default() });
    let upgrade = upgrade.max_message_size(limits::REQUEST_BYTES).max_frame_size(limits::REQUEST_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        serve(socket, service, caller, in_url).await;
        drop(permit);
    }))
}

async fn serve(mut socket: WebSocket, service: Service, caller: Caller, in_url: Option<TailRequest>) {
    let request = match in_url {
        Some(request) => Ok(request),
        None => read_request(&mut socket).await,
    };
    let (mut sender, mut receiver) = socket.split();
    let forward = async {
        let mut tail = service.tail(&caller, request?).await?;
        while send(&mut sender, &tail.next().await?).await {}
        Ok(())
    };
    let closed = async { while let Some(Ok(_)) = receiver.next().await {} };
    let ended: Result<()> = tokio::select! {
        ended = forward => ended,
        () = closed => return,
    };
    if let Err(error) = ended {
        send(&mut sender, &TailMessage::Failed { error }).await;
        // The client may be gone already.
        let _ = sender.close().await;
    }
}

async fn read_request(socket: &mut WebSocket) -> Result<TailRequest> {
    match tokio::time::timeout(REQUEST_WAIT, socket.recv()).await {
        Ok(Some(Ok(Message::Text(text)))) => serde_json::from_str(&text)
            .map_err(|error| Error::invalid(format!("the first message is not a tail request: {error}"))),
        _ => Err(Error::invalid("no tail request came; send one as JSON text, such as {}")),
    }
}

/// Says whether the client is still there. The connection fails a write that its reader does not take.
async fn send(sender: &mut SplitSink<WebSocket, Message>, message: &TailMessage) -> bool {
    let Ok(json) = serde_json::to_string(message) else { return false };
    sender.send(Message::text(json)).await.is_ok()
}
