//! Turns a pattern's text into steps.

use jiff::tz::TimeZone;

use super::{
    Pattern, Role, Step,
    field::Shape,
    syntax::{Conversion, Piece, Problem, Token},
    words,
};
use crate::{SettingsError, time::Zone};

/// Compiling and matching both recurse, so these bound the stack.
const PATTERN_BYTES: usize = 1000;
const NESTING: usize = 16;

impl Pattern {
    pub fn compile(text: &str) -> Result<Self, SettingsError> {
        Self::from_piece(Piece { text, at: 0 }).map_err(|problem| SettingsError::Layout {
            pattern: text.into(),
            column: text.char_indices().take_while(|(at, _)| *at < problem.at).count() + 1,
            problem: problem.text,
        })
    }

    fn from_piece(whole: Piece) -> Result<Self, Problem> {
        if whole.text.len() > PATTERN_BYTES {
            return Err(whole.problem(format!("it is longer than {PATTERN_BYTES} bytes; shorten it")));
        }
        let mut compiler = Compiler::default();
        compiler.add(whole, 0)?;
        let mut steps = compiler.steps;
        if !steps.iter().any(|step| matches!(step, Step::Message)) {
            let text = "it has no %m; give the whole pattern of your log4j or logback file".into();
            return Err(Problem { at: whole.text.len(), text });
        }
        keep_first_line(&mut steps);
        for index in 0..steps.len() {
            if let [step, following @ ..] = &mut steps[index..] {
                fit_to_following(step, following);
            }
        }
        let is_selective = steps.iter().any(|step| matches!(step, Step::Date(_) | Step::Level(_)));
        Ok(Self { steps, zone: compiler.zone.map(Zone::new), is_selective })
    }
}

#[derive(Default)]
struct Compiler {
    steps: Vec<Step>,
    zone: Option<TimeZone>,
    /// Steps before this one lie in an optional part, and must not grow.
    sealed: usize,
}

impl Compiler {
    fn add(&mut self, mut piece: Piece, depth: usize) -> Result<(), Problem> {
        if depth > NESTING {
            return Err(piece.problem("it is nested too deeply; leave out the colours"));
        }
        while let Some(token) = piece.next_token()? {
            match token {
                Token::Char(next) => self.add_char(next),
                Token::Conversion(conversion) => self.add_conversion(&conversion, depth)?,
                Token::Lookup(mut lookup) => match lookup.text.find(":-") {
                    // A property whose default is a pattern, as in `${LEVEL_PATTERN:-%5p}`.
                    Some(name_length) if lookup.text[name_length..].contains('%') => {
                        lookup.take(name_length + 2);
                        self.add(lookup, depth + 1)?;
                    }
                    _ => self.steps.push(words::step_for_lookup(lookup.text).map_err(|p| lookup.problem(p))?),
                },
            }
        }
        Ok(())
    }

    fn add_char(&mut self, next: char) {
        let mut buffer = [0; 4];
        let bytes = next.encode_utf8(&mut buffer).as_bytes();
        match (next, self.steps[self.sealed..].last_mut()) {
            ('\r', _) => {}
            ('\n', _) => self.steps.push(Step::Newline),
            (' ', Some(Step::Spaces(count))) => *count += 1,
            (' ', _) => self.steps.push(Step::Spaces(1)),
            (_, Some(Step::Literal(text))) => text.extend(bytes),
            _ => self.steps.push(Step::Literal(bytes.into())),
        }
    }

    fn add_conversion(&mut self, conversion: &Conversion, depth: usize) -> Result<(), Problem> {
        let word = conversion.word;
        let inner = || {
            let inner = conversion.group.or(conversion.options.first().copied());
            inner.ok_or_else(|| word.problem(format!("`%{}` needs a pattern in braces after it", word.text)))
        };
        let width = conversion.min_width;
        if width > 0 && !conversion.pads_right {
            self.steps.push(Step::Indent(width));
        }
        if words::is_optional(word.text) {
            let start = self.steps.len();
            self.steps.push(Step::Optional(0));
            self.add(inner()?, depth + 1)?;
            self.sealed = self.steps.len();
            self.steps[start] = Step::Optional(self.sealed - start - 1);
        } else if word.text.is_empty() || words::is_wrapper(word.text) {
            self.add(inner()?, depth + 1)?;
        } else {
            self.steps.push(words::step_for(conversion, &mut self.zone)?);
        }
        if width > 0 && conversion.pads_right && !matches!(self.steps.last(), Some(Step::Message)) {
            self.steps.push(Step::Fill(width));
        }
        Ok(())
    }
}

/// Only a record's first line is matched. The rest, and an exception anywhere, is message text.
fn keep_first_line(steps: &mut Vec<Step>) {
    let blank_lines = steps.iter().take_while(|step| matches!(step, Step::Newline)).count();
    steps.drain(..blank_lines);
    let mut is_after_message = false;
    let line_end = steps.iter().position(|step| {
        is_after_message |= matches!(step, Step::Message);
        matches!(step, Step::Newline) || (is_after_message && matches!(step, Step::Exception))
    });
    steps.truncate(line_end.unwrap_or(steps.len()));
    while steps.pop_if(|step| matches!(step, Step::Spaces(_) | Step::Optional(_))).is_some() {}
}

fn fit_to_following(step: &mut Step, following: &[Step]) {
    match (step, following) {
        (Step::Date(format), [Step::Literal(text), ..]) if matches!(text[..], [b'Z' | b'.' | b',', ..]) => {
            format.refuse_extras();
        }
        (Step::Field(field), _) => {
            let mut header = following.iter().take_while(|step| !matches!(step, Step::Message));
            let next_text = header.clone().find(|step| !matches!(step, Step::Spaces(_) | Step::Fill(_)));
            let is_before_label =
                matches!(next_text, Some(Step::Literal(text)) if text.iter().any(u8::is_ascii_alphabetic));
            // A logger's name may hold spaces, which is safe to allow only before a label such as `L:`.
            if field.role == Role::Logger && is_before_label {
                field.shape = Shape::Text;
            }
            field.prefers_balance = field.role == Role::Thread && !header.any(is_distinctive);
            field.stops = first_bytes(following);
            if field.shape != Shape::Text {
                // A word ends at a space anyway, and takes all that it can before another value.
                field.stops.get_or_insert_default().retain(|stop| !stop.is_ascii_whitespace());
            }
        }
        _ => {}
    }
}

fn is_distinctive(step: &Step) -> bool {
    match step {
        Step::Field(field) => field.shape == Shape::JobId,
        step => matches!(step, Step::Date(_) | Step::Level(_)),
    }
}

/// The bytes that a match of `steps` can start with; `None` if that is not known.
fn first_bytes(steps: &[Step]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = steps;
    while let [step, following @ ..] = rest {
        rest = following;
        let (byte, may_be_missing) = match (step, following) {
            (Step::Literal(text), _) => (*text.first()?, false),
            (Step::Spaces(_), _) => (b' ', false),
            (Step::Fill(_) | Step::Indent(_), _) => (b' ', true),
            (Step::Optional(length), [first @ (Step::Literal(_) | Step::Spaces(_)), ..]) => {
                rest = following.get(*length..).unwrap_or_default();
                (if let Step::Literal(text) = first { *text.first()? } else { b' ' }, true)
            }
            _ => return None,
        };
        if !bytes.contains(&byte) {
            bytes.push(byte);
        }
        if !may_be_missing {
            break;
        }
    }
    Some(bytes)
}
