//! Secrets that are known by their name: `password=x`, `'api-key' = 'x'`, `--token x` and the like.

use std::ops::Range;

use super::run;

/// How the name of a secret ends, in lower case and without its punctuation.
const ENDINGS: [&str; 17] = [
    "password",
    "passwd",
    "passphrase",
    "storepass",
    "keypass",
    "pwd",
    "secret",
    "secretkey",
    "accesskey",
    "apikey",
    "privatekey",
    "accountkey",
    "servicekey",
    "licensekey",
    "encryptionkey",
    "authuserinfo",
    "密码",
];
/// Tokens that open nothing, and that are read to find a bug.
const HARMLESS_TOKENS: [&str; 8] =
    ["fencing", "page", "next", "continuation", "resume", "invalid", "unexpected", "unrecognized"];
const SCHEMES: [&str; 7] = ["basic", "bearer", "digest", "negotiate", "token", "apikey", "aws4-hmac-sha256"];
/// Flink's line for each of its settings has a comma where others have `=`.
const FLINK_SETTING: &str = "property: ";

/// A word after `token:` in a sentence is a secret from this length on.
const PROSE_BYTES: usize = 12;
/// And so is a value whose name could mean anything.
const VAGUE_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Certain,
    /// A word that sentences use too, such as `token`.
    Ordinary,
    /// Such as `key` in a URL.
    Vague,
    Authorization,
}

/// How a name is joined to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    Assignment,
    /// A colon after a bare word, as in a sentence.
    Colon,
    /// The value is the rest of the line.
    Line,
}

/// `None` for a clue that ends in other punctuation than `=`, and so is no part of a name.
pub(super) fn name_around(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let word =
        Some(text[clue.clone()].trim_end_matches('=')).filter(|word| !word.ends_with([':', '/', ' ']))?;
    let end = clue.start + word.len();
    let start = match word.strip_prefix(['?', '&']) {
        Some(name) => end - name.len(),
        None => clue.start - text[..clue.start].bytes().rev().take_while(|byte| is_in_name(*byte)).count(),
    };
    Some(start..end + run(&text[end..], is_in_name))
}

pub(super) fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (before, word, after) = (&text[..name.start], &text[name.clone()], &text[name.end..]);
    let shifted = |value: Range<usize>| name.end + value.start..name.end + value.end;
    if let Some(value) = in_xml(before, after) {
        return kind_of(before, word).map(|_| shifted(value));
    }
    let (joint, start) = joint(before, word, after)?;
    let kind = kind_of(before, word)?;
    let in_quotes = quoted(after, start);
    let (is_quoted, rest) = (in_quotes.is_some(), &after[start..]);
    let value = in_quotes.unwrap_or_else(|| {
        start..start + if joint == Joint::Line { run(rest, |byte| byte != b'\n') } else { bare_length(rest) }
    });
    if kind == Kind::Authorization && !is_quoted && is_scheme(&after[value.clone()]) {
        return Some(shifted(after_scheme(after, value)));
    }
    let secret = part_to_hide(kind, word, &after[value.clone()], joint == Joint::Colon && !is_quoted)?;
    Some(shifted(value.start + secret.start..value.end))
}

pub(super) fn secret_in_field(name: &str, value: &str) -> Option<Range<usize>> {
    part_to_hide(kind_of("", name)?, name, value, false)
}

fn part_to_hide(kind: Kind, name: &str, value: &str, is_prose: bool) -> Option<Range<usize>> {
    let is_secret = match kind {
        // The shell's working folder.
        Kind::Certain => !(matches!(name, "PWD" | "OLDPWD") && value.starts_with('/')),
        Kind::Ordinary => !is_prose || value.len() >= PROSE_BYTES,
        Kind::Authorization
            if let Some((scheme, _)) = value.split_once(' ').filter(|(it, _)| is_scheme(it)) =>
        {
            return Some(scheme.len() + 1..value.len());
        }
        Kind::Vague | Kind::Authorization => value.len() >= VAGUE_BYTES,
    };
    is_secret.then_some(0..value.len())
}

