//! The Flume table's row key: `<run>.<node>.<millis>[.<subtask>].<offset>`, all unpadded text.

use logvane_model::{Owner, Place, Stream, Time};
use xxhash_rust::xxh3::xxh3_64;

/// Every time from 2001 to 2286 has this many digits, which is what anchors the key.
const TIME_DIGITS: usize = 13;

/// The process that stands in as the owner of rows whose `where` was empty.
const NO_RUN: &str = "flume";

#[derive(Debug, PartialEq, Eq)]
pub(super) struct RowKey<'a> {
    /// The `where` key, which can be empty.
    pub whereabouts: &'a str,
    pub time: Time,
    /// The key without its offset: what the log line started with.
    pub line_start: &'a str,
    offset: u64,
}

impl<'a> RowKey<'a> {
    /// Reads from the right, since ids can hold dots.
    pub fn parse(key: &'a [u8]) -> Option<Self> {
        let (line_start, offset) = str::from_utf8(key).ok()?.rsplit_once('.')?;
        let (mut whereabouts, mut time) = line_start.rsplit_once('.')?;
        if time.len() != TIME_DIGITS {
            (whereabouts, time) = whereabouts.rsplit_once('.')?;
        }
        let time = time.parse().ok().filter(|_| time.len() == TIME_DIGITS).map(Time::from_millis)?;
        Some(Self { whereabouts, time, line_start, offset: offset.parse().ok()? })
    }

    /// Sorts by offset as a number, which is the true order within a millisecond. The low bits
    /// keep apart rows from different partitions that share an offset.
    pub fn position(&self) -> u64 {
        self.offset << 20 | xxh3_64(self.line_start.as_bytes()) >> 44
    }

    /// A key past most of this `where`'s rows, but not past another whose id continues it, as
    /// `run.1.5` continues `run.1`.
    pub fn skip_ahead(&self) -> Vec<u8> {
        format!("{}.{}:", self.whereabouts, self.time.millis() / 10_i64.pow(10)).into()
    }
}

/// Sorts after the rows of `whereabouts` that are older than `time`, and before the others.
pub(super) fn boundary(whereabouts: &str, time: Time) -> Vec<u8> {
    let millis = time.millis().min(10_i64.pow(TIME_DIGITS as u32) - 1);
    format!("{whereabouts}.{millis:0TIME_DIGITS$}").into()
}

pub(super) fn stream_of(whereabouts: &str) -> Stream {
    Stream::from_where(whereabouts).map_or_else(
        || Stream { owner: Owner::Process(NO_RUN.into()), place: Place::Node(whereabouts.into()) },
        Stream::into_owned,
    )
}

pub(super) fn whereabouts_of(stream: &Stream) -> String {
    match (&stream.owner, &stream.place) {
        (Owner::Run(run), Place::Node(node)) => format!("{run}.{node}"),
        (_, Place::Node(whereabouts)) => whereabouts.clone(),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(key: &str) -> Option<(&str, i64, u64)> {
        RowKey::parse(key.as_bytes()).map(|key| (key.whereabouts, key.time.millis(), key.offset))
    }

    #[test]
    fn reads_every_form_of_key() {
        assert_eq!(parse("r1.3.1772359200123.1.99"), Some(("r1.3", 1_772_359_200_123, 99)));
        assert_eq!(parse("r1.3.1772359200123.99"), Some(("r1.3", 1_772_359_200_123, 99)));
        assert_eq!(parse("v1.2.10.1772359200123.12.0"), Some(("v1.2.10", 1_772_359_200_123, 0)));
        assert_eq!(parse(".1772359200123..7"), Some(("", 1_772_359_200_123, 7)));
        assert_eq!(parse("2027-01-02.55"), None);
        assert_eq!(parse("r1.3.177235920.1.99"), None);
    }
}
