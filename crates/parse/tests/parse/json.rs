use logvane_model::{Level, Owner, Place};
use serde_json::json;

use crate::{messages, parse, time_of};

const TRACE: &str = "java.io.IOException: disk\n\tat a.B.run(B.java:7)";

#[test]
fn the_json_layouts_give_the_same_event() {
    let (time, thread) = ("2026-03-01T10:00:00.123Z", "Map (2/2)#0");
    let mdc = json!({"where": "r.1", "collect_log": "true", "user": 7});
    let frames = json!([{"class": "a.B", "method": "run", "file": "B.java", "line": 7}]);
    let flat_ecs = json!({
        "@timestamp": time, "ecs.version": "1.2.0", "log.level": "WARN", "message": "\u{1b}[1mbad",
        "process.thread.name": thread, "log.logger": "a.B", "where": "r.1", "user": "7",
        "error.type": "java.io.IOException", "error.message": "disk", "error.stack_trace": format!("{TRACE}\r\n"),
    });
    let nested_ecs = json!({
        "@timestamp": time, "log": {"level": "warn", "logger": "a.B"}, "message": "bad", "labels": mdc,
        "process": {"thread": {"name": thread}}, "error": {"stack_trace": TRACE},
    });
    let logstash = json!({
        "@version": 1, "@timestamp": "2026-03-01T18:00:00.123+0800", "level": "WARN", "logger_name": "a.B",
        "thread_name": thread, "message": "bad", "mdc": mdc,
        "exception": {"exception_class": "java.io.IOException", "exception_message": "disk", "stacktrace": TRACE},
    });
    let json_layout = json!({
        "instant": {"epochSecond": 1_772_359_200, "nanoOfSecond": 123_456_789}, "thread": thread, "level": "WARN",
        "loggerName": "a.B", "message": "bad", "contextMap": mdc, "endOfBatch": false, "threadId": 1,
        "thrown": {"name": "java.io.IOException", "message": "disk", "extendedStackTrace": frames},
    });
    let records =
        [("ecs", flat_ecs), ("ecs", nested_ecs), ("logstash", logstash), ("json-layout", json_layout)];
    for (layout, record) in records {
        for event in [parse(&record.to_string()), parse(&format!("{record:#}"))] {
            assert_eq!((event.layout, time_of(&event).as_str()), (Some(layout), time));
            assert_eq!((event.site.level, event.site.logger), (Some(Level::Warn), "a.B"));
            assert_eq!(
                (event.owner, event.place, event.task),
                (Some(Owner::Run("r")), Place::Node("1"), "Map")
            );
            assert_eq!((event.message, event.origin.mdc), (&*format!("bad\n{TRACE}"), vec![("user", "7")]));
        }
    }
}

#[test]
fn causes_become_a_java_trace() {
    let cause = json!({"name": "a.Inner", "commonElementCount": 3});
    let thrown =
        json!({"name": "a.Outer", "message": "x", "suppressed": [{"name": "a.Side"}], "cause": cause});
    let record =
        json!({"timeMillis": 1, "level": "INFO", "loggerName": "a", "message": "m", "thrown": thrown});
    let expected = "m\na.Outer: x\n\tSuppressed: a.Side\nCaused by: a.Inner\n\t... 3 more";
    assert_eq!(parse(&record.to_string()).message, expected);
}

#[test]
fn other_json_is_kept_whole() {
    for text in [r#"{"level":"ERROR","order":7}"#, r#"{"@timestamp":"2026-03-01T10:00:00Z","log.level":"#] {
        let event = parse(text);
        assert_eq!((event.layout, event.site.level, event.message), (None, None, text));
    }
}

#[test]
fn no_line_continues_a_json_record() {
    let record = json!({"@timestamp": "2026-03-01T10:00:00Z", "log.level": "INFO", "message": "m"});
    assert_eq!(messages(&format!("{record}\n{TRACE}\n{record}")), ["m", TRACE, "m"]);
}
