use logvane_model::{Owner, Place, limits::NAME_BYTES};
use logvane_parse::{Claim, Event};

use crate::{JOB, SAMPLES, parse, parse_with, split};

const GRAPH: &str = "f874ee424e64679d28a1d0c6e0f3a111";
const VERTEX: &str = "cbc357ccb763df2852fee8c4fc7d55f2";
const FLINK: &str = "org.apache.flink.runtime.taskmanager.Task";
const ON_VERTEX: Place<&str> = Place::Vertex { id: VERTEX, operator: None };
const OF_JOB: Option<Owner<&str>> = Some(Owner::Job { id: JOB, cluster: None });

/// `<G>`, `<V>` and `<J>` stand for the ids.
fn logged(node: &str, thread: &str, logger: &str, message: &str) -> Event<'static> {
    let line = format!("INFO|{node}|{thread}|{logger}|{message}");
    let line = line.replace("<G>", GRAPH).replace("<V>", VERTEX).replace("<J>", JOB);
    parse_with(Some("%p|%X{where}|%t|%c|%m"), &line)
}

fn by_flink(message: &str) -> Event<'static> {
    logged("", "main", FLINK, message)
}

#[test]
fn a_task_thread_and_its_helpers_name_the_chain() {
    for thread in [
        "A[1] -> B (2/4)#3",
        "Legacy Source Thread - A[1] -> B (2/4)#3",
        "Source Data Fetcher for A[1] -> B (2/4)#3",
        "System Time Trigger for A[1] -> B (2/4)#3",
        "OutputFlusher for A[1] -> B (2/4)#3",
        "Canceler for A[1] -> B (2/4)#3 (<G>_<V>_1_3).",
    ] {
        let event = logged("", thread, "a.B", "m");
        assert_eq!((event.task, event.place), ("A[1] -> B", Place::Task("A[1] -> B")), "{thread}");
        assert_eq!((event.origin.subtask, event.origin.attempt), (Some(1), Some(3)));
    }
    for thread in ["main", "worker (1/2)", "A (0/2)#0", "A (3/2)#0", "A (1/2)#0 helper", "(1/2)#0"] {
        assert_eq!(logged("", thread, "a.B", "m").place, Place::Nowhere, "{thread}");
    }
}

#[test]
fn where_wins_over_the_thread_and_the_message() {
    let event = logged("r.1", "A (1/1)#0", FLINK, "A (1/1)#0 (<G>_<V>_0_0) switched from RUNNING to FAILED");
    assert_eq!((event.owner, event.place, event.task), (Some(Owner::Run("r")), Place::Node("1"), "A"));
}

#[test]
fn a_where_that_is_no_id_stays_in_the_mdc() {
    for key in ["nodot".into(), format!("{}.1", "r".repeat(NAME_BYTES + 1))] {
        let event = logged(&key, "main", "a.B", "m");
        assert_eq!((event.owner, event.origin.mdc), (None, vec![("where", key.as_str())]));
    }
}

#[test]
fn the_job_id_layout_names_the_job() {
    let event = parse(&format!("2027-01-02 06:35:05,590 INFO  [A (1/1)#0] [{JOB}] a.B [] - m"));
    assert_eq!((event.owner, event.origin.job, event.origin.mdc), (OF_JOB, JOB, vec![]));
}

#[test]
fn flinks_lines_about_a_task_are_placed_on_its_vertex() {
    let named = |slot| Some(Claim::VertexName { graph: GRAPH, vertex: VERTEX, name: "A -> 风控", slot });
    for (message, claim) in [
        ("A -> 风控 (2/2) (<G>_<V>_1_3) switched from RUNNING to FAILED on x.", named(None)),
        (
            "Received task A -> 风控 (2/2)#3 (<G>_<V>_1_3), deploy into slot with allocation id <J>.",
            named(Some(JOB)),
        ),
        ("Some new phrase about A -> 风控 (2/2)#3 (<G>_<V>_1_3).", None),
        ("4 tasks will be restarted to recover the failed task <G>_<V>_1_3.", None),
    ] {
        let event = by_flink(message);
        assert_eq!((event.owner, event.place, event.claim), (Some(Owner::Graph(GRAPH)), ON_VERTEX, claim));
        assert_eq!((event.origin.subtask, event.origin.attempt), (Some(1), Some(3)));
    }
}

