//! A Flink whose replies a test can change. Every job has the same plan, as twins do.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    http::{StatusCode, Uri},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::FIRST_CHAIN;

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
