//! One line is read once, however many routes or copies brought it.

use std::ops::Range;

use serde_json::json;

use crate::{posts::*, *};

const START: u64 = 1_577_836_800_000;

/// Three lines share each millisecond, and two of them their text.
fn message(number: u64) -> String {
    if number % 3 == 2 { format!("order {number}") } else { "tick".into() }
}

fn file(numbers: Range<u64>) -> String {
    let line = |n: u64| {
        format!("2020-01-01 00:00:{:02},{:03} INFO  a.B [] - {}\n", n / 3000, n / 3 % 1000, message(n))
    };
    numbers.map(line).collect()
}

fn jar(process: &str, numbers: impl IntoIterator<Item = u64>) -> String {
    let host = process.split_once(':').map_or("node", |(host, _)| host);
    let line = |n| json!({"logvane": 1, "time": START + n / 3, "level": "INFO", "process": process, "host": host, "where": "run.1", "message": message(n)});
    as_lines(numbers.into_iter().map(line))
}

fn sorted(mut messages: Vec<String>) -> Vec<String> {
    messages.sort();
    messages
}

#[track_caller]
fn assert_has(server: &Server, numbers: impl IntoIterator<Item = u64>) {
    let expected = sorted(numbers.into_iter().map(message).collect());
    assert_eq!(server.get("count")["count"], expected.len());
    assert_eq!(sorted(field(&records(server, ""), "message")), expected);
}

fn with_holes() -> impl Iterator<Item = u64> {
    (0..100).chain(202..500)
}

#[test]
fn a_file_fills_exactly_the_holes_that_its_jar_left() {
    for (path, process) in
        [("log/tm-0.log", "h:/opt/log/tm-0.log"), ("container_1_02/taskmanager.log", "container_1_02")]
    {
        let folder = Folder::new();
        let server = folder.serve(&[]);
        stored(&server, "source=jar&position=0", NDJSON, jar(process, with_holes()));
        folder.write(path, file(0..550));
        assert!(folder.out(&["import", path]).starts_with("Added 152 records"));
        folder.write(path, file(0..600));
        assert!(folder.out(&["import", path]).starts_with("Added 50 records"));
        assert!(folder.out(&["import", path]).starts_with("Added 0 records"));
        assert_has(&server, 0..600);
        assert_eq!(server.get("count?instance=run")["count"], 398, "the jar's lines stand");
    }
}

#[test]
fn a_jar_that_comes_after_the_file_and_sends_twice_takes_the_place_of_as_many_lines() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    folder.write("tm.log", file(0..600));
    folder.out(&["import", "tm.log"]);
    let sent = Vec::from_iter(with_holes());
    for (number, numbers) in sent.chunks(50).enumerate() {
        for _ in 0..2 {
            stored(
                &server,
                &format!("source=jar&position={}", number * 50),
                NDJSON,
                jar("h:/log/tm.log", numbers.to_vec()),
            );
        }
        assert_has(&server, 0..600);
    }

    folder.out(&["forget", "--yes", "--source", "jar"]);
    assert_has(&server, 0..600);
}

#[test]
fn a_repair_shows_the_files_lines_in_place_of_sent_ones_that_are_lost() {
    let folder = Folder::new();
    let mut server = folder.serve(&[]);
    stored(&server, "", NDJSON, jar("h:/log/tm.log", with_holes()));
    assert!(server.process.stop());
    let segment = folder.path("data/store/blocks/000000");
    let last_sent_byte = fs::metadata(&segment).unwrap().len() as usize - 1;
    folder.write("tm.log", file(0..600));
    folder.out(&["import", "tm.log"]);
    let mut bytes = fs::read(&segment).unwrap();
    bytes[last_sent_byte] ^= 1;
    fs::write(&segment, bytes).unwrap();

    assert!(folder.out(&["repair"]).contains("398"));
    assert_has(&folder.serve(&[]), 0..600);
}

#[test]
fn of_two_failures_with_one_first_line_the_one_that_was_not_sent_stays() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let messages = [
        "failed\nIOException: a\n\tat a.B.m(B.java:1)",
        "failed\nIOException: b\n\tat a.B.m(B.java:1)",
        "\nplan",
    ];
    let sent = |message| json!({"logvane": 1, "time": START, "level": "INFO", "process": "h:/tm.log", "message": message});
    stored(&server, "", NDJSON, as_lines(messages[1..].iter().map(sent)));
    let line = |message: &str| {
        format!("2020-01-01 00:00:00,000 INFO  a.B [] - {}\n", message.replace(":1)", ":1) ~[job.jar:?]"))
    };
    folder.write("tm.log", String::from_iter(messages.map(line)));
    folder.out(&["import", "tm.log"]);
    assert_eq!(
        field(&records(&server, "process=tm.log"), "message"),
        ["failed\nIOException: a\n\tat a.B.m(B.java:1) ~[job.jar:?]"]
    );
}

