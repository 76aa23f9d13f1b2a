//! Removes what is not log text: terminal control codes, and the debris at the edges of a line.

use memchr::{memchr2, memchr3};

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;

/// Drops the NULs that a crash leaves, a byte-order mark, and the CR of CRLF.
#[inline]
pub(crate) fn trim_line(line: &str) -> &str {
    line.trim_start_matches(['\0', '\u{feff}']).trim_end_matches('\r')
}

#[inline]
pub(crate) fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_whitespace())
}

#[inline]
pub(crate) fn has_codes(line: &str) -> bool {
    next_code(line.as_bytes()).is_some()
}

/// `text` as a record: no codes, and no blank lines around it. `scratch` is used only if it must be.
pub(crate) fn record<'a>(text: &'a str, scratch: &'a mut String) -> &'a str {
    let text = trim_blank_lines(text);
    if text.split('\n').all(|line| trim_line(line).len() == line.len()) && !has_codes(text) {
        return text;
    }
    scratch.clear();
    for line in text.split('\n') {
        push_line(line, scratch);
        scratch.push('\n');
    }
    trim_blank_lines(scratch)
}

fn trim_blank_lines(text: &str) -> &str {
    let leading = text.len() - text.trim_ascii_start().len();
    let content_end = text.trim_ascii_end().len();
    let start = text[..leading].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[content_end..].find('\n').map_or(text.len(), |newline| content_end + newline);
    text.get(start..end).unwrap_or_default()
}

/// Appends one line without its codes and debris.
pub(crate) fn push_line(line: &str, out: &mut String) {
    let start = out.len();
    let mut rest = trim_line(line);
    while let Some(at) = next_code(rest.as_bytes()) {
        out.push_str(&rest[..at]);
        rest = &rest[at + code_length(&rest.as_bytes()[at..])..];
    }
    out.push_str(rest);
    // A colour may be switched off after the CR.
    out.truncate(start + out[start..].trim_end_matches('\r').len());
}

#[inline]
fn next_code(text: &[u8]) -> Option<usize> {
    memchr3(ESCAPE, BELL, BACKSPACE, text)
}

/// A sequence that is not finished loses only its first byte, so that no text goes with it.
fn code_length(code: &[u8]) -> usize {
    let length = match code {
        [ESCAPE, b'[', rest @ ..] => {
            let parameters = rest.iter().take_while(|byte| (b'0'..=b'?').contains(byte)).count();
            matches!(rest.get(parameters), Some(b'@'..=b'~')).then_some(parameters + 3)
        }
        [ESCAPE, b']', rest @ ..] => memchr2(BELL, ESCAPE, rest).and_then(|end| match rest[end..] {
            [BELL, ..] => Some(end + 3),
            [ESCAPE, b'\\', ..] => Some(end + 4),
            _ => None,
        }),
        [ESCAPE, b'(' | b')', b'0'..=b'Z', ..] => Some(3),
        [ESCAPE, b'7' | b'8' | b'=' | b'>' | b'c' | b'M', ..] => Some(2),
        _ => None,
    };
    length.unwrap_or(1)
}
