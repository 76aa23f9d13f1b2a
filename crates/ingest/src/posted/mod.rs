//! What is posted: lines that their sender numbers, as the jar does, so that a resend adds nothing;
//! lines with no numbers, as curl, Fluent Bit and Vector send them; and batches.
//!
//! Any number of posts share a [`Round`], and so one commit.

mod numbered;
mod pieces;

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, RandomState},
};

use encoding_rs::{Encoding, UTF_8};
use logvane_model::{Error, ErrorKind, SourceId, Stored, Time};
use logvane_parse::{Envelopes, Event, Parser, Settings};
use logvane_store::{Batch, Destination, LeftOut, Progress, Result, Source, SourceKind, Store, Writer};
use parking_lot::Mutex;

use self::pieces::{Piece, Pieces};
use crate::file::{bytes::is_binary, identity::ends_lines_in_returns};

/// Past this many senders all are forgotten, and each goes on as a new source.
const REMEMBERED_SENDERS: usize = 10_000;

/// What a request says that its body is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Form {
    /// A body with no JSON object at all is then refused.
    pub is_json: bool,
    pub encoding: Option<&'static Encoding>,
}

impl Form {
    /// From a `Content-Type`.
    pub fn of(media_type: &str) -> Result<Self, Error> {
        let mut parts = media_type.split(';').map(str::trim);
        let essence = parts.next().unwrap_or_default();
        let label = parts.find_map(|part| part.strip_prefix("charset=")).map(|label| label.trim_matches('"'));
        let named = label.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::invalid(format!(
                    "`{label}` is not a charset; write one such as utf-8, gbk or utf-16le"
                ))
            })
        });
        // JSON is UTF-8 unless it says otherwise.
        let encoding = named.transpose()?.or(essence.ends_with("json").then_some(UTF_8));
        Ok(Self { is_json: essence == "application/json", encoding })
    }
}

/// How a sender numbers its lines: from 0 with no holes, under a name that it never uses again.
#[derive(Clone)]
pub struct Numbering {
    pub source: String,
    /// The number of the first line.
    pub position: u64,
}

/// What a post holds.
#[derive(Clone)]
pub enum Post {
    /// Each line is a record. The caller lets only one post of a source into any rounds at a time.
    Numbered(Numbering, Form),
    /// A sender's text or JSON with no numbers, which a resend stores again.
    Named(String, Form),
    Batch,
}

/// The sources of senders that do not number their lines, while no round is adding to them. Each
/// server has sources of its own, so two that share a store never give out one position twice.
#[derive(Default)]
pub struct Senders(Mutex<HashMap<String, Vec<Progress>>>);

pub struct Round<'a> {
    store: &'a Store,
    senders: &'a Senders,
    settings: Settings,
    parser: Parser,
    lines: Lines<'a>,
    named: HashMap<String, Progress>,
    numbered: Vec<Progress>,
    batches: Batch,
}

/// Where the records of a round go.
struct Lines<'a> {
    writer: Writer<'a>,
    first_kept_day: u32,
}

impl Lines<'_> {
    fn append(
        &mut self,
        stretch: &mut Progress,
        position: u64,
        time: Time,
        event: &Event<'_>,
        reply: &mut Stored,
    ) -> Result<()> {
        stretch.next = stretch.next.max(position + 1);
        if time.day() < self.first_kept_day {
            reply.expired += 1;
            return Ok(());
        }
        stretch.days.entry(time.day()).and_modify(|last| *last = position.max(*last)).or_insert(position);
        reply.count += 1;
        self.writer.append(stretch.source, position, time, event)
    }
}

impl<'a> Round<'a> {
    pub fn new(store: &'a Store, senders: &'a Senders, settings: Settings) -> Result<Self, Error> {
        let mut parser = Parser::new(&settings).map_err(|error| Error::internal(error.to_string()))?;
        parser.envelopes = Envelopes::All;
        let lines = Lines { writer: Writer::new(store), first_kept_day: store.first_kept_day() };
        let (named, numbered, batches) = Default::default();
        Ok(Self { store, senders, settings, parser, lines, named, numbered, batches })
    }

