//! Builds an event from a record's text and what its first line was found to say.

use crate::{
    Event, Site, attribution,
    layouts::{Header, Kind, Layouts},
    pattern::{Field, Match, Role},
};

impl Header {
    /// `text` is the clean record that this header starts. `scratch` is for a message in two parts.
    pub fn event<'a>(&'a self, layouts: &'a Layouts, text: &'a str, scratch: &'a mut String) -> Event<'a> {
        let index = match &self.kind {
            Kind::Plain => return Event { message: text, ..Event::default() },
            Kind::Dated(time, level) => {
                let site = Site { level: *level, ..Site::default() };
                return Event { site, message: text, ..Event::default() }.at(Some(*time));
            }
            Kind::Marked(level) => {
                let site = Site { level: *level, ..Site::default() };
                return Event { site, message: text, ..Event::default() };
            }
            Kind::Json(record) => return record.event(),
            Kind::Jar(record) => return record.event(),
            Kind::Envelope(envelope) => return envelope.event(layouts, scratch),
            Kind::Pattern(index) => *index,
        };
        let ((name, pattern), found) = (&layouts.patterns[index], &self.found);
        let mut event = Event {
            layout: Some(name),
            site: Site { level: found.level, ..Site::default() },
            message: message(found, text, scratch),
            ..Event::default()
        }
        .at(found.time);
        let mut whole_thread = "";
        for (field, value) in pattern.fields(found, text).filter(|(field, value)| !field.is_unset(value)) {
            add_field(&mut event, field, value);
            if field.role == Role::Thread && !field.may_be_cut(value) {
                whole_thread = value;
            }
        }
        // A time without a date cannot order records, but a reader still wants it.
        if found.time.is_none() && !found.time_text.is_empty() {
            event.origin.mdc.extend(text.get(found.time_text.clone()).map(|time| ("time", time)));
        }
        attribution::complete(&mut event, whole_thread);
        event
    }
}

fn message<'a>(found: &Match, text: &'a str, scratch: &'a mut String) -> &'a str {
    let later_lines = text.get(found.line_length..).unwrap_or_default();
    match found.message.clone() {
        None => later_lines.strip_prefix('\n').unwrap_or(later_lines),
        Some(first) if first.end == found.line_length => text.get(first.start..).unwrap_or_default(),
        Some(first) => {
            scratch.clear();
            scratch.extend([text.get(first).unwrap_or_default(), later_lines]);
            scratch
        }
    }
}

#[inline]
fn add_field<'a>(event: &mut Event<'a>, field: &'a Field, value: &'a str) {
    match &field.role {
        Role::Thread => event.origin.thread = value,
        Role::Logger => event.site.logger = value,
        Role::Class if event.site.logger.is_empty() => event.site.logger = value,
        Role::Class => event.origin.mdc.push(("class", value)),
        Role::Line => event.site.line = value.parse().ok(),
        Role::Host => event.origin.host = value,
        Role::Key(key) if field.may_be_cut(value) => event.origin.mdc.push((key, value)),
        Role::Key(key) => attribution::add_mdc(event, key, value),
        Role::Map => add_map(event, unwrap(value, '{', '}')),
        Role::Ndc if value != "[]" => event.origin.mdc.push(("ndc", unwrap(value, '[', ']'))),
        Role::Ndc | Role::Unused => {}
    }
}

fn unwrap(value: &str, open: char, close: char) -> &str {
    value.strip_prefix(open).and_then(|inner| inner.strip_suffix(close)).unwrap_or(value)
}

/// Reads `a=1, b=2`. A value may hold `, `, so an entry ends only where a key follows.
fn add_map<'a>(event: &mut Event<'a>, entries: &'a str) {
    let starts_entry = |at: &usize| {
        let rest = &entries[at + 2..];
        rest.find([' ', ',', '=']).is_some_and(|end| end > 0 && rest[end..].starts_with('='))
    };
    let ends = entries.match_indices(", ").map(|(at, _)| at).filter(starts_entry).chain([entries.len()]);
    let mut start = 0;
    for end in ends {
        let entry = &entries[start..end];
        if !entry.is_empty() {
            let (key, value) = entry.split_once('=').unwrap_or(("mdc", entry));
            attribution::add_mdc(event, key, value);
        }
        start = end + 2;
    }
}
