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
        service.ingest(&viewer, []).await.map(drop),
        service.register(&viewer, "run", Default::default()).await.map(drop),
        service.forget_instance(&agent, "run", true).await.map(drop),
    ];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().kind), [ErrorKind::Forbidden; 5]);
}
