//! What is asked of each system, and the answer that a plain scan gives.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use logvane_model::{Histogram, InstanceCounts, Level, LevelCounts, LogPage, Owner, Place};
use regex::{Regex, RegexBuilder};

use crate::{
    corpus::{Corpus, Logged},
    measure::median_millis,
    support::Server,
    workload::{LOUDEST_NODE, LOUDEST_RUN},
};

pub const PAGE: usize = 200;

/// Counts by whatever the question groups by. A page is grouped by time, since ties have no one order.
pub type Answer = BTreeMap<(i64, String), u64>;

pub enum Question {
    /// Of the loudest node, or else of everything.
    Newest {
        of_node: bool,
        only_errors: bool,
        text: Option<String>,
    },
    Histogram {
        step_millis: i64,
    },
    CountsPerNode,
    Count(Regex),
    /// A count of a whole word, for which a peer may have an index.
    CountId(Regex),
}

impl Question {
    pub fn newest(only_errors: bool) -> Self {
        Self::Newest { of_node: true, only_errors, text: None }
    }

    /// Logvane ignores case. Its peers are given the far cheaper search that does not.
    pub fn expected(questions: &[&Self], corpus: &Corpus, ignores_case: bool) -> Result<Vec<Answer>> {
        let regex_of = |question: &&Self| match question {
            Self::Count(regex) | Self::CountId(regex) => {
                RegexBuilder::new(regex.as_str()).case_insensitive(ignores_case).build().ok()
            }
            _ => None,
        };
        let regexes: Vec<_> = questions.iter().map(regex_of).collect();
        let mut answers = vec![Answer::new(); questions.len()];
        corpus.scan(|record| {
            for ((question, regex), answer) in questions.iter().zip(&regexes).zip(&mut answers) {
                if regex.as_ref().is_none_or(|regex| regex.is_match(record.event.message)) {
                    question.add(&record, answer);
                }
            }
        })?;
        for (question, answer) in questions.iter().zip(&mut answers) {
            if let Self::Newest { .. } = question {
                let mut room = PAGE as u64;
                for records in answer.values_mut().rev() {
                    *records = room.min(*records);
                    room -= *records;
                }
                answer.retain(|_, records| *records > 0);
            }
        }
        Ok(answers)
    }

    fn add(&self, Logged { time, event, .. }: &Logged<'_>, answer: &mut Answer) {
        let (millis, level) = (time.millis(), event.site.level.map_or("", Level::name));
        let node = match (event.owner, event.place) {
            (Some(Owner::Run(LOUDEST_RUN)), Place::Node(node)) => Some(node),
            _ => None,
        };
        let group = match self {
            Self::Newest { of_node, only_errors, text } => {
                let is_wanted = (!of_node || node == Some(LOUDEST_NODE))
                    && (!only_errors || level == "ERROR")
                    && text.as_ref().is_none_or(|text| event.message.contains(text));
                is_wanted.then(|| (millis, String::new()))
            }
            Self::Histogram { step_millis } => node.map(|_| (millis - millis % step_millis, level.into())),
            Self::CountsPerNode => node.map(|node| (0, format!("{node} {level}"))),
            Self::Count(_) | Self::CountId(_) => Some(Default::default()),
        };
        group.into_iter().for_each(|group| *answer.entry(group).or_default() += 1);
        if matches!(self, Self::Newest { .. }) && answer.len() > PAGE {
            answer.pop_first();
        }
    }

    /// Checks Logvane's answer, then times the request.
    pub fn time_logvane(&self, server: &Server, expected: &Answer) -> Result<f64> {
        let route = self.route()?;
        let answer = self.read(server.get(&route))?;
        ensure!(answer == *expected, "Logvane answered {route} with {answer:?}, not {expected:?}");
        time_route(server, &route)
    }

    pub fn route(&self) -> Result<String> {
        let searching = |text: &str| serde_urlencoded::to_string([("q", text)]);
        Ok(match self {
            Self::Newest { of_node, only_errors, text } => {
                let level = if *only_errors { "level:error " } else { "" };
                let search = searching(&format!("{level}{}", text.as_deref().unwrap_or_default()))?;
                let node = if *of_node {
                    format!("&instance={LOUDEST_RUN}&node={LOUDEST_NODE}")
                } else {
                    String::new()
                };
                format!("logs?{search}{node}")
            }
            Self::Histogram { .. } => format!("histogram?instance={LOUDEST_RUN}"),
            Self::CountsPerNode => format!("instances/{LOUDEST_RUN}/counts"),
            Self::Count(regex) | Self::CountId(regex) => {
                let is_plain = regex::escape(regex.as_str()) == regex.as_str();
                format!(
                    "count?{}",
                    searching(&if is_plain { format!("\"{regex}\"") } else { format!("/{regex}/") })?
                )
            }
        })
    }

    fn read(&self, reply: serde_json::Value) -> Result<Answer> {
        let mut answer = Answer::new();
        let mut add_levels = |time, prefix: &str, counts: LevelCounts| {
            let group = |level: Level| ((time, format!("{prefix}{}", level.name())), counts.of(Some(level)));
            answer.extend(Level::ALL.map(group));
        };
        match self {
            Self::Newest { .. } => {
                for record in serde_json::from_value::<LogPage>(reply)?.records {
                    *answer.entry((record.time.millis(), String::new())).or_default() += 1;
                }
            }
            Self::Histogram { .. } => {
                let Histogram { buckets, .. } = serde_json::from_value(reply)?;
                buckets.iter().for_each(|bucket| add_levels(bucket.time.millis(), "", bucket.levels));
            }
            Self::CountsPerNode => {
                let InstanceCounts { places, .. } = serde_json::from_value(reply)?;
                let nodes = places.iter().filter(|(id, _)| id.parse::<u16>().is_ok());
                nodes.for_each(|(node, counts)| add_levels(0, &format!("{node} "), *counts));
            }
            Self::Count(_) | Self::CountId(_) => {
                answer.insert(Default::default(), serde_json::from_value(reply["count"].clone())?);
            }
        }
        answer.retain(|_, records| *records > 0);
        Ok(answer)
    }
}

pub fn call_route(server: &Server, route: &str) -> Result<()> {
    let (status, body) = server.call("GET", &format!("/api/v1/{route}"), &[], b"");
    ensure!(status == 200, "{route}: {body}");
    Ok(())
}

pub fn time_route(server: &Server, route: &str) -> Result<f64> {
    median_millis(|| call_route(server, route))
}

/// An id from the middle of the corpus: one that the loudest node logged, if there is such a node.
pub fn middle_id(corpus: &Corpus) -> Result<Option<String>> {
    let (ids, mut seen, mut found) = (Regex::new(r"\b[0-9a-f]{16,32}\b")?, 0, None);
    corpus.scan(|Logged { event, .. }| {
        seen += 1;
        let is_loudest =
            (event.owner, event.place) == (Some(Owner::Run(LOUDEST_RUN)), Place::Node(LOUDEST_NODE));
        if found.is_none() && seen > corpus.records / 2 && (is_loudest || !corpus.is_generated()) {
            found = ids.find(event.message).map(|id| id.as_str().to_owned());
        }
    })?;
    Ok(found)
}
