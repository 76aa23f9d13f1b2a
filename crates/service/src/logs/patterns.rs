//! The selected lines, grouped by their level and wording.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use logvane_model::{Level, LogFilter, Pattern, PatternList, Result, limits, query};
use logvane_parse::wording::{self, Group};
use logvane_store::{Usage, Wordings};

use crate::{Caller, Right, Service};

/// A pattern at one level, and the wordings that fit it.
pub struct Family<'a> {
    pub level: Option<Level>,
    pub text: String,
    pub wordings: Vec<&'a str>,
}

/// One set of patterns for all of these, so that their counts can be compared.
pub fn patterns_of<'a>(all: impl IntoIterator<Item = &'a Wordings>) -> Vec<Family<'a>> {
    let mut by_level = BTreeMap::<_, BTreeSet<&str>>::new();
    for ((_, level), wording) in all.into_iter().flat_map(|wordings| wordings.usages.keys()) {
        by_level.entry(*level).or_default().insert(wording);
    }
    let mut families = Vec::new();
    for (level, wordings) in by_level {
        let wordings = Vec::from_iter(wordings);
        families
            .extend(wording::group(&wordings).into_iter().map(|group| Family::of(group, level, &wordings)));
    }
    families
}

impl<'a> Family<'a> {
    fn of(Group { pattern, members }: Group, level: Option<Level>, wordings: &[&'a str]) -> Self {
        Self { level, text: pattern, wordings: members.into_iter().map(|member| wordings[member]).collect() }
    }
}

impl Service {
    pub async fn patterns(&self, caller: &Caller, filter: LogFilter) -> Result<PatternList> {
        caller.require(Right::Read)?;
        self.reading(filter, true, |core, selection| {
            let (wordings, span) = core.wordings(selection)?;
            let mut usages = BTreeMap::<_, Usage>::new();
            for (((_, level), wording), usage) in &wordings.usages {
                *usages.entry((*level, &**wording)).or_default() += *usage;
            }
            let lines_in = |usages: &Usages<'_>| {
                wordings.ungrouped + usages.values().map(|usage| usage.levels.total()).sum::<u64>()
            };
            let total = lines_in(&usages);

            let mut patterns = Vec::new();
            for (Family { level, text, wordings }, usage) in listed(patterns_of([&wordings]), &usages) {
                wordings.into_iter().for_each(|wording| _ = usages.remove(&(level, wording)));
                patterns.push(Pattern {
                    id: wording::pattern_id(&text, level),
                    search: query::pattern_search(&text, level),
                    text,
                    level,
                    levels: usage.levels,
                    sparkline: usage.sparkline.into(),
                });
            }
            Ok(PatternList {
                patterns,
                total,
                unlisted: lines_in(&usages),
                from: span.start,
                to: span.end,
                at_least: wordings.at_least || wordings.ungrouped > 0,
                notices: selection.notices(wordings.notices.clone()),
            })
        })
        .await
    }
}

type Usages<'a> = BTreeMap<(Option<Level>, &'a str), Usage>;

/// The rows of a list, the most frequent first.
fn listed<'a>(families: Vec<Family<'a>>, usages: &Usages<'a>) -> Vec<(Family<'a>, Usage)> {
    let mut rows = Vec::new();
    for Family { level, text, wordings } in families {
        let lines = Vec::from_iter(wordings.iter().map(|it| (*it, usages[&(level, *it)].levels.total())));
        for group in wording::split_at_rare_words(&text, &lines) {
            let (family, mut usage) = (Family::of(group, level, &wordings), Usage::default());
            family.wordings.iter().for_each(|wording| usage += usages[&(level, *wording)]);
            rows.push((family, usage));
        }
    }
    let by_frequency = |(_, usage): &(Family<'_>, Usage)| Reverse(usage.levels.total());
    rows.sort_by_cached_key(by_frequency);
    if rows.len() > limits::LISTED_PATTERNS {
        // Half of the places go to the gravest, so that chatter does not push out a rare error.
        rows[limits::LISTED_PATTERNS / 2..].sort_by_key(|(family, _)| Reverse(family.level));
        rows.truncate(limits::LISTED_PATTERNS);
        rows.sort_by_cached_key(by_frequency);
    }
    rows
}
