use super::*;

#[test]
fn finds_pages_only_under_the_base_path() {
    let page = |url| Address::parse("/lv", url).page;
    assert_eq!(page("/lv"), Page::Pipelines);
    assert_eq!(page("/lv/?find=a"), Page::Pipelines);
    assert_eq!(page("/lv/explore/"), Page::Explore);
    assert_eq!(page("/lv/instances/a%2Fb+c"), Page::Instance("a/b+c".into()));
    assert_eq!(page("/lv/clusters/east"), Page::Cluster("east".into()));
    for url in ["/", "/explore", "/lvx", "/lv/instances/", "/lv/instances/a/b"] {
        assert_eq!(page(url), Page::NotFound, "{url}");
    }
}

#[test]
fn any_text_survives_the_round_trip() {
    for text in ["a b+c", "100%25 &q=#?", "订单 \"超时\"", "/took \\d+/"] {
        let address = Address::from(Page::Instance(text.into())).with(Key::Search, text);
        assert_eq!(Address::parse("/lv", &address.href("/lv")), address);
    }
}

#[test]
fn a_filter_leads_to_the_page_that_shows_its_lines() {
    let of_process = LogFilter { process: Some("tm".into()), ..LogFilter::default() };
    assert_eq!(Address::from(&of_process).href(""), "/explore?process=tm");
    let of_subtask = LogFilter { instance: Some("r".into()), subtask: Some(0), ..LogFilter::default() };
    assert_eq!(Address::from(&of_subtask).href(""), "/instances/r?subtask=0");
}

#[test]
fn writes_one_tidy_form() {
    let address = Address::parse("", "/explore?level=warn&junk=1&since=&q=read+timed&process=tm:1");
    assert_eq!(address.href(""), "/explore?process=tm:1&q=read%20timed&level=warn");
    assert_eq!(address.without(&Key::FILTERS).href(""), "/explore?process=tm:1");
}

#[test]
fn reads_filters_and_ignores_a_number_that_is_none() {
    let filter = |url| Address::parse("", url).log_filter();
    assert_eq!(filter("/explore?subtask=3").subtask, Some(3));
    assert_eq!(filter("/explore?subtask=x"), LogFilter::default());
    assert_eq!(filter("/explore?since=15m").since.as_deref(), Some("15m"));
}

#[test]
fn only_an_instance_or_a_deploy_can_be_embedded() {
    assert_eq!(Address::parse("/lv", "/lv/embed/deploys/a?lang=zh").page, Page::Deploy("a".into()));
    assert!(Address::is_embedded("/lv", "/lv/embed/instances/a?node=1"));
    for url in ["/lv/embed/setup", "/lv/embed/", "/lv/instances/embed", "/lv/explore?q=/embed/instances/a"] {
        assert!(!Address::is_embedded("/lv", url), "{url}");
    }
}

#[test]
fn a_line_is_left_when_other_lines_are_chosen() {
    let at_line = Address::parse("", "/explore?line=1-2-3&q=a+OR+b");
    assert_eq!(at_line.clone().with(Key::View, "x").get(Key::Line), Some("1-2-3"));
    assert_eq!(at_line.narrowed("c").href(""), "/explore?q=%28a%20OR%20b%29%20c");
}
