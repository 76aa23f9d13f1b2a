//! The JSON objects in which shippers such as Fluent Bit and Vector wrap one event.

use logvane_model::{Level, Stdio, Time, limits::NAME_BYTES};
use serde_json::{Map, Value};

use crate::{
    Event, Parser, attribution,
    jar::JarRecord,
    json::{JsonRecord, text_of},
    time::{Stamp, Zone},
};

// For each fact, the keys that shippers put it under, the most exact first.
const TEXT: &[&str] = &["log", "message", "msg"];
const TIME: &[&str] = &["time", "timestamp", "@timestamp", "date"];
const HOST: &[&str] = &["host", "hostname", "kubernetes.host", "kubernetes.pod_node_name"];
const CONTAINER: &[&str] = &["container_name", "container", "kubernetes.container_name"];
const NAMESPACE: &[&str] = &["kubernetes.namespace_name", "kubernetes.pod_namespace"];
const POD: &[&str] = &["kubernetes.pod_name"];
const IMAGE: &[&str] = &["image", "kubernetes.container_image"];

/// A number up to this counts seconds since 1970, and a larger one milliseconds.
const LAST_SECOND: f64 = 1e11;

#[derive(Default)]
pub struct Envelope {
    text: String,
    time: Option<Time>,
    level: Option<Level>,
    host: String,
    container: String,
    stdio: Option<Stdio>,
    process: String,
    mdc: Vec<(String, String)>,
}

impl Envelope {
    /// An object that wraps nothing, or that one of log4j's JSON layouts wrote, is its own text.
    pub fn open(value: Value, parser: &Parser) -> Self {
        let (whole, zone) = (text_of(value.clone()), &parser.layouts.zone);
        match value {
            Value::Object(object)
                if JarRecord::read(&whole).is_none() && JsonRecord::read(&whole, zone).is_none() =>
            {
                Self::unwrap(object, zone)
            }
            _ => None,
        }
        .unwrap_or(Self { text: whole, ..Self::default() })
    }

    fn unwrap(mut object: Map<String, Value>, zone: &Zone) -> Option<Self> {
        if let Some(Value::Object(kubernetes)) = object.remove("kubernetes") {
            let wanted = [HOST, CONTAINER, NAMESPACE, POD, IMAGE].concat();
            let entries = kubernetes.into_iter().map(|(key, value)| (format!("kubernetes.{key}"), value));
            object.extend(entries.filter(|(key, _)| wanted.contains(&key.as_str())));
        }
        let as_text = |value: &Value| value.as_str().map(String::from);
        let text = TEXT.iter().find_map(|key| take(&mut object, &[key], as_text))?;
        let time = take(&mut object, TIME, |value| read_time(value, zone));
        let level = take(&mut object, &["level"], |value| Level::from_name(value.as_str()?));
        let stdio =
            take(&mut object, &["stream", "source"], |value| serde_json::from_value(value.clone()).ok());
        let [host, container, namespace, pod, image] = [HOST, CONTAINER, NAMESPACE, POD, IMAGE]
            .map(|keys| {
                take(&mut object, keys, |value| as_text(value).filter(|name| name.len() <= NAME_BYTES / 3))
            })
            .map(Option::unwrap_or_default);
        let container = container.trim_start_matches('/').to_owned();
        let process =
            if pod.is_empty() { container.clone() } else { format!("{namespace}/{pod}/{container}") };
        let named = [("image", image), ("namespace", namespace), ("pod", pod)]
            .map(|(key, value)| (key.into(), value));
        let others = object.into_iter().map(|(key, value)| (key, text_of(value)));
        let mdc = named.into_iter().chain(others).filter(|(_, value)| !value.is_empty()).collect();
        Some(Self { text, time, level, host, container, stdio, process, mdc })
    }

    pub fn event<'a>(&'a self, parser: &'a mut Parser) -> Event<'a> {
        let mut event = parser.parse(&self.text).in_process(&self.process);
        // A container's wrapper knows the zone. Any other time may only say when the line was read.
        event.time = if self.stdio.is_some() { self.time.or(event.time) } else { event.time.or(self.time) };
        event.site.level = event.site.level.or(self.level);
        (event.origin.container, event.origin.stdio) = (&self.container, self.stdio);
        if event.origin.host.is_empty() {
            event.origin.host = &self.host;
        }
        for (key, value) in &self.mdc {
            attribution::add_mdc(&mut event, key, value);
        }
        event
    }
}

/// The first of these keys that can be read. All that can be read are removed, as they say the same.
fn take<T>(object: &mut Map<String, Value>, keys: &[&str], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let found = keys.iter().filter_map(|key| {
        let value = read(object.get(*key)?)?;
        object.remove(*key).and(Some(value))
    });
    found.reduce(|first, _| first)
}

fn read_time(value: &Value, zone: &Zone) -> Option<Time> {
    if let Some(number) = value.as_f64() {
        return Some(Time::from_millis(
            (if number > LAST_SECOND { number } else { number * 1000.0 }).round() as i64,
        ));
    }
    let mut stamp = Stamp::default();
    stamp.read_iso(value.as_str()?.as_bytes())?;
    stamp.time(zone)
}
