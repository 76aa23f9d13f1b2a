//! Tokens, sessions and trusted proxies. Every request here goes to 127.0.0.1.

use std::io::{BufRead, BufReader, Read};

use logvane_operations::{Operation, Visitor, call_path, visit_all};
use serde_json::{Value, json};

use crate::{support::Process, *};

const BASE: &str = "/tools/logvane";

fn bearer(token: &str) -> String {
    format!("Bearer {token}")
}

fn token(folder: &Folder, role: &str) -> String {
    folder.out(&["token", "create", role, "--role", role]).trim().into()
}

/// A raw request, for replies whose headers matter.
fn exchange(url: &str, method: &str, headers: &str, body: &str) -> String {
    let (address, path) = url["http://".len()..].split_once('/').unwrap();
    let mut socket = std::net::TcpStream::connect(address).unwrap();
    let length = body.len();
    write!(socket, "{method} /{path} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}").unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

fn header<'a>(reply: &'a str, name: &str) -> &'a str {
    reply
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
        .unwrap_or_else(|| panic!("no {name} in {reply}"))
}

#[test]
fn every_route_needs_a_token_and_each_role_has_only_its_rights() {
    let folder = Folder::new();
    let [viewer, agent, operator] = ["viewer", "agent", "operator"].map(|role| token(&folder, role));
    let server = folder.serve(&["--require-token", "--base-path", BASE]);
    let call = |method: &str, path: &str, token: &str, body: &str| {
        server.call(method, path, &[("authorization", &bearer(token))], body.as_bytes())
    };

    let document: Value = serde_json::from_str(&call("GET", "/api/openapi.json", &viewer, "").1).unwrap();
    let mut routes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let path = path
            .split('/')
            .map(|part| if part.starts_with('{') { "1" } else { part })
            .collect::<Vec<_>>()
            .join("/");
        routes
            .extend(methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.clone())));
    }
    assert!(routes.len() > 30);
    for (method, route) in &routes {
        // Enough for each route to get as far as checking rights.
        let (query, body) = match (method.as_str(), route.as_str()) {
            ("PUT", "/clusters/1") => ("", r#"{"url": "not a url"}"#),
            ("PUT", "/debug") => ("", r#"{"instance": "1"}"#),
            ("DELETE", "/debug") => ("?instance=1", ""),
            ("POST", "/tokens") => ("", r#"{"name": "", "role": "operator"}"#),
            ("DELETE", "/tokens") => ("?name=1", ""),
            ("POST", "/ingest") => ("?source=a&position=0", ""),
            ("POST", "/ingest/held") => ("", r#"{"source": "1", "process": "", "days": [], "records": 0}"#),
            ("GET", "/values") => ("?field=logger", ""),
            ("GET", "/compare") => ("?instance=1&with=2", ""),
            ("GET" | "DELETE", _) => ("", ""),
            _ => ("", "{}"),
        };
        let status = |token: &str| call(method, &format!("/api/v1{route}{query}"), token, body).0;
        assert_eq!([status(""), status("lv_wrong")], [401; 2], "{method} {route}");
        let is_sending = route.starts_with("/ingest") || route == "/debug/poll";
        let viewer_may = method == "GET" && !is_sending && route != "/tokens";
        let agent_may = is_sending || (method == "GET" && route == "/debug");
        // The tail checks rights once its socket is open.
        if route != "/tail" {
            assert_eq!(
                [&viewer, &agent, &operator].map(|token| status(token) != 403),
                [viewer_may, agent_may, true],
                "{method} {route}"
            );
        }
    }

    let pages =
        ["/", "/explore", "/instances/1", "/nothing", "/assets/app.js", "/api/openapi.json", "/metrics"]
            .map(|path| ("GET", path));
    for (method, path) in pages.into_iter().chain([("POST", "/sign-out")]) {
        assert_eq!(call(method, path, "", "").0, 401, "{path}");
    }
    assert_eq!(call("GET", "/healthz", "", "").0, 200);
    let follow = |token: &str| {
        folder
            .command(&["logs", "--follow", "--server", &server.url])
            .env("LOGVANE_TOKEN", token)
            .output()
            .unwrap()
    };
    assert!(String::from_utf8_lossy(&follow(&agent).stderr).contains("rights of a viewer"));
    assert!(String::from_utf8_lossy(&follow("lv_wrong").stderr).contains("LOGVANE_TOKEN"));
}

#[test]
fn the_dashboards_calls_are_guarded_as_the_api_is() {
    struct Paths(Vec<String>);
    impl Visitor for Paths {
        fn operation<O: Operation>(&mut self) {
            self.0.push(call_path(O::NAME));
        }
    }
    let folder = Folder::new();
    let [viewer, agent, operator] = ["viewer", "agent", "operator"].map(|role| bearer(&token(&folder, role)));
    let server = folder.serve(&["--require-token", "--base-path", BASE]);

    let mut paths = Paths(Vec::new());
    visit_all(&mut paths);
    assert!(paths.0.len() > 30);
    for path in &paths.0 {
        let status = |headers: &[(&str, &str)]| server.call("POST", path, headers, b"{}").0;
        assert_eq!(status(&[]), 401, "{path}");
        assert_eq!(status(&[("authorization", &operator), ("origin", "http://logs.example")]), 403, "{path}");
        assert_eq!(server.call("GET", path, &[("authorization", &operator)], b"").0, 405, "{path}");
    }
    for (name, request, viewer_may, agent_may) in [
        ("count", json!({"filter": {}}), true, false),
        ("logs_once_stored", json!({"filter": {}, "page": {}, "passed": {}}), true, false),
        ("folded_graph", json!({"id": "1"}), true, false),
        ("restart_counts", json!({"id": "1"}), true, false),
        ("switches", json!({}), true, true),
        ("switch_on", json!({"request": {"instance": "1"}}), false, false),
        ("forget_instance", json!({"id": "1", "dry_run": true}), false, false),
        ("tokens", json!({}), false, false),
    ] {
        let may = |token: &String| {
            let (status, reply) = server.call(
                "POST",
                &call_path(name),
                &[("authorization", token)],
                request.to_string().as_bytes(),
            );
            assert_eq!(status, 200, "{name}: {reply}");
            serde_json::from_str::<Value>(&reply).unwrap()["Err"]["kind"] != "forbidden"
        };
        assert_eq!([&viewer, &agent, &operator].map(may), [viewer_may, agent_may, true], "{name}");
    }
}

#[test]
fn a_first_start_beyond_loopback_prints_a_link_that_trades_a_token_for_a_cookie() {
    let folder = Folder::new();
    let start = || {
        let mut child = folder
            .command(&["serve", "--listen", "0.0.0.0:0", "--base-path", BASE])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        (BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap), Process(child))
    };
    let (mut printed, mut server) = start();
    let link = printed.nth(2).unwrap();
    let (url, first_token) = link.split_once("/sign-in?token=").unwrap();
    let overview = |cookie: &str| {
        exchange(&format!("{url}/api/v1/overview"), "GET", &format!("cookie: theme=dark; {cookie}\r\n"), "")
    };
    assert!(overview("").starts_with("HTTP/1.1 401"), "also from this machine");

    let reply = exchange(&link, "GET", "x-forwarded-proto: https\r\n", "");
    let (cookie, attributes) = header(&reply, "set-cookie").split_once("; ").unwrap();
    assert_eq!(attributes, "Path=/tools/logvane/; Max-Age=2592000; HttpOnly; SameSite=Lax; Secure");
    assert!(
        !cookie.contains(first_token) && overview(cookie).contains(r#""role":"operator","has_session":true"#)
    );
    let form = "content-type: application/x-www-form-urlencoded\r\n";
    for (next, location) in
        [("/tools/logvane/explore", "/tools/logvane/explore"), ("//logs.example/", "/tools/logvane/")]
    {
        assert_eq!(
            header(
                &exchange(
                    &format!("{url}/sign-in"),
                    "POST",
                    form,
                    &format!("token={first_token}&next={next}")
                ),
                "location"
            ),
            location
        );
    }
    let sign_out = |origin: &str| {
        exchange(&format!("{url}/sign-out"), "POST", &format!("cookie: {cookie}\r\n{origin}"), "")
    };
    assert!(sign_out("origin: http://logs.example\r\n").starts_with("HTTP/1.1 403"));
    sign_out("");
    assert!(overview(cookie).starts_with("HTTP/1.1 401"));

    assert!(folder.out(&["token", "list"]).contains("first-"), "the data folder is enough for a command");
    assert!(server.stop());
    let (mut printed, mut server) = start();
    assert!(printed.next().is_some() && folder.out(&["token", "list"]).lines().count() == 2);
    drop(server.0.kill());
    assert_eq!(printed.next(), None, "a later start prints no link");
    let stored = walkdir::WalkDir::new(folder.path("data"))
        .into_iter()
        .flatten()
        .flat_map(|entry| fs::read(entry.path()))
        .flatten();
    assert!(!String::from_utf8_lossy(&Vec::from_iter(stored)).contains(first_token));
}

#[test]
fn revoking_a_token_ends_its_sessions_and_its_open_tail() {
    let folder = Folder::new();
    folder.feed(&["import", "-"], &numbered(0..1));
    let viewer = token(&folder, "viewer");
    let server = folder.serve(&["--require-token"]);
    let reply = exchange(&format!("{}/sign-in?token={viewer}", server.url), "GET", "", "");
    let cookie = header(&reply, "set-cookie").split(';').next().unwrap();
    let mut follow = folder.command(&["logs", "--follow", "--server", &server.url]);
    let mut follower = Process(
        follow.env("LOGVANE_TOKEN", &viewer).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(),
    );
    let mut printed = BufReader::new(follower.0.stdout.take().unwrap()).lines();
    assert!(printed.next().unwrap().unwrap().ends_with("行 0"));

    assert!(folder.refusal(&["token", "create", "viewer"]).contains("already"));
    folder.out(&["token", "revoke", "viewer"]);
    assert!(printed.next().is_none() && !follower.0.wait().unwrap().success());
    assert_eq!(server.call("GET", "/api/v1/count", &[("cookie", cookie)], b"").0, 401);
}

#[test]
fn only_a_trusted_proxy_can_name_a_user() {
    for (proxy, expected) in [
        ("127.0.0.0/8", [r#""name":"ops","role":"operator""#, r#""role":"viewer""#]),
        ("192.0.2.1", ["needs a valid token"; 2]),
    ] {
        let folder = Folder::new();
        let server = folder.serve(&["--trusted-proxy", proxy, "--proxy-operator", "ops"]);
        for (user, expected) in ["ops", "dev"].into_iter().zip(expected) {
            let reply = server
                .call("GET", "/api/v1/overview", &[("x-forwarded-user", user), ("host", "logs.example")], b"")
                .1;
            assert!(reply.contains(expected), "{proxy} {user}: {reply}");
        }
        assert_eq!(server.call("GET", "/api/v1/overview", &[], b"").0, 401);
    }
}

#[test]
fn the_sign_in_page_gives_a_command_that_makes_a_token_for_this_server() {
    let folder = Folder::new();
    let data = folder.path("it's data");
    let server = Server::start(&["serve", "--require-token", "--data", &data]);
    let command_for = |host| {
        let page = server.call("GET", "/", &[("accept", "text/html"), ("host", host)], b"").1;
        page.split_once("<code>logvane").unwrap().1.split_once("</code>").unwrap().0.to_owned()
    };
    let run = |arguments: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!(r#""$0" {arguments}"#), env!("CARGO_BIN_EXE_logvane")]);
        shell.env_clear().env("HOME", folder.path("home")).output().unwrap()
    };
    let token = String::from_utf8(run(&command_for("localhost")).stdout).unwrap();
    assert_eq!(server.call("GET", "/api/v1/count", &[("authorization", &bearer(token.trim()))], b"").0, 200);
    assert!(command_for("logs.example").ends_with("--data DIR"));
    assert!(!run("token create stray").status.success() && fs::read_dir(folder.path("home")).is_err());
}

#[test]
fn a_token_that_an_earlier_release_named_with_two_dots_can_be_revoked() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Stored(Value);
    impl logvane_store::Fact for Stored {
        const KIND: &'static str = "credential";
        fn key(&self) -> logvane_store::FactKey {
            logvane_store::FactKey::of(&self.0["hash"].as_str().unwrap())
        }
    }
    let folder = Folder::new();
    let secret = token(&folder, "viewer");
    let store = logvane_store::Store::embedded(folder.path("data").as_ref()).unwrap();
    let mut stored: Stored = store.catalog().list(&logvane_store::FactKey::ALL).unwrap().remove(0);
    stored.0["token"]["name"] = "..".into();
    store.catalog().put(&stored).unwrap();
    drop(store);

    let server = folder.serve(&["--require-token"]);
    let status = || server.call("GET", "/api/v1/count", &[("authorization", &bearer(&secret))], b"").0;
    assert_eq!(status(), 200);
    folder.out(&["token", "revoke", ".."]);
    assert_eq!(status(), 401);
}
