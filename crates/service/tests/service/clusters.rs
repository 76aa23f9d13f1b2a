use logvane_model::{FileOutcome, JobState, PullState};
use serde_json::json;

use crate::{flink::Flink, *};

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_that_hangs_holds_up_no_other() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let flink = Flink::running(&[JOB_A]).await;
    let setup = Setup::watching(&[
        ("a-silent", &format!("http://{}", silent.local_addr().unwrap())),
        ("b", &flink.url),
    ])
    .await;
    let _unanswered = silent.accept().await.unwrap();
    setup.await_instances(1).await;
    assert_eq!(
        setup.service.cluster(ME, "a-silent").await.unwrap().problem,
        None,
        "its first poll still hangs"
    );
    assert!(
        tokio::time::timeout(Duration::from_secs(3), silent.accept()).await.is_err(),
        "one poll is in flight"
    );
    eventually(async || setup.service.cluster(ME, "a-silent").await.unwrap().problem.is_some()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_instance_outlives_its_cluster_and_a_final_state_stays() {
    let flink = Flink::running(&[JOB_A]).await;
    let mut setup = Setup::watching(&[]).await;
    setup.service.put_cluster(ME, "east", ClusterAddress::at(flink.url.clone())).await.unwrap();
    setup.await_instances(1).await;
    let state = async |setup: &Setup| {
        let view = setup.service.instance(ME, JOB_A).await.unwrap();
        assert_eq!(view.graph.chains.len(), 4);
        (view.instance.state.unwrap(), view.instance.stale)
    };
    assert_eq!(state(&setup).await, (JobState::Running, false));

    flink.replies.lock().remove("/jobs/overview");
    eventually(async || state(&setup).await == (JobState::Running, true)).await;
    setup.restart(Duties::default()).await;
    flink.set_jobs(&[JOB_A], "FAILED");
    eventually(async || state(&setup).await == (JobState::Failed, false)).await;

    // As a server would write it that has not seen the end.
    flink.set_jobs(&[JOB_A, JOB_B], "RUNNING");
    setup.await_instances(2).await;
    setup.service.remove_cluster(ME, "east").await.unwrap();
    setup.restart(Duties::default()).await;
    assert_eq!(setup.service.overview(ME).await.unwrap().clusters, []);
    assert_eq!(state(&setup).await, (JobState::Failed, false));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pulled_file_adds_what_is_new_and_what_its_jar_did_not_send() {
    let flink = Flink::running(&[JOB_A]).await;
    flink.reply("/taskmanagers/tm:1/logs", json!({"logs": [{"name": "taskmanager.log", "size": 1}]}));
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    let pull = async |lines: &[String]| -> FileOutcome {
        flink.replies.lock().insert("/taskmanagers/tm:1/logs/taskmanager.log".into(), lines.concat());
        setup.service.pull(ME, "east", "tm:1", "taskmanager.log").await.unwrap();
        let state = async || {
            setup.service.pull_progress(ME, "east", "tm:1", "taskmanager.log").await.unwrap().unwrap().state
        };
        eventually(async || state().await != PullState::Running).await;
        let PullState::Done { outcome } = state().await else { panic!("{:?}", state().await) };
        outcome
    };
    let lines = ["first", "second", "third"].map(|message| task_line(JOB_A, "Sink (1/2)#0", message));
    assert_eq!(pull(&lines[..2]).await.records, 2);
    let outcome = pull(&lines).await;
    assert_eq!((outcome.records, outcome.process.as_str()), (1, "east/tm:1/taskmanager.log"));
    assert_eq!(setup.lines(JOB_A, "Sink").await, ["first", "second", "third"]);
    assert_eq!(
        setup.page(JOB_A, "").await.unwrap().records[0].time.to_string(),
        "2020-01-02T02:00:00.000Z",
        "the cluster's zone"
    );

    let sent = json!({"logvane": 1, "time": 1_577_930_400_000_u64, "level": "WARN", "process": "tm:1", "job": JOB_A, "thread": "Sink (1/2)#0", "message": "third"});
    let numbering = logvane_service::Numbering { source: "jar".into(), position: 0 };
    setup.service.post_lines(ME, numbering, sent.to_string()).await.unwrap();
    assert_eq!(setup.lines(JOB_A, "Sink").await, ["first", "second", "third"]);
    let of_process = LogFilter { process: Some(outcome.process), ..LogFilter::default() };
    assert_eq!(setup.service.count(ME, of_process).await.unwrap().count, 2);

    let banner = "WARNING: An illegal reflective access operation has occurred\n";
    for (process, text) in
        [("tm:2", banner.to_owned()), ("tm:3", banner.to_owned()), ("tm:4", format!("{banner}1> x\n"))]
    {
        flink.reply(
            &format!("/taskmanagers/{process}/logs"),
            json!({"logs": [{"name": "taskmanager.out", "size": 1}]}),
        );
        flink.replies.lock().insert(format!("/taskmanagers/{process}/logs/taskmanager.out"), text.clone());
        setup.service.pull(ME, "east", process, "taskmanager.out").await.unwrap();
        let own =
            LogFilter { process: Some(format!("east/{process}/taskmanager.out")), ..LogFilter::default() };
        eventually(async || {
            setup.service.count(ME, own.clone()).await.unwrap().count == text.lines().count() as u64
        })
        .await;
    }
    assert!(
        setup
            .service
            .pull(ME, "east", "tm:1", "other.log")
            .await
            .unwrap_err()
            .message
            .contains("no log file")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn what_was_pulled_is_remembered_over_a_restart_until_it_is_forgotten() {
    let flink = Flink::running(&[JOB_A]).await;
    flink.reply("/taskmanagers", json!({"taskmanagers": []}));
    flink.reply("/jobmanager/logs", json!({"logs": [{"name": "jm.log", "size": 1}]}));
    flink.replies.lock().insert("/jobmanager/logs/jm.log".into(), task_line(JOB_A, "main", "pulled"));
    let mut setup = Setup::watching(&[]).await;
    setup.service.put_cluster(ME, "east", ClusterAddress::at(flink.url.clone())).await.unwrap();
    setup.service.pull(ME, "east", "jobmanager", "jm.log").await.unwrap();
    let shown = async |setup: &Setup| {
        let processes = setup.service.flink_processes(ME, "east").await.unwrap();
        processes[0].files[0].pull.clone().map(|pull| pull.state)
    };
    eventually(async || shown(&setup).await != Some(PullState::Running)).await;
    setup.restart(Duties::default()).await;
    let Some(PullState::Done { outcome }) = shown(&setup).await else { panic!("{:?}", shown(&setup).await) };
    assert_eq!(outcome.records, 1);
    setup.service.forget_source(ME, outcome.source.unwrap(), false).await.unwrap();
    assert_eq!(shown(&setup).await, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_running_job_with_an_empty_plan_is_asked_again() {
    let flink = Flink::running(&[JOB_A]).await;
    flink.reply(&format!("/jobs/{JOB_A}"), serde_json::json!({"vertices": [], "plan": {}}));
    flink.reply(&format!("/jobs/{JOB_A}/exceptions"), serde_json::json!({}));
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    flink.set_jobs(&[JOB_A], "RUNNING");
    eventually(async || setup.service.instance(ME, JOB_A).await.unwrap().graph.chains.len() == 4).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn task_times_that_flink_gave_from_its_cache_are_asked_for_again() {
    let flink = Flink::running(&[JOB_A]).await;
    let job = serde_json::json!({
        "jid": JOB_A, "name": "orders", "state": "RUNNING", "start-time": 1000, "end-time": -1,
        "last-modification": 1000, "tasks": {"total": 1, "running": 1},
    });
    flink.reply("/jobs/overview", serde_json::json!({"jobs": [job]}));
    flink.reply(&format!("/jobs/{JOB_A}/exceptions"), serde_json::json!({}));
    let running_since = |millis: i64| {
        for vertex in ["v1", "v2", "v3", "v4"] {
            let times = serde_json::json!({"subtasks": [{"timestamps": {"RUNNING": millis}}]});
            flink.reply(&format!("/jobs/{JOB_A}/vertices/{vertex}/subtasktimes"), times);
        }
    };
    running_since(0);
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    running_since(7000);
    let ran = async || setup.service.deploy(ME, JOB_A).await.unwrap().steps.last().unwrap().time;
    eventually(async || ran().await.is_some_and(|time| time.millis() == 7000)).await;
}
