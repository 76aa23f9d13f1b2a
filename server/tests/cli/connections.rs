//! Connections that stay silent, stall or are too many.

use std::{
    io::{ErrorKind, Read},
    net::TcpStream,
    process::Command,
    thread,
    time::Duration,
};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::*;

/// Well past the 30 seconds after which a quiet connection is ended.
const LONG_ENOUGH: Duration = Duration::from_secs(120);

fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut socket = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    socket.set_read_timeout(Some(LONG_ENOUGH)).unwrap();
    socket.write_all(sent.as_bytes()).unwrap();
    socket
}

fn head(method: &str, path: &str, length: usize) -> String {
    format!(
        "{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: text/plain\r\ncontent-length: {length}\r\n\r\n"
    )
}

/// All that comes until the server ends the connection.
#[track_caller]
fn rest_of(mut socket: TcpStream) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = socket.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset, "the server kept it open");
    }
    String::from_utf8_lossy(&bytes).into()
}

/// The refusal's body, if it is refused.
fn tail(server: &Server) -> Result<WebSocket<TcpStream>, String> {
    match tungstenite::client("ws://localhost/api/v1/tail?q=awaited", connect(server, "")) {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(reply)))
            if reply.status() == 503 =>
        {
            Err(String::from_utf8(reply.into_body().unwrap()).unwrap())
        }
        Err(other) => panic!("{other}"),
    }
}

fn await_followers(server: &Server, count: usize) {
    let has_them =
        || server.call("GET", "/metrics", &[], b"").1.contains(&format!("logvane_followers {count}\n"));
    let came_true = (0..LONG_ENOUGH.as_secs() * 5).any(|_| {
        thread::sleep(Duration::from_millis(200));
        has_them()
    });
    assert!(came_true, "there were never {count} followers");
}

fn post(server: &Server, text: &str) {
    let (status, reply) =
        server.call("POST", "/api/v1/ingest", &[("content-type", "text/plain")], text.as_bytes());
    assert_eq!(status, 200, "{reply}");
}

fn read_until(tail: &mut WebSocket<TcpStream>, wanted: &str) {
    while !matches!(tail.read().unwrap(), Message::Text(text) if text.contains(wanted)) {}
}

#[test]
fn quiet_connections_end_and_slow_ones_go_on() {
    let folder = Folder::new();
    // Far more than the buffers between the two ends hold.
    folder.write("a.log", numbered(0..4000).replace('\n', &format!("{}\n", "x".repeat(4000))));
    folder.out(&["import", "a.log"]);
    let server = &folder.serve(&[]);
    let export = head("GET", "/api/v1/export", 0).replace("\r\n\r\n", "\r\nconnection: close\r\n\r\n");
    let stalled_export = connect(server, &export);
    let (_stopped_tail, mut healthy_tail) = (tail(server).unwrap(), tail(server).unwrap());
    await_followers(server, 2);
    let quiet =
        ["", "GET /healthz HTT", &head("GET", "/healthz", 0), &(head("POST", "/api/v1/ingest", 99) + "half")]
            .map(|sent| connect(server, sent));

    thread::scope(|scope| {
        scope.spawn(|| read_until(&mut healthy_tail, "awaited line"));
        post(server, &format!("awaited {}\n", "x".repeat(4000)).repeat(1000));
        let mut slow_post = connect(server, &head("POST", "/api/v1/ingest", 50));
        let mut slow_export = connect(server, &export);
        for _ in 0..50 {
            slow_post.write_all(b"x").unwrap();
            slow_export.read_exact(&mut [0; 32 << 10]).unwrap();
            thread::sleep(Duration::from_secs(1));
        }
        let mut status = [0; 12];
        slow_post.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        assert!(rest_of(slow_export).ends_with("\r\n0\r\n\r\n"));
        await_followers(server, 1);
        post(server, "awaited line\n");
    });

    let [silent, _half_a_head, idle, half_a_body] = quiet.map(rest_of);
    assert!(silent.is_empty() && idle.ends_with("ok\n"), "{silent}{idle}");
    assert!(
        half_a_body.starts_with("HTTP/1.1 408") && half_a_body.contains("send it again"),
        "{half_a_body}"
    );
    let cut = rest_of(stalled_export);
    assert!(cut.starts_with("HTTP/1.1 200") && !cut.contains("行 3999"));
}

#[test]
fn tails_leave_room_for_ingest_under_any_limit_of_open_files() {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, hard.min(4096), hard).unwrap();
    for (limit, seated) in [("ulimit -Sn 1024", 1013), ("ulimit -n 1024", 512)] {
        let (folder, mut command) = (Folder::new(), Command::new("sh"));
        command.args(["-c", &format!(r#"{limit} && exec "$@""#), "sh", env!("CARGO_BIN_EXE_logvane")]);
        command.args(["serve", "--data", &folder.path("data")]).env_clear();
        let server = Server::of(command);
        let (mut tails, mut refusals) = (Vec::new(), Vec::new());
        for _ in 0..1013 {
            match tail(&server) {
                Ok(socket) => tails.push(socket),
                Err(refusal) => refusals.push(refusal),
            }
        }
        assert_eq!(tails.len(), seated, "{limit}");
        assert!(
            refusals
                .iter()
                .all(|refusal| refusal.contains("512 tails are open") && refusal.contains("ulimit"))
        );
        read_until(&mut tails[seated - 1], "history");
        post(&server, "awaited line\n");
        read_until(&mut tails[seated - 1], "awaited line");
    }
}
