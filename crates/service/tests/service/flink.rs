//! A Flink whose replies a test can change. Every job has the same plan, as twins do.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    http::{StatusCode, Uri},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{FIRST_CHAIN, JOB_A};

pub struct Flink {
    pub url: String,
    pub replies: Arc<Mutex<HashMap<String, String>>>,
}

impl Flink {
    pub async fn running(jobs: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let flink =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), replies: Arc::default() };
        flink.reply("/config", json!({"flink-version": "1.20.5", "timezone-offset": 8 * 3_600_000}));
        flink.set_jobs(jobs, "RUNNING");
        let replies = flink.replies.clone();
        let answer = move |uri: Uri| {
            std::future::ready(replies.lock().get(uri.path()).cloned().ok_or(StatusCode::SERVICE_UNAVAILABLE))
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        flink
    }

    pub fn reply(&self, path: &str, body: Value) {
        self.replies.lock().insert(path.into(), body.to_string());
    }

    pub fn set_jobs(&self, jobs: &[&str], state: &str) {
        let chains = [
            ("v1", FIRST_CHAIN, "Source: orders<br/>+- parse<br/>"),
            ("v2", "Map", "Map<br/>"),
            ("v3", "Map", "Map<br/>"),
            ("v4", "Sink", "Sink<br/>"),
        ];
        let vertices = chains.map(|(id, name, _)| json!({"id": id, "name": name, "parallelism": 2}));
        let nodes = chains.map(|(id, _, description)| json!({"id": id, "description": description}));
        for job in jobs {
            self.reply(&format!("/jobs/{job}"), json!({"vertices": vertices, "plan": {"nodes": nodes}}));
            self.replies.lock().entry(format!("/jobs/{job}/config")).or_insert("{}".into());
        }
        let summary = |job| json!({"jid": job, "name": "orders", "state": state, "start-time": 1000, "end-time": -1, "last-modification": 1000});
        self.reply("/jobs/overview", json!({"jobs": Vec::from_iter(jobs.iter().map(summary))}));
    }
}

/// An application under the fixed job id [`JOB_A`], which a test starts, changes and starts again.
impl Flink {
    pub async fn application() -> Self {
        let flink = Self::running(&[JOB_A]).await;
        flink.set_jobs(&[], "RUNNING");
        flink.reply_of_job("/exceptions", json!({}));
        flink.reply_of_job("/checkpoints", json!({}));
        flink.reply_of_job("/config", json!({"execution-config": {"job-parallelism": 2}}));
        flink.configure(&[]);
        flink
    }

    pub fn reply_of_job(&self, path: &str, body: Value) {
        self.reply(&format!("/jobs/{JOB_A}{path}"), body);
    }

    pub fn configure(&self, settings: &[(&str, &str)]) {
        let settings = settings.iter().map(|(key, value)| json!({"key": key, "value": value}));
        self.reply("/jobmanager/config", settings.collect());
    }

    /// Each chain by its name and parallelism. It has one operator, and feeds the next.
    pub fn set_chains(&self, chains: &[(&str, u32)]) {
        let (mut vertices, mut nodes, mut inputs) = (Vec::new(), Vec::new(), json!([]));
        for (name, parallelism) in chains {
            vertices.push(json!({"id": name, "name": name, "parallelism": parallelism}));
            nodes.push(json!({"id": name, "description": format!("{name}<br/>"), "inputs": inputs}));
            inputs = json!([{"id": name, "ship_strategy": "HASH"}]);
        }
        self.reply_of_job("", json!({"vertices": vertices, "plan": {"nodes": nodes}}));
    }

    /// In milliseconds. Its tasks run if it is `RUNNING`.
    pub fn show(&self, state: &str, started: i64, changed: i64) {
        let ended = if ["FAILED", "CANCELED", "FINISHED"].contains(&state) { changed } else { -1 };
        let job = json!({
            "jid": JOB_A, "name": "orders", "state": state, "start-time": started, "end-time": ended,
            "last-modification": changed, "tasks": {"total": 1, "running": u8::from(state == "RUNNING")},
        });
        self.reply("/jobs/overview", json!({"jobs": [job]}));
    }
}
