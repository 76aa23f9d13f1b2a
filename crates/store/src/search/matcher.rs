//! The one matcher: what a search means, for history, the tail and the Flume table alike.

use logvane_model::{
    Level, LevelCounts,
    query::{self, Comparison, Expr, Fault, NumberField, Pattern, QueryError, TextField},
};
use logvane_parse::{
    Origin, Site, Trace, exception_classes,
    wording::{PatternIds, fits},
};
use regex::{Regex, escape};

use super::{
    clues::build,
    text::{TextTest, keep_by_index, keep_by_message, keep_fitting},
    values::{number_in, text_in},
};
use crate::{
    Rows,
    block::{Damaged, Summary},
};

/// More would only slow down whoever draws them.
const MOST_HIGHLIGHTS: usize = 64;

/// A compiled search. The default matches every record.
#[derive(Debug)]
pub struct Matcher(Test);

#[derive(Debug)]
enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Level(Comparison, Level),
    Number(NumberField, Comparison, u32),
    Field(TextField, Regex),
    Text(TextTest),
    Exception(Regex),
    HasStack,
    Wording(String),
    WordingIds(PatternIds),
}

impl Default for Matcher {
    fn default() -> Self {
        Self(Test::All(Vec::new()))
    }
}

impl Matcher {
    pub fn new(expr: &Expr) -> Result<Self, QueryError> {
        Test::compile(expr).map(Self)
    }

    /// Keeps the rows that match. Both lists ascend.
    pub(crate) fn filter(&self, rows: &Rows, candidates: Vec<u32>) -> Result<Vec<u32>, Damaged> {
        self.0.filter(rows, candidates)
    }

    /// Where in a message the text that is searched for stands, in order and with no overlap.
    pub fn highlights(&self, message: &str) -> Vec<[usize; 2]> {
        let mut spans = Vec::new();
        self.0.find_text(message, true, &mut spans);
        spans.sort_unstable();
        spans.dedup_by(|[start, end], [_, before]| {
            let overlaps = start <= before;
            if overlaps {
                *before = (*before).max(*end);
            }
            overlaps
        });
        spans.truncate(MOST_HIGHLIGHTS);
        spans
    }

    /// The levels that match, if nothing else decides.
    pub(crate) fn levels(&self) -> Option<Vec<Option<Level>>> {
        let mut levels = Vec::new();
        for level in LevelCounts::levels() {
            let [plain, cause, stack] =
                [Trace::None, Trace::Cause, Trace::Stack].map(|trace| self.0.verdict(level, trace));
            if plain != cause || plain != stack {
                return None;
            }
            levels.extend(plain?.then_some(level));
        }
        Some(levels)
    }

    /// Whether a block with this summary can be passed over.
    pub(crate) fn rules_out(&self, summary: &Summary) -> bool {
        self.matching(summary).is_some_and(|matching| matching.total() == 0)
    }

    /// How many of a block's records match, where its summary is enough to tell.
    pub(crate) fn matching(&self, summary: &Summary) -> Option<LevelCounts> {
        let mut matching = LevelCounts::default();
        let at_most = if summary.has_causes { Trace::Cause } else { Trace::None };
        for level in LevelCounts::levels() {
            let stacks = summary.stacks.of(level);
            let others = summary.counts.of(level).saturating_sub(stacks);
            for (trace, records) in [(Trace::Stack, stacks), (at_most, others)] {
                if records > 0 && self.0.verdict(level, trace)? {
                    *matching.of_mut(level) += records;
                }
            }
        }
        Some(matching)
    }
}

