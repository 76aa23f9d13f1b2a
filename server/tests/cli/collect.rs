//! `logvane collect`, `serve --collect`, and lines that are posted with no numbers.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    thread,
    time::Duration,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};

use crate::{support::Process, *};

fn in_docker(text: &str) -> String {
    let wrap =
        |line| format!("{}\n", json!({"log": line, "stream": "stdout", "time": "2020-01-01T00:00:00Z"}));
    text.split_inclusive('\n').map(wrap).collect()
}

fn append(folder: &Folder, name: &str, text: &str) {
    let file = fs::File::options().create(true).append(true).open(folder.path(name));
    file.unwrap().write_all(text.as_bytes()).unwrap();
}

fn wait_for_count(server: &Server, query: &str, count: u64) {
    let counted = || server.get(&format!("count?{query}"))["count"].as_u64().unwrap();
    (0..1200).take_while(|_| counted() < count).for_each(|_| thread::sleep(Duration::from_millis(50)));
    assert_eq!(counted(), count);
}

#[test]
fn printing_remembers_its_place_only_with_a_state() {
    let folder = Folder::new();
    let print = |more: &[&str]| folder.out(&[&["collect", "c.log", "--once", "--stdout"], more].concat());
    append(&folder, "c.log", &in_docker(&numbered(0..2)));
    let first: Value =
        serde_json::from_str(print(&["--state", "state", "--host", "h1"]).lines().next().unwrap()).unwrap();
    let fields = ["instance", "node", "host", "stream", "level", "message"].map(|field| first[field].clone());
    assert_eq!(fields, ["run", "1", "h1", "stdout", "ERROR", "行 0"]);
    append(&folder, "c.log", &in_docker(&numbered(2..3)));
    assert_eq!(Vec::from_iter(print(&["--state", "state"]).lines().map(message_of)), lines([2]));
    assert_eq!(print(&[]).lines().count(), 3);
    assert_eq!(print(&["--line-start", r"run\.1"]).lines().count(), 2);
}

#[test]
fn a_single_reading_says_that_it_left_an_unfinished_line() {
    let folder = Folder::new();
    let print = || folder.feed(&["collect", "c.log", "--once", "--stdout"], "");
    append(&folder, "c.log", &in_docker(&numbered(0..2)));
    assert!(!print().err.contains("no line feed"));
    append(&folder, "c.log", &in_docker(&numbered(2..3))[..30]);
    let printed = print();
    assert_eq!(printed.out.lines().count(), 2);
    assert!(printed.err.contains("c.log has no line feed"), "{}", printed.err);
}

#[test]
fn what_is_wrong_with_the_options_is_named() {
    let folder = Folder::new();
    for (args, remedy) in [
        (&["."][..], "--server URL, --kafka BROKERS or --stdout"),
        (&[".", "--stdout", "--server", "127.0.0.1:1"], "give one of them"),
        (&[".", "--stdout", "--line-start", "["], "backslash"),
        (&["gone.log", "--stdout", "--once"], "gone.log: No such file"),
    ] {
        let refusal = folder.refusal(&[&["collect"], args].concat());
        assert!(refusal.contains(remedy), "{args:?}: {refusal}");
    }
}

#[test]
fn an_agents_token_is_enough_and_a_wrong_one_is_not_waited_on() {
    let folder = Folder::new();
    let token = folder.out(&["token", "create", "hosts", "--role", "agent"]);
    let server = folder.serve(&["--require-token"]);
    append(&folder, "c.log", &in_docker(&numbered(0..5)));
    let args = ["collect", "c.log", "--once", "--state", "state", "--server", &server.url, "--token"];
    assert!(folder.refusal(&[&args[..], &["wrong"]].concat()).contains("token"));
    folder.out(&[&args[..], &[token.trim()]].concat());
    assert_eq!(folder.messages(&["--instance", "run", "--node", "2"]), lines([1, 3]));
}

