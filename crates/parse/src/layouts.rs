//! The layouts that a parser knows, and which of them a line fits.

use logvane_model::Level;

use crate::{
    Settings, SettingsError,
    envelope::{Envelope, Envelopes},
    jar::JarRecord,
    json::{JsonRecord, Object},
    pattern::{Match, Pattern},
    time::{Moment, Stamp, Zone},
    typeset,
};

/// In the order in which they are tried. `%notEmpty` marks what some deployments leave out.
const BUILT_IN: [(&str, &str); 3] = [
    ("keyed", "%X{where}.%d{UNIX_MILLIS}%notEmpty{.%X{subTaskIndex}} %d [%t] %-5p  %-60c L:%L -%m%n"),
    ("job-id", "%d %-5p [%t] [%X{flink-job-id}] %-60c %notEmpty{[%x] }- %m%n"),
    ("stock", "%d %-5p %-60c %notEmpty{[%x] }- %m%n"),
];

pub(crate) struct Layouts {
    pub patterns: Vec<(&'static str, Pattern)>,
    pub zone: Zone,
}

/// What a record's first line says.
#[derive(Default)]
pub(crate) struct Header {
    pub kind: Kind,
    /// Holds only for [`Kind::Pattern`].
    pub found: Match,
}

impl Header {
    /// Of what stands before the message, in a pattern's match.
    fn length(&self) -> usize {
        self.found.message.as_ref().map_or(self.found.line_length, |message| message.start)
    }
}

#[derive(Default)]
pub(crate) enum Kind {
    #[default]
    Plain,
    /// A line in an unknown layout that starts with a date and a time.
    Dated(Moment, Option<Level>),
    /// One that starts with a bracket, a time of day, or a level and a bracket.
    Marked(Option<Level>),
    /// An index into [`Layouts::patterns`].
    Pattern(usize),
    Json(Box<JsonRecord>),
    Jar(Box<JarRecord>),
    Envelope(Box<Envelope>),
}

impl Layouts {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        let custom = settings.layout.as_deref().map(|pattern| ("custom", pattern));
        let patterns =
            custom.into_iter().chain(BUILT_IN).map(|(name, text)| Ok((name, Pattern::compile(text)?)));
        Ok(Self { patterns: patterns.collect::<Result<_, _>>()?, zone: Zone::new(settings.zone()?) })
    }

    /// Reads the first line of `text`, or all of it if it is JSON.
    pub fn read(&self, text: &str, line_length: usize, envelopes: Envelopes, header: &mut Header) {
        if let Some(record) = JarRecord::read(text) {
            header.kind = Kind::Jar(Box::new(record));
            return;
        }
        let (line, is_object) = (&text[..line_length], text.trim_ascii_start().starts_with('{'));
        // An object can have a line of a built-in layout inside it.
        let tried = &self.patterns[..self.patterns.len() - if is_object { BUILT_IN.len() } else { 0 }];
        let pattern = tried.iter().position(|(_, pattern)| pattern.read(line, &self.zone, &mut header.found));
        header.kind = match pattern {
            Some(index) => Kind::Pattern(index),
            None if is_object => self.read_json(text, envelopes).unwrap_or_default(),
            None => self.read_dated(line).or_else(|| read_marked(line)).unwrap_or_default(),
        };
    }

    fn read_json(&self, text: &str, envelopes: Envelopes) -> Option<Kind> {
        let object: Object = serde_json::from_str(text).ok()?;
        Some(if JarRecord::fits(&object) {
            Kind::Jar(JarRecord::from_object(object, &self.zone)?.into())
        } else if JsonRecord::fits(&object) {
            Kind::Json(JsonRecord::read(object, &self.zone)?.into())
        } else {
            Kind::Envelope(Envelope::open(object, self, envelopes)?.into())
        })
    }

