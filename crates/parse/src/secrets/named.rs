//! Secrets that are known by their name: `password=x`, `'api-key' = 'x'`, `--token x` and the like.

use std::ops::Range;

use super::{
    run,
    values::{Joint, after_scheme, bare_length, in_xml, is_in_name, is_scheme, joint, quoted},
};

/// How the name of a secret ends, in lower case and without its punctuation.
const ENDINGS: [&str; 18] = [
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
    "authparams",
    "密码",
];
/// What may follow that ending, beside a number.
const VARIANTS: [&str; 7] = ["_prod", "_dev", "_test", "_staging", "_old", "_new", "_ro"];
/// Tokens that open nothing, and that are read to find a bug.
const HARMLESS_TOKENS: [&str; 8] =
    ["fencing", "page", "next", "continuation", "resume", "invalid", "unexpected", "unrecognized"];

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
    Cookies,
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
        start
            ..start
                + if joint == Joint::Line || (kind, joint) == (Kind::Cookies, Joint::Colon) {
                    run(rest, |byte| byte != b'\n')
                } else {
                    bare_length(rest)
                }
    });
    if kind == Kind::Authorization && !is_quoted && is_scheme(&after[value.clone()]) {
        return Some(shifted(after_scheme(after, value)));
    }
    let is_bare = !is_quoted && joint != Joint::Line;
    if is_bare && is_no_value(word, &after[..value.start], &after[value.clone()], &after[value.end..]) {
        return None;
    }
    let secret = part_to_hide(kind, word, &after[value.clone()], joint == Joint::Colon && !is_quoted)?;
    Some(shifted(value.start + secret.start..value.end))
}

/// Whether a sentence or an expression just goes on after a name, with what a reader needs to find a bug.
fn is_no_value(name: &str, joint: &str, word: &str, rest: &str) -> bool {
    let name = name.to_ascii_lowercase();
    if joint == " = " {
        // `a.token = b.token`, which a plan writes as `token = token0`.
        let (column, other) = (name.rsplit('.').next().unwrap_or_default(), word.to_ascii_lowercase());
        return other.ends_with(&format!(".{column}")) || other == format!("{column}0");
    }
    let is_cause = word.contains('.')
        && ["Exception", "Error"].iter().any(|end| word.trim_end_matches(':').ends_with(end));
    let is_path = word.starts_with('/') && word.contains('.');
    let is_word = word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    let goes_on =
        rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    // A password or a key can be any word, and a setting's name does not start a sentence.
    let is_prose = is_word
        && goes_on
        && !name.contains(['.', '_', '-'])
        && !["pass", "pwd", "key"].iter().any(|word| name.contains(word));
    joint == ": " && (is_cause || is_path || is_prose)
}

pub(super) fn secret_in_field(name: &str, value: &str) -> Option<Range<usize>> {
    part_to_hide(kind_of("", name)?, name, value, false)
}

fn part_to_hide(kind: Kind, name: &str, value: &str, is_prose: bool) -> Option<Range<usize>> {
    let is_secret = match kind {
        // The shell's working folder.
        Kind::Certain => !(matches!(name, "PWD" | "OLDPWD") && value.starts_with('/')),
        // In capitals it is a keyword or a constant.
        Kind::Ordinary
            if value.len() < VAGUE_BYTES
                && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') =>
        {
            false
        }
        Kind::Ordinary => !is_prose || value.len() >= PROSE_BYTES,
        Kind::Cookies => value.contains('='),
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
    let lowered = VARIANTS.iter().find_map(|variant| lowered.strip_suffix(variant)).unwrap_or(&lowered);
    let plain = lowered.trim_end_matches(|c: char| c.is_ascii_digit()).replace(['.', '-', '_', ' '], "");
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
    } else if plain == "cookie" || plain == "setcookie" {
        Some(Kind::Cookies)
    } else if plain == "pass" && before.ends_with(['?', '&', ';', '"']) {
        Some(Kind::Certain)
    } else {
        let is_parameter = before.ends_with(['?', '&']);
        (is_parameter && (plain == "key" || plain == "sig" || plain.ends_with("signature")))
            .then_some(Kind::Vague)
    }
}
