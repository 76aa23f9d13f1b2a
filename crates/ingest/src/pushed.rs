//! Lines that are posted: numbered by their sender, as the jar does, so that a resend adds nothing,
//! or with no numbers, as curl, Fluent Bit and Vector send them.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use logvane_model::{Error, SourceId, Time, limits};
use logvane_parse::{Envelope, Event, Parser};
use logvane_store::{Fact, FactKey, Progress, Result, Source, SourceKind, Store, Writer};
use parking_lot::Mutex;
use serde_json::{Value, value::RawValue};

/// Past this many senders all are forgotten, and each goes on as a new source.
const REMEMBERED_SENDERS: usize = 10_000;

/// Stores each line of `text` as one record, the first at `position`, and returns how many there are.
/// The sender numbers its lines from 0 with no holes, and has one request in flight.
pub fn store_numbered(
    store: &Store,
    parser: &mut Parser,
    sender: &str,
    position: u64,
    text: &str,
) -> Result<u64> {
    let (catalog, id) = (store.catalog(), SourceKind::Pushed.id(&sender));
    let source = match catalog.get(&FactKey::ALL.number(id.0))? {
        Some(source) => source,
        None => {
            let source = Source { id, name: format!("http:{sender}"), first_seen: Time::now() };
            catalog.put(&source)?;
            source
        }
    };
    // One row covers all of the sender's requests, however many there are.
    let start = nothing_of(id);
    let mut progress = catalog.get(&start.key())?.unwrap_or(start);

    let (mut writer, mut records) = (Writer::new(store), 0);
    let process = &sender[..sender.floor_char_boundary(limits::NAME_BYTES)];
    for (position, line) in (position..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let event = parser.parse(line).in_process(process);
        let time = event.time.unwrap_or(source.first_seen);
        writer.append(id, position, time, &event)?;
        extend(&mut progress, position, time);
        records += 1;
    }
    writer.commit(None)?;
    catalog.put(&progress)?;
    Ok(records)
}

/// What a request says that its body is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Text that is not JSON is refused.
    Json,
    /// It is JSON if all of it can be read as JSON.
    Unstated,
}

/// Numbers the lines of senders that do not. Each server has sources of its own for them, so two
/// that share a store can never give out one position twice.
#[derive(Default)]
pub struct Senders(Mutex<HashMap<String, Arc<Mutex<Progress>>>>);

impl Senders {
    /// Stores text, JSON lines or a JSON array, and returns how many records that is.
    pub fn store(
        &self,
        store: &Store,
        parser: &mut Parser,
        sender: &str,
        form: Form,
        body: &str,
    ) -> Result<u64> {
        let body = body.trim_start_matches('\u{feff}');
        let values = match json_values(body) {
            Err(error) if form == Form::Json => {
                let advice = "send text with Content-Type: text/plain";
                return Err(Error::invalid(format!(
                    "the body is not JSON objects, as its header says: {error}; {advice}"
                ))
                .into());
            }
            values => values.ok(),
        };
        let progress = self.progress_of(sender);
        // One request of a sender at a time, so that all before the last position is durable.
        let mut progress = progress.lock();
        let (id, first, mut writer) = (progress.source, progress.next, Writer::new(store));
        let mut time = Time::now();
        writer.introduce(Source { id, name: format!("http:{sender}"), first_seen: time });
        let mut append = |event: Event<'_>| {
            time = event.time.unwrap_or(time);
            let position = progress.next;
            // Positions are not given out again after a failure, since a part may have been stored.
            extend(&mut progress, position, time);
            writer.append(id, position, time, &event.in_process(sender))
        };
        let mut outcome = Ok(());
        match values {
            Some(values) => {
                outcome = values.into_iter().try_for_each(|value| {
                    let value =
                        serde_json::from_str(value.get()).unwrap_or_else(|_| Value::from(value.get()));
                    append(Envelope::open(value, parser).event(parser))
                })
            }
            None => {
                parser.split(body, true, |_, event| {
                    if outcome.is_ok() {
                        outcome = append(event);
                    }
                });
            }
        }
        outcome?;
        if progress.next > first {
            writer.commit_with(vec![progress.clone()], Vec::new())?;
        }
        Ok(progress.next - first)
    }

    fn progress_of(&self, sender: &str) -> Arc<Mutex<Progress>> {
        let mut senders = self.0.lock();
        if senders.len() >= REMEMBERED_SENDERS {
            senders.clear();
        }
        let new_id = || SourceKind::Pushed.id(&(sender, RandomState::new().hash_one(Time::now())));
        senders.entry(sender.into()).or_insert_with(|| Arc::new(nothing_of(new_id()).into())).clone()
    }
}

/// The objects of an array, or those that follow each other.
fn json_values(body: &str) -> serde_json::Result<Vec<&RawValue>> {
    let values: Vec<&RawValue> = match body.trim_start().starts_with('[') {
        true => serde_json::from_str(body)?,
        false => serde_json::Deserializer::from_str(body).into_iter().collect::<serde_json::Result<_>>()?,
    };
    match values.iter().position(|value| !value.get().starts_with('{')) {
        Some(index) => Err(serde::de::Error::custom(format!("value {} is not an object", index + 1))),
        None => Ok(values),
    }
}

fn nothing_of(source: SourceId) -> Progress {
    Progress { source, from: 0, next: 0, days: BTreeMap::new(), revised: 0 }
}

fn extend(progress: &mut Progress, position: u64, time: Time) {
    progress.next = progress.next.max(position + 1);
    progress.days.entry(time.day()).and_modify(|last| *last = position.max(*last)).or_insert(position);
}
