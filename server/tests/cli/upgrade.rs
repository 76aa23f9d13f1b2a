//! Data folders that released versions wrote. Never write one again: a new format adds a file of its own.

use std::process::Command;

use serde_json::Value;

use crate::{support::Process, *};

/// Version 0.1.0 imported `numbered(0..300)` from a file, and made the viewer's token `reader`.
#[test]
fn a_folder_of_format_1_opens_whole_and_takes_more() {
    let folder = unpacked("format-1.tar.gz");
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..300));
    assert_eq!(
        folder.messages(&["level:error", "--instance", "run", "--node", "1"]),
        lines((0..300).step_by(10))
    );
    assert!(folder.out(&["token", "list"]).contains("reader"));

    folder.write("taskmanager.log", numbered(0..400));
    folder.out(&["import", "taskmanager.log"]);
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..400), "it knew how far the file was read");
}

/// A server of version 0.1.0 was given the viewer's token `reader`, the runs `registered` and `failed`,
/// and the lines of `hourly` by four routes. A fifth source was forgotten. Some blocks were merged and
/// deleted and others only merged, the catalog was flushed to a table, and then it was killed.
/// `records.jsonl` is what it printed last, and `state` is its collector's.
fn served() -> Folder {
    unpacked("format-1-served.tar.gz")
}

fn unpacked(name: &str) -> Folder {
    let (folder, archive) = (Folder::new(), format!("{}/tests/cli/{name}", env!("CARGO_MANIFEST_DIR")));
    assert!(Command::new("tar").args(["-xzf", &archive, "-C", &folder.path("")]).status().unwrap().success());
    folder
}

/// Line `n` is from hour `n` of 2020.
fn hourly(run: &str, numbers: std::ops::Range<u64>) -> String {
    let line = |n: u64| {
        let (node, time) = (1 + n % 2, 1_577_836_800_000 + n * 3_600_000);
        format!(
            "{run}.{node}.{time}.1 2020-01-01 00:00:00.000 [Map (1/2)#0] INFO   demo.Job L:7 -{run} 行 {n}\n"
        )
    };
    numbers.map(line).collect()
}

/// Later versions may add fields.
#[track_caller]
fn assert_has_its_records(folder: &Folder) {
    let objects =
        |text: String| Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let old = objects(fs::read_to_string(folder.path("records.jsonl")).unwrap());
    let new = objects(folder.out(&["logs", "--json", "--limit", "all"]));
    assert_eq!((old.len(), new.len()), (258, 258));
    for (old, new) in old.iter().zip(new) {
        assert!(
            old.as_object().unwrap().iter().all(|(field, value)| new[field] == *value),
            "{old} became {new}"
        );
    }
}

#[test]
fn a_servers_folder_opens_whole_and_its_collector_goes_on() {
    let folder = served();
    let first = folder.feed(&["sources"], "");
    assert!(first.out.lines().count() == 5 && !first.err.contains("repair"), "{}{}", first.out, first.err);
    assert_has_its_records(&folder);
    assert!(folder.out(&["token", "list"]).contains("reader"));
    assert!(folder.out(&["nodes", "registered"]).contains("score"));
    assert!(folder.out(&["repair"]).contains("holds 258 records."));

    let server = folder.serve(&[]);
    assert!(server.get("deploys/failed").to_string().contains("no table"));
    let mut log = fs::File::options().append(true).open(folder.path("collected.log")).unwrap();
    log.write_all(hourly("collected", 60..70).as_bytes()).unwrap();
    let collected =
        |numbers: std::ops::Range<u64>| Vec::from_iter(numbers.map(|n| format!("collected 行 {n}")));
    let collect = ["collect", "collected.log", "--once", "--host", "h1", "--state"];
    folder.write("same-state/positions.json", fs::read(folder.path("state/positions.json")).unwrap());
    let printed = folder.out(&[&collect[..], &["same-state", "--stdout"]].concat());
    assert_eq!(Vec::from_iter(printed.lines().map(message_of)), collected(60..70));
    folder.out(&[&collect[..], &["state", "--server", &server.url]].concat());
    assert_eq!(folder.messages(&["--instance", "collected", "--limit", "all"]), collected(0..70));
}

#[test]
fn an_upgrade_that_is_killed_goes_on_at_the_next_start() {
    let stages = ["format-1", "catalog", "index/version", "catalog/000000", "blocks/000000"];
    for stage in stages {
        let folder = served();
        let mut upgrade = Process(folder.command(&["sources"]).stdout(Stdio::null()).spawn().unwrap());
        let exists = |name| fs::exists(folder.path(&format!("data/store/{name}"))).unwrap();
        while !(exists("format-1") && exists(stage)) && upgrade.0.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        drop(upgrade);
        assert_has_its_records(&folder);
        assert!(!exists("format-1") && folder.out(&["token", "list"]).contains("reader"), "{stage}");
    }
}

#[test]
fn a_damaged_index_of_format_1_is_said_and_mended() {
    let flip = |journal: &str| {
        let mut bytes = fs::read(journal).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 4;
        fs::write(journal, bytes).unwrap();
    };
    let folder = served();
    flip(&folder.path("data/store/index/0.jnl"));
    assert!(folder.refusal(&["logs"]).contains("logvane repair"));
    assert!(folder.out(&["repair"]).contains("is kept in"));
    assert_has_its_records(&folder);
    assert!(folder.out(&["token", "list"]).contains("reader"));

    for gone in ["index/0.jnl", "index"] {
        let folder = served();
        let path = folder.path(&format!("data/store/{gone}"));
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        assert!(folder.refusal(&["logs"]).contains("logvane repair"), "{gone}");
        assert!(folder.out(&["repair"]).contains("Could not recover"), "{gone}");
        assert_has_its_records(&folder);
    }

    let folder = served();
    let journal = fs::File::options().write(true).open(folder.path("data/store/index/0.jnl")).unwrap();
    journal.set_len(journal.metadata().unwrap().len() / 2).unwrap();
    assert!(folder.feed(&["logs"], "").err.contains("were recovered from their bodies"));
    assert_has_its_records(&folder);
}

#[test]
fn a_lost_body_of_format_1_is_said_and_costs_no_other() {
    let folder = served();
    fs::remove_dir_all(folder.path("data/store/bodies/day-18266")).unwrap();
    assert!(folder.feed(&["sources"], "").err.contains("logvane repair"));
    assert!(folder.feed(&["sources"], "").err.contains("logvane repair"), "and again");
    assert!(folder.out(&["repair"]).contains("holds 234 records, and has lost 24"));

    let folder = served();
    fs::remove_dir_all(folder.path("data/store/index")).unwrap();
    let file = folder.path("data/store/bodies/day-18266/000000");
    let mut bytes = fs::read(&file).unwrap();
    bytes[60] ^= 1;
    fs::write(file, bytes).unwrap();
    assert!(folder.out(&["repair"]).contains("holds 246 records"), "only one node's day is lost");
}