#[test]
fn a_containers_unfinished_line_is_imported_once_its_file_is_quiet() {
    let folder = Folder::new();
    folder
        .write("c-json.log", "{\"log\":\"half\",\"stream\":\"stdout\",\"time\":\"2020-01-01T00:00:00Z\"}\n");
    assert!(folder.feed(&["import", "c-json.log"], "").err.contains("import it again then"));
    fs::File::open(folder.path("c-json.log")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.out(&["import", "c-json.log"]);
    assert_eq!(folder.messages(&[]), ["half"]);
}

#[test]
fn the_same_lines_of_another_process_are_kept() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    stored(&server, "", NDJSON, jar("h1:/log/a.log", 0..30) + &jar("h2:/log/b.log", 30..60));
    folder.write("c.log", file(0..30));
    folder.write("b.log", file(30..60));
    folder.out(&["import", "c.log"]);
    folder.out(&["collect", "--once", "--host", "h3", "--state", "state", "--server", &server.url, "b.log"]);
    assert_has(&server, (0..60).chain(0..60));
}

#[test]
fn a_pods_output_repeats_its_jar_though_it_is_stamped_later() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    stored(&server, "", NDJSON, jar("tm-1:/opt/flink/log/flink--taskmanager.log", with_holes()));
    let wrapped = |n: u64| format!("2020-01-01T00:00:00.{:03}Z stdout F {}", n / 3 + 2, file(n..n + 1));
    folder.write("pods/flink_tm-1_uid/main/0.log", String::from_iter((0..600).map(wrapped)));
    folder.out(&["collect", "--once", "--state", "state", "--server", &server.url, "pods"]);
    assert_has(&server, 0..600);
}

#[test]
fn a_shorter_copy_adds_nothing_wherever_it_was_cut_and_a_file_that_only_starts_alike_is_kept() {
    let (folder, whole) = (Folder::new(), numbered(0..600) + "\tat a.B.m(B.java:1)\n" + &numbered(600..1000));
    folder.write("tm.log", &whole);
    folder.out(&["import", "tm.log"]);
    fs::remove_file(folder.path("tm.log")).unwrap();
    let trace = numbered(0..600).len();
    for length in [numbered(0..2).len(), trace, trace - 2, trace - 6, trace - 50, trace + 9, trace + 30] {
        folder.write("copy.txt", &whole.as_bytes()[..length]);
        assert!(folder.out(&["import", "copy.txt"]).starts_with("Added 0 records"), "cut at {length}");
    }
    folder.write("other.log", numbered(0..600).replace("行 599", "行 59x"));
    assert!(folder.out(&["import", "other.log"]).starts_with("Added 600 records"));
}

#[test]
fn copies_in_a_collected_folder_add_nothing() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    folder.write("log/a-copy", file(0..20));
    for (round, end) in [50, 120, 385].into_iter().enumerate() {
        folder.write(&format!("log/tm.log.bak{round}"), file(0..end - 10 * round as u64));
        let mut log = fs::File::options().create(true).append(true).open(folder.path("log/tm.log")).unwrap();
        log.write_all(&file(0..end).as_bytes()[log.metadata().unwrap().len() as usize..]).unwrap();
        folder.out(&["collect", "--once", "--state", "state", "--server", &server.url, "log"]);
        assert_has(&server, 0..end);
    }
    assert_eq!(server.get("processes"), json!(["tm.log"]));
}

#[test]
fn two_files_that_start_with_one_banner_stay_two_processes() {
    let (folder, banner) =
        (Folder::new(), "WARNING: Unknown module: jdk.compiler specified to --add-exports\n".repeat(20));
    folder.write("tm-0.out", &banner);
    folder.out(&["import", "tm-0.out"]);
    folder.write("tm-2.out", &banner);
    assert!(folder.out(&["import", "tm-2.out"]).starts_with("Added 20 records"));
    folder.write("tm-1.out", banner + "1> printed\n");
    folder.out(&["import", "tm-1.out"]);
    assert_eq!(folder.messages(&["printed", "--process", "tm-1.out"]), ["1> printed"]);
    assert_eq!(folder.messages(&["--process", "tm-0.out"]).len(), 20);
}

#[test]
fn importing_again_brings_back_what_retention_dropped_and_not_what_was_forgotten() {
    let (folder, now) = (Folder::new(), logvane_model::Time::now().millis());
    let new = |run: &str| format!("{run}.1.{now}.1 2020-01-01 00:00:00.000 [main] INFO   a.B L:1 -{run}\n");
    folder.write("tm.log", numbered(0..100) + &new("gone") + &new("kept"));
    folder.out(&["import", "tm.log"]);
    folder.out(&["forget", "--yes", "--instance", "gone"]);
    let store = logvane_store::Store::embedded(folder.path("data").as_ref()).unwrap();
    store.expire(logvane_model::Time::now().plus_millis(-86_400_000)).unwrap();
    drop(store);
    assert_eq!(folder.messages(&[]), ["kept"]);

    assert!(folder.out(&["import", "tm.log"]).starts_with("Added 100 records"));
    assert_eq!(folder.messages(&[]), [lines(0..100), vec!["kept".into()]].concat());
    assert!(folder.out(&["import", "tm.log"]).starts_with("Added 0 records"));
}
