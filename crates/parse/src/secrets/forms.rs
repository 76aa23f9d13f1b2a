//! Secrets that are known by their form: in a URL's user part, a token, a key in PEM, or SQL.

use std::ops::Range;

use super::{run, values::quoted};

/// A user and a password are sought this far into a URL.
const USER_PART_BYTES: usize = 512;
/// Shorter words in a token's place are names or prose.
const TOKEN_BYTES: usize = 20;
/// The hex digits of Logvane's own tokens and sessions, or half of one that was cut.
const OWN_TOKEN_DIGITS: usize = 32;

/// `None` if the clue is of none of these forms, or if what follows it is no secret.
pub(super) fn secret_at(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let (before, word, after) = (&text[..clue.start], &text[clue.clone()], &text[clue.end..]);
    let is = |wanted: &str| word.eq_ignore_ascii_case(wanted);
    let secret = if is("://") {
        in_url(before, after)
    } else if is("jdbc:oracle:") {
        in_oracle_url(after)
    } else if is("lv_") {
        Some(0..run(after, |byte| byte.is_ascii_hexdigit())).filter(|digits| digits.end >= OWN_TOKEN_DIGITS)
    } else if is("bearer ") {
        Some(0..run(after, is_in_token)).filter(|token| token.end >= TOKEN_BYTES)
    } else if is("identified by") {
        quoted(after, run(after, |byte| byte == b' '))
    } else if is("private key") && after.starts_with("-----") {
        in_pem(before, after)
    } else if is("eyj") {
        return web_token(before, &text[clue.start..]).map(|length| clue.start..clue.start + length);
    } else {
        None
    };
    secret.map(|secret| clue.end + secret.start..clue.end + secret.end)
}

/// `user:password@host`, where a password may have an unescaped `@` or `/`; or `token@host`.
fn in_url(scheme: &str, rest: &str) -> Option<Range<usize>> {
    let url = start_of_url(rest);
    let user = run(url, |byte| !b":/[?#".contains(&byte));
    let Some(after_colon) = url[user..].strip_prefix(':') else {
        let is_web = scheme.ends_with("http") || scheme.ends_with("https");
        return url[..user]
            .find('@')
            .filter(|length| is_web && *length >= TOKEN_BYTES)
            .map(|length| 0..length);
    };
    let digits = run(after_colon, |byte| byte.is_ascii_digit());
    if (1..=5).contains(&digits) && after_colon[digits..].starts_with(['/', ',', ';', '?', ')', ']']) {
        return None;
    }
    let first = after_colon.find('@')?;
    // A path can have an `@` too, but comes after a host, which has a dot or a port unless it is a bare name.
    let host = &after_colon[first..][..run(&after_colon[first..], |byte| byte != b'/')];
    let ends: &[u8] = if host.contains(['.', ':']) { b"/?,;" } else { b"?,;" };
    let host_end = first + run(&after_colon[first..], |byte| !ends.contains(&byte));
    Some(user + 1..user + 1 + after_colon[..host_end].rfind('@')?)
}

/// `thin:user/password@host`
fn in_oracle_url(rest: &str) -> Option<Range<usize>> {
    let url = start_of_url(rest);
    let (slash, at) = (url.find('/')?, url.find('@')?);
    (slash < at).then_some(slash + 1..at)
}

fn start_of_url(rest: &str) -> &str {
    let rest = &rest[..rest.floor_char_boundary(USER_PART_BYTES)];
    &rest[..run(rest, |byte| !byte.is_ascii_whitespace() && !b"\"'<>".contains(&byte))]
}

/// What lies between the lines that begin and end a key, or all the rest if it was cut.
fn in_pem(before: &str, after: &str) -> Option<Range<usize>> {
    let label = before.trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
    before[label.len()..].strip_prefix("BEGIN ")?;
    let body = &after[..after.find("-----END").unwrap_or(after.len())];
    let start = body.len() - body.trim_start_matches('-').trim_start().len();
    Some(start..body.trim_end().len().max(start))
}

/// The length of a JSON Web Token: three parts, of which the first two are JSON.
fn web_token(before: &str, from: &str) -> Option<usize> {
    let is_in_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if before.bytes().next_back().is_some_and(is_in_part) || !from.starts_with("eyJ") {
        return None;
    }
    let claims = run(from, is_in_part);
    from[claims..].starts_with(".eyJ").then(|| run(from, |byte| is_in_part(byte) || byte == b'.'))
}

fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte)
}
