//! What the watcher records while no page is open.

use logvane_model::{JobState, Time};
use logvane_store::{Fact, FactKey};
use serde_json::{Value, json};

use crate::{flink::Flink, *};

/// The watcher's own row.
#[derive(serde::Serialize, serde::Deserialize)]
struct Event {
    what: Value,
}

impl Fact for Event {
    const KIND: &'static str = "event";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl Setup {
    /// The stored happenings of one kind, oldest first.
    fn recorded(&self, kind: &str) -> Vec<Value> {
        let events = self.store.catalog().list::<Event>(&FactKey::ALL).unwrap();
        events.into_iter().filter_map(|event| event.what.get(kind).cloned()).collect()
    }
}

async fn running() -> (Flink, Setup) {
    let flink = Flink::application().await;
    flink.set_chains(&[("Source", 2), ("Sink", 2)]);
    flink.show("RUNNING", 1000, 1000);
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_state(JOB_A, JobState::Running).await;
    (flink, setup)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cause_that_flinks_cache_held_back_is_fetched_after_the_end() {
    let flink = Flink::application().await;
    let now = Time::now().millis();
    flink.show("FAILED", now - 500, now);
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_state(JOB_A, JobState::Failed).await;
    let failure = |trace: &str| json!({"stacktrace": trace, "timestamp": now});
    let mut root = failure("java.lang.IllegalStateException: no table");
    root["concurrentExceptions"] = json!(["a.Late: 1", "a.Late: 1", "a.Full: 2"].map(failure));
    flink.reply_of_job("/exceptions", json!({"exceptionHistory": {"entries": [root]}}));

    let cause = async || setup.service.deploy(ME, JOB_A).await.unwrap().failure;
    eventually(async || cause().await.is_some_and(|failure| failure.headline.ends_with("no table"))).await;
    let incident = &setup.recorded("Failed")[0]["incident"];
    let others = incident["others"].as_array().unwrap().iter().map(|other| &other["trace"]);
    assert_eq!(
        (Vec::from_iter(others), &incident["concurrent"]),
        (vec![&json!("a.Late: 1"), &json!("a.Full: 2")], &json!(3))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn every_failed_checkpoint_is_stored_and_so_is_what_followed() {
    let (flink, setup) = running().await;
    let checkpoint = |id: i64| match id {
        ..=31 => {
            json!({"id": id, "status": "FAILED", "trigger_timestamp": id * 100, "failure_timestamp": 2000 + id})
        }
        _ => json!({
            "id": id, "status": "COMPLETED", "trigger_timestamp": id * 100, "latest_ack_timestamp": 2000 + id,
            "is_savepoint": id == 34, "external_path": format!("s3://a/{id}"),
        }),
    };
    let restored =
        json!({"id": 7, "restore_timestamp": 1100, "is_savepoint": true, "external_path": "s3://a/old"});
    // By the last rounds the job has long been stored, and has not changed its state since.
    for newest in [5, 10, 16, 22, 28, 34] {
        let history = Vec::from_iter((1..=newest).rev().take(10).map(checkpoint));
        flink.reply_of_job("/checkpoints", json!({"history": history, "latest": {"restored": restored}}));
        eventually(async || setup.recorded("CheckpointFailed").len() as i64 == newest.min(31)).await;
    }
    eventually(async || !setup.recorded("Savepoint").is_empty()).await;
    let time = |millis| Time::from_millis(millis);
    assert_eq!(setup.recorded("CheckpointCompleted"), [json!({"id": 32, "time": time(2032)})]);
    assert_eq!(setup.recorded("Savepoint"), [json!({"time": time(2034), "path": "s3://a/34"})]);
    let restore = json!({"time": time(1100), "checkpoint": 7, "is_savepoint": true, "path": "s3://a/old"});
    assert_eq!(setup.recorded("Restored"), [restore]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_graph_stays_while_the_adaptive_scheduler_waits_and_then_rescales() {
    let (flink, setup) = running().await;
    let wished = ["Source", "Sink"].map(|name| json!({"id": name, "name": name, "parallelism": 8}));
    flink.reply_of_job("", json!({"vertices": wished, "plan": {}}));
    flink.show("CREATED", 1000, 2000);
    setup.await_state(JOB_A, JobState::Created).await;
    let graph = setup.service.instance(ME, JOB_A).await.unwrap().graph;
    assert_eq!((graph.edges.len(), graph.chains[0].parallelism), (1, Some(2)));

    flink.set_chains(&[("Source", 2), ("Sink", 4)]);
    flink.show("RUNNING", 1000, 3000);
    setup.await_state(JOB_A, JobState::Running).await;
    let rescaled = json!({"time": Time::from_millis(3000), "chain": "Sink", "from": 2, "to": 4});
    assert_eq!(setup.recorded("Rescaled"), [rescaled]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plan_too_large_for_a_cell_is_stored_with_its_descriptions_cut() {
    let flink = Flink::running(&[JOB_A, JOB_B]).await;
    let description = format!("Calc(select=[{}])<br/>", "a, ".repeat(4 << 20));
    let plan = json!({"vertices": [{"id": "v", "name": "Calc"}], "plan": {"nodes": [{"id": "v", "description": description}]}});
    flink.reply(&format!("/jobs/{JOB_A}"), plan);
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(2).await;
    let description =
        setup.service.instance(ME, JOB_A).await.unwrap().graph.nodes[0].description.clone().unwrap();
    assert!(description.len() < 5000 && description.ends_with('…'), "{} bytes", description.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_flink_has_lost_is_gone_since_its_last_confirmation() {
    let (flink, mut setup) = running().await;
    let polled = async |setup: &Setup| setup.service.cluster(ME, "east").await.unwrap().seen.unwrap();
    let first_poll = polled(&setup).await;
    // Past the polls in which the job's own row is still written.
    eventually(async || polled(&setup).await > first_poll.plus_millis(7500)).await;
    let last_poll = polled(&setup).await;
    flink.set_jobs(&[], "RUNNING");
    eventually(async || setup.described(JOB_A).await.gone).await;
    assert_eq!(setup.service.health(ME, JOB_A).await.unwrap().problem, None);
    let seen = setup.described(JOB_A).await.seen;
    assert!(seen >= Some(last_poll) && seen < Some(polled(&setup).await), "{seen:?}");

    setup.restart(Duties::default()).await;
    assert_eq!(setup.described(JOB_A).await.seen, seen);
}
