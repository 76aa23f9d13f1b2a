//! Patterns, comparisons and exports, through the CLI and the API.

use crate::*;

#[test]
fn patterns_and_compare_print_the_same_with_or_without_a_server() {
    let folder = Folder::new();
    folder.write("a.log", numbered(0..40));
    folder.write("b.log", numbered(0..40).replace("run.", "next.").replace("行 3", "lost 3"));
    folder.out(&["import", "a.log", "b.log"]);
    let printed = || {
        let words = |text: String| Vec::from_iter(text.split_whitespace()).join(" ");
        [&["patterns", "--instance", "next", "--node", "2"][..], &["compare", "next", "run"]]
            .map(|args| words(folder.out(args)))
    };
    let expected = [
        "RECORDS LEVEL PATTERN 14 INFO 行 <#> 6 INFO lost <#>",
        "NODE CHANGE FIRST SECOND KIND TEXT 1 new 1 0 ERROR lost <#> 1 new 4 0 INFO lost <#> 2 new 6 0 INFO lost <#>",
    ];
    assert_eq!(printed(), expected);
    let _server = folder.serve(&[]);
    assert_eq!(printed(), expected);
    assert!(folder.refusal(&["patterns", "a ("]).contains("  a (\n    ^"));
    assert!(folder.refusal(&["compare", "next", "none"]).contains("no instance has the id `none`"));
}

#[test]
fn an_export_has_every_record_in_order_past_a_page() {
    let folder = Folder::new();
    folder.write("a.log", numbered(0..25_000));
    folder.out(&["import", "a.log"]);
    let server = folder.serve(&[]);
    let export = |query: &str| server.call("GET", &format!("/api/v1/export?{query}"), &[], b"");
    assert!(export("format=json").1.lines().map(message_of).eq(lines(0..25_000)));
    let text = export("instance=run&level=error&until=2020-01-01T00:00:11Z").1;
    assert_eq!(
        text,
        "2020-01-01 00:00:00.000+00:00 ERROR [1 #0] Job  行 0\n2020-01-01 00:00:10.000+00:00 ERROR [1 #0] Job  行 10\n"
    );
    assert_eq!(export("since=2030-01-01"), (200, String::new()));
    assert_eq!([export("q=(").0, export("format=csv").0, export("instance=none").0], [400, 400, 404]);
}

#[test]
fn an_origin_for_embedding_is_one_site() {
    for origin in
        ["*", "https://*.example.com", "example.com", "https://a.example/path", "https://a;b", "'self'"]
    {
        assert!(
            Folder::new()
                .refusal(&["serve", "--listen", "127.0.0.1:0", "--embed-origin", origin])
                .contains("--embed-origin takes"),
            "{origin}"
        );
    }
}
