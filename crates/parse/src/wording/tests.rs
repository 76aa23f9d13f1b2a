use std::collections::BTreeSet;

use logvane_model::Level;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn patterns(lines: &[&str]) -> Vec<String> {
    let wordings = BTreeSet::from_iter(lines.iter().map(|line| wording_of(line)));
    let level = |text: &str| Some(if text.contains("lost") { Level::Warn } else { Level::Info });
    let wordings: Vec<_> = wordings.iter().map(|text| (text.as_str(), level(text))).collect();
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
fn states_exceptions_levels_and_short_lines_stay_apart() {
    for lines in [
        ["task is now RUNNING", "task is now FAILED", "task is now CREATED"],
        ["it threw a.IOException", "it threw a.Exception", "it threw OutOfMemoryError"],
        ["order was sent", "order was paid", "order was lost"],
        ["job started", "job paused", "job ended"],
        ["got 5", "got nothing", "got lost"],
    ] {
        assert_eq!(patterns(&lines).len(), 3, "{lines:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_group_holds_just_the_wordings_that_fit_it(
        lines in prop::collection::vec("(say|go)([ ,.-](a|b|c|7|中|<\\*>|<)){2,3}", 1..400),
    ) {
        let wordings = BTreeSet::from_iter(lines.iter().map(|line| wording_of(line)));
        let wordings: Vec<_> = wordings.iter().map(|text| (text.as_str(), None)).collect();
        let groups = group(&wordings);
        for group in &groups {
            let fitting = (0..wordings.len()).filter(|index| fits(&group.pattern, wordings[*index].0));
            prop_assert_eq!(&group.members, &Vec::from_iter(fitting), "{}", &group.pattern);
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
