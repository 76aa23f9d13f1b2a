use std::collections::BTreeSet;

use logvane_model::Level;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn patterns(lines: &[&str]) -> Vec<String> {
    let wordings = BTreeSet::from_iter(lines.iter().map(|line| wording_of(line)));
    let wordings = Vec::from_iter(wordings.iter().map(String::as_str));
    group(&wordings).into_iter().map(|group| group.pattern).collect()
}

#[test]
fn numbers_and_ids_become_variables() {
    for (message, wording) in [
        ("Order E-100116 is paid: -1.5 cents.", "Order <#> is paid: <#> cents."),
        ("订单E-100109通过风控检查，评分 76", "订单<#>通过风控检查，评分 <#>"),
        ("\r\n  took   1,204 ms at 10:02:11\r\n\tat a.B", "took <#> ms at <#>"),
        ("a -> b (1/2)#0 of [1, 2, 3]", "a -> b (<#>/<#>)#<#> of [<#>]"),
        ("id=5f0c-abcd-9e SELECT * FROM t <*>", "id=<#> SELECT * FROM t <#>"),
        ("", ""),
    ] {
        assert_eq!(wording_of(message), wording);
    }
    assert_eq!(wording_of(&"x".repeat(500)), VARIABLE);
    assert!(wording_of(&"word ".repeat(1000)).ends_with("word …"));
}

#[test]
fn three_words_in_one_place_make_it_vary() {
    assert_eq!(patterns(&["paid 1 by card", "paid 2 by wallet"]), ["paid <#> by card", "paid <#> by wallet"]);
    assert_eq!(patterns(&["paid 1 by card", "paid 2 by wallet", "paid 3 by 支付宝"]), ["paid <#> by <*>"]);
    let visits: Vec<_> = ["ann", "bo", "cy"]
        .iter()
        .flat_map(|name| ["Oslo", "Rome", "Lima"].map(|city| format!("user {name} from {city}")))
        .collect();
    assert_eq!(patterns(&Vec::from_iter(visits.iter().map(String::as_str))), ["user <*> from <*>"]);
}

#[test]
fn words_that_vary_together_are_opened_together() {
    let lines =
        ["Oslo", "Rome", "上海"].map(|city| format!("Received order 7 from {city}: {{\"city\":\"{city}\"}}"));
    assert_eq!(
        patterns(&lines.each_ref().map(String::as_str)),
        ["Received order <#> from <*>: {\"city\":\"<*>\"}"]
    );
    assert_eq!(patterns(&["Job is now up", "Job was not found", "Job has two sinks"]).len(), 3);
}

#[test]
fn states_exceptions_and_short_lines_stay_apart() {
    for lines in [
        ["task is now RUNNING", "task is now FAILED", "task is now CREATED"],
        ["it threw a.IOException", "it threw a.Exception", "it threw OutOfMemoryError"],
        ["job started", "job paused", "job ended"],
        ["got 5", "got nothing", "got lost"],
    ] {
        assert_eq!(patterns(&lines).len(), 3, "{lines:?}");
    }
}

/// The last words of the patterns, in order.
fn last_words(groups: Vec<Group>) -> String {
    Vec::from_iter(groups.iter().map(|group| group.pattern.trim_start_matches("it was "))).join(" ")
}

fn said<T: Copy>(words: &str, lines: T) -> Vec<(String, T)> {
    words.split(' ').map(|word| (format!("it was {word}"), lines)).collect()
}

const NAMES: &str = "ann bo cy dee eli flo gus hal ivy jo kim lee max";

#[test]
fn a_rare_outcome_gets_its_own_pattern_and_a_rare_name_does_not() {
    let split = |parts: &[Vec<(String, u64)>]| {
        let wordings = Vec::from_iter(parts.iter().flatten().map(|(text, lines)| (text.as_str(), *lines)));
        last_words(split_at_rare_words("it was <*>", &wordings))
    };
    assert_eq!(split(&[said("paid sent", 900), said("held", 100)]), "<*>");
    assert_eq!(split(&[said("paid sent", 900), said("lost", 2)]), "lost paid sent");
    assert_eq!(split(&[said(NAMES, 900), said("zed", 1)]), "<*>");
    assert_eq!(split(&[said("<#>", 9000), said("abcdefab deadbeef", 1)]), "<*>");
}

