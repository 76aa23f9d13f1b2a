//! What is acknowledged is readable, and is read alike by every way in.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::*;

pub const NDJSON: &str = "application/x-ndjson";

pub fn post(server: &Server, query: &str, media_type: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
    let (status, reply) = server.call(
        "POST",
        &format!("/api/v1/ingest?{query}"),
        &[("content-type", media_type)],
        body.as_ref(),
    );
    (status, serde_json::from_str(&reply).unwrap())
}

#[track_caller]
pub fn stored(server: &Server, query: &str, media_type: &str, body: impl AsRef<[u8]>) -> u64 {
    let (status, reply) = post(server, query, media_type, body);
    assert_eq!(status, 200, "{reply}");
    reply["count"].as_u64().unwrap()
}

/// Oldest first, through all pages, none of which may have a notice.
#[track_caller]
pub fn records(server: &Server, query: &str) -> Vec<Value> {
    let (mut records, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = server.get(&format!("logs?order=asc&limit=10000&cursor={cursor}&{query}"));
        assert!(page["notices"].is_null(), "{}", page["notices"]);
        records.extend(page["records"].as_array().unwrap().iter().cloned());
        let Some(next) = page["next"].as_str() else { return records };
        cursor = next.into();
    }
}

pub fn field(records: &[Value], name: &str) -> Vec<String> {
    records.iter().map(|record| record[name].as_str().unwrap_or_default().into()).collect()
}

pub fn as_lines(objects: impl IntoIterator<Item = Value>) -> String {
    objects.into_iter().map(|object| format!("{object}\n")).collect()
}

fn gzip(body: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(body).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_time_in_any_unit_is_the_same_time_when_posted_and_when_imported() {
    let times = [
        json!(1_577_836_805.25),
        json!(1_577_836_805_250_u64),
        json!(1_577_836_805_250_000_u64),
        json!(1_577_836_805_250_000_000_u64),
        json!("1577836805250000"),
    ];
    let shapes = |time: &Value| {
        [
            json!({"timestamp": time, "message": "m"}),
            json!({"@timestamp": time, "level": "INFO", "message": "m"}),
            json!({"logvane": 1, "time": time, "message": "m"}),
        ]
    };
    let body = as_lines(times.iter().flat_map(shapes));
    let folder = Folder::new();
    let server = folder.serve(&[]);
    folder.write("file.log", &body);
    folder.out(&["import", "file.log"]);
    assert_eq!(stored(&server, "source=post", NDJSON, &body), 15);
    assert_eq!(stored(&server, "source=numbered&position=0", NDJSON, &body), 15);
    let records = records(&server, "");
    assert_eq!(field(&records, "time"), ["2020-01-01T00:00:05.250Z"; 45]);
    assert_eq!(field(&records, "message"), ["m"; 45]);
}

#[test]
fn a_huge_field_is_cut_and_costs_no_other_record() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let line = |extra: String| json!({"timestamp": 1_577_836_805, "message": "m", "extra": extra});
    let body = as_lines((0..1001).map(|at| line(if at == 500 { "é\"".repeat(8 << 20) } else { "x".into() })));
    assert_eq!(stored(&server, "source=one", NDJSON, body), 1001);
    let found = records(&server, "process=one");
    assert_eq!(field(&found, "message"), ["m"; 1001]);
    let cut = found[500]["mdc"]["extra"].as_str().unwrap();
    assert!(cut.starts_with("é\"é") && cut.ends_with(" more bytes]") && cut.len() <= 256 << 10);

    assert_eq!(
        stored(&server, "source=many", NDJSON, as_lines((0..80).map(|_| line("x".repeat(300 << 10))))),
        80
    );
    let page = server.get("logs?process=many");
    assert!(
        page.to_string().len() < 17 << 20 && page["next"].is_string(),
        "fields count towards a page's size"
    );
}

#[test]
fn a_cut_line_is_kept_raw_among_its_neighbours() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let line = |at| json!({"timestamp": 1_577_836_805, "level": "WARN", "message": format!("m{at}")});
    let body = as_lines((0..50).map(line)) + "{\"timestamp\": 15778\n" + &as_lines((50..99).map(line));
    for (source, media_type) in [("a", NDJSON), ("b", "application/json"), ("c", "text/plain")] {
        assert_eq!(stored(&server, &format!("source={source}"), media_type, &body), 100);
        let found = records(&server, &format!("process={source}"));
        assert_eq!(field(&found, "level").iter().filter(|level| *level == "WARN").count(), 99);
        assert_eq!(field(&found, "message")[49..52], ["m49", "{\"timestamp\": 15778", "m50"]);
    }
}

