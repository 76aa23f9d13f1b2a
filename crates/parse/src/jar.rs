//! The JSON that Logvane's own jar writes. `docs/jar.md` describes it.

use std::collections::BTreeMap;

use logvane_model::{Level, Owner, Place, Time, limits::NAME_BYTES};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Event, Origin, Site, attribution, clean,
    json::Object,
    time::{Moment, Zone},
};

/// The name of its layout.
pub const JAR_LAYOUT: &str = "jar";

const START: &str = r#"{"logvane":1,"#;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct JarRecord {
    time: Option<i64>,
    level: String,
    cluster: String,
    process: String,
    host: String,
    job: String,
    vertex: String,
    operator: Option<u32>,
    task: String,
    subtask: Option<u32>,
    attempt: Option<u32>,
    #[serde(rename = "where")]
    whereabouts: String,
    run: String,
    thread: String,
    logger: String,
    line: Option<u32>,
    mdc: BTreeMap<String, String>,
    message: String,
}

impl JarRecord {
    /// Writes an event as the jar would have, had it been logged under this `where`.
    pub fn line_of(event: &Event<'_>, whereabouts: &str) -> String {
        let fields = serde_json::json!({
            "time": event.time.map(Time::millis),
            "level": event.site.level.map_or("", Level::name),
            "process": event.origin.process,
            "where": whereabouts,
            "thread": event.origin.thread,
            "logger": event.site.logger,
            "message": event.message,
        });
        fields.to_string().replacen('{', START, 1)
    }

    pub(crate) fn read(text: &str) -> Option<Self> {
        text.strip_prefix(START)?;
        serde_json::from_str::<Self>(text).ok()?.checked()
    }

    /// Whether these bytes start as the jar's do, which are always UTF-8.
    pub(crate) fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(START.as_bytes())
    }

    pub(crate) fn fits(object: &Object) -> bool {
        object.get("logvane").and_then(Value::as_u64) == Some(1)
    }

    /// Reads one that a shipper has written anew, with its keys in any order and its time in any form.
    pub(crate) fn from_object(mut object: Object, zone: &Zone) -> Option<Self> {
        if let Some(time) = object.get_mut("time").filter(|time| !time.is_i64()) {
            *time = Moment::from_json(time, zone).map(|moment| moment.time.millis()).into();
        }
        serde_json::from_value::<Self>(object.into()).ok()?.checked()
    }

    fn checked(mut self) -> Option<Self> {
        self.message = clean::record(&self.message, &mut String::new()).into();
        let ids = [&self.cluster, &self.process, &self.job, &self.vertex, &self.run];
        ids.iter().all(|id| id.len() <= NAME_BYTES).then_some(self)
    }

    pub(crate) fn event(&self) -> Event<'_> {
        let Self { process, host, job, thread, subtask, attempt, .. } = self;
        let mut event = Event {
            layout: Some(JAR_LAYOUT),
            time: self.time.and_then(Moment::from_millis).map(|moment| moment.time),
            run: &self.run,
            cluster: &self.cluster,
            site: Site { level: Level::from_name(&self.level), logger: &self.logger, line: self.line },
            origin: Origin { process, host, job, thread, ..Origin::default() },
            message: &self.message,
            ..Event::default()
        };
        if !job.is_empty() {
            event.owner = Some(Owner::Job { id: job, cluster: None });
            if !self.vertex.is_empty() {
                event.place = Place::Vertex { id: &self.vertex, operator: self.operator };
            }
        }
        for (key, value) in &self.mdc {
            attribution::add_mdc(&mut event, key, value);
        }
        attribution::add_mdc(&mut event, attribution::WHERE_KEY, &self.whereabouts);
        let tagged_place = event.place;
        attribution::complete(&mut event, thread);

        // The jar knows better than a thread's name or a phrase in the message.
        if tagged_place != Place::Nowhere {
            event.place = tagged_place;
            event.origin.subtask = subtask.or(event.origin.subtask);
            event.origin.attempt = attempt.or(event.origin.attempt);
        }
        if !self.task.is_empty() {
            event.task = &self.task;
        }
        if let Some(Owner::Job { cluster, .. }) = &mut event.owner {
            *cluster = Some(event.cluster).filter(|name| !name.is_empty());
        }
        event
    }
}
