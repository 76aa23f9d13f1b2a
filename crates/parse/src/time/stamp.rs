//! The parts of a time that one line gives.

use jiff::tz::TimeZone;

use super::{Moment, Zone, digits, leading_digits, zone::read_offset};

#[derive(Default)]
pub(crate) struct Stamp {
    pub(super) year: Option<i16>,
    /// 0 where the line has none; so is `day`.
    pub(super) month: i8,
    pub(super) day: i8,
    pub(super) hour: i8,
    pub(super) minute: i8,
    pub(super) second: i8,
    pub(super) milli: i64,
    pub(super) afternoon: Option<bool>,
    pub(super) zone: Option<TimeZone>,
    /// It needs no zone, so it wins over the other parts.
    pub(super) epoch_millis: Option<i64>,
}

impl Stamp {
    /// Reads `2027-01-02 10:00:00,123` in any of its spellings, and gives its length.
    #[inline]
    pub fn read_iso(&mut self, text: &[u8]) -> Option<usize> {
        let head: &[u8; 19] = text.first_chunk()?;
        let separated = matches!((head[4], head[7]), (b'-', b'-') | (b'/', b'/'))
            && matches!((head[10], head[13], head[16]), (b' ' | b'T', b':', b':'));
        if !separated {
            return None;
        }
        let pair = |at: usize, most| digits(&head[at..], 2).filter(|value| *value <= most).map(|v| v as i8);
        self.year = Some(digits(head, 4)? as i16);
        (self.month, self.day) = (pair(5, 12)?, pair(8, 31)?);
        (self.hour, self.minute, self.second) = (pair(11, 23)?, pair(14, 59)?, pair(17, 60)?);
        let end = head.len() + self.read_marked_fraction(&text[head.len()..]);
        Some(end + self.read_offset(&text[end..]))
    }

    /// Reads a comma or a dot and the digits after it, if they are there.
    #[inline]
    pub(super) fn read_marked_fraction(&mut self, text: &[u8]) -> usize {
        match text {
            [b',' | b'.', b'0'..=b'9', ..] => 1 + self.read_fraction(&text[1..]),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn read_fraction(&mut self, text: &[u8]) -> usize {
        let length = leading_digits(text).min(9);
        let kept = length.min(3);
        self.milli = digits(text, kept).unwrap_or(0) * [0, 100, 10, 1][kept];
        length
    }

    #[inline]
    pub(super) fn read_offset(&mut self, text: &[u8]) -> usize {
        read_offset(text).map_or(0, |(zone, length)| {
            self.zone = Some(zone);
            length
        })
    }

    /// `None` without a whole date: filling it in from the clock would change with each reading.
    pub fn time(&self, default_zone: &Zone) -> Option<Moment> {
        if let Some(millis) = self.epoch_millis {
            return Moment::from_millis(millis);
        }
        let hour = self.afternoon.map_or(self.hour, |afternoon| self.hour % 12 + 12 * i8::from(afternoon));
        let minute = (self.year?, self.month, self.day, hour, self.minute);
        let start = match &self.zone {
            Some(zone) => default_zone.start_in(zone, minute),
            None => default_zone.start_of(minute),
        };
        Moment::either(start?.map(|start| start + i64::from(self.second) * 1000 + self.milli))
    }
}
