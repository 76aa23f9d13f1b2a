//! The selected lines, grouped by their wording.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use logvane_model::{LevelCounts, LogFilter, Pattern, PatternList, Result, limits};
use logvane_parse::wording;
use logvane_store::{Usage, Wordings};

use crate::{Caller, Right, Service};

/// Patterns, and for each wording those that it fits.
pub struct Patterns<'a> {
    pub texts: Vec<String>,
    pub fitting: HashMap<&'a Arc<str>, Vec<usize>>,
}

/// One set of patterns for all of these, so that their counts can be compared.
pub fn patterns_of<'a>(all: impl IntoIterator<Item = &'a Wordings>) -> Patterns<'a> {
    let mut levels: HashMap<_, LevelCounts> = HashMap::new();
    for ((_, wording), usage) in all.into_iter().flat_map(|wordings| &wordings.usages) {
        *levels.entry(wording).or_default() += usage.levels;
    }
    let (keys, wordings): (Vec<_>, Vec<_>) =
        levels.into_iter().map(|(wording, levels)| (wording, (&**wording, levels.gravest()))).unzip();
    let mut patterns = Patterns { texts: Vec::new(), fitting: HashMap::new() };
    for group in wording::group(&wordings) {
        for member in group.members {
            patterns.fitting.entry(keys[member]).or_default().push(patterns.texts.len());
        }
        patterns.texts.push(group.pattern);
    }
    patterns
}

impl Service {
    pub async fn patterns(&self, caller: &Caller, filter: LogFilter) -> Result<PatternList> {
        caller.require(Right::Read)?;
        self.reading(filter, true, |_, selection| {
            let (wordings, span) = selection.wordings()?;
            let Patterns { texts, fitting } = patterns_of([&wordings]);

            let mut usages = vec![Usage::default(); texts.len()];
            for ((_, wording), usage) in &wordings.usages {
                fitting[wording].iter().for_each(|pattern| usages[*pattern] += *usage);
            }
            let mut ranking = Vec::from_iter(0..texts.len());
            ranking.sort_by_cached_key(|pattern| Reverse(usages[*pattern].levels.total()));
            ranking.truncate(limits::LISTED_PATTERNS);
            let mut is_listed = vec![false; texts.len()];
            ranking.iter().for_each(|pattern| is_listed[*pattern] = true);

            let (mut total, mut unlisted) = (wordings.ungrouped, wordings.ungrouped);
            for ((_, wording), usage) in &wordings.usages {
                total += usage.levels.total();
                if !fitting[wording].iter().any(|pattern| is_listed[*pattern]) {
                    unlisted += usage.levels.total();
                }
            }
            let pattern = |number: usize| {
                let Usage { levels, sparkline } = usages[number];
                Pattern { text: texts[number].clone(), levels, sparkline: sparkline.into() }
            };
            Ok(PatternList {
                patterns: ranking.into_iter().map(pattern).collect(),
                total,
                unlisted,
                from: span.start,
                to: span.end,
                at_least: wordings.at_least || wordings.ungrouped > 0,
                notices: selection.notices(wordings.notices.clone()),
            })
        })
        .await
    }
}
