use logvane_model::{GraphOrigin, NextStep, Obstacle, Poll, SwitchRequest, SwitchTarget};
use serde_json::json;

use crate::{flink::Flink, *};

async fn twins() -> (Flink, Setup) {
    let flink = Flink::running(&[JOB_A, JOB_B]).await;
    flink.reply("/taskmanagers", json!({"taskmanagers": [{"id": "1"}, {"id": "2"}]}));
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(2).await;
    (flink, setup)
}

fn switch(instance: &str, node: &str) -> SwitchRequest {
    SwitchRequest { instance: instance.into(), node: Some(node.into()), ..SwitchRequest::default() }
}

fn poll(process: &str, job: &str) -> Poll {
    Poll {
        cluster: "east".into(),
        process: process.into(),
        role: "taskmanager".into(),
        jobs: vec![job.into()],
        ..Poll::default()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_jars_lines_land_on_their_operator_once() {
    let (_flink, setup) = twins().await;
    let line = |job: &str, operator: Option<u32>, message: &str| json!({"cluster": "east", "job": job, "vertex": "v1", "operator": operator, "subtask": 1, "run": format!("run-{}", &job[..1]), "message": message});
    let lines = [
        line(JOB_A, Some(1), "parse"),
        line(JOB_B, Some(1), "twin"),
        line(JOB_A, Some(0), "source"),
        line(JOB_A, None, "chain"),
    ];
    for (from, to) in [(0, 2), (0, 2), (2, 4), (0, 2)] {
        post_as_jar(&setup.service, "tm", from as u64, &lines[from..to]).await;
    }
    assert_eq!(setup.instance_ids().await, ["run-a", "run-b"]);
    assert_eq!(setup.service.instance(ME, JOB_A).await.unwrap().graph.origin, GraphOrigin::Flink);
    assert_eq!(setup.lines("run-a", "parse").await, ["parse"]);
    assert_eq!(setup.lines(JOB_A, "v1").await, ["parse", "source", "chain"]);
    let page = setup.page(JOB_A, "parse").await.unwrap();
    assert_eq!(
        (page.records[0].node.as_deref(), page.records[0].subtask, page.notices),
        (Some("v1.1"), Some(1), vec![])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_jobs_own_where_wins_over_the_id_that_the_jar_made_up() {
    let (_flink, setup) = twins().await;
    let lines = [
        json!({"cluster": "east", "where": "run-7f.0", "run": "run-7f", "message": "Starting program"}),
        json!({"cluster": "east", "where": "nightly.0", "run": "run-7f", "message": "building"}),
        json!({"cluster": "east", "where": "nightly.3", "run": "run-7f", "job": JOB_A, "vertex": "v4", "task": "Sink", "message": "own"}),
        json!({"cluster": "east", "run": "run-7f", "job": JOB_A, "vertex": "v4", "message": "Flink's"}),
    ];
    post_as_jar(&setup.service, "jm", 0, &lines).await;
    assert_eq!(setup.instance_ids().await, [JOB_B, "nightly"]);
    assert_eq!(setup.lines("run-7f", "0").await, ["Starting program", "building"]);
    assert_eq!(setup.lines("nightly", "v4").await, ["own", "Flink's"]);
    let targets = setup.service.switch_on(ME, switch("nightly", "3")).await.unwrap().rule.targets;
    assert_eq!(targets, [SwitchTarget::Run { run: "nightly".into(), node: Some("3".into()) }]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_switch_wakes_waiting_jars_outlasts_a_restart_and_is_on_record() {
    let (flink, mut setup) = twins().await;
    let state = async |setup: &Setup| {
        let switch = setup.service.switches(ME, Some(JOB_A)).await.unwrap().remove(0);
        (switch.applied, switch.needed, switch.obstacle)
    };
    assert_eq!(
        setup.service.switch_on(ME, switch(JOB_A, "Sink")).await.unwrap().obstacle,
        Some(Obstacle::NoJar)
    );
    setup.service.switch_off(ME, JOB_A, None).await.unwrap();

    let mut version = String::new();
    for (process, job) in [("tm-1", JOB_A), ("tm-2", JOB_A), ("tm-3", JOB_B)] {
        version = setup.service.poll_switches(ME, poll(process, job)).await.unwrap().version;
    }
    let service = setup.service.clone();
    let waiting =
        tokio::spawn(async move { service.poll_switches(ME, Poll { version, ..poll("tm-1", JOB_A) }).await });
    setup
        .service
        .switch_on(ME, SwitchRequest { level: Some("TRACE".into()), ..switch(JOB_A, "parse") })
        .await
        .unwrap();
    let rule = waiting.await.unwrap().unwrap().switches.remove(0);
    assert_eq!(
        serde_json::to_value(&rule.targets).unwrap(),
        json!([{"job": JOB_A, "vertex": "v1", "operator": 1}])
    );
    assert!((500_000..=600_000).contains(&rule.remaining_ms));

    setup
        .service
        .poll_switches(ME, Poll { applied: vec![rule.id.clone()], ..poll("tm-1", JOB_A) })
        .await
        .unwrap();
    assert_eq!(state(&setup).await, (1, 2, Some(Obstacle::Waiting { processes: vec!["tm-2".into()] })));
    setup
        .restart(Duties {
            clusters: vec![("east".into(), ClusterAddress::at(flink.url.clone()))],
            ..Duties::default()
        })
        .await;
    let reply = setup
        .service
        .poll_switches(ME, Poll { applied: vec![rule.id.clone()], ..poll("tm-2", JOB_A) })
        .await
        .unwrap();
    assert_eq!((&reply.switches[0].id, state(&setup).await), (&rule.id, (2, 2, None)));
    assert_eq!(setup.service.switches(ME, Some(JOB_B)).await.unwrap(), []);

    let off = setup
        .service
        .switch_off(&Caller::named("ops", logvane_model::Role::Operator), JOB_A, Some("v1.1"))
        .await
        .unwrap();
    assert_eq!(setup.service.poll_switches(ME, poll("tm-1", JOB_A)).await.unwrap().switches, []);
    let record = setup.service.timeline(ME, JOB_A).await.unwrap().switches;
    assert_eq!(
        (&record[0], record[0].by.as_str(), record[1].name.as_deref()),
        (&off[0], "ops", Some("parse"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_switch_ends_by_itself_and_bad_ones_are_refused() {
    let (_flink, setup) = twins().await;
    let lasting = |duration: &str| SwitchRequest { duration: Some(duration.into()), ..switch(JOB_A, "v1") };
    for (request, remedy) in [
        (lasting("2d"), "a second to a day"),
        (lasting("10"), "not a length of time"),
        (SwitchRequest { level: Some("info".into()), ..lasting("1m") }, "debug or trace"),
        (SwitchRequest { rate: Some(0), ..lasting("1m") }, "rate of 0"),
        (switch(JOB_A, "Map"), "choose by id"),
    ] {
        assert!(setup.service.switch_on(ME, request).await.unwrap_err().message.contains(remedy), "{remedy}");
    }
    setup.service.switch_on(ME, lasting("3s")).await.unwrap();
    eventually(async || setup.service.switches(ME, None).await.unwrap().is_empty()).await;
    assert_eq!(setup.service.poll_switches(ME, poll("tm-1", JOB_A)).await.unwrap().switches, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_switch_that_can_let_nothing_through_is_refused_or_doubted() {
    let (flink, setup) = twins().await;
    let logged = |logger: &str| json!({"cluster": "east", "job": JOB_A, "vertex": "v4", "logger": logger, "message": "x"});
    post_as_jar(&setup.service, "tm", 0, &[logged("com.shop.Sink")]).await;
    let turn = async |subtask, logger: &str| {
        let request = SwitchRequest { subtask, logger: Some(logger.into()), ..switch(JOB_A, "v4") };
        let applied = vec![setup.service.switch_on(ME, request).await.map_err(|it| it.message)?.rule.id];
        setup.service.poll_switches(ME, Poll { applied, ..poll("tm-1", JOB_A) }).await.unwrap();
        Ok::<_, String>(())
    };
    let obstacle = async || setup.service.switches(ME, None).await.unwrap().remove(0).obstacle;
    assert!(turn(Some(2), "com").await.unwrap_err().ends_with("from 0 to 1"));
    assert!(turn(None, "Sink").await.unwrap_err().ends_with("such as com.shop.Sink"));
    turn(Some(1), "com.shop").await.unwrap();
    assert_eq!(obstacle().await, None);

    turn(None, "com.shop.Quiet").await.unwrap();
    assert_eq!(obstacle().await, Some(Obstacle::UnheardLogger { logger: "com.shop.Quiet".into() }));
    post_as_jar(&setup.service, "tm", 1, &[logged("com.shop.Quiet")]).await;
    eventually(async || obstacle().await.is_none()).await;

    flink.set_jobs(&[JOB_A, JOB_B], "FINISHED");
    eventually(async || obstacle().await == Some(Obstacle::Ended)).await;
    assert!(turn(None, "com").await.unwrap_err().contains("has ended"));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_jars_of_its_cluster_hear_of_a_switch() {
    let (_flink, setup) = twins().await;
    setup.service.switch_on(ME, switch(JOB_A, "Sink")).await.unwrap();
    let hears = async |cluster: &str, job: &str| {
        let poll = Poll { cluster: cluster.into(), ..poll("tm-1", job) };
        setup.service.poll_switches(ME, poll).await.unwrap().switches.len()
    };
    assert_eq!([hears("east", JOB_B).await, hears("west", JOB_B).await], [1, 0]);
    assert_eq!([hears("misnamed", JOB_A).await, hears("", JOB_B).await], [1, 1]);
    assert_eq!(setup.service.switches(ME, None).await.unwrap().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_checkup_leads_from_one_step_to_the_next() {
    let (flink, setup) = twins().await;
    let next = async || setup.service.checkup(ME).await.unwrap().remove(0).next;
    let report = async |poll| drop(setup.service.poll_switches(ME, poll).await.unwrap());
    let line_at = |offset_millis: i64, job: &str| {
        let time = logvane_model::Time::now().plus_millis(offset_millis).to_string();
        task_line(job, "Sink (1/2)#0", "x").replace("2020-01-02 10:00:00,000", &time[..23])
    };
    assert_eq!(next().await, NextStep::SendLogs);
    setup.import(&[line_at(0, JOB_A)]);
    assert_eq!(next().await, NextStep::AddJar);
    report(Poll { cluster: "prod".into(), ..poll("tm-1", JOB_A) }).await;
    assert_eq!(next().await, NextStep::MatchName { jar_name: "prod".into() });
    report(poll("tm-1", JOB_A)).await;
    assert_eq!(next().await, NextStep::JarEverywhere { with_jar: 1, all: 2 });
    report(Poll { problem: Some("no such field".into()), ..poll("tm-2", JOB_A) }).await;
    assert_eq!(next().await, NextStep::UpgradeJar);
    report(Poll { dropped: 7, ..poll("tm-2", JOB_A) }).await;
    assert_eq!(next().await, NextStep::LookIntoDrops { dropped: 7 });
    report(poll("tm-2", JOB_A)).await;
    assert_eq!(next().await, NextStep::Nothing);
    setup.import(&[line_at(8 * 3_600_000, JOB_B)]);
    assert_eq!(next().await, NextStep::SetTimezone);
    flink.replies.lock().clear();
    eventually(async || next().await == NextStep::ReachRest).await;
}
