//! Finds the words that a pattern's `<*>` must not hide.
//!
//! One place holds a user's name, and another an outcome such as `accepted`. Only their counts tell them
//! apart: names are many and new ones keep coming, while outcomes are a few words that come again and again.

use std::collections::BTreeMap;

use logvane_model::VARIABLE;

use super::{Group, Token, tokens};

/// With more different words than this, a place holds names.
const FEW_WORDS: usize = 12;
/// It also does if each of two logs has this many, and none of the other's.
const LEAST_REPLACED_WORDS: usize = 4;
/// With more words than this in a place, a log must have so many lines for each before it can lack one.
const VERY_FEW_WORDS: u64 = 4;
const LINES_TO_MEET_A_WORD: u64 = 8;
/// A word is rare if another in its place has this many times its lines.
const RARE_TIMES: u64 = 20;
/// A word's share of a pattern's lines has changed if it is this many times as large in one log.
const CHANGED_TIMES: u128 = 4;
/// Among names, a word matters only with this many lines and a third of the pattern's.
const LEAST_DOMINANT_LINES: u64 = 10;
/// Shorter ones, such as `bad` and `added`, are words.
const SHORTEST_HEX_ID: usize = 6;

/// Splits a pattern by the words of each place that has a rare one. Takes its wordings with their lines.
pub fn split_at_rare_words(pattern: &str, wordings: &[(&str, u64)]) -> Vec<Group> {
    let pattern = Vec::from_iter(tokens(pattern));
    let mut places = open_places(&pattern, wordings.iter().map(|(text, lines)| (*text, [*lines, 0])));
    places.retain(Place::has_rare_word);
    let mut groups = BTreeMap::<String, Vec<usize>>::new();
    for (member, (wording, _)) in wordings.iter().enumerate() {
        let is_split = |at: usize| places.iter().any(|place| place.at == at);
        let narrowed = tokens(wording).zip(&pattern).enumerate();
        let text = narrowed.map(|(at, (own, shared))| if is_split(at) { own.text() } else { shared.text() });
        groups.entry(text.collect()).or_default().push(member);
    }
    groups.into_iter().map(|(pattern, members)| Group { pattern, members }).collect()
}

/// A narrower pattern for each word that only one of two logs has, or has much more of.
/// Takes the pattern's wordings with their lines in each log.
pub fn changed_words(pattern: &str, wordings: &[(&str, [u64; 2])]) -> Vec<Group> {
    let pattern = Vec::from_iter(tokens(pattern));
    let mut groups = Vec::<Group>::new();
    for place in open_places(&pattern, wordings.iter().copied()) {
        for (word, Uses { members, .. }) in place.changed_words() {
            // A word that a line says twice is one change.
            if groups.iter().all(|known| known.members != *members) {
                let mut texts = Vec::from_iter(pattern.iter().map(|token| token.text()));
                texts[place.at] = word;
                groups.push(Group { pattern: texts.concat(), members: members.clone() });
            }
        }
    }
    groups
}

/// One `<*>` of a pattern, and the words that it stands for.
struct Place<'a> {
    at: usize,
    words: BTreeMap<&'a str, Uses>,
}

#[derive(Default)]
struct Uses {
    /// In each of two logs.
    lines: [u64; 2],
    members: Vec<usize>,
}

fn open_places<'a>(
    pattern: &[Token<'_>],
    wordings: impl Iterator<Item = (&'a str, [u64; 2])>,
) -> Vec<Place<'a>> {
    let open = (0..pattern.len()).filter(|at| pattern[*at] == Token::AnyWord);
    let mut places = Vec::from_iter(open.map(|at| Place { at, words: BTreeMap::new() }));
    for (member, (wording, lines)) in wordings.enumerate() {
        let tokens = Vec::from_iter(tokens(wording));
        for place in &mut places {
            let uses = place.words.entry(tokens[place.at].text()).or_default();
            uses.lines = [uses.lines[0] + lines[0], uses.lines[1] + lines[1]];
            uses.members.push(member);
        }
    }
    // Now and then a hexadecimal id has no digit.
    for place in places.iter_mut().filter(|place| place.words.contains_key(VARIABLE)) {
        place.words.retain(|word, _| {
            word.len() < SHORTEST_HEX_ID || !word.bytes().all(|byte| byte.is_ascii_hexdigit())
        });
    }
    places
}

impl<'a> Place<'a> {
    fn has_rare_word(&self) -> bool {
        let most = self.counts(0).max().unwrap_or(0);
        self.holds_outcomes() && self.counts(0).any(|lines| lines * RARE_TIMES <= most)
    }

    fn changed_words(&self) -> impl Iterator<Item = (&'a str, &Uses)> {
        let totals = [0, 1].map(|log| self.counts(log).sum::<u64>());
        let holds_outcomes = self.holds_outcomes();
        let is_long_enough = [0, 1].map(|log| self.has_met_its_words(totals[log], totals[1 - log]));
        let has_more = move |lines: [u64; 2], log: usize, other: usize| {
            let share = |of: usize, by: usize| u128::from(lines[of]) * u128::from(totals[by]);
            let dominates = lines[log] >= LEAST_DOMINANT_LINES && 3 * lines[log] >= totals[log];
            let is_telling =
                if holds_outcomes { is_long_enough[other] } else { dominates && totals[other] > 0 };
            is_telling && lines[log] > 0 && share(log, other) >= CHANGED_TIMES * share(other, log)
        };
        let words = self.words.iter().map(|(word, uses)| (*word, uses));
        words.filter(move |(_, uses)| has_more(uses.lines, 0, 1) || has_more(uses.lines, 1, 0))
    }

    /// A short log lacks words by chance, as it does some of ten cities. Of very few words it seldom does.
    fn has_met_its_words(&self, lines: u64, other_lines: u64) -> bool {
        let words = self.words.len() as u64;
        let is_enough_for_few = lines > 0 && (lines >= 2 * words || 2 * lines >= other_lines);
        if words <= VERY_FEW_WORDS { is_enough_for_few } else { lines >= LINES_TO_MEET_A_WORD * words }
    }

    fn holds_outcomes(&self) -> bool {
        let in_both_logs = || self.words.values().map(|uses| uses.lines[0] + uses.lines[1]);
        let come_again = 3 * in_both_logs().filter(|lines| *lines == 1).sum::<u64>() <= in_both_logs().sum();
        let [first, second] = [0, 1].map(|log| self.counts(log).count());
        let are_replaced = first + second == self.words.len() && first.min(second) >= LEAST_REPLACED_WORDS;
        self.words.len() <= FEW_WORDS && come_again && !are_replaced
    }

    /// The lines of each word that one log has.
    fn counts(&self, log: usize) -> impl Iterator<Item = u64> {
        self.words.values().map(move |uses| uses.lines[log]).filter(|lines| *lines > 0)
    }
}
