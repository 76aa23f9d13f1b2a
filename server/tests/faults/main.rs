//! Numbered records flow through real Kafka into both stores while Logvane and its services are
//! killed, restarted and frozen. Afterwards every record must be there once, in lists and in counts.
//!
//! `SOAK_KILLS` sets how often each server is killed.

mod load;
mod stack;
#[path = "../support/mod.rs"]
mod support;

use std::{thread::sleep, time::Duration};

use load::{Load, NODES, TOPIC};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use rand::{Rng, SeedableRng, rngs::StdRng};
use stack::Stack;
use support::Server;

fn eventually(what: &str, holds: impl Fn() -> bool) {
    println!("waiting until {what}");
    assert!(
        (0..1800).any(|_| holds() || (sleep(Duration::from_millis(100)), false).1),
        "not within 3 minutes: {what}"
    );
}

/// `None` while its store is down.
fn count(server: &Server) -> Option<u64> {
    serde_json::from_str::<serde_json::Value>(&server.call("GET", "/api/v1/count", &[], b"").1).ok()?["count"]
        .as_u64()
}

fn await_progress(what: &str, server: &Server, load: &Load) {
    let sent = load.sent();
    eventually(what, || count(server) > Some(sent));
}

fn assert_each_once(server: &Server, sent: u64) {
    eventually("every record is stored", || count(server) >= Some(sent));
    assert_eq!(count(server), Some(sent));
    for node in 0..NODES {
        let (mut expected, mut cursor) = ((node..sent).step_by(NODES as usize), Some(String::new()));
        while let Some(after) = cursor {
            let page =
                server.get(&format!("logs?instance=soak&node=n{node}&order=asc&limit=10000&cursor={after}"));
            for record in page["records"].as_array().unwrap() {
                assert_eq!(record["message"].as_str().unwrap().parse().ok(), expected.next());
            }
            cursor = page["next"].as_str().map(Into::into);
        }
        assert_eq!(expected.next(), None);
    }
}

#[test]
fn every_record_is_stored_once_whatever_fails() {
    let kills = std::env::var("SOAK_KILLS").map_or(4, |text| text.parse().unwrap());
    let (stack, mut random) = (Stack::start(), StdRng::seed_from_u64(1));
    let (load, data) = (Load::start(&stack.kafka), tempfile::tempdir().unwrap());
    let serve = |store: &[&str]| {
        Server::start(&[&["serve", "--kafka", &stack.kafka, "--topic", TOPIC], store].concat())
    };
    let on_disk = || serve(&["--data", data.path().to_str().unwrap()]);
    // With a fixed name, a new process takes over from a killed one at once.
    let on_hbase = |name: &str| {
        serve(&["--hbase", &stack.hbase, "--kafka-option", &format!("group.instance.id={name}")])
    };

    for _ in 0..kills {
        let killed = (on_disk(), on_hbase("first"));
        sleep(Duration::from_millis(random.random_range(0..3000)));
        drop(killed);
    }
    let (embedded, first) = (on_disk(), on_hbase("first"));
    await_progress("the first server has caught up", &first, &load);

    let mut second = on_hbase("second");
    let has_stored = |server: &Server| {
        !server.call("GET", "/metrics", &[], b"").1.contains("logvane_kafka_stored_total 0\n")
    };
    eventually("the second server shares the work", || has_stored(&second));

    let signal = |signal| kill(Pid::from_raw(first.process.0.id() as i32), signal).unwrap();
    signal(Signal::SIGSTOP);
    await_progress("the second has taken over from the frozen one", &second, &load);
    signal(Signal::SIGCONT);

    let problem = |name: &str| second.get("overview")[name].is_string();
    stack.run(&["stop", "kafka"]);
    eventually("the missing broker is shown", || problem("ingest_problem"));
    stack.run(&["start", "kafka"]);
    await_progress("the broker is back", &second, &load);

    stack.run(&["stop", "hbase"]);
    eventually("the missing store is shown", || problem("store_problem"));
    stack.run(&["start", "hbase"]);
    await_progress("HBase and its gateway are back", &second, &load);
    eventually("the banners are gone", || !problem("store_problem") && !problem("ingest_problem"));

    assert!(second.process.stop());
    let sent = load.stop();
    println!("{sent} records were sent");
    assert_each_once(&first, sent);
    assert_each_once(&embedded, sent);
}
