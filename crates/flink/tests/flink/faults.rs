use std::{future::pending, io, time::Duration};

use axum::{Router, body::Body, http::StatusCode, response::Html, routing::get};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use logvane_flink::{Client, FlinkError};
use serde_json::json;
use tokio::{net::TcpSocket, time::sleep};

use crate::{captured, client_of, serve};

const SHORT: Duration = Duration::from_millis(100);
const LONG: Duration = Duration::from_secs(30);

fn endless_body() -> Body {
    Body::from_stream(stream::repeat(Bytes::from(vec![b' '; 1 << 20])).map(io::Result::Ok))
}

#[tokio::test]
async fn each_refusal_says_what_happened() {
    let errors = |errors: &[&str]| json!({ "errors": errors }).to_string();
    let unhandled = ["Internal server error.", "<Exception on server side:\njava.lang.Error: boom\n\tat a.B"];
    for (status, body, expected) in [
        (200, "\n<html>confirm</html>".into(), "a web page came back"),
        (404, "<html>nginx</html>".into(), "a web page came back"),
        (200, r#"{"hello": 1}"#.into(), "is not one of Flink's"),
        (401, "<html>sign in</html>".into(), "refused access (HTTP 401)"),
        (403, String::new(), "refused access (HTTP 403)"),
        (503, errors(&["Service temporarily unavailable"]), "has no leader"),
        (502, "<html>bad gateway</html>".into(), "HTTP 502"),
        (500, errors(&unhandled), "HTTP 500: java.lang.Error: boom"),
        (404, errors(&["NotFoundException: Job j not found\n\tat a.B"]), "Job j not found"),
    ] {
        let address = serve(Router::new().fallback(get((StatusCode::from_u16(status).unwrap(), body)))).await;
        let error = Client::new(&format!("me:secret@{address}")).unwrap().jobs().await.unwrap_err();
        let text = error.to_string();
        assert!(text.contains(expected) && text.contains(&address), "{text}");
        assert!(!text.contains("secret") && !text.contains('\n'), "{text}");
        assert_eq!(error.is_not_found(), expected.ends_with("not found"));
    }
}

#[tokio::test]
async fn a_cluster_that_was_down_is_read_once_it_is_up() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = Client::new(&format!("me:secret@{}", socket.local_addr().unwrap())).unwrap();
    let error = client.version().await.unwrap_err();
    assert!(matches!(error, FlinkError::Unreachable { .. }) && !format!("{error:?}").contains("secret"));

    let (listener, router) = (socket.listen(8).unwrap(), Router::new().fallback(get(captured("2.3/config"))));
    tokio::spawn(async { axum::serve(listener, router).await });
    assert_eq!(client.version().await.unwrap(), "2.3.0");
}

#[tokio::test]
async fn a_silent_cluster_times_out() {
    let client = client_of(Router::new().fallback(pending::<()>)).await.with_timeouts(SHORT, SHORT);
    assert!(matches!(client.jobs().await, Err(FlinkError::TimedOut { .. })));
    assert!(matches!(client.log_file("tm", "a.log").await, Err(FlinkError::TimedOut { .. })));
}

#[tokio::test]
async fn an_endless_reply_is_refused_but_an_endless_file_streams() {
    let client = client_of(Router::new().fallback(async || endless_body())).await.with_timeouts(LONG, LONG);
    assert!(client.jobs().await.unwrap_err().to_string().contains("larger than 32 MiB"));
    let (mut file, mut bytes) = (client.log_file("tm", "big.log").await.unwrap(), 0);
    while bytes < 300 << 20 {
        bytes += file.next().await.unwrap().unwrap().len();
    }
}

#[tokio::test]
async fn a_file_may_be_slow_but_not_stalled_torn_or_a_web_page() {
    let line = || stream::iter([io::Result::Ok("line\n")]);
    let later = |chunk: io::Result<&'static str>| {
        stream::once(async {
            sleep(2 * SHORT).await;
            chunk
        })
    };
    let torn = move || later(Err(io::ErrorKind::BrokenPipe.into()));
    let router = Router::new()
        .route("/jobmanager/logs/slow", get(async move || Body::from_stream(line().chain(later(Ok("end"))))))
        .route(
            "/jobmanager/logs/stalled",
            get(async move || Body::from_stream(line().chain(stream::pending()))),
        )
        .route("/jobmanager/logs/torn", get(async move || Body::from_stream(line().chain(torn()))))
        .route("/jobmanager/logs/page", get(Html("confirm")));
    let client = client_of(router).await;
    let read = async |name, idle| {
        let file = client.clone().with_timeouts(SHORT, idle).log_file("jobmanager", name).await.unwrap();
        tokio::spawn(file.try_collect::<Vec<_>>()).await.unwrap().map(|chunks| chunks.concat())
    };
    assert_eq!(read("slow", LONG).await.unwrap(), b"line\nend");
    assert_eq!(read("stalled", 10 * SHORT).await.unwrap_err().kind(), io::ErrorKind::TimedOut);
    assert!(read("torn", LONG).await.is_err());
    assert!(matches!(client.log_file("jobmanager", "page").await, Err(FlinkError::WebPage { .. })));
}
