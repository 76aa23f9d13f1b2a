//! The date formats of `%d{...}`: log4j's names and Java's letters.

use super::{Stamp, digits, leading_digits, zone::read_zone};

const MONTHS: [&[u8; 3]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];

pub(crate) struct DateFormat {
    parts: Vec<Part>,
    /// Year first with the usual separators, which [`Stamp::read_iso`] reads faster.
    is_iso: bool,
    /// Whether a fraction or an offset that the format does not ask for is taken too.
    takes_extras: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Byte(u8),
    /// A unit and the number of its letters.
    Number(Unit, usize),
    MonthName,
    Weekday,
    HalfOfDay,
    /// With its comma or dot.
    MarkedFraction,
    Fraction,
    Zone,
    EpochSeconds,
    EpochMillis,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

impl DateFormat {
    /// The error says what is wrong with the format.
    pub fn compile(format: &str) -> Result<Self, String> {
        let parts = match format {
            "UNIX" => vec![Part::EpochSeconds],
            "UNIX_MILLIS" => vec![Part::EpochMillis],
            _ => parts_of(named_format(format).unwrap_or(format))?,
        };
        Ok(Self { is_iso: is_iso(&parts), parts, takes_extras: true })
    }

    /// For a date that is followed by text which looks like a fraction or an offset.
    pub fn refuse_extras(&mut self) {
        self.takes_extras = false;
    }

    /// Reads a time at the start of `text`, and gives its length.
    #[inline]
    pub fn read(&self, text: &[u8], stamp: &mut Stamp) -> Option<usize> {
        if self.is_iso && self.takes_extras { stamp.read_iso(text) } else { self.read_parts(text, stamp) }
    }

    fn read_parts(&self, text: &[u8], stamp: &mut Stamp) -> Option<usize> {
        let mut at = 0;
        for part in &self.parts {
            at += part.read(&text[at..], stamp)?;
        }
        let ends_in_seconds =
            matches!(self.parts.last(), Some(Part::Number(Unit::Second, _) | Part::MarkedFraction));
        if self.takes_extras && ends_in_seconds {
            at += stamp.read_marked_fraction(&text[at..]);
            at += stamp.read_offset(&text[at..]);
        }
        Some(at)
    }
}

impl Part {
    fn read(self, text: &[u8], stamp: &mut Stamp) -> Option<usize> {
        let letters = || text.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte > 127).count();
        match self {
            Self::Byte(byte) => match (byte, *text.first()?) {
                (b' ' | b'T', b' ' | b'T') | (b'-' | b'/', b'-' | b'/') => Some(1),
                (expected, found) => (expected == found).then_some(1),
            },
            Self::Number(unit, letters) => unit.read(letters, text, stamp),
            Self::MonthName => {
                if let Some(month) = MONTHS.iter().position(|name| starts_like(text, *name)) {
                    stamp.month = month as i8 + 1;
                    return Some(letters());
                }
                let length = Unit::Month.read(1, text, stamp)?;
                text[length..].starts_with("月".as_bytes()).then_some(length + "月".len())
            }
            Self::Weekday => Some(letters()).filter(|length| *length > 0),
            Self::HalfOfDay => {
                let names = [("am", false), ("pm", true), ("上午", false), ("下午", true)];
                let (name, afternoon) = names.iter().find(|(name, _)| starts_like(text, name.as_bytes()))?;
                stamp.afternoon = Some(*afternoon);
                Some(name.len())
            }
            Self::MarkedFraction => Some(stamp.read_marked_fraction(text)),
            Self::Fraction => Some(stamp.read_fraction(text)),
            Self::Zone => {
                let (zone, length) = read_zone(text)?;
                stamp.zone = zone;
                Some(length)
            }
            Self::EpochSeconds | Self::EpochMillis => {
                let (length, scale) = if self == Self::EpochMillis { (13, 1) } else { (10, 1000) };
                stamp.epoch_millis = Some(digits(text, length)? * scale);
                Some(length)
            }
        }
    }
}

impl Unit {
    fn read(self, letters: usize, text: &[u8], stamp: &mut Stamp) -> Option<usize> {
        let length = match (self, letters) {
            (Self::Year, 2) => 2,
            (Self::Year, _) => 4,
            (_, 1) => leading_digits(text).clamp(1, 2),
            _ => 2,
        };
        let value = digits(text, length)?;
        let up_to = |most| (value <= most).then_some(value as i8);
        match self {
            Self::Year => stamp.year = Some(if length == 2 { 2000 + value } else { value } as i16),
            Self::Month => stamp.month = up_to(12)?,
            Self::Day => stamp.day = up_to(31)?,
            Self::Hour => stamp.hour = up_to(24)? % 24,
            Self::Minute => stamp.minute = up_to(59)?,
            Self::Second => stamp.second = up_to(60)?,
        }
        Some(length)
    }
}

