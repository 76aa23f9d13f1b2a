//! Patterns and comparisons never hide a change in what is common.

use logvane_model::{Comparison, ErrorKind, Level, Notice, Trend, limits, query};
use serde_json::json;

use crate::{viewing::*, *};

const OUTCOMES: [(&str, &str); 3] = [("INFO", "accepted"), ("INFO", "queued"), ("INFO", "refunded")];

/// 600 payments over ten minutes, with these levels and outcomes in turn.
fn payments(run: &str, outcomes: &[(&str, &str)]) -> Vec<String> {
    let payment = |(second, (level, outcome)): (u64, &(&str, &str))| {
        line(&format!("{run}.1"), second, level, &format!("Payment {second} was {outcome}"))
    };
    (0..600).zip(outcomes.iter().cycle()).map(payment).collect()
}

fn changes(comparison: &Comparison) -> Vec<(Trend, Level, &str, [u64; 2])> {
    let changes = comparison.nodes.iter().flat_map(|node| &node.changes);
    changes.map(|it| (it.trend, it.level.unwrap(), it.text.as_str(), it.counts)).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_level_or_outcome_is_listed_first_as_new() {
    let setup = Setup::watching(&[]).await;
    let plus = |run: &str, level| {
        [payments(run, &OUTCOMES), vec![line(&format!("{run}.1"), 7, level, "Payment 7 was lost")]].concat()
    };
    let runs = [
        payments("good", &OUTCOMES),
        plus("error", "ERROR"),
        plus("rare", "INFO"),
        payments("louder", &OUTCOMES.map(|(_, outcome)| ("WARN", outcome))),
        payments("declining", &[("INFO", "declined"), OUTCOMES[1], OUTCOMES[2]]),
    ];
    setup.import(&runs.concat());
    for (run, other, level, outcome, count, listed) in [
        ("error", "good", Level::Error, "lost", 1, 1),
        ("rare", "good", Level::Info, "lost", 1, 1),
        ("louder", "good", Level::Warn, "<*>", 600, 2),
        ("good", "louder", Level::Info, "<*>", 600, 2),
        ("declining", "good", Level::Info, "declined", 200, 2),
    ] {
        let comparison = setup.service.compare(ME, run, other).await.unwrap();
        let (found, text) = (changes(&comparison), format!("Payment <#> was {outcome}"));
        assert_eq!((found[0], found.len()), ((Trend::New, level, &*text, [count, 0]), listed), "{run}");
        let search = comparison.nodes[0].changes[0].search.as_ref().unwrap();
        assert_eq!(setup.service.count(ME, searching(run, search)).await.unwrap().count, count);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn other_users_and_the_same_cities_are_no_change() {
    let setup = Setup::watching(&[]).await;
    let mut lines = Vec::new();
    for (run, first_user, seconds) in [("a", 0, 600), ("b", 25, 200)] {
        for second in 0..seconds {
            let city = ["Oslo", "Rome", "Lima", "上海", "Bern", "Kyiv", "Pune"][second as usize % 7];
            let message = format!("user {} logged in from {city}", word(first_user + second % 40));
            lines.push(line(&format!("{run}.1"), second.into(), "INFO", &message));
        }
    }
    setup.import(&lines);
    let comparison = setup.service.compare(ME, "b", "a").await.unwrap();
    assert_eq!((changes(&comparison), comparison.is_conclusive()), (vec![], true));
    let patterns = setup.service.patterns(ME, searching("a", "")).await.unwrap().patterns;
    assert_eq!(Vec::from_iter(patterns.iter().map(|it| &it.text)), ["user <*> logged in from <*>"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_that_was_cut_short_is_not_conclusive() {
    let setup = Setup::watching(&[]).await;
    let different = |number: u32| line("run.1", 0, "INFO", &(word(number / 600) + &word(number % 600)));
    setup.import(&Vec::from_iter((0..=limits::WORDINGS as u32).map(different)));
    let comparison = setup.service.compare(ME, "run", "run").await.unwrap();
    assert_eq!((comparison.at_least, comparison.is_conclusive()), (true, false));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_level_has_its_own_pattern_which_hides_no_other() {
    let setup = Setup::watching(&[]).await;
    setup.import(
        &[payments("run", &OUTCOMES), vec![line("run.1", 7, "ERROR", "Payment 7 was lost")]].concat(),
    );
    let count = async |search: &str| setup.service.count(ME, searching("run", search)).await.unwrap().count;
    let patterns = setup.service.patterns(ME, searching("run", "")).await.unwrap().patterns;
    let rows = Vec::from_iter(patterns.iter().map(|it| (it.level.unwrap(), &*it.text, it.levels.total())));
    assert_eq!(rows, [(Level::Info, "Payment <#> was <*>", 600), (Level::Error, "Payment <#> was lost", 1)]);
    for pattern in &patterns {
        let own = pattern.levels.total();
        assert_eq!(count(&query::hiding("", pattern).unwrap()).await, 601 - own);
        assert_eq!(count(&query::pattern_term(&format!("#{}", pattern.id))).await, own);
    }
    assert_eq!(count(r#"pattern:"Payment <#> was <*>""#).await, 601);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rare_error_is_listed_and_stays_when_300_patterns_are_hidden() {
    let setup = Setup::watching(&[]).await;
    let chatter = (0..1200).map(|number| line("run.1", 0, "INFO", &word(number / 2)));
    setup.import(&Vec::from_iter(chatter.chain([line("run.1", 0, "ERROR", &word(0))])));
    let patterns = setup.service.patterns(ME, searching("run", "")).await.unwrap().patterns;
    assert_eq!(patterns[499].level, Some(Level::Error));
    let search = patterns[..300].iter().fold(String::new(), |search, it| query::hiding(&search, it).unwrap());
    let left = setup.service.patterns(ME, searching("run", &search)).await.unwrap();
    assert_eq!((left.total, left.patterns[300].level), (601, Some(Level::Error)));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_default_comparison_is_with_a_deploy_that_ran() {
    let setup = Setup::watching(&[]).await;
    setup.import(&[
        line("first.1", 0, "INFO", "working"),
        line("broken.0", 10, "ERROR", "cannot build"),
        line("third.1", 20, "INFO", "working"),
    ]);
    let register = async |run| {
        let registration = serde_json::from_value(json!({"pipeline": "shop"})).unwrap();
        setup.service.register(ME, run, registration).await.unwrap();
    };
    for run in ["broken", "third", "awaited"] {
        register(run).await;
    }
    assert_eq!(setup.service.compare(ME, "third", "").await.unwrap_err().kind, ErrorKind::NotFound);
    assert!(!setup.service.compare(ME, "awaited", "awaited").await.unwrap().is_conclusive());
    register("first").await;
    assert_eq!(setup.service.compare(ME, "third", "").await.unwrap().instances[1].instance.id, "first");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_says_when_no_page_shows_just_its_lines() {
    let setup = Setup::watching(&[]).await;
    let unplaced = |job| task_line(job, "dispatcher", "about the job");
    setup.import(&[unplaced(JOB_A), task_line(JOB_A, "Sink (1/2)#0", "working"), unplaced(JOB_B)]);
    let nodes = setup.service.compare(ME, JOB_A, JOB_B).await.unwrap().nodes;
    let parts =
        Vec::from_iter(nodes.iter().map(|node| (node.name.as_deref(), node.lines, node.has_parts[0])));
    assert_eq!(parts, [(Some("Sink"), [1, 0], false), (None, [1, 1], true)]);
}

#[tokio::test(flavor = "multi_thread")]
async fn lines_with_a_far_date_set_no_scale_and_are_named() {
    let setup = Setup::watching(&[]).await;
    let failing = "no bank\njava.io.IOException: refused\n\tat shop.Pay.call(Pay.java:9)";
    let long_ago = line("odd.2", 0, "INFO", "Payment 5 was queued").replace("1577959200000", "1000000000000");
    let strays = vec![long_ago, line("odd.2", 365 * 86_400, "ERROR", &format!("Payment 5: {failing}"))];
    setup.import(&[payments("good", &OUTCOMES), payments("odd", &OUTCOMES), strays].concat());
    let outliers = |notices: &[Notice]| {
        let year = |notice: &Notice| match notice {
            Notice::Outliers { records: 1, from, .. } => from.to_string()[..4].to_owned(),
            other => other.to_string(),
        };
        Vec::from_iter(notices.iter().map(year)).join(" ")
    };
    let Setup { service, .. } = &setup;

    let histogram = service.histogram(ME, searching("odd", ""), None).await.unwrap();
    assert_eq!((histogram.step_ms, &*outliers(&histogram.notices)), (10_000, "2001 2021"));
    let patterns = service.patterns(ME, searching("odd", "was")).await.unwrap();
    assert_eq!((patterns.patterns[0].sparkline[12], &*outliers(&patterns.notices)), (25, "2001"));
    let comparison = service.compare(ME, "odd", "good").await.unwrap();
    assert_eq!(comparison.instances.each_ref().map(|side| side.span_ms), [599_001; 2]);
    assert!(changes(&comparison).iter().all(|change| change.0 == Trend::New));
    let hits = service.hits(ME, searching("odd", "whole:5")).await.unwrap();
    assert_eq!((hits.total, hits.last.as_deref(), &*outliers(&hits.notices)), (3, Some("1"), "2001 2021"));
    let of_odd = logvane_model::ProblemFilter { instance: Some("odd".into()), pipeline: None };
    let problems = service.problems(ME, of_odd).await.unwrap();
    assert_eq!((problems.to.millis() - problems.from.millis(), problems.problems[0].count), (599_001, 1));
}
