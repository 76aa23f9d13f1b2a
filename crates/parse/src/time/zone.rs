//! Time zones and offsets.

use std::cell::{Cell, RefCell};

use jiff::{
    Timestamp,
    civil::DateTime,
    tz::{Offset, TimeZone},
};

use super::digits;

/// Year, month, day, hour and minute.
pub(super) type Minute = (i16, i8, i8, i8, i8);

/// A zone that remembers its last answer, since neighbouring records share their minute.
pub(crate) struct Zone {
    zone: TimeZone,
    last: Cell<Option<(Minute, [i64; 2])>>,
    /// The zone that the last line to name one named.
    named: RefCell<Option<Box<Zone>>>,
}

impl Zone {
    pub fn new(zone: TimeZone) -> Self {
        Self { zone, last: Cell::new(None), named: RefCell::new(None) }
    }

    /// Like `start_of`, for a line that names its own zone.
    pub(super) fn start_in(&self, zone: &TimeZone, minute: Minute) -> Option<[i64; 2]> {
        let mut named = self.named.borrow_mut();
        named.take_if(|named| named.zone != *zone);
        named.get_or_insert_with(|| Box::new(Self::new(zone.clone()))).start_of(minute)
    }

    /// Milliseconds since 1970. The two differ in an hour that a clock change repeats.
    pub(super) fn start_of(&self, minute: Minute) -> Option<[i64; 2]> {
        if let Some((_, millis)) = self.last.get().filter(|(last, _)| *last == minute) {
            return Some(millis);
        }
        let local = DateTime::new(minute.0, minute.1, minute.2, minute.3, minute.4, 0, 0).ok()?;
        let readings = self.zone.to_ambiguous_timestamp(local);
        let millis = [readings.compatible().ok()?, readings.later().ok()?].map(Timestamp::as_millisecond);
        self.last.set(Some((minute, millis)));
        Some(millis)
    }
}

/// Reads an IANA name, `UTC`, `+08:00` or Java's `GMT+8`.
pub(crate) fn zone_named(name: &str) -> Option<TimeZone> {
    let offset = name.strip_prefix("GMT").or_else(|| name.strip_prefix("UTC")).unwrap_or(name);
    let padded = match offset.as_bytes() {
        [] if !name.is_empty() => return Some(TimeZone::UTC),
        [sign, hour, rest @ ..] if matches!(rest, [] | [b':', ..]) => [&[*sign, b'0', *hour], rest].concat(),
        offset => offset.to_vec(),
    };
    match read_offset(&padded) {
        Some((zone, length)) if length == padded.len() => Some(zone),
        _ => TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()),
    }
}

pub(crate) fn local_zone_name() -> String {
    let zone = TimeZone::system();
    let name = zone.iana_name().filter(|name| zone_named(name).is_some());
    name.map_or_else(
        || {
            let minutes = zone.to_offset(Timestamp::now()).seconds() / 60;
            let sign = if minutes < 0 { '-' } else { '+' };
            format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
        },
        Into::into,
    )
}

/// Reads `Z`, `+08`, `+0800` or `+08:00`, and gives its length.
pub(super) fn read_offset(text: &[u8]) -> Option<(TimeZone, usize)> {
    let sign = match text.first()? {
        b'Z' => return Some((TimeZone::UTC, 1)),
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let hours = digits(&text[1..], 2).filter(|hours| *hours <= 18)?;
    let minutes_at = if text.get(3) == Some(&b':') { 4 } else { 3 };
    let minutes = digits(&text[minutes_at..], 2).filter(|minutes| *minutes < 60);
    let seconds = sign * (hours * 3600 + minutes.unwrap_or(0) * 60);
    let offset = Offset::from_seconds(seconds as i32).ok()?;
    Some((TimeZone::fixed(offset), minutes.map_or(3, |_| minutes_at + 2)))
}

/// Reads an offset or a zone's name. A name with several meanings, such as `CST`, gives no zone.
pub(super) fn read_zone(text: &[u8]) -> Option<(Option<TimeZone>, usize)> {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let hours = match &text[..letters] {
        b"" | b"Z" => return read_offset(text).map(|(zone, length)| (Some(zone), length)),
        b"UTC" | b"GMT" => {
            let (zone, length) = read_offset(&text[letters..]).unwrap_or((TimeZone::UTC, 0));
            return Some((Some(zone), letters + length));
        }
        _ if text.get(letters) == Some(&b'/') => {
            let in_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"/_".contains(byte);
            let name = &text[..text.iter().take_while(in_name).count()];
            return Some((zone_named(str::from_utf8(name).ok()?), name.len()));
        }
        b"PST" => -8,
        b"PDT" | b"MST" => -7,
        b"MDT" => -6,
        b"EST" => -5,
        b"EDT" => -4,
        b"CET" => 1,
        b"CEST" | b"EET" => 2,
        b"EEST" | b"MSK" => 3,
        b"HKT" | b"SGT" => 8,
        b"JST" | b"KST" => 9,
        _ => return Some((None, letters)),
    };
    Some((Offset::from_hours(hours).ok().map(TimeZone::fixed), letters))
}
