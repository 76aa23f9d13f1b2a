use axum::{
    Json, Router,
    http::{HeaderMap, Uri},
    routing::get,
};
use logvane_flink::Client;
use logvane_model::{FlinkProcess, JobState};
use serde_json::json;

use crate::{captured, client_of, serve};

#[tokio::test]
async fn reads_the_replies_of_each_version() {
    for version in ["1.20", "2.3"] {
        let reply = |name| get(captured(&format!("{version}/{name}")));
        let router = Router::new()
            .route("/config", reply("config"))
            .route("/jobs/overview", reply("jobs-overview"))
            .route("/jobs/{job}", reply("orders"))
            .route("/jobs/{job}/config", reply("job-config"))
            .route("/taskmanagers", reply("taskmanagers"))
            .route("/taskmanagers/{id}/logs", reply("taskmanager-0-logs"));
        let client = client_of(router).await;
        assert!(client.version().await.unwrap().starts_with(version));
        let job = client.jobs().await.unwrap().into_iter().find(|job| job.name == "orders").unwrap();
        assert_eq!((job.state, job.ended), (JobState::Running, None));
        assert!(job.started.unwrap().millis() <= job.modified);
        assert_eq!(client.plan(&job.id).await.unwrap().vertices.len(), 5);
        assert!(client.job_configuration(&job.id).await.unwrap().parameters.is_empty());
        let files = client.log_files(&client.task_managers().await.unwrap()[0]).await.unwrap();
        assert!(files.len() > 1 && files.is_sorted_by(|a, b| a.modified >= b.modified));
    }
}

#[tokio::test]
async fn reads_sparse_and_future_replies() {
    let router = Router::new()
        .route("/jobs/overview", get(Json(json!({"jobs": [{"jid": "j", "name": "n", "state": "NAPPING"}]}))))
        .route("/jobs/j/config", get(Json(json!({"execution-config": {"user-config": {"run": "r1"}}}))))
        .route("/jobs/early/config", get(Json(json!({"jid": "early", "execution-config": null}))))
        .route("/jobmanager/logs", get(Json(json!({"logs": [{"name": "a.log", "size": 7}]}))));
    let client = client_of(router).await;
    assert_eq!(client.jobs().await.unwrap()[0].state, JobState::Unknown);
    assert_eq!(client.job_configuration("j").await.unwrap().parameters["run"], "r1");
    assert!(client.job_configuration("early").await.unwrap().parameters.is_empty());
    assert_eq!(client.log_files(FlinkProcess::JOB_MANAGER).await.unwrap()[0].bytes, 7);
}

#[test]
fn takes_urls_as_people_paste_them() {
    for (pasted, url) in [
        (" localhost:8081 ", "http://localhost:8081"),
        ("https://flink.example/#/overview", "https://flink.example"),
        ("http://[::1]:8081/index.html#/job/running", "http://[::1]:8081"),
        (
            "me:secret@rm.example:8088/proxy/application_1_0001/?x=1",
            "http://rm.example:8088/proxy/application_1_0001",
        ),
    ] {
        let client = Client::new(pasted).unwrap();
        assert_eq!(client.url(), url);
        assert!(!format!("{client:?}").contains("secret"));
    }
    for bad in ["", "ftp://me:secret@a.example", "me:secret@a.example:port", "http://me:12/secret@a.example"]
    {
        let error = Client::new(bad).unwrap_err().to_string();
        assert!(error.contains("http://localhost:8081") && !error.contains("secret"), "{error}");
    }
}

#[tokio::test]
async fn requests_keep_the_base_path_escape_ids_and_carry_the_password() {
    let echo = |uri: Uri, headers: HeaderMap| async move {
        let name = format!("{uri} {}", headers["authorization"].to_str().unwrap());
        Json(json!({"logs": [{"name": name, "size": 0}]}))
    };
    let address = serve(Router::new().fallback(echo)).await;
    let client =
        Client::new(&format!("me:p%40ss@{address}/proxy/app_1/?proxyapproved=true#/overview")).unwrap();
    assert_eq!(
        client.log_files("host:1/a b?#").await.unwrap()[0].name,
        "/proxy/app_1/taskmanagers/host:1%2Fa%20b%3F%23/logs?proxyapproved=true Basic bWU6cEBzcw=="
    );
    assert!(client.log_files("..").await.unwrap_err().is_not_found());
}

#[tokio::test]
async fn links_to_flinks_own_pages() {
    let link = |url: &str| get(Json(json!({ "url": url })));
    let router = Router::new()
        .route("/jobs/j/jobmanager/log-url", link("https://logs.example/jm"))
        .route("/jobs/j/taskmanagers/near/log-url", link("#/somewhere"))
        .route("/jobs/j/taskmanagers/own/log-url", link("http://10.0.0.7:41233/#/task-manager/own/logs"))
        .route("/jobs/j/taskmanagers/odd/log-url", link("mailto:logs"));
    let address = serve(router).await;
    let client = Client::new(&format!("me:secret@{address}")).unwrap();
    let page = |route: &str| format!("http://{address}/#/{route}");
    assert_eq!(client.log_page("jobmanager", Some("j")).await, "https://logs.example/jm");
    assert_eq!(client.log_page("jobmanager", None).await, page("job-manager/logs"));
    assert_eq!(client.log_page("near", Some("j")).await, page("somewhere"));
    assert_eq!(client.log_page("own", Some("j")).await, page("task-manager/own/logs"));
    assert_eq!(client.log_page("odd", Some("j")).await, page("task-manager/odd/logs"));
    assert_eq!(client.log_page("h:1", Some("gone")).await, page("task-manager/h:1/logs"));
    assert_eq!(client.job_page("j", JobState::Failed), page("job/completed/j/overview"));
}