#[test]
fn flinks_lines_about_a_job_belong_to_it() {
    let named = Some(Claim::JobName { job: JOB, name: "it's (new)" });
    for (message, claim) in [
        ("Job it's (new) (<J>) switched from state CREATED to RUNNING.", named),
        ("Submitting job 'it's (new)' (<J>) with associated application (<G>).", named),
        ("Created execution graph <G> for job <J>.", Some(Claim::GraphOfJob { graph: GRAPH, job: JOB })),
        (
            "Receive slot request <G> for job <J> from resource manager with leader id <V>.",
            Some(Claim::SlotOfJob { slot: GRAPH, job: JOB }),
        ),
        ("Job <J> is submitted.", None),
    ] {
        let event = by_flink(message);
        assert_eq!((event.owner, event.claim), (OF_JOB, claim), "{message}");
    }
}

#[test]
fn a_submission_links_a_run_only_under_node_0() {
    let claim = |node, logger| logged(node, "main", logger, "Job <J> is submitted.").claim;
    assert_eq!(claim("r.0", FLINK), Some(Claim::Submitted { job: JOB }));
    assert_eq!((claim("r.1", FLINK), claim("r.0", "a.B")), (None, None));
}

#[test]
fn a_job_is_found_in_each_form_that_flink_names_it_in() {
    for message in [
        "Received job submission 'orders' (<J>).",
        "Using failover strategy a.B@6dca073e for orders (<J>).",
        "Using restart back off time strategy FixedDelay(attempts=2) for orders (<J>).",
        "Downloading <J>/p-5e1f-<G> from localhost/127.0.0.1:35671",
        "Removed job graph <J> from ZooKeeperStateHandleStore{namespace='flink/a/jobgraphs'}.",
        "Found 1 checkpoints in ZooKeeperStateHandleStore{namespace='flink/a/jobs/<J>/checkpoints'}.",
        "Deregistering contender with component 'job-<J>' from the DefaultLeaderElectionService.",
        "Application SingleJobApplication(orders) (<J>) switched from state CREATED to RUNNING.",
    ] {
        assert_eq!(by_flink(message).owner, OF_JOB, "{message}");
    }
}

#[test]
fn never_guesses() {
    for (logger, message) in [
        ("com.acme.Job", "A (1/1) (<G>_<V>_0_0) switched from RUNNING to FAILED for job <J>"),
        ("org.apache.flink.runtime.rest.handler.job.JobDetailsHandler", "Job <J> not found"),
        (FLINK, "Retrieved job ids [<J>, <G>] from ZooKeeper"),
        (FLINK, "Restoring from file:/checkpoints/<J>/chk-4/_metadata"),
        (FLINK, "Moving job <J> after job <G>"),
        (FLINK, "Tasks <G>_<V>_0_0 and <G>_<J>_0_0 failed"),
        (FLINK, "Partition <J>#0@<G>_<V>_0_0 not found"),
        (FLINK, "Registering job manager <J>@pekko, job <J>0"),
        (FLINK, "Failed\njava.lang.Error: job <J>"),
    ] {
        let event = logged("", "main", logger, message);
        assert_eq!((event.owner, event.place, event.claim), (None, Place::Nowhere, None), "{message}");
    }
}

#[test]
fn a_real_sql_thread_name_keeps_its_literal() {
    let tasks = split(SAMPLES[1].1, |event| event.task.to_owned());
    assert!(tasks[0].starts_with("Source: TableSourceScan(") && tasks[0].ends_with("where=[(amount > 10)])"));
    assert_eq!(tasks[1..], ["match-payment -> 风控检查 risk-check", ""]);
}
