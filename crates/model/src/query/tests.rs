use super::{Comparison::*, Expr::*, *};

fn text(word: &str) -> Expr {
    Text(word.into())
}

fn not(expr: Expr) -> Expr {
    Not(Box::new(expr))
}

#[track_caller]
fn reads(search: &str, expected: Expr) {
    assert_eq!(parse(search), Ok(expected), "{search}");
}

#[track_caller]
fn fails(search: &str, fault: Fault, place: &str) {
    let error = parse(search).unwrap_err();
    let covered: String = search.chars().take(error.end).skip(error.start).collect();
    assert_eq!((error.fault, covered.as_str()), (fault, place), "{search}");
}

#[test]
fn reads_words_phrases_and_operators() {
    reads("  ", All(vec![]));
    reads("timeout kafka", All(vec![text("timeout"), text("kafka")]));
    reads("timeout AND kafka", All(vec![text("timeout"), text("kafka")]));
    reads(r#""connection \"reset\"""#, text("connection \"reset\""));
    reads("“支付 超时”", text("支付 超时"));
    reads("-heartbeat", not(text("heartbeat")));
    reads("NOT heartbeat", not(text("heartbeat")));
    reads("a b OR c", Any(vec![All(vec![text("a"), text("b")]), text("c")]));
    reads("a -(b OR c)", All(vec![text("a"), not(Any(vec![text("b"), text("c")]))]));
    reads("a or ORDER", All(vec![text("a"), text("or"), text("ORDER")]));
    reads(r"(/took \d+ ms\//)", Expr::Regex(super::Regex { source: r"took \d+ ms\/".into(), start: 2 }));
}

#[test]
fn reads_fields() {
    let plain = |text: &str| Pattern::Plain(text.into());
    reads("level:>=warn", Expr::Level(AtLeast, crate::Level::Warn));
    reads("level:ERROR", Expr::Level(Equal, crate::Level::Error));
    reads("subtask:3", Number(NumberField::Subtask, Equal, 3));
    reads("attempt:>0", Number(NumberField::Attempt, Above, 0));
    reads("has:stack", HasStack);
    reads("exception:IOException", Exception(plain("IOException")));
    reads(r#"thread:"Map (1/2)*""#, Field(TextField::Thread, plain("Map (1/2)*")));
    reads("mdc.order.id:7", Field(TextField::Mdc("order.id".into()), plain("7")));
    reads(
        "logger:org.apache.kafka.*",
        Field(TextField::Logger, Pattern::Wildcard(vec!["org.apache.kafka.".into(), String::new()])),
    );
}

#[test]
fn pasted_text_stays_text() {
    for pasted in [
        "Foo.java:42",
        "demo.A.run(A.java:1)",
        "/tmp/flink/io",
        "/",
        "//",
        "->",
        "--verbose",
        "-",
        "http://host:8081/jobs",
        "order-7",
        "it's",
        "a\"b",
        "/a\\",
    ] {
        reads(pasted, text(pasted));
    }
    reads("(run(A.java:1) OR b)", Any(vec![text("run(A.java:1)"), text("b")]));
}

#[test]
fn errors_point_at_the_place() {
    fails("订单 \"not closed", Fault::UnclosedQuote, "\"not closed");
    fails("a (b OR c", Fault::UnclosedBracket, "(");
    fails("a) b", Fault::StrayBracket, ")");
    fails("a ( )", Fault::EmptyBrackets, "( )");
    fails("a OR", Fault::MissingTerm, "OR");
    fails("OR a", Fault::MissingTerm, "OR");
    fails("AND a", Fault::MissingTerm, "AND");
    fails("a AND OR b", Fault::MissingTerm, "AND");
    fails("a NOT", Fault::MissingTerm, "NOT");
    fails("a level: warn", Fault::MissingValue, "level:");
    fails("level:>=loud", Fault::BadLevel, ">=loud");
    fails("subtask:-1", Fault::BadNumber, "-1");
    fails("has:trace", Fault::BadHas, "trace");
}

#[test]
fn refuses_searches_past_the_limits() {
    fails(&"(".repeat(4000), Fault::TooDeep, "(");
    fails(&format!("{}tail", "a".repeat(limits::QUERY_BYTES)), Fault::TooLong, "tail");
}

#[test]
fn no_text_makes_the_parser_panic_or_point_outside_it() {
    let pieces = [
        "(", ")", "\"", "“", "”", "/", "\\", "-", " ", "OR", "AND", "NOT", "level:", "mdc.", ":", "*", ">=",
        "订", "a", "1",
    ];
    let mut state = 1_u64;
    let mut next = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for _ in 0..50_000 {
        let search: String = (0..next(10)).map(|_| pieces[next(pieces.len())]).collect();
        if let Err(error) = parse(&search) {
            assert!(error.start < error.end && error.end <= search.chars().count(), "{search}: {error:?}");
        }
        assert_eq!(parse(&quoted(&search)), Ok(text(&search)));
    }
}

#[test]
fn a_pattern_is_a_field_only_in_quotes() {
    assert_eq!(parse(&pattern_term("say \"<#>\"")), Ok(Expr::Wording("say \"<#>\"".into())));
    assert_eq!(parse("pattern:a*"), Ok(Expr::Text("pattern:a*".into())));
}

#[test]
fn a_term_narrows_any_search_and_finds_just_its_value() {
    assert_eq!(narrowed(" ", "a"), "a");
    assert_eq!(narrowed("x a", "a"), "x a");
    assert_eq!(narrowed("x OR a", "a"), "(x OR a) a");
    assert_eq!(narrowed("ORDER", "-a"), "ORDER -a");
    for value in ["a.b$C", "Map (1/2)#0", "a*", "/x/", "say \"hi\" \\", "“x”", "-5", "OR", "level:x"] {
        assert_eq!(parse(&text_term(value)), Ok(Expr::Text(value.into())));
        let expected = Expr::Field(TextField::Thread, Pattern::Plain(value.into()));
        assert_eq!(parse(&field_term("thread", value)), Ok(expected));
    }
}

#[test]
fn a_value_is_whole_unless_it_goes_on() {
    let is_whole_in = |line: &str| {
        let start = line.find("1234").unwrap();
        is_whole(line, &(start..start + 4))
    };
    for line in
        ["1234", "id=1234,", "订单1234已付", "order 1234.", "[1234]", "a -1234- b", "/1234/", "1234...x"]
    {
        assert!(is_whole_in(line), "{line}");
    }
    for line in ["12349", "11234", "A-1234", "1234-5", "1234.5", "0.1234", "x_1234", "1234ms", "д1234"] {
        assert!(!is_whole_in(line), "{line}");
    }
    assert_eq!(whole_around("单 A-12.x3, b", 6..7), 4..11);
    assert_eq!(Vec::from_iter(whole_values("订单E-1已付 to 10.0.0.1:80.")), ["E-1", "to", "10.0.0.1", "80"]);
    for value in ["A-1234", "a b", "/tmp/", "a*"] {
        reads(&whole_term(value), Whole(value.into()));
    }
    fails("whole:", Fault::MissingValue, "whole:");
}

#[test]
fn hundreds_of_patterns_are_hidden_and_the_search_never_grows_too_long() {
    let pattern = |number: usize| crate::Pattern {
        id: format!("2{number:010}"),
        search: pattern_search(&format!("a OR b {}", "x".repeat(number + 60)), None),
        ..crate::Pattern::default()
    };
    let (mut search, mut hidden) = ("-a OR -b".to_owned(), 0);
    while let Some(longer) = hiding(&search, &pattern(hidden)) {
        assert!(!parse(&longer).unwrap().seeks(), "{longer}");
        (search, hidden) = (longer, hidden + 1);
    }
    assert!(hidden > 300 && search.starts_with("(-a OR -b) -(pattern:\"a OR b x"), "{hidden}: {search}");
    assert!(parse("-a b").unwrap().seeks());
}
