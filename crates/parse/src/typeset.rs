//! Undoes what web pages and word processors do to a pasted header.

const SPACES: [char; 4] = ['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}'];
const HYPHENS: [char; 3] = ['\u{2010}', '\u{2011}', '\u{2212}'];
const DASHES: [char; 2] = ['–', '—'];

/// Whether `text` holds a character that [`undo`] may replace.
#[inline]
pub(crate) fn is_in(text: &str) -> bool {
    !text.is_ascii() && text.contains(|c| SPACES.contains(&c) || HYPHENS.contains(&c) || DASHES.contains(&c))
}

pub(crate) fn has_space(text: &str) -> bool {
    text.contains(SPACES)
}

/// Dashes are replaced only in the first `header_length` bytes of the result: a message may have its own.
pub(crate) fn undo(record: &str, header_length: usize) -> String {
    let mut plain = String::with_capacity(record.len());
    for c in record.chars() {
        let is_hyphen = HYPHENS.contains(&c) || (DASHES.contains(&c) && plain.len() < header_length);
        plain.push(if SPACES.contains(&c) {
            ' '
        } else if is_hyphen {
            '-'
        } else {
            c
        });
    }
    plain
}
