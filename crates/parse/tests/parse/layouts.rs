use logvane_model::{Level, Owner, Place, limits::RECORD_BYTES};
use logvane_parse::{Event, Site};

use crate::{HEADER, JOB, SAMPLES, parse, split, time_of};

fn keyed(key: &str) -> Event<'static> {
    parse(&format!("{key} 2027-01-02 14:35:05.590 [main] WARN   demo.Job   L:15 -节点 - 2\n"))
}

#[test]
fn real_logs_fit_their_layout() {
    for (layout, sample) in SAMPLES {
        let layouts = split(sample, |event| event.layout);
        assert_eq!(layouts, vec![Some(layout); sample.matches("2027-01-02 ").count()]);
    }
}

#[test]
fn keyed_lines_take_their_time_from_the_key() {
    let event = keyed("run43.2.1798871705590.1");
    assert_eq!(time_of(&event), "2027-01-02T06:35:05.590Z");
    assert_eq!(event.site, Site { level: Some(Level::Warn), logger: "demo.Job", line: Some(15) });
    assert_eq!((event.origin.thread, event.message), ("main", "节点 - 2"));
}

#[test]
fn reads_every_form_of_the_key() {
    for (key, run, node, subtask) in [
        ("r.2.1798871705590.12", "r", "2", Some(11)),
        ("r.2.1798871705590", "r", "2", None),
        ("r.0.1798871705590.0", "r", "0", None),
        ("r.2.1798871705590.", "r", "2", None),
        ("v1.2.3.10.1798871705590.1", "v1.2.3", "10", Some(0)),
        ("a.1700000000000.7.1798871705590.1", "a.1700000000000", "7", Some(0)),
        ("a.1700000000000.1798871705590", "a", "1700000000000", None),
    ] {
        let event = keyed(key);
        assert_eq!((event.owner, event.place), (Some(Owner::Run(run)), Place::Node(node)), "{key}");
        assert_eq!((event.origin.subtask, event.origin.mdc), (subtask, vec![]), "{key}");
    }
    let empty = keyed(".1798871705590.");
    assert_eq!((empty.layout, empty.owner, empty.place), (Some("keyed"), None, Place::Nowhere));
}

#[test]
fn keyed_lines_may_lack_a_line_number_or_have_an_odd_logger() {
    for (site, logger) in
        [("a.B L:?", "a.B"), ("a.B L:", "a.B"), ("My Logger  L:", "My Logger"), ("    L:", "")]
    {
        let event = parse(&format!("r.1.1798871705590.1 2027-01-02 06:35:05.590 [t] INFO   {site} -1 m"));
        assert_eq!((event.site.logger, event.site.line, event.message), (logger, None, "1 m"));
    }
}

#[test]
fn thread_names_can_hold_anything() {
    for thread in ["Calc[2] -> Sink[3] (1/4)#0", "x 'north] - (1/2)#0' 风控 (2/2)#1", "a] [b", "[", ""] {
        let job_id = format!("2027-01-02 06:35:05,590 INFO  [{thread}] [{JOB}] a.B [] - x] [] c [] - y");
        let keyed =
            format!(".1798871705590. 2027-01-02 06:35:05.590 [{thread}] INFO   a.B L:1 -x] [] c [] - y");
        for event in [parse(&job_id), parse(&keyed)] {
            assert_eq!((event.origin.thread, event.message), (thread, "x] [] c [] - y"));
        }
    }
}

#[test]
fn reads_the_forms_of_the_stock_layout() {
    let root_logger = format!("INFO  {:60} [] - m", "");
    for (rest, logger, message) in [
        ("INFO  a.B      [] -   indented ", "a.B", "  indented "),
        ("INFO  a.B       - older - form", "a.B", "older - form"),
        ("INFO a.B [] -", "a.B", ""),
        ("INFO     a.B [] - 0 ERROR rows", "a.B", "0 ERROR rows"),
        (&root_logger, "", "m"),
    ] {
        let event = parse(&format!("2026-03-01 10:00:00,123 {rest}"));
        assert_eq!((event.layout, event.site.level), (Some("stock"), Some(Level::Info)), "{rest}");
        assert_eq!((event.site.logger, event.message), (logger, message));
    }
    assert_eq!(parse("2026-03-01 10:00:00,123 INFO a.B [x, y] - m").origin.mdc, [("ndc", "x, y")]);
}

#[test]
fn the_spellings_of_a_time_read_alike() {
    for (time, millis) in [
        ("2026-03-01 10:00:00,120", "120"),
        ("2026-03-01T10:00:00.12", "120"),
        ("2026/03/01 10:00:00.120999999Z", "120"),
        ("2026-03-01 10:00:00", "000"),
        ("2026-03-01T18:00:00.120+08:00", "120"),
        ("2026-03-01T04:30:00,120-0530", "120"),
        ("2026-03-01T11:00:00+01", "000"),
    ] {
        let event = parse(&format!("{time} INFO a.B [] - m"));
        assert_eq!(
            (event.layout, time_of(&event)),
            (Some("stock"), format!("2026-03-01T10:00:00.{millis}Z"))
        );
    }
}

#[test]
fn an_unknown_layout_gives_only_a_time_and_an_evident_level() {
    for (line, level) in [
        ("2026-03-01 10:00:00 WARN [main] x", Some(Level::Warn)),
        ("[2026-03-01 10:00:00] [error] x", Some(Level::Error)),
        ("2026-03-01 10:00:00 [main] ERROR x", None),
        ("2026-03-01 10:00:00 Error reading x", None),
        ("2026-03-01 10:00:00 ERROR_COUNT=0", None),
        ("2026-03-01 10:00:00 [ERROR handler] x", None),
    ] {
        let event = parse(line);
        assert_eq!((event.layout, event.site.level, event.message), (None, level, line));
        assert_eq!(time_of(&event), "2026-03-01T10:00:00.000Z");
    }
    assert_eq!(parse("an ERROR\n"), Event { message: "an ERROR", ..Event::default() });
}

#[test]
fn removes_terminal_codes_and_nothing_else() {
    let coloured =
        "\x1b[2m2026-03-01 10:00:00,123\x1b[0;39m \x1b[1;31mERROR\x1b[m demo.Job [] - a\r\n\tb\r\n";
    assert_eq!(parse(coloured), parse(&format!("{HEADER}a\n\tb")));
    assert_eq!(parse("\x1b]0;title\x07a\x01b\tc\rd \x1b]open 中").message, "a\x01b\tc\rd ]open 中");
}

#[test]
fn a_huge_record_is_cut_with_a_mark() {
    let body = "中".repeat(RECORD_BYTES / 2);
    let event = parse(&format!("{HEADER}{body}"));
    let (kept, mark) = event.message.split_once('\n').unwrap();
    assert_eq!(mark, format!("[cut by Logvane: {} more bytes]", body.len() - kept.len()));
    assert!(event.layout.is_some() && event.message.len() <= RECORD_BYTES);
}
