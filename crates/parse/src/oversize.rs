//! Cuts what is too large for a record, and says so where it was cut.

use std::borrow::Cow;

use logvane_model::{
    Place,
    limits::{FIELD_BYTES, MDC_BYTES, RECORD_BYTES},
};

use crate::{Claim, Event, cut_to};

/// What an MDC entry takes beside its text, so that empty ones count too.
const ENTRY_BYTES: usize = 32;
/// In a JSON object that is too large, each string keeps this much. Three such fit a record.
const STRING_BYTES: usize = RECORD_BYTES / 4;

impl Event<'_> {
    /// Gives `take` this event with its fields within their limits. Its message is so already.
    #[inline]
    pub fn within_limits<T>(&self, take: impl FnOnce(&Event<'_>) -> T) -> T {
        let entries = self.origin.mdc.iter().map(|(key, value)| key.len() + value.len() + ENTRY_BYTES);
        let bytes = entries.chain(self.free_text().map(str::len)).sum::<usize>();
        if bytes <= FIELD_BYTES { take(self) } else { self.with_fields_cut(take) }
    }

    #[inline]
    fn free_text(&self) -> [&str; 6] {
        let place = if let Place::Task(name) = self.place { name } else { "" };
        let claimed = match self.claim {
            Some(Claim::JobName { name, .. } | Claim::VertexName { name, .. }) => name,
            _ => "",
        };
        [self.site.logger, self.origin.thread, self.origin.host, self.task, place, claimed]
    }

    #[cold]
    fn with_fields_cut<T>(&self, take: impl FnOnce(&Event<'_>) -> T) -> T {
        let (mut entries, mut room) = (Vec::new(), MDC_BYTES);
        for (key, value) in &self.origin.mdc {
            let (key, value) = (cut_field(key), cut_field(value));
            if let Some(left) = room.checked_sub(key.len() + value.len() + ENTRY_BYTES) {
                room = left;
                entries.push((key, value));
            }
        }
        let left_out = self.origin.mdc.len() - entries.len();
        if left_out > 0 {
            entries.push(("cut".into(), format!("[cut by Logvane: {left_out} more fields]").into()));
        }
        let [logger, thread, host, task, place, claimed] = self.free_text().map(cut_field);
        let mut event = self.clone();
        (event.site.logger, event.task) = (&logger, &task);
        (event.origin.thread, event.origin.host) = (&thread, &host);
        event.origin.mdc = entries.iter().map(|(key, value)| (&**key, &**value)).collect();
        if let Place::Task(name) = &mut event.place {
            *name = &place;
        }
        if let Some(Claim::JobName { name, .. } | Claim::VertexName { name, .. }) = &mut event.claim {
            *name = &claimed;
        }
        take(&event)
    }
}

fn cut_field(text: &str) -> Cow<'_, str> {
    if text.len() > FIELD_BYTES { cut_to(text, FIELD_BYTES, ' ').into() } else { text.into() }
}

/// A JSON object with its long strings cut, so that one huge field does not cost the others.
/// `None` if it is no object, or is still too large.
pub(crate) fn shortened_json(text: &str) -> Option<String> {
    let mut rest = Some(text.trim_ascii_start()).filter(|text| text.starts_with('{'))?;
    let mut shortened = String::new();
    while let Some((between, inside)) = rest.split_once('"') {
        let (kept, length) = measure_string(inside)?;
        if shortened.len() + between.len() + kept > RECORD_BYTES {
            return None;
        }
        shortened.extend([between, "\"", &inside[..kept]]);
        if kept < length {
            shortened += &format!(" [cut by Logvane: {} more bytes]", length - kept);
        }
        shortened.push('"');
        rest = &inside[length + 1..];
    }
    (shortened.len() + rest.len() <= RECORD_BYTES).then(|| shortened + rest)
}

/// How much of a string to keep, which never ends inside an escape, and its whole length.
fn measure_string(inside: &str) -> Option<(usize, usize)> {
    let (bytes, mut kept, mut length) = (inside.as_bytes(), 0, 0);
    loop {
        let plain = memchr::memchr2(b'"', b'\\', bytes.get(length..)?)?;
        let is_second_half =
            matches!(bytes[length..], [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..]);
        if length <= STRING_BYTES && !is_second_half {
            kept = inside.floor_char_boundary(STRING_BYTES.min(length + plain));
        }
        length += plain;
        match bytes[length..] {
            [b'"', ..] => return Some((kept, length)),
            [_, b'u', ..] => length += r"\u0000".len(),
            _ => length += 2,
        }
    }
}