#[test]
fn a_changed_outcome_stands_out_and_changed_names_do_not() {
    let changed = |parts: &[Vec<(String, [u64; 2])>]| {
        let wordings = Vec::from_iter(parts.iter().flatten().map(|(text, lines)| (text.as_str(), *lines)));
        last_words(changed_words("it was <*>", &wordings))
    };
    assert_eq!(changed(&[said("paid sent held", [900, 300])]), "");
    assert_eq!(changed(&[said("paid sent held", [900, 300]), said("lost", [1, 0])]), "lost");
    assert_eq!(
        changed(&[said("sent held", [1, 1]), said("lost", [1, 0]), said("paid", [0, 1])]),
        "lost paid"
    );
    assert_eq!(changed(&[said("paid sent", [900, 900]), said("lost", [400, 9])]), "lost");
    assert_eq!(changed(&[said(NAMES, [50, 50]), said("null", [400, 0])]), "null");
    // Names, some or all of them others; logs too short to have every city; a statement that is new as a whole.
    assert_eq!(changed(&[said(NAMES, [50, 50]), said("zed", [50, 0])]), "");
    assert_eq!(changed(&[said("ann bo cy dee", [50, 0]), said("eli flo gus hal", [0, 50])]), "");
    assert_eq!(changed(&[said("Oslo Rome Lima", [1, 300]), said("Bern Kyiv", [0, 300])]), "");
    assert_eq!(changed(&[said("Oslo Rome Lima", [2, 2]), said("Bern", [2, 0]), said("Kyiv", [0, 2])]), "");
    assert_eq!(changed(&[said("paid sent held", [900, 0])]), "");
}

#[test]
fn a_list_of_ids_is_told_from_a_pattern() {
    let id = pattern_id("paid <#> by <*>", Some(Level::Info));
    assert_eq!(id, "27c80610cf9.6");
    let ids = PatternIds::by_level(&format!("#{id},{}", pattern_id("lost", Some(Level::Error)))).unwrap();
    let fitting =
        |level| ["paid <#> by card", "paid <#> at noon", "lost"].map(|it| ids[&Some(level)].fits(it));
    assert_eq!([fitting(Level::Info), fitting(Level::Error)], [[true, false, false], [false, false, true]]);
    assert!(["#", "#abcdef", "#<#>", "2abc", "#中"].iter().all(|text| PatternIds::by_level(text).is_none()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_group_holds_just_the_wordings_that_fit_it(
        lines in prop::collection::vec("(say|go)([ ,.-](a|b|c|7|中|<\\*>|<)){2,3}", 1..400),
    ) {
        let wordings = BTreeSet::from_iter(lines.iter().map(|line| wording_of(line)));
        let wordings: Vec<_> = wordings.iter().map(String::as_str).collect();
        let groups = group(&wordings);
        for group in &groups {
            let fitting = (0..wordings.len()).filter(|index| fits(&group.pattern, wordings[*index]));
            prop_assert_eq!(&group.members, &Vec::from_iter(fitting), "{}", &group.pattern);
        }
        if let Some(group) = groups.iter().max_by_key(|group| group.members.len()) {
            let ids = PatternIds::by_level(&format!("#{}", pattern_id(&group.pattern, None))).unwrap();
            let fitting = (0..wordings.len()).filter(|index| ids[&None].fits(wordings[*index]));
            prop_assert_eq!(&group.members, &Vec::from_iter(fitting), "the id of {}", &group.pattern);
        }
        prop_assert_eq!(BTreeSet::from_iter(groups.iter().flat_map(|group| &group.members)).len(), wordings.len());
    }

    #[test]
    fn what_a_template_leaves_open_never_changes_the_wording(
        fragments in prop::collection::vec("[ .,:_<#>中-]([a-z .,:_<#>中\n-]{0,4}[ .,:_<#>中-])?", 1..60),
        value in "[a-z]{0,2}[0-9][a-z0-9]{0,130}",
    ) {
        prop_assert_eq!(wording_of(&fragments.join(&value)), wording_of(&fragments.join("0")));
    }
}