fn kind_of(before: &str, name: &str) -> Option<Kind> {
    let lowered = name.to_ascii_lowercase();
    let plain = lowered.replace(['.', '-', '_', ' '], "");
    let has_prefix =
        |word: &str| lowered.strip_suffix(word).is_some_and(|start| start.ends_with(['.', '-', '_']));
    if ENDINGS.iter().any(|ending| plain.ends_with(ending))
        || has_prefix("pass")
        || plain.contains("azureaccountkey")
    {
        Some(Kind::Certain)
    } else if let Some(prefix) = plain.strip_suffix("token") {
        let sentence = before.strip_suffix(' ').filter(|_| prefix.is_empty()).unwrap_or_default();
        let last_word = &sentence[sentence.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
        let is_harmless = |word: &&str| prefix.ends_with(word) || last_word.eq_ignore_ascii_case(word);
        let kind = if prefix.is_empty() { Kind::Ordinary } else { Kind::Certain };
        (!HARMLESS_TOKENS.iter().any(is_harmless)).then_some(kind)
    } else if plain.ends_with("credential") || plain.ends_with("credentials") {
        Some(Kind::Ordinary)
    } else if plain.ends_with("authorization") {
        Some(Kind::Authorization)
    } else if plain == "pass" && before.ends_with(['?', '&', ';', '"']) {
        Some(Kind::Certain)
    } else {
        let is_parameter = before.ends_with(['?', '&']);
        (is_parameter && (plain == "key" || plain == "sig" || plain.ends_with("signature")))
            .then_some(Kind::Vague)
    }
}

/// How the value is joined to the name, and where in `after` it starts.
fn joint(before: &str, name: &str, after: &str) -> Option<(Joint, usize)> {
    let spaces = |at: usize| at + run(&after[at..], |byte| byte == b' ' || byte == b'\t');
    let closed = run(after, |byte| b"\\\"'`]".contains(&byte));
    let (mark, is_flag) = (spaces(closed), name.starts_with("--"));
    let rest = &after[mark..];
    let sign =
        ["==", "::", "://", "=>", "->", "=", ":", "：", ","].into_iter().find(|it| rest.starts_with(it));
    let start = spaces(mark + sign.map_or(0, str::len));
    let next_word = || &after[start..][..run(&after[start..], |byte| !byte.is_ascii_whitespace())];
    let joint = match sign {
        Some("==" | "::" | "://") => return None,
        Some(",") if before.ends_with(FLINK_SETTING) => Joint::Line,
        Some(",") | None if is_flag && start > closed && !after[start..].starts_with("--") => {
            Joint::Assignment
        }
        // SQL's `PASSWORD 'x'`.
        None if closed == 0
            && mark > 0
            && rest.starts_with('\'')
            && name.eq_ignore_ascii_case("password") =>
        {
            Joint::Assignment
        }
        Some(",") | None => return None,
        Some(":" | "：") if closed == 0 => Joint::Colon,
        // In `password= user=x` it is empty.
        Some("=") if mark == 0 && start > 1 && next_word().trim_end_matches('=').contains('=') => {
            return None;
        }
        Some(_) => Joint::Assignment,
    };
    Some((joint, start))
}

/// The inside of the quotes at `start`, which may be escaped or doubled for a string around them.
pub(super) fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let is_doubled = rest.strip_prefix("''").is_some_and(|inner| inner.starts_with(char::is_alphanumeric));
    let marks = ["\\\\\\\"", "\\\"", "\\'", if is_doubled { "''" } else { "'" }, "\"", "`", "[\""];
    let opening = marks.into_iter().find(|mark| rest.starts_with(mark))?;
    let (inner, closing) = (&rest.as_bytes()[opening.len()..], opening.trim_start_matches('[').as_bytes());
    let mut length = 0;
    while length < inner.len() && inner[length] != b'\n' {
        let is_escaped = closing.len() == 1 && [b'\\', closing[0]].contains(&inner[length]);
        if is_escaped && inner[length + 1..].starts_with(closing) {
            length += 2;
        } else if inner[length..].starts_with(closing) {
            break;
        } else {
            length += 1;
        }
    }
    Some(start + opening.len()..start + opening.len() + length)
}

/// A password can have any punctuation, so it ends only at some that is followed by the next setting.
fn bare_length(text: &str) -> usize {
    let starts_setting = |rest: &str| {
        let name = run(rest, is_in_name);
        name > 0 && rest[name..].starts_with('=')
    };
    let ends_here = |(at, next): &(usize, char)| {
        let rest = &text[at + next.len_utf8()..];
        match next {
            '&' | ';' | ',' => starts_setting(rest),
            '"' | '\'' => !rest.starts_with(char::is_alphanumeric),
            '\\' => rest.starts_with('"'),
            '，' | '；' | '。' => true,
            next => next.is_whitespace(),
        }
    };
    let mut value = &text[..text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at)];
    // What closes the list that it is in stays, but not the end of `[hidden]` or `${NAME}`.
    let opening =
        [(')', '('), (']', '['), ('}', '{')].map(|(closing, opening)| (closing, value.contains(opening)));
    value = value.trim_end_matches(|last| matches!(last, ',' | ';') || opening.contains(&(last, false)));
    value.len()
}

fn is_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word.trim_start_matches('[')))
}

/// A scheme such as Digest has several parameters, which take the rest of the line.
fn after_scheme(text: &str, scheme: Range<usize>) -> Range<usize> {
    let start = scheme.end + run(&text[scheme.end..], |byte| byte == b' ');
    let has_parameters =
        ["digest", "aws4-hmac-sha256"].iter().any(|it| it.eq_ignore_ascii_case(&text[scheme.clone()]));
    let rest = &text[start..];
    start..start + if has_parameters { run(rest, |byte| byte != b'\n') } else { bare_length(rest) }
}

/// `<password>x</password>`, or Hadoop's `<name>password</name><value>x</value>`.
fn in_xml(before: &str, after: &str) -> Option<Range<usize>> {
    let value = match after.strip_prefix("</name>") {
        Some(rest) => rest.trim_start().strip_prefix("<value>")?,
        None => after.strip_prefix('>').filter(|_| before.ends_with('<'))?,
    };
    let (start, length) = (after.len() - value.len(), run(value, |byte| byte != b'<' && byte != b'\n'));
    value[length..].starts_with("</").then_some(start..start + length)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b".-_".contains(&byte)
}