fn starts_like(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

/// The names differ only in fraction and offset within each family, and those are read alike.
fn named_format(name: &str) -> Option<&'static str> {
    Some(match name {
        _ if name.starts_with("ISO8601_BASIC") => "yyyyMMdd'T'HHmmss,SSS",
        _ if name.starts_with("ISO8601") || name.starts_with("DEFAULT") => "yyyy-MM-dd HH:mm:ss,SSS",
        _ if name.starts_with("ABSOLUTE") => "HH:mm:ss,SSS",
        _ if name.starts_with("US_MONTH_DAY_YEAR") => "dd/MM/yy HH:mm:ss.SSS",
        "" | "STRICT" => "yyyy-MM-dd HH:mm:ss,SSS",
        "DATE" | "DATE_PERIOD" => "dd MMM yyyy HH:mm:ss,SSS",
        "COMPACT" => "yyyyMMddHHmmssSSS",
        _ => return None,
    })
}

fn parts_of(format: &str) -> Result<Vec<Part>, String> {
    let mut parts = Vec::new();
    let (mut rest, mut quoted) = (format.as_bytes(), false);
    while let Some(&byte) = rest.first() {
        if rest.starts_with(b"''") {
            parts.push(Part::Byte(byte));
            rest = &rest[2..];
        } else if byte == b'\'' {
            quoted = !quoted;
            rest = &rest[1..];
        } else if quoted || byte == b'T' || !byte.is_ascii_alphabetic() {
            parts.push(Part::Byte(byte));
            rest = &rest[1..];
        } else {
            let count = rest.iter().take_while(|next| **next == byte).count();
            let mut part = letter_part(byte, count)?;
            if part == Part::Fraction
                && parts.pop_if(|last| matches!(last, Part::Byte(b',' | b'.'))).is_some()
            {
                part = Part::MarkedFraction;
            }
            parts.push(part);
            rest = &rest[count..];
        }
    }
    if quoted {
        return Err("a quote in the date format is not closed; add `'`".into());
    }
    // A quoted Z after the time says UTC, as any offset would.
    if let [.., Part::MarkedFraction | Part::Number(Unit::Second, _), last @ Part::Byte(b'Z')] =
        &mut parts[..]
    {
        *last = Part::Zone;
    }
    Ok(parts)
}

fn letter_part(letter: u8, count: usize) -> Result<Part, String> {
    Ok(match letter {
        b'y' | b'Y' | b'u' => Part::Number(Unit::Year, count),
        b'M' | b'L' if count > 2 => Part::MonthName,
        b'M' | b'L' => Part::Number(Unit::Month, count),
        b'd' => Part::Number(Unit::Day, count),
        b'H' | b'h' | b'K' | b'k' => Part::Number(Unit::Hour, count),
        b'm' => Part::Number(Unit::Minute, count),
        b's' => Part::Number(Unit::Second, count),
        b'S' | b'n' => Part::Fraction,
        b'a' => Part::HalfOfDay,
        b'E' => Part::Weekday,
        b'X' | b'x' | b'Z' | b'z' | b'V' | b'O' => Part::Zone,
        _ => {
            let letter = char::from(letter);
            return Err(format!(
                "`{letter}` is not a date letter; use y M d H h m s S a E X Z z, or quote it"
            ));
        }
    })
}

fn is_iso(parts: &[Part]) -> bool {
    use Part::{Byte, MarkedFraction, Number, Zone};
    let Some((date, time)) = parts.split_first_chunk::<6>() else { return false };
    let Some((time, end)) = time.split_first_chunk::<5>() else { return false };
    let [year, month, day] = [Number(Unit::Year, 4), Number(Unit::Month, 2), Number(Unit::Day, 2)];
    let [hour, minute, second] = [Unit::Hour, Unit::Minute, Unit::Second].map(|unit| Number(unit, 2));
    [date[0], date[2], date[4]] == [year, month, day]
        && matches!([date[1], date[3], date[5]], [Byte(b'-' | b'/'), Byte(b'-' | b'/'), Byte(b' ' | b'T')])
        && *time == [hour, Byte(b':'), minute, Byte(b':'), second]
        && matches!(end, [] | [MarkedFraction | Zone] | [MarkedFraction, Zone])
}
