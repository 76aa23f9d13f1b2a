//! One log event as users see it, and its identity.

use std::{collections::BTreeMap, fmt, ops::AddAssign, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Time, text_form::serde_as_text};

/// One log event, its stack trace included. Fields that are not known are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Record {
    pub id: RecordId,
    pub time: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The chain's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain: Option<String>,
    /// The node's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The node's name, where that is known and differs from its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_name: Option<String>,
    /// Counted from 0, as in Flink's own UI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtask: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<Stdio>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logger: Option<String>,
    /// The line of source code that logged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mdc: BTreeMap<String, String>,
    /// The whole text, stack trace included, without the last newline.
    pub message: String,
    /// On request, what the search found in the message: the start and end of each hit, in UTF-8 bytes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<[usize; 2]>,
}

/// A record's identity, and its place in the one order: time, then source, then position.
/// It is also the page cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId {
    pub time: Time,
    pub source: SourceId,
    pub position: u64,
}

impl RecordId {
    /// No record of this time comes before it.
    pub fn first_at(time: Time) -> Self {
        Self { time, source: SourceId(0), position: 0 }
    }

    /// No record of this time comes after it.
    pub fn last_at(time: Time) -> Self {
        Self { time, source: SourceId(u64::MAX), position: u64::MAX }
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.time.millis(), self.source, self.position)
    }
}

impl FromStr for RecordId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = || {
            let mut parts = text.splitn(3, '-');
            Some(Self {
                time: Time::from_millis(parts.next()?.parse().ok()?),
                source: parts.next()?.parse().ok()?,
                position: parts.next()?.parse().ok()?,
            })
        };
        read().ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a cursor; pass a page's `next` or a record's `id`"))
        })
    }
}

serde_as_text!(RecordId, "A record's id, which is also a page cursor");

/// Where records come from and are numbered: a Kafka partition, a file, a container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u64);

impl fmt::Display for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for SourceId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        u64::from_str_radix(text, 16)
            .map(Self)
            .map_err(|_| Error::invalid(format!("`{text}` is not a source id, which has 16 hex digits")))
    }
}

serde_as_text!(SourceId, "A source's id: 16 hex digits");

/// The order of the variants is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

impl Level {
    pub const ALL: [Self; 6] = [Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Trace => "TRACE",
            Self::Debug => "DEBUG",
            Self::Info => "INFO",
            Self::Warn => "WARN",
            Self::Error => "ERROR",
            Self::Fatal => "FATAL",
        }
    }

    /// Reads a level's name in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let warning = name.eq_ignore_ascii_case("warning").then_some(Self::Warn);
        Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name)).or(warning)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Stdio {
    Stdout,
    Stderr,
}

impl Stdio {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
        }
    }
}

/// How many records there are of each level. The order of the fields is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LevelCounts {
    pub trace: u64,
    pub debug: u64,
    pub info: u64,
    pub warn: u64,
    pub error: u64,
    pub fatal: u64,
    /// Lines that name no level.
    pub none: u64,
}

impl LevelCounts {
    /// Every level that a record can have, the missing one included.
    pub fn levels() -> impl Iterator<Item = Option<Level>> {
        Level::ALL.into_iter().map(Some).chain([None])
    }

    pub fn of(mut self, level: Option<Level>) -> u64 {
        *self.of_mut(level)
    }

    pub fn of_mut(&mut self, level: Option<Level>) -> &mut u64 {
        match level {
            Some(Level::Trace) => &mut self.trace,
            Some(Level::Debug) => &mut self.debug,
            Some(Level::Info) => &mut self.info,
            Some(Level::Warn) => &mut self.warn,
            Some(Level::Error) => &mut self.error,
            Some(Level::Fatal) => &mut self.fatal,
            None => &mut self.none,
        }
    }

    pub fn total(self) -> u64 {
        Self::levels().map(|level| self.of(level)).sum()
    }

    pub fn gravest(self) -> Option<Level> {
        Level::ALL.into_iter().rfind(|level| self.of(Some(*level)) > 0)
    }

    /// ERROR and FATAL together.
    pub fn errors(self) -> u64 {
        self.error + self.fatal
    }
}

impl AddAssign for LevelCounts {
    fn add_assign(&mut self, other: Self) {
        for level in Self::levels() {
            *self.of_mut(level) += other.of(level);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_leaves_out_what_is_not_known() {
        let time = Time::from_millis(1_798_884_000_123);
        let id = RecordId { time, source: SourceId(0xab), position: 7 };
        let record =
            Record { id, time, level: Some(Level::Warn), message: "迟到".into(), ..Record::default() };
        let json = serde_json::to_string(&record).unwrap();
        assert_eq!(
            json,
            r#"{"id":"1798884000123-00000000000000ab-7","time":"2027-01-02T10:00:00.123Z","level":"WARN","message":"迟到"}"#
        );
        assert_eq!(serde_json::from_str::<Record>(&json).unwrap(), record);
    }
}
