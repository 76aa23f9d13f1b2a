//! Looks for text or a regex in a block's messages, and rebuilds only the ones that can match.

use std::ops::Range;

use logvane_model::query::is_whole;
use logvane_parse::wording::wording_of;
use regex::Regex;

use super::clues::{Branch, Clues};
use crate::{
    Rows,
    block::{Damaged, Messages, PLAIN, Template},
};

/// The Kelvin sign and the long s match `k` and `s`, so with them a word can run from a template
/// into a variable. No other character outside ASCII folds into it.
const FOLD_INTO_ASCII: [char; 2] = ['\u{212a}', '\u{17f}'];

#[derive(Debug)]
pub(super) struct TextTest {
    regex: Regex,
    clues: Clues,
    /// A match counts only where it is not part of a longer value.
    must_be_whole: bool,
}

/// What is known about the rows of one template without rebuilding any.
enum Prospect {
    NoneMatch,
    AllMatch,
    /// Only these may.
    Marked(Vec<bool>),
    Unknown,
}

impl Prospect {
    fn mark(&mut self, index: usize, rows: usize) {
        if let Self::NoneMatch = self {
            *self = Self::Marked(vec![false; rows]);
        }
        if let Self::Marked(marks) = self {
            marks[index] = true;
        }
    }
}

impl TextTest {
    pub fn new(regex: Regex) -> Self {
        Self { clues: Clues::of(&regex), regex, must_be_whole: false }
    }

    pub fn whole(regex: Regex) -> Self {
        Self { must_be_whole: true, ..Self::new(regex) }
    }

    /// The matches that are not empty.
    pub fn matches(&self, message: &str) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let found = self.regex.find_at(message, from)?.range();
                if !found.is_empty() && (!self.must_be_whole || is_whole(message, &found)) {
                    from = found.end;
                    return Some(found);
                }
                from = found.start + message[found.start..].chars().next()?.len_utf8();
            }
        })
    }

    pub fn keep_matching(&self, rows: &Rows, candidates: &mut Vec<u32>) -> Result<(), Damaged> {
        let mut prospects = vec![self.plain_prospect(rows)?];
        for template in rows.templates() {
            prospects.push(self.prospect(rows, template)?);
        }
        let prospects_of_shapes = || rows.shapes.iter().map(|shape| &prospects[shape.template as usize]);
        let passing = prospects_of_shapes().map(|prospect| !matches!(prospect, Prospect::NoneMatch));
        keep_by_index(candidates, passing.collect(), || rows.shape_of())?;
        if prospects.iter().all(|prospect| matches!(prospect, Prospect::NoneMatch | Prospect::AllMatch)) {
            return Ok(());
        }
        keep_by_message(rows, candidates, |messages, row| {
            let (template, index) = messages.locate(row);
            Ok(match &prospects[template as usize] {
                Prospect::AllMatch => true,
                Prospect::Marked(marks) if !marks[index] => false,
                _ if self.must_be_whole => self.matches(messages.get(row)?).next().is_some(),
                _ => self.regex.is_match(messages.get(row)?),
            })
        })
    }

    fn plain_prospect(&self, rows: &Rows) -> Result<Prospect, Damaged> {
        if self.clues.branches.is_empty() {
            return Ok(Prospect::Unknown);
        }
        let (plain, mut prospect) = (rows.plain()?, Prospect::NoneMatch);
        for Branch { literal, .. } in &self.clues.branches {
            let (mut from, mut index) = (0, 0);
            while let Some(found) = literal.find_at(&plain.text, from) {
                let passed = plain.ends[index..].iter().position(|end| found.start() < *end as usize);
                index += passed.ok_or(Damaged)?;
                prospect.mark(index, plain.ends.len());
                from = plain.ends[index] as usize;
            }
        }
        Ok(prospect)
    }

    fn prospect(&self, rows: &Rows, template: &Template) -> Result<Prospect, Damaged> {
        let text = &template.text;
        if self.clues.branches.is_empty() || (!text.is_ascii() && text.contains(FOLD_INTO_ASCII)) {
            return Ok(self.prospect_from_text(template));
        }
        let mut prospect = Prospect::NoneMatch;
        for branch in &self.clues.branches {
            let missing = branch.clues.iter().filter(|clue| !clue.in_template.is_match(text));
            let words = missing
                .map(|clue| clue.word.as_ref().filter(|word| template.slots_for(word).next().is_some()));
            let Some(words) = words.collect::<Option<Vec<_>>>() else { continue };
            let Some(longest) = words.first() else { return Ok(self.prospect_from_text(template)) };
            rows.find_in_slots(template, longest, |index| prospect.mark(index, template.rows))?;
        }
        Ok(prospect)
    }

    fn prospect_from_text(&self, template: &Template) -> Prospect {
        let ignores_context = self.clues.ignores_context && !self.must_be_whole;
        let always = ignores_context && template.fragments().any(|text| self.regex.is_match(text));
        if always { Prospect::AllMatch } else { Prospect::Unknown }
    }
}

/// Keeps the rows whose wording fits. A template settles that for all of its rows.
pub(super) fn keep_fitting(
    fits: impl Fn(&str) -> bool,
    rows: &Rows,
    candidates: &mut Vec<u32>,
) -> Result<(), Damaged> {
    let templates = rows.templates().iter().map(|template| fits(&template.wording()));
    let may_fit: Vec<_> = [true].into_iter().chain(templates).collect();
    let passing = rows.shapes.iter().map(|shape| may_fit[shape.template as usize]);
    keep_by_index(candidates, passing.collect(), || rows.shape_of())?;
    keep_by_message(rows, candidates, |messages, row| {
        Ok(messages.locate(row).0 != PLAIN || fits(&wording_of(messages.get(row)?)))
    })
}

/// Keeps the rows whose value in a dictionary column passes. The column is unpacked only if some do and some do not.
pub(super) fn keep_by_index<'a>(
    candidates: &mut Vec<u32>,
    passing: Vec<bool>,
    column: impl FnOnce() -> Result<&'a [u32], Damaged>,
) -> Result<(), Damaged> {
    if !passing.contains(&true) {
        candidates.clear();
    } else if passing.contains(&false) {
        // `retain` would branch on each row, and which rows pass is as good as random.
        let (column, mut kept) = (column()?, 0);
        for index in 0..candidates.len() {
            let row = candidates[index];
            candidates[kept] = row;
            kept += usize::from(passing[column[row as usize] as usize]);
        }
        candidates.truncate(kept);
    }
    Ok(())
}

pub(super) fn keep_by_message(
    rows: &Rows,
    candidates: &mut Vec<u32>,
    passes: impl Fn(&mut Messages<'_>, u32) -> Result<bool, Damaged>,
) -> Result<(), Damaged> {
    if candidates.is_empty() {
        return Ok(());
    }
    let (mut messages, mut outcome) = (rows.messages()?, Ok(()));
    candidates.retain(|row| passes(&mut messages, *row).inspect_err(|_| outcome = Err(Damaged)) == Ok(true));
    outcome
}
