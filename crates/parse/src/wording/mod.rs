//! What a message says apart from its numbers and ids, and the patterns that such wordings form.
//!
//! A wording is a first line with [`VARIABLE`] for each word that has a digit. A pattern is a wording
//! that may also have [`ANY_WORD`]. Both are plain text.

mod grouping;
mod id;
mod standouts;
#[cfg(test)]
mod tests;

use logvane_model::{ANY_WORD, VARIABLE};

pub use grouping::{Group, group};
pub use id::{PatternIds, pattern_id};
pub use standouts::{changed_words, split_at_rare_words};

/// A wording ends after this many words and gaps, or bytes, so that it fits in a search.
const MOST_TOKENS: usize = 96;
const MOST_BYTES: usize = 600;
/// A longer word is data, such as Base64, even with no digit.
const WORD_BYTES: usize = 120;
/// Variables with only these between them are one: a list, a time of day, a number in thousands.
const JOINERS: [&str; 3] = [",", ", ", ":"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Token<'a> {
    Word(&'a str),
    Variable,
    AnyWord,
    /// Spaces and signs.
    Gap(&'a str),
}

impl<'a> Token<'a> {
    fn text(self) -> &'a str {
        match self {
            Self::Word(text) | Self::Gap(text) => text,
            Self::Variable => VARIABLE,
            Self::AnyWord => ANY_WORD,
        }
    }

    fn covers(self, other: Self) -> bool {
        self == other || (self == Self::AnyWord && !matches!(other, Self::Gap(_)))
    }
}

/// Messages that differ only in their runs of ASCII letters and digits that have a digit get the
/// same wording. The store counts on that, and takes a wording from a block's template.
pub fn wording_of(message: &str) -> String {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let (mut wording, mut count) = (String::new(), 0);
    for token in tokens(line) {
        if count >= MOST_TOKENS || wording.len() >= MOST_BYTES {
            wording.push('…');
            break;
        }
        count += 1;
        match token {
            Token::Gap(gap) => push_gap(&mut wording, gap),
            Token::Word(word)
                if word.len() <= WORD_BYTES && !word.bytes().any(|byte| byte.is_ascii_digit()) =>
            {
                wording.push_str(word);
            }
            _ => match JOINERS.iter().find_map(|joiner| wording.strip_suffix(joiner)) {
                Some(before) if before.ends_with(VARIABLE) => {
                    wording.truncate(before.len());
                    count -= 2;
                }
                _ => wording.push_str(VARIABLE),
            },
        }
    }
    wording
}

/// Whether a pattern stands for this wording.
pub fn fits(pattern: &str, wording: &str) -> bool {
    let mut given = tokens(wording);
    tokens(pattern).all(|token| given.next().is_some_and(|other| token.covers(other)))
        && given.next().is_none()
}

/// Padding varies with what it pads, so any run of spaces is one.
fn push_gap(wording: &mut String, gap: &str) {
    for sign in gap.chars().take(WORD_BYTES) {
        match sign.is_whitespace() {
            true if wording.ends_with(' ') => {}
            true => wording.push(' '),
            false => wording.push(sign),
        }
    }
}

fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let token = word_at(text).or_else(|| {
            let end = text.char_indices().map(|(at, _)| at).find(|at| word_at(&text[*at..]).is_some());
            (!text.is_empty()).then(|| Token::Gap(&text[..end.unwrap_or(text.len())]))
        })?;
        text = &text[token.text().len()..];
        Some(token)
    })
}

/// An ASCII word can start with `-` and go on over `.` and `-`, as `-1.5` and `E-100` do. Other
/// scripts make words of their own, since Chinese puts no space around an id.
fn word_at(text: &str) -> Option<Token<'_>> {
    let bytes = text.as_bytes();
    let is_letter =
        |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let end = match *bytes.first()? {
        b'<' => {
            return [Token::Variable, Token::AnyWord].into_iter().find(|mark| text.starts_with(mark.text()));
        }
        0x80.. => text.find(|letter: char| letter.is_ascii() || !letter.is_alphanumeric()),
        _ => {
            let joins = |at: usize| (bytes[at] == b'-' || (bytes[at] == b'.' && at > 0)) && is_letter(at + 1);
            (0..bytes.len()).find(|at| !is_letter(*at) && !joins(*at))
        }
    };
    Some(&text[..end.unwrap_or(text.len())]).filter(|word| !word.is_empty()).map(Token::Word)
}
