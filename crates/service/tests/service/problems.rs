use logvane_model::{ProblemFilter, ProblemList, Time};
use serde_json::json;

use crate::{flink::Flink, *};

const MIDNIGHT: i64 = 1_577_923_200_000;
const GRAPH: &str = "11111111111111111111111111111111";
const VERTEX: &str = "22222222222222222222222222222222";

pub fn trace(order: u32, line: u32) -> String {
    format!(
        "java.lang.RuntimeException: order {order}\n\tat com.acme.Ledger.lambda$book${line}(Ledger.java:{line})\n\
         Caused by: java.net.SocketTimeoutException: no answer for order {order}\n\tat java.base/java.net.Socket.read(Socket.java:1)\n\t... 1 more"
    )
}

fn line(second: u32, job: &str, thread: &str, logger: &str, message: &str) -> String {
    format!(
        "2020-01-02 00:{:02}:{:02},000 WARN  [{thread}] [{job}] {logger} [] - {message}\n",
        second / 60,
        second % 60
    )
}

/// What the job's code, its TaskManager and the JobManager log when one task fails.
pub fn fall(second: u32, attempt: u32, trace: &str) -> String {
    let (task, id) = (format!("Sink (2/2)#{attempt}"), format!("({GRAPH}_{VERTEX}_1_{attempt})"));
    let jobmanager = |message: String| {
        line(
            second + 1,
            JOB_A,
            "dispatcher",
            "org.apache.flink.runtime.executiongraph.ExecutionGraph",
            &message,
        )
    };
    [
        line(second, JOB_A, &task, "com.acme.Ledger", &format!("giving up\n{trace}")),
        line(
            second,
            JOB_A,
            &task,
            "org.apache.flink.runtime.taskmanager.Task",
            &format!("{task} {id} switched from RUNNING to FAILED with failure cause:\n{trace}"),
        ),
        jobmanager(format!("Sink (2/2) {id} switched from RUNNING to FAILED on tm.\n{trace}")),
        jobmanager(format!("Job orders ({JOB_A}) switched from state RUNNING to RESTARTING.\n{trace}")),
        jobmanager(format!("Sink (1/2) ({GRAPH}_{VERTEX}_0_{attempt}) switched from CANCELING to CANCELED.")),
    ]
    .concat()
}