impl Test {
    fn compile(expr: &Expr) -> Result<Self, QueryError> {
        let parts = |parts: &[Expr]| {
            let mut tests = parts.iter().map(Self::compile).collect::<Result<Vec<_>, _>>()?;
            tests.sort_by_key(Self::cost);
            Ok::<_, QueryError>(tests)
        };
        Ok(match expr {
            Expr::All(all) => Self::All(parts(all)?),
            Expr::Any(any) => Self::Any(parts(any)?),
            Expr::Not(inner) => Self::Not(Box::new(Self::compile(inner)?)),
            Expr::Text(text) if text.is_empty() => Self::All(Vec::new()),
            Expr::Text(text) => Self::Text(TextTest::new(generated(&escape(text))?)),
            Expr::Whole(text) => Self::Text(TextTest::whole(generated(&escape(text))?)),
            Expr::Regex(regex) => Self::Text(TextTest::new(written(regex)?)),
            Expr::Level(comparison, level) => Self::Level(*comparison, *level),
            Expr::Number(field, comparison, bound) => Self::Number(*field, *comparison, *bound),
            Expr::Field(field, pattern) => {
                let around_plain = match field {
                    TextField::Logger => CLASS_NAME,
                    TextField::Thread => WHOLE_WORDS,
                    _ => WHOLE_VALUE,
                };
                Self::Field(field.clone(), field_regex(pattern, around_plain)?)
            }
            Expr::Exception(pattern) => Self::Exception(field_regex(pattern, CLASS_NAME)?),
            Expr::HasStack => Self::HasStack,
            Expr::Wording(pattern) => match PatternIds::by_level(pattern) {
                Some(levels) => {
                    let of_level = |(level, ids)| Self::All(vec![Self::at(level), Self::WordingIds(ids)]);
                    Self::Any(levels.into_iter().map(of_level).collect())
                }
                None => Self::Wording(pattern.clone()),
            },
        })
    }

    /// The records of just this level, or those that name none.
    fn at(level: Option<Level>) -> Self {
        match level {
            Some(level) => Self::Level(Comparison::Equal, level),
            None => Self::Not(Box::new(Self::Level(Comparison::AtLeast, Level::Trace))),
        }
    }

    fn find_text(&self, message: &str, is_wanted: bool, spans: &mut Vec<[usize; 2]>) {
        match self {
            Self::All(tests) | Self::Any(tests) => {
                tests.iter().for_each(|test| test.find_text(message, is_wanted, spans));
            }
            Self::Not(test) => test.find_text(message, !is_wanted, spans),
            Self::Text(test) if is_wanted => {
                spans.extend(
                    test.matches(message).take(MOST_HIGHLIGHTS).map(|found| [found.start, found.end]),
                );
            }
            _ => {}
        }
    }

