use std::io::Read;

use flate2::{Compression, write::GzEncoder};

use crate::*;

#[test]
fn import_reads_folders_gzip_and_standard_input_once() {
    let folder = Folder::new();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(numbered(0..10).as_bytes()).unwrap();
    folder.write("logs/tm.log.1.gz", gzip.finish().unwrap());
    folder.write("logs/deep/tm.log", numbered(10..20));
    folder.write("logs/job.jar", b"PK\x03\x04".iter().chain(&[7, 0].repeat(99)).copied().collect::<Vec<_>>());
    folder.write("logs/.hidden", "not a log\n");

    let first = folder.feed(&["import", ".", "-"], &numbered(20..25));
    assert!(first.succeeded && first.err.starts_with("skipped: ./logs/job.jar"), "{}", first.err);
    for part in [
        "Added 25 records from 3 files.",
        "keyed 25",
        "2020-01-01 00:00:00 to 2020-01-01 00:00:24",
        "Instances  run",
        "logvane serve --data",
    ] {
        assert!(first.out.contains(part), "{}", first.out);
    }
    assert!(
        folder
            .feed(&["import", ".", "-"], &numbered(20..25))
            .out
            .starts_with("Added 0 records from 3 files.")
    );
    assert_eq!(folder.messages(&[]), lines(0..25));
    assert_eq!(folder.messages(&["--process", "tm.log"]), lines(0..20));
    assert!(folder.refusal(&["import", "absent.log"]).contains("cannot read absent.log"));
    assert!(folder.refusal(&["import", "logs/job.jar"]).contains("--encoding"));
}

#[test]
fn a_wrong_import_is_put_right_by_importing_again() {
    let folder = Folder::new();
    folder.write("app.log", "WARN|02.01.2027 18:00:00|slow\nINFO|02.01.2027 18:00:01|fine\n");
    assert!(folder.feed(&["import", "app.log"], "").err.contains("--layout PATTERN"));
    folder.out(&[
        "import",
        "app.log",
        "--layout",
        "%p|%d{dd.MM.yyyy HH:mm:ss}|%m%n",
        "--timezone",
        "Asia/Shanghai",
    ]);
    assert_eq!(folder.out(&["logs", "level:warn"]), "2027-01-02 10:00:00.000 WARN  app.log  slow\n");
    assert_eq!(folder.out(&["logs", "--count"]), "2\n");
}

