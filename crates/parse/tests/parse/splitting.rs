use logvane_model::limits::RECORD_BYTES;
use logvane_parse::{Consumed, Span};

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
    let (mut lines, mut joined) = (Vec::new(), String::new());
    parser().split(&format!("{HEADER}{body}"), true, |span, event| {
        assert!(event.message.len() <= RECORD_BYTES);
        assert_eq!(event.layout.is_some(), lines.is_empty());
        lines.push(span.line);
        joined += event.message;
    });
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
