use logvane_model::Time;

use crate::*;

async fn client_on(version: &str) -> Client {
    let reply = |name: &str| get(captured(&format!("{version}/{name}")));
    let routes = Router::new()
        .route("/jobs/j", reply("orders"))
        .route("/jobs/j/exceptions", reply("orders-exceptions"))
        .route("/jobs/j/checkpoints", reply("orders-checkpoints"))
        .route("/jobs/j/checkpoints/details/{id}", reply("orders-checkpoint-details"))
        .route("/jobs/j/vertices/{id}/subtasktimes", reply("orders-subtasktimes"))
        .route("/jobs/j/vertices/{id}/subtasks/metrics", reply("orders-metrics"));
    client_of(routes).await
}

#[tokio::test]
async fn failures_checkpoints_and_health_read_alike_on_both_versions() {
    for version in ["1.20", "2.3"] {
        let client = client_on(version).await;
        let incidents = client.incidents("j").await.unwrap();
        let attempts: Vec<_> = incidents.iter().map(|incident| incident.task.as_ref().unwrap().2).collect();
        assert_eq!(
            (attempts, incidents[0].task.as_ref().unwrap().0.as_str()),
            (vec![2, 1, 0], "match-payment -> 风控检查 risk-check")
        );
        assert!(incidents[0].task_manager.is_some() && incidents[0].trace.contains("Read timed out"));

        let checkpoints = client.checkpoints("j").await.unwrap();
        assert!(
            checkpoints.completed.len() > 3
                && checkpoints.completed.is_sorted_by_key(|checkpoint| checkpoint.time)
        );
        let since = client.running_since("j", &["v".into()]).await.unwrap().unwrap();
        assert!((incidents[0].time..incidents[0].time.plus_millis(5000)).contains(&since));

        let health =
            client.health("j", checkpoints.completed.last().map(|checkpoint| checkpoint.id)).await.unwrap();
        let source = &health["cbc357ccb763df2852fee8c4fc7d55f2"];
        assert_eq!((health.len(), source.state.as_str(), source.back_pressure), (5, "RUNNING", Some(0.0)));
        assert!(source.state_bytes.is_some() && source.busy.is_some(), "{source:?}");
        assert_eq!(client.failed_applications().await.unwrap(), [], "neither has that route here");
        assert_eq!(client.checkpoints("without-checkpointing").await.unwrap(), Default::default());
    }
}

#[tokio::test]
async fn a_job_of_one_chain_has_no_rate_since_flink_counts_none() {
    const NO_RECORDS: &str =
        r#"[{"id": "numRecordsInPerSecond", "sum": 0.0}, {"id": "numRecordsOutPerSecond", "sum": 0.0}]"#;
    let mut job: serde_json::Value = serde_json::from_str(&captured("1.20/orders")).unwrap();
    let rates = async |job: &serde_json::Value| {
        let routes = Router::new()
            .route("/jobs/j", get(job.to_string()))
            .route("/jobs/j/vertices/{id}/subtasks/metrics", get(NO_RECORDS));
        let health = client_of(routes).await.health("j", None).await.unwrap();
        health.values().filter_map(|chain| chain.records_per_second).count()
    };
    assert_eq!(rates(&job).await, 5);
    let source = job["vertices"][0]["id"].clone();
    job["vertices"].as_array_mut().unwrap().truncate(1);
    job["plan"]["nodes"].as_array_mut().unwrap().retain(|node| node["id"] == source);
    assert_eq!(rates(&job).await, 0);
}

#[tokio::test]
async fn applications_that_failed_without_a_job_are_listed_with_their_cause() {
    let routes = Router::new()
        .route("/applications/overview", get(captured("2.3/applications")))
        .route("/applications/{id}/exceptions", get(captured("2.3/application-exceptions")));
    let client = client_of(routes).await;
    let failed = client.failed_applications().await.unwrap();
    assert_eq!(
        Vec::from_iter(failed.iter().map(|application| application.name.as_str())),
        ["com.acme.broken.Broken"; 3]
    );
    assert!(
        failed
            .iter()
            .all(|application| application.ended > application.started
                && application.started > Some(Time::MIN))
    );
    assert!(
        client.application_incidents(&failed[0].id).await.unwrap()[0]
            .trace
            .contains("ClassNotFoundException")
    );
}