#[test]
fn a_post_is_read_in_its_charset_or_else_the_servers_and_the_jar_always_in_utf_8() {
    let (folder, gbk) = (Folder::new(), b"\xb6\xa9\xb5\xa5\n");
    let mut server = folder.serve(&[]);
    stored(&server, "", "text/plain; charset=GBK", gbk);
    stored(&server, "", "text/plain", b"\xff\xfe\xa2\x8b\x55\x53");
    let (_, reply) = post(&server, "source=unsaid", "text/plain", gbk);
    assert!(reply["warnings"][0].as_str().unwrap().contains("charset=gbk"), "{reply}");
    assert_eq!(post(&server, "", "text/plain; charset=klingon", gbk).0, 400);
    assert!(server.process.stop());

    let server = folder.serve(&["--encoding", "gbk"]);
    stored(&server, "", "text/plain", gbk);
    stored(&server, "", "application/octet-stream", gzip(gbk));
    stored(&server, "", "text/plain", r#"{"logvane":1,"message":"订单"}"#);
    stored(&server, "", NDJSON, r#"{"message":"订单"}"#);
    assert_eq!(field(&records(&server, "process=127.0.0.1"), "message"), ["订单"; 6]);
}

#[test]
fn the_jars_lines_are_placed_when_a_shipper_has_written_them_anew() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let own = r#"{"logvane":1,"time":1577836805000,"level":"INFO","where":"run.7","message":"m"}"#;
    let anew: Value = serde_json::from_str(own).unwrap();
    let bodies = [
        own.to_owned(),
        serde_json::to_string_pretty(&json!([anew])).unwrap(),
        json!({"log": own}).to_string(),
    ];
    bodies.iter().for_each(|body| assert_eq!(stored(&server, "", "application/json", body), 1));
    assert_eq!(field(&records(&server, "instance=run&node=7"), "message"), ["m"; 3]);
}

#[test]
fn numbers_that_are_used_again_must_be_for_the_same_lines() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let send = |position: u64, body: String| {
        post(&server, &format!("source=app&position={position}"), "text/plain", body)
    };
    for (position, numbers) in [(0, 0..10), (20, 20..30), (10, 10..20), (0, 0..10), (25, 25..35)] {
        assert_eq!(send(position, numbered(numbers)), (200, json!({"count": 10})));
    }
    for other in [numbered(100..110), numbered(0..10).replace("行 9", "行 x"), "\n".into()] {
        let (status, reply) = send(0, other);
        assert!(status == 400 && reply["error"].as_str().unwrap().contains("`source` of its own"), "{reply}");
    }
    assert_eq!(field(&records(&server, ""), "message"), lines(0..35));
}

#[test]
fn what_retention_would_drop_is_counted_and_not_acknowledged() {
    let folder = Folder::new();
    let server = folder.serve(&["--retention", "3d"]);
    let body = numbered(0..5)
        + &as_lines([json!({"timestamp": logvane_model::Time::now().millis(), "message": "new"})]);
    let (status, reply) = post(&server, "source=app&position=0", "text/plain", body);
    assert_eq!((status, &reply["count"], &reply["expired"]), (200, &json!(1), &json!(5)));

    folder.write("old.log", numbered(0..7));
    let import = folder.feed(&["import", "old.log"], "");
    assert!(
        import.out.starts_with("Added 0 records") && import.err.contains("7 of its records are older"),
        "{}{}",
        import.out,
        import.err
    );
    assert_eq!(field(&records(&server, ""), "message"), ["new"]);
}

#[test]
fn an_hour_that_a_clock_change_repeats_stays_in_order() {
    let times =
        ["01:59:00", "02:10:00", "02:59:59", "02:59:58", "02:00:01", "02:30:00", "02:59:00", "03:00:00"];
    let text =
        String::from_iter(times.map(|time| format!("2026-10-25 {time},000 INFO  a.B [] - at {time}\n")));
    let folder = Folder::new();
    let server = folder.serve(&["--timezone", "Europe/Berlin"]);
    folder.write("tm.log", &text);
    folder.out(&["import", "--timezone", "Europe/Berlin", "tm.log"]);
    stored(&server, "source=post", "text/plain", &text);
    for process in ["tm.log", "post"] {
        let found = field(&records(&server, &format!("process={process}")), "time");
        let expected =
            ["23:59:00", "00:10:00", "00:59:58", "00:59:59", "01:00:01", "01:30:00", "01:59:00", "02:00:00"];
        assert_eq!(Vec::from_iter(found.iter().map(|time| &time[11..19])), expected);
    }
}

