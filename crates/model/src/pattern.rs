//! Lines grouped by the level and the wording that they share.

use serde::{Deserialize, Serialize};

use crate::{Level, LevelCounts, Notice, Time};

/// In a pattern, a word that has a digit: a number, an id, an address.
pub const VARIABLE: &str = "<#>";
/// In a pattern, any one word.
pub const ANY_WORD: &str = "<*>";
/// In a `pattern:` term, what a list of ids starts with.
pub const PATTERN_IDS_MARK: char = '#';

pub const SPARKLINE_STEPS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PatternList {
    /// The most frequent first.
    pub patterns: Vec<Pattern>,
    /// All matching records.
    pub total: u64,
    /// Those that are in no listed pattern, because there are too many patterns.
    pub unlisted: u64,
    /// What every sparkline spans.
    pub from: Time,
    pub to: Time,
    /// The counts stopped at a limit, so there are more.
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pattern {
    /// A first line, with `<#>` for each word that has a digit and `<*>` for any other that varies.
    /// The search `pattern:"TEXT"` finds such records at any level.
    pub text: String,
    /// That of all its records. Missing if they name none.
    #[serde(default)]
    pub level: Option<Level>,
    /// Finds just its records.
    #[serde(default)]
    pub search: String,
    /// The search `pattern:"#ID"` finds them too, and `pattern:"#ID,ID"` those of several.
    #[serde(default)]
    pub id: String,
    pub levels: LevelCounts,
    /// Counts in equal steps of time.
    pub sparkline: Vec<u64>,
}
