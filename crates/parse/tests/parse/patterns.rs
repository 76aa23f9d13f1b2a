use logvane_model::{Level, Owner, Place};

use crate::{HEADER, JOB, parse_with, time_of};

/// Each pattern, and how it prints one event.
const ONE_EVENT: &[(&str, &str)] = &[
    ("%d [%t] %p %c - %m%n", "2026-03-01 10:00:00,123 [pool 1] WARN a.B - x - y"),
    (
        "%date{ISO8601}|%level|%thread|%logger{36}|%msg%n%ex{full}",
        "2026-03-01T10:00:00,123|WARN|pool 1|a.B|x - y",
    ),
    ("%d %5p [%10.10t] %-8c{1.}: %m", "2026-03-01 10:00:00,123  WARN [    pool 1] a.B     : x - y"),
    ("%d\\t%.-1le\\t%t\\t%lo\\t%message", "2026-03-01 10:00:00,123\tW\tpool 1\ta.B\tx - y"),
    (
        "%d %level{WARN=警告, length=2} [%t] %C.%M(%F:%L) %m",
        "2026-03-01 10:00:00,123 警告 [pool 1] a.B.run(B.java:7) x - y",
    ),
    (
        "%style{%d}{dim} %highlight{%-5p}{WARN=red} [%t] %cyan{%c} %m",
        "2026-03-01 10:00:00,123 WARN  [pool 1] a.B x - y",
    ),
    ("%-40(%d [%t]) %boldRed(%p) \\(%c\\) %m", "2026-03-01 10:00:00,123 [pool 1]         WARN (a.B) x - y"),
    ("%d %p [%t]%notEmpty{ <%X{k}>} %c %x %m", "2026-03-01 10:00:00,123 WARN [pool 1] a.B [] x - y"),
    ("%d %p [%t] %X{a} %X{b} %c %m", "2026-03-01 10:00:00,123 WARN [pool 1]   a.B x - y"),
    ("%r %d 100%% %p %m [%t] (%c:%L)%n", "17 2026-03-01 10:00:00,123 100% WARN x - y [pool 1] (a.B:7)"),
    ("%n%d %p [%t] %c%n%m%n", "\n2026-03-01 10:00:00,123 WARN [pool 1] a.B\nx - y\n"),
    ("${env:ZONE:-none} $${event:Timestamp} %p [%t] %c %m", "eu 1772359200123 WARN [pool 1] a.B x - y"),
    (
        "%clr(%d{${DATE:-yyyy-MM-dd'T'HH:mm:ss.SSSXXX}}){faint} %clr(${LEVEL:-%5p}) ${PID:- } --- [%15.15t] %-12.12logger{39} : %m%n${EX:-%wEx}",
        "2026-03-01T18:00:00.123+08:00  WARN 41 --- [         pool 1] a.B          : x - y",
    ),
];

#[test]
fn reads_log4j_and_logback_patterns() {
    for (pattern, line) in ONE_EVENT {
        let event = parse_with(Some(pattern), line);
        assert_eq!((event.layout, event.site.level), (Some("custom"), Some(Level::Warn)), "{pattern}");
        assert_eq!(
            (event.origin.thread, event.site.logger, event.message),
            ("pool 1", "a.B", "x - y"),
            "{pattern}"
        );
        assert_eq!(time_of(&event), "2026-03-01T10:00:00.123Z", "{pattern}");
    }
}

