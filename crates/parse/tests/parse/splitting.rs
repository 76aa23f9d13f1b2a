use logvane_model::limits::RECORD_BYTES;
use logvane_parse::{Consumed, Parser, Settings, Span};

use crate::{HEADER, SAMPLES, messages, parser, split};

#[test]
fn the_last_record_waits_for_more_text() {
    let text = format!("{HEADER}a\nb\n\n{HEADER}c\nd");
    let second = text.rfind(HEADER).unwrap();
    let spans = [Span { start: 0, line: 0, open: false }, Span { start: second, line: 3, open: true }];
    for (at_end, expected) in [(false, &spans[..1]), (true, &spans[..])] {
        let mut emitted = Vec::new();
        let consumed = parser().split(&text, at_end, |span, _| emitted.push(span));
        assert_eq!((&emitted[..], consumed), (expected, Consumed { bytes: second, lines: 3 }));
    }
}

#[test]
fn lines_continue_a_header_until_the_next_event() {
    let text = format!("banner\nmore\n{HEADER}a\n\nb\n\n \n2026-03-01 10:00:01 [x] other\nc\n{HEADER}d\n\n");
    assert_eq!(messages(&text), ["banner", "more", "a\n\nb", "2026-03-01 10:00:01 [x] other\nc", "d"]);
}

#[test]
fn plain_lines_stand_alone_except_for_traces() {
    let trace = "java.lang.Error: x\n\tat a.B.m(B.java:1)\nCaused by: a.C\n\t... 3 more";
    let records = ["one", &format!("failed\n{trace}"), trace, "  at noon (or so)", "two"];
    assert_eq!(messages(&records.join("\n")), records);
}

#[test]
fn damage_around_lines_changes_no_record() {
    let events = |text: &str| split(text, |event| format!("{event:?}"));
    for (_, clean) in SAMPLES {
        let twice = events(&clean.repeat(2));
        assert_eq!(events(&clean.repeat(2).replace('\n', "\r\n")), twice);
        assert_eq!(events(&format!("\u{feff}{clean}\u{feff}{clean}")), twice);
        assert_eq!(events(&format!("\n\n{clean}\r\n \n\0\0\0{clean}\0\0")), twice);
        assert_eq!(events(&format!("=== banner ===\n{clean}{}", clean.trim_end()))[1..], twice);
    }
}

#[test]
fn an_endless_record_goes_on_in_pieces_and_loses_nothing() {
    let frames = format!("\tat a.B.m({})\n", "x".repeat(100_000)).repeat(50);
    let body = format!("start\n{frames}{}\nend", "中".repeat(RECORD_BYTES / 2));
    let (mut lines, mut cuts, mut joined) = (Vec::new(), Vec::new(), String::new());
    parser().split(&format!("{HEADER}{body}"), true, |span, event| {
        assert!(event.message.len() <= RECORD_BYTES);
        assert_eq!(event.layout.is_some(), lines.is_empty());
        lines.push(span.line);
        let uncut = event.message.strip_suffix("\n[cut by Logvane: the rest is in the next record]");
        cuts.push(uncut.is_some());
        joined += uncut.unwrap_or(event.message);
    });
    assert_eq!(cuts, [true, false, true, false, false]);
    assert_eq!(lines, [0, 42, 51, 52, 53]);
    assert!(joined.replace('\n', "") == body.replace('\n', ""));
}

#[test]
fn text_that_never_ends_a_record_is_still_consumed() {
    for filler in ["x".to_owned(), "\0".to_owned(), format!("{:999}\n", "")] {
        let text = format!("{HEADER}m\n{}", filler.repeat(3 * RECORD_BYTES / filler.len()));
        let consumed = parser().split(&text, false, |_, _| {});
        assert!(text.len() - consumed.bytes <= 2 * RECORD_BYTES);
    }
}

const PYTHON: &str = "\
Traceback (most recent call last):
  File \"a.py\", line 2, in <module>
    rates[key]
KeyError: 'eur'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File \"a.py\", line 4, in <module>
shop.Refused";

const GO: &str = "\
panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x48f1d6]

goroutine 7 [running]:
main.(*Shop).book(0x0, {0x4b, 0x3})
\t/app/main.go:12 +0x16
created by main.main in goroutine 1
\t/app/main.go:20 +0x25";

#[test]
fn python_and_go_traces_come_out_whole() {
    let logged = format!("ERROR:root:no rate\n{PYTHON}");
    let records = ["one", PYTHON, "two", &logged, "three", GO, "four (or so)", "2026/03/01 10:00:00 up", GO];
    assert_eq!(messages(&records.join("\n")), records);
}

#[test]
fn common_prefixes_start_an_event_and_give_its_level() {
    for start in ["[WARN] ", "[10:00:00] [WARN] ", "10:00:00.123 [main] WARN  a.B - ", "WARN  [main] "] {
        let records =
            [format!("{start}one"), format!("{start}query:\nSELECT 1\n  FROM t"), format!("{start}ERROR")];
        let read =
            split(&records.join("\n"), |event| (event.site.level.unwrap().name(), event.message.to_owned()));
        assert_eq!(read, records.map(|record| ("WARN", record)));
    }
    assert_eq!(split("[shop] no ERROR rows", |event| event.site.level), [None]);
    assert_eq!(messages(&format!("{HEADER}rows:\n[1, 2]")), ["rows:\n[1, 2]"]);
}

#[test]
fn a_rule_given_by_hand_replaces_the_automatic_ones() {
    let with = |rule: &str| Settings::utc().with_line_start(Some(rule.into()));
    let records = ["before", "any match", "#1\n[x] a #2\n2026-03-01 10:00:00 b", "#3"];
    let mut read = Vec::new();
    let mut parser = Parser::new(&with(r"#\d").unwrap()).unwrap();
    parser.split(&records.join("\n"), true, |_, event| read.push(event.message.to_owned()));
    assert_eq!(read, records);
    assert!(with("[").unwrap_err().to_string().starts_with("--line-start"));
}

#[test]
fn a_typeset_header_reads_as_the_plain_one() {
    let events = |text: &str| split(text, |event| format!("{event:?}"));
    for (name, clean) in SAMPLES {
        let dash = |line: &str| match parser().parse(line) {
            event if event.layout.is_none() => line.to_owned(),
            event => {
                let (head, message) = line.split_at(line.trim_end().len() - event.message.len());
                head.replace(" -", " –") + message
            }
        };
        assert_eq!(events(&clean.replace(' ', "\u{a0}")), events(clean), "{name}");
        let one_header = format!("{clean}{}", HEADER.replace(" demo", " \u{a0}demo"));
        assert_eq!(events(&one_header), events(&format!("{clean}{HEADER}")), "{name}");
        assert_eq!(
            events(&String::from_iter(clean.split_inclusive('\n').map(dash))),
            events(clean),
            "{name}"
        );
    }
    assert_eq!(messages(&format!("{HEADER}a\u{a0}– b")), ["a\u{a0}– b"]);
}
