//! Joins wordings that differ in a word, such as a city or a user's name, into one pattern.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Token, tokens};

/// Two different words in one place are more likely two statements than one with a variable.
const LEAST_VARIANTS: usize = 3;
/// For each place that is opened. With fewer, a pattern says nothing.
const LEAST_FIXED_WORDS: usize = 2;

#[derive(Debug, PartialEq, Eq)]
pub struct Group {
    pub pattern: String,
    /// Each of the given wordings that fits it. Rarely, one fits two patterns.
    pub members: Vec<usize>,
}

/// Takes different wordings of one level. The result does not depend on their order.
pub fn group(wordings: &[&str]) -> Vec<Group> {
    let wordings: Vec<_> = wordings.iter().map(|text| Vec::from_iter(tokens(text))).collect();
    // Only wordings with the same gaps in the same places can share a pattern.
    let mut frames: HashMap<Vec<Token<'_>>, Vec<usize>> = HashMap::new();
    for (index, tokens) in wordings.iter().enumerate() {
        let frame =
            tokens.iter().map(|token| if let Token::Gap(_) = token { *token } else { Token::AnyWord });
        frames.entry(frame.collect()).or_default().push(index);
    }
    let mut groups = Vec::new();
    for members in frames.into_values() {
        let patterns = widen(members.iter().map(|index| wordings[*index].clone()).collect());
        groups.extend(gather(&patterns, &members, |index| &wordings[index]));
    }
    groups.sort_unstable_by(|a, b| a.pattern.cmp(&b.pattern));
    groups
}

/// Opens one place after another, for as long as that joins any.
fn widen(mut patterns: Vec<Vec<Token<'_>>>) -> Vec<Vec<Token<'_>>> {
    let places = patterns.first().map_or(0, Vec::len);
    let mut before = usize::MAX;
    while (LEAST_VARIANTS..before).contains(&patterns.len()) {
        before = patterns.len();
        for place in 0..places {
            if patterns.iter().any(|tokens| tokens[place] != patterns[0][place]) {
                patterns = open(patterns, place);
            }
        }
    }
    open_together(patterns)
}

/// Words that vary together, such as a city and its country, never differ in just one place.
fn open_together(patterns: Vec<Vec<Token<'_>>>) -> Vec<Vec<Token<'_>>> {
    let mut families: HashMap<_, Vec<_>> = HashMap::new();
    for tokens in patterns {
        let first = tokens.iter().position(|token| matches!(token, Token::Word(_)));
        let is_fixed = |(place, token): &(usize, Token<'_>)| {
            Some(*place) == first || matches!(token, Token::Word(word) if tells_apart(word))
        };
        let fixed: Vec<_> = tokens.iter().copied().enumerate().filter(is_fixed).collect();
        families.entry(fixed).or_default().push(tokens);
    }
    let joined = |family: Vec<Vec<_>>| {
        let varies = |place: &usize| family.iter().any(|tokens| tokens[*place] != family[0][*place]);
        let (places, mut shared): (Vec<_>, _) =
            ((0..family[0].len()).filter(varies).collect(), family[0].clone());
        places.iter().for_each(|place| shared[*place] = Token::AnyWord);
        let is_mostly_fixed = fixed_words(&shared) >= LEAST_FIXED_WORDS * places.len();
        if family.len() >= LEAST_VARIANTS && is_mostly_fixed { vec![shared] } else { family }
    };
    families.into_values().flat_map(joined).collect()
}

fn fixed_words(tokens: &[Token<'_>]) -> usize {
    tokens.iter().filter(|token| matches!(token, Token::Word(_))).count()
}

fn open(patterns: Vec<Vec<Token<'_>>>, place: usize) -> Vec<Vec<Token<'_>>> {
    let (mut kept, mut variants) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for mut tokens in patterns {
        match tokens[place] {
            Token::Word(word) if tells_apart(word) => kept.push(tokens),
            token => {
                tokens[place] = Token::AnyWord;
                variants.entry(tokens).or_default().push(token);
            }
        }
    }
    for (tokens, words) in variants {
        let fixed = fixed_words(&tokens);
        if words.contains(&Token::AnyWord) || (words.len() >= LEAST_VARIANTS && fixed >= LEAST_FIXED_WORDS) {
            kept.push(tokens);
        } else {
            let with = |word| [&tokens[..place], &[word], &tokens[place + 1..]].concat();
            kept.extend(words.into_iter().map(with));
        }
    }
    kept
}

/// A state such as `FAILED` and an exception's class are what a reader looks for.
fn tells_apart(word: &str) -> bool {
    let is_constant = word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_constant || word.ends_with("Exception") || word.ends_with("Error")
}

/// Gives each pattern every wording that fits it, so that its count is that of its search, and drops
/// the patterns that lie within another.
fn gather<'a>(
    patterns: &[Vec<Token<'a>>],
    members: &[usize],
    tokens_of: impl Fn(usize) -> &'a [Token<'a>],
) -> Vec<Group> {
    let open_places = |tokens: &Vec<Token<'_>>| Vec::from_iter(tokens.iter().map(|it| *it == Token::AnyWord));
    let masks: BTreeSet<_> = patterns.iter().map(open_places).collect();
    let numbers: HashMap<_, _> = patterns.iter().map(Vec::as_slice).zip(0_usize..).collect();
    let covering = |tokens: &[Token<'a>]| {
        let masked = |mask: &Vec<bool>| {
            let open = |(token, is_open): (&Token<'a>, &bool)| if *is_open { Token::AnyWord } else { *token };
            numbers.get(&tokens.iter().zip(mask).map(open).collect::<Vec<_>>()[..]).copied()
        };
        masks.iter().filter_map(masked).collect::<BTreeSet<_>>()
    };
    let is_widest: Vec<_> = patterns.iter().map(|pattern| covering(pattern).len() == 1).collect();
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for member in members {
        for number in covering(tokens_of(*member)).into_iter().filter(|number| is_widest[*number]) {
            groups.entry(number).or_default().push(*member);
        }
    }
    let text = |number: usize| patterns[number].iter().map(|token| token.text()).collect();
    groups.into_iter().map(|(number, members)| Group { pattern: text(number), members }).collect()
}