#[test]
fn logs_prints_the_newest_oldest_first() {
    let folder = Folder::new();
    folder.write("tm.log", numbered(0..25_000));
    folder.out(&["import", "tm.log"]);
    assert_eq!(folder.messages(&[]), lines(24_800..25_000));
    for limit in [0, 1, 10_000, 10_001, 20_000, 24_999, 25_000, 30_000] {
        assert_eq!(
            folder.messages(&["--limit", &limit.to_string()]),
            lines(25_000_u64.saturating_sub(limit)..25_000),
            "{limit}"
        );
    }
    assert_eq!(
        folder.messages(&["--limit", "all", "--instance", "run", "--node", "2"]),
        lines((1..25_000).step_by(2))
    );
    assert_eq!(
        folder.messages(&["--since", "2020-01-01T08:00:03+08:00", "--until", "2020-01-01 00:00:05"]),
        lines(3..5)
    );
    assert_eq!(folder.messages(&["--since", "15m"]), lines(0..0));
    let errors_without_00 = lines((0..25_000).step_by(10)).iter().filter(|line| !line.contains("00")).count();
    assert_eq!(
        folder.out(&["logs", "--count", "level:error", "--", "-00"]),
        format!("{errors_without_00}\n")
    );

    let record = folder.out(&["logs", "--json", "--limit", "1"]);
    let (_, fields) = record.split_once(r#"-24999","#).unwrap();
    assert_eq!(
        fields.trim(),
        r#""time":"2020-01-01T06:56:39.000Z","level":"INFO","instance":"run","node":"2","subtask":0,"attempt":0,"process":"tm.log","thread":"Map (1/2)#0","logger":"demo.Job","line":7,"message":"行 24999"}"#
    );
    assert_eq!(folder.out(&["logs", "-n", "1"]), "2020-01-01 06:56:39.000 INFO  run [2 #0] Job  行 24999\n");
    assert!(folder.out(&["logs", "-n", "1", "level:error", "--color", "always"]).contains("\u{1b}[31mERROR"));

    let mut child = folder
        .command(&["logs", "--limit", "all"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "a closed pipe is no error");
}

#[test]
fn mistakes_are_pointed_at() {
    let folder = Folder::new();
    assert!(folder.refusal(&["logs"]).contains("holds no logs; run `logvane import`"));
    folder.feed(&["import", "-"], &numbered(0..4));
    assert!(folder.refusal(&["logs", "订单 level:loud"]).ends_with("  订单 level:loud\n             ^^^^\n"));
    assert!(folder.refusal(&["logs", "/(/"]).ends_with("unclosed group\n  /(/\n   ^\n"));
    assert!(folder.refusal(&["logs", "--since", "01/02/2027"]).contains("is not a time"));
    assert!(folder.refusal(&["logs", "--instance", "run", "--node", "3"]).contains("its nodes are: 1, 2"));
    assert!(folder.refusal(&["logs", "--instance", "nur"]).contains("`logvane instances`"));
}

#[test]
fn listings_and_completions() {
    let folder = Folder::new();
    folder.feed(&["import", "-"], &numbered(0..20));
    let words = |args: &[&str]| {
        folder
            .out(args)
            .lines()
            .skip(1)
            .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(words(&["instances"]), ["run - - - 2020-01-01 00:00:00 20 2"]);
    assert_eq!(words(&["nodes", "run"]), ["1 node 10 0 2 1", "2 node 10 0 0 2"]);
    assert!(folder.out(&["sources", "--json"]).contains(r#""name":"stdin""#));
    assert!(folder.out(&["completions", "bash"]).contains("--flume-table"));
}

#[test]
fn forget_asks_first_and_a_forgotten_file_can_be_imported_anew() {
    let folder = Folder::new();
    folder.write("a.log", numbered(0..3));
    folder.write("b.log", numbered(3..5).replace("run.", "other."));
    folder.out(&["import", "a.log", "b.log"]);
    let declined = folder.feed(&["forget", "--source", "a.log"], "n\n");
    assert!(!declined.succeeded && declined.err.starts_with("Remove 3 records of /"), "{}", declined.err);
    assert!(folder.refusal(&["forget", "--instance", "run"]).contains("--yes"));
    assert_eq!(folder.messages(&[]), lines(0..5));

    assert!(folder.feed(&["forget", "--source", "a.log"], "y\n").out.starts_with("Removed 3 records"));
    assert_eq!(
        folder.out(&["forget", "--instance", "other", "--yes"]),
        "Removed 2 records of instance other.\n"
    );
    assert_eq!((folder.messages(&[]), folder.out(&["instances", "--json"])), (vec![], String::new()));
    folder.out(&["import", "a.log", "b.log"]);
    assert_eq!(folder.messages(&[]), lines(0..3), "a forgotten instance stays forgotten");
}

#[test]
fn a_command_given_a_running_servers_folder_talks_to_that_server() {
    let folder = Folder::new();
    let mut server = folder.serve(&["--base-path", "/tools/logvane"]);
    folder.write("tm.log", numbered(0..3));
    assert!(folder.out(&["import", "tm.log"]).contains(&format!("Dashboard: {}/", server.url)));
    folder.write("tm.log", numbered(0..5));
    assert!(folder.out(&["import", "tm.log", "--server", &server.url]).starts_with("Added 2 records"));
    assert_eq!((server.get("count")["count"].as_u64(), folder.messages(&[])), (Some(5), lines(0..5)));
    assert!(folder.refusal(&["logs", "--instance", "nur"]).contains("no instance has the id"));
    assert!(folder.refusal(&["serve", "--listen", "127.0.0.1:0"]).contains(&server.url));
    assert!(
        folder.refusal(&["logs", "--server", server.url.trim_end_matches("/logvane")]).contains("base path")
    );

    assert!(server.process.stop());
    assert!(folder.refusal(&["logs", "--server", &server.url]).contains("cannot reach"));
    assert_eq!(folder.messages(&[]), lines(0..5));
}
