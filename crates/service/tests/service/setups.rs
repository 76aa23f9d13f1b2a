//! A comparison says what was deployed differently.

use logvane_model::{JobState, SetupChanges, SetupKind};
use serde_json::json;

use crate::{flink::Flink, redeploys::*, *};

fn rows(setup: &SetupChanges) -> Vec<(SetupKind, &str, [Option<&str>; 2])> {
    setup.changes.iter().map(|it| (it.kind, &*it.name, it.values.each_ref().map(Option::as_deref))).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn two_watched_deploys_differ_in_plan_parallelism_and_settings_but_not_in_ports_or_secrets() {
    let flink = Flink::application().await;
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    let arguments = "$internal.application.program-args";
    flink.configure(&[("blob.server.port", "1"), ("web.tmpdir", "/a"), ("state.backend.type", "hashmap")]);
    flink.set_chains(&[("Source[1]", 1), ("Sink[2]", 2)]);
    flink.show("RUNNING", FIRST_START, FIRST_START);
    setup.await_state(JOB_A, JobState::Running).await;

    flink.configure(&[
        ("blob.server.port", "2"),
        ("web.tmpdir", "/b"),
        ("state.backend.type", "rocksdb"),
        (arguments, "--rate;5;--password;hunter2"),
    ]);
    let parameters = json!({"db.password": "hunter2"});
    flink.reply_of_job(
        "/config",
        json!({"execution-config": {"job-parallelism": 2, "user-config": parameters}}),
    );
    flink.set_chains(&[("Source[7]", 1), ("Calc[8]", 1), ("Sink[9]", 4)]);
    flink.show("RUNNING", SECOND_START, SECOND_START);
    setup.await_state(&second_id(), JobState::Running).await;

    let changes = setup.service.compare(ME, &second_id(), JOB_A).await.unwrap().setup;
    assert!(changes.has_plans && changes.has_settings);
    assert_eq!(
        rows(&changes),
        [
            (SetupKind::Operator, "Calc", [Some(""), None]),
            (SetupKind::Connection, "Source → Calc", [Some("hash"), None]),
            (SetupKind::Connection, "Calc → Sink", [Some("hash"), None]),
            (SetupKind::Connection, "Source → Sink", [None, Some("hash")]),
            (SetupKind::Parallelism, "Sink", [Some("4"), Some("2")]),
            (SetupKind::Setting, "application.program-args", [Some("--rate 5 --password ******"), None]),
            (SetupKind::Setting, "parameter.db.password", [Some("******"), None]),
            (SetupKind::Setting, "state.backend.type", [Some("rocksdb"), Some("hashmap")]),
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn two_deploys_are_compared_from_their_job_managers_logs_alone() {
    let setup = Setup::watching(&[]).await;
    for (hour, job, slots, port, parallelism) in [(10, JOB_A, 2, 4001, 2), (11, JOB_B, 8, 4002, 3)] {
        let (graph, vertex) = (job.replace('a', "c").replace('b', "d"), "e".repeat(32));
        let loading = "configuration.GlobalConfiguration [] - Loading configuration property:";
        let lines = [
            "runtime.entrypoint.ClusterEntrypoint [] -  Starting EntryPoint (Version: 1.20.5, Scala: 2.12)"
                .into(),
            format!("{loading} taskmanager.numberOfTaskSlots, {slots}"),
            format!("{loading} rest.port, {port}"),
            format!("runtime.jobmaster.JobMaster [] - Initializing job 'orders' ({job})."),
            format!(
                "runtime.executiongraph.ExecutionGraph [] - Created execution graph {graph} for job {job}."
            ),
            format!(
                "runtime.executiongraph.ExecutionGraph [] - Source -> Sink (1/{parallelism}) ({graph}_{vertex}_0_0) \
                 switched from CREATED to SCHEDULED."
            ),
        ];
        setup.import(
            &lines.map(|line| format!("2020-01-02 {hour}:00:00,000 INFO  org.apache.flink.{line}\n")),
        );
    }
    assert_eq!(
        rows(&setup.service.compare(ME, JOB_B, JOB_A).await.unwrap().setup),
        [
            (SetupKind::Parallelism, "Source -> Sink", [Some("3"), Some("2")]),
            (SetupKind::Setting, "taskmanager.numberOfTaskSlots", [Some("8"), Some("2")]),
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_setup_that_is_not_known_is_not_said_to_be_the_same() {
    let setup = Setup::watching(&[]).await;
    setup.import(&[JOB_A, JOB_B].map(|job| task_line(job, "Sink (1/2)#0", "a line")));
    assert_eq!(setup.service.compare(ME, JOB_B, JOB_A).await.unwrap().setup, SetupChanges::default());
}