#[test]
fn reads_date_formats() {
    for (format, time) in [
        ("%d{DATE}", "01 Mar 2026 22:00:00,000"),
        ("%d{COMPACT}", "20260301220000000"),
        ("%d{ISO8601_BASIC}", "20260301T220000.000"),
        ("%d{UNIX}", "1772402400"),
        ("%d{yy/MM/dd HH:mm:ss}", "26-03-01T22:00:00,000"),
        ("%d{EEE, MMMM d, yyyy h:mm:ss a}", "Sun, March 1, 2026 10:00:00 PM"),
        ("%d{dd/MMM/yyyy:HH:mm:ss Z}", "02/Mar/2026:06:00:00 +0800"),
        ("%d{yyyy-MM-dd HH:mm:ss z}", "2026-03-01 23:00:00 CET"),
        ("%d{yyyy-MM-dd HH:mm:ss VV}", "2026-03-02 07:00:00 Asia/Tokyo"),
        ("%d{yyyy年M月d日 HH:mm:ss}", "2026年3月1日 22:00:00"),
        ("%d{DEFAULT}{GMT+8}", "2026-03-02 06:00:00,000"),
        ("%d{\"yyyy-MM-dd HH:mm:ss,SSS\", Asia/Shanghai}", "2026-03-02 06:00:00,000"),
        ("%d{ISO8601}Z", "2026-03-01T22:00:00,000Z"),
        ("%d{yyyy-MM-dd'T'HH:mm:ss.SSS'Z'}", "2026-03-01T22:00:00.000Z"),
        ("%d{yyyy-MM-dd} %d{ABSOLUTE}", "2026-03-01 22:00:00,000"),
    ] {
        let event = parse_with(Some(&format!("{format} %m")), &format!("{time} m"));
        assert_eq!((time_of(&event).as_str(), event.message), ("2026-03-01T22:00:00.000Z", "m"), "{format}");
    }
}

#[test]
fn a_time_without_a_date_is_kept_as_text() {
    let event = parse_with(Some("%d{HH:mm:ss.SSS} %p %m"), "10:00:00.123 INFO m");
    assert_eq!((event.time, event.origin.mdc), (None, vec![("time", "10:00:00.123")]));
}

#[test]
fn a_thread_name_ends_outside_its_own_brackets() {
    let event = parse_with(Some("%p [%t] %m"), "INFO [Calc[2] -> Sink[3] (2/4)#0] got [1] row");
    assert_eq!((event.task, event.message), ("Calc[2] -> Sink[3]", "got [1] row"));
    assert_eq!(parse_with(Some("%p [%t] %m"), "INFO [odd[] m").origin.thread, "odd[");
}

#[test]
fn a_value_that_the_pattern_cut_places_nothing() {
    let event = parse_with(Some("%p %.5X{where} [%15.15t] %m"), "INFO n42.1 [ Writer (1/2)#0] m");
    assert_eq!((event.owner, event.place, event.origin.thread), (None, Place::Nowhere, "Writer (1/2)#0"));
}

#[test]
fn reads_the_whole_mdc() {
    let entries = format!("collect_log=true, flink-job-id={JOB}, list=a, b, subTaskIndex=2, where=r.7");
    for mdc in [format!("{{{entries}}}"), entries] {
        let event = parse_with(Some("%p %X - %m"), &format!("INFO {mdc} - m"));
        assert_eq!((event.owner, event.place), (Some(Owner::Run("r")), Place::Node("7")));
        assert_eq!((event.origin.job, event.origin.subtask), (JOB, Some(1)));
        assert_eq!(event.origin.mdc, [("list", "a, b")]);
    }
    assert_eq!(parse_with(Some("%p %X{where:-none} %m"), "INFO none m").origin.mdc, []);
}

#[test]
fn fields_after_the_message_do_not_separate_it_from_its_trace() {
    let read = |text| parse_with(Some("%p %m [%t]%n"), text);
    let event = read("INFO a [b] [main]\njava.lang.Error: x");
    assert_eq!((event.origin.thread, event.message), ("main", "a [b]\njava.lang.Error: x"));
    assert_eq!(read("INFO  [main]").message, "");
    assert_eq!(read("INFO one\ntwo [main]").message, "one\ntwo [main]");
}

#[test]
fn built_in_layouts_still_work_beside_a_custom_one() {
    assert_eq!(parse_with(Some("%p|%m"), &format!("{HEADER}m")).layout, Some("stock"));
}

#[test]
fn ambiguous_patterns_do_not_take_quadratic_time() {
    let pattern = "%X{a} %X{b} %t %X %x %X{c}]%c]%p %m [%X{d}]!";
    for unit in [" ", "a ", "] ", "{=, "] {
        assert_eq!(parse_with(Some(pattern), &format!("x{}", unit.repeat(30_000))).layout, None);
    }
}
