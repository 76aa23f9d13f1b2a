//! The search language's syntax. The store gives it meaning; `docs/search.md` is its manual.

mod field;
mod parser;
#[cfg(test)]
mod tests;
mod whole;

use serde::{Deserialize, Serialize};

use crate::{Level, PATTERN_IDS_MARK, limits};

pub use field::Field;
pub use parser::parse;
pub use whole::{is_whole, whole_around, whole_values};

/// Up to this length a search spells out the patterns that it hides. Past it, it lists their ids.
const SPELLED_OUT_BYTES: usize = 400;

/// Text as a phrase that matches just that text.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The term that finds a pattern's records.
pub fn pattern_term(pattern: &str) -> String {
    format!("pattern:{}", quoted(pattern))
}

/// The search for a pattern's records at one level, or for those of them that name none.
pub fn pattern_search(pattern: &str, level: Option<Level>) -> String {
    let level =
        level.map_or("-level:>=trace".into(), |level| format!("level:{}", level.name().to_ascii_lowercase()));
    format!("{} {level}", pattern_term(pattern))
}

/// A search that also leaves out a listed pattern, unless it would be too long.
pub fn hiding(search: &str, pattern: &crate::Pattern) -> Option<String> {
    let spelled_out = narrowed(search, &format!("-({})", pattern.search));
    let list_start = format!("-pattern:\"{PATTERN_IDS_MARK}");
    let ends_in_list = search.rsplit(' ').next().is_some_and(|term| term.starts_with(&list_start));
    let hiding = match search.strip_suffix('"') {
        Some(open) if ends_in_list && !has_or(search) => format!("{open},{}\"", pattern.id),
        _ if spelled_out.len() <= SPELLED_OUT_BYTES => spelled_out,
        _ => narrowed(search, &format!("{list_start}{}\"", pattern.id)),
    };
    (hiding.len() <= limits::QUERY_BYTES).then_some(hiding)
}

/// The term for this value where it is not part of a longer one.
pub fn whole_term(value: &str) -> String {
    field_term("whole", value)
}

/// The term for just this text, in quotes only where it needs them.
pub fn text_term(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "._-$".contains(c))
        && !["AND", "OR", "NOT"].contains(&text);
    if is_plain { text.into() } else { quoted(text) }
}

/// The term for a field that has just this value.
pub fn field_term(field: &str, value: &str) -> String {
    format!("{field}:{}", text_term(value))
}

/// A search that also needs `term`.
pub fn narrowed(search: &str, term: &str) -> String {
    match search.trim() {
        "" => term.into(),
        // Terms side by side bind tighter than `OR`.
        search if has_or(search) => format!("({search}) {term}"),
        search if search == term || search.ends_with(&format!(" {term}")) => search.into(),
        search => format!("{search} {term}"),
    }
}

/// Outside any brackets and quotes.
fn has_or(search: &str) -> bool {
    search.contains("OR") && matches!(parse(search), Ok(Expr::Any(_)))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// With no parts it matches every record.
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    /// A substring of the message, in any case.
    Text(String),
    /// The same, where it is not part of a longer value.
    Whole(String),
    /// A regular expression found in the message.
    Regex(Regex),
    Level(Comparison, Level),
    Number(NumberField, Comparison, u32),
    Field(TextField, Pattern),
    /// A class named as an exception in the message.
    Exception(Pattern),
    HasStack,
    /// The wording of the message's first line, as a list of patterns gives it; or patterns by their ids.
    Wording(String),
}

impl Expr {
    /// Whether it looks for something, and does not just leave records out.
    pub fn seeks(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::seeks),
            Self::Not(_) => false,
            _ => true,
        }
    }
}

/// A regular expression, with its place in the search in case it does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regex {
    pub source: String,
    /// The character at which `source` starts.
    pub start: usize,
}

/// What a field must hold, in any case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Text with no `*`. What it means depends on the field.
    Plain(String),
    /// The whole value, as the pieces between its stars.
    Wildcard(Vec<String>),
    Regex(Regex),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextField {
    Logger,
    Thread,
    Process,
    Host,
    Container,
    Stream,
    Mdc(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberField {
    Subtask,
    Attempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Below,
    AtMost,
    Equal,
    AtLeast,
    Above,
}

impl Comparison {
    pub fn holds<T: Ord>(self, value: T, bound: T) -> bool {
        match self {
            Self::Below => value < bound,
            Self::AtMost => value <= bound,
            Self::Equal => value == bound,
            Self::AtLeast => value >= bound,
            Self::Above => value > bound,
        }
    }
}

/// A fault in a search, and the characters that it covers, counted from 0 and without `end`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("at character {} of the search: {fault}", start + 1)]
pub struct QueryError {
    pub fault: Fault,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[error("this quote is never closed; add a \" after the phrase")]
    UnclosedQuote,
    #[error("this bracket is never closed; add a ), or put the text in quotes")]
    UnclosedBracket,
    #[error("this bracket closes nothing; remove it, or put the text in quotes")]
    StrayBracket,
    #[error("these brackets are empty; put a term in them")]
    EmptyBrackets,
    #[error("this operator lacks a term; add one, or put the word in quotes")]
    MissingTerm,
    #[error("this field has no value; write one after the colon, or put the text in quotes")]
    MissingValue,
    #[error("this is not a level; write trace, debug, info, warn, error or fatal")]
    BadLevel,
    #[error("this is not a number; write one such as 3 or >0")]
    BadNumber,
    #[error("`has:` takes only `stack`")]
    BadHas,
    #[error("this regular expression is not valid: {0}")]
    BadRegex(String),
    #[error("it nests more than {} deep; remove some brackets", limits::QUERY_DEPTH)]
    TooDeep,
    #[error("it is longer than {} bytes; shorten it", limits::QUERY_BYTES)]
    TooLong,
}
