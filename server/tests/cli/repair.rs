//! Damaged stores, and mending them.

use std::{thread, time::Duration};

use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::*;

fn imported() -> Folder {
    let folder = Folder::new();
    folder.write("tm.log", numbered(0..100));
    folder.out(&["import", "tm.log"]);
    folder.out(&["token", "create", "reader", "--role", "viewer"]);
    folder
}

#[test]
fn a_lost_index_is_refused_and_rebuilt() {
    let folder = imported();
    assert_eq!(folder.out(&["repair"]), "Nothing was damaged.\nThe store holds 100 records.\n");
    fs::remove_dir_all(folder.path("data/store/blocks/index")).unwrap();
    fs::remove_file(folder.path("data/store/catalog/index/current")).unwrap();
    assert!(folder.refusal(&["logs"]).contains("run `logvane repair`"));

    let printed = folder.out(&["repair", "data", "--json"]);
    let findings = Vec::from_iter(printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(findings.iter().map(|it| &it["kind"]).eq(["index_rebuilt", "index_rebuilt", "kept", "summary"]));
    assert!(fs::exists(format!("{}/catalog/index/tables", findings[2]["place"].as_str().unwrap())).unwrap());
    assert_eq!(findings[3], json!({"kind": "summary", "records": 100, "lost": 0}));
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..100));
    assert!(folder.out(&["token", "list"]).contains("reader"));
}

#[test]
fn a_lost_file_of_bodies_is_said_everywhere_until_a_repair() {
    let folder = imported();
    fs::remove_file(folder.path("data/store/blocks/000000")).unwrap();
    assert!(folder.feed(&["instances"], "").err.contains("run `logvane repair`"));
    let server = folder.serve(&[]);
    assert!(server.get("overview")["store_warnings"]["damage"].as_str().unwrap().contains("blocks/000000"));
    assert!(server.call("GET", "/metrics", &[], b"").1.contains("logvane_store_damaged 1"));
    assert!(server.call("GET", "/", &[], b"").1.contains("The store is damaged"));
    assert!(folder.refusal(&["repair"]).contains("stop it first"));
    drop(server);

    let printed = folder.out(&["repair"]);
    assert!(printed.contains("Could not recover 100 records of") && printed.contains("tm.log"), "{printed}");
    assert_eq!(folder.feed(&["instances"], "").err, "");
    folder.out(&["import", "tm.log"]);
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..100));
    assert!(folder.refusal(&["repair", "elsewhere"]).contains("holds no store"));
}

#[test]
fn a_kill_at_any_moment_is_no_damage() {
    let (folder, mut random, mut acknowledged) = (Folder::new(), StdRng::seed_from_u64(9), 0);
    for _ in 0..12 {
        let Server { process, url, .. } = folder.serve(&[]);
        let delay = Duration::from_millis(random.random_range(20..400));
        let killer = thread::spawn(move || {
            thread::sleep(delay);
            drop(process);
        });
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let post = |query: String, text: String| {
            agent.post(format!("{url}/api/v1/ingest?{query}")).send(text).is_ok()
        };
        while post(format!("source=jar&position={acknowledged}"), numbered(acknowledged..acknowledged + 5)) {
            acknowledged += 5;
            // Forgetting writes both logs anew.
            post("source=curl".into(), numbered(0..1).replace("run.", "private."));
            let _ = agent.delete(format!("{url}/api/v1/instances/private")).call();
        }
        killer.join().unwrap();
    }
    let read = folder.feed(&["logs", "--json", "--instance", "run", "--limit", "all"], "");
    assert!(read.succeeded && !read.err.contains("damaged"), "{}", read.err);
    assert!(
        acknowledged > 0
            && Vec::from_iter(read.out.lines().map(message_of)).starts_with(&lines(0..acknowledged))
    );
    assert!(folder.out(&["repair"]).starts_with("Nothing was damaged."));
}
