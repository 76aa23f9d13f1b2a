use std::{
    io::{BufRead, BufReader},
    sync::mpsc,
    time::Duration,
};

use crate::{support::Process, *};

/// Starts `logs --follow`, and returns what waits for its next line.
fn follow(folder: &Folder, args: &[&str]) -> impl Fn() -> String + use<> {
    let mut command = folder.command(&[&["logs", "--follow"], args].concat());
    let mut follower = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (output, (sender, printed)) = (BufReader::new(follower.0.stdout.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    move || {
        let _runs_as_long_as_this = &follower;
        printed.recv_timeout(Duration::from_secs(30)).unwrap()
    }
}

#[test]
fn following_goes_on_without_gap_or_repeat_as_servers_come_and_go() {
    let folder = Folder::new();
    let import = |upto| {
        folder.write("tm.log", numbered(0..upto));
        folder.out(&["import", "tm.log"]);
    };
    import(10);
    let next_line = follow(&folder, &["--json", "--node", "1", "--limit", "2"]);
    let next_two = || [(); 2].map(|()| message_of(&next_line())).to_vec();
    assert_eq!(next_two(), lines([6, 8]));

    import(14);
    assert_eq!(next_two(), lines([10, 12]), "with no server");
    let server = folder.serve(&[]);
    import(18);
    assert_eq!(next_two(), lines([14, 16]), "through a server");
    drop(server);
    import(22);
    assert_eq!(next_two(), lines([18, 20]), "after the server was killed");
}

#[test]
fn a_stack_trace_that_is_written_late_is_printed_under_its_line() {
    let folder = Folder::new();
    folder.write("logs/tm.log", numbered(0..1));
    let server = folder.serve(&["--collect", &folder.path("logs")]);
    let next_line = follow(&folder, &["--server", &server.url]);
    assert!(next_line().ends_with("行 0"));
    let mut log = fs::File::options().append(true).open(folder.path("logs/tm.log")).unwrap();
    log.write_all(b"java.io.IOException: late\n\tat a.B.c(B.java:1)\n").unwrap();
    assert_eq!([next_line(), next_line()], ["java.io.IOException: late", "\tat a.B.c(B.java:1)"]);
    log.write_all(numbered(1..2).as_bytes()).unwrap();
    assert!(next_line().ends_with("行 1"));
}

#[test]
fn text_has_nodes_names_and_an_export_the_zone_that_is_asked_for() {
    let folder = Folder::new();
    folder.feed(&["import", "-"], &numbered(0..1));
    let server = folder.serve(&[]);
    let graph = br#"{"nodes": [{"id": "1", "name": "parse"}]}"#;
    assert_eq!(server.call("PUT", "/api/v1/instances/run", &[], graph).0, 200);
    assert!(folder.out(&["logs"]).contains("run [parse #0] Job"));
    assert!(folder.out(&["logs", "--json"]).contains(r#""node":"1","node_name":"parse""#));
    let export = |zone| server.call("GET", &format!("/api/v1/export?instance=run&timezone={zone}"), &[], b"");
    for (zone, time) in
        [("Asia/Shanghai", "2020-01-01 08:00:00.000+08:00"), ("-03:30", "2019-12-31 20:30:00.000-03:30")]
    {
        assert_eq!(export(zone).1, format!("{time} ERROR [parse #0] Job  行 0\n"));
    }
    assert_eq!(export("Mars/Olympus").0, 400);
}