#[test]
fn an_outage_a_stall_and_a_kill_lose_and_split_nothing() {
    let folder = Folder::new();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let write =
        |numbers| append(&folder, "c.log", &in_docker(&numbered(numbers).replace('\n', "\n\tsecond\n")));
    let start = || {
        let mut command = folder.command(&["collect", "c.log", "--state", "state", "--server", &address]);
        Process(command.stderr(Stdio::piped()).spawn().unwrap())
    };
    write(0..5000);
    let (mut collector, mut warning) = (start(), String::new());
    BufReader::new(collector.0.stderr.as_mut().unwrap()).read_line(&mut warning).unwrap();
    assert!(warning.contains("cannot reach") && warning.contains("waiting"), "{warning}");
    let server = folder.serve(&["--listen", &address]);
    wait_for_count(&server, "", 5000);

    let signal = |signal| kill(Pid::from_raw(server.process.0.id() as i32), signal).unwrap();
    signal(Signal::SIGSTOP);
    write(5000..20_000);
    thread::sleep(Duration::from_secs(2));
    signal(Signal::SIGCONT);
    drop(collector);
    let mut collector = start();
    wait_for_count(&server, "q=second", 20_000);
    assert!(collector.stop());
    wait_for_count(&server, "", 20_000);
}

#[test]
fn a_server_follows_local_files_itself() {
    let folder = Folder::new();
    for round in 0..2 {
        let mut server = folder.serve(&["--collect", &folder.path("")]);
        append(&folder, "app.log", &numbered(round * 3..round * 3 + 3));
        wait_for_count(&server, "", round * 3 + 3);
        assert!(server.process.stop());
    }
    assert_eq!(folder.messages(&[]), lines(0..6));
}

#[test]
fn curl_fluent_bit_and_vector_are_understood() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let post = |media_type, body: &str| {
        server.call("POST", "/api/v1/ingest", &[("content-type", media_type)], body.as_bytes())
    };
    let kubernetes = json!({"pod_name": "tm-1", "namespace_name": "flink", "container_name": "tm", "host": "h1", "labels": {"a": "b"}});
    let fluent_bit = json!({"date": 1_577_836_805.25, "log": numbered(1..2), "stream": "stderr", "kubernetes": kubernetes});
    let vector = json!({"timestamp": "2020-01-01T00:00:06Z", "message": "plain", "host": "h2", "container_name": "shop"});
    let ecs = json!({"@timestamp": "2020-01-01T00:00:07Z", "log.level": "WARN", "message": "ecs"});
    let form = "application/x-www-form-urlencoded";
    assert_eq!(post(form, &(numbered(0..1) + "\tat a.B.m(B.java:1)\n")).0, 200);
    assert_eq!(post("application/json", &json!([fluent_bit, vector]).to_string()).0, 200);
    assert_eq!(post("application/x-ndjson", &format!("{vector}\n{ecs}\n")).0, 200);
    for (media_type, remedy) in [("application/json", "text/plain"), ("application/msgpack", "json_lines")] {
        let (status, reply) = post(media_type, "{\"log\":");
        assert!(status == 400 && reply.contains(remedy), "{reply}");
    }

    assert_eq!(folder.messages(&[]), ["行 0\n\tat a.B.m(B.java:1)", "行 1", "plain", "plain", "ecs"]);
    let records = &server.get("logs?order=asc")["records"];
    let fields = ["time", "node", "host", "container", "stream"].map(|field| records[1][field].clone());
    assert_eq!(fields, ["2020-01-01T00:00:05.250Z", "2", "h1", "tm", "stderr"]);
    assert_eq!(records[1]["mdc"], json!({"namespace": "flink", "pod": "tm-1"}));
    assert_eq!([&records[2]["container"], &records[4]["level"]], ["shop", "WARN"]);
    assert_eq!(server.get("sources").as_array().unwrap().len(), 1);
}
