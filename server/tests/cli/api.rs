use serde_json::{Value, json};

use crate::*;

fn served(folder: &Folder) -> Server {
    folder.feed(&["import", "-"], &numbered(0..25));
    folder.serve(&["--base-path", "tools/logvane/"])
}

#[test]
fn pages_counts_and_histograms() {
    let folder = Folder::new();
    let server = served(&folder);
    assert_eq!(server.call("GET", "/healthz", &[], b"").0, 200);
    for (order, expected) in
        [("asc", lines((0..25).step_by(2))), ("desc", lines((0..13).rev().map(|n| n * 2)))]
    {
        let (mut messages, mut cursor) = (Vec::new(), Value::from(""));
        while let Some(next) = cursor.as_str() {
            let page =
                server.get(&format!("logs?instance=run&node=1&q=&limit=5&order={order}&cursor={next}"));
            messages.extend(
                page["records"].as_array().unwrap().iter().map(|record| message_of(&record.to_string())),
            );
            cursor = page["next"].clone();
        }
        assert_eq!(messages, expected);
    }
    assert_eq!(server.get("count?q=level:error&since=2020-01-01T00:00:10Z"), json!({"count": 2}));
    assert_eq!(server.get("logs?q=absent"), json!({"records": [], "next": null}));
    let histogram = server.get("histogram?buckets=3");
    assert_eq!((&histogram["step_ms"], &histogram["buckets"][2]["count"]), (&json!(10_000), &json!(5)));
}

#[test]
fn bad_requests_get_an_error_that_says_what_to_do() {
    let folder = Folder::new();
    let server = served(&folder);
    let huge = format!(r#"{{"pipeline": "{}"}}"#, "x".repeat(600));
    for (method, route, body, status, remedy) in [
        ("GET", "logs?instnace=run", "", 400, "`instnace` is not a parameter"),
        ("GET", "logs?limit=many", "", 400, "limit"),
        ("GET", "logs?limit=10001", "", 400, "follow `next`"),
        ("GET", "logs?order=up", "", 400, "`desc` or `asc`"),
        ("GET", "logs?cursor=7", "", 400, "is not a cursor"),
        ("GET", "count?q=%22open", "", 400, "never closed"),
        ("GET", "count?q=/a%7B9999%7D%7B9999%7D/", "", 400, "size limit"),
        ("GET", "count?since=1h&until=2h", "", 400, "swap them"),
        ("GET", "count?instance=nur", "", 404, "no instance"),
        ("GET", "tail", "", 400, "websocket"),
        ("GET", "nothing", "", 404, "openapi.json"),
        ("PUT", "instances/run", r#"{"pipelin": "p"}"#, 400, "unknown field `pipelin`"),
        ("PUT", "instances/run", &huge, 413, "512 bytes"),
        ("PUT", "clusters/east", r#"{"url": "ftp://x"}"#, 400, "http"),
        ("DELETE", "clusters/east", "", 404, "no cluster"),
        ("DELETE", "sources/zz", "", 400, "not a source id"),
    ] {
        let (got, reply) = server.call(method, &format!("/api/v1/{route}"), &[], body.as_bytes());
        let error: Value = serde_json::from_str(&reply).unwrap();
        assert!(got == status && error["error"].as_str().unwrap().contains(remedy), "{route}: {got} {reply}");
    }
    let (status, reply) =
        server.call("POST", "/api/v1/ingest", &[("content-type", "application/vnd.logvane.batch")], b"junk");
    assert!(status == 400 && reply.contains("not a batch"), "{reply}");
    assert_eq!(server.get("count")["count"], 25);
}

#[test]
fn other_sites_and_other_names_are_turned_away_on_every_route() {
    let folder = Folder::new();
    let server = served(&folder);
    let own_origin = server.url.trim_end_matches("/tools/logvane");
    for path in ["/", "/api/v1/count", "/api/v1/tail", "/api/openapi.json"] {
        for header in [
            ("host", "logs.example"),
            ("origin", "http://logs.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
        ] {
            assert_eq!(server.call("GET", path, &[header], b"").0, 403, "{path} {header:?}");
        }
        assert_ne!(server.call("GET", path, &[("origin", own_origin)], b"").0, 403, "{path}");
    }
}

#[test]
fn the_openapi_document_is_whole() {
    let folder = Folder::new();
    let text = served(&folder).call("GET", "/api/openapi.json", &[], b"").1;
    let document: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(document["servers"][0]["url"], "/tools/logvane/api/v1");
    for path in ["/logs", "/count", "/histogram", "/tail", "/ingest", "/clusters/{name}", "/instances/{id}"] {
        assert!(document["paths"][path].is_object(), "{path}");
    }
    let parameters = document["paths"]["/logs"]["get"]["parameters"].as_array().unwrap();
    assert!(parameters.iter().all(|parameter| parameter["required"] == false && parameter["in"] == "query"));
    for reference in text.split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(document["components"]["schemas"][name].is_object(), "{name} is used but not described");
    }
}

#[test]
fn the_demo_has_history_and_new_lines_and_obeys_the_switch() {
    let mut demo = Server::start(&["demo"]);
    assert_eq!(demo.get("overview")["recording"], true);
    let count = || demo.get("count?instance=risk-east-1&node=10")["count"].as_u64().unwrap();
    let history = count();
    assert!(history > 100);
    let is_live = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        count() > history && demo.get("instances/risk-east-1")["instance"]["state"] == "RUNNING"
    };
    assert!((0..300).any(is_live));

    let pipelines = demo.get("pipelines?find=pricing");
    let instance = pipelines["pipelines"][0]["instances"][0]["instance"]["id"].as_str().unwrap();
    let debug_lines = |node: &str| {
        demo.get(&format!("count?instance={instance}&node={node}&q=level:debug"))["count"].as_u64().unwrap()
    };
    assert_eq!(debug_lines(""), 0);
    let switch = json!({"instance": instance, "node": "discount"}).to_string();
    assert_eq!(demo.call("PUT", "/api/v1/debug", &[], switch.as_bytes()).0, 200);
    assert!((0..300).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        debug_lines("discount") > 2
    }));
    assert_eq!(demo.get("debug")[0]["obstacle"], Value::Null);
    assert_eq!(demo.call("DELETE", &format!("/api/v1/debug?instance={instance}"), &[], b"").0, 200);
    assert_eq!((debug_lines("shipping"), debug_lines("quote")), (0, 0));
    assert!(demo.process.stop());
}

#[test]
fn metrics_count_requests_by_route() {
    let folder = Folder::new();
    let server = served(&folder);
    server.get("instances/run");
    let metrics = server.call("GET", "/metrics", &[], b"").1;
    let request =
        r#"logvane_request_seconds_count{route="/tools/logvane/api/v1/instances/{id}",status="200"} 1"#;
    for line in [request, "logvane_store_up 1", "logvane_followers 0", "# EOF"] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in {metrics}");
    }
}
