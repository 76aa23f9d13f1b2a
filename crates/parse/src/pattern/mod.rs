//! The pattern engine: a log4j or logback pattern, compiled to steps that read a record's first line.

mod compile;
mod field;
mod matcher;
mod syntax;
mod words;

use logvane_model::Level;

pub(crate) use field::{Field, Role};
pub(crate) use matcher::Match;

use crate::time::{DateFormat, Zone};

pub(crate) struct Pattern {
    steps: Vec<Step>,
    /// The zone that `%d` names.
    zone: Option<Zone>,
    /// Whether it holds a time or a level. One that does not may fit nearly any line.
    is_selective: bool,
}

enum Step {
    Literal(Vec<u8>),
    /// That many spaces, or failing that however many there are.
    Spaces(usize),
    /// The padding before a value of this width.
    Indent(usize),
    /// The padding after a value of this width.
    Fill(usize),
    Date(DateFormat),
    /// Each way of writing a level, longest first.
    Level(Vec<(String, Level)>),
    Field(Field),
    /// That many of the next steps may be missing.
    Optional(usize),
    Message,
    /// It exists only while compiling, as does `Exception`.
    Newline,
    Exception,
}

impl Pattern {
    /// The fields that a match of this pattern found in `line`, without their padding.
    pub fn fields<'a>(
        &'a self,
        found: &'a Match,
        line: &'a str,
    ) -> impl Iterator<Item = (&'a Field, &'a str)> {
        found.captures.iter().filter_map(|(step, range)| match &self.steps[*step] {
            Step::Field(field) => Some((field, line.get(range.clone())?.trim_ascii())),
            _ => None,
        })
    }
}
