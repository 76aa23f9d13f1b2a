//! An instance is one deployment, also where a job id is used again.

use logvane_model::{
    Instance, JobState, Marks, Outcome, Poll, Reason, SwitchRequest, TailMessage, TailRequest, Time,
};
use logvane_store::{Fact, FactKey};
use serde_json::{Value, json};

use crate::{flink::Flink, *};

/// The job id of the captured stories.
pub const STORY_JOB: &str = "0123456789abcdef0123456789abcdef";
/// 2020-01-02T10:00:00Z, and an hour later.
pub const FIRST_START: i64 = 1_577_959_200_000;
pub const SECOND_START: i64 = FIRST_START + 3_600_000;
const DISPATCHER: &str = "org.apache.flink.runtime.dispatcher.StandaloneDispatcher";
const EXECUTOR: &str = "org.apache.flink.client.deployment.application.executors.EmbeddedExecutor";

pub fn second_id() -> String {
    format!("{JOB_A}-20200102-110000")
}

impl Setup {
    /// Imports each of a captured story's files as its own process.
    pub fn import_story(&self, version: &str, story: &str) {
        let folder =
            format!("{}/tests/service/captures/stories/{version}/{story}", env!("CARGO_MANIFEST_DIR"));
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            let (file, zone) = (std::fs::File::open(path).unwrap(), Some("UTC".into()));
            let log = LogFile { file, process: name.clone(), name, kind: SourceKind::File, zone };
            let options = ReadOptions::default();
            Import { destination: &*self.store, options: &options, on_progress: &|_| {} }.read(&log).unwrap();
        }
    }

    pub async fn described(&self, id: &str) -> Instance {
        self.service.instance(ME, id).await.unwrap().instance
    }

    pub async fn await_state(&self, id: &str, state: JobState) {
        let state_now = async || self.service.instance(ME, id).await.ok()?.instance.state;
        eventually(async || state_now().await == Some(state)).await;
    }
}

fn line_at(millis: i64, logger: &str, thread: &str, message: &str) -> String {
    let time = Time::from_millis(millis).timestamp().strftime("%F %T,%3f");
    format!("{time} INFO  [{thread}] [{JOB_A}] {logger} [] - {message}\n")
}

fn said(millis: i64, message: &str) -> String {
    line_at(millis, "demo.Job", "Sink (1/2)#0", message)
}

fn submission(millis: i64) -> String {
    line_at(millis, DISPATCHER, "main", &format!("Submitting job 'orders' ({JOB_A})."))
}

fn inherited_checkpoint(millis: i64) -> Value {
    let restored = json!({"id": 4, "restore_timestamp": millis, "is_savepoint": false});
    json!({"counts": {"restored": 1}, "latest": {"restored": restored}, "history": []})
}

/// Flink has shown a first deployment that runs.
async fn watched(settings: &[(&str, &str)]) -> (Flink, Setup) {
    let flink = Flink::application().await;
    flink.configure(settings);
    flink.show("RUNNING", FIRST_START, FIRST_START);
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_state(JOB_A, JobState::Running).await;
    (flink, setup)
}