    /// The inner error refuses this post, which has then added nothing. After the outer one, drop the round.
    pub fn add(&mut self, post: &Post, body: &[u8]) -> Result<Result<Stored, Error>, Error> {
        let mut reply = Stored::default();
        let added = match post {
            Post::Batch => match Batch::from_bytes(body) {
                Ok(batch) => self.add_batch(batch, &mut reply),
                Err(error) => return Ok(Err(error.into())),
            },
            Post::Numbered(_, form) if form.is_json && body.trim_ascii_start().starts_with(b"[") => {
                return Ok(Err(Error::invalid(
                    "`position` numbers lines, and this is an array; send one object a line",
                )));
            }
            Post::Numbered(numbering, form) => {
                let text = self.decode(body, *form, &mut reply);
                self.add_numbered(numbering, &text, &mut reply)
            }
            Post::Named(_, form)
                if form.encoding.is_none() && self.settings.encoding.is_none() && is_binary(body) =>
            {
                return Ok(Err(Error::invalid(
                    "the body is not text; if it is UTF-16, add `; charset=utf-16le` to its Content-Type",
                )));
            }
            Post::Named(sender, form) => {
                let text = self.decode(body, *form, &mut reply);
                self.add_named(sender, &text, *form, &mut reply)
            }
        };
        match added.map_err(Error::from) {
            Err(refusal) if refusal.kind == ErrorKind::Invalid => return Ok(Err(refusal)),
            added => added?,
        }
        if reply.expired > 0 {
            let first = Time::start_of_day(self.lines.first_kept_day);
            reply.warnings.push(format!("{} records are older than {first}, the oldest time that this server keeps, and were not stored", reply.expired));
        }
        Ok(Ok(reply))
    }

    /// Makes all of its posts durable.
    pub fn commit(mut self) -> Result<(), Error> {
        let progress =
            self.named.values().filter(|stretch| stretch.next > 0).cloned().chain(self.numbered).collect();
        self.lines.writer.commit_beside(self.batches, progress, Vec::new())?;
        // After a failure a source is given up, since a part of what it was given may have been stored.
        let mut idle = self.senders.0.lock();
        if idle.len() >= REMEMBERED_SENDERS {
            idle.clear();
        }
        for (sender, stretch) in self.named {
            idle.entry(sender).or_default().push(stretch);
        }
        Ok(())
    }

    fn decode<'b>(&self, body: &'b [u8], form: Form, reply: &mut Stored) -> Cow<'b, str> {
        let (text, encoding, had_bad_bytes) =
            form.encoding.unwrap_or(self.settings.encoding_of(body)).decode(body);
        if had_bad_bytes {
            reply.warnings.push(format!(
                "some bytes are not {} and became \u{fffd}; name their encoding in Content-Type, as in `text/plain; charset=gbk`",
                encoding.name()
            ));
        }
        text
    }

    fn add_batch(&mut self, mut batch: Batch, reply: &mut Stored) -> Result<()> {
        if !batch.is_of_files() {
            return Err(Error::invalid(
                "a batch can only have records of files; post other lines as text or JSON",
            )
            .into());
        }
        reply.expired = batch.drop_days_before(self.lines.first_kept_day);
        reply.count = batch.records();
        if self.store.adds_all_of(&batch)? {
            self.batches.append(batch);
        } else {
            let LeftOut { repeated, known, .. } = self.store.store(batch)?;
            (reply.repeated, reply.known) = (repeated, known);
        }
        Ok(())
    }

    fn add_named(&mut self, sender: &str, text: &str, form: Form, reply: &mut Stored) -> Result<()> {
        let text =
            if ends_lines_in_returns(text) { text.replace('\r', "\n").into() } else { Cow::from(text) };
        let is_text = |piece| matches!(piece, Piece::Text(_));
        if form.is_json && Pieces::of(&text).next().is_some() && Pieces::of(&text).all(is_text) {
            let problem = "the body has no JSON object, though its header says JSON; send text with Content-Type: text/plain";
            return Err(Error::invalid(problem).into());
        }
        let stretch = self.named.entry(sender.into()).or_insert_with(|| {
            let idle = self.senders.0.lock().get_mut(sender).and_then(Vec::pop);
            idle.unwrap_or_else(|| {
                stretch_from(SourceKind::Pushed.id(&(sender, RandomState::new().hash_one(Time::now()))), 0)
            })
        });
        let (now, mut previous, mut outcome) = (Time::now(), None, Ok(()));
        self.lines.writer.introduce(Source {
            id: stretch.source,
            name: format!("http:{sender}"),
            first_seen: now,
        });
        let mut append = |event: Event<'_>| {
            let time = previous.map_or(event.time_near(now), |previous| event.time_after(previous));
            previous = previous.or(event.time).and(Some(time));
            if outcome.is_ok() {
                let position = stretch.next;
                outcome = self.lines.append(stretch, position, time, &event.in_process(sender), reply);
            }
        };
        for piece in Pieces::of(&text) {
            match piece {
                Piece::Object(object) => append(self.parser.parse(object)),
                Piece::Text(text) => {
                    self.parser.split(text, true, |_, event| append(event));
                }
            }
        }
        outcome
    }
}

fn stretch_from(source: SourceId, from: u64) -> Progress {
    Progress { source, from, next: from, days: BTreeMap::new(), revised: 0 }
}