/// A line in some shape, sound or not, that has `mark` in it once.
fn any_line(random: &mut StdRng, mark: &str) -> String {
    let times = [
        json!(-5),
        json!(0),
        json!(1_577_836_805_250_000_u64),
        json!(u64::MAX),
        json!(1e300),
        json!("9999-12-31T23:59:59Z"),
        json!("1969-01-01T00:00:00Z"),
        json!("soon"),
        json!(null),
    ];
    let (time, long) =
        (times.choose(random).unwrap(), "长".repeat(*[0, 10, 200, 100_000].choose(random).unwrap()));
    let date = ["2020-02-30", "9999-12-31", "0001-01-01", "2020-01-01"].choose(random).unwrap();
    let mut line = match random.random_range(0..7) {
        0 => json!({"time": time, "log": mark, "stream": "stdout", "host": long}).to_string(),
        1 => json!({"@timestamp": time, "level": "INFO", "message": mark, "thread_name": format!("{long} (1/2)#0"), "where": long}).to_string(),
        2 => json!({"logvane": 1, "time": time, "message": mark, "process": long, "mdc": {long.clone(): long}}).to_string(),
        3 => format!("{date} 23:59:59,000 INFO  a.B [] - {mark} {long}"),
        4 => format!("run.1.9999999999999.1 {date} 00:00:00.000 [{long}] INFO   a.B L:1 -{mark}"),
        5 => json!([mark, {"a": time}]).to_string(),
        _ => format!("{mark} \u{1b}[1m{long}"),
    };
    if random.random_ratio(1, 5) {
        line.truncate(
            line.floor_char_boundary(random.random_range(line.find(mark).unwrap() + mark.len()..=line.len())),
        );
    }
    line + ["\n", "\r\n", "\n\n"].choose(random).unwrap()
}

#[test]
fn whatever_gets_a_200_comes_back_also_when_posts_share_a_commit() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let send = |seed: u64| {
        let (random, mut count, mut marks) = (&mut StdRng::seed_from_u64(seed), 0, BTreeSet::new());
        for number in 0..12 {
            let own = Vec::from_iter(
                (0..random.random_range(1..12)).map(|line| format!("mark{seed}x{number}x{line}x")),
            );
            let body = String::from_iter(own.iter().map(|mark| any_line(random, mark))).into_bytes();
            let body = if random.random() { gzip(&body) } else { body };
            let query =
                ["".into(), format!("source=s{seed}-{number}&position=0")].choose(random).cloned().unwrap();
            match post(
                &server,
                &query,
                [NDJSON, "text/plain", "application/json"].choose(random).unwrap(),
                body,
            ) {
                (200, reply) => {
                    count += reply["count"].as_u64().unwrap();
                    marks.extend(own);
                }
                (status, reply) => {
                    let says = |advice| reply["error"].as_str().unwrap().contains(advice);
                    assert!(status == 400 && (says("text/plain") || says("one object a line")), "{reply}");
                }
            }
        }
        (count, marks)
    };
    let sent = std::thread::scope(|scope| {
        Vec::from_iter((0..6).map(|seed| scope.spawn(move || send(seed))))
            .into_iter()
            .map(|sender| sender.join().unwrap())
            .collect::<Vec<_>>()
    });

    let found = records(&server, "");
    assert_eq!(found.len() as u64, sent.iter().map(|(count, _)| count).sum::<u64>());
    assert_eq!(server.get("count")["count"], found.len());
    let messages = field(&found, "message").join("\n");
    let marks = Vec::from_iter(
        regex::Regex::new(r"mark\d+x\d+x\d+x").unwrap().find_iter(&messages).map(|mark| mark.as_str()),
    );
    let expected = BTreeSet::from_iter(sent.iter().flat_map(|(_, marks)| marks).map(String::as_str));
    assert_eq!((marks.len(), BTreeSet::from_iter(marks)), (expected.len(), expected));
}
