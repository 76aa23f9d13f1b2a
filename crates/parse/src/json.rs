//! Log4j's JSON layouts: ECS, Logstash and JsonLayout.

use std::fmt::Write;

use logvane_model::{Level, limits::RECORD_BYTES};
use serde_json::{Map, Value};

use crate::{
    Event, Origin, Site, attribution, clean,
    time::{Moment, Zone},
};

pub(crate) type Object = Map<String, Value>;

/// Where one layout keeps each field, once nested keys are joined with dots.
struct Keys {
    layout: &'static str,
    level: &'static str,
    logger: &'static str,
    thread: &'static str,
    /// The exception's class, message and printed trace.
    exception: [&'static str; 3],
    /// What stands before each key of the MDC.
    mdc: &'static str,
    /// They say nothing about the event.
    unused: &'static [&'static str],
}

const ECS: Keys = Keys {
    layout: "ecs",
    level: "log.level",
    logger: "log.logger",
    thread: "process.thread.name",
    exception: ["error.type", "error.message", "error.stack_trace"],
    mdc: "labels.",
    unused: &["ecs.version"],
};

const LOGSTASH: Keys = Keys {
    layout: "logstash",
    level: "level",
    logger: "logger_name",
    thread: "thread_name",
    exception: ["exception.exception_class", "exception.exception_message", "exception.stacktrace"],
    mdc: "mdc.",
    unused: &["@version", "level_value"],
};

const JSON_LAYOUT: Keys = Keys {
    layout: "json-layout",
    level: "level",
    logger: "loggerName",
    thread: "thread",
    exception: ["", "", ""],
    mdc: "contextMap.",
    unused: &["endOfBatch", "loggerFqcn", "threadId", "threadPriority"],
};

#[derive(Default)]
pub(crate) struct JsonRecord {
    layout: &'static str,
    time: Option<Moment>,
    level: Option<Level>,
    logger: String,
    line: Option<u32>,
    thread: String,
    host: String,
    mdc: Vec<(String, String)>,
    message: String,
}

impl JsonRecord {
    pub fn fits(object: &Object) -> bool {
        keys_of(object).is_some()
    }

    /// `None` for anything but an object in one of the three layouts.
    pub fn read(mut object: Object, zone: &Zone) -> Option<Self> {
        let keys = keys_of(&object)?;
        let mut record = Self { layout: keys.layout, time: take_time(&mut object, zone), ..Self::default() };
        let mut trace = String::new();
        if let Some(thrown @ Value::Object(_)) = object.get("thrown") {
            print_thrown(thrown, "", "", &mut trace);
            object.remove("thrown");
        }
        // With `objectMessageAsJsonObject` the message is an object, and must not be taken apart.
        record.message = object.remove("message").map(text_of).unwrap_or_default();
        let mut entries = Vec::new();
        flatten("", object, &mut entries);
        let mut exception = <[String; 3]>::default();
        for (key, value) in entries {
            match keys.exception.iter().position(|name| !name.is_empty() && *name == key) {
                Some(index) => exception[index] = value,
                None if key == "stack_trace" => exception[2] = value,
                None => record.add(keys, key, value),
            }
        }
        trace += &printed_trace(exception);
        if !record.message.is_empty() && !trace.is_empty() {
            record.message.push('\n');
        }
        record.message = clean::record(&(record.message + &trace), &mut String::new()).into();
        (record.message.len() <= RECORD_BYTES).then_some(record)
    }

    fn add(&mut self, keys: &Keys, key: String, value: String) {
        match key.as_str() {
            name if name == keys.level && Level::from_name(value.trim()).is_some() => {
                self.level = Level::from_name(value.trim());
            }
            name if name == keys.logger => self.logger = value,
            name if name == keys.thread => self.thread = value,
            name if keys.unused.contains(&name) => {}
            "line_number" | "source.line" | "log.origin.file.line" => self.line = value.parse().ok(),
            "source_host" | "host.name" => self.host = value,
            name => self.mdc.push((name.strip_prefix(keys.mdc).unwrap_or(name).into(), value)),
        }
    }

