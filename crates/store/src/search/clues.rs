//! What any match of a regular expression must contain, cut to fit templates and their variables.
//!
//! Clues come from the same syntax tree as the matcher's own regex, and are looked for with the same
//! options, so both fold case alike. They only ever rule rows out.

use std::cmp::Reverse;

use logvane_model::limits;
use regex::{Regex, RegexBuilder, escape};
use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind},
};

use crate::block::Word;

// Each clue is compiled, and more of them rule out little more.
const MOST_CLUES: usize = 4;
const MOST_BRANCHES: usize = 8;

/// Compiles any regex of a search.
pub(super) fn build(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).case_insensitive(true).multi_line(true).size_limit(limits::REGEX_BYTES).build()
}

#[derive(Debug, Default)]
pub(super) struct Clues {
    /// A match has all that one of these asks for. With none, nothing is known.
    pub branches: Vec<Branch>,
    /// It has no anchors, so a match in part of a message is a match in the whole.
    pub ignores_context: bool,
}

#[derive(Debug)]
pub(super) struct Branch {
    /// The longest text that it needs, for messages with no template.
    pub literal: Regex,
    /// The longest first.
    pub clues: Vec<Clue>,
}

/// Text that lies in a template, unless it is a word and lies in one variable.
#[derive(Debug)]
pub(super) struct Clue {
    pub in_template: Regex,
    pub word: Option<Word>,
}

impl Clues {
    pub fn of(regex: &Regex) -> Self {
        let mut parser = ParserBuilder::new().case_insensitive(true).multi_line(true).build();
        let Ok(tree) = parser.parse(regex.as_str()) else { return Self::default() };
        let branches = match tree.kind() {
            HirKind::Alternation(branches) if branches.len() <= MOST_BRANCHES => &branches[..],
            _ => std::slice::from_ref(&tree),
        };
        let branches: Option<_> = branches.iter().map(|branch| Branch::of(branch, regex)).collect();
        Self {
            branches: branches.unwrap_or_default(),
            ignores_context: tree.properties().look_set().is_empty(),
        }
    }
}

impl Branch {
    fn of(tree: &Hir, whole: &Regex) -> Option<Self> {
        let mut literals = vec![String::new()];
        gather_literals(tree, &mut literals);
        // A search for one word would compile the same regex three times.
        let compile = |text: &str| match escape(text) {
            source if source.eq_ignore_ascii_case(whole.as_str()) && !source.contains('\\') => {
                Some(whole.clone())
            }
            source => build(&source).ok(),
        };
        let longest = literals.iter().max_by_key(|literal| literal.len()).filter(|text| !text.is_empty())?;
        let mut pieces: Vec<_> = literals.iter().flat_map(|literal| pieces(literal)).collect();
        pieces.sort_by_key(|(text, _)| Reverse(text.len()));
        pieces.truncate(MOST_CLUES);
        let clues = pieces.into_iter().map(|(text, word)| Some(Clue { in_template: compile(&text)?, word }));
        Some(Self { literal: compile(longest)?, clues: clues.collect::<Option<_>>()? })
    }
}

/// Adds to the last literal for as long as the tree allows only one text, apart from its case.
fn gather_literals(tree: &Hir, literals: &mut Vec<String>) {
    let text = match tree.kind() {
        HirKind::Concat(parts) => return parts.iter().for_each(|part| gather_literals(part, literals)),
        HirKind::Capture(group) => return gather_literals(&group.sub, literals),
        HirKind::Repetition(repeated) if repeated.min > 0 => {
            literals.push(String::new());
            gather_literals(&repeated.sub, literals);
            None
        }
        HirKind::Literal(literal) => {
            str::from_utf8(&literal.0).ok().map(|text| text.chars().map(folded).collect())
        }
        HirKind::Class(Class::Unicode(class)) => {
            let mut members = class.iter().flat_map(|range| range.start()..=range.end()).map(folded);
            members.next().filter(|first| members.all(|other| other == *first)).map(String::from)
        }
        _ => None,
    };
    match (text, literals.last_mut()) {
        (Some(text), Some(last)) => last.push_str(&text),
        _ => literals.push(String::new()),
    }
}

/// One character for all that differ only in case: the ASCII lower-case one, where there is one.
fn folded(character: char) -> char {
    let mut cases = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
    cases.case_fold_simple();
    cases.iter().next().map_or(character, |lowest| lowest.start().to_ascii_lowercase())
}

/// Cuts a literal where a variable could start or end. A word comes with the characters around it.
fn pieces(literal: &str) -> Vec<(String, Option<Word>)> {
    let characters: Vec<_> = literal.chars().collect();
    let runs: Vec<_> =
        characters.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric()).collect();
    let piece = |(index, run): (usize, &&[char])| {
        let text = String::from_iter(*run);
        if !run[0].is_ascii_alphanumeric() {
            // A single one is part of its neighbour's clue.
            return (run.len() > 1 || runs.len() == 1).then_some((text, None));
        }
        let before = runs[..index].last().and_then(|run| run.last()).copied();
        let after = runs.get(index + 1).map(|run| run[0]);
        let in_context = before.into_iter().chain(text.chars()).chain(after).collect();
        Some((in_context, Some(Word { text, before, after })))
    };
    runs.iter().enumerate().filter_map(piece).collect()
}
