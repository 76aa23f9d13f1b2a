use logvane_model::{ErrorKind, Marks, Role, TailMessage, TailRequest};
use logvane_service::Tail;

use crate::*;

async fn next_messages(tail: &mut Tail, marks: &mut Marks) -> Vec<String> {
    let (records, moved) = match tail.next().await.unwrap() {
        TailMessage::History { page, marks } => (page.records, marks),
        TailMessage::Records { records, marks, .. } => (records, marks),
        TailMessage::Failed { error } => panic!("{error}"),
    };
    marks.extend(moved);
    records.into_iter().map(|record| record.message).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tail_resumes_from_positions_so_a_late_line_is_not_missed() {
    let setup = Setup::watching(&[]).await;
    let mut lines = ["old", "shown"].map(|message| keyed_line("run.1", "main", message)).to_vec();
    setup.import(&lines);
    let request = TailRequest { filter: filter("run", "1"), backlog: 1, ..TailRequest::default() };
    let (mut tail, mut marks) = (setup.service.tail(ME, request.clone()).await.unwrap(), Marks::new());
    assert_eq!(next_messages(&mut tail, &mut marks).await, ["shown"]);

    lines.extend([keyed_line("run.2", "main", "another node"), keyed_line("run.1", "main", "new")]);
    setup.import(&lines);
    assert_eq!(next_messages(&mut tail, &mut marks).await, ["new"]);

    drop(tail);
    lines.push(keyed_line("run.1", "main", "days late").replace("1577959200000", "1577000000000"));
    setup.import(&lines);
    setup.import(&[keyed_line("run.1", "main", "a new source")]);
    let mut tail =
        setup.service.tail(ME, TailRequest { resume: Some(marks.clone()), ..request }).await.unwrap();
    assert_eq!(next_messages(&mut tail, &mut marks).await, ["days late", "a new source"]);
}

/// Passes over heartbeats, though not for ever.
async fn next_news(tail: &mut Tail, marks: &mut Marks) -> Vec<String> {
    for _ in 0..3 {
        let messages = next_messages(tail, marks).await;
        if !messages.is_empty() {
            return messages;
        }
    }
    panic!("only heartbeats came");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_joins_a_followed_pipeline_brings_its_first_lines_once() {
    let setup = Setup::watching(&[]).await;
    let register = async |run| {
        setup
            .service
            .register(ME, run, serde_json::from_str(r#"{"pipeline": "shop"}"#).unwrap())
            .await
            .unwrap()
    };
    let log = |run: &str, message| setup.import(&[keyed_line(&format!("{run}.1"), "main", message)]);
    register("old").await;
    let filter = LogFilter { pipeline: Some("shop".into()), ..LogFilter::default() };
    let request = TailRequest { filter, ..TailRequest::default() };
    let (mut tail, mut marks) = (setup.service.tail(ME, request.clone()).await.unwrap(), Marks::new());
    log("new", "first of new");
    log("newer", "first of newer");
    log("old", "passes both");
    assert_eq!(next_news(&mut tail, &mut marks).await, ["passes both"]);
    register("new").await;
    assert_eq!(next_news(&mut tail, &mut marks).await, ["first of new"]);

    drop(tail);
    register("newer").await;
    let mut tail =
        setup.service.tail(ME, TailRequest { resume: Some(marks.clone()), ..request }).await.unwrap();
    assert_eq!(
        next_news(&mut tail, &mut marks).await,
        ["first of newer"],
        "it joined between two connections"
    );
    log("new", "second of new");
    assert_eq!(next_news(&mut tail, &mut marks).await, ["second of new"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_record_that_grows_comes_again_and_one_that_only_ends_does_not() {
    let setup = Setup::watching(&[]).await;
    let (mut tail, mut marks) = (setup.service.tail(ME, TailRequest::default()).await.unwrap(), Marks::new());
    let line = |message| keyed_line("run.1", "main", message);
    let mut file = Vec::new();
    for (written, expected) in [
        (line("failed"), &["failed"][..]),
        ("java.io.IOException: no\n".into(), &["failed\njava.io.IOException: no"]),
        (
            "\tat a.B.c(B.java:1)\n".to_owned() + &line("next"),
            &["failed\njava.io.IOException: no\n\tat a.B.c(B.java:1)", "next"],
        ),
        (line("last"), &["last"]),
    ] {
        file.push(written);
        setup.import(&file);
        assert_eq!(next_news(&mut tail, &mut marks).await, expected);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tail_that_falls_far_behind_says_what_it_skipped() {
    let setup = Setup::watching(&[]).await;
    setup.import(&Vec::from_iter((0..10_001).map(|number| keyed_line("run.1", "main", &number.to_string()))));
    let mut tail = setup
        .service
        .tail(ME, TailRequest { resume: Some(Marks::new()), ..TailRequest::default() })
        .await
        .unwrap();
    let TailMessage::Records { records, skipped_until, .. } = tail.next().await.unwrap() else { panic!() };
    assert_eq!(
        (records.len(), records[0].message.as_str(), skipped_until),
        (10_000, "1", Some(records[0].time))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_histogram_covers_the_records_in_round_steps() {
    let setup = Setup::watching(&[]).await;
    let at = |time: &str, level: &str| format!("2020-01-02 {time},000 {level} demo.Job [] - x\n");
    setup.import(&[at("10:00:30", "INFO "), at("10:00:59", "ERROR"), at("10:03:00", "ERROR")]);
    let histogram = setup.service.histogram(ME, LogFilter::default(), Some(5)).await.unwrap();
    assert_eq!(
        (histogram.step_ms, histogram.buckets[0].time.to_string().as_str()),
        (60_000, "2020-01-02T10:00:00.000Z")
    );
    assert_eq!(
        Vec::from_iter(histogram.buckets.iter().map(|bucket| (bucket.count, bucket.levels.error))),
        [(2, 1), (0, 0), (0, 0), (1, 1)]
    );
    let future = LogFilter { since: Some("2030-01-01".into()), ..LogFilter::default() };
    assert_eq!(setup.service.histogram(ME, future, None).await.unwrap().buckets, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_have_only_the_rights_of_their_role() {
    let service = Setup::watching(&[]).await.service;
    let (viewer, agent) = (Caller::named("v", Role::Viewer), Caller::named("a", Role::Agent));
    assert!(service.count(&viewer, LogFilter::default()).await.is_ok());
    let refusals = [
        service.count(&agent, LogFilter::default()).await.map(drop),
        service.tail(&agent, TailRequest::default()).await.map(drop),
        service
            .post(&viewer, logvane_service::Post::Batch, None, futures::stream::iter([Ok([])]))
            .await
            .map(drop),
        service.register(&viewer, "run", Default::default()).await.map(drop),
        service.forget_instance(&agent, "run", true).await.map(drop),
    ];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().kind), [ErrorKind::Forbidden; 5]);
}
