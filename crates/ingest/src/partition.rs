//! Turns the messages of one Kafka partition into events, the same way every time.

use logvane_model::{SourceId, Time, limits};
use logvane_parse::{Event, Parser, Settings};
use logvane_store::{FactKey, Pin, Result, Source, Store, StoreError};

pub struct Message<'a> {
    pub offset: u64,
    pub key: Option<&'a [u8]>,
    pub value: &'a [u8],
    pub timestamp: Option<Time>,
}

pub struct Partition {
    source: Source,
    /// Stands in as the process of a message with no key.
    topic: String,
    /// By the first offset that each reads.
    readers: Vec<Reader>,
}

struct Reader {
    from: u64,
    parser: Parser,
    settings: Settings,
}

/// How the name of each of a topic's sources starts.
pub(crate) fn source_prefix(topic: &str) -> String {
    format!("kafka:{topic}/")
}

impl Partition {
    /// Loads what the store knows of a partition. Settings that are new apply from `end` on, its
    /// present end, since any earlier message may be stored already and a replay must match it.
    pub fn open(
        store: &Store,
        id: SourceId,
        (topic, number): (&str, i32),
        settings: &Settings,
        end: u64,
    ) -> Result<Self> {
        let (catalog, key) = (store.catalog(), FactKey::ALL.number(id.0));
        let source = match catalog.get(&key)? {
            Some(source) => source,
            None => {
                let name = format!("{}{number}", source_prefix(topic));
                let source = Source { id, name, first_seen: Time::now() };
                catalog.put(&source)?;
                source
            }
        };
        let mut pins: Vec<Pin> = catalog.list(&key)?;
        if pins.last().is_none_or(|pin| pin.settings != *settings) {
            let pin =
                Pin { source: id, from: if pins.is_empty() { 0 } else { end }, settings: settings.clone() };
            catalog.put(&pin)?;
            pins.push(pin);
        }
        let reader = |pin: &Pin| {
            let parser =
                Parser::new(&pin.settings).map_err(|error| StoreError::Misconfigured(error.to_string()))?;
            Ok(Reader { from: pin.from, parser, settings: pin.settings.clone() })
        };
        Ok(Self { source, topic: topic.into(), readers: pins.iter().map(reader).collect::<Result<_>>()? })
    }

    pub fn source(&self) -> SourceId {
        self.source.id
    }

    pub fn read<T>(&mut self, message: &Message<'_>, take: impl FnOnce(Time, &Event<'_>) -> T) -> T {
        let pinned = self.readers.iter().rposition(|reader| reader.from <= message.offset).unwrap_or(0);
        let reader = &mut self.readers[pinned];
        let (text, ..) = reader.settings.encoding_of(message.value).decode(message.value);
        let key = message.key.filter(|key| !key.is_empty()).map(String::from_utf8_lossy);
        let process = key.as_deref().unwrap_or(&self.topic);
        let event = reader
            .parser
            .parse(&text)
            .in_process(&process[..process.floor_char_boundary(limits::NAME_BYTES)]);
        take(event.time_near(message.timestamp.unwrap_or(self.source.first_seen)), &event)
    }
}
