//! `captures/` holds replies of real Flink 1.20.5, and lines of a 2.3.0 JobManager with fewer frames.

use logvane_model::{Advice, Deploy, Evidence, Outcome, StepKind, StepState};
use serde_json::json;

use crate::{flink::Flink, *};

const TRACE: &str = "java.lang.IllegalStateException: no schema\n\tat com.acme.Build.run(Build.java:7)";

fn headline(deploy: &Deploy) -> &str {
    deploy.failure.as_ref().map_or("", |failure| &failure.headline)
}

fn failed_step(deploy: &Deploy) -> Option<StepKind> {
    deploy.steps.iter().find(|step| step.state == StepState::Failed).map(|step| step.kind)
}

#[tokio::test(flavor = "multi_thread")]
async fn flinks_error_replies_give_the_root_cause_and_what_to_do() {
    let setup = Setup::watching(&[]).await;
    let class = |name: &str| name.to_owned();
    for (reply, cause, advice) in [
        ("cause", "FileNotFoundException: /etc/acme/customers.yaml", None),
        (
            "missing",
            "ClassNotFoundException: com.acme.missing.KafkaGlue",
            Some(Advice::MissingClass { class: class("com.acme.missing.KafkaGlue") }),
        ),
        (
            "no-entry-class",
            "ClassNotFoundException: com.acme.NoSuchMain",
            Some(Advice::MissingEntryClass { class: class("com.acme.NoSuchMain") }),
        ),
        ("noexec", "No jobs included in application.", Some(Advice::NoExecute)),
        (
            "sql",
            "SqlValidatorException: Column 'amuont' not found",
            Some(Advice::BadSql { line: 2, column: 7 }),
        ),
        ("syntax", "ParseException: Encountered \"clicks\"", Some(Advice::BadSql { line: 1, column: 21 })),
    ] {
        assert_eq!(setup.service.deploy(ME, reply).await.unwrap().outcome, Outcome::Awaited);
        let report = format!(r#"{{"error": {}}}"#, capture(&format!("reply-{reply}.json")));
        setup.service.register(ME, reply, serde_json::from_str(&report).unwrap()).await.unwrap();
        let deploy = setup.service.deploy(ME, reply).await.unwrap();
        assert!(headline(&deploy).contains(cause), "{reply}: {}", headline(&deploy));
        assert_eq!(
            (deploy.outcome, failed_step(&deploy), deploy.evidence),
            (Outcome::Failed, Some(StepKind::Building), Some(Evidence::Report))
        );
        let failure = deploy.failure.unwrap();
        assert_eq!(failure.advice, advice, "{reply}");
        assert_eq!(
            failure.user_frame.is_some_and(|frame| frame.starts_with("com.acme.broken.Broken.main(")),
            !reply.starts_with("no"),
            "{reply}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn failed_launches_are_found_in_a_jobmanagers_log_with_or_without_threads() {
    let with_threads = capture("failed-launches.log");
    let without_thread = |line: &str| match (line.find(" ["), line.find("] [] ")) {
        (Some(start), Some(end)) if line.starts_with("20") => {
            format!("{}{}\n", &line[..start], &line[end + 4..])
        }
        _ => format!("{line}\n"),
    };
    for (log, is_shared) in
        [(with_threads.lines().map(without_thread).collect(), true), (with_threads.clone(), false)]
    {
        let setup = Setup::watching(&[]).await;
        setup.import(&[log]);
        let mut deploys = setup.service.deploys(ME, Default::default()).await.unwrap().deploys;
        deploys.reverse();
        let causes = [
            "FileNotFoundException",
            "",
            "SqlValidatorException",
            "ParseException",
            "No jobs included",
            "ClassNotFoundException",
        ];
        assert_eq!(deploys.len(), causes.len());
        for (deploy, cause) in deploys.iter().zip(causes) {
            assert!(
                deploy.outcome == Outcome::Failed && headline(deploy).contains(cause),
                "{cause}: {deploy:?}"
            );
            assert_eq!(deploy.cause_is_missing, cause.is_empty(), "Flink does not log a missing class");
        }
        let deploy = setup.service.deploy(ME, &deploys[2].id).await.unwrap();
        let lines =
            setup.service.logs(ME, deploy.log.unwrap(), PageRequest::default()).await.unwrap().records;
        assert_eq!((lines.len(), deploy.log_is_shared), (4, is_shared));
        assert!(lines[1].message.starts_with("[sql]") && deploy.failure.unwrap().causes.len() == 4);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_line_alone_is_not_a_failed_deploy() {
    let setup = Setup::watching(&[]).await;
    let own = |run: &str, message: &str| {
        keyed_line(&format!("{run}.0"), "main", message)
            .replace("org.apache.flink.client.EmbeddedExecutor", "com.acme.Build")
    };
    let traced = format!("cannot build\n{TRACE}");
    setup.import(&[
        own("bare", "cannot reach the registry"),
        own("recovered", &traced) + &own("recovered", "using the default").replace("ERROR", "INFO "),
        own("submitted", &traced) + &keyed_line("submitted.0", "main", &format!("Job {JOB_A} is submitted.")),
        own("ran", &traced) + &keyed_line("ran.1", "Map (1/1)#0", "a record"),
        own("silent", &traced),
        keyed_line("stated.0", "main", &format!("Could not execute application: \n{TRACE}")),
    ]);
    use Outcome::*;
    for (run, outcome) in [
        ("bare", Unknown),
        ("recovered", Unknown),
        ("submitted", Submitted),
        ("ran", Succeeded),
        ("silent", LikelyFailed),
        ("stated", Failed),
    ] {
        let deploy = setup.service.deploy(ME, run).await.unwrap();
        let cause =
            if matches!(outcome, Failed | LikelyFailed) { "IllegalStateException: no schema" } else { "" };
        assert_eq!((deploy.outcome, headline(&deploy)), (outcome, cause), "{run}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_is_accepted_and_never_runs_fails_at_scheduling() {
    let flink = Flink::running(&[JOB_A]).await;
    let trace = "java.util.concurrent.CompletionException: x\n\tat java.base/java.lang.Thread.run(Thread.java:1)\n\
        Caused by: org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum required resources.\n";
    flink.reply(
        &format!("/jobs/{JOB_A}/exceptions"),
        json!({"exceptionHistory": {"entries": [{"stacktrace": trace, "timestamp": 2000}]}}),
    );
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    let deploy = async || setup.service.deploy(ME, JOB_A).await.unwrap();
    assert_eq!(
        (deploy().await.outcome, deploy().await.failure.unwrap().advice),
        (Outcome::UnderWay, Some(Advice::NoSlots))
    );
    flink.set_jobs(&[JOB_A], "FAILED");
    eventually(async || deploy().await.outcome == Outcome::Failed).await;
    assert_eq!(
        (failed_step(&deploy().await), deploy().await.evidence),
        (Some(StepKind::Scheduling), Some(Evidence::Flink))
    );
}

/// What Flink 1.20.5 logs at a restart, to a store that never got the lines of the job's start.
#[tokio::test(flavor = "multi_thread")]
async fn a_restart_is_no_deploy_though_one_of_its_lines_names_no_job() {
    let flink = Flink::running(&[JOB_A]).await;
    let setup = Setup::watching(&[("north", &flink.url)]).await;
    setup.await_instances(1).await;
    let attempt = format!("{JOB_B}_cbc357ccb763df2852fee8c4fc7d55f2_0_0");
    let failed = json!({
        "cluster": "north", "job": JOB_A, "logger": "org.apache.flink.runtime.taskmanager.Task",
        "message": format!("Sink (1/1)#0 ({attempt}) switched from RUNNING to FAILED with failure cause:"),
    });
    let unregistered = json!({
        "cluster": "north", "logger": "org.apache.flink.runtime.taskexecutor.TaskExecutor",
        "message": format!(
            "Un-registering task and sending final execution state FAILED to JobManager for task Sink (1/1)#0 {attempt}."
        ),
    });
    post_as_jar(&setup.service, "tm", 0, &[failed, unregistered]).await;
    eventually(async || setup.page(JOB_A, "").await.unwrap().records.len() == 2).await;
    let deploys = setup.service.deploys(ME, Default::default()).await.unwrap().deploys;
    assert_eq!(Vec::from_iter(deploys.iter().map(|deploy| deploy.id.as_str())), [JOB_A]);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_id_is_one_that_a_url_would_drop() {
    let setup = Setup::watching(&[]).await;
    for name in [".", ".."] {
        let token = logvane_model::TokenRequest { name: name.into(), role: Default::default() };
        let refusals = [
            setup.service.create_token(ME, token).await.map(drop),
            setup.service.register(ME, name, Default::default()).await.map(drop),
            setup.service.put_cluster(ME, name, ClusterAddress::at("http://flink.example")).await.map(drop),
        ];
        assert!(refusals.iter().all(|refusal| refusal.as_ref().unwrap_err().message.contains("no URL")));
    }
    setup.import(&[keyed_line("...0", "main", &format!("Job {JOB_A} is submitted."))]);
    assert_eq!(setup.instance_ids().await, ["run.."]);
    assert_eq!(setup.service.instance(ME, "run..").await.unwrap().instance.jobs, [JOB_A]);
    assert_eq!(setup.service.forget_instance(ME, "run..", false).await.unwrap().records, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_last_try_of_a_run_counts_also_after_a_job_has_run() {
    let setup = Setup::watching(&[]).await;
    let at = |minute: u32, run: &str, message: &str| {
        let millis = (1_577_959_200_000 + u64::from(minute) * 60_000).to_string();
        let line = keyed_line(&format!("{run}.0"), "main", message).replace("1577959200000", &millis);
        line.replace("10:00:00", &format!("10:{minute:02}:00"))
    };
    let ran = |run: &str, job: &str| {
        at(0, run, &format!("Job {job} is submitted."))
            + &keyed_line(&format!("{run}.1"), "Map (1/1)#0", "a record")
    };
    let failed =
        |minute, run, trace: &str| at(minute, run, &format!("Could not execute application: \n{trace}"));
    let of_job = TRACE
        .replace("java.lang.IllegalStateException", "org.apache.flink.runtime.client.JobExecutionException");
    setup.import(&[
        ran("threw", JOB_A) + &failed(1, "threw", TRACE),
        ran("waited", JOB_B) + &failed(9, "waited", &of_job),
        failed(0, "again", &TRACE.replace("no schema", "no topic")) + &failed(5, "again", TRACE),
    ]);
    for (run, outcome) in
        [("threw", Outcome::Failed), ("waited", Outcome::Succeeded), ("again", Outcome::Failed)]
    {
        let deploy = setup.service.deploy(ME, run).await.unwrap();
        let cause = if outcome == Outcome::Failed { "IllegalStateException: no schema" } else { "" };
        assert_eq!((deploy.outcome, headline(&deploy)), (outcome, cause), "{run}");
    }
}