#[tokio::test(flavor = "multi_thread")]
async fn files_alone_tell_a_redeploy_from_a_failover_and_say_how_each_ended() {
    for version in ["1.20", "2.3"] {
        let setup = Setup::watching(&[]).await;
        setup.import_story(version, "redeploy");
        let ids = setup.instance_ids().await;
        assert!(
            ids.len() == 2 && ids[0] == STORY_JOB && ids[1].starts_with(&format!("{STORY_JOB}-2027")),
            "{ids:?}"
        );
        for (id, number, state) in [(&ids[0], 1, JobState::Finished), (&ids[1], 2, JobState::Canceled)] {
            let view = setup.service.instance(ME, id).await.unwrap();
            assert_eq!((view.instance.state, view.instance.stale), (Some(state), false), "{version}");
            assert!(view.instance.started < view.instance.ended);
            assert_eq!(view.processes, [format!("jobmanager-{number}"), format!("taskmanager-{number}")]);
        }

        for (story, state) in [("failover", JobState::Canceled), ("gives-up", JobState::Failed)] {
            let setup = Setup::watching(&[]).await;
            setup.import_story(version, story);
            assert_eq!(setup.instance_ids().await, [STORY_JOB], "{version} {story}");
            assert_eq!(setup.described(STORY_JOB).await.state, Some(state), "{version} {story}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_managers_log_alone_is_one_instance() {
    let setup = Setup::watching(&[]).await;
    setup.import(&[capture("cases/taskmanager-alone.log")]);
    let job = "a1".repeat(16);
    assert_eq!(setup.instance_ids().await, [job.as_str()]);
    assert_eq!(setup.lines(&job, "").await.len(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn rest_alone_gives_each_deployment_its_own_lines_plan_and_outcome() {
    let (flink, setup) = watched(&[]).await;
    flink.set_chains(&[("Sink", 1)]);
    flink.show("FAILED", SECOND_START, SECOND_START + 500);
    setup.await_state(&second_id(), JobState::Failed).await;
    setup.import(&[said(SECOND_START - 1, "old"), said(SECOND_START, "new")]);

    assert_eq!(setup.instance_ids().await, [JOB_A.into(), second_id()]);
    assert_eq!(setup.lines(JOB_A, "Sink").await, ["old"]);
    assert_eq!(setup.lines(&second_id(), "Sink").await, ["new"]);
    let labels = setup.page("", "").await.unwrap().records.into_iter().map(|record| record.instance.unwrap());
    assert_eq!(Vec::from_iter(labels), [JOB_A.into(), second_id()]);
    let of_pipeline = LogFilter { pipeline: Some("orders".into()), ..LogFilter::default() };
    assert_eq!(setup.service.count(ME, of_pipeline).await.unwrap().count, 2);

    for (id, chains, outcome) in [(JOB_A, 4, Outcome::Succeeded), (&second_id(), 1, Outcome::Failed)] {
        assert_eq!(setup.service.instance(ME, id).await.unwrap().graph.chains.len(), chains);
        assert_eq!(setup.service.deploy(ME, id).await.unwrap().outcome, outcome);
    }
    let first = setup.described(JOB_A).await;
    assert!(first.stale && first.gone);
}

#[tokio::test(flavor = "multi_thread")]
async fn rest_alone_takes_a_recovery_for_the_same_instance_but_not_an_upgrade() {
    let high_availability = ("high-availability.type", "kubernetes");
    let (flink, setup) = watched(&[high_availability, ("jobmanager.rpc.address", "10.0.0.1")]).await;
    flink.configure(&[high_availability, ("jobmanager.rpc.address", "10.0.0.2")]);
    flink.show("INITIALIZING", FIRST_START + 60_000, FIRST_START + 60_000);
    setup.await_state(JOB_A, JobState::Initializing).await;
    flink.reply_of_job("/checkpoints", inherited_checkpoint(FIRST_START + 60_100));
    flink.show("RUNNING", FIRST_START + 60_000, FIRST_START + 61_000);
    setup.await_state(JOB_A, JobState::Running).await;
    assert_eq!(setup.instance_ids().await, [JOB_A]);
    let instance = setup.described(JOB_A).await;
    assert_eq!((instance.started, instance.stale), (Some(Time::from_millis(FIRST_START)), false));

    flink.configure(&[high_availability, ("kubernetes.container.image.ref", "orders:2")]);
    flink.reply_of_job("/checkpoints", inherited_checkpoint(SECOND_START + 100));
    flink.show("RUNNING", SECOND_START, SECOND_START);
    setup.await_state(&second_id(), JobState::Running).await;
    assert_eq!(setup.instance_ids().await, [JOB_A.into(), second_id()]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recovery_that_is_first_seen_after_another_crash_is_told_by_its_checkpoints_numbers() {
    let (flink, setup) = watched(&[("high-availability.type", "zookeeper")]).await;
    for (started, newest, state, instances) in
        [(SECOND_START, 9, JobState::Restarting, 1), (SECOND_START + 5000, 3, JobState::Running, 2)]
    {
        let restored = json!({"id": newest, "restore_timestamp": started + 900, "is_savepoint": false});
        let checkpoints = json!({"counts": {"restored": 2, "total": 3}, "latest": {"restored": restored}, "history": [{"id": newest}]});
        flink.reply_of_job("/checkpoints", checkpoints);
        flink.show(state.name(), started, started);
        setup.await_instances(instances).await;
        setup.await_state(&setup.instance_ids().await[instances - 1], state).await;
        assert_eq!(setup.instance_ids().await.len(), instances);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_id_stays_whether_the_log_or_rest_tells_of_the_start_first() {
    let logs = [submission(FIRST_START - 20), submission(SECOND_START - 20)];
    let (flink, setup) = watched(&[]).await;
    flink.show("RUNNING", SECOND_START, SECOND_START);
    setup.await_instances(2).await;
    setup.import(&logs);
    assert_eq!(setup.instance_ids().await, [JOB_A.into(), second_id()]);

    let (setup, by_log) = (Setup::watching(&[]).await, format!("{JOB_A}-20200102-105959"));
    setup.import(&logs);
    setup.service.put_cluster(ME, "east", ClusterAddress::at(flink.url.clone())).await.unwrap();
    setup.await_state(&by_log, JobState::Running).await;
    assert_eq!(setup.instance_ids().await, [JOB_A.into(), by_log]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_log_in_the_wrong_zone_makes_no_second_instance() {
    let (_flink, setup) = watched(&[]).await;
    setup.import(&[submission(FIRST_START - 8 * 3_600_000 - 20)]);
    assert_eq!(setup.instance_ids().await, [JOB_A]);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_deploy_with_the_jar_is_its_run_and_a_failover_adds_none() {
    let [first, recovery, second] = ["run-0102-1000-aaaaaa", "run-0102-1030-bbbbbb", "run-0102-1100-cccccc"];
    let of_main = |time: i64, run: &str, message: String| json!({"time": time, "run": run, "where": format!("{run}.0"), "logger": EXECUTOR, "message": message});
    let of_flink = |time: i64, logger: &str, message: String| json!({"time": time, "job": JOB_A, "logger": logger, "message": message});
    let deploy = |time: i64, run: &str| {
        [
            of_main(time - 50, run, format!("Job {JOB_A} is submitted.")),
            of_flink(time, DISPATCHER, format!("Submitting job 'orders' ({JOB_A}).")),
        ]
    };
    let failover = FIRST_START + 1_800_000;
    let graph_store = "org.apache.flink.runtime.jobmanager.DefaultJobGraphStore";
    let recovered = [
        of_flink(failover, graph_store, format!("Recovered JobGraph(jobId: {JOB_A}).")),
        of_main(failover + 200, recovery, format!("Job {JOB_A} was recovered successfully.")),
    ];
    let mut posted = String::new();
    for mut record in [deploy(FIRST_START, first), recovered, deploy(SECOND_START, second)].concat() {
        record["cluster"] = "east".into();
        posted += &(record.to_string().replacen('{', r#"{"logvane":1,"#, 1) + "\n");
    }
    let setup = Setup::watching(&[]).await;
    let numbering = logvane_service::Numbering { source: "jar".into(), position: 0 };
    setup.service.post_lines(ME, numbering, posted).await.unwrap();

    assert_eq!(setup.instance_ids().await, [first, second]);
    assert_eq!(setup.service.deploys(ME, Default::default()).await.unwrap().total, 2);
    assert_eq!((setup.lines(first, "").await.len(), setup.lines(second, "").await.len()), (4, 2));
    assert_eq!(setup.described(recovery).await.id, first);
}

#[tokio::test(flavor = "multi_thread")]
async fn forgetting_one_deployment_leaves_the_others_whole_in_the_block_that_they_share() {
    let setup = Setup::watching(&[]).await;
    let starts = [FIRST_START, SECOND_START, SECOND_START + 3_600_000];
    let lines =
        starts.iter().zip(["one", "two", "three"]).map(|(at, word)| submission(*at) + &said(at + 5, word));
    setup.import(&Vec::from_iter(lines));
    let third = format!("{JOB_A}-20200102-120000");

    assert_eq!(setup.service.forget_instance(ME, &second_id(), false).await.unwrap().records, 2);
    assert_eq!(setup.instance_ids().await, [JOB_A, &third]);
    assert_eq!(setup.lines("", "Sink").await, ["one", "three"]);
    assert_eq!(setup.lines("", "").await.len(), 4);

    setup.service.forget_instance(ME, JOB_A, false).await.unwrap();
    assert_eq!(setup.instance_ids().await, [third.as_str()]);
    assert_eq!(
        (setup.lines(&third, "Sink").await, setup.lines("", "").await.len()),
        (vec!["three".into()], 2)
    );
    assert!(setup.service.forget_instance(ME, JOB_A, false).await.is_err(), "the id does not move on");

    setup.service.forget_instance(ME, &third, false).await.unwrap();
    assert_eq!((setup.instance_ids().await.len(), setup.store.owners_and_links().unwrap().1), (0, vec![]));
}

#[tokio::test(flavor = "multi_thread")]
async fn retention_removes_an_old_deployment_and_the_next_keeps_its_id() {
    let (mut setup, now) = (Setup::watching(&[]).await, Time::now().millis());
    setup.import(&[
        submission(FIRST_START),
        said(FIRST_START + 5, "old"),
        submission(now),
        said(now + 5, "new"),
    ]);
    let later = setup.instance_ids().await.pop().unwrap();
    setup.restart(Duties { retention: Some(Duration::from_secs(86_400)), ..Duties::default() }).await;
    eventually(async || setup.instance_ids().await == [later.as_str()]).await;
    assert_eq!(setup.lines(&later, "Sink").await, ["new"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tail_and_a_switch_stay_with_their_deployment() {
    let (flink, setup) = watched(&[]).await;
    let request =
        TailRequest { filter: filter(JOB_A, ""), resume: Some(Marks::new()), ..TailRequest::default() };
    let mut tail = setup.service.tail(ME, request).await.unwrap();
    let switch = SwitchRequest { instance: JOB_A.into(), ..SwitchRequest::default() };
    setup.service.switch_on(ME, switch.clone()).await.unwrap();
    let poll = Poll { process: "tm".into(), jobs: vec![JOB_A.into()], ..Poll::default() };
    let rules = async || setup.service.poll_switches(ME, poll.clone()).await.unwrap().switches.len();
    assert_eq!(rules().await, 1);

    flink.show("RUNNING", SECOND_START, SECOND_START);
    eventually(async || rules().await == 0).await;
    assert_eq!(setup.service.switch_on(ME, switch).await.unwrap_err().reason, Some(Reason::JobEnded));
    assert_eq!(setup.service.switches(ME, Some(&second_id())).await.unwrap(), []);

    setup.import(&[said(SECOND_START + 1, "new"), said(FIRST_START + 1, "old, and late")]);
    let records = loop {
        match tail.next().await.unwrap() {
            TailMessage::Records { records, .. } if !records.is_empty() => break records,
            _ => {}
        }
    };
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record.message)), ["old, and late"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_end_in_the_log_settles_a_job_whose_job_manager_has_exited() {
    let (flink, setup) = watched(&[]).await;
    flink.replies.lock().clear();
    eventually(async || setup.described(JOB_A).await.stale).await;
    let end = format!("Job {JOB_A} reached terminal state FINISHED.");
    setup.import(&[line_at(SECOND_START, DISPATCHER, "main", &end)]);
    let Instance { state, stale, ended, .. } = setup.described(JOB_A).await;
    assert_eq!(
        (state, stale, ended),
        (Some(JobState::Finished), false, Some(Time::from_millis(SECOND_START)))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_instance_started_with_its_first_line_whenever_that_is_stored() {
    let (mut setup, day) = (Setup::watching(&[]).await, 86_400_000);
    for (number, days) in [5, 0, 20].into_iter().enumerate() {
        setup.import(&[said(FIRST_START + days * day, "a line")]);
        if number == 1 {
            setup.service.stop().await;
            let folder = std::mem::replace(&mut setup, Setup::watching(&[]).await)._folder;
            let store = Arc::new(Store::embedded(folder.path()).unwrap());
            setup = Setup { service: Service::new(store.clone()), store, _folder: folder };
        }
    }
    assert_eq!(setup.described(JOB_A).await.started, Some(Time::from_millis(FIRST_START)));
}

/// The row of a running job, or of its plan, as version 0.1 wrote it.
#[derive(serde::Serialize, serde::Deserialize)]
struct OldRow<const IS_PLAN: bool>(Value);

impl<const IS_PLAN: bool> Fact for OldRow<IS_PLAN> {
    const KIND: &'static str = if IS_PLAN { "plan" } else { "job" };
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        let key = FactKey::of(&"east").and(&JOB_A);
        if IS_PLAN { key } else { key.number(0) }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_version_0_1_stored_stays_the_first_deployments() {
    let (setup, started) = (Setup::watching(&[]).await, Time::from_millis(FIRST_START));
    let job = json!({"cluster": "east", "id": JOB_A, "name": "orders", "state": "RUNNING", "started": started, "ended": null, "seen": started});
    let plan = json!({"cluster": "east", "job": JOB_A, "plan": {"vertices": [{"id": "v", "name": "Old"}]}});
    setup.store.catalog().put(&OldRow::<true>(plan)).unwrap();
    setup.store.catalog().put(&OldRow::<false>(job)).unwrap();
    let flink = Flink::application().await;
    flink.show("RUNNING", SECOND_START, SECOND_START);
    setup.service.put_cluster(ME, "east", ClusterAddress::at(flink.url.clone())).await.unwrap();
    setup.await_state(&second_id(), JobState::Running).await;
    let old = setup.service.instance(ME, JOB_A).await.unwrap();
    assert_eq!((old.instance.started, old.graph.chains[0].name.as_str()), (Some(started), "Old"));
}

#[tokio::test(flavor = "multi_thread")]
async fn boundaries_can_be_noted_for_lines_that_are_already_stored() {
    let setup = Setup::watching(&[]).await;
    setup.import(&[said(FIRST_START + 5, "old"), said(SECOND_START + 5, "new")]);
    let (owner, message) = (
        logvane_model::Owner::Job { id: JOB_A.into(), cluster: None },
        format!("Submitting job 'orders' ({JOB_A})."),
    );
    for start in [FIRST_START, SECOND_START, SECOND_START] {
        setup.store.note_boundary(&owner, Time::from_millis(start), DISPATCHER, &message).unwrap();
    }
    assert_eq!(setup.instance_ids().await, [JOB_A.into(), second_id()]);
    assert_eq!(setup.lines(&second_id(), "").await, ["new"]);
}
