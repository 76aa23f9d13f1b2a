//! A short name for a pattern at one level, so that a search can hide hundreds of patterns.
//!
//! An id is a digit for the level, a hash of the text, and the place of each `<*>`: `23fa9c2d10e.4`.
//! The places let a wording be tested with no list of patterns at hand. Links hold ids, so they never change.

use std::collections::{BTreeMap, BTreeSet};

use logvane_model::{Level, LevelCounts, PATTERN_IDS_MARK};

use super::{Token, tokens};

const HASH_DIGITS: usize = 10;

pub fn pattern_id(pattern: &str, level: Option<Level>) -> String {
    let tokens = Vec::from_iter(tokens(pattern));
    let level = LevelCounts::levels().position(|known| known == level).unwrap_or_default();
    let mut id = format!("{level}{:0HASH_DIGITS$x}", hash(&tokens, &[]));
    for place in (0..tokens.len()).filter(|place| tokens[*place] == Token::AnyWord) {
        id += &format!(".{place}");
    }
    id
}

/// Patterns of one level: their hashes, by the places of their `<*>`.
#[derive(Debug, Default)]
pub struct PatternIds(BTreeMap<Vec<usize>, BTreeSet<u64>>);

impl PatternIds {
    /// Reads `#ID,ID`. No pattern is written like that, since none has a digit.
    pub fn by_level(list: &str) -> Option<BTreeMap<Option<Level>, Self>> {
        let mut levels = BTreeMap::<_, Self>::new();
        for id in list.strip_prefix(PATTERN_IDS_MARK)?.split(',') {
            let mut parts = id.split('.');
            let (level, hash) = parts.next()?.split_at_checked(1)?;
            let level = LevelCounts::levels().nth(level.parse().ok()?)?;
            let places = parts.map(|place| place.parse().ok()).collect::<Option<_>>()?;
            let hashes = levels.entry(level).or_default().0.entry(places).or_default();
            hashes.insert(u64::from_str_radix(hash, 16).ok()?);
        }
        Some(levels)
    }

    /// Whether one of the patterns stands for this wording.
    pub fn fits(&self, wording: &str) -> bool {
        let tokens = Vec::from_iter(tokens(wording));
        self.0.iter().any(|(places, hashes)| hashes.contains(&hash(&tokens, places)))
    }
}

/// FNV-1a of the text, with `<*>` for any word at the open places.
fn hash(tokens: &[Token<'_>], open_places: &[usize]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for (place, token) in tokens.iter().enumerate() {
        let is_open = open_places.contains(&place) && Token::AnyWord.covers(*token);
        for byte in if is_open { Token::AnyWord } else { *token }.text().bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    (hash ^ (hash >> (4 * HASH_DIGITS))) % (1 << (4 * HASH_DIGITS))
}
