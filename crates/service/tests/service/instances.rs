//! A line is never shown under a wrong node or instance.

use logvane_model::{ErrorKind, GraphOrigin, Notice, Registration};
use serde_json::json;

use crate::{flink::Flink, *};

fn registration(json: serde_json::Value) -> Registration {
    serde_json::from_value(json).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn task_lines_land_on_their_chain_and_never_on_a_twin() {
    let flink = Flink::running(&[JOB_A, JOB_B]).await;
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.import(&[
        task_line(JOB_A, &format!("{FIRST_CHAIN} (2/2)#3"), "a"),
        task_line(JOB_B, &format!("{FIRST_CHAIN} (1/2)#0"), "twin"),
        task_line(JOB_A, "Sink (1/2)#0", "sink"),
        task_line(JOB_A, "Map (1/2)#0", "one of two maps"),
        task_line(JOB_A, "Checkpoint Timer", "no chain"),
        task_line("", &format!("Legacy Source Thread - {FIRST_CHAIN} (1/2)#0"), "no job"),
    ]);
    for job in [JOB_A, JOB_B] {
        eventually(async || {
            setup.service.instance(ME, job).await.unwrap().graph.origin == GraphOrigin::Flink
        })
        .await;
    }

    assert_eq!(setup.lines(JOB_A, "v1").await, ["a"]);
    assert_eq!(setup.lines(JOB_B, FIRST_CHAIN).await, ["twin"]);
    assert_eq!(setup.lines("", FIRST_CHAIN).await, ["a", "twin"]);
    assert_eq!(setup.lines(JOB_A, "v2").await, [""; 0]);
    assert_eq!(setup.lines(JOB_A, "").await, ["a", "sink", "one of two maps", "no chain"]);
    assert_eq!(setup.lines("", "").await.len(), 6);

    let page = setup.page(JOB_A, "parse").await.unwrap();
    assert_eq!(page.notices, [Notice::ChainLines { chain: FIRST_CHAIN.into() }]);
    let record = &page.records[0];
    assert_eq!(
        (record.cluster.as_deref(), record.chain.as_deref(), &record.node),
        (Some("east"), Some(FIRST_CHAIN), &None)
    );
    assert_eq!((record.subtask, record.attempt), (Some(1), Some(3)));
    assert_eq!(setup.page(JOB_A, "Sink").await.unwrap().notices, []);

    let counts = setup.service.instance_counts(ME, JOB_A).await.unwrap();
    assert_eq!(
        (counts.places["v1"].warn, counts.total.warn, counts.unplaced, counts.unclaimed),
        (1, 4, 2, 1)
    );
    assert!(setup.page(JOB_A, "Map").await.unwrap_err().message.ends_with("choose by id: v2.0, v3.0"));
    assert_eq!(setup.page(JOB_A, "absent").await.unwrap_err().kind, ErrorKind::NotFound);
    assert_eq!(setup.page("absent", "").await.unwrap_err().kind, ErrorKind::NotFound);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_takes_over_the_job_that_it_submitted() {
    let flink = Flink::running(&[JOB_A]).await;
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    setup.import(&[
        keyed_line("run.0", "main", &format!("Job {JOB_A} is submitted.")),
        keyed_line("run.10", &format!("{FIRST_CHAIN} (1/2)#0"), "ten"),
        keyed_line("run.1", &format!("{FIRST_CHAIN} (1/2)#0"), "one"),
        keyed_line("run.2", "Map (1/2)#0", "two"),
        keyed_line("only-logged.1", "main", "other"),
        task_line(JOB_A, &format!("{FIRST_CHAIN} (1/2)#0"), "Flink's own"),
    ]);
    assert_eq!(setup.instance_ids().await, ["only-logged", "run"]);
    let view = setup.service.instance(ME, JOB_A).await.unwrap();
    assert_eq!((view.instance.id.as_str(), view.instance.pipeline.as_deref()), ("run", Some("orders")));
    let chain_of =
        |id: &str| view.graph.nodes.iter().find(|node| node.id == id).map(|node| node.chain.as_deref());
    assert_eq!(
        [chain_of("1"), chain_of("2"), chain_of("0"), chain_of("v1.0")],
        [Some(Some("v1")), Some(None), None, None]
    );

    assert_eq!(setup.lines("run", "1").await, ["one"]);
    assert_eq!(setup.lines("run", "v1").await, ["ten", "one", "Flink's own"]);
    assert_eq!(setup.lines(JOB_A, "0").await.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_parameter_links_a_run() {
    let flink = Flink::running(&[JOB_A]).await;
    flink.reply(
        &format!("/jobs/{JOB_A}/config"),
        json!({"execution-config": {"user-config": {"logvane.run": "nightly-7"}}}),
    );
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(1).await;
    assert_eq!(setup.instance_ids().await, ["nightly-7"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_platform_registers_its_own_graph_step_by_step() {
    let setup = Setup::watching(&[]).await;
    let graph =
        json!({"nodes": [{"id": "1", "name": "读取"}, {"id": "1.5"}], "edges": [{"from": "1", "to": "1.5"}]});
    setup.service.register(ME, "v2.run", registration(graph)).await.unwrap();
    setup
        .service
        .register(ME, "v2.run", registration(json!({"pipeline": "risk", "cluster": "east"})))
        .await
        .unwrap();
    let instance = setup.service.register(ME, "v2.run", registration(json!({"job": JOB_A}))).await.unwrap();
    assert_eq!(
        (instance.pipeline.as_deref(), instance.cluster.as_deref(), instance.jobs),
        (Some("risk"), Some("east"), vec![JOB_A.into()])
    );

    setup.import(&["v2.run.1", "v2.run.1.5", "v2.run.9"].map(|place| keyed_line(place, "main", place)));
    let graph = setup.service.instance(ME, JOB_A).await.unwrap().graph;
    assert_eq!((graph.origin, graph.edges.len()), (GraphOrigin::Registered, 1));
    assert_eq!(Vec::from_iter(graph.nodes.iter().map(|node| &node.label)), ["读取", "1.5", "9"]);
    assert_eq!(setup.lines("v2.run", "读取").await, ["v2.run.1"]);
    assert_eq!(setup.lines("v2.run", "1.5").await, ["v2.run.1.5"]);
    assert_eq!(setup.instance_ids().await, ["v2.run"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_registration_is_refused_whole() {
    let setup = Setup::watching(&[]).await;
    let many: Vec<_> = (1..=1001).map(|id| json!({"id": id.to_string()})).collect();
    for (body, problem) in [
        (json!({"pipeline": "p", "job": "7"}), "32 hex digits"),
        (json!({"pipeline": "p", "nodes": [{"id": "1"}, {"id": "1"}]}), "two nodes"),
        (json!({"nodes": [{"id": "1"}], "edges": [{"from": "1", "to": "2"}]}), "names node `2`"),
        (json!({"nodes": [{"id": "0"}]}), "node 0"),
        (json!({"nodes": many}), "1000 nodes"),
        (json!({"pipeline": "a\u{1b}[2J"}), "control characters"),
    ] {
        let error = setup.service.register(ME, "run", registration(body)).await.unwrap_err();
        assert!(error.message.contains(problem), "{error}");
    }
    assert_eq!(setup.instance_ids().await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn lines_of_a_job_id_that_two_clusters_share_go_to_neither() {
    let (east, west) = (Flink::running(&[JOB_A]).await, Flink::running(&[JOB_A]).await);
    let setup = Setup::watching(&[("east", &east.url), ("west", &west.url)]).await;
    setup.import(&[task_line(JOB_A, "Sink (1/2)#0", "whose?")]);
    setup.await_instances(3).await;
    assert_eq!(setup.instance_ids().await, [JOB_A.into(), format!("{JOB_A}@east"), format!("{JOB_A}@west")]);
    let page = setup.page(&format!("{JOB_A}@east"), "").await.unwrap();
    assert_eq!((page.records, page.notices), (vec![], vec![Notice::SharedJobId { job: JOB_A.into() }]));
    assert_eq!(setup.lines(JOB_A, "Sink").await, ["whose?"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_with_two_jobs_keeps_their_chains_apart() {
    let flink = Flink::running(&[JOB_A, JOB_B]).await;
    let setup = Setup::watching(&[("east", &flink.url)]).await;
    setup.await_instances(2).await;
    setup.import(&[JOB_A, JOB_B].map(|job| {
        keyed_line("run.0", "main", &format!("Job {job} is submitted."))
            + &task_line(job, "Sink (1/2)#0", job)
    }));
    assert_eq!(setup.service.instance(ME, "run").await.unwrap().graph.chains.len(), 8);
    assert_eq!(setup.lines("run", &format!("{JOB_B}-v4")).await, [JOB_B]);
}

#[tokio::test(flavor = "multi_thread")]
async fn forgetting_and_retention_remove_an_instance() {
    let mut setup = Setup::watching(&[]).await;
    setup.import(&[keyed_line("private.1", "main", "secret"), keyed_line("old.1", "main", "stays a while")]);
    for run in ["private", "planned"] {
        setup.service.register(ME, run, registration(json!({"pipeline": "p"}))).await.unwrap();
    }
    assert_eq!(setup.service.forget_instance(ME, "private", true).await.unwrap().records, 1);
    assert_eq!(setup.lines("", "").await.len(), 2);
    setup.service.forget_instance(ME, "private", false).await.unwrap();
    assert_eq!(
        (setup.instance_ids().await, setup.lines("", "").await),
        (vec!["old".into(), "planned".into()], vec!["stays a while".into()])
    );

    setup.restart(Duties { retention: Some(Duration::from_secs(86_400)), ..Duties::default() }).await;
    eventually(async || setup.instance_ids().await == ["planned"]).await;
    assert_eq!(setup.lines("", "").await, [""; 0]);
}
