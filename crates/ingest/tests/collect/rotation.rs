//! Plain files that are rotated, replaced and read by more than one command.

use std::{
    fs::{self, File},
    io::Write,
};

use logvane_ingest::collect::{Batches, Collector, Options};

use crate::{FLUSHING, HEADER, HOLDING, Host};

#[test]
fn a_new_file_on_an_old_inode_is_read_from_its_start() {
    let host = Host::new("app.log");
    host.append("app.log", "1\n2\n3\n");
    host.once();
    fs::write(host.path("app.log"), "1\n5\n6\n7\n8\n").unwrap();
    host.running(|step| {
        step(HOLDING);
        fs::write(host.path("app.log"), "a\nb\nc\nd\ne\nf\n").unwrap();
        step(FLUSHING);
    });
    assert_eq!(host.messages().concat(), "11235678abcdef");
}

#[test]
fn a_renamed_or_deleted_file_is_read_on_through_its_writers_handle() {
    for (wanted, is_deleted) in [("app.log", false), ("*.log", false), ("", false), ("", true)] {
        let host = Host::new(wanted);
        let mut handle = host.append("app.log", "1\n2\n");
        host.running(|step| {
            step(FLUSHING);
            host.rename("app.log", "app.log.1");
            is_deleted.then(|| fs::remove_file(host.path("app.log.1")).unwrap());
            step(HOLDING);
            handle.write_all(b"3\n").unwrap();
            host.append("app.log", "4\n");
            step(FLUSHING);
        });
        assert_eq!(host.once(), ["1", "2", "3", "4"], "{wanted}");
    }
}

#[test]
fn what_rotated_while_it_was_stopped_is_read_but_not_a_named_files_history() {
    let host = Host::new("app.log");
    host.append("app.log.3", "old\n").set_modified(std::time::UNIX_EPOCH).unwrap();
    host.append("app.log", "1\n");
    host.once();
    host.append("app.log", "2\n");
    host.rename("app.log", "app-2026-03-01.log");
    host.gzip("app-2026-03-01.log");
    host.append("app.log.1", "3\n");
    host.append("app.log", "4\n");
    assert_eq!(host.once(), ["1", "2", "3", "4"]);
}

#[test]
fn copies_add_nothing_while_they_are_being_made() {
    let host = Host::new("");
    let lines = String::from_iter((0..3000).map(|number| format!("line {number}\n")));
    host.append("app.log", &lines);
    host.running(|step| {
        step(HOLDING);
        for part in lines.as_bytes().chunks(10_000) {
            host.append("app.log.1", part);
            step(FLUSHING);
        }
        // It is lost to the copy, but not to the collector.
        host.append("app.log", "between\n");
        step(HOLDING);
        fs::write(host.path("app.log"), "after\n").unwrap();
        step(FLUSHING);
        for part in host.zipped("app.log.1").chunks(2000) {
            host.append("app.log.1.gz", part);
            step(FLUSHING);
        }
    });
    assert_eq!(host.once().len(), 3002);
}

#[test]
fn truncation_under_a_writer_that_keeps_its_offset_loses_nothing() {
    let host = Host::new("");
    let mut writer = File::create(host.path("app.out")).unwrap();
    host.running(|step| {
        for line in ["before\n", "after\n"] {
            writer.set_len(0).unwrap();
            writer.write_all(line.as_bytes()).unwrap();
            step(FLUSHING);
        }
    });
    assert_eq!(host.once(), ["after", "before"]);
}

#[test]
fn files_with_one_banner_stay_apart_also_across_hosts() {
    let host = Host::new("?/app.log");
    for name in ["a/app.log", "b/app.log", "other/app.log"] {
        host.append(name, "starting\n");
    }
    assert_eq!(host.once().len(), 2);
    for name in ["a", "b", "other"] {
        host.append(&format!("{name}/app.log"), format!("{name}\n"));
    }
    let other =
        Options { paths: vec![host.path("other")], state: None, host: "worker-2".into(), ..host.options() };
    Collector::open(other, &mut Batches::new(&host.store)).unwrap().read_once(&false.into()).unwrap();
    assert_eq!(host.once(), ["a", "b", "other", "starting", "starting", "starting"]);
}

#[test]
fn bad_bytes_are_marked_and_passed() {
    let host = Host::new("");
    host.append("app.log", b"ok\nbad \xD6\xD0\xFF\nfine\n");
    assert_eq!(host.once(), ["bad \u{fffd}\u{fffd}\u{fffd}", "fine", "ok"]);
}

#[test]
fn importing_collecting_and_losing_the_state_store_nothing_twice() {
    let host = Host::new("");
    let mut expected = Vec::new();
    for (number, how) in
        ["import", "collect", "import", "collect", "forget", "import"].into_iter().enumerate()
    {
        host.append("app.log", format!("{HEADER}{number}\n"));
        expected.push(number.to_string());
        (how == "forget").then(|| fs::remove_dir_all(host.options().state.unwrap()).unwrap());
        if how == "import" {
            drop(host.import("app.log"))
        } else {
            drop(host.once())
        }
        assert_eq!(host.messages(), expected, "{how}");
    }
}

#[test]
fn one_state_serves_one_collector() {
    let host = Host::new("");
    host.running(|_| {
        let refusal = Collector::open(host.options(), &mut Batches::new(&host.store)).err().unwrap();
        assert!(refusal.to_string().contains("another collector"), "{refusal}");
    });
}
