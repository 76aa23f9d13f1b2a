//! The JSON objects in which shippers such as Fluent Bit and Vector wrap one event.

use logvane_model::{Level, Stdio, limits::NAME_BYTES};
use serde_json::Value;

use crate::{
    Event, attribution, clean,
    json::{Object, text_of},
    layouts::{Header, Layouts},
    time::Moment,
    typeset,
};

// For each fact, the keys that shippers put it under, the most exact first.
const TEXT: &[&str] = &["log", "message", "msg"];
const TIME: &[&str] = &["time", "timestamp", "@timestamp", "date"];
const HOST: &[&str] = &["host", "hostname", "kubernetes.host", "kubernetes.pod_node_name"];
const CONTAINER: &[&str] = &["container_name", "container", "kubernetes.container_name"];
const NAMESPACE: &[&str] = &["kubernetes.namespace_name", "kubernetes.pod_namespace"];
const POD: &[&str] = &["kubernetes.pod_name"];
const IMAGE: &[&str] = &["image", "kubernetes.container_image"];

/// The layout's name, where the text inside has none of its own.
const LAYOUT: &str = "json";

/// Which objects with a text are opened. The others are kept whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Envelopes {
    /// Inside another wrapping, an object is what the program printed.
    None,
    /// A file or a topic can also have printed rows with a field called `message`.
    Dated,
    /// What is posted comes from a shipper.
    All,
}

pub(crate) struct Envelope {
    text: String,
    header: Header,
    time: Option<Moment>,
    level: Option<Level>,
    host: String,
    container: String,
    stdio: Option<Stdio>,
    process: String,
    mdc: Vec<(String, String)>,
}

impl Envelope {
    /// `None` for an object that wraps nothing.
    pub fn open(mut object: Object, layouts: &Layouts, opened: Envelopes) -> Option<Self> {
        let time = take(&mut object, TIME, |value| Moment::from_json(value, &layouts.zone));
        if opened == Envelopes::None || (opened == Envelopes::Dated && time.is_none()) {
            return None;
        }
        if let Some(Value::Object(kubernetes)) = object.remove("kubernetes") {
            let wanted = [HOST, CONTAINER, NAMESPACE, POD, IMAGE].concat();
            let entries = kubernetes.into_iter().map(|(key, value)| (format!("kubernetes.{key}"), value));
            object.extend(entries.filter(|(key, _)| wanted.contains(&key.as_str())));
        }
        let as_text = |value: &Value| value.as_str().map(String::from);
        let text = TEXT.iter().find_map(|key| take(&mut object, &[key], as_text))?;
        let (text, header) = read_inside(&text, layouts);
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
        Some(Self { text, header, time, level, host, container, stdio, process, mdc })
    }

    pub fn event<'a>(&'a self, layouts: &'a Layouts, scratch: &'a mut String) -> Event<'a> {
        let mut event = self.header.event(layouts, &self.text, scratch).in_process(&self.process);
        // A container's wrapper knows the zone. Any other time may only say when the line was read.
        match self.time {
            Some(own) if self.stdio.is_none() && event.time.is_some() => {
                (event.time, event.later_time) = (Some(event.time_near(own.time)), None);
            }
            Some(own) => event = event.at(Some(own)),
            None => {}
        }
        event.layout = event.layout.or(Some(LAYOUT));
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
fn take<T>(object: &mut Object, keys: &[&str], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let found = keys.iter().filter_map(|key| {
        let value = read(object.get(*key)?)?;
        object.remove(*key).and(Some(value))
    });
    found.reduce(|first, _| first)
}

fn read_inside(text: &str, layouts: &Layouts) -> (String, Header) {
    let (text, mut header) = (clean::record(text, &mut String::new()).to_owned(), Header::default());
    let line_length = text.find('\n').unwrap_or(text.len());
    layouts.read(&text, line_length, Envelopes::None, &mut header);
    match layouts.read_typeset(&text[..line_length], &mut header) {
        Some(header_length) => (typeset::undo(&text, header_length), header),
        None => (text, header),
    }
}
