//! Finds passwords, keys and tokens in text, and puts a mark in their place.
//!
//! Every secret stands next to a **clue**, such as `password` or `://`. One fast pass finds the clues,
//! and only the text around them is read closely. Masking masked text changes nothing.

mod forms;
mod named;
mod values;

use std::{borrow::Cow, cell::RefCell, ops::Range, sync::LazyLock};

use regex::bytes::Regex;
use serde_json::Value;

/// Flink's own mark.
pub const MASK: &str = "******";

/// The edition of the rules. Blocks say which masked them, so raise it when the rules find more.
pub const RULES: u8 = 1;

/// In lower case. Of two that start alike, the longer is first.
const CLUES: [&str; 34] = [
    "://",
    "jdbc:oracle:",
    "lv_",
    "eyj",
    "bearer ",
    "private key",
    "identified by",
    "pass",
    "pwd",
    "secret key",
    "secret",
    "token",
    "credential",
    "authorization",
    "authp",
    "auth-p",
    "cookie",
    "user.info",
    "user-info",
    "api key",
    "access key",
    "_key",
    "-key",
    ".key",
    "?key=",
    "&key=",
    "ikey",
    "sskey",
    "tkey",
    "ekey",
    "sig=",
    "signature=",
    "密码",
    "(sensitive",
];
const LONGEST_CLUE: usize = "authorization".len();
/// As it starts, Flink logs each of its arguments in a record of its own, with this before it.
const ARGUMENT: &str = "    ";
/// It hides one that has a word such as `password`, but not the value that follows it.
const HIDDEN_ARGUMENT: &str = "****** (sensitive information)";
/// Text is put in lower case this much at a time, which stays in the processor's cache.
const CHUNK_BYTES: usize = 16 << 10;

/// A search in any case would have too many spellings for the vectorised finder.
static FINDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&CLUES.map(regex::escape).join("|")).expect("the clues are plain text"));

thread_local! {
    static LOWERED: RefCell<Vec<u8>> = RefCell::default();
}

/// What to do with secrets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    Mask,
    Keep,
}

impl Secrets {
    pub fn treat(self, text: &str) -> Cow<'_, str> {
        if self == Self::Mask { mask(text) } else { text.into() }
    }
}

/// `text` with the value of each secret replaced by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut copied, mut read) = (String::new(), 0, 0);
    for clue in clues(text.as_bytes()) {
        if clue.start < read {
            continue;
        }
        let secret = forms::secret_at(text, clue.clone()).or_else(|| {
            let name = named::name_around(text, clue)?;
            read = name.end;
            named::secret_after(text, name)
        });
        if let Some(secret) =
            secret.filter(|secret| secret.start >= copied && !is_blank(&text[secret.clone()]))
        {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, read) = (secret.end, secret.end);
        }
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// Like [`mask`], for a message that may be the value of what the message before it names.
pub fn mask_after<'a>(previous: &str, message: &'a str) -> Cow<'a, str> {
    let names_secret = |flag: &str| {
        flag == HIDDEN_ARGUMENT || (flag.starts_with("--") && mask(&format!("{flag} x")).ends_with(MASK))
    };
    let is_value = |value: &str| !value.starts_with(['-', '*', ' ']);
    match (previous.strip_prefix(ARGUMENT), message.strip_prefix(ARGUMENT)) {
        (Some(flag), Some(value)) if is_value(value) && names_secret(flag) => {
            [ARGUMENT, MASK].concat().into()
        }
        _ => mask(message),
    }
}

/// Like [`mask`], for a value whose name is kept apart from it, as in the MDC.
pub fn mask_field<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    if !may_hold_one(name.as_bytes()) {
        return mask(value);
    }
    match named::secret_in_field(name, value).filter(|secret| !is_blank(&value[secret.clone()])) {
        Some(secret) => format!("{}{MASK}", &value[..secret.start]).into(),
        None => mask(value),
    }
}

/// JSON with each of its strings masked. `None` if it has no clue, or is no JSON.
pub fn mask_json(json: &[u8]) -> Option<Vec<u8>> {
    let mut value = may_hold_one(json).then(|| serde_json::from_slice(json).ok())??;
    mask_strings(&mut value);
    Some(value.to_string().into())
}

fn mask_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(fields) => fields.values_mut().for_each(mask_strings),
        _ => {}
    }
}

/// Text for which this is false has no secret, and nor has any part of it.
pub fn may_hold_one(text: &[u8]) -> bool {
    !clues(text).is_empty()
}

/// Where secrets may be, in order.
pub fn clues(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    LOWERED.with_borrow_mut(|lowered| {
        for start in (0..text.len()).step_by(CHUNK_BYTES) {
            let chunk = &text[start..text.len().min(start + CHUNK_BYTES + LONGEST_CLUE)];
            lowered.clear();
            lowered.extend(chunk.iter().map(u8::to_ascii_lowercase));
            let own = FINDER.find_iter(lowered).take_while(|clue| clue.start() < CHUNK_BYTES);
            found.extend(own.map(|clue| start + clue.start()..start + clue.end()));
        }
    });
    found
}

/// Whether a value only says that there is none, that it is hidden, or what its type is. That is worth reading.
fn is_blank(value: &str) -> bool {
    const COLUMN_TYPES: [&str; 4] = ["STRING", "BYTES", "BIGINT", "INT"];
    const BLANKS: [&str; 9] = ["null", "none", "true", "false", "yes", "no", "[hidden]", "<redacted>", "?"];
    value.bytes().all(|byte| byte == b'*')
        || BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(value))
        || COLUMN_TYPES.contains(&value)
        || value.starts_with("VARCHAR")
        || (value.starts_with("${") && value.ends_with('}'))
}

/// The length of the start of `text` whose bytes all fit. `fits` treats all bytes over 127 alike.
fn run(text: &str, fits: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !fits(byte)).unwrap_or(text.len())
}