    pub fn event(&self) -> Event<'_> {
        let mut event = Event {
            layout: Some(self.layout),
            site: Site { level: self.level, logger: &self.logger, line: self.line },
            origin: Origin { thread: &self.thread, host: &self.host, ..Origin::default() },
            message: &self.message,
            ..Event::default()
        }
        .at(self.time);
        for (key, value) in &self.mdc {
            attribution::add_mdc(&mut event, key, value);
        }
        attribution::complete(&mut event, &self.thread);
        event
    }
}

fn keys_of(object: &Object) -> Option<&'static Keys> {
    let has = |key| object.contains_key(key);
    let has_nested_level = || object.get("log").is_some_and(|log| log.get("level").is_some());
    if has("@timestamp") && (has(ECS.level) || has_nested_level()) {
        Some(&ECS)
    } else if has("@timestamp") && has("level") && has("message") {
        Some(&LOGSTASH)
    } else {
        (has("level") && has("loggerName") && (has("instant") || has("timeMillis"))).then_some(&JSON_LAYOUT)
    }
}

/// A time that cannot be read is left in the object, and so is kept in the MDC.
fn take_time(object: &mut Object, zone: &Zone) -> Option<Moment> {
    ["@timestamp", "instant", "timeMillis"].into_iter().find_map(|key| {
        let value = object.get(key)?;
        let time = match value.as_i64().filter(|_| key == "timeMillis") {
            Some(millis) => Moment::from_millis(millis),
            None => Moment::from_json(value, zone),
        }?;
        object.remove(key).and(Some(time))
    })
}

fn flatten(prefix: &str, object: Object, entries: &mut Vec<(String, String)>) {
    /// Each inner key repeats its prefix, so a long one could multiply the record's size.
    const PREFIX_BYTES: usize = 64;
    for (key, value) in object {
        let key = if prefix.is_empty() { key } else { format!("{prefix}.{key}") };
        match value {
            Value::Null => {}
            Value::Object(inner) if key.len() <= PREFIX_BYTES => flatten(&key, inner, entries),
            // JsonLayout with `propertiesAsList`.
            Value::Array(pairs) if key == "contextMap" => {
                let text = |pair: &Value, part| text_of(pair[part].clone());
                entries.extend(pairs.iter().map(|pair| (text(pair, "key"), text(pair, "value"))));
            }
            Value::Array(lines) if key == ECS.exception[2] => {
                entries.push((key, lines.into_iter().map(text_of).collect::<Vec<_>>().join("\n")));
            }
            value => entries.push((key, text_of(value))),
        }
    }
}

pub(crate) fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A printed trace usually starts with the class and message already.
fn printed_trace([class, message, trace]: [String; 3]) -> String {
    let has_head = !trace.is_empty() && !trace.starts_with(['\t', ' ']);
    if has_head {
        return trace;
    }
    let colon = if class.is_empty() || message.is_empty() { "" } else { ": " };
    format!("{class}{colon}{message}\n{trace}").trim_matches('\n').into()
}

/// Prints JsonLayout's `thrown` object as Java would have.
fn print_thrown(thrown: &Value, indent: &str, mark: &str, out: &mut String) {
    let text = |value: &Value, key: &str| value[key].as_str().unwrap_or_default().to_owned();
    let head = [text(thrown, "name"), text(thrown, "message"), text(thrown, "extendedStackTrace")];
    let _ = writeln!(out, "{indent}{mark}{}", printed_trace(head));
    for frame in thrown["extendedStackTrace"].as_array().into_iter().flatten() {
        let place = match (frame["file"].as_str(), frame["line"].as_i64()) {
            (_, Some(-2)) => "Native Method".into(),
            (Some(file), Some(line @ 0..)) => format!("{file}:{line}"),
            (file, _) => file.unwrap_or("Unknown Source").into(),
        };
        let _ = writeln!(out, "{indent}\tat {}.{}({place})", text(frame, "class"), text(frame, "method"));
    }
    if let Some(common @ 1..) = thrown["commonElementCount"].as_u64() {
        let _ = writeln!(out, "{indent}\t... {common} more");
    }
    for suppressed in thrown["suppressed"].as_array().into_iter().flatten() {
        print_thrown(suppressed, &format!("{indent}\t"), "Suppressed: ", out);
    }
    if thrown["cause"].is_object() {
        print_thrown(&thrown["cause"], indent, "Caused by: ", out);
    }
}
