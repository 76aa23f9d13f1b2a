//! Docker's and CRI's files: split lines, two streams, damage and labels.

use std::{fs, os::unix::fs::symlink, time::Duration};

use logvane_ingest::collect::Waits;
use logvane_model::{Level, Record, Stdio, limits::RECORD_BYTES};
use logvane_store::{FactKey, Progress};

use crate::{FLUSHING, HEADER, HOLDING, Host, cri, docker, out, time};

/// Collected, printed and imported, which must all agree.
fn read(content: impl AsRef<[u8]>) -> Vec<Record> {
    let hosts = [(); 3].map(|()| Host::new(""));
    hosts.iter().for_each(|host| drop(host.append("c.log", &content)));
    hosts[0].once();
    hosts[1].import("c.log");
    let mut printed = hosts[2].printed_once();
    printed.sort_by_key(|record| record.id);
    assert_eq!(printed, hosts[0].records());
    let unhosted = Vec::from_iter(printed.into_iter().map(|record| Record { host: None, ..record }));
    assert_eq!(unhosted, hosts[1].records());
    unhosted
}

fn messages(content: impl AsRef<[u8]>) -> Vec<String> {
    read(content).into_iter().map(|record| record.message).collect()
}

#[test]
fn pieces_are_joined_by_their_missing_newline_and_never_by_length() {
    let a = |count| "a".repeat(count);
    let inside_a_character = [out(&(a(16_383) + "\u{fffd}")), out("\u{fffd}\u{fffd}tail\n")];
    assert_eq!(messages(inside_a_character.concat()), [a(16_383) + "\u{fffd}\u{fffd}\u{fffd}tail"]);
    let long = [a(16_384), a(16_384), a(7232) + "\n", a(16_384), "\n".into()].map(|piece| out(&piece));
    assert_eq!(messages(long.concat()), [a(40_000), a(16_384)]);
}

#[test]
fn streams_and_files_keep_their_own_pieces() {
    let as_docker = [out("left-"), docker(0, "stderr", "alarm\n"), out("right\n")];
    for content in [["stdout P left-", "stderr F alarm", "stdout F right"].map(cri), as_docker] {
        let mut read =
            Vec::from_iter(read(content.concat()).into_iter().map(|record| (record.message, record.stream)));
        read.sort_by(|a, b| a.0.cmp(&b.0));
        assert_eq!(read, [("alarm".into(), Some(Stdio::Stderr)), ("left-right".into(), Some(Stdio::Stdout))]);
    }
    let host = Host::new("");
    host.append("a.log", cri("stdout P apple-"));
    host.append("b.log", cri("stdout F berry"));
    assert_eq!((host.once(), host.import("a.log").records), (vec!["berry".into()], 0));
    host.append("a.log", cri("stdout F pie"));
    assert_eq!(host.once(), ["apple-pie", "berry"]);
}

#[test]
fn a_terminal_leaves_no_trace_and_the_time_is_the_wrappers() {
    let first = format!("\x1b[31m{}bad\x1b[0m\r\n", HEADER.replace("10:", "18:"));
    let lines = [&first, "java.io.IOException: disk\r\n", "\tat demo.A.<init>(A.java:1)\r\n"];
    let records = read(lines.map(|line| docker(7, "stdout", line)).concat());
    let [Record { message, level, time: logged, .. }] = &records[..] else { panic!("{records:?}") };
    assert_eq!(message, "bad\njava.io.IOException: disk\n\tat demo.A.<init>(A.java:1)");
    assert_eq!((*level, *logged), (Some(Level::Error), time(7)));
}

#[test]
fn other_spellings_of_the_wrappers_are_read() {
    let attrs = r#"{"log":"\ud83d\ude00 \"one\"\n","stream":"stdout","attrs":{"KEY":"secret"},"time":"2026-03-01T10:00:00Z"}"#;
    let spaced = r#"{"time": "2026-03-01T10:00:00.5Z", "stream": "stdout", "log": "two\nthree\n"}"#;
    let records = read(format!("{attrs}\n{spaced}\n"));
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record.message)), ["😀 \"one\"", "two", "three"]);
    assert!(records[0].mdc.is_empty());

    let (start, end) = "中".as_bytes().split_at(1);
    let line = |tags: &str, content: &[u8]| {
        [format!("2026-03-01T10:00:00Z stdout {tags} ").as_bytes(), content, b"\n"].concat()
    };
    let (header, empty) = (cri(&format!("stdout F {HEADER}x")), cri("stdout F"));
    let content = [header.into(), empty.into(), line("P:x", b"  "), line("P", start), line("F", end)];
    assert_eq!(messages(content.concat()), ["x\n\n  中"]);
}

#[test]
fn damaged_lines_are_kept_apart_and_hide_no_others() {
    let content =
        ["og\":\"torn\n", &out("one-"), "\0\0\0", &out("two\n"), "{\"log\":\"cut\0\0", &out("three\n")];
    let mut read = messages(content.concat());
    read.sort();
    assert_eq!(read, ["og\":\"torn", "one-two", "three", "{\"log\":\"cut"]);
}

#[test]
fn an_endless_line_is_cut_with_a_mark_and_loses_nothing() {
    let host = Host::new("");
    host.append("c.log", out(&"x".repeat(16_384)).repeat(300) + &out("\n"));
    let printed = host.printed_once();
    assert!(
        printed[0].message.ends_with("the rest is in the next record]")
            && printed[0].message.len() <= RECORD_BYTES
    );
    let kept = printed.iter().map(|record| record.message.bytes().take_while(|byte| *byte == b'x').count());
    assert_eq!((printed.len(), kept.sum::<usize>()), (2, 300 * 16_384));
}