    /// If `line`, which gave `header`, is a header that was typeset, reads it again with that undone,
    /// and returns the length of the header.
    #[inline]
    pub fn read_typeset(&self, line: &str, header: &mut Header) -> Option<usize> {
        let head = match header.kind {
            Kind::Json(_) | Kind::Jar(_) | Kind::Envelope(_) => return None,
            Kind::Pattern(_) => line.get(..header.length()).unwrap_or(line),
            _ => line,
        };
        if !typeset::is_in(head) {
            return None;
        }
        let (plain, mut other) = (typeset::undo(line, usize::MAX), Header::default());
        self.read(&plain, plain.len(), Envelopes::None, &mut other);
        let length = match (&header.kind, &other.kind) {
            // An operator's name may have a dash of its own.
            (Kind::Pattern(_), Kind::Pattern(_))
                if !typeset::has_space(head) && typeset::undo(head, usize::MAX).len() <= other.length() =>
            {
                return None;
            }
            (_, Kind::Pattern(_)) => other.length(),
            (Kind::Plain | Kind::Marked(_), Kind::Dated(..)) => 0,
            _ => return None,
        };
        let plain = typeset::undo(line, length);
        self.read(&plain, plain.len(), Envelopes::None, header);
        Some(length)
    }

    fn read_dated(&self, line: &str) -> Option<Kind> {
        let line = line.strip_prefix('[').unwrap_or(line);
        let mut stamp = Stamp::default();
        let after_time = &line[stamp.read_iso(line.as_bytes())?..];
        Some(Kind::Dated(stamp.time(&self.zone)?, leading_level(after_time)))
    }
}

/// Reads the likes of `[INFO] x`, logback's `10:00:00.123 [main] INFO x`, and `INFO [main] x`.
fn read_marked(line: &str) -> Option<Kind> {
    const HEAD_WORDS: usize = 5;
    let level = |word: &str| Level::from_name(word).filter(|_| word.bytes().all(|b| b.is_ascii_uppercase()));
    let is_marked = match line.as_bytes() {
        [b'[', next, ..] => {
            next.is_ascii_alphanumeric() && line.contains(']') && !line.starts_with("[signal ")
        }
        [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', _, b':', b'0'..=b'6', _, b'.' | b',' | b' ', ..] => {
            true
        }
        [b'A'..=b'Z', b'A'..=b'Z', ..] => line
            .split_once(' ')
            .is_some_and(|(word, rest)| level(word).is_some() && rest.trim_ascii_start().starts_with('[')),
        _ => false,
    };
    // The message starts at the first word that is neither in brackets nor a time.
    is_marked.then(|| {
        let words = line.split_inclusive([' ', ']']).map(str::trim_ascii).filter(|word| !word.is_empty());
        let is_field =
            |word: &&str| word.starts_with(|c: char| c == '[' || c.is_ascii_digit()) || word.ends_with(']');
        let fields = words.clone().take(HEAD_WORDS).take_while(is_field).count();
        Kind::Marked(words.take(fields + 1).find_map(|word| level(word.trim_matches(['[', ']']))))
    })
}

/// A level in capitals or in brackets. `Error reading x` is the start of a sentence.
fn leading_level(text: &str) -> Option<Level> {
    let from_word = text.trim_start_matches([' ', '\t', '[', ']', '|', '-']);
    let word_end = from_word.find(|next: char| !next.is_alphanumeric() && next != '_');
    let (word, after) = from_word.split_at(word_end.unwrap_or(from_word.len()));
    let is_alone = after.is_empty() || after.starts_with([' ', '\t', ']', '|', ':']);
    let is_marked = after.trim_ascii_start().starts_with(']') || word.bytes().all(|b| b.is_ascii_uppercase());
    let is_in_longer_bracket =
        text[..text.len() - from_word.len()].ends_with('[') && !after.trim_ascii_start().starts_with(']');
    Level::from_name(word).filter(|_| is_alone && is_marked && !is_in_longer_bracket)
}