    /// Cheap tests go first, and those of cost 0 never unpack a block's text.
    fn cost(&self) -> u8 {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().map(Self::cost).max().unwrap_or(0),
            Self::Not(test) => test.cost(),
            Self::Level(..) | Self::Number(..) | Self::Field(..) | Self::HasStack => 0,
            Self::Exception(_) | Self::Wording(_) | Self::WordingIds(_) => 1,
            Self::Text(_) => 2,
        }
    }

    /// The result for every record of a level and trace, or `None` if it depends on more than that.
    fn verdict(&self, level: Option<Level>, trace: Trace) -> Option<bool> {
        let combine = |tests: &[Self], decisive: bool| {
            let verdicts = || tests.iter().map(|test| test.verdict(level, trace));
            if verdicts().any(|verdict| verdict == Some(decisive)) {
                Some(decisive)
            } else {
                verdicts().all(|verdict| verdict.is_some()).then_some(!decisive)
            }
        };
        match self {
            Self::All(tests) => combine(tests, false),
            Self::Any(tests) => combine(tests, true),
            Self::Not(test) => test.verdict(level, trace).map(|verdict| !verdict),
            Self::Level(comparison, bound) => {
                Some(level.is_some_and(|level| comparison.holds(level, *bound)))
            }
            Self::HasStack => Some(trace == Trace::Stack),
            Self::Exception(_) if trace == Trace::None => Some(false),
            _ => None,
        }
    }

    fn filter(&self, rows: &Rows, mut candidates: Vec<u32>) -> Result<Vec<u32>, Damaged> {
        if candidates.is_empty() {
            return Ok(candidates);
        }
        match self {
            Self::All(tests) => {
                return tests.iter().try_fold(candidates, |left, test| test.filter(rows, left));
            }
            Self::Any(tests) => {
                let mut failed = candidates.clone();
                for test in tests {
                    let passed = test.filter(rows, failed.clone())?;
                    remove_all(&mut failed, &passed);
                }
                remove_all(&mut candidates, &failed);
            }
            Self::Not(test) => {
                let passed = test.filter(rows, candidates.clone())?;
                remove_all(&mut candidates, &passed);
            }
            Self::Level(..) | Self::HasStack | Self::Field(TextField::Logger, _) => {
                self.keep_shapes(rows, &mut candidates)?;
            }
            Self::Number(..) | Self::Field(..) => {
                let passing = rows.origins()?.iter().map(|origin| self.passes_origin(origin)).collect();
                keep_by_index(&mut candidates, passing, || rows.origin_of())?;
            }
            Self::Text(test) => test.keep_matching(rows, &mut candidates)?,
            Self::Wording(pattern) => keep_fitting(|wording| fits(pattern, wording), rows, &mut candidates)?,
            Self::WordingIds(ids) => keep_fitting(|wording| ids.fits(wording), rows, &mut candidates)?,
            Self::Exception(regex) => {
                self.keep_shapes(rows, &mut candidates)?;
                keep_by_message(rows, &mut candidates, |messages, row| {
                    Ok(exception_classes(messages.get(row)?).any(|class| regex.is_match(class)))
                })?;
            }
        }
        Ok(candidates)
    }

    /// Drops the rows whose site and trace are enough to fail them.
    fn keep_shapes(&self, rows: &Rows, candidates: &mut Vec<u32>) -> Result<(), Damaged> {
        let may_pass = |site: &Site<'_>, trace| match self {
            Self::Field(_, regex) => !site.logger.is_empty() && regex.is_match(site.logger),
            _ => self.verdict(site.level, trace) != Some(false),
        };
        let sites = rows.sites()?;
        let passing = sites.iter().zip(&rows.shapes).map(|(site, shape)| may_pass(site, shape.trace));
        keep_by_index(candidates, passing.collect(), || rows.shape_of())
    }

    fn passes_origin(&self, origin: &Origin<'_>) -> bool {
        match self {
            Self::Number(field, comparison, bound) => {
                number_in(origin, *field).is_some_and(|value| comparison.holds(value, *bound))
            }
            Self::Field(field, regex) => text_in(origin, field).is_some_and(|value| regex.is_match(value)),
            _ => false,
        }
    }
}

// What plain text must have before and after it in a field.
const WHOLE_VALUE: [&str; 2] = [r"\A", r"\z"];
const CLASS_NAME: [&str; 2] = [r"(?:\A|[.$])", r"\z"];
const WHOLE_WORDS: [&str; 2] = [r"(?:\A|[^0-9a-z])", r"(?:\z|[^0-9a-z])"];

fn field_regex(pattern: &Pattern, [before, after]: [&str; 2]) -> Result<Regex, QueryError> {
    match pattern {
        Pattern::Plain(text) => generated(&format!("{before}{}{after}", escape(text))),
        Pattern::Wildcard(pieces) => {
            let pieces: Vec<_> = pieces.iter().map(|piece| escape(piece)).collect();
            generated(&format!(r"\A{}\z", pieces.join("(?s:.*)")))
        }
        Pattern::Regex(regex) => written(regex),
    }
}

/// A regex made from escaped text, which only its size can spoil.
fn generated(source: &str) -> Result<Regex, QueryError> {
    build(source).or(Err(QueryError { fault: Fault::TooLong, start: 0, end: 1 }))
}

fn written(regex: &query::Regex) -> Result<Regex, QueryError> {
    build(&regex.source).map_err(|error| {
        // The library's message repeats the pattern and ends with the reason.
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let end = regex.start + regex.source.chars().count();
        QueryError { fault: Fault::BadRegex(reason.into()), start: regex.start, end }
    })
}

/// Both lists ascend, and `unwanted` is part of `rows`.
fn remove_all(rows: &mut Vec<u32>, unwanted: &[u32]) {
    let mut unwanted = unwanted.iter().peekable();
    rows.retain(|row| unwanted.next_if_eq(&row).is_none());
}