#[test]
fn files_that_grow_in_turn_keep_their_own_traces() {
    let host = Host::new("");
    let trace = |name: &str| format!("from {name}\njava.lang.Error: {name}\n\tat {name}.m({name}.java:1)");
    host.running(|step| {
        for line in 0..3 {
            for name in ["A", "B"] {
                host.append(
                    name,
                    out(&format!("{}\n", format!("{HEADER}{}", trace(name)).lines().nth(line).unwrap())),
                );
                step(FLUSHING);
            }
        }
    });
    assert_eq!(host.messages(), ["A", "B"].map(trace));
}

#[test]
fn the_last_event_and_an_unfinished_line_each_come_after_their_wait() {
    let host = Host::new("");
    host.append("c.log", out(&format!("{HEADER}last words\n")) + &docker(1, "stderr", "no end"));
    host.running(|step| {
        step(HOLDING);
        assert_eq!(host.messages(), [""; 0]);
        step(Waits { event: Duration::ZERO, ..HOLDING });
        assert_eq!(host.messages(), ["last words"]);
        step(FLUSHING);
    });
    assert_eq!(host.once(), ["last words", "no end"]);
}

#[test]
fn an_event_that_was_held_survives_a_kill() {
    let host = Host::new("");
    let event = |stream, name| docker(0, stream, &format!("{HEADER}{name}\n"));
    host.append("c.log", [event("stderr", "e0"), event("stdout", "e1"), event("stdout", "e2")].concat());
    host.running(|step| step(HOLDING));
    assert_eq!(host.messages(), ["e1"]);
    host.append("c.log", event("stdout", "e3"));
    assert_eq!(host.once(), ["e0", "e1", "e2", "e3"]);
    assert_eq!(host.store.catalog().list::<Progress>(&FactKey::ALL).unwrap().len(), 2, "one row a source");
}

#[test]
fn rotation_between_pieces_or_frames_tears_nothing() {
    let hosts = [(); 2].map(|()| Host::new(""));
    for host in &hosts {
        host.append("c-json.log.2", docker(0, "stdout", &format!("{HEADER}ba")));
        host.append("c-json.log.1", docker(1, "stdout", "d\n") + &docker(2, "stdout", "java.lang.Error\n"));
        host.append("c-json.log", docker(3, "stdout", "\tat a.B.m(B.java:1)\n"));
        host.gzip("c-json.log.2");
    }
    let whole = ["bad\njava.lang.Error\n\tat a.B.m(B.java:1)"];
    assert_eq!(hosts[0].once(), whole);
    assert_eq!(Vec::from_iter(hosts[1].printed_once().into_iter().map(|record| record.message)), whole);
    assert_eq!(hosts[1].printed_once(), []);
}

#[test]
fn dockers_folder_gives_the_name_and_image_and_never_the_environment() {
    let host = Host::new("");
    host.append("ab12/ab12-json.log", out("up\n"));
    host.append(
        "ab12/config.v2.json",
        r#"{"Name":"/shop","Config":{"Image":"shop:3","Env":["KEY=secret"],"Labels":null}}"#,
    );
    host.append("ab12/mounts/secrets/key", "secret\n");
    let printed = host.printed_once();
    let [record] = &printed[..] else { panic!("{printed:?}") };
    assert_eq!((record.container.as_deref(), record.host.as_deref()), (Some("shop"), Some("worker-1")));
    assert_eq!(record.mdc, [("image".into(), "shop:3".into())].into());
}

#[test]
fn the_kubelets_folders_give_the_pod_and_links_add_nothing() {
    for wanted in ["", "containers/*.log", "pods/*/tm/*.log", "**/0.log"] {
        let host = Host::new(wanted);
        host.append("pods/flink_tm-1_0a1b/tm/0.log", cri("stdout F up"));
        fs::create_dir(host.path("containers")).unwrap();
        symlink(host.path("pods/flink_tm-1_0a1b/tm/0.log"), host.path("containers/tm-1_flink_tm-ab.log"))
            .unwrap();
        let printed = host.printed_once();
        let [record] = &printed[..] else { panic!("{wanted}: {printed:?}") };
        assert_eq!((record.container.as_deref(), record.time), (Some("tm"), time(100)));
        assert_eq!(record.mdc, [("namespace".into(), "flink".into()), ("pod".into(), "tm-1".into())].into());
    }
}

#[test]
fn an_import_leaves_an_unfinished_line_for_the_next_run() {
    let whole =
        [out(&format!("{HEADER}收到")), out("订单\n"), docker(1, "stderr", "late\n"), out("\tmore\n")]
            .concat();
    for content in [
        whole,
        [&format!("stdout P {HEADER}收到"), "stdout F 订单", "stderr F late", "stdout F \tmore"]
            .map(cri)
            .concat(),
    ] {
        let host = Host::new("");
        for part in content.as_bytes().chunks(7) {
            host.append("c.log", part);
            let outcome = host.import("c.log");
            assert!(
                part.ends_with(b"\n")
                    || outcome.warnings.iter().any(|warning| warning.contains("unfinished"))
            );
            assert!(
                host.messages().iter().all(|message| message == "late" || message.starts_with("收到订单"))
            );
        }
        assert_eq!(host.messages(), ["late", "收到订单\n\tmore"]);
    }
}
