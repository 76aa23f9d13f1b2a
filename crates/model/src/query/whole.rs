//! Where a value such as an id begins and ends in a line.
//!
//! It goes on over letters, digits and `_`, and over a `-` or `.` between them, so `1234` is not whole in
//! `12349`, `A-1234` or `1234.5`. Scripts that put no space around an id, such as Chinese, end it.

use std::ops::Range;

/// Thai is the first block of Unicode whose script is written without spaces.
const UNSPACED_FROM: char = '\u{e00}';

pub fn is_whole(text: &str, part: &Range<usize>) -> bool {
    reach_back(text, part) == 0 && reach_on(text, part) == 0
}

/// Widens a part of a text until it cuts no value.
pub fn whole_around(text: &str, mut part: Range<usize>) -> Range<usize> {
    while !is_whole(text, &part) {
        part = part.start - reach_back(text, &part)..part.end + reach_on(text, &part);
    }
    part
}

/// Each value in a text, in order.
pub fn whole_values(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (start, letter) = text.char_indices().find(|(_, letter)| is_letter(*letter))?;
        let found = whole_around(text, start..start + letter.len_utf8());
        let value = &text[found.clone()];
        text = &text[found.end..];
        Some(value)
    })
}

fn reach_back(text: &str, part: &Range<usize>) -> usize {
    reach(text[part.clone()].chars().next(), text[..part.start].chars().rev())
}

fn reach_on(text: &str, part: &Range<usize>) -> usize {
    reach(text[part.clone()].chars().next_back(), text[part.end..].chars())
}

/// The bytes from the edge of a part to the next letter of the same value, or 0 if the value ends there.
fn reach(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> usize {
    if !edge.is_some_and(is_letter) {
        return 0;
    }
    match (beyond.next(), beyond.next()) {
        (Some(next), _) if is_letter(next) => next.len_utf8(),
        (Some('-' | '.'), Some(after)) if is_letter(after) => 1 + after.len_utf8(),
        _ => 0,
    }
}

fn is_letter(letter: char) -> bool {
    letter == '_' || (letter < UNSPACED_FROM && letter.is_alphanumeric())
}