async fn problems_of(setup: &Setup, instance: &str) -> ProblemList {
    setup
        .service
        .problems(ME, ProblemFilter { instance: Some(instance.into()), pipeline: None })
        .await
        .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn one_failure_counts_once_and_repeats_fold_into_one_restart() {
    let flink = Flink::running(&[JOB_A]).await;
    let sink = json!({"vertices": [{"id": VERTEX, "name": "Sink"}], "plan": {"nodes": [{"id": VERTEX, "description": "Sink<br/>"}]}});
    flink.reply(&format!("/jobs/{JOB_A}"), sink);
    let entry = |second: i64, attempt: u32, trace: String| json!({"stacktrace": trace, "timestamp": MIDNIGHT + second * 1000 + 500, "taskName": format!("Sink (2/2) - execution #{attempt}")});
    let lost = "org.apache.flink.runtime.jobmaster.JobMasterException: TaskManager with id tm:1 is no longer reachable.\n\tat org.apache.flink.runtime.A.b(A.java:1)";
    // Flink has forgotten the first failure, and the logs lack the last.
    let history = [entry(120, 2, lost.into()), entry(60, 1, trace(8, 41))];
    flink.reply(&format!("/jobs/{JOB_A}/exceptions"), json!({"exceptionHistory": {"entries": history}}));
    let completed = |id: u64, second: i64| json!({"id": id, "status": "COMPLETED", "latest_ack_timestamp": MIDNIGHT + second * 1000});
    flink.reply(
        &format!("/jobs/{JOB_A}/checkpoints"),
        json!({"history": [completed(3, 130), completed(2, 110), completed(1, 50)]}),
    );
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    let caught = line(30, JOB_A, "Sink (1/2)#1", "com.acme.Ledger", &format!("retrying\n{}", trace(5, 40)));
    let last_words = line(119, JOB_A, "Sink (2/2)#2", "com.acme.Ledger", "heap is nearly full");
    setup.import(&[fall(10, 0, &trace(7, 40)), caught, fall(60, 1, &trace(8, 41)), last_words]);

    let problems = problems_of(&setup, JOB_A).await.problems;
    let timeout = &problems[0];
    assert_eq!(
        (problems.len(), timeout.count, timeout.failures, timeout.sparkline.iter().sum()),
        (2, 3, 2, 3_u64)
    );
    assert_eq!(
        (timeout.failure.headline.as_str(), &timeout.subtasks),
        ("SocketTimeoutException: no answer for order 8", &vec![0, 1])
    );
    assert_eq!((timeout.places[0].name.as_str(), problems[1].lines.as_ref()), ("Sink", None));
    let its_lines = setup.service.count(ME, timeout.lines.clone().unwrap()).await.unwrap().count;
    assert_eq!(its_lines, 9, "also those with another line number");

    let restarts = setup.service.timeline(ME, JOB_A).await.unwrap().restarts;
    let [loss, timeouts] = &restarts[..] else { panic!("{restarts:?}") };
    assert_eq!((loss.lost_task_manager.as_deref(), loss.checkpoint.unwrap().id), (Some("tm:1"), 2));
    assert_eq!(loss.lines_before.last().unwrap().message, "heap is nearly full");
    assert_eq!(
        (timeouts.subtask, timeouts.attempt, timeouts.followers, timeouts.repeats.len()),
        (Some(1), Some(1), 1, 1)
    );
    assert!(
        timeouts
            .lines_before
            .iter()
            .all(|record| record.subtask == Some(1) && record.message.starts_with("giving up"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_problem_is_new_if_earlier_instances_of_its_pipeline_lacked_it() {
    let setup = Setup::watching(&[]).await;
    let named = |second, job: &str| {
        line(
            second,
            job,
            "dispatcher",
            "org.apache.flink.runtime.jobmaster.JobMaster",
            &format!("Initializing job 'orders' ({job})."),
        )
    };
    let logged = |second, job, trace: &str| {
        line(second, job, "Sink (1/2)#0", "com.acme.Ledger", &format!("oops\n{trace}"))
    };
    let other = trace(1, 9).replace("Ledger.lambda$book", "Refund.lambda$undo");
    setup.import(&[
        named(0, JOB_A),
        logged(1, JOB_A, &trace(1, 40)),
        named(10, JOB_B),
        logged(11, JOB_B, &trace(2, 44)),
        logged(12, JOB_B, &other),
    ]);

    let novelty = |list: ProblemList| {
        Vec::from_iter(
            list.problems.into_iter().map(|problem| (problem.count, problem.is_new, problem.instances.len())),
        )
    };
    assert_eq!(novelty(problems_of(&setup, JOB_A).await), [(1, false, 1)]);
    assert_eq!(novelty(problems_of(&setup, JOB_B).await), [(1, true, 1), (1, false, 1)]);
    let of_pipeline = ProblemFilter { pipeline: Some("orders".into()), instance: None };
    assert_eq!(
        novelty(setup.service.problems(ME, of_pipeline).await.unwrap()),
        [(2, false, 2), (1, true, 1)]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn thousands_of_restarts_make_a_short_timeline_that_counts_them_all() {
    let setup = Setup::watching(&[]).await;
    let restart = |job: &str, attempt: u32, causes: u32| {
        let task = format!("Sink (2/2)#{attempt}");
        let method = crate::viewing::word(attempt % causes);
        let message = format!(
            "{task} ({GRAPH}_{VERTEX}_1_{attempt}) switched from RUNNING to FAILED with failure cause:\n{}",
            trace(attempt, 40).replace("Ledger.lambda$book", &format!("Ledger.lambda${method}"))
        );
        let time = Time::from_millis(MIDNIGHT + i64::from(attempt) * 1000).to_string();
        line(0, job, &task, "org.apache.flink.runtime.taskmanager.Task", &message)
            .replace("2020-01-02 00:00:00,000", &time[..23])
    };
    let alternating = (0..5000).map(|attempt| restart(JOB_A, attempt, 2));
    setup.import(&Vec::from_iter(alternating.chain((0..80).map(|attempt| restart(JOB_B, attempt, 80)))));

    let timeline = setup.service.timeline(ME, JOB_A).await.unwrap();
    assert_eq!((timeline.restarts.len(), timeline.restart_count, timeline.unlisted_restarts), (20, 5000, 0));
    assert!(serde_json::to_vec(&timeline).unwrap().len() < 200_000);
    let timeline = setup.service.timeline(ME, JOB_B).await.unwrap();
    assert_eq!((timeline.restarts.len(), timeline.restart_count, timeline.unlisted_restarts), (50, 80, 30));
}
